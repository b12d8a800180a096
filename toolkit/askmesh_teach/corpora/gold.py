"""A question's right answer, where a file gives it as `rows` or as `sql`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from askmesh.backends.base import Backend, Row
from askmesh.errors import BadInputError
from askmesh.limits import MAX_ANSWERS
from askmesh.query.nodes import Query, Select
from askmesh.questions import Question
from askmesh.rows import row_text
from askmesh_teach.evaluation.long_answers import table_precision_and_f1
from askmesh_teach.evaluation.scoring import Gold


class Golds(NamedTuple):
    questions: list[Question]  # Each with `answers`, `rows` or a `pattern`.
    # For each `sql` that cannot be run: its question's id, and the cause.
    failures: list[str]


def with_rows(question: Question, backend: Callable[[], Backend]) -> Question:
    """With the rows of its `sql`, if that is its only label. Only its tree is run, never its text."""
    if question.sql is None or replace(question, sql=None).labelled:
        return question
    # Imported here, since few files need sqlglot.
    from askmesh.backends.from_sql import from_sql

    query = backend().resolve(from_sql(question.sql, backend().catalog))
    page = backend().run(query, limit=MAX_ANSWERS)
    if page.total > MAX_ANSWERS:
        raise BadInputError(f"The SQL gives {page.total:,} rows, more than a reply can hold. Narrow it.")
    if not any(cell.strip() for row in page.rows for cell in row.cells):
        return replace(question, answers=())
    return replace(question, rows=tuple(row.cells for row in page.rows), places=_places(query, page.rows))


def _places(query: Query, rows: list[Row]) -> tuple[int, ...] | None:
    """Each row's rank, if the query has an order. Rows that tie share one."""
    if not (isinstance(query, Select) and query.order):
        return None
    sorted_by = [order.value for order in query.order]
    columns = [place for place, column in enumerate(query.columns) if column in sorted_by]

    def key(row: Row) -> list[str]:
        values = [*(row.cells[place] for place in columns), *(value for _, value in row.beside)]
        return [value.casefold() for value in values]

    return tuple(rank for rank, (_, tied) in enumerate(groupby(rows, key), 1) for _ in tied)


def as_answers(question: Question) -> Question:
    """With its rows as a set of answers, each the text that a reply gives for a row."""
    if not question.rows or question.answers or question.pattern:
        return replace(question, rows=None, places=None)
    texts = dict.fromkeys(row_text(row) for row in question.rows if any(map(str.strip, row)))
    return replace(question, answers=tuple((text,) for text in texts), rows=None, places=None)


def with_golds(examples: Iterable[Question], backend: Callable[[], Backend]) -> Golds:
    golds = Golds([], [])
    for example in examples:
        try:
            golds.questions.append(with_rows(example, backend))
        except BadInputError as error:
            golds.failures.append(f"question {example.id}: {error}")
    return golds


def is_right(question: Question, rows: Sequence[Sequence[str]]) -> bool:
    """Whether these are just the rows or answers that the question is labelled with."""
    gold, filled = Gold(question), [row for row in rows if any(map(str.strip, row))]
    if question.rows:
        return table_precision_and_f1(question.rows, question.places, filled)[1] == 1
    return gold.precision_and_f1(map(row_text, filled))[1] == 1 if gold.answerable else not filled
