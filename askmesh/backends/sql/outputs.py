"""The columns that a statement selects, and how cells are read back from its rows."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from sqlglot import exp

from askmesh.backends.base import Thing
from askmesh.backends.sql.cells import Cell
from askmesh.backends.sql.formats import formatted
from askmesh.backends.sql.syntax import Sql
from askmesh.catalog.schema import ValueKind


class Output(NamedTuple):
    """Where the parts of a cell are among the selected columns."""

    cell: Cell
    place: int
    written: int | None

    def text(self, row: Sequence[Any]) -> str:
        if self.written is not None and row[self.written] is not None:
            return str(row[self.written])
        is_nameless = self.written is not None and self.cell.type.kind is ValueKind.THING
        return "" if is_nameless else formatted(row[self.place], self.cell)

    def value(self, row: Sequence[Any]) -> Hashable:
        value: Hashable = row[self.place]
        if value is not None and self.cell.type.kind is ValueKind.THING:
            return Thing(self.text(row), self.cell.type.base, row[self.place])
        return value


class Selected:
    """Each column once, however many cells use it."""

    def __init__(self) -> None:
        self.columns: list[Sql] = []
        self._places: dict[Hashable, int] = {}

    def place(self, value: Sql) -> int:
        key = (value.table, value.name) if isinstance(value, exp.Column) else id(value)
        if key not in self._places:
            self._places[key] = len(self.columns)
            self.columns.append(value)
        return self._places[key]

    def cell(self, cell: Cell) -> Output:
        return Output(cell, self.place(cell.value), self.place(cell.written) if cell.written else None)
