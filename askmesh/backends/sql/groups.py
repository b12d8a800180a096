"""Values and conditions of groups: their keys, their figures, and what those determine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlglot import exp

from askmesh.backends.sql import syntax
from askmesh.backends.sql.cells import Cell, compared
from askmesh.backends.sql.joins import Place, Subquery
from askmesh.backends.sql.syntax import Sql, number, when
from askmesh.backends.sql.values import Level
from askmesh.catalog.kinds import NUMBER
from askmesh.catalog.schema import ValueKind
from askmesh.query import nodes as n
from askmesh.query.scopes import At, branches, own_nodes, paths

if TYPE_CHECKING:
    from askmesh.backends.sql.rows import Rows

_EXTREMES = (n.Aggregate.LEAST, n.Aggregate.GREATEST)
_IGNORING_REPEATS = (*_EXTREMES, n.Aggregate.DISTINCT_COUNT)
_ADDITIVE = (n.Aggregate.COUNT, n.Aggregate.SUM, n.Aggregate.MEAN)


class Groups(Level):
    """Usually one SELECT with a GROUP BY. It reads its rows from a subquery for one of three reasons.

    A window marks the repeats of a row that must count once. A key holds a subquery, which SQL cannot
    repeat in GROUP BY. Or the subquery adds up by the exact keys first, so that lower case and spellings
    are worked out for each group and not for each row.
    """

    def __init__(
        self,
        rows: "Rows",
        keys: Sequence[n.Value],
        figures: Sequence[n.Figure],
        ungrouped: n.Select | None = None,
        is_checked: bool = True,
    ) -> None:
        """`ungrouped` is the query that a share's whole comes from."""
        super().__init__(rows.context)
        self._rows, self._ungrouped, self._is_checked = rows, ungrouped, is_checked
        self.unchecked: Sql | None = None  # The currencies that must agree, if it `is_checked` elsewhere.
        self.having: Sql | None = None
        self._group_by: dict[int, Sql] = {}
        self._fixed = {place for key in keys for place in self._fixed_by(key)}
        cells = [rows.value(key) for key in keys]
        self._row_keys = [self.cells.key(cell) for cell in cells]
        self._subtotals: set[int] | None = None  # Which of the subquery's columns are figures.
        has_spellings = any(c.has_case or (c.written and c.type.kind is not ValueKind.THING) for c in cells)
        repeated = [figure for figure in figures if self._repeated(figure)]
        if self.context.is_executed and has_spellings and not repeated:
            self._subtotals = set() if all(figure.aggregate in _ADDITIVE for figure in figures) else None
        has_window = not all(map(self._counts_identities, repeated))
        # The window reads a subquery of its own, since its terms may hold windows, and those cannot nest.
        self._unmarked = Subquery(self.context, rows.select) if has_window else None
        needs_subquery = (
            self._subtotals is not None
            or has_window
            or any(isinstance(node, n.Query | n.Over | At) for node in own_nodes(keys))
        )
        self._subquery = Subquery(self.context, self._inner) if needs_subquery else None
        self.keys = [self.key(cell) for cell in cells]
        self._by_node = dict(zip(keys, self.keys, strict=True))
        self._by_cell = dict(zip(cells, self.keys, strict=True))

    def _fixed_by(self, key: n.Value) -> list[Place]:
        """A group of one thing has only one row of its table."""
        place = self._rows.at(key.path) if isinstance(key, n.Column) else None
        is_row = place and place.cell.type.kind is ValueKind.THING and not place.is_numbered
        return list(place.fixed()) if place and is_row else []

    def _lift(self, value: Sql) -> Sql:
        """A value of the rows, as the SELECT that groups them can name it."""
        for subquery in filter(None, (self._unmarked, self._subquery)):
            value = subquery.lift(value)
        return value

    def _group(self, value: Sql) -> Sql:
        return self._group_by.setdefault(id(value), value)

    def _inner(self, columns: Sequence[Sql]) -> exp.Select:
        select = (self._unmarked.block if self._unmarked else self._rows).select(columns)
        if self._subtotals is not None:
            places = [number(place + 1) for place in range(len(columns)) if place not in self._subtotals]
            select.set("group", exp.Group(expressions=places))
        return select

    def select(self, columns: Sequence[Sql]) -> exp.Select:
        select = self.select_unchecked(columns)
        if self.having:
            select.set("having", exp.Having(this=self.having))
        return select

    def select_unchecked(self, columns: Sequence[Sql]) -> exp.Select:
        select = (self._subquery.block if self._subquery else self._rows).select(columns)
        if self._group_by:
            select.set("group", exp.Group(expressions=list(self._group_by.values())))
        return select

    def check_currencies(self, currencies: Sql | None, across_rows: bool) -> None:
        if self._is_checked:
            super().check_currencies(currencies, across_rows)
        elif currencies:
            self.unchecked = self.sql("listed", self.unchecked, currencies) if self.unchecked else currencies

    def key(self, cell: Cell) -> Cell:
        """Group by a value of the rows. A group shows one of its spellings."""
        self._rows.check_currencies(cell.currency, across_rows=True)
        if cell.type.kind is ValueKind.THING:
            return cell.map(self._lift).map(self._group)
        if cell.written and self._subtotals is not None:
            written = self._subtotal("any of", cell.written)
            cell = replace(replace(cell, written=None).map(self._lift), written=written)
        else:
            cell = cell.map(self._lift)
        key = self._group(self.cells.key(cell))
        shown = cell.map(lambda part: part if part is key else self.sql("least", part))
        return replace(shown, written=shown.written and when(syntax.is_present(key), shown.written))

    def own_value(self, node: n.Value) -> Cell | None:
        if node in self._by_node:
            return self._by_node[node]
        match node:
            case n.Column() | n.Output():
                cell = self._rows.value(node)
                return self._by_cell.get(cell) or cell.map(self._lift).map(self._group)
            case n.Over() | At():
                return self._rows.value(node).map(lambda part: self.sql("least", self._lift(part)))
            case n.Figure():
                return self._figure(node)
            case n.Share():
                return self._share(node)
        return None

    def neighbours(self, node: n.Has | n.Only | At) -> Sql:
        passing = self._lift(when(self._rows.neighbours(node), number(1)))
        return syntax.is_present(self.sql("least", passing))

    def _holders(self, figure: n.Figure) -> list[Place]:
        """The rows that hold the figure's value."""
        ends = [branches([path]) for path in paths([figure.of]) or [()]]
        return list(dict.fromkeys(self._rows.at(end[-1]) if end else self._rows.holder for end in ends))

    def _repeated(self, figure: n.Figure) -> bool:
        """Whether a join can bring a row of the figure twice into one group, and that would matter."""
        if figure.aggregate in _IGNORING_REPEATS:
            return False
        fixed = self._fixed.union(*(holder.fixed() for holder in self._holders(figure)))
        return any(place.can_repeat or place not in fixed for place in self._rows.block.multipliers)

    def _counts_identities(self, figure: n.Figure) -> bool:
        return figure.aggregate is n.Aggregate.COUNT and len(self._holders(figure)) == 1

    def _figure(self, figure: n.Figure) -> Cell:
        aggregate, rows = figure.aggregate, self._rows
        passes = rows.passes(figure.where) if figure.where else None
        counts_rows = aggregate is n.Aggregate.COUNT and self._is_in_every_row(figure.of)
        cell = Cell(NUMBER, number(1)) if counts_rows else rows.value(figure.of)
        if self._repeated(figure):
            identities = [holder.identity() for holder in self._holders(figure)]
            tests = [passes] if passes else []
            if self._counts_identities(figure):
                if not counts_rows and cell.value is not identities[0]:
                    tests.append(syntax.is_present(cell.value))
                counted = when(syntax.all_of(tests) if tests else None, identities[0])
                return Cell(NUMBER, self.sql("distinct_count", self._lift(counted)))
            return self._total_once(aggregate, cell.map(lambda part: when(passes, part)), identities)
        if counts_rows and not passes:
            return Cell(NUMBER, self._total(aggregate, exp.Star()))
        cell = cell.map(lambda part: when(passes, part))
        if aggregate is n.Aggregate.COUNT:
            return Cell(NUMBER, self._total(aggregate, cell.value))
        currency = self._currency(cell)
        if cell.currency and aggregate is n.Aggregate.SUM and not self._group_by:
            totals = rows.select_unchecked([cell.currency, self.sql(aggregate, cell.value)])
            self.context.currency_totals.append(totals.group_by(cell.currency))
        if aggregate is n.Aggregate.DISTINCT_COUNT:
            return Cell(NUMBER, self._total(aggregate, self.cells.key(cell)))
        if aggregate in _EXTREMES:
            return replace(self._extreme(aggregate, cell), currency=currency)
        return Cell(NUMBER, self._total(aggregate, cell.value), currency=currency)

    def _currency(self, cell: Cell) -> Sql | None:
        currency = cell.currency and self.sql("all of", self._lift(cell.currency))
        self.check_currencies(currency, across_rows=False)
        return currency

    def _total_once(self, aggregate: n.Aggregate, cell: Cell, identities: list[Sql]) -> Cell:
        """Of the rows of a group that are alike in these identities, only the first counts."""
        assert self._unmarked and self._subquery
        value, *alike = map(self._unmarked.lift, (cell.value, *self._row_keys, *identities))
        repeat = self._subquery.lift(syntax.window(exp.RowNumber(), alike, [syntax.ordered(value)]), "repeat")
        once = when(compared(n.Comparator.EQUAL, repeat, number(1)), self._subquery.lift(value))
        currency = None if aggregate is n.Aggregate.COUNT else self._currency(cell)
        return Cell(NUMBER, self.sql(aggregate, once), currency=currency)

    def _is_in_every_row(self, value: n.Value) -> bool:
        if not isinstance(value, n.Column):
            return False
        return not value.path or self._rows.at(value.path).is_in_every_row

    def _total(self, aggregate: n.Aggregate, value: Sql) -> Sql:
        if self._subtotals is None:
            return self.sql(aggregate, value if isinstance(value, exp.Star) else self._lift(value))
        if aggregate is n.Aggregate.MEAN:
            return self.sql(
                "divided_by", self._total(n.Aggregate.SUM, value), self._total(n.Aggregate.COUNT, value)
            )
        return self.sql("sum", self._subtotal(aggregate, value))

    def _subtotal(self, operation: str, value: Sql) -> Sql:
        assert self._subquery and self._subtotals is not None
        self._subtotals.add(len(self._subquery.columns))
        return self._lift(self.sql(operation, value))

    def _extreme(self, aggregate: n.Aggregate, cell: Cell) -> Cell:
        """It is one of the values, and so has the spelling of its row."""
        cell = replace(cell, currency=None).map(self._lift)
        if cell.has_case:
            return Cell(cell.type, self.sql(f"{aggregate} text", cell.value))
        if not self.sql.can(f"{aggregate} by"):
            cell = replace(cell, written=None)
        key = self.cells.key(cell)
        return cell.map(lambda p: self.sql(aggregate, p) if p is key else self.sql(f"{aggregate} by", p, key))

    def _share(self, share: n.Share) -> Cell:
        figure = share.of
        if share.where:
            where = n.And((figure.where, share.where)) if figure.where else share.where
            part, whole = self._figure(replace(figure, where=where)), self._figure(figure)
        else:
            assert self._ungrouped is not None
            part, whole = (
                self._figure(figure),
                self.context.scalar(replace(self._ungrouped, columns=(figure,))),
            )
        counted = syntax.or_else(part.value, number(0)) if figure.aggregate is n.Aggregate.SUM else part.value
        return Cell(NUMBER, self.sql("percent", counted, whole.value))
