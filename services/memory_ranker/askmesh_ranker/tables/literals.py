"""What a question's words can stand for in a condition: values, things, numbers, dates or bare text."""

import calendar
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from askmesh.english.stems import stem
from askmesh.english.words import FUNCTION_WORDS, split_words
from askmesh.query.nodes import TimeUnit
from askmesh.v1.common_pb2 import Mention, Range
from askmesh_ranker.tables.schema import Schema

_CAPITALISED_RUN = re.compile(r"(?<=\s)[A-Z][\w'’-]*(?: [A-Z0-9][\w'’-]*)+")
_SECONDS_A_DAY = 86_400
_END_OF_DATES = 1e8  # A date comes as the number YYYYMMDD.
# A loose name stands for every value that it fits about as well as the best.
_AS_GOOD = 0.98


class Meanings(NamedTuple):
    """The values of one column, or the things of one table, that a literal may be."""

    options: tuple[str, ...]
    quality: float
    shared: tuple[str, ...] = ()  # If the literal is a part of each: its words, as the first has them.


@dataclass(eq=False)
class Literal:
    """One stretch of the question, with all that it may mean. The field that it is tested on picks one."""

    start: int
    end: int
    text: str
    stored: dict[str, Meanings] = field(default_factory=dict)  # By field.
    number: tuple[float, float] | None = None
    unit: str = ""
    dates: tuple[str, str] | None = None  # As `Moment` takes them.
    parts: dict[TimeUnit, tuple[int, int]] = field(default_factory=dict)
    is_quoted: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether the linker found nothing in it."""
        return not (self.stored or self.number or self.unit or self.dates or self.parts or self.is_quoted)

    @property
    def years(self) -> tuple[float, float] | None:
        if self.dates and all(map(str.isdigit, self.dates)):
            return int(self.dates[0]), int(self.dates[1])
        return None

    @property
    def is_clock(self) -> bool:
        return bool(self.dates and "-" not in self.dates[0] and ":" in self.dates[0])

    @property
    def amount(self) -> int:
        """As the number of places to keep, or 0 if it cannot be one."""
        low, high = self.number or (0, 0)
        return int(low) if low == high and 1 <= low < 1e6 and low == int(low) else 0

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def read_literals(question: str, mentions: Sequence[Mention], schema: Schema) -> list[Literal]:
    """In the question's order. A word that is in no mention is a literal too, as text to look for."""
    found: dict[tuple[int, int], Literal] = {}

    def at(start: int, end: int) -> Literal:
        return found.setdefault((start, end), Literal(start, end, question[start:end]))

    for mention in mentions:
        has_words = mention.span.start < mention.span.end <= len(question)
        if has_words and mention.kind not in (Mention.KIND_CLASS, Mention.KIND_DEFINITION):
            _add(at(mention.span.start, mention.span.end), mention, schema)
    for word in split_words(question):
        if word.key not in FUNCTION_WORDS or len(word.key) == 1:
            at(word.start, word.end)
    for run in _CAPITALISED_RUN.finditer(question):
        at(*run.span())
    wholes = list(filter(_is_one_whole, found.values()))
    for (start, end), literal in found.items():
        if any(each.start <= start and end <= each.end and each is not literal for each in wholes):
            found[start, end] = Literal(start, end, literal.text, is_quoted=literal.is_quoted)
    return [found[span] for span in sorted(found)]


def _is_one_whole(literal: Literal) -> bool:
    """Whether its pieces mean nothing apart, as in "Mark 2" or "2 pm". The ends of a range do."""
    is_moment = literal.dates is not None and literal.dates[0] == literal.dates[1] and literal.is_clock
    return is_moment or any(each.quality > _AS_GOOD for each in literal.stored.values())


def _add(literal: Literal, mention: Mention, schema: Schema) -> None:
    literal.is_quoted |= mention.kind == Mention.KIND_TEXT
    literal.unit = literal.unit or mention.unit
    if mention.HasField("number") and _is_finite(mention.number):
        literal.number = mention.number.low, mention.number.high
    if mention.HasField("date"):
        literal.dates = _moments(mention.date)
    for part in mention.parts:
        if part.unit in tuple(TimeUnit) and _is_finite(part.range):
            literal.parts[TimeUnit(part.unit)] = int(part.range.low), int(part.range.high)
    for key, option, quality in _candidates(mention, schema):
        known = literal.stored.get(key)
        shared = () if key in schema.tables else _as_part(literal.text, option)
        if known is None or known.quality < _AS_GOOD * quality:
            literal.stored[key] = Meanings((option,), quality, shared)
        # "Smith" is as much a part of a long name as of a short one, whatever the linker gives each.
        elif (
            quality >= _AS_GOOD * known.quality or (shared and known.shared)
        ) and option not in known.options:
            literal.stored[key] = known._replace(options=(*known.options, option))


def _as_part(text: str, value: str) -> tuple[str, ...]:
    """The text's words as the value has them, if it has them all and others too."""
    held = {stem(word.key): value[word.start : word.end] for word in split_words(value)}
    said = dict.fromkeys(stem(word.key) for word in split_words(text))
    return tuple(held[each] for each in said) if said.keys() < held.keys() else ()


def _is_finite(ends: Range) -> bool:
    return math.isfinite(ends.low) and math.isfinite(ends.high)


def _candidates(mention: Mention, schema: Schema) -> Iterator[tuple[str, str, float]]:
    """A replacement linker may give only ids, which name their table or their column."""
    for candidate in mention.candidates:
        quality = min(candidate.probability, 1) if candidate.probability > 0 else 0.9
        column, _, value = candidate.id.partition("=")
        if candidate.relation in schema.fields:
            yield candidate.relation, candidate.name, quality
        elif value and column in schema.fields:
            yield column, candidate.name or value, quality
        elif table := next(filter(schema.tables.get, (candidate.type, candidate.id.partition("/")[0])), ""):
            yield table, candidate.id, quality


def _moments(dates: Range) -> tuple[str, str] | None:
    if not (0 <= dates.low < _END_OF_DATES and 0 <= dates.high < _END_OF_DATES):
        return None
    if dates.high < 1:
        return _clock(dates.low), _clock(dates.high)
    low, high = (f"{int(each):08}" for each in (dates.low, dates.high))
    if low.endswith("0000") and high.endswith("1231"):
        return low[:4], high[:4]
    if not (1 <= int(high[-4:-2]) <= 12 and len(low) == len(high) == 8):
        return None
    if low.endswith("00") and high.endswith("31"):
        return f"{low[:4]}-{max(low[4:6], '01')}", f"{high[:4]}-{high[4:6]}"
    return _day(dates.low), _day(dates.high)


def _day(number: float) -> str:
    year, month, day = int(number) // 10_000, max(int(number) // 100 % 100, 1), max(int(number) % 100, 1)
    text = f"{year:04}-{month:02}-{min(day, calendar.monthrange(year, min(month, 12))[1]):02}"
    return f"{text} {_clock(number % 1)}" if number % 1 else text


def _clock(fraction: float) -> str:
    minutes, seconds = divmod(min(round(fraction * _SECONDS_A_DAY), _SECONDS_A_DAY - 1), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
