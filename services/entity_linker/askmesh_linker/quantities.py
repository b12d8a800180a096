"""Finds the numbers and dates in a question."""

import re
from collections.abc import Iterator

from askmesh.english.numbers import SCALES, spelt_numbers
from askmesh.v1.common_pb2 import Mention, Range, Span

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR = r"(?P<year>[12]\d{3})"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_MONTH_NUMBER = r"(?P<month>1[0-2]|0?[1-9])"
# An hour needs its minutes, or "am" or "pm".
_TIME = (
    r"(?P<hour>2[0-3]|[01]?\d)(?=:[0-5]\d| ?[ap]m\b)(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?"
    r"(?: ?(?P<half>[ap])m)?"
)
_DAYS = (
    rf"{_YEAR}[-/]{_MONTH_NUMBER}[-/]{_DAY}",
    rf"{_DAY} (?:of )?{_MONTH},? {_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
)
_DATES = [
    re.compile(rf"\b{pattern}\b", re.IGNORECASE | re.ASCII)
    for pattern in (
        *(rf"{_TIME} on {day}" for day in _DAYS),
        *(rf"{day}(?:(?:,? at |,? |T){_TIME})?" for day in _DAYS),
        rf"{_YEAR}[-/]{_MONTH_NUMBER}",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        r"(?P<decade>(?:[12]\d)?\d0)['’]?s",
        _TIME,
    )
]
_DIGITS = re.compile(
    r"(?<![\w.])(-?(?:\d{1,3}(?:,\d{3})+|\d{1,18})(?:\.\d+)?(?:e\d+)?)(?:st|nd|rd|th)?(?!\d)",
    re.IGNORECASE | re.ASCII,
)
_SCALE = re.compile(rf" ?({'|'.join(SCALES)})\b", re.IGNORECASE | re.ASCII)


def quantities(question: str) -> Iterator[Mention]:
    rest = question
    for pattern in _DATES:
        for match in pattern.finditer(rest):
            yield _mention(rest, *match.span(), Mention.KIND_DATE, date=_date(match.groupdict()))
            rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    numbers = [(*match.span(), float(match[1].replace(",", ""))) for match in _DIGITS.finditer(rest)]
    # "First" asks for an extreme, and is no number to compare with.
    numbers += [one[:3] for one in spelt_numbers(rest) if not (one.is_ordinal and one.value == 1)]
    for start, end, value in sorted(numbers):
        if scale := _SCALE.match(rest, end):
            end, value = scale.end(), value * SCALES[scale[1].lower()]
        year = _date({"year": rest[start:end]}) if re.fullmatch(_YEAR, rest[start:end]) else None
        yield _mention(rest, start, end, Mention.KIND_NUMBER, Range(low=value, high=value), year)


def _mention(
    text: str,
    start: int,
    end: int,
    kind: Mention.Kind.ValueType,
    number: Range | None = None,
    date: Range | None = None,
) -> Mention:
    return Mention(span=Span(start=start, end=end), text=text[start:end], kind=kind, number=number, date=date)


def _date(fields: dict[str, str]) -> Range:
    if decade := fields.get("decade"):
        first = int(decade) + (0 if len(decade) == 4 else 1900 if int(decade) > 20 else 2000)
        return Range(low=first * 10_000, high=(first + 9) * 10_000 + 1231)
    if hour := fields.get("hour"):
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if (half := fields["half"]) else int(hour)
        seconds = 3600 * hours + 60 * int(fields["minute"] or 0) + int(fields["second"] or 0)
        moment = (_date(fields | {"hour": ""}).low if "year" in fields else 0) + seconds / 86_400
        return Range(low=moment, high=moment)
    low = int(fields["year"]) * 10_000
    if not (month := fields.get("month")):
        return Range(low=low, high=low + 1231)
    low += 100 * (int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1)
    day = int(fields.get("day") or 0)
    return Range(low=low + day, high=low + (day or 31))
