"""Units of measure, by pint's names."""

from askmesh.query.units import conversion

_UNITS = {"kg": "kilogram", "km": "kilometer", "minutes": "minute", "hours": "hour", "days": "day"}


def unit_of(label: str) -> str | None:
    """The unit that a heading names."""
    return next(filter(None, map(_UNITS.get, label.split())), None)


def convert(number: float, unit: str, into: str) -> float:
    factor, offset = conversion(unit, into)
    return number * factor + offset
