"""Every date of a question, with what one takes from its neighbours, and the ranges that they make."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

from askmesh.english.amounts import Amount, joins_range
from askmesh.english.dates import FIXED, RECURRING, YEAR, When, blanked, read_dates
from askmesh.english.relative_dates import relative_dates

# Most questions have none of these, and are spared the patterns.
_RELATIVE = re.compile(
    r"last|past|prev|prior|this|current|next|coming|day|tomorrow|tonight|ago|from now|date|td\b"
)
_RECURRING = re.compile(
    r"\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec"
    r"|mon|tue|wed|thu|fri|sat|sun|[qh]\d|quarter|half|week|noon|mid)|day"
)
_ALSO_WORDS = ("may", "march", "mar", "sat", "sun", "wed", "mon")
_BEFORE_DATE = re.compile(
    r"(?:\b(?:in|on|of|for|since|from|to|through|until|till|by"
    r"|before|after|during|between|and|or|vs|versus|than|every)|[-–,]) ?$"
)
_AS_VERB = re.compile(r"may (?:i|we|you|be|have|not)\b")
_AS_GROUP = re.compile(r"\b(?:by|per|each|which|what|every) $")
_LISTED = re.compile(r",? (?:and|or|vs\.?|versus|than|compared (?:to|with))(?: in| on)?(?: the)? |, ")


@dataclass(frozen=True)
class DateHabits:
    """What the data says of dates that a question leaves open."""

    is_day_first: bool = False  # In "3/4/2024".
    year: int | None = None  # If all its dates are in one year.


def find_dates(
    question: str, text: str, amounts: list[Amount], today: date, habits: DateHabits
) -> list[When]:
    """`text` is the question `lowered`. A year alone is left to the amounts."""
    found, rest = read_dates(text, FIXED, habits.is_day_first) if re.search(r"\d", text) else ([], text)
    if _RELATIVE.search(rest):
        for when in relative_dates(rest, amounts, today):
            if "\0" not in rest[when.start : when.end]:
                found.append(when)
                rest = blanked(rest, when.start, when.end)
    if _RECURRING.search(rest):
        recurring, rest = read_dates(rest, RECURRING)
        found += (when for when in recurring if not _is_plain_word(question, text, when))
    if not found:
        return []
    found = _merged(text, sorted(found, key=lambda when: when.start))
    found = sorted([*found, *_bare_ends(text, rest, found, amounts)], key=lambda when: when.start)
    ranges: list[When] = []
    # From the right, since "March, April and May 2024" hands its year on.
    for one, other in reversed(list(pairwise(found))):
        if _is_range(text, one, other):
            ranges += _range(one, other, habits)
        elif _LISTED.fullmatch(text, one.end, other.start):
            _inherit(one, other)
    found = [
        _latest(when, today, habits) if text.endswith("since ", 0, when.start) else when for when in found
    ]
    return [when for when in found if when.exists()] + ranges


def _latest(when: When, today: date, habits: DateHabits) -> When:
    """What has happened since March counts from the last March that has begun, and not from every one."""
    if set(when.units) == {"weekday"}:
        day = today - timedelta((today.isoweekday() - when.units["weekday"][0]) % 7)
        return replace(when, units={unit: (getattr(day, unit),) * 2 for unit in ("year", "month", "day")})
    if not _takes_year(when) or habits.year:
        return when
    dated = replace(when, units={"year": (today.year, today.year)} | when.units)
    start, _ = dated.bounds() or (0, 0)
    year = today.year - (start > 10_000 * today.year + 100 * today.month + today.day)
    return replace(when, units={"year": (year, year)} | when.units)


def _is_plain_word(question: str, text: str, when: When) -> bool:
    words, before = text[when.start : when.end], text[: when.start]
    if words == "weekday":  # "Trips by weekday" asks for groups.
        return bool(_AS_GROUP.search(before))
    if words not in _ALSO_WORDS:
        return False
    if _AS_VERB.match(text, when.start):
        return not before.endswith(" in ")
    return not (
        question[when.start].isupper() or _BEFORE_DATE.search(before) or words == "march" or not before
    )


def _merged(text: str, found: list[When]) -> list[When]:
    """Makes one date of "yesterday at 9am", and of "March last year"."""
    merged = found[:1]
    for when in found[1:]:
        last = merged[-1]
        is_next = text[last.end : when.start] in (" ", " at ", " on ", " of ", " in ", ", ")
        day, clock = (last, when) if last.units else (when, last)
        is_day = len(day.units) == 3 and "day" in day.units and day.time is None
        if is_next and is_day and not clock.units and clock.time is not None:
            merged[-1] = When(last.start, when.end, day.units, clock.time)
        elif (
            is_next
            and set(when.units) == {"year"}
            and _takes_year(last)
            and len(set(when.units["year"])) == 1
        ):
            merged[-1] = When(last.start, when.end, when.units | last.units)
        else:
            merged.append(when)
    return merged


def _takes_year(when: When) -> bool:
    return "year" not in when.units and ("month" in when.units or "quarter" in when.units)


def _is_range(text: str, one: When, other: When) -> bool:
    start = other.start - 4 if text.endswith(" the ", 0, other.start) else other.start
    return joins_range(text, one.start, one.end, start)


def _bare_ends(text: str, rest: str, found: list[When], amounts: list[Amount]) -> Iterator[When]:
    """Numbers that are a day, hour or year because a range has a date at its other end: "1 to 15 March"."""
    for amount in amounts:
        words, number = rest[amount.start : amount.end], int(amount.low)
        if not re.fullmatch(r"\d+(?:st|nd|rd|th)?", words):
            continue
        bare = When(amount.start, amount.end)
        for when in found:
            is_first = bare.start < when.start
            if not (_is_range(text, bare, when) if is_first else _is_range(text, when, bare)):
                continue
            if re.fullmatch(YEAR, words):
                yield replace(bare, units={"year": (number, number)})
            elif "day" in when.units and when.time is None and 1 <= number <= 31:
                bare.units["day"] = number, number
                if not is_first and (year := re.compile(rf",? {YEAR}\b").match(rest, bare.end)):
                    bare.units["year"], bare.end = (int(year[1]), int(year[1])), year.end()
                yield bare
            elif not when.units and when.time is not None and number <= 12:
                # The nearest such hour on the right side: "9 to 5pm" starts in the morning.
                times = [
                    hour / 24
                    for hour in (number % 12, number % 12 + 12)
                    if (hour / 24 < when.time) == is_first
                ]
                yield from (replace(bare, time=time) for time in (times[-1:] if is_first else times[:1]))
            break


def _inherit(one: When, other: When) -> None:
    """Gives one date the year or month that only the other states."""
    if set(one.units) - {"year"} == {"day"} and "month" in other.units:
        one.units["month"] = other.units["month"]
    if _takes_year(one) and "year" in other.units and len(other.units) > 1:
        one.units["year"] = other.units["year"]


def _range(one: When, other: When, habits: DateHabits) -> Iterator[When]:
    has_year = "year" in one.units, "year" in other.units
    _inherit(one, other)
    _inherit(other, one)
    if not (one.exists() and other.exists()):
        return
    if one.bounds() is None and other.bounds() is None and one.units.keys() == other.units.keys():
        units = {unit: (one.units[unit][0], other.units[unit][1]) for unit in one.units}
        # Days of two months are no range of months with a range of days.
        if "day" not in units or one.units.get("month") == other.units.get("month"):
            # One unit alone may wrap, as from November to February.
            if len(units) == 1 or all(low <= high for low, high in units.values()):
                yield When(one.start, other.end, units)
            return
        if habits.year:
            year = {"year": (habits.year, habits.year)}
            one, other = replace(one, units=one.units | year), replace(other, units=other.units | year)
    first, last = one.bounds(), other.bounds()
    if first and last and first[0] > last[1] and has_year[0] != has_year[1] and first[0] > 1 and last[0] > 1:
        # "November to February 2024" starts in 2023.
        lacking, shift = (other, 1) if has_year[0] else (one, -1)
        if "year" in lacking.units:
            lacking.units["year"] = (lacking.units["year"][0] + shift,) * 2
            first, last = one.bounds(), other.bounds()
    if first and last and (first[0] < 1) == (last[0] < 1) and first[0] <= last[1]:
        yield When(one.start, other.end, period=(first[0], last[1]))
