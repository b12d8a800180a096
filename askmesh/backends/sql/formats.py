"""The text of a cell that has no spelling of its own."""

import math
from decimal import Decimal
from typing import Any

from askmesh.backends.sql.cells import Cell
from askmesh.catalog.schema import ValueKind
from askmesh.query.moments import Precision

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LENGTHS = {Precision.MONTH: 7, Precision.WEEK: 10, Precision.DAY: 10}


def formatted(value: Any, cell: Cell) -> str:
    """`value` is as a database's driver gives it."""
    kind, precision = cell.type.kind, cell.type.precision
    if value is None:
        return ""
    if cell.is_weekday:
        return _WEEKDAYS[int(value) - 1]
    if cell.type.is_numeric:
        return _number(value)
    if kind is ValueKind.BOOLEAN:
        return "yes" if value else "no"
    text = str(value)
    if kind not in (ValueKind.DATE, ValueKind.TIME):
        return text
    if precision is Precision.QUARTER:
        return f"{text[:4]}-Q{(int(text[5:7]) + 2) // 3}"
    return text[: _LENGTHS[precision]] if precision in _LENGTHS else text.removesuffix(":00")


def _number(value: float | Decimal) -> str:
    if not math.isfinite(value):
        return ""
    if value == int(value) and (not isinstance(value, float) or abs(value) <= 2**53):
        return str(int(value))
    # A double holds 15 digits. Any further ones are noise, such as the 4 in 0.1 + 0.2 = 0.30000000000000004.
    return f"{Decimal(f'{float(value):.15g}'):f}"
