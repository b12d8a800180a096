"""The two forms of a query's SQL: one for people to read, and one to execute."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from askmesh.backends.base import Heading, Row, Thing
from askmesh.backends.sql import syntax
from askmesh.backends.sql.context import Result
from askmesh.backends.sql.joins import Subquery
from askmesh.backends.sql.outputs import Output, Selected
from askmesh.backends.sql.queries import Compiler
from askmesh.backends.sql.syntax import Sql, number
from askmesh.catalog.checking import Checked, check
from askmesh.catalog.headings import heading_names, value_name
from askmesh.catalog.schema import Catalog
from askmesh.query import nodes as n
from askmesh.query.keys import keyed


def readable_sql(
    query: n.Query, catalog: Catalog, things: Mapping[str, Thing], dialect: str = "duckdb"
) -> str:
    """It selects exactly the asked columns, as typed values."""
    return checked_sql(check(query, catalog, things), catalog, things, dialect)


def checked_sql(checked: Checked, catalog: Catalog, things: Mapping[str, Thing], dialect: str) -> str:
    compiler = Compiler(catalog, things, dialect, is_executed=False)
    compiler.with_written = any(isinstance(node, n.Matches) for node in checked.unfolded.walk(_is_path))
    result = compiler.query(checked.unfolded)
    columns = [cell.shown for cell in result.cells]
    if not all(isinstance(column, exp.Column) for column in columns):
        names = (name.replace("\0", "") or "value" for name in heading_names(checked.query))
        named = zip(columns, names, strict=True)
        columns = [c if isinstance(c, exp.Column) else compiler.sql.named(c, name) for c, name in named]
    select = _in_order(result.select(columns), compiler.ordering(result.order))
    keys = select.args["group"].expressions if select.args.get("group") else []
    if {id(key) for key in keys} == {id(cell.shown) for cell in result.cells} and _is_plain(select):
        select.set("group", None)
        select.set("distinct", exp.Distinct())
    return compiler.sql.write(select)


def _is_plain(select: exp.Select) -> bool:
    return not any(map(select.args.get, ("having", "qualify", "order")))


def _is_path(node: object) -> bool:
    return isinstance(node, n.Column)


def _in_order(select: exp.Select, ordering: list[Sql]) -> exp.Select:
    if ordering:
        select.set("order", exp.Order(expressions=ordering))
    return select


@dataclass(frozen=True)
class Statement:
    """A query ready to execute, and what must be asked of the data before its rows can be trusted."""

    columns: tuple[Heading, ...]
    single_values: list[str]  # Each must give at most one row.
    currencies: list[tuple[str, bool]]  # Each gives currencies, and says whether its rows must all agree.
    currency_totals: str  # If its only such amount is one sum, this gives that sum for each currency.
    total_place: int | None  # Where a row holds the number of rows, if it does.
    covered_place: int | None
    _select: exp.Select
    _result: Result
    _compiler: Compiler
    _cells: list[Output]  # The asked ones, and then the keys.
    _covered_each: int | None
    _beside: list[tuple[str, Output]]

    def sql(self, offset: int = 0, limit: int | None = None) -> str:
        limited = exp.Limit(expression=number(2**62 if limit is None else limit))
        self._select.set("limit", limited if offset or limit is not None else None)
        self._select.set("offset", exp.Offset(expression=number(offset)) if offset else None)
        return self._compiler.sql.write(self._select)

    def count_sql(self) -> str:
        rows = Subquery(self._compiler, self._result.select)
        for cell in self._result.cells:
            rows.lift(cell.value)
        return self._compiler.sql.write(rows.block.select([syntax.count_rows()]))

    def row(self, selected: Sequence[Any]) -> Row:
        return Row(
            tuple([output.text(selected) for output in self._cells[: len(self.columns)]]),
            tuple([(name, output.text(selected)) for name, output in self._beside]),
            tuple([output.value(selected) for output in self._cells]),
            None if self._covered_each is None else int(selected[self._covered_each]),
        )


def compile_query(checked: Checked, catalog: Catalog, things: Mapping[str, Thing], dialect: str) -> Statement:
    compiler = Compiler(catalog, things, dialect, is_executed=True)
    result = compiler.query(keyed(checked.unfolded), with_covered=True)
    # Groups and places are counted on the way, so that they are found once. Plain rows are cheaper apart.
    is_counted = result.is_grouped or result.keep is not None
    if result.keep:
        result = compiler.nested(result)[1]  # The rows must be counted after some are kept.
    selected = Selected()
    cells = list(map(selected.cell, result.cells))
    asked = {id(cell.value) for cell in result.cells[: len(checked.types)]}
    sorted_by = zip(_order_names(checked.query), result.order, strict=False)
    beside = [(name, selected.cell(by.cell)) for name, by in sorted_by if id(by.cell.value) not in asked]
    total = selected.place(syntax.window(syntax.count_rows())) if is_counted else None
    covered, own = (selected.place(each) if each else None for each in (result.covered, result.covered_each))
    ordering = compiler.ordering(result.order) + [syntax.ordered(tie) for tie in result.ties]
    write = compiler.sql.write
    currencies = dict.fromkeys(
        (write(each.selector([each.currencies]).distinct(copy=False)), each.across_rows)
        for each in compiler.currency_checks
    )
    singles = [write(each.select([number(1)]).limit(2, copy=False)) for each in compiler.single_values]
    whole = _in_order(result.select(selected.columns), ordering)
    is_one_sum = len(compiler.currency_totals) == len(currencies) == 1
    checks = singles, list(currencies), write(compiler.currency_totals[0]) if is_one_sum else ""
    return Statement(checked.headings, *checks, total, covered, whole, result, compiler, cells, own, beside)


def _order_names(query: n.Query | n.Source) -> list[str]:
    """A query with no order of its own keeps that of its source."""
    if not isinstance(query, n.Select):
        return []
    return [value_name(order.value, query) for order in query.order] or _order_names(query.source)
