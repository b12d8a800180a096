"""Runs a query on a database, and gives a page of its rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from askmesh.backends.base import Page, Thing
from askmesh.backends.sql.statements import Statement, compile_query
from askmesh.catalog.checking import check
from askmesh.catalog.schema import Catalog
from askmesh.errors import BadInputError, MixedCurrenciesError
from askmesh.query.nodes import Query

Execute = Callable[[str], Sequence[Sequence[Any]]]
_MAX_PLACE = 2**61


def run_query(
    execute: Execute,
    query: Query,
    catalog: Catalog,
    things: Mapping[str, Thing],
    offset: int = 0,
    limit: int | None = None,
    dialect: str = "duckdb",
) -> Page:
    """`execute` gives the rows of one SQL statement. `things` has those that the query names."""
    statement = compile_query(check(query, catalog, things), catalog, things, dialect)
    return run_statement(execute, statement, offset, limit)


def run_statement(execute: Execute, statement: Statement, offset: int, limit: int | None) -> Page:
    if not (0 <= offset <= _MAX_PLACE and 0 <= (limit or 0) <= _MAX_PLACE):
        raise BadInputError("A page's offset and limit must be counts of rows, from 0.")
    _check_data(execute, statement)
    rows = execute(statement.sql(offset, limit))
    # A page past the end has no row to carry the counts, so the first row is asked for them.
    is_past_end = not rows and (offset > 0 or limit == 0)
    first = execute(statement.sql(0, 1)) if is_past_end and statement.total_place is not None else rows
    if statement.total_place is not None:
        total = first[0][statement.total_place] if first else 0
    elif is_past_end or len(rows) == limit:
        total = execute(statement.count_sql())[0][0]
    else:
        total = offset + len(rows)
    covered = None
    if statement.covered_place is not None:
        covered = int(first[0][statement.covered_place]) if first else 0
    return Page(statement.columns, [statement.row(row) for row in rows], total, covered)


def _check_data(execute: Execute, statement: Statement) -> None:
    for sql in statement.single_values:
        if len(execute(sql)) > 1:
            raise BadInputError(
                "A query that stands for one value gives several. Narrow it, or ask for a figure of them."
            )
    for sql, across_rows in statement.currencies:
        found = [set(listed.split(",")) - {""} for (listed,) in execute(sql) if listed]
        mixed = set().union(*(each for each in found if across_rows or len(each) > 1))
        if len(mixed) > 1:
            *others, last = sorted(mixed)
            raise MixedCurrenciesError(
                f"The amounts are in {', '.join(others)} and {last}, so they cannot be added or compared. "
                + _way_forward(execute, statement)
            )


def _way_forward(execute: Execute, statement: Statement) -> str:
    if not statement.currency_totals:
        return "Ask for one currency, or group by currency."
    totals = sorted(tuple(row) for row in execute(statement.currency_totals) if None not in row)
    return f"The totals are {', '.join(f'{name} {round(float(total), 8):.15g}' for name, total in totals)}."
