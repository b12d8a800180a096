"""Finds the words of a question that a tree's condition came from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askmesh.catalog.kinds import number_in
from askmesh.query import nodes as n
from askmesh_ranker.tables.grammar.choices import DeadEndError, Keyword
from askmesh_ranker.tables.grammar.comparisons import COMPARATORS
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Named, Program, Said
from askmesh_ranker.tables.schema import Field, Kind

OPERATORS = {comparator: keyword for keyword, comparator in COMPARATORS.items()}
# Of whole numbers, "more than 1" is "at least 2".
_NEIGHBOURS = {
    Keyword.ABOVE: (Keyword.ATLEAST, 1),
    Keyword.ATLEAST: (Keyword.ABOVE, -1),
    Keyword.BELOW: (Keyword.ATMOST, -1),
    Keyword.ATMOST: (Keyword.BELOW, 1),
}


class Spelt(NamedTuple):
    """A value in a program's words."""

    tokens: Program
    field: Field | None = None  # If it is just a field.


def text_of(value: n.Value | n.Query | n.Things) -> str | None:
    match value:
        case n.Text(text) | n.Moment(text):
            return text
        case n.Number(number):
            return f"{number:.15g}"
        case n.Boolean(truth):
            return str(truth).lower()
    return None


class Sayings:
    """Hands out a question's literals, each once while there is a choice."""

    def __init__(self, literals: Sequence[Literal]) -> None:
        self._literals, self._taken = literals, set[Literal]()

    def _take(self, fitting: Iterator[Literal] | list[Literal]) -> Said | None:
        best = min(fitting, key=self._taken.__contains__, default=None)
        if best is None:
            return None
        self._taken.add(best)
        return Said(best.start, best.end)

    def number(self, low: float, high: float | None = None) -> Said | None:
        wanted = (low, low if high is None else high)
        return self._take(each for each in self._literals if wanted in (each.number, each.years))

    def range(self, low: str, high: str) -> Said | None:
        ends = number_in(low), number_in(high)
        if ends[0] is not None and ends[1] is not None:
            return self.number(ends[0], ends[1])
        return self._take(each for each in self._literals if each.dates == (low, high))

    def words(self, text: str) -> Said | None:
        return self._take(each for each in self._literals if each.text.casefold() == text.casefold().strip())

    def stored(self, field: Field, text: str) -> Said | None:
        holding = [
            each
            for each in self._literals
            if field.id in each.stored
            and text.casefold().strip() in (one.casefold().strip() for one in each.stored[field.id].options)
        ]
        return self._take(sorted(holding, key=lambda each: (-each.stored[field.id].quality, -len(each.text))))

    def test(self, value: Spelt, operator: Keyword, text: str) -> Program:
        field, number = value.field, number_in(text)
        is_equality = operator in (Keyword.IS, Keyword.ISNT)
        said = self.stored(field, text) if field and is_equality else None
        said = said or self.range(text, text) or (self.words(text) if is_equality else None)
        if field and field.truth and is_equality and (not said or field.kind is Kind.BOOLEAN):
            is_true = (text.lower() == text_of(field.truth)) == (operator is Keyword.IS)
            return (Keyword.TRUE if is_true else Keyword.FALSE, *value.tokens)
        if not said and number is not None and operator in _NEIGHBOURS:
            if field and number == 0 and operator in (Keyword.ABOVE, Keyword.ATMOST):
                return (Keyword.TRUE if operator is Keyword.ABOVE else Keyword.FALSE, *value.tokens)
            operator, shift = _NEIGHBOURS[operator]
            said = self.number(number + shift)
        if not said:
            raise DeadEndError("a literal is not in the question")
        return (said, *value.tokens, operator)

    def joined_names(self, tests: list[Program], fields: dict[str, Field]) -> list[Program]:
        """With one test of the row in place of those of a first and a last name that stand together."""
        for literal in self._literals:
            parts = [
                (test, named, fields[named.id].table)
                for test in tests
                if len(test) == 3
                and isinstance(said := test[0], Said)
                and isinstance(named := test[1], Named)
                and test[2] is Keyword.IS
                and literal.overlaps(*said)
                and fields[named.id].table in literal.stored
            ]
            if len(parts) > 1:
                whole = (Said(literal.start, literal.end), Named(parts[0][2], parts[0][1].via), Keyword.IS)
                return [whole, *(test for test in tests if all(test is not part[0] for part in parts))]
        return tests
