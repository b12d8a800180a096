"""The numbers of a question, in digits or words, with their units and the ranges that they make."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from askmesh.english.numbers import SCALES, spelt_numbers
from askmesh.english.units import SPELLINGS, UNIT_PATTERN

_CURRENCY = "$€£¥₹"
_DIGITS = re.compile(
    rf"(?<!\w)(?<![\d.]\.)(?P<sign>[-−]?[{_CURRENCY}]?[-−]?)"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d{1,18})(?:\.\d+)?(?:e\d{1,2})?|\.\d+)(?:st|nd|rd|th)?(?!\d)",
    re.ASCII,
)
_SCALES = SCALES | {"dozen": 12, "mil": 1e6, "mn": 1e6, "trillion": 1e12}
_SHORT_SCALES = {"m": 1e6, "b": 1e9}  # For money; "m" also straight after any digits.
_SCALE = re.compile(rf" ?({'|'.join(_SCALES | _SHORT_SCALES)})\b")
_UNIT = re.compile(rf"[ -]?({UNIT_PATTERN})")
_PHRASES = {
    "once": 1,
    "twice": 2,
    "thrice": 3,
    "single": 1,
    "a single": 1,
    "a couple": 2,
    "a pair": 2,
    "multiple": 2,
}
_FRACTIONS = {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "a half": 0.5, "a quarter of an": 0.25}
_PHRASE = re.compile(rf"\b(?:{'|'.join(sorted(_PHRASES | _FRACTIONS, key=len, reverse=True))})\b")
_AND_A_HALF = " and a half"
_NEGATIVE = re.compile(r"\b(?:minus|negative) $")
_TO = re.compile(r" ?[-–—] ?| (?:up )?(?:to|through|thru|until|till) ")
_BETWEEN = re.compile(r"\b(?:between|range(?: of)?)(?: [a-z]+){0,3} $")


class Amount(NamedTuple):
    """Its span has a unit only if that is written on to the number, or if the number is "a" or "an"."""

    start: int
    end: int
    low: float
    high: float
    unit: str = ""


def lowered(text: str) -> str:
    """In lower case, with plain spaces, and with every character in its place."""
    if not text.isascii():
        text = text.replace("İ", "I")  # Its lower case is two characters.
    return re.sub(r"\s", " ", text.lower())


def joins_range(text: str, start: int, end: int, next_start: int) -> bool:
    """Whether the words from start to end, and those at next_start, are the two ends of a range."""
    between = text[end:next_start]
    return bool(_TO.fullmatch(between) or (between in (" and ", " & ") and _BETWEEN.search(text[:start])))


def plain_amounts(text: str, has_metres: bool = False) -> list[Amount]:
    """The numbers of a `lowered` text, in order. "2.5m" is millions, unless the data `has_metres`."""
    spelt = (
        _amount(text, number.start, number.end, number.value)
        for number in spelt_numbers(text)
        if not text.startswith(("first name", "second name"), number.start)
    )
    return _outermost([*_in_digits(text, has_metres), *spelt])


def find_amounts(text: str, has_metres: bool = False) -> list[Amount]:
    """The same with those that other words imply, such as "twice" or "an hour", and then the ranges."""
    singles = _outermost([*plain_amounts(text, has_metres), *_implied(text)])
    return singles + list(_ranges(text, singles))


def _outermost(amounts: list[Amount]) -> list[Amount]:
    """In order, and without any that starts inside another."""
    kept: list[Amount] = []
    for amount in sorted(amounts, key=lambda each: (each.start, -each.end)):
        if not kept or kept[-1].end <= amount.start:
            kept.append(amount)
    return kept


def _in_digits(text: str, has_metres: bool) -> Iterator[Amount]:
    for match in _DIGITS.finditer(text):
        start, end = match.span()
        value = float(match["digits"].replace(",", ""))
        if match["sign"].strip(_CURRENCY):
            if text[:start].endswith("%"):  # As in "5%-10%".
                start += 1
            else:
                value = -value
        is_money = bool(match["sign"].strip("-−"))
        scale = _SCALE.match(text, end)
        if scale and scale[1] in _SHORT_SCALES:
            is_unit = has_metres and scale[1] == "m"
            if is_money or (scale.start(1) == end and not is_unit and scale[1] != "b"):
                end, value = scale.end(), value * _SHORT_SCALES[scale[1]]
        yield _amount(text, start, end, value)


def _implied(text: str) -> Iterator[Amount]:
    for match in _PHRASE.finditer(text):
        start, end = match.span()
        if match[0] in _PHRASES:
            yield _amount(text, start, end, _PHRASES[match[0]])
        elif (scale := _SCALE.match(text, end)) and len(scale[1]) > 2:
            yield _amount(text, start, end, _FRACTIONS[match[0]])
        elif (unit := _UNIT.match(text, end)) and len(unit[1]) > 2:
            value, end = _with_half(text, unit.end(), _FRACTIONS[match[0]])
            yield Amount(start, end, value, value, SPELLINGS[unit[1]])


def _with_half(text: str, end: int, value: float) -> tuple[float, int]:
    return (value + 0.5, end + len(_AND_A_HALF)) if text.startswith(_AND_A_HALF, end) else (value, end)


def _amount(text: str, start: int, end: int, value: float) -> Amount:
    """The number with the sign before it, and the scale and unit after it."""
    value, end = _with_half(text, end, value)
    if (scale := _SCALE.match(text, end)) and scale[1] in _SCALES:
        value, end = value * _SCALES[scale[1]], scale.end()
    if sign := _NEGATIVE.search(text, max(start - 10, 0), start):
        value, start = -value, sign.start()
    unit = _UNIT.match(text, end)
    if unit and unit.start(1) == end:
        end = unit.end()
    value = float(f"{value:.15g}") if value % 1 else float(value)  # Else 4.1 million is 4099999.9999999995.
    return Amount(start, end, value, value, SPELLINGS[unit[1]] if unit else "")


def _ranges(text: str, singles: list[Amount]) -> Iterator[Amount]:
    for one, other in pairwise(singles):
        unit = _UNIT.match(text, one.end)
        if not joins_range(text, one.start, unit.end() if unit else one.end, other.start):
            continue
        if one.unit and other.unit and one.unit != other.unit:
            continue
        low = one.low
        # In "between 2 and 3 million", the scale is for both.
        scale = re.search(r"[a-z]+$", text[other.start : other.end])
        size = (_SCALES | _SHORT_SCALES).get(scale[0], 1) if scale and not other.unit else 1
        if low * size < other.low:
            low *= size
        if low < other.low or (low > other.low and text[one.end : other.start].endswith("and ")):
            yield Amount(
                one.start, other.end, min(low, other.low), max(low, other.low), other.unit or one.unit
            )
