"""A few rows of each of several queries, fetched with one statement."""

from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from datetime import date, time
from decimal import Decimal
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from sqlglot import exp

from askmesh.backends.base import Sample, Sampled, Thing
from askmesh.backends.sql import syntax
from askmesh.backends.sql.cells import Cell, compared
from askmesh.backends.sql.context import Sorted
from askmesh.backends.sql.joins import Block, Join, Place, Subquery
from askmesh.backends.sql.outputs import Output, Selected
from askmesh.backends.sql.queries import Compiler
from askmesh.backends.sql.rows import Rows
from askmesh.backends.sql.running import Execute
from askmesh.backends.sql.syntax import Sql, number
from askmesh.catalog.schema import Catalog, ValueKind
from askmesh.query import nodes as n
from askmesh.query.scopes import At, own_nodes, shown

MANY_ROWS = 20_000  # From a table with more, a sample has one row for each key.


class _Reader(NamedTuple):
    """Reads one cell of a sample from a row of the statement."""

    own: Output
    files: Mapping[int, str] = {}
    file: int | None = None  # The place of the file's number, if there are several files.
    whole: Output | None = None

    def read(self, row: Sequence[Any]) -> Sampled:
        text, value = self.own.text(row), self.own.value(row)
        if value is None or not self.files:
            return Sampled(text, value)
        file = next(iter(self.files.values())) if self.file is None else self.files[row[self.file]]
        whole = self.whole.value(row) if self.whole else None
        return Sampled(text, value, file, whole if isinstance(whole, Thing) else None)


class _Part(NamedTuple):
    select: exp.Select
    readers: list[_Reader]


def run_samples(
    execute: Execute, samples: Sequence[Sample], catalog: Catalog, things: Mapping[str, Thing], dialect: str
) -> list[list[tuple[Sampled, ...]]]:
    compiler = Compiler(catalog, things, dialect, is_executed=True)
    parts = [_part(compiler, sample) for sample in samples]
    if len(parts) == 1:
        rows = execute(compiler.sql.write(parts[0].select))
        return [[tuple([each.read(row) for each in parts[0].readers]) for row in rows]]
    starts = list(accumulate((len(part.select.expressions) for part in parts), initial=1))
    found: list[list[tuple[Sampled, ...]]] = [[] for _ in parts]
    for row in execute(compiler.sql.write(_side_by_side(compiler, parts))):
        own = row[starts[row[0]] : starts[row[0] + 1]]
        cells = tuple([each.read(own) for each in parts[row[0]].readers])
        if any(cell.value is not None for cell in cells):
            found[row[0]].append(cells)
    return found


def _side_by_side(compiler: Compiler, parts: Sequence[_Part]) -> exp.Select:
    """Each row has a part's number and that part's columns. In a union, they would need the same types."""
    block, sql = Block(compiler), compiler.sql
    counted = [exp.Select(expressions=[sql.named(number(place), "part")]) for place in range(len(parts))]
    numbers = exp.Subquery(this=exp.union(*counted, distinct=False, copy=False))
    block.joins.append(Join(lambda: numbers, compiler.alias("part"), is_inner=True))
    columns = [which := sql.column(block.joins[0].alias, "part")]
    for place, part in enumerate(parts):
        is_own = compared(n.Comparator.EQUAL, which, number(place))
        block.joins.append(Join(partial(exp.Subquery, this=part.select), compiler.alias("sample"), [is_own]))
        columns += [sql.column(block.joins[-1].alias, each.alias_or_name) for each in part.select.expressions]
    return block.select(columns)


