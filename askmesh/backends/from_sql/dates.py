"""Dates in comparisons and in arithmetic."""

import re
from collections.abc import Sequence
from typing import TypeVar

from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.scope import OfRow, Unfinished
from askmesh.query.nodes import DatePart, Elapsed, Moment, Number, Period, Query, TimeUnit, Value

_Operand = TypeVar("_Operand", bound=Value | Query)


class TimeOfDay(Unfinished):
    pass


class WeekdayFromSunday(Unfinished):
    pass


class MonthsOfAge(Unfinished):
    """The whole months that are left after the whole years between two dates."""


class Days(Unfinished):
    """Since some fixed moment, so that only a difference means anything."""


class Seconds(Unfinished):
    """Since some fixed moment."""


_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MOMENT = re.compile(r"\d{4}(-\d\d(-\d\d( \d\d:\d\d(:\d\d)?)?)?)?|\d\d:\d\d(:\d\d)?")
_SECONDS = {
    TimeUnit.SECOND: 1,
    TimeUnit.MINUTE: 60,
    TimeUnit.HOUR: 3600,
    TimeUnit.DAY: 86400,
    TimeUnit.WEEK: 604800,
}


def day_of(value: Value) -> Value:
    """The value without its time of day."""
    if isinstance(value, Moment) and value.text[2] != ":":
        return Moment(value.text[: len("2024-03-14")])
    is_of_days = isinstance(value, Period) and value.unit not in (
        TimeUnit.HOUR,
        TimeUnit.MINUTE,
        TimeUnit.SECOND,
    )
    return value if is_of_days else Period(TimeUnit.DAY, value)


def difference(end: Value | Query, start: Value | Query) -> Value | None:
    if isinstance(end, Days | Seconds) and isinstance(start, type(end)):
        return Elapsed(TimeUnit.DAY if isinstance(end, Days) else TimeUnit.SECOND, start.of, end.of)
    return None


def rescaled(elapsed: Elapsed, factor: float) -> Elapsed | None:
    """Seconds divided by 3600 are hours, and so on."""
    for unit, seconds in _SECONDS.items():
        if abs(seconds * factor - _SECONDS.get(elapsed.unit, 0)) < 1e-9 * seconds * factor:
            return Elapsed(unit, elapsed.start, elapsed.end)
    return None


def is_of_date(value: Value | Query) -> bool:
    return isinstance(value, DatePart | Period | TimeOfDay | WeekdayFromSunday)


def literal(text: str, value: Value | Query | None = None) -> Value:
    """A literal that is compared with a date, or with a part of one."""
    if isinstance(value, DatePart | WeekdayFromSunday):
        if text.lower() in _WEEKDAYS:
            return Number(_WEEKDAYS.index(text.lower()) + 1)
        if text.isdecimal():
            return Number(int(text) or 7 if isinstance(value, WeekdayFromSunday) else int(text))
    if not _MOMENT.fullmatch(moment := text.replace("T", " ")):
        raise SqlNotConvertedError(Cause.DATE, text)
    return Moment(moment)


def at_midnight(moment: _Operand, value: Value | Query) -> _Operand | Moment:
    """Beside a column with times, SQL takes a bare day for its first moment, and a tree for all of it."""
    if _has_times(value) and isinstance(moment, Moment) and len(moment.text) == len("2024-03-14"):
        return Moment(f"{moment.text} 00:00:00")
    return moment


def as_compared(value: _Operand, others: Sequence[Value | Query], is_ordered: bool) -> _Operand | Value:
    """A date is compared as exactly as the literal is written, so cutting it to that is needless."""
    lengths = {len(each.text) if isinstance(each, Moment) else 0 for each in others}
    match value:
        case Period(unit, of) if lengths == {{"year": 4, "month": 7, "day": 10}.get(unit)}:
            return of
        case TimeOfDay(of) if all(isinstance(each, Moment) and each.text[2] == ":" for each in others):
            return of
        case WeekdayFromSunday(of) if not is_ordered and all(isinstance(each, Number) for each in others):
            return DatePart(TimeUnit.WEEKDAY, of)
    return value


def _has_times(value: Value | Query) -> bool:
    stored = value.relation.value if isinstance(value, OfRow) and value.relation else None
    return bool(stored and stored.type == "TIMESTAMP")
