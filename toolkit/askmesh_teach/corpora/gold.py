"""A question's right answer, where a file gives it as `rows` or as `sql`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from askmesh.backends.base import Backend, Row
from askmesh.errors import BadInputError
from askmesh.limits import MAX_ANSWERS
from askmesh.query.nodes import Query, Select
from askmesh.questions import Question


class Learnable(NamedTuple):
    # Each with `answers` or a `pattern`, which is all that the ranker learns from.
    questions: list[Question]
    several_columns: int
    # For each `sql` that gave no rows: its question's id, and the cause.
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


def learnable(examples: Iterable[Question], backend: Callable[[], Backend]) -> Learnable:
    """The examples as sets of answers. The ranker gives one column, so it cannot learn a wider table."""
    questions, several_columns, failures = [], 0, []
    for example in examples:
        try:
            question = with_rows(example, backend)
        except BadInputError as error:
            failures.append(f"question {example.id}: {error}")
            continue
        if question.rows and not (question.answers or question.pattern):
            if any(len(row) > 1 for row in question.rows):
                several_columns += 1
                continue
            cells = dict.fromkeys(cell for row in question.rows for cell in row if cell.strip())
            question = replace(question, answers=tuple((cell,) for cell in cells))
        questions.append(replace(question, rows=None, places=None, sql=None))
    return Learnable(questions, several_columns, failures)
