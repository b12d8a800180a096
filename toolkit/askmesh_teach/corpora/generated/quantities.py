"""Writes numbers and dates, and the comparisons that hold of a given value."""

import calendar
import math
from typing import NamedTuple

import numpy as np

from askmesh.backends.local.moves import Comparator
from askmesh.english.numbers import SMALL_NUMBERS
from askmesh_teach.corpora.generated.choosing import Chooser, DeadEnd


class Bound(NamedTuple):
    comparator: Comparator
    low: float
    high: float
    text: str  # With its comparing words: "over 5 kg", "before March 1998".
    amount: str = ""  # Without them.

    @property
    def counting(self) -> str:
        """As careful speakers put it before a plural."""
        return self.text.replace("less", "fewer")


def number_text(value: float, chooser: Chooser, units: tuple[str, ...] = ()) -> str:
    unit = chooser.favour(units) if units and chooser.chance(0.55) else ""
    text = np.format_float_positional(value, trim="-")
    if value % 1 == 0 and 0 < value < len(SMALL_NUMBERS) and not unit and chooser.chance(0.35):
        text = SMALL_NUMBERS[int(value)]
    elif value >= 1e6 and value % 1e5 == 0 and chooser.chance(0.7):
        text = f"{value / 1e9:g} billion" if value >= 1e9 and value % 1e8 == 0 else f"{value / 1e6:g} million"
    elif 1000 < value < 1e6 and value % 1000 == 0 and chooser.chance(0.12):
        text = f"{value / 1000:g}k"
    elif value >= 1000 and value % 1 == 0 and chooser.chance(0.5):
        text = f"{int(value):,}"
    return (
        unit + text if unit in ("$", "€", "£") else text + unit if unit == "%" else f"{text} {unit}".strip()
    )


def _round_neighbours(value: float, chooser: Chooser) -> tuple[float, float]:
    """Round numbers strictly below and above a value."""
    size = 10.0 ** math.floor(math.log10(abs(value))) if value else 1.0
    size *= chooser.pick((1, 1, 1, 0.5, 0.1))
    if value % 1 == 0:
        size = max(size, 1)
    return round((math.ceil(value / size) - 1) * size, 6), round((math.floor(value / size) + 1) * size, 6)


def number_bound(value: float, chooser: Chooser, units: tuple[str, ...] = (), exact: float = 0.8) -> Bound:
    """A comparison that `value` passes. `exact` weighs equality against about 10 for the rest."""
    if not math.isfinite(value):
        raise DeadEnd
    below, above = _round_neighbours(value, chooser)
    form = chooser.weighted(
        {"above": 4.5, "below": 2.5, "at least": 1.3, "at most": 0.6, "between": 0.9, "exactly": exact}
    )
    if form == "between":
        low, high = number_text(below, chooser), number_text(above, chooser, units)
        return Bound(Comparator.WITHIN, below, above, chooser.say("between", low=low, high=high))
    is_small = value % 1 == 0 and value < 13
    comparator, limit = {
        "above": (Comparator.ABOVE, below),
        "below": (Comparator.BELOW, above),
        "at least": (Comparator.AT_LEAST, value if is_small else below),
        "at most": (Comparator.AT_MOST, value if is_small else above),
        "exactly": (Comparator.WITHIN, value),
    }[form]
    if limit < 0 <= value:
        raise DeadEnd
    amount = number_text(limit, chooser, units)
    return Bound(comparator, limit, limit, chooser.say(form, n=amount), amount)


def year_span(first: int, last: int, as_number: bool) -> tuple[float, float]:
    return (first, last) if as_number else (first * 10000, last * 10000 + 1231)


def date_parts(value: float, as_number: bool) -> tuple[int, int, int]:
    """The year, month and day of a stored date, or of a year stored as a number."""
    if not math.isfinite(value):
        raise DeadEnd
    stamp = int(value) * (10000 if as_number else 1)
    if not 1000 <= stamp // 10000 <= 2200:
        raise DeadEnd
    return stamp // 10000, stamp // 100 % 100, stamp % 100


def date_bound(value: float, as_number: bool, chooser: Chooser) -> Bound:
    """A comparison that this date passes, with its preposition."""
    year, month, day = date_parts(value, as_number)
    form = chooser.weighted(
        {"in": 5, "before": 2, "after": 2, "since": 0.7, "until": 0.3, "decade": 0.8, "years": 0.8}
    )
    if form == "decade":
        first = year // 10 * 10
        text = chooser.say("decade", decade=first, short=first % 100 if 1920 <= first < 2000 else first)
        return Bound(Comparator.WITHIN, *year_span(first, first + 9, as_number), text)
    if form == "years":
        first, last = year - chooser.randrange(4), year + chooser.randrange(1, 5)
        return Bound(
            Comparator.WITHIN, *year_span(first, last, as_number), chooser.say("years", low=first, high=last)
        )
    comparator, direction = {
        "in": (Comparator.WITHIN, 0),
        "before": (Comparator.BELOW, 1),
        "after": (Comparator.ABOVE, -1),
        "since": (Comparator.AT_LEAST, -1),
        "until": (Comparator.AT_MOST, 1),
    }[form]
    year += direction * chooser.pick((1, 1, 1, 2, 3, 5))
    if day and chooser.chance(0.12):
        day = min(day, 28) if direction else day
        stamp = year * 10000 + month * 100 + day
        text = chooser.say("day", year=year, month=calendar.month_name[month], m=month, day=day)
        return Bound(comparator, stamp, stamp, chooser.say("on" if form == "in" else form, date=text), text)
    if month and chooser.chance(0.2):
        stamp, text = year * 10000 + month * 100, f"{calendar.month_name[month]} {year}"
        return Bound(comparator, stamp, stamp + 31, chooser.say(form, date=text), text)
    return Bound(comparator, *year_span(year, year, as_number), chooser.say(form, date=year), str(year))
