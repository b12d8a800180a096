"""The tests that a question's literals allow on a table, with the rows that pass each."""

import operator
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from askmesh.query.nodes import TimeUnit
from askmesh_ranker.tables.grammar.choices import Keyword
from askmesh_ranker.tables.grammar.comparisons import EQUALITIES
from askmesh_ranker.tables.grammar.values import DAYS, NUMBERS, TEXTS
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Program, Said
from askmesh_ranker.tables.schema import Kind
from askmesh_teach.corpora.tables.asked import Asked, label_roots, roots_of
from askmesh_teach.corpora.tables.from_answers import cues
from askmesh_teach.corpora.tables.from_answers.sheet import Column, Sheet

SURE = 0.5  # The least quality of a mention that a program must use.
_WEAKEST = 0.4
_MOST_TESTS = 24
COMPARISONS: dict[Keyword, Callable[[float, float], bool]] = {
    Keyword.ABOVE: operator.gt,
    Keyword.BELOW: operator.lt,
    Keyword.ATLEAST: operator.ge,
    Keyword.ATMOST: operator.le,
}


class Test(NamedTuple):
    literal: Literal
    column: Column
    operator: Keyword
    rows: frozenset[int]
    cue: cues.Spans
    doubt: float

    @property
    def program(self) -> Program:
        return Said(self.literal.start, self.literal.end), self.column.name, self.operator

    @property
    def picks(self) -> bool:
        return self.operator in (Keyword.IS, Keyword.CONTAINS)


class Filter(NamedTuple):
    rows: frozenset[int]
    tests: tuple[Test, ...] = ()
    is_either: bool = False

    @property
    def program(self) -> Program:
        joints = (Keyword.WHERE, Keyword.OR if self.is_either else Keyword.WHERE)
        return tuple(
            t for joint, test in zip(joints, self.tests, strict=False) for t in (joint, *test.program)
        )


def tests_of(asked: Asked, sheet: Sheet) -> list[Test]:
    """In the question's order."""
    found = [
        test
        for literal in asked.literals
        for column in sheet.columns
        for test in (_of_text if column.field.kind in TEXTS else _of_size)(asked, literal, column)
        if 0 < len(test.rows) < sheet.size
    ]
    return sorted(
        sorted(found, key=lambda each: each.doubt)[:_MOST_TESTS], key=lambda each: each.literal.start
    )


def filters_of(tests: list[Test], sheet: Sheet) -> Iterator[Filter]:
    yield Filter(frozenset(range(sheet.size)))
    yield from (Filter(each.rows, (each,)) for each in tests)
    for one, other in combinations(tests, 2):
        if one.literal.overlaps(other.literal.start, other.literal.end):
            continue
        if one.column is other.column and one.picks and other.picks and one.rows.isdisjoint(other.rows):
            yield Filter(one.rows | other.rows, (one, other), is_either=True)
        elif both := one.rows & other.rows:
            yield Filter(both, (one, other))


def _of_text(asked: Asked, literal: Literal, column: Column) -> Iterator[Test]:
    said = dict(cues.operators(literal, asked.text))
    denial = said.get(Keyword.ISNT)
    filled = frozenset(row for row, cell in enumerate(column.cells) if cell)
    meanings = literal.stored.get(column.field.id)
    equal: frozenset[int] = frozenset()
    if meanings and meanings.quality >= _WEAKEST:
        equal = frozenset(row for row in filled if column.cells[row] in meanings.options)
        yield Test(literal, column, Keyword.IS, equal, (), 1 - meanings.quality)
        if denial:
            yield Test(literal, column, Keyword.ISNT, filled - equal, denial, 1 - meanings.quality)
    is_heading = roots_of(literal.text) <= label_roots(asked.schema.fields.values())
    if len(literal.text) > 3 and not is_heading and (meanings or literal.is_quoted or literal.years):
        piece = literal.text.casefold()
        holding = frozenset(row for row in filled if piece in column.cells[row].casefold())
        if holding and holding != equal:
            yield Test(literal, column, Keyword.CONTAINS, holding, (), 0.7)
            if denial:
                yield Test(literal, column, Keyword.LACKS, filled - holding, denial, 0.7)


def _of_size(asked: Asked, literal: Literal, column: Column) -> Iterator[Test]:
    if (measured := _measured(literal, column)) is None:
        return
    sizes, (low, high) = measured
    if literal.text.lower() == "first" and not (column.is_ranking or _is_labelled(asked, literal, column)):
        return
    is_plain = column.field.kind is not Kind.NUMBER or asked.spelling(column.field)
    for keyword, cue in cues.operators(literal, asked.text):
        if keyword in EQUALITIES:
            passing = (row for row, size in sizes.items() if (low <= size <= high) == (keyword is Keyword.IS))
        else:
            end = high if keyword in (Keyword.ABOVE, Keyword.ATMOST) else low
            passing = (row for row, size in sizes.items() if COMPARISONS[keyword](size, end))
        yield Test(literal, column, keyword, frozenset(passing), cue, 0 if is_plain else 0.8)


def _is_labelled(asked: Asked, literal: Literal, column: Column) -> bool:
    return any(word.start == literal.end + 1 for word in asked.spelling(column.field))


def _measured(literal: Literal, column: Column) -> tuple[dict[int, float], tuple[float, float]] | None:
    """The column's values and the literal's two ends, on one scale."""
    kind, parts = column.field.kind, literal.parts
    if kind in NUMBERS and (ends := literal.years if kind is Kind.YEAR else literal.number or literal.years):
        return column.sizes, ends
    if kind in DAYS and literal.dates and not literal.is_clock:
        low, high = (each[:10].replace("-", "") for each in literal.dates)
        return column.sizes, (int(low.ljust(8, "0")), int(high.ljust(8, "9")))
    if kind in DAYS and TimeUnit.MONTH in parts:
        months, days = parts[TimeUnit.MONTH], parts.get(TimeUnit.DAY, (0, 99))
        in_year = {row: size % 10_000 for row, size in column.sizes.items()}
        return in_year, (100 * months[0] + days[0], 100 * months[1] + days[1])
    return None
