"""A value as SQL, and how two of them are made fit to compare."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlglot import exp

from askmesh.backends.sql.syntax import Sql, Syntax, number, number_text, operand
from askmesh.catalog import kinds
from askmesh.catalog.kinds import NUMBER, TEXT, Type
from askmesh.catalog.schema import ValueKind
from askmesh.query.moments import Precision, Written, read_moment
from askmesh.query.nodes import Comparator

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_COMPARISONS: dict[Comparator, type[Sql]] = {
    Comparator.EQUAL: exp.EQ,
    Comparator.UNEQUAL: exp.NEQ,
    Comparator.BELOW: exp.LT,
    Comparator.AT_MOST: exp.LTE,
    Comparator.ABOVE: exp.GT,
    Comparator.AT_LEAST: exp.GTE,
}
_CLOCK_LENGTHS = {Precision.HOUR: 2, Precision.MINUTE: 5}


@dataclass(frozen=True, eq=False)
class Cell:
    type: Type
    value: Sql  # A thing's identity. A year is an integer, and a longer period its first day.
    written: Sql | None = None  # A thing's name, or a value as its source wrote it.
    utc: Sql | None = None
    currency: Sql | None = None  # Several are joined by commas.
    is_integer: bool = False  # Of text: whether it is stored as whole numbers.
    is_weekday: bool = False
    literal: str | float | Written | None = None

    @property
    def has_case(self) -> bool:
        return self.type.kind is ValueKind.TEXT and not self.is_integer

    @property
    def shown(self) -> Sql:
        """What a person would select."""
        return self.written if self.written and self.type.kind is ValueKind.THING else self.value

    def map(self, change: Callable[[Sql], Sql]) -> "Cell":
        value = change(self.value)
        written, utc, currency = (part and change(part) for part in (self.written, self.utc, self.currency))
        return Cell(self.type, value, written, utc, currency, self.is_integer, self.is_weekday)


def number_cell(value: float) -> Cell:
    return Cell(NUMBER, number(value), literal=value)


def compared(comparator: Comparator, left: Sql, right: Sql) -> Sql:
    return _COMPARISONS[comparator](this=operand(left), expression=operand(right))


class Cells:
    def __init__(self, syntax: Syntax) -> None:
        self._sql = syntax

    def text(self, text: str) -> Cell:
        return Cell(TEXT, self._sql.text(text), literal=text)

    def moment(self, text: str) -> Cell:
        written = read_moment(text)
        start = written.start
        if written.precision is Precision.YEAR:
            value = number(start.year)
        elif not written.has_date:
            value = self._sql("as time", exp.Literal.string(start.time()))
        elif written.precision <= Precision.DAY:
            value = self._sql("as date", exp.Literal.string(start.date()))
        else:
            value = self._sql("as timestamp", exp.Literal.string(start))
        return Cell(kinds.moment_type(text), value, literal=written)

    def key(self, cell: Cell) -> Sql:
        """What is equal for equal values."""
        if not cell.has_case:
            return cell.utc or cell.value
        if isinstance(cell.literal, str) and cell.literal.isascii():
            return self._sql.text(cell.literal.lower())
        return self._sql("lower", cell.value)

    def sort_key(self, cell: Cell) -> Sql:
        return self.key(self.as_text(cell) if cell.type.kind is ValueKind.THING else cell)

    def as_text(self, cell: Cell) -> Cell:
        if cell.has_case:
            return cell
        if isinstance(cell.literal, int | float):
            return self.text(number_text(cell.literal))
        return Cell(TEXT, self._sql("as text", cell.written or cell.value))

    def coarser(self, cell: Cell, precision: Precision) -> Cell:
        """The date, known only so exactly."""
        if precision >= cell.type.precision:
            return cell
        operation = "year" if precision is Precision.YEAR else f"start of {precision.name.lower()}"
        return Cell(Type(ValueKind.DATE, precision=precision), self._sql(operation, cell.value))

    def aligned(self, left: Cell, right: Cell, for_equality: bool = False) -> tuple[Cell, Cell]:
        """The two cells in one form, so that their keys compare. They must be of comparable types."""
        found = {left.type.kind, right.type.kind}
        if ValueKind.TEXT in found:
            return self._with_text(left, right, for_equality), self._with_text(right, left, for_equality)
        precision = min(left.type.precision, right.type.precision)
        if ValueKind.TIME in found and (len(found) > 1 or precision < Precision.EXACT):
            return self._clock(left, precision), self._clock(right, precision)
        if found == {ValueKind.DATE}:
            left, right = self.coarser(left, precision), self.coarser(right, precision)
            if not (left.utc and right.utc):
                return replace(left, utc=None), replace(right, utc=None)
        return left, right

    def _with_text(self, own: Cell, other: Cell, for_equality: bool) -> Cell:
        pair = (own, other)
        text = next((cell for cell in pair if cell.has_case), None)
        if any(cell.type.kind is ValueKind.THING for cell in pair):
            return self.as_text(own)
        if text is None:
            return own
        rest = other if text is own else own
        if rest.type == TEXT:
            if rest.is_integer and isinstance(text.literal, str) and _PLAIN_INTEGER.fullmatch(text.literal):
                return Cell(TEXT, number(int(text.literal)), is_integer=True) if own is text else own
            return self.as_text(own)
        if isinstance(text.literal, str):
            return number_cell(float(text.literal)) if own is text else own
        if for_equality and rest.literal is not None:
            return self.as_text(own)
        return Cell(NUMBER, self._sql("as number", own.value)) if own is text else own

    def _clock(self, cell: Cell, precision: Precision) -> Cell:
        """The time of day as text of a fixed length, which sorts rightly."""
        length = _CLOCK_LENGTHS.get(precision, 8)
        if isinstance(cell.literal, Written):
            value: Sql = exp.Literal.string(cell.literal.start.time().isoformat()[:length])
        else:
            value = self._sql("clock", cell.value, number(length))
        return Cell(Type(ValueKind.TIME, precision=precision), value)

    def compare(self, comparator: Comparator, left: Cell, right: Cell) -> Sql:
        left, right = self.aligned(left, right, comparator in (Comparator.EQUAL, Comparator.UNEQUAL))
        return compared(comparator, self.key(left), self.key(right))

    def currencies(self, *cells: Cell) -> Sql | None:
        """The currencies of those of these amounts that are not missing."""
        found = [cell.currency for cell in cells if cell.currency]
        return self._sql("listed", *found) if len(found) > 1 else found[0] if found else None
