"""Finds the numbers and dates in a question."""

import re
from collections.abc import Iterator

from askmesh.v1.common_pb2 import Mention, Range, Span

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth"
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = (
    {word: value for value, word in enumerate(_CARDINALS.split())}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 2)}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 3)}
)
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9}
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
_NUMBER = re.compile(
    rf"(?<![\w.])(?:(?P<digits>-?(?:\d{{1,3}}(?:,\d{{3}})+|\d{{1,18}})(?:\.\d+)?(?:e\d+)?)(?:st|nd|rd|th)?"
    rf"|(?P<word>{'|'.join(_NUMBER_WORDS)}|a(?= (?:hundred|thousand|million|billion)))\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?!\d)",
    re.IGNORECASE | re.ASCII,
)


def quantities(question: str) -> Iterator[Mention]:
    rest = question
    for pattern in _DATES:
        for match in pattern.finditer(rest):
            yield _mention(match, kind=Mention.KIND_DATE, date=_date(match.groupdict()))
            rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    for match in _NUMBER.finditer(rest):
        digits, word, scale = match["digits"], match["word"], match["scale"] or ""
        value = float(digits.replace(",", "")) if digits else _NUMBER_WORDS.get(word.lower(), 1)
        value *= _SCALES.get(scale.lower(), 1)
        year = _date({"year": digits}) if re.fullmatch(_YEAR, match[0]) else None
        yield _mention(match, Mention.KIND_NUMBER, Range(low=value, high=value), year)


def _mention(
    match: re.Match[str], kind: Mention.Kind.ValueType, number: Range | None = None, date: Range | None = None
) -> Mention:
    span = Span(start=match.start(), end=match.end())
    return Mention(span=span, text=match[0], kind=kind, number=number, date=date)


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
