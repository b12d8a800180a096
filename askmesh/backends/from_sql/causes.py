"""Why some SQL has no tree."""

from enum import StrEnum
from typing import NoReturn

from sqlglot import exp

from askmesh.errors import BadInputError


class Cause(StrEnum):
    SYNTAX = "it is not one well-formed query"
    UNKNOWN_TABLE = "there is no such table"
    UNKNOWN_COLUMN = "there is no such column"
    AMBIGUOUS = "the name fits several things"
    CLAUSE = "askmesh has no such clause"
    EXPRESSION = "askmesh has no such expression"
    PATTERN = "a pattern may have % only at its ends, and no _"
    DATE = "a date must be written as 2024, 2024-03, 2024-03-14 or 2024-03-14 09:30"
    UNJOINED = "its tables must be joined by equal columns"
    JOIN = "askmesh has no such join"
    CORRELATION = "a subquery may use the outer row only to join it"
    UNGROUPED = "a column is neither grouped nor in a figure"
    UNORDERED = "LIMIT needs ORDER BY"


class SqlNotConvertedError(BadInputError):
    def __init__(self, cause: Cause, where: exp.Expr | str, advice: str = "Rewrite that part.") -> None:
        shown = " ".join((where if isinstance(where, str) else where.sql()).split())
        shown = shown or "(SELECT ...)"  # Only a subquery has no name.
        super().__init__(f"Cannot use the SQL `{shown[:80]}`: {cause}. {advice}")
        self.cause, self.where = cause, shown


def check_clauses(sql: exp.Expr, known: set[str]) -> None:
    for name, clause in sql.args.items():
        if clause and name not in known:
            raise SqlNotConvertedError(Cause.CLAUSE, clause if isinstance(clause, exp.Expr) else name.upper())


def refuse(sql: exp.Expr) -> NoReturn:
    raise SqlNotConvertedError(Cause.EXPRESSION, sql)
