"""How well a program accounts for a question's words. Most programs that give an answer do so by chance."""

from askmesh.english.words import FUNCTION_WORDS, Word
from askmesh_ranker.tables.grammar.choices import Keyword
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Named, Said
from askmesh_teach.corpora.tables.asked import Asked
from askmesh_teach.corpora.tables.from_answers import cues
from askmesh_teach.corpora.tables.from_answers.filters import SURE
from askmesh_teach.corpora.tables.from_answers.proposals import Proposal
from askmesh_teach.corpora.tables.from_answers.sheet import Sheet

_COST_OF_TEST = 0.3
_WORTH_OF_DOUBTFUL_WORD = 0.8
_CHANCE_OF_COUNT = 10  # Smaller counts are often right by chance.
_MOST_STRAY_WORDS = 3


class Evidence:
    def __init__(self, asked: Asked, sheet: Sheet) -> None:
        self._asked, self._sheet = asked, sheet
        self._spelling = {each.field.id: frozenset(asked.spelling(each.field)) for each in sheet.columns}
        self._headings = frozenset[Word]().union(*self._spelling.values())
        self._binding = self._words(cues.spans(cues.BINDING, asked.text))
        self._mentions = [self._words(((e.start, e.end),)) for e in asked.literals if self._is_binding(e)]

    def _words(self, spans: cues.Spans) -> frozenset[Word]:
        return cues.within(self._asked.words, spans)

    def _is_binding(self, literal: Literal) -> bool:
        """What every row has, or a year that none has, only says what the table is about."""
        if self._words(((literal.start, literal.end),)) <= self._headings:
            return False
        piece = literal.text.casefold()
        holding = {
            r for c in self._sheet.columns for r, cell in enumerate(c.cells) if piece in cell.casefold()
        }
        if len(holding) == self._sheet.size or (literal.years and not holding):
            return False
        is_numeral = literal.number is not None and any(map(str.isdigit, literal.text))
        is_stored = any(each.quality >= SURE for each in literal.stored.values())
        return is_stored or is_numeral or bool(literal.dates or literal.parts) or literal.amount > 1

    def score(self, proposal: Proposal, number: float | None) -> float | None:
        """None if it leaves out words that change the meaning."""
        program = proposal.program
        said = self._words(tuple(each for each in program if isinstance(each, Said)))
        cued = self._words(proposal.cue + tuple(span for test in proposal.tests for span in test.cue))
        spelt = (self._spelling.get(each.id, ()) for each in program if isinstance(each, Named))
        used = said.union(cued, *spelt)
        if self._binding - used or any(used.isdisjoint(each) for each in self._mentions):
            return None
        if program[0] in (Keyword.COUNT, Keyword.DISTINCT):
            counted = self._words(cues.spans(rf"(?:{cues.COUNT}) \w+(?: \w+)?", self._asked.text))
            stray = {each for each in self._asked.words if each.key not in FUNCTION_WORDS} - used - counted
            is_small = number is not None and number < _CHANCE_OF_COUNT
            if is_small and (stray & self._headings or len(stray) > _MOST_STRAY_WORDS):
                return None
            used |= counted
        doubt = proposal.doubt + sum(_COST_OF_TEST + each.doubt for each in proposal.tests)
        sure = frozenset[Word]().union(*self._mentions) | self._headings
        return len(used & sure) + _WORTH_OF_DOUBTFUL_WORD * len(said - sure) - doubt
