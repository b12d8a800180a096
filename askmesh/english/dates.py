"""Dates and times as they are written, whole ("14 March 2024") or in part ("March", "Q2", "weekends").

The dateparser library gives only moments, with missing parts filled in, so it cannot tell these apart.
"""

import calendar
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
YEAR = r"(?P<year>[12]\d{3})"
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
WEEKDAY = r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_MONTH_NUMBER = r"(?P<month>1[0-2]|0?[1-9])"
_PLACE = "first|second|third|fourth|last|final|1st|2nd|3rd|4th"
_QUARTER = rf"(?:q(?P<quarter>[1-4])|quarter (?P<quarter_>[1-4])|(?P<quarter__>{_PLACE})[ -]quarter)"
_HALF = r"(?:h(?P<half>[12])|(?P<half_>first|second|last|1st|2nd)[ -]half)"
# An hour needs its minutes, or "am" or "pm".
_TIME = (
    r"(?P<hour>2[0-3]|[01]?\d)(?=:[0-5]\d| ?[ap]\.?m\b| o['’]?clock)"
    r"(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?(?: o['’]?clock)?(?: ?(?P<meridiem>[ap])\.?m)?"
)
_OF_YEAR = rf"(?:,? (?:of |in )?(?:the year )?|-){YEAR}"
_DAYS = (
    rf"{YEAR}[-/]{_MONTH_NUMBER}[-/]{DAY}",
    rf"{DAY}(?: of |[ -]){MONTH}{_OF_YEAR}",
    rf"{MONTH} (?:the )?{DAY}(?:,|{_OF_YEAR.removesuffix(YEAR)}){YEAR}",
    r"(?P<one>[0-3]?\d)(?P<mark>[-/.])(?P<other>[0-3]?\d)(?P=mark)(?P<year>[12]\d{3}|(?<=/)\d\d)",
)


def _compiled(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(rf"\b{pattern}\b", re.ASCII) for pattern in patterns]


# Earlier patterns take their words from later ones. All of these need a digit.
FIXED = _compiled(
    *(rf"{_TIME} on {day}" for day in _DAYS),
    *(rf"{day}(?:(?:,? at |,? |t){_TIME})?" for day in _DAYS),
    rf"{YEAR}[-/]{_MONTH_NUMBER}",
    rf"{_MONTH_NUMBER}/{YEAR}",
    rf"{MONTH}{_OF_YEAR}",
    rf"{_QUARTER}{_OF_YEAR}",
    rf"{YEAR}[ -]?q(?P<quarter>[1-4])",
    rf"{_HALF}{_OF_YEAR}",
    r"(?P<decade>(?:[12]\d)?\d0)['’]?s",
    rf"{_TIME}(?P<whole_hour> hour)?",
)
RECURRING = _compiled(
    rf"{MONTH} (?:the )?{DAY}(?![.,:]\d)",
    rf"(?<![\d.,]){DAY} (?:of )?{MONTH}",
    rf"{DAY}(?<=[a-z]) (?:day )?of (?:the|each|every|a|any) month",
    MONTH,
    _QUARTER,
    rf"{_HALF}(?:(?<=\d)| of (?:the|a|each) year)",
    rf"{WEEKDAY}s?",
    r"(?P<days>week-?end|weekday|(?:work|working|business) ?day)s?",
    r"(?P<clock>noon|midday|midnight)",
)


@dataclass
class When:
    """Each unit that is stated, with its least and greatest value; or else a period between two dates."""

    start: int
    end: int
    units: dict[str, tuple[int, int]] = field(default_factory=dict)
    time: float | None = None  # As a fraction of the day.
    period: tuple[float, float] | None = None

    def bounds(self) -> tuple[float, float] | None:
        """As yyyymmdd, where 00 starts a whole month or year. None for a date that comes round."""
        units, time = self.units, self.time or 0
        if self.period:
            return self.period
        if "year" not in units:
            return None if units else (time, time)
        months, days = units.get("month", (0, 12)), units.get("day", (0, 31))
        if quarters := units.get("quarter"):
            months = 3 * quarters[0] - 2, 3 * quarters[1]
        low, high = (10_000 * y + 100 * m + d for y, m, d in zip(units["year"], months, days, strict=True))
        return low + time, high + time

    def exists(self) -> bool:
        """False for 30 February."""
        if "day" not in self.units or "month" not in self.units:
            return True
        year, month = self.units.get("year", (2000,))[0], self.units["month"][0]
        return 1 <= month <= 12 and 1 <= self.units["day"][0] <= calendar.monthrange(year, month)[1]


def blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]


def read_dates(
    text: str, patterns: list[re.Pattern[str]], is_day_first: bool = False
) -> tuple[list[When], str]:
    """The dates in a `lowered` text, and the text with them blanked out.

    `is_day_first` settles a date such as "3/4/2024", which can be read in two ways.
    """
    found: list[When] = []
    for pattern in patterns:
        for match in pattern.finditer(text):
            fields = {name.rstrip("_"): words for name, words in match.groupdict().items() if words}
            found += _readings(*match.span(), fields, is_day_first)
            text = blanked(text, *match.span())
    return found, text


def _readings(start: int, end: int, fields: dict[str, str], is_day_first: bool) -> Iterator[When]:
    if "one" not in fields:
        if (when := _when(start, end, fields)).exists():
            yield when
        return
    orders = [(fields["one"], fields["other"]), (fields["other"], fields["one"])]
    for month, day in reversed(orders) if is_day_first or fields["mark"] == "." else orders:
        if (when := _when(start, end, fields | {"month": month, "day": day})).exists():
            yield when
            return


def month_number(word: str) -> int:
    return int(word) if word.isdigit() else _MONTHS.index(word[:3]) + 1


def weekday_number(word: str) -> int:
    return _WEEKDAYS.index(word[:3]) + 1


def _place(word: str, last: int) -> int:
    return int(word[0]) if word[0].isdigit() else _ORDINALS.get(word, last)


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) == 4 else 1900 if int(digits) > 40 else 2000)


_READERS: dict[str, Callable[[str], int]] = {
    "year": _year,
    "month": month_number,
    "day": int,
    "weekday": weekday_number,
}


def _when(start: int, end: int, fields: dict[str, str]) -> When:
    stated = {unit: read(fields[unit]) for unit, read in _READERS.items() if unit in fields}
    when = When(start, end, {unit: (number, number) for unit, number in stated.items()})
    if decade := fields.get("decade"):
        first = int(decade) + (0 if len(decade) == 4 else 1900 if int(decade) > 20 else 2000)
        when.units["year"] = first, first + 9
    if quarter := fields.get("quarter"):
        when.units["quarter"] = _place(quarter, 4), _place(quarter, 4)
    if half := fields.get("half"):
        when.units["month"] = (1, 6) if _place(half, 2) == 1 else (7, 12)
    if days := fields.get("days"):
        when.units["weekday"] = (6, 7) if "end" in days else (1, 5)
    if clock := fields.get("clock"):
        when.time = 0 if clock == "midnight" else 0.5
    if "hour" in fields:
        hour = int(fields["hour"])
        if meridiem := fields.get("meridiem"):
            hour = hour % 12 + 12 * (meridiem == "p")
        if "whole_hour" in fields:
            when.units["hour"] = hour, hour
        else:
            when.time = (
                3600 * hour + 60 * int(fields.get("minute", 0)) + int(fields.get("second", 0))
            ) / 86_400
    return when
