"""The mentions that need no data: numbers, dates, units and pieces of text."""

import re
from collections.abc import Iterator
from datetime import date

from askmesh.english.amounts import Amount, find_amounts, lowered
from askmesh.english.dates import YEAR, When
from askmesh.english.periods import DateHabits, find_dates
from askmesh.english.units import SPELLINGS, UNIT_PATTERN
from askmesh.v1.common_pb2 import Mention
from askmesh_linker.labelled import mention_at
from askmesh_linker.quantities import date_mention, number_mention

# An apostrophe inside a word opens and closes nothing.
_QUOTED = re.compile(r"""(?<!\w)(?:(?:["“”„]|``|'')([^"“”]+?)(?:["“”]|'')|['‘’`](\S.*?)['‘’`](?!\w))""")
# A piece of an address or a code, which is no single word: "@example.org", "AB-12".
_PIECE = re.compile(
    r"\b(?:contain\w*|includ\w+|with|in|like|domain|prefix|suffix) (?:an? |the )?"
    r"([@.][a-z][\w.-]*\w|[\w-]*[a-z][\w-]*[@._][\w@.-]+\w|[a-z]+-\d*(?![a-z]))"
)
_ASKED_UNIT = re.compile(rf"\b(?:in|into|to|as|many) ({UNIT_PATTERN})")
_SHORT_YEARS = re.compile(r"\b((?:19|20)\d\d)[-–/](\d\d)\b(?![-/]\d)")


def quoted_spans(question: str) -> list[tuple[int, int]]:
    """Without the quotes, and the spaces inside them."""
    spans = []
    for match in _QUOTED.finditer(question):
        start, end = match.span(match.lastindex or 0)
        if inner := question[start:end].strip():
            start = question.index(inner, start)
            spans.append((start, start + len(inner)))
    return spans


def literal_mentions(question: str, today: date, habits: DateHabits, has_metres: bool) -> Iterator[Mention]:
    text = lowered(question)
    for span in (*quoted_spans(question), *(match.span(1) for match in _PIECE.finditer(text))):
        yield mention_at(question, *span, Mention.KIND_TEXT)
    amounts = find_amounts(text, has_metres)
    dates = [*find_dates(question, text, amounts, today, habits), *_short_years(text)]
    for when in dates:
        yield date_mention(question, when)
    for amount in amounts:
        if not any(_is_part_of(text, amount, when) for when in dates):
            yield number_mention(question, amount)
    for match in _ASKED_UNIT.finditer(text):
        if len(match[1]) > 1 or match[1] in "mg%":
            mention = mention_at(question, *match.span(1), Mention.KIND_UNIT)
            mention.unit = SPELLINGS[match[1]]
            yield mention


def _short_years(text: str) -> Iterator[When]:
    """Such as "2019-21"."""
    for match in _SHORT_YEARS.finditer(text):
        first, last = int(match[1]), int(match[1][:2] + match[2])
        if first < last:
            yield When(*match.span(), {"year": (first, last)})


def _is_part_of(text: str, amount: Amount, when: When) -> bool:
    """Whether a number can only be read as part of this date.

    "March 2024" keeps its year, which may have a column of its own, and "top 5 March sales" keeps its 5.
    """
    if amount.end <= when.start or when.end <= amount.start:
        return False
    if amount[:2] == (when.start, when.end):
        return amount.unit == "second"  # "1990s".
    if amount.low != amount.high or re.search(r"\d[-/:.]\d+[-/:.]|\d:\d", text[when.start : when.end]):
        return True
    return (
        "year" in when.units
        and "month" in when.units
        and not re.fullmatch(YEAR, text[amount.start : amount.end])
    )
