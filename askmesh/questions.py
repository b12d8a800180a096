"""Question files: JSON Lines, optionally gzipped."""

import gzip
import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from askmesh.errors import BadInputError
from askmesh.limits import check_request
from askmesh.v1.common_pb2 import Snippet


@dataclass(frozen=True)
class Question:
    id: str | int
    question: str
    # The accepted spellings of each answer. Empty means unanswerable, and None unlabelled.
    answers: tuple[tuple[str, ...], ...] | None = None
    pattern: str | None = None
    topics: tuple[str, ...] = ()
    kind: str | None = None
    # Empty means a search that found nothing, and None that none was made.
    snippets: tuple[Snippet, ...] | None = None

    @property
    def labelled(self) -> bool:
        return self.answers is not None or self.pattern is not None


def read_questions(path: Path, labels: bool = True) -> list[Question]:
    """Read and check a whole file. Without `labels`, its answers, patterns and kinds are not looked at."""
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
    if not labels:
        row |= {"answers": None, "pattern": None, "kind": None}
    identifier = _field(row, "id", (str, int), "a string or a whole number")
    answers = _field(row, "answers", list, "a list")
    snippets = _field(row, "snippets", list, "a list")
    question = Question(
        id=number if identifier is None else identifier,
        question=row["question"],
        answers=None if answers is None else tuple(map(_spellings, answers)),
        pattern=_pattern(_field(row, "pattern", str, "a string")),
        topics=_strings(_field(row, "topics", list, "a list") or [], "topics"),
        kind=_field(row, "kind", str, "a string"),
        snippets=None if snippets is None else tuple(map(_snippet, snippets)),
    )
    check_request(question)
    return question


def _field(row: dict[str, Any], name: str, types: type | tuple[type, ...], expected: str) -> Any:
    value = row.get(name)
    if value is not None and not isinstance(value, types):
        raise BadInputError(f'"{name}" is not {expected}. Make it one.')
    return value


def _strings(values: list[Any], name: str) -> tuple[str, ...]:
    if not all(type(value) in (str, int, float) for value in values):
        raise BadInputError(f'"{name}" holds something that is not a string. Put each in quotes.')
    return tuple(map(str, values))


def _spellings(answer: Any) -> tuple[str, ...]:
    return _strings(answer if isinstance(answer, list) else [answer], "answers")


def _pattern(pattern: str | None) -> str | None:
    try:
        re.compile(f"(?:{pattern})")
    except re.error as error:
        raise BadInputError(f'"pattern" is not a regular expression ({error.msg}). Correct it.') from None
    return pattern or None


def _snippet(snippet: Any) -> Snippet:
    if isinstance(snippet, str):
        return Snippet(text=snippet)
    if not isinstance(snippet, dict) or "text" not in snippet:
        raise BadInputError('A snippet has no text. Write each as {"text": "..."}.')
    return Snippet(**{name: _field(snippet, name, str, "a string") for name in ("text", "title", "url")})
