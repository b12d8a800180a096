"""One small table in memory, where thousands of programs can be tried for the cost of running one."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from askmesh.answers import answer_key
from askmesh.backends.base import Thing
from askmesh.backends.local.backend import LocalBackend
from askmesh.backends.quoting import sql_name
from askmesh.catalog.schema import Class
from askmesh.catalog.tables import ROW
from askmesh.query import nodes as n
from askmesh_ranker.tables.grammar.values import DATES, DAYS, NUMBERS
from askmesh_ranker.tables.program import Named
from askmesh_ranker.tables.schema import Field, Kind, Schema

_MOST_ROWS = 2000
_PART_SIZE = 100  # A day is then the number yyyymmdd, and a time hhmmss.
_RANKING = re.compile(r"(?i)\b(rank|pos|place|placing|seed|peak|chart|finish|grid)")
_DAY = (n.TimeUnit.YEAR, n.TimeUnit.MONTH, n.TimeUnit.DAY)
_CLOCK = (n.TimeUnit.HOUR, n.TimeUnit.MINUTE, n.TimeUnit.SECOND)


@dataclass(eq=False)
class Column:
    field: Field
    cells: list[str]
    sizes: dict[int, float]  # By row, for the cells that have an order.

    @property
    def name(self) -> Named:
        return Named(self.field.id)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(answer_key, self.cells))

    @cached_property
    def trend(self) -> int:
        """1 if it rises down the table, -1 if it falls, and otherwise 0."""
        steps = {(b > a) - (b < a) for a, b in pairwise(self.sizes.values())} - {0}
        return steps.pop() if len(steps) == 1 and 2 * len(self.sizes) > len(self.cells) else 0

    @property
    def is_ranking(self) -> bool:
        """Whether its highest is its least."""
        return bool(_RANKING.search(self.field.labels[0]))

    @property
    def is_sequence(self) -> bool:
        """Whether "first" and "next" can go by it: a date, or a number that counts the rows."""
        return self.field.kind in DATES or (self.field.kind is Kind.NUMBER and self.trend == 1)


@dataclass
class Sheet:
    table: Field
    columns: list[Column]
    size: int


def read_sheets(schema: Schema, backend: LocalBackend) -> list[Sheet]:
    sheets = []
    for key, table in schema.tables.items():
        of = schema.catalog.classes[key]
        fields = [
            e for e in schema.columns[key] if e.relation and e.relation.value and not e.relation.is_many
        ]
        # A class with a query of its own is only part of another's table.
        if fields and of.size <= _MOST_ROWS and not of.table.query:
            values = [_values(each) for each in fields]
            rows = _in_file_order(of, [each for some in values for each in some], backend)
            read = iter(zip(*rows, strict=True))
            columns = [
                _column(field, *(next(read, ()) for _ in some))
                for field, some in zip(fields, values, strict=True)
            ]
            sheets.append(Sheet(table, columns, len(rows)))
    return sheets


def _in_file_order(of: Class, values: list[n.Value], backend: LocalBackend) -> list[tuple[str, ...]]:
    """A tree gives rows in the order of their keys, and cannot ask for that of the file."""
    listed = backend.execute(f"SELECT {sql_name(of.identity)} FROM {sql_name(of.table.name)} ORDER BY {ROW}")
    rows = backend.run(n.Select(n.Members(n.Term(of.id)), (n.Column(), *values))).rows
    cells = {thing.identity: row.cells[1:] for row in rows if isinstance(thing := row.values[0], Thing)}
    return [cells[identity] for (identity,) in listed]


def _values(field: Field) -> list[n.Value]:
    """The cell as it was written, and then the numbers that give its order."""
    cell = n.Column((n.Step(n.Term(field.id), as_value=field.kind is Kind.REFERENCE),))
    if field.kind in NUMBERS:
        return [cell, n.Arithmetic(n.Operation.PLUS, cell, n.Number(0))]
    parts = _DAY if field.kind in DAYS else _CLOCK if field.kind is Kind.TIME else ()
    return [cell, *(n.DatePart(unit, cell) for unit in parts)]


def _column(field: Field, cells: tuple[str, ...], *parts: tuple[str, ...]) -> Column:
    sizes = {
        row: sum(float(each) * _PART_SIZE**place for place, each in enumerate(reversed(numbers)))
        for row, numbers in enumerate(zip(*parts, strict=True))
        if all(numbers)
    }
    return Column(field, list(cells), sizes)
