"""Turns numbers and dates into mentions."""

import re
from collections.abc import Iterator

from askmesh.english.amounts import Amount, lowered, plain_amounts
from askmesh.english.dates import FIXED, When, read_dates
from askmesh.v1.common_pb2 import Mention, Range
from askmesh_linker.labelled import mention_at

_YEARS = re.compile(r"[12]\d{3}(?:\D+[12]\d{3})?")
_RECENT_YEARS = range(1900, 2100)


def quantities(question: str) -> Iterator[Mention]:
    """Those that the search by moves can use: single numbers, and dates that do not come round."""
    dates, rest = read_dates(lowered(question), FIXED)
    yield from (date_mention(question, when) for when in dates if when.bounds())
    for amount in plain_amounts(rest):
        # "First" asks for an extreme, and is no number to compare with.
        if rest[amount.start : amount.end] != "first":
            yield number_mention(question, amount)


def date_mention(question: str, when: When) -> Mention:
    mention = mention_at(question, when.start, when.end, Mention.KIND_DATE)
    if bounds := when.bounds():
        mention.date.CopyFrom(Range(low=bounds[0], high=bounds[1]))
    else:
        for unit, (low, high) in when.units.items():
            mention.parts.add(unit=unit, range=Range(low=low, high=high))
    return mention


def number_mention(question: str, amount: Amount) -> Mention:
    """A number that may be a year is a date too."""
    mention = mention_at(question, amount.start, amount.end, Mention.KIND_NUMBER)
    mention.number.CopyFrom(Range(low=amount.low, high=amount.high))
    mention.unit = amount.unit
    if _YEARS.fullmatch(mention.text):
        first, last = int(amount.low), int(amount.high)
        mention.date.CopyFrom(Range(low=first * 10_000, high=last * 10_000 + 1231))
        if first < last and first in _RECENT_YEARS and last in _RECENT_YEARS and not amount.unit:
            mention.kind = Mention.KIND_DATE
    return mention
