"""Fills a written line's placeholders from the stored data."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta

from askmesh_ingest.english import holds_money
from askmesh_ranker.tables.grammar.choices import Keyword
from askmesh_ranker.tables.program import Named, parse_program, write_program
from askmesh_ranker.tables.schema import Field, Kind
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.tables import phrases
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.notation import Dropped, Line
from askmesh_teach.corpora.tables.phrases import framed, marked
from askmesh_teach.corpora.tables.wordings import chosen, wordings

FIRST_SLOT = 0xE000  # Unicode's private characters stand for the filled phrases, so that noise spares them.
TIMES = (Kind.YEAR, Kind.DATE, Kind.DATETIME, Kind.TIME)
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_MARKED = re.compile(r"(?P<value>.+?)(?:\s*(?P<mark>>=|<=|!=|[!?<>=])(?P<words>.*)| (?P<word>\w+))?")
_OPERATORS = {">": "above", "<": "below", ">=": "atleast", "<=": "atmost", "!": "isnt", "!=": "isnt"}
_MATCHINGS = ("contains", "starts", "ends", "lacks")
# A time phrase brings its own preposition, unless the line has one already.
_PREPOSITIONS = dict.fromkeys(("at", "of", "for", "from", "during", "year"), "is")
_PREPOSITIONS |= {"since": "atleast", "before": "below", "after": "above", "until": "atmost"}
_SPANS = {"years": 60, "months": 18, "days": 30, "hours": 10, "minutes": 90, "share": 80, "share_of_all": 50}


@dataclass
class Fill:
    phrase: str
    value: str = ""  # As a program writes it. There is none for a number of places.
    operator: str = "is"
    stored_in: Field | None = None  # The field whose stored value it spells.
    time_of: Field | None = None  # The date that it is a time of.
    size: float | None = None  # Of a number or a year, to put the two ends of a range in order.
    frame: str = ""
    stored: str = ""  # The value as it is stored, however it is typed.

    @property
    def literal(self) -> str:
        return self.phrase.partition("«")[2].partition("»")[0]


@dataclass
class Draft:
    text: str  # With a slot for each fill, and square brackets round the words to blame.
    program: str  # Empty if the data cannot answer.
    today: date
    fills: list[Fill] = field(default_factory=list)
    hidden: tuple[str, ...] = ()

    def slot(self, fill: Fill) -> str:
        if not any(each is fill for each in self.fills):
            self.fills.append(fill)
        return chr(FIRST_SLOT + next(place for place, each in enumerate(self.fills) if each is fill))


def with_backticks(program: str, data: DataSet) -> str:
    """Lines may leave out the backticks round a name that has spaces."""
    for name in sorted((name for name in data.named if " " in name and name in program), key=len)[::-1]:
        program = re.sub(rf"(?<![\w`.]){re.escape(name)}(?![\w`.])", lambda found: f"`{found[0]}`", program)
    return program


def drafted(line: Line, data: DataSet, chooser: Chooser) -> Draft:
    if not line.program:
        raise Dropped("the line has no `=>` and program", line.question)
    today = date(2023, 6, 1) + timedelta(chooser.randrange(1400))
    program = "" if line.program == "unknown" else with_backticks(line.program, data)
    draft, text = Draft("", program, today), chosen(line.question, chooser)
    filler = Filler(data, draft, _PLACEHOLDER.findall(text), chooser)
    draft.text = _PLACEHOLDER.sub(
        lambda found: draft.slot(filler.fill(found[1], text[: found.start()], text[found.end() :])), text
    )
    return draft


class Filler:
    def __init__(self, data: DataSet, draft: Draft, placeholders: list[str], chooser: Chooser) -> None:
        self._data, self._draft, self._placeholders, self._chooser = data, draft, placeholders, chooser
        self._currency = chooser.pick(("", "", "", "", "$", "$", "$", "£", "€"))

    def fill(self, placeholder: str, before: str = "", after: str = "") -> Fill:
        """Two literals of a question differ, and the ends of a range come in order."""
        for _ in range(12):
            fill = self._fill(placeholder, before, after)
            if not any(_clash(earlier, fill) for earlier in self._draft.fills):
                return fill
        raise Dropped("too few different values", placeholder)

    def _fill(self, placeholder: str, before: str, after: str) -> Fill:
        chooser = self._chooser
        if placeholder in ("k", "kth"):
            return Fill(phrases.typed_rank(placeholder == "kth", chooser))
        parts = _MARKED.fullmatch(placeholder.strip())
        assert parts
        value, mark = parts["value"], parts["mark"] or parts["word"] or ""
        if parts["word"] and mark not in _MATCHINGS:
            value, mark = placeholder.strip(), ""
        value = with_backticks(value, self._data)
        tokens = parse_program(value)
        fields = [self._data.field_named(each.id) for each in tokens if isinstance(each, Named)]
        if not fields:
            raise Dropped("a placeholder names no field", placeholder)
        first, operator = fields[0], _OPERATORS.get(mark, "is")
        is_plain, kind = isinstance(tokens[0], Named), self._data.kind(first)
        if isinstance(tokens[0], Named) and kind is Kind.TABLE:
            first = self._data.known_by(first)
            value = write_program((tokens[0]._replace(id=first.id),))
        is_text = is_plain and kind not in (*TIMES, Kind.NUMBER)
        if words := (parts["words"] or "").strip():
            return Fill(marked(words), value, operator, first if is_text else None)
        if mark in _MATCHINGS:
            piece = phrases.typed_piece(chooser.pick(self._data.cells(first)), mark, chooser)
            return Fill(piece, value, mark)
        if kind in TIMES and (is_plain or tokens[0] in (Keyword.LEAST, Keyword.GREATEST)):
            return self._time(value, first, mark, before, is_twice=self._placeholders.count(placeholder) > 1)
        if is_text and operator in ("is", "isnt") and mark != "?":
            stored = chooser.pick(self._data.cells(first))
            is_name = kind is Kind.TABLE or first.is_name
            # A kind of thing is plural where it ends the phrase: "for vans", but not "van drivers".
            may_be_plural = not re.match(r"\s*\w", after) and not re.search(r"\b(an?|is)\s*$", before)
            may_be_plural &= self._data.holds_kinds(first) and not stored.isupper()
            phrase = phrases.typed_value(stored, is_name, may_be_plural, chooser)
            return Fill(phrase, value, operator, None if stored.isdigit() else first, stored=stored)
        head = "" if is_plain else str(tokens[0])
        is_bare = bool(re.match(r"\s*(%|dollar|euro|pound|buck|quid|usd)", after) or before[-1:] in "$£€")
        is_money = holds_money(first.labels[0]) and head in ("", "sum", "mean") and not is_bare
        return self._number(value, head, fields, mark, self._currency * is_money)

    def _number(self, value: str, head: str, fields: list[Field], mark: str, currency: str) -> Fill:
        chooser = self._chooser
        low, high = (self._typical(head, fields) for _ in range(2))
        if mark not in ("", "!", "!="):
            low, high = phrases.rounded(low, chooser), phrases.rounded(high, chooser)
        if mark != "?":
            typed = phrases.typed_number(low, currency, chooser)
            return Fill(marked(typed), value, _OPERATORS.get(mark, "is"), size=low)
        is_small = low == int(low) and low < 30 and not currency
        frame = chooser.pick(wordings("comparison", *["whole comparison"] * is_small))
        if "{m}" in frame:
            low, high = sorted((low, high if high != low else 2 * low + 1))
            # Both ends are written alike.
            words = {"n": f"{currency}{low:.12g}", "m": f"{currency}{high:.12g}"}
        else:
            words = {"n": phrases.typed_number(low, currency, chooser)}
        phrase, operator = framed(frame, dict(words), chooser)
        return Fill(phrase, value, operator)

    def _typical(self, head: str, fields: list[Field]) -> float:
        """A number that the value might be."""
        chooser = self._chooser
        if head in ("count", "distinct"):
            return chooser.pick((1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 5, 6, 8, 10, 10, 12, 15, 20, 25, 50, 100))
        if head in _SPANS:
            return chooser.randint(2, _SPANS[head])
        with suppress(ValueError):
            return float(chooser.pick(self._data.cells(fields[0]))) * (5 if head == "sum" else 1)
        return chooser.randint(2, 100)

    def _time(self, value: str, of: Field, mark: str, before: str, is_twice: bool) -> Fill:
        chooser, kind, known = self._chooser, self._data.kind(of), of.statistics
        first, last = (int(known.least or 0), int(known.greatest or 0)) if known else (0, 0)
        first, last = (first, last) if 1000 <= first <= last <= 2100 else (2019, 2026)
        words = phrases.time_words(first, last, kind, chooser)
        preposition = before.lower().split()[-1] if before.split() else ""
        if mark in _OPERATORS or preposition in _PREPOSITIONS:
            operator = _OPERATORS.get(mark) or _PREPOSITIONS[preposition]
            point = str(words["point"])
            return Fill(marked(point), value, operator, time_of=of, size=int(str(words["year"])))
        frames = phrases.frames_of(kind, first < 2012, chooser)
        if is_twice:  # Two periods that are set against each other are mostly of one sort.
            frames = [frame for frame in frames if frame.startswith("is:")]
            earlier = [each.frame for each in self._draft.fills if each.value == value and each.frame]
            frames = earlier if earlier and chooser.chance(0.85) else frames
        phrase, operator = framed(frame := chooser.pick(frames), words, chooser)
        if chooser.chance(0.7):  # People seldom write "checked in in March".
            phrase = phrase.removeprefix(f"{preposition} ")
        return Fill(phrase, value, operator, time_of=of, frame=frame)


def _clash(earlier: Fill, fill: Fill) -> bool:
    if (earlier.stored or earlier.literal).lower() == (fill.stored or fill.literal).lower():
        return True
    is_range = earlier.operator in ("above", "atleast") and fill.operator in ("below", "atmost")
    return is_range and earlier.value == fill.value and (earlier.size or 0) > (fill.size or earlier.size or 0)
