"""Compiles whole queries: their sources, groups, order, places and combinations."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from askmesh.backends.sql import syntax
from askmesh.backends.sql.cells import Cell, compared
from askmesh.backends.sql.context import Context, Result, Sorted
from askmesh.backends.sql.groups import Groups
from askmesh.backends.sql.joins import Block, Place, Subquery
from askmesh.backends.sql.rewriting import covering, grouped_if_distinct, stored_values, values_at
from askmesh.backends.sql.rows import Rows
from askmesh.backends.sql.syntax import Sql, number
from askmesh.backends.sql.values import Level
from askmesh.catalog.kinds import BOOLEAN, NUMBER, TEXT
from askmesh.catalog.schema import ValueKind
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.scopes import At, branches, figures, is_grouped, own_nodes, paths, shown

# The lowest and the highest side, of 1 and 2, that a row may be found on.
_SIDES = {n.Combination.BOTH: (1, 2), n.Combination.EXCEPT: (1, 1), n.Combination.EITHER: ()}


class Compiler(Context):
    def query(self, query: n.Query, with_covered: bool = False) -> Result:
        match query:
            case n.Select(n.Follow() | n.Stored() as source) if query == n.Select(source):
                return self.query(self._as_query(source))
            case n.Select():
                with_covered = with_covered and bool(figures(shown(query)))
                return self._select(grouped_if_distinct(query), with_covered and not query.distinct)
            case n.Combine():
                return self._combine(query)
            case n.Exists():
                inner = self.query(query.query)
                found = exp.Exists(this=inner.select([cell.value for cell in inner.cells]))
                return Result(Block(self).select, [Cell(BOOLEAN, found)])
        raise BadInputError(f"A {type(query).__name__} has no SQL.")

    def scalar(self, query: n.Query) -> Cell:
        if isinstance(query, n.Exists) or (
            isinstance(query, n.Select) and not query.groups and is_grouped(query)
        ):
            result = self.query(query)
        else:
            result = self.query(values_at(query, ()))
            self.single_values.append(result)
        return result.cells[0].map(lambda part: exp.Subquery(this=result.select([part])))

    def nested(self, inner: Result) -> tuple[Subquery, Result]:
        """The same rows, read from a subquery."""
        keep = None if self.sql.is_duckdb else inner.keep  # Only DuckDB has QUALIFY.
        subquery = Subquery(self, inner.selector if keep else inner.select)
        lift = subquery.lift
        outer = Result(
            subquery.block.select, [cell.map(lift) for cell in inner.cells], is_grouped=inner.is_grouped
        )
        outer.order = [Sorted(cell.map(lift), descending) for cell, descending in inner.order]
        outer.ties = [lift(tie) for tie in inner.ties]
        outer.covered = inner.covered and lift(inner.covered, "covered")
        outer.covered_each = inner.covered_each and lift(inner.covered_each, "covered")
        if keep:
            subquery.block.conditions.append(lift(keep, "kept"))
        return subquery, outer

    def _as_query(self, source: n.Source | n.Query) -> n.Query:
        match source:
            case n.Query():
                return source
            case n.Follow():
                return values_at(source.start, source.path)
            case n.Stored():
                return stored_values(source, self.catalog)
        raise BadInputError(f"A {type(source).__name__} has no SQL.")

    def _source(self, source: n.Source | n.Query) -> tuple[Rows, Result]:
        """Its rows, and the order that they come in."""
        if isinstance(source, n.Members | n.Things):
            key = source.of.id if isinstance(source, n.Members) else self.things[source.things[0].id].of
            block = Block(self)
            rows = Rows(block, block.start(self.catalog.classes[key]))
            if isinstance(source, n.Things):
                rows.restrict(n.In(n.Column(), (source,)))
            return rows, Result(rows.select, [], ties=[rows.root.cell.value])
        subquery, result = self.nested(self.query(self._as_query(source)))
        return Rows.of_subquery(subquery, result.cells), result

    def rows(self, select: n.Select) -> tuple[Rows, Result]:
        """Those that pass its `where`, and the order that they come in."""
        rows, source = self._source(select.source)
        rows.join(branches(paths(shown(select))), select.with_empty)
        rows.restrict(select.where)
        return rows, source

    def _select(self, select: n.Select, with_covered: bool) -> Result:
        has_groups = is_grouped(select)
        if has_groups and not select.groups and not figures(shown(select)):
            return self._constants(select)
        rows, source = self.rows(select)
        level: Level = rows
        if has_groups:
            level, result = self._grouped(select, rows, with_covered)
        else:
            ties = source.ties + [part for place in rows.joined.values() for part in _parts(place.cell)]
            result = Result(rows.select, [], source.order, ties)
        values = [*select.columns, *(order.value for order in select.order)]
        cells = {value: level.value(value) for value in dict.fromkeys(values)}
        result.cells = [cells[column] for column in select.columns]
        if select.order:
            result.order = [Sorted(cells[order.value], order.descending) for order in select.order]
            for each in result.order:
                level.check_currencies(each.cell.currency, across_rows=True)
        if not self.is_executed:
            result.ties = []
        if select.places or select.rank > 1:
            return self._placed(select, result, None if has_groups else rows)
        return result

    def _constants(self, select: n.Select) -> Result:
        """One row, of values that need none of the source's rows."""
        block = Block(self)
        rows = Rows(block, Place(block, Cell(NUMBER, number(1))))
        return Result(rows.select, [rows.value(column) for column in select.columns])

    def _grouped(self, select: n.Select, rows: Rows, with_covered: bool) -> tuple[Groups, Result]:
        counter = covering(select) if with_covered else None
        ungrouped = n.Select(select.source, where=select.where, with_empty=select.with_empty)
        # A row that is in several groups would be counted in each.
        is_summed = counter is not None and not branches(paths(select.groups))
        groups = Groups(rows, select.groups, figures([*shown(select), counter]), ungrouped)
        groups.having = groups.condition(select.having) if select.having else None
        result = Result(groups.select, [], ties=self._ties(groups.keys), is_grouped=True)
        result.covered_each = count = groups.value(counter).value if counter else None
        if count and is_summed:
            result.covered = syntax.window(self.sql("sum", count)) if select.groups else count
        elif counter and not select.having:
            whole = Groups(self.rows(select)[0], (), [counter])
            result.covered = exp.Subquery(this=whole.select([whole.value(counter).value]))
        return groups, result

    def _ties(self, keys: Sequence[Cell]) -> list[Sql]:
        return [part for key in keys for part in (self.cells.sort_key(key), key.value)]

    def ordering(self, order: Sequence[Sorted]) -> list[Sql]:
        return [syntax.ordered(self.cells.sort_key(cell), descending) for cell, descending in order]

    def _placed(self, select: n.Select, result: Result, rows: Rows | None) -> Result:
        """Only the places that are asked for. There are `rows` unless the result is of groups."""
        if any(isinstance(node, n.Query | n.Over | n.Share | At) for node in own_nodes(select.order)):
            result = self.nested(result)[1]  # DuckDB allows no window in a subquery of a window.
        elif rows and select.places and self.is_executed and _is_flat(select):
            self._drop_far_rows(rows, result.order[0], select.rank + select.places - 1)
        result.keep = self._keep(select, result.order)
        return result if self.sql.is_duckdb else self.nested(result)[1]

    def _drop_far_rows(self, rows: Rows, first: Sorted, places: int) -> None:
        """A rank sorts every row. Finding the value at the last place first is many times as quick."""
        key, descending = self.cells.sort_key(first.cell), first.descending
        if first.cell.type == BOOLEAN:
            return
        near = rows.select([self.sql.named(key, "value")])
        near.set("order", exp.Order(expressions=[syntax.ordered(key, descending)]))
        near.set("limit", exp.Limit(expression=number(places)))
        found = Subquery(self, lambda _: near)
        last = self.sql("least" if descending else "greatest", self.sql.column(found.join.alias, "value"))
        way = n.Comparator.AT_LEAST if descending else n.Comparator.AT_MOST
        rows.block.late_conditions.append(compared(way, key, exp.Subquery(this=found.block.select([last]))))

    def _keep(self, select: n.Select, order: list[Sorted]) -> Sql:
        """Rows that tie hold a run of places, from their rank to the count of rows up to and with them."""
        tests, ordering = [syntax.is_present(order[0].cell.shown)], self.ordering(order)
        if select.places:
            first, last = syntax.window(exp.Rank(), order=ordering), select.rank + select.places - 1
            tests.append(compared(n.Comparator.AT_MOST, first, number(last)))
        if select.rank > 1:
            up_to = syntax.window(syntax.count_rows(), order=ordering)
            tests.append(compared(n.Comparator.AT_LEAST, up_to, number(select.rank)))
        return syntax.all_of(tests)

    def _combine(self, combine: n.Combine) -> Result:
        """SQL's set operations would tell capitals and spellings apart, so both sides are grouped as one."""
        left, right = self.query(combine.left), self.query(combine.right)
        pairs = [self._alike(*pair) for pair in zip(left.cells, right.cells, strict=True)]
        twins: dict[int, Sql] = {}
        own = []
        for first, second in pairs:
            first = first.map(lambda part: exp.Paren(this=part) if id(part) in twins else part)
            twins.update(zip(map(id, _parts(first)), _parts(second), strict=True))
            own.append(first)
        twins[id(side := number(1))] = number(2)

        def union(columns: Sequence[Sql]) -> Sql:
            others = [twins[id(each.this if isinstance(each, exp.Alias) else each)] for each in columns]
            return exp.Union(this=left.select(columns), expression=right.select(others), distinct=False)

        subquery = Subquery(self, union)
        cells = [cell.map(subquery.lift) for cell in own]
        rows = Rows.of_subquery(subquery, [*cells, Cell(NUMBER, subquery.lift(side, "side"))])
        ends = [n.Figure(each, n.Output(len(cells))) for each in (n.Aggregate.LEAST, n.Aggregate.GREATEST)]
        groups = Groups(rows, [n.Output(place) for place in range(len(cells))], ends)
        if sides := _SIDES[combine.combination]:
            tests = (
                n.Compare(n.Comparator.EQUAL, end, n.Number(s)) for end, s in zip(ends, sides, strict=True)
            )
            groups.having = groups.condition(n.And(tuple(tests)))
        ties = self._ties(groups.keys) if self.is_executed else []
        return Result(groups.select, groups.keys, ties=ties, is_grouped=True)

    def _alike(self, left: Cell, right: Cell) -> tuple[Cell, Cell]:
        """Two columns with one type and the same parts."""
        if TEXT in (left.type, right.type) and not (left.is_integer and right.is_integer):
            left, right = (self.cells.as_text(replace(cell, literal=None)) for cell in (left, right))
        if left.type.kind is right.type.kind is ValueKind.DATE:
            left, right = self.cells.aligned(left, right)
        shared = left.type if left.type.kind is right.type.kind else NUMBER

        def matched(own: Cell, other: Cell) -> Cell:
            written, currency = (
                mine or (theirs and exp.Cast(this=exp.Null(), to=exp.DataType.build("text")))
                for mine, theirs in ((own.written, other.written), (own.currency, other.currency))
            )
            is_weekday = own.is_weekday and other.is_weekday
            return replace(own, type=shared, written=written, currency=currency, is_weekday=is_weekday)

        return matched(left, right), matched(right, left)


def _is_flat(select: n.Select) -> bool:
    """Whether reading its rows twice repeats no other query."""
    return (
        isinstance(select.source, n.Members) and sum(isinstance(node, n.Query) for node in select.walk()) == 1
    )


def _parts(cell: Cell) -> list[Sql]:
    return [part for part in (cell.value, cell.written, cell.utc, cell.currency) if part]
