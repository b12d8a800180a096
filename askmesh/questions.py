"""Question files: JSON Lines, optionally gzipped."""

import gzip
import json
import re
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    GetPydanticSchema,
    StrictInt,
    TypeAdapter,
    ValidationError,
)

from askmesh.errors import BadInputError
from askmesh.limits import check_request
from askmesh.v1.common_pb2 import Snippet

_LABELS = ("answers", "pattern", "rows", "places", "passage", "sql", "kind")
# What each field must be, in the words of an error message.
_EXPECTED = {
    "id": "a string or a whole number",
    "answers": "a list of strings, or of lists of spellings",
    "rows": "a list of rows, each a list of values",
    "places": "a list of whole numbers",
    "today": "a string such as 2024-03-14",
    "topics": "a list of strings",
    "snippets": 'a list of objects, each with a "text"',
}


def _as_text(value: Any) -> Any:
    """People write a number without quotes."""
    return str(value) if type(value) in (int, float) else value


def _as_cell(value: Any) -> Any:
    return "" if value is None else str(value) if isinstance(value, int | float) else value


def _text_or_none(value: Any) -> str | None:
    return value if isinstance(value, str) and value.strip() else None


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _checked_pattern(pattern: str) -> str | None:
    try:
        re.compile(f"(?:{pattern})")
    except re.error as error:
        raise BadInputError(f'"pattern" is not a regular expression ({error.msg}). Correct it.') from None
    return pattern or None


class _SnippetFields(BaseModel):
    text: str | None
    title: str | None = None
    url: str | None = None


_Text = Annotated[str, BeforeValidator(_as_text)]
_Spellings = Annotated[tuple[_Text, ...], BeforeValidator(_as_list)]
_Row = tuple[Annotated[str, BeforeValidator(_as_cell)], ...]
_Snippet = Annotated[
    Snippet,
    GetPydanticSchema(lambda _, schema_of: schema_of(_SnippetFields)),
    BeforeValidator(lambda snippet: {"text": snippet} if isinstance(snippet, str) else snippet),
    AfterValidator(lambda fields: Snippet(**dict(fields))),
]


@dataclass(frozen=True)
class Question:
    id: str | StrictInt
    question: str
    # The accepted spellings of each answer. Empty means unanswerable, and None unlabelled.
    answers: tuple[_Spellings, ...] | None = None
    pattern: Annotated[str, AfterValidator(_checked_pattern)] | None = None
    topics: tuple[_Text, ...] = ()
    kind: str | None = None
    # Empty means a search that found nothing, and None that none was made.
    snippets: tuple[_Snippet, ...] | None = None
    # The right table. A missing value is an empty string.
    rows: tuple[_Row, ...] | None = None
    # Each row's rank, where the question asks for an order. Rows that tie share one.
    places: tuple[StrictInt, ...] | None = None
    # The stretch of a document that answers the question.
    passage: str | None = None
    # A query that gives the right table. Some data sets keep a parse of it here, which is of no use.
    sql: Annotated[str | None, BeforeValidator(_text_or_none)] = None
    # The day that its relative dates count from, as YYYY-MM-DD.
    today: str = ""

    @property
    def labelled(self) -> bool:
        return self.answers is not None or bool(self.pattern or self.rows or self.passage or self.sql)


def read_questions(path: Path, labels: bool = True) -> list[Question]:
    """Read and check a whole file. Without `labels`, its right answers and kinds are not looked at."""
    questions = []
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    try:
                        questions.append(_parse(line, number, labels))
                    except BadInputError as error:
                        raise BadInputError(f"{path}, line {number}: {error}") from None
    except UnicodeDecodeError:
        raise BadInputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInputError(f"{path} is not a whole gzip file ({error}). Compress it again.") from None
    if not questions:
        raise BadInputError(f'{path} holds no questions. Write one a line, as {{"question": "..."}}.')
    return questions


def _parse(line: str, number: int, labels: bool) -> Question:
    try:
        row = json.loads(line)
        # JSON can spell half of a surrogate pair, which no message can carry.
        json.dumps(row, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict) or not isinstance(row.get("question"), str):
        raise BadInputError('Not a question. Write one JSON object a line, as {"question": "..."}.')
    ignored = () if labels else _LABELS
    given = {name: value for name, value in row.items() if value is not None and name not in ignored}
    try:
        question = _validator().validate_python({"id": number} | given)
    except ValidationError as error:
        raise BadInputError(_complaint(error)) from None
    _check_labels(question)
    check_request(question)
    return question


@cache
def _validator() -> TypeAdapter[Question]:
    return TypeAdapter(Question)


def _complaint(error: ValidationError) -> str:
    problem = error.errors()[0]
    field, innermost = str(problem["loc"][0]), problem["loc"][-1]
    if innermost in _SnippetFields.model_fields and problem["type"] == "string_type":
        field = str(innermost)
    return f'"{field}" is not {_EXPECTED.get(field, "a string")}. Make it one.'


def _check_labels(question: Question) -> None:
    if question.rows is not None and not any(cell.strip() for row in question.rows for cell in row):
        raise BadInputError('"rows" holds no value. For a question without an answer, write "answers": [].')
    if question.places is not None and len(question.places) != len(question.rows or ()):
        raise BadInputError('"places" is not as long as "rows". Give one place for each row.')
    if question.passage and question.answers:
        raise BadInputError('There are both "answers" and a "passage" to judge a reply by. Keep one.')
