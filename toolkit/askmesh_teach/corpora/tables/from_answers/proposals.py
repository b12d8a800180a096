"""The programs of one table that give a known answer. An operator is tried only if a word asks for it."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, permutations
from statistics import fmean
from typing import NamedTuple

from askmesh.answers import NUMERAL
from askmesh_ranker.tables.grammar.choices import Keyword as K
from askmesh_ranker.tables.grammar.values import DATES, NUMBERS
from askmesh_ranker.tables.program import Named, Program, Said
from askmesh_ranker.tables.schema import Kind
from askmesh_teach.corpora.tables.asked import Asked
from askmesh_teach.corpora.tables.from_answers import cues
from askmesh_teach.corpora.tables.from_answers.filters import COMPARISONS, Filter, Test, filters_of, tests_of
from askmesh_teach.corpora.tables.from_answers.sheet import Column, Sheet
from askmesh_teach.evaluation.scoring import Gold

_ORDINAL = re.compile(r"(?i)second|third|fourth|fifth|\d(nd|rd|th)")


class Proposal(NamedTuple):
    program: Program
    tests: tuple[Test, ...]
    cue: cues.Spans  # The words that asked for its operators.
    doubt: float = 0


class _Ranking(NamedTuple):
    column: Column
    way: K
    cue: cues.Spans
    doubt: float


class Proposer:
    def __init__(self, asked: Asked, sheet: Sheet, gold: Gold) -> None:
        self._asked, self._sheet, self._gold = asked, sheet, gold
        self._table = Named(sheet.table.id)
        self._tests = tests_of(asked, sheet)
        self._shown = [each for each in sheet.columns if gold.keys.intersection(each.keys)]
        self._numbers = [each for each in sheet.columns if each.field.kind is Kind.NUMBER]
        numerals = [float(key) for key in gold.keys if NUMERAL.fullmatch(key)]
        self._number = numerals[0] if numerals and len(gold.answers) == 1 else math.nan
        self._rankings = list(self._ways_to_rank())

    def proposals(self) -> Iterator[Proposal]:
        for where in filters_of(self._tests, self._sheet):
            # Where a number is asked of two rows, it is their sum.
            if where.tests and not (where.is_either and self._said(cues.SUM)):
                yield from self._rows(where.rows, where.program, where.tests, ())
            yield from self._figures(where)
            yield from self._best_rows(where)
            yield from self._best_groups(where)
        for test in (each for each in self._tests if each.picks and len(each.rows) == 1):
            yield from self._beside(test)
        if cue := self._said(cues.DIFFERENCE):
            yield from self._differences(cue + self._said(f"between|{cues.HIGH}|{cues.LOW}"))

    def _said(self, cue: str) -> cues.Spans:
        return cues.spans(cue, self._asked.text)

    def _is_answer(self, number: float) -> bool:
        return math.isclose(number, self._number, rel_tol=1e-6)

    def _gives(self, keys: Iterable[str]) -> bool:
        given = set(filter(None, keys))
        return given <= self._gold.keys and all(given & spellings for spellings in self._gold.answers)

    def _unspelt(self, column: Column) -> float:
        return 0 if self._asked.spelling(column.field) else 0.5

    def _rows(
        self, rows: Iterable[int], rest: Program, tests: tuple[Test, ...], cue: cues.Spans, doubt: float = 0
    ) -> Iterator[Proposal]:
        """Whichever column of these rows holds the answer."""
        is_choice = any(token is K.SORT or token is K.COMPARE for token in rest)
        for column in self._shown:
            repeats = not is_choice and any(each.column is column and each.operator is K.IS for each in tests)
            if not repeats and self._gives(column.keys[row] for row in rows):
                is_number = column.field.kind is Kind.NUMBER
                yield Proposal((column.name, *rest), tests, cue, doubt + is_number * self._unspelt(column))

    def _figures(self, where: Filter) -> Iterator[Proposal]:
        rest, tests = where.program, where.tests
        if math.isnan(self._number):
            return
        if cue := self._said(cues.COUNT):
            different = self._said(cues.DISTINCT)
            if self._is_answer(len(where.rows)):
                yield Proposal((K.COUNT, self._table, *rest), tests, cue, 0.2)
            for column in self._sheet.columns:
                count = len({column.keys[row] for row in where.rows} - {""})
                is_needed = different or count < len(where.rows)
                if is_needed and self._is_answer(count) and self._is_counted(column):
                    yield Proposal((K.DISTINCT, column.name, *rest), tests, cue + different, 0.3)
        for column in (each for each in self._numbers if all(test.column is not each for test in tests)):
            sizes = [column.sizes[row] for row in where.rows if row in column.sizes]
            for keyword, words, figure in ((K.SUM, cues.SUM, math.fsum), (K.MEAN, cues.MEAN, fmean)):
                if len(sizes) > 1 and (cue := self._said(words)) and self._is_answer(figure(sizes)):
                    yield Proposal((keyword, column.name, *rest), tests, cue, 0.3 + self._unspelt(column))

    def _is_counted(self, column: Column) -> bool:
        ends = [end for _, end in self._said(f"{cues.COUNT}|{cues.DISTINCT}")]
        return any(word.start - 1 in ends for word in self._asked.spelling(column.field))

    def _ways_to_rank(self) -> Iterator[_Ranking]:
        sequences = [each for each in self._sheet.columns if each.is_sequence]
        for column in (each for each in self._sheet.columns if each.sizes):
            doubt, is_date = self._unspelt(column), column.field.kind in DATES
            is_ranking = column.is_ranking
            ways = [] if is_date else [(cues.EITHER_END, K.UP), (cues.EITHER_END, K.DOWN)]
            is_clock = column.field.kind is Kind.TIME
            if not is_date and not (is_clock and doubt and self._said(cues.OFTEN)):
                ways += [
                    (cues.HIGH, K.UP if is_ranking else K.DOWN),
                    (cues.LOW, K.DOWN if is_ranking else K.UP),
                ]
            for words, way in ways:
                if cue := self._said(words):
                    yield _Ranking(column, way, cue, doubt * (1 if is_ranking else 2))
            for words, way in ((cues.EARLY, K.UP), (cues.LATE, K.DOWN)):
                if (cue := self._said(words)) and (column.is_sequence or is_ranking):
                    yield _Ranking(column, way, cue, self._sequence_doubt(column, sequences))

    @staticmethod
    def _sequence_doubt(column: Column, sequences: list[Column]) -> float:
        """Dates are likelier than numbers to be what "first" goes by, and then the leftmost."""
        in_order = sorted(sequences, key=lambda each: each.field.kind not in DATES)
        return 0.2 + 0.3 * (in_order.index(column) if column in in_order else len(in_order))

    def _best_rows(self, where: Filter) -> Iterator[Proposal]:
        ordinals = [e for e in self._asked.literals if e.amount > 1 and _ORDINAL.match(e.text)]
        for column, way, cue, doubt in self._rankings:
            sizes = {row: column.sizes[row] for row in where.rows if row in column.sizes}
            in_order = sorted(sizes.values(), reverse=way is K.DOWN)
            limits: list[tuple[int, Program]] = [(1, (K.FIRST,))]
            limits += [(each.amount, (K.NTH, Said(each.start, each.end))) for each in ordinals]
            for place, limit in limits:
                if len(set(in_order)) < 2 or len(in_order) < place:
                    continue
                rows = [row for row, size in sizes.items() if size == in_order[place - 1]]
                rest = (*where.program, K.SORT, column.name, way, *limit)
                for each in self._rows(rows, rest, where.tests, cue, doubt):
                    if each.program[0] == column.name and place == 1:
                        extreme = K.LEAST if way is K.UP else K.GREATEST
                        each = each._replace(program=(extreme, column.name, *where.program))
                    yield each

    def _best_groups(self, where: Filter) -> Iterator[Proposal]:
        for column in self._shown:
            counts = Counter(filter(None, (column.keys[row] for row in where.rows)))
            if len(set(counts.values())) < 2:
                continue
            figures: list[tuple[Program, dict[str, float], float]] = []
            if self._said(cues.OFTEN):
                figures.append(((K.COUNT, self._table), {**counts}, 0.6))
            for other in (each for each in self._numbers if each is not column and not self._unspelt(each)):
                sums = dict.fromkeys(counts, 0.0)
                for row in where.rows.intersection(other.sizes):
                    if column.keys[row]:
                        sums[column.keys[row]] += other.sizes[row]
                figures.append(((K.SUM, other.name), sums, 0.4))
            for words, way, best in ((f"{cues.HIGH}|majority", K.DOWN, max), (cues.LOW, K.UP, min)):
                for figure, sizes, doubt in figures if (cue := self._said(words)) else ():
                    top = best(sizes.values())
                    if self._gives(key for key, size in sizes.items() if size == top):
                        program = (column.name, *where.program, K.SORT, *figure, way, K.FIRST)
                        common = self._said(cues.COMMON) if K.COUNT in figure else ()
                        yield Proposal(program, where.tests, cue + common, doubt)
            yield from self._groups_of_size(column, counts, where)

    def _groups_of_size(self, column: Column, counts: Counter[str], where: Filter) -> Iterator[Proposal]:
        for literal in (each for each in self._asked.literals if each.amount):
            for keyword, cue in cues.operators(literal, self._asked.text):
                passes = COMPARISONS.get(keyword, math.isclose)
                if self._gives(key for key, count in counts.items() if passes(count, literal.amount)):
                    test = (Said(literal.start, literal.end), K.COUNT, self._table, keyword)
                    yield Proposal((column.name, *where.program, K.WHERE, *test), where.tests, cue, 1)

    def _beside(self, named: Test) -> Iterator[Proposal]:
        """The rows that are like one that the question names, or beyond it."""
        [row], sequences = named.rows, [each for each in self._sheet.columns if each.is_sequence]
        for column in (each for each in self._sheet.columns if each is not named.column or each.sizes):
            its = (K.SUB, column.name, K.WHERE, *named.program, K.END)
            if (cue := self._said(cues.SAME)) and column.keys[row] and named.operator is K.IS:
                alike = {each for each, key in enumerate(column.keys) if key == column.keys[row]} - {row}
                rest = (K.WHERE, K.COMPARE, column.name, K.IS, *its, K.WHERE, *named.program[:2], K.ISNT)
                yield from self._rows_or_count(alike, rest, named, cue, 2 * self._unspelt(column))
            if row not in column.sizes:
                continue
            for keyword, way, in_size, in_order in (
                (K.ABOVE, K.UP, cues.HIGH, cues.AFTER),
                (K.BELOW, K.DOWN, cues.LOW, cues.BEFORE),
            ):
                size, passes = column.sizes[row], COMPARISONS[keyword]
                beyond = {each: other for each, other in column.sizes.items() if passes(other, size)}
                test = named.program[:2] if column is named.column else (K.COMPARE, column.name)
                rest = (K.WHERE, *test, keyword, *(() if column is named.column else its))
                if (cue := self._said(in_size)) and self._said("than") and column is not named.column:
                    yield from self._rows_or_count(set(beyond), rest, named, cue, 2 * self._unspelt(column))
                if beyond and column.is_sequence and (cue := self._said(in_order)):
                    doubt = self._sequence_doubt(column, sequences)
                    yield from self._rows_or_count(set(beyond), rest, named, cue, doubt + 0.3)
                    nearest = (min if way is K.UP else max)(beyond.values())
                    rows = [each for each, other in beyond.items() if other == nearest]
                    yield from self._rows(
                        rows, (*rest, K.SORT, column.name, way, K.FIRST), (named,), cue, doubt
                    )

    def _rows_or_count(
        self, rows: set[int], rest: Program, named: Test, cue: cues.Spans, doubt: float
    ) -> Iterator[Proposal]:
        yield from self._rows(rows, rest, (named,), cue, doubt)
        if rows and (counting := self._said(cues.COUNT)) and self._is_answer(len(rows)):
            yield Proposal((K.COUNT, self._table, *rest), (named,), cue + counting, doubt + 0.2)

    def _differences(self, cue: cues.Spans) -> Iterator[Proposal]:
        """People give a difference without its sign, so the greater side comes first."""
        picking = [each for each in self._tests if each.picks]
        for pair in combinations(picking, 2):
            if pair[0].column is not pair[1].column or pair[0].rows & pair[1].rows:
                continue
            figures: list[tuple[Program, list[float], float]] = [
                ((K.COUNT, self._table), [len(each.rows) for each in pair], 0.5)
            ]
            for column in self._sheet.columns:
                if column.field.kind in NUMBERS and column is not pair[0].column:
                    sums = [sum(column.sizes.get(row, 0) for row in each.rows) for each in pair]
                    figures.append(((K.SUM, column.name), sums, self._unspelt(column)))
            for figure, (one, other), doubt in figures:
                if self._is_answer(abs(one - other)):
                    first, second = pair if one >= other else pair[::-1]
                    yield Proposal((K.DIFFERENCE, *figure, *first.program, *second.program), pair, cue, doubt)
        spelt = [each for each in self._numbers if each.sizes and not self._unspelt(each)]
        for column in spelt if self._said(cues.HIGH) and self._said(cues.LOW) else ():
            if self._is_answer(max(column.sizes.values()) - min(column.sizes.values())):
                yield Proposal((K.MINUS, K.GREATEST, column.name, K.LEAST, column.name), (), cue)
        for test in (each for each in picking if len(each.rows) == 1):
            [row] = test.rows
            for left, right in permutations([each for each in spelt if row in each.sizes], 2):
                if self._is_answer(left.sizes[row] - right.sizes[row]):
                    yield Proposal((K.MINUS, left.name, right.name, K.WHERE, *test.program), (test,), cue)
