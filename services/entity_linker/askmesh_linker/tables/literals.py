"""The mentions that need no data: numbers, dates, units and pieces of text."""

import re
from collections.abc import Iterator
from datetime import date

from askmesh.english.amounts import Amount, find_amounts, lowered
from askmesh.english.dates import YEAR, When
from askmesh.english.periods import DateHabits, find_dates
from askmesh.english.units import SPELLINGS, UNIT_PATTERN
from askmesh.english.words import FUNCTION_WORDS
from askmesh.v1.common_pb2 import Mention, Range
from askmesh_linker.labelled import mention_at

# An apostrophe inside a word opens and closes nothing.
_QUOTED = re.compile(r"""(?<!\w)(?:(?:["“”„]|``|'')([^"“”]+?)(?:["“”]|'')|['‘’`](\S.*?)['‘’`](?!\w))""")
_KINDS_OF_PIECE = (
    r"(?:letter|word|substring|string|text|phrase|character|prefix|suffix|term|keyword|domain)s?"
)
_PIECE = re.compile(
    r"\b(?:(?:contain|includ|mention)(?:e|es|s|ed|ing)?"
    r"|(?:start|begin|beginn|end)(?:s|ed|ing)? (?:with|in)|like"
    rf"|{_KINDS_OF_PIECE})(?: (?:the|an?)(?= \S))?(?: {_KINDS_OF_PIECE})? (?P<piece>[^\s,?!;]*[^\s,?!;.])"
    r"|\b(?:with|has|have|having|without)(?: an?| the)? (?P<held>[^\s,?!;]+)"
    r"(?= (?:\w+ )?in (?:its|their|the|his|her)\b)"
)
_CAPITALISED = re.compile(r"[A-Z]\w*(?: [A-Z]\w*)+")
_ASKED_UNIT = re.compile(rf"\b(?:in|into|to|as|many) ({UNIT_PATTERN})")
_YEARS = re.compile(rf"{YEAR}(?:\D+(?P<last>[12]\d{{3}}))?")
_SHORT_YEARS = re.compile(r"\b((?:19|20)\d\d)[-–/](\d\d)\b(?![-/]\d)")
_RECENT_YEARS = range(1900, 2100)


def quoted_spans(question: str) -> list[tuple[int, int]]:
    """Without the quotes, and the spaces inside them."""
    spans = []
    for match in _QUOTED.finditer(question):
        start, end = match.span(match.lastindex or 0)
        if inner := question[start:end].strip():
            start = question.index(inner, start)
            spans.append((start, start + len(inner)))
    return spans


def literal_mentions(question: str, today: date, habits: DateHabits) -> Iterator[Mention]:
    text, quoted = lowered(question), quoted_spans(question)
    for span in (*quoted, *_pieces(question, text, quoted)):
        yield mention_at(question, *span, Mention.KIND_TEXT)
    amounts = find_amounts(text)
    dates = [*find_dates(question, text, amounts, today, habits), *_short_years(text)]
    for when in dates:
        yield _date_mention(question, when)
    for amount in amounts:
        if not any(_is_part_of(text, amount, when) for when in dates):
            yield _number_mention(question, amount)
    for match in _ASKED_UNIT.finditer(text):
        if len(match[1]) > 1 or match[1] in "mg%":
            mention = mention_at(question, *match.span(1), Mention.KIND_UNIT)
            mention.unit = SPELLINGS[match[1]]
            yield mention


def _pieces(question: str, text: str, quoted: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """What a text is said to hold, though it has no quotes: "names that start with B"."""
    for match in _PIECE.finditer(text):
        start, end = match.span(match.lastgroup or 0)
        is_word = text[start:end] in FUNCTION_WORDS and end - start > 1 and question[start].islower()
        if not is_word and not any(start < last and first < end for first, last in quoted):
            yield start, end
            if name := _CAPITALISED.match(question, start):
                yield name.span()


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


def _date_mention(question: str, when: When) -> Mention:
    mention = mention_at(question, when.start, when.end, Mention.KIND_DATE)
    if bounds := when.bounds():
        mention.date.CopyFrom(Range(low=bounds[0], high=bounds[1]))
    else:
        for unit, (low, high) in when.units.items():
            mention.parts.add(unit=unit, range=Range(low=low, high=high))
    return mention


def _number_mention(question: str, amount: Amount) -> Mention:
    mention = mention_at(question, amount.start, amount.end, Mention.KIND_NUMBER)
    mention.number.CopyFrom(Range(low=amount.low, high=amount.high))
    mention.unit = amount.unit
    if _YEARS.fullmatch(mention.text):
        first, last = int(amount.low), int(amount.high)
        mention.date.CopyFrom(Range(low=first * 10_000, high=last * 10_000 + 1231))
        if first < last and first in _RECENT_YEARS and last in _RECENT_YEARS and not amount.unit:
            mention.kind = Mention.KIND_DATE
    return mention
