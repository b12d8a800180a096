"""Turns SQL into a query tree. The SQL is only parsed, and never run.

The tree is the one that says the question most plainly, not a copy of the SQL: joins become paths,
subqueries become `Has` and `Over`, and LIMIT becomes places. It keeps a tree's own conventions: text has
no case, division is never whole, ties are kept, and a join that only filters does not repeat a row.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TypeVar

import sqlglot
from sqlglot import exp

from askmesh.backends.base import Thing
from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.expressions import Expressions
from askmesh.backends.from_sql.merging import merged
from askmesh.backends.from_sql.names import NO_WAY, Names
from askmesh.backends.from_sql.queries import read_query, read_subquery
from askmesh.backends.from_sql.scope import AnyNeighbour, Row, Scope, Unfinished, placed
from askmesh.backends.from_sql.spellings import respelt
from askmesh.catalog.schema import Catalog
from askmesh.query.nodes import Condition, Query, Value
from askmesh.query.tree import Node

__all__ = ["Cause", "SqlNotConvertedError", "expression_from_sql", "from_sql"]

_Node = TypeVar("_Node", bound=Node)


def from_sql(
    sql: str, catalog: Catalog, dialect: str = "sqlite", things: Mapping[str, Thing] | None = None
) -> Query:
    """The tree of one query, in a dialect of sqlglot's. `resolve` has yet to check its kinds.

    SQL that picks a row by its stored number needs `things`, by id, among which that row is found.
    """
    scope = Scope(Names(catalog, things))
    with _parsed(sql, dialect) as parsed:
        try:
            return _finished(read_query(parsed, scope).query, sql)
        except SqlNotConvertedError:
            # A subquery may hold what a tree can say only together with the SELECT that reads it.
            with suppress(SqlNotConvertedError):
                return _finished(read_query(merged(parsed, scope.names), scope).query, sql)
            raise


def expression_from_sql(sql: str, table: str, catalog: Catalog, dialect: str = "duckdb") -> Value | Condition:
    """A value, figure or condition of a table's rows. `customer.country` follows the reference `customer`."""
    names = Names(catalog)
    row = Row(table, names.table(table))
    with _parsed(sql, dialect) as parsed:
        node = Expressions(Scope(names, rows=[row]), read_subquery).read(parsed)
        if not isinstance(node, Value | Condition):
            raise SqlNotConvertedError(Cause.EXPRESSION, sql, "Give an expression, and not a whole query.")
        return _finished(placed(node, {row: ()}), sql)


@contextmanager
def _parsed(sql: str, dialect: str) -> Iterator[exp.Expr]:
    try:
        statements = [each for each in sqlglot.parse(sql, dialect) if isinstance(each, exp.Expr)]
        if len(statements) != 1:
            raise SqlNotConvertedError(Cause.SYNTAX, sql, "Give one statement.")
        yield respelt(statements[0])
    except sqlglot.errors.SqlglotError as error:
        near = next((each["highlight"] for each in getattr(error, "errors", ())), "")
        raise SqlNotConvertedError(
            Cause.SYNTAX, sql, f"Correct it{near and f' near `{near[:30]}`'}."
        ) from error
    except RecursionError as error:
        raise SqlNotConvertedError(Cause.SYNTAX, sql, "Nest it less deeply.") from error


def _finished(node: _Node, sql: str) -> _Node:
    if any(isinstance(each, Unfinished | AnyNeighbour) for each in node.walk()):
        raise SqlNotConvertedError(Cause.EXPRESSION, sql)
    if NO_WAY in node.walk():
        raise SqlNotConvertedError(Cause.JOIN, sql, "Use the subquery with IN, or in a comparison.")
    return node