def _part(compiler: Compiler, sample: Sample) -> _Part:
    query, selected = sample.query, Selected()
    rows, _ = compiler.rows(query)
    readers = [_reader(rows, column, selected) for column in query.columns]
    keys = [reader.own.cell for reader in readers[: sample.keys]]
    wanted = [_among(rows, key, {each[place] for each in sample.among}) for place, key in enumerate(keys)]
    # Their identities make the sample the same each time. Those of neighbours lead, to mix the rows.
    places = [*reversed(rows.joined.values()), rows.root]
    order = [Sorted(rows.value(each.value), each.descending) for each in query.order]
    ordering = compiler.ordering(order) + [syntax.ordered(place.cell.value) for place in places]
    has_several = any(place.is_numbered or place.cell not in keys for place in places)
    if keys and has_several and _is_large(rows) and places[0].alias and not order[1:]:
        wanted = [_first_of_each(rows, places[0], keys, order, wanted)]
    rows.block.conditions += wanted
    columns, block = selected.columns, rows.block
    if keys and has_several:
        alike = [compiler.cells.key(key) for key in keys]
        if any(isinstance(node, n.Query | n.Over | At) for node in own_nodes(shown(query))):
            inner = Subquery(compiler, block.select)  # DuckDB allows no window in a subquery of a window.
            columns, alike, block = list(map(inner.lift, columns)), list(map(inner.lift, alike)), inner.block
            ordering = [syntax.ordered(inner.lift(each.this), bool(each.args["desc"])) for each in ordering]
        outer = Subquery(compiler, block.select)
        columns, block = list(map(outer.lift, columns)), outer.block
        numbered = outer.lift(syntax.window(exp.RowNumber(), alike, ordering))
        block.conditions.append(compared(n.Comparator.AT_MOST, numbered, number(sample.each)))
    select = block.select([compiler.sql.named(each, f"c{place}") for place, each in enumerate(columns)])
    if not keys:
        select.set("order", exp.Order(expressions=ordering))
        select.set("limit", exp.Limit(expression=number(sample.each)))
    return _Part(select, readers)


def _is_large(rows: Rows) -> bool:
    classes = rows.context.catalog.classes
    bases = [place.cell.type.base for place in (rows.root, *rows.joined.values())]
    return any(classes[base].size > MANY_ROWS for base in bases if base)


def _first_of_each(rows: Rows, place: Place, keys: list[Cell], order: list[Sorted], wanted: list[Sql]) -> Sql:
    """Keeps one thing for each key. Numbering the rows sorts them all, and takes ten times as long."""
    sql, identity = rows.sql, place.cell.value
    passing = copy(rows.block)
    passing.conditions = [*rows.block.conditions, *wanted]
    inner = Subquery(rows.context, passing.select)
    first = sql("least", inner.lift(identity))
    for cell, descending in order if sql.can("least by") else ():
        best = sql(
            "greatest by" if descending else "least by",
            inner.lift(identity),
            inner.lift(rows.cells.sort_key(cell)),
        )
        first = syntax.or_else(best, first)
    group = exp.Group(expressions=[inner.lift(key.value) for key in keys])
    firsts = inner.block.select([first])
    firsts.set("group", group)
    is_first = exp.In(this=identity, query=exp.Subquery(this=firsts))
    if place.is_in_every_row:
        return is_first
    return syntax.any_of([is_first, syntax.all_of([syntax.is_null(identity), *wanted])])


def _reader(rows: Rows, column: n.Value | n.Query, selected: Selected) -> _Reader:
    cell, classes = rows.value(column), rows.context.catalog.classes
    own = selected.cell(cell)
    if cell.type.kind is not ValueKind.THING or not isinstance(column, n.Column):
        return _Reader(own)
    place = whole = rows.at(column.path)
    of = classes[cell.type.base]
    file = selected.place(rows.sql.column(place.row(), of.file_column)) if of.file_column else None
    while relation := classes[whole.cell.type.base].part_of:
        whole = whole.follow(n.Step(n.Term(relation)))
    return _Reader(own, of.files, file, None if whole is place else selected.cell(whole.cell))


def _among(rows: Rows, key: Cell, values: set[Hashable]) -> Sql:
    """Whether the key has one of these values, which may be another query's."""
    tests = [syntax.is_null(key.value)] if None in values else []
    things = [each for each in values if isinstance(each, Thing)]
    if things and key.type.kind is ValueKind.THING:
        # Sorted, so that the same question gives the same statement.
        identities = map(rows.sql.literal, sorted(thing.identity for thing in things))
        tests.append(exp.In(this=key.value, expressions=list(identities)))
    elif values - {None}:
        tests.append(rows.is_in(key, list(map(_literal, sorted(values - {None}, key=str)))))
    return syntax.any_of(tests)


def _literal(value: Hashable) -> n.Value:
    match value:
        case Thing():
            return n.Text(value.name)
        case bool():
            return n.Boolean(value)
        case int() | float() | Decimal():
            return n.Number(value if isinstance(value, int) else float(value))
        case date() | time():
            return n.Moment(str(value)[:19].partition(".")[0])
    return n.Text(str(value))
