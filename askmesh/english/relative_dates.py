"""Dates that count from today: "yesterday", "last quarter", "the past 30 days". Weeks start on Monday."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta

from askmesh.english.amounts import Amount
from askmesh.english.dates import MONTH, WEEKDAY, When, month_number, weekday_number

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_UNITS = "|".join(_DAYS_IN | _MONTHS_IN)
_UNIT = f"(?P<unit>{_UNITS})"
_STEPS = {
    "last": -1,
    "past": -1,
    "previous": -1,
    "prior": -1,
    "this": 0,
    "current": 0,
    "next": 1,
    "coming": 1,
}
_STEP = f"(?P<step>{'|'.join(_STEPS)})"
_NAMED_DAYS = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "yesterday": -1,
    "tomorrow": 1,
    "today": 0,
    "tonight": 0,
}
_NAMED_DAY = re.compile(rf"\b(?:{'|'.join(_NAMED_DAYS)})\b")
_TO_DATE = re.compile(
    rf"\b(?:(?:this )?{_UNIT}[ -]to[ -]date|(?P<letter>[ymqw])td"
    rf"|so far this (?P<before>{_UNITS})|this (?P<after>{_UNITS}) so far)\b"
)
_BEFORE_LAST = re.compile(rf"\b{_UNIT} before last\b")
# "The last day of March" and "the last quarter of 2023" do not count from today.
_STEPPED = re.compile(
    rf"\b(?P<the>the )?{_STEP} (?:calendar |full )?(?:{_UNIT}|(?P<weekend>weekend)|{WEEKDAY}|{MONTH})\b"
    r"(?! of (?:\d|\0|the year|each|every"
    r"|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec))"
)
_BEFORE_COUNT = re.compile(rf"\b{_STEP} $")
_AFTER_COUNT = re.compile(
    rf"(?:[ -](?P<whole>full |calendar |complete )?{_UNIT}s?)?"
    r"(?: (?P<way>ago|from (?:now|today)))?\b"
)


def relative_dates(text: str, amounts: list[Amount], today: date) -> Iterator[When]:
    """The text is `lowered`. Where two overlap, the first is meant."""
    for amount in amounts:
        if amount.low == amount.high and amount.low % 1 == 0 and 0 < amount.low < 100_000:
            try:
                yield from _counted(text, amount, today)
            except (ValueError, OverflowError):  # No calendar goes that far.
                continue
    for match in _TO_DATE.finditer(text):
        unit = match["unit"] or match["before"] or match["after"]
        unit = unit or next(
            each for each in ("year", "month", "quarter", "week") if each[0] == match["letter"]
        )
        yield _days(*match.span(), _first_day(today, unit), today)
    for match in _BEFORE_LAST.finditer(text):
        yield _whole(*match.span(), today, match["unit"], -2)
    for match in _NAMED_DAY.finditer(text):
        yield _whole(*match.span(), today, "day", _NAMED_DAYS[match[0]])
    for match in _STEPPED.finditer(text):
        yield _stepped(match, today)


def _counted(text: str, amount: Amount, today: date) -> Iterator[When]:
    after, before = _AFTER_COUNT.match(text, amount.end), _BEFORE_COUNT.search(text, 0, amount.start)
    count = int(amount.low)
    if not after or (unit := after["unit"] or amount.unit) not in _MONTHS_IN | _DAYS_IN:
        return
    if after["way"]:
        steps = -count if after["way"] == "ago" else count
        day = _moved(today, unit, steps)
        # "More than 2 years ago" counts from this very day, but "2 years ago" alone is that whole year.
        if re.search(
            r"\b(?:than|over|under|least|most|since|before|after|within|exactly) $", text[: amount.start]
        ):
            yield _days(amount.start, after.end(), day, day)
        else:
            yield _whole(amount.start, after.end(), today, unit, steps)
    elif before and (step := _STEPS[before["step"]]):
        span = before.start(), after.end()
        if after["whole"] or unit == "quarter":
            near, far = (_whole(*span, today, unit, step * each).bounds() or () for each in (1, count))
            yield When(*span, period=(min(*near, *far), max(*near, *far)))
        else:
            yield _rolling(*span, today, unit, step * count)


def _stepped(match: re.Match[str], today: date) -> When:
    step, span = _STEPS[match["step"]], (match.start("step"), match.end())
    if unit := match["unit"]:
        # "Last month" is the month before this one, but "the last month" ends today.
        is_rolling = match["step"] in ("past", "coming") or (
            match["the"] and match["step"] in ("last", "next")
        )
        if is_rolling and unit != "quarter" and "calendar" not in match[0] and "full" not in match[0]:
            return _rolling(*span, today, unit, step)
        return _whole(*span, today, unit, step)
    if match["weekend"]:
        saturday = _first_day(today, "week") + timedelta(5 + 7 * step)
        return _days(*span, saturday, saturday + timedelta(1))
    unit, cycle = ("day", 7) if match["weekday"] else ("month", 12)
    if match["weekday"]:
        ahead = weekday_number(match["weekday"]) - today.isoweekday()
    else:
        ahead = month_number(match["month"]) - today.month
    return _whole(*span, today, unit, step * (step * ahead % cycle or cycle) if step else ahead)


def _moved(day: date, unit: str, steps: int) -> date:
    if unit in _DAYS_IN:
        return day + timedelta(steps * _DAYS_IN[unit])
    year, month = divmod(12 * day.year + day.month - 1 + steps * _MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _first_day(day: date, unit: str) -> date:
    if unit in _DAYS_IN:
        return day if unit == "day" else day - timedelta(day.weekday())
    return _moved(day.replace(day=1), "month", -((12 * day.year + day.month - 1) % _MONTHS_IN[unit]))


def _whole(start: int, end: int, today: date, unit: str, steps: int) -> When:
    """The calendar's day, week, month, quarter or year that is so many from today's."""
    first = _moved(_first_day(today, unit), unit, steps)
    last = _moved(first, unit, 1) - timedelta(1)
    if unit in ("week", "fortnight"):
        return _days(start, end, first, last)
    units = ("year", "month", "day")[: {"day": 3, "month": 2, "quarter": 2}.get(unit, 1)]
    return When(start, end, {each: (getattr(first, each), getattr(last, each)) for each in units})


def _rolling(start: int, end: int, today: date, unit: str, steps: int) -> When:
    """So many units that end with today, or start with it."""
    far = _moved(today, unit, steps) + timedelta(1 if steps < 0 else -1)
    return _days(start, end, *sorted((far, today)))


def _days(start: int, end: int, first: date, last: date) -> When:
    low, high = (10_000 * day.year + 100 * day.month + day.day for day in (first, last))
    return When(start, end, period=(low, high))
