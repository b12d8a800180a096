"""Tests: against a literal, another value or a subquery; missing values, flags and related rows."""

from collections.abc import Callable
from typing import NamedTuple

from askmesh.query import nodes as n
from askmesh_ranker.tables.grammar import comparisons
from askmesh_ranker.tables.grammar.choices import DeadEndError, Keyword, Reader, Role
from askmesh_ranker.tables.grammar.comparisons import COMPARATORS, EQUALITIES
from askmesh_ranker.tables.grammar.values import CLOCKS, DATES, NUMBERS, TEXTS, Typed, Values, Wanted
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.schema import Field, Kind

_DEEPEST_SUBQUERY = 2


class Test(NamedTuple):
    condition: n.Condition
    is_figure: bool = False  # Whether it is a test of groups, and not of rows.
    # The value, and the parts of a date, that it fixes. Two tests that fix the same cannot both hold.
    settles: tuple[n.Value, frozenset[n.TimeUnit]] | None = None


# Reads a subquery of one column, which gives rows of the table if it can; and tells whether it does.
ReadSubquery = Callable[[Reader, str], tuple[n.Query, bool]]


class Conditions:
    def __init__(self, reader: Reader, read_subquery: ReadSubquery) -> None:
        self._reader, self._read_subquery = reader, read_subquery
        self.values = Values(reader, lambda _: self.read(figures=False).condition)

    def read(self, figures: bool = True) -> Test:
        reader = self._reader
        first = reader.choose(Role.TEST, reader.context.remembered((Role.TEST, reader.root), self._options))
        if isinstance(first, Literal):
            return self._against(first, figures)
        if first is Keyword.COMPARE:
            return self._compared(figures)
        if first is Keyword.HAS:
            table = reader.choose(Role.RELATED, reader.fields(lambda each: each.kind is Kind.TABLE))
            if not (path := reader.path_to(table.id)):
                raise DeadEndError("a row does not have itself")
            return Test(n.Has(path))
        if first in (Keyword.TRUE, Keyword.FALSE):
            return self._flag(first is Keyword.TRUE)
        column = reader.choose(Role.TESTED, reader.fields(lambda each: each.relation))
        if column.kind is Kind.NUMBER and column.relation and column.relation.is_total:
            # Where every row has a number, having none can only mean having zero.
            return self._is_set(column, first is Keyword.PRESENT)
        missing = n.Missing(self.values.column(column).node)
        return Test(missing if first is Keyword.MISSING else n.Not(missing))

    def _options(self) -> list[Keyword | Literal]:
        keywords = [Keyword.COMPARE, Keyword.MISSING, Keyword.PRESENT]
        keywords += [Keyword.TRUE, Keyword.FALSE] * bool(self._reader.fields(_is_flag))
        keywords += [Keyword.HAS] * bool(self._reader.context.schema.hops.get(self._reader.root))
        return [*keywords, *self._reader.context.literals]

    def _against(self, literal: Literal, figures: bool) -> Test:
        value = self.values.read(Role.TESTED, Wanted(comparisons.kinds_for(literal), figures, literal))
        operator = self._reader.choose(Role.OPERATOR, comparisons.operators_for(value, literal), literal)
        if comparisons.is_unknown(value, operator, literal):
            self._reader.unknown.append(literal)
        is_settling = operator is Keyword.IS and not literal.is_clock
        settles = (value.node, frozenset(literal.parts)) if is_settling else None
        return Test(comparisons.comparison(value, operator, literal), value.is_figure, settles)

    def _flag(self, is_true: bool) -> Test:
        return self._is_set(self._reader.choose(Role.FLAG, self._reader.fields(_is_flag)), is_true)

    def _is_set(self, field: Field, is_true: bool) -> Test:
        value = self.values.column(field)
        if field.truth and not is_true and field.marks_only_yes:
            return Test(n.Not(n.Compare(n.Comparator.EQUAL, value.node, field.truth)))
        if field.truth:
            return Test(
                n.Compare(COMPARATORS[Keyword.IS if is_true else Keyword.ISNT], value.node, field.truth)
            )
        if field.kind is Kind.NUMBER:  # As in "in stock", "late" or "free".
            comparator = n.Comparator.ABOVE if is_true else n.Comparator.AT_MOST
            return Test(n.Compare(comparator, value.node, n.Number(0)), value.is_figure)
        assert isinstance(value.node, n.Defined)
        return Test(value.node if is_true else n.Not(value.node), value.is_figure)

    def _compared(self, figures: bool) -> Test:
        left = self.values.read(Role.TESTED, Wanted(figures=figures))
        is_ordered = left.kind not in (Kind.TABLE, Kind.BOOLEAN)
        operator = self._reader.choose(Role.OPERATOR, tuple(COMPARATORS) if is_ordered else EQUALITIES)
        more = (Keyword.SUB,) * (self._reader.depth < _DEEPEST_SUBQUERY) + (Keyword.TODAY,) * (
            left.kind in DATES
        )
        wanted = Wanted(_comparable(left), left.is_figure, more=more)
        first = self.values.start(Role.OTHER_SIDE, wanted)
        if first is not Keyword.SUB:
            right = self.values.starting(first, wanted)
            if right.node == left.node:
                raise DeadEndError("a value is compared with itself")
            return Test(n.Compare(COMPARATORS[operator], left.node, right.node), left.is_figure)
        table = left.row.table if left.row and operator in EQUALITIES else ""
        query, gives_rows = self._read_subquery(self._reader.nested(), table)
        if operator not in EQUALITIES:
            return Test(n.Compare(COMPARATORS[operator], left.node, query), left.is_figure)
        among = n.In(left.row.node if left.row and gives_rows else left.node, (query,))
        return Test(among if operator is Keyword.IS else n.Not(among), left.is_figure)


def _is_flag(field: Field) -> bool:
    return field.truth is not None or field.kind in (Kind.CONDITION, Kind.NUMBER)


def _comparable(value: Typed) -> frozenset[Kind]:
    families = [family for family in (NUMBERS, DATES, CLOCKS, TEXTS) if value.kind in family]
    return frozenset({value.kind}).union(*families)
