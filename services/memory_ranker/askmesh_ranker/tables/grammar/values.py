"""Values: columns, figures, periods, arithmetic and the time between two dates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from askmesh.english.units import unit_of
from askmesh.query import nodes as n
from askmesh.query.scopes import figures
from askmesh_ranker.tables.grammar.choices import DeadEndError, Keyword, Reader, Role
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.schema import Field, Kind

NUMBERS = frozenset({Kind.NUMBER, Kind.YEAR})
DAYS = frozenset({Kind.DATE, Kind.DATETIME})
CLOCKS = frozenset({Kind.DATETIME, Kind.TIME})
DATES = DAYS | {Kind.YEAR}
TEXTS = frozenset({Kind.TEXT, Kind.REFERENCE})
ORDERED = NUMBERS | DAYS | CLOCKS | TEXTS
ANY = ORDERED | {Kind.TABLE, Kind.BOOLEAN}

_AGGREGATES = {
    Keyword.SUM: n.Aggregate.SUM,
    Keyword.MEAN: n.Aggregate.MEAN,
    Keyword.MEDIAN: n.Aggregate.MEDIAN,
    Keyword.DEVIATION: n.Aggregate.STANDARD_DEVIATION,
    Keyword.LEAST: n.Aggregate.LEAST,
    Keyword.GREATEST: n.Aggregate.GREATEST,
}
_EXTREMES = (Keyword.LEAST, Keyword.GREATEST)
_FIGURES = (Keyword.COUNT, Keyword.DISTINCT, *_AGGREGATES)
_OF_FIGURES = (Keyword.SHARE, Keyword.SHARE_OF_ALL, Keyword.DIFFERENCE, Keyword.RATIO)
_OPERATIONS = {
    Keyword.PLUS: n.Operation.PLUS,
    Keyword.MINUS: n.Operation.MINUS,
    Keyword.TIMES: n.Operation.TIMES,
    Keyword.DIVIDE: n.Operation.DIVIDED_BY,
}
_PERIODS = (Keyword.YEAR, Keyword.QUARTER, Keyword.MONTH, Keyword.WEEK, Keyword.DAY, Keyword.WEEKDAY)
_SPANS = (Keyword.YEARS, Keyword.MONTHS, Keyword.DAYS, Keyword.HOURS, Keyword.MINUTES)
_DEEPEST = 3


class Row(NamedTuple):
    """The row that a name, a key or a reference stands for."""

    table: str
    node: n.Column


@dataclass(frozen=True)
class Typed:
    node: n.Value
    kind: Kind
    field: Field | None = None  # If it is just a field.
    row: Row | None = None
    is_figure: bool = False
    unit: str = ""
    # For a figure of groups' figures: which, and what the groups are. `node` is then each group's figure.
    per: tuple[n.Aggregate, n.Value] | None = None
    summed_up: Field | None = None  # The field that it is the sum, the mean or the like of.

    @property
    def measured(self) -> Field | None:
        """The field whose scale it has."""
        return self.field or self.summed_up


class Wanted(NamedTuple):
    kinds: frozenset[Kind] = ANY
    figures: bool = True
    literal: Literal | None = None  # What it will be tested against.
    more: tuple[Keyword, ...] = ()  # Other keywords that may stand in its place.
    depth: int = 0


# Figures hold tests and tests hold values, so the caller hands this in.
ReadTest = Callable[[Reader], n.Condition]


class Values:
    def __init__(self, reader: Reader, read_test: ReadTest) -> None:
        self._reader, self._read_test = reader, read_test

    def read(self, role: Role, wanted: Wanted) -> Typed:
        return self.starting(self.start(role, wanted), wanted)

    def start(self, role: Role, wanted: Wanted) -> Keyword | Field:
        reader = self._reader
        options = reader.context.remembered((role, reader.root, wanted), lambda: self._options(role, wanted))
        return reader.choose(role, options, wanted.literal)

    def _options(self, role: Role, wanted: Wanted) -> Sequence[Keyword | Field]:
        reader, kinds, literal = self._reader, wanted.kinds, wanted.literal

        def fits(each: Field) -> bool:
            if literal and (each.id in literal.stored or each.kind is Kind.TABLE):
                return each.id in literal.stored
            if each.kind is Kind.TABLE and each.id in reader.context.schema.name_of:
                return role is Role.COUNTED
            return each.kind in kinds

        present = {each.kind for each in reader.context.reachable(reader.root)}
        keywords = list(wanted.more)
        if wanted.depth < _DEEPEST:
            if Kind.NUMBER in kinds:
                keywords += [*_OPERATIONS, *(_SPANS if present & (DATES | CLOCKS) else ())]
                keywords += [Keyword.CONVERT] * any(each.unit for each in reader.context.literals)
                keywords += [*_FIGURES, *_OF_FIGURES] * wanted.figures
            elif wanted.figures and kinds & DATES:
                keywords += _EXTREMES
            if kinds >= ORDERED and not literal:
                keywords += [*(_PERIODS if present & DAYS else ()), *[Keyword.HOUR] * bool(present & CLOCKS)]
        return [*keywords, *reader.fields(fits)]

    def starting(self, first: Keyword | Field, wanted: Wanted) -> Typed:
        inner = Wanted(NUMBERS, wanted.figures, depth=wanted.depth + 1)
        if isinstance(first, Field):
            return self.column(first)
        if first is Keyword.TODAY:
            return Typed(n.Moment(self._reader.context.today.isoformat()), Kind.DATE)
        if first in _FIGURES:
            return self._figure(first, inner, may_be_per=Keyword.EVERYTHING in wanted.more)
        if first in _OF_FIGURES:
            return self._of_figure(first, inner)
        if first in _OPERATIONS:
            left, right = self.read(Role.OPERAND, inner), self.read(Role.OTHER_SIDE, inner)
            if left.is_figure != right.is_figure:
                raise DeadEndError("arithmetic mixes a figure with a row's value")
            node = n.Arithmetic(_OPERATIONS[first], left.node, right.node)
            return Typed(
                node, Kind.NUMBER, is_figure=left.is_figure, unit=left.unit * (left.unit == right.unit)
            )
        if first is Keyword.CONVERT:
            return self._converted(self.read(Role.OPERAND, inner))
        return self._elapsed(first, inner) if first in _SPANS else self._period(first, inner)

    def column(self, field: Field, path: n.Path | None = None) -> Typed:
        path = self._reader.path_to(field.table) if path is None else path
        own, unit = Row(field.table, n.Column(path)), unit_of(field.labels[0]) or ""
        if field.definition:
            is_figure = bool(figures([field.definition.body]))
            return Typed(n.Defined(n.Term(field.id), path), field.kind, field, None, is_figure, unit)
        if field.relation is None:
            return Typed(own.node, Kind.TABLE, field, own)
        step = n.Step(n.Term(field.id), many=field.relation.is_many)
        if field.kind is not Kind.REFERENCE:
            names_it = field.is_key or self._reader.context.schema.name_of.get(field.table) is field
            return Typed(n.Column((*path, step)), field.kind, field, own if names_it else None, unit=unit)
        other = Row(field.relation.target, n.Column((*path, step)))
        if field.relation.value is None:
            return Typed(other.node, Kind.TABLE, field, other)
        return Typed(n.Column((*path, replace(step, as_value=True))), field.kind, field, other)

    def _figure(self, keyword: Keyword, inner: Wanted, may_be_per: bool = False) -> Typed:
        of_rows = inner._replace(figures=False)
        if keyword is Keyword.COUNT:
            of = self.read(Role.COUNTED, of_rows._replace(kinds=ANY, depth=_DEEPEST))
            path = of.node.path if isinstance(of.node, n.Column) else ()
            # Several rows may lead to the same thing, which still counts once.
            repeats = of.kind is Kind.TABLE and not all(step.backward for step in path)
            return _as_figure(n.Aggregate.DISTINCT_COUNT if repeats else n.Aggregate.COUNT, of, Kind.NUMBER)
        if keyword is Keyword.DISTINCT:
            of = self.read(Role.COUNTED, of_rows._replace(kinds=ANY))
            return _as_figure(n.Aggregate.DISTINCT_COUNT, of, Kind.NUMBER)
        of_rows = of_rows._replace(
            kinds=ORDERED if keyword in _EXTREMES else NUMBERS, more=(Keyword.PER,) * may_be_per
        )
        first = self.start(Role.OPERAND, of_rows)
        if first is Keyword.PER:
            group = self.read(Role.GROUP, Wanted(figures=False, depth=inner.depth))
            each = self._figure(self._reader.choose(Role.OPERAND, _FIGURES), inner)
            return replace(each, per=(_AGGREGATES[keyword], group.row.node if group.row else group.node))
        of = self.starting(first, of_rows)
        kind = of.kind if keyword in _EXTREMES else Kind.NUMBER
        return replace(_as_figure(_AGGREGATES[keyword], of, kind), unit=of.unit, summed_up=of.field)

    def _of_figure(self, keyword: Keyword, inner: Wanted) -> Typed:
        is_share = keyword in (Keyword.SHARE, Keyword.SHARE_OF_ALL)
        kinds = (Keyword.COUNT, Keyword.DISTINCT, Keyword.SUM) if is_share else _FIGURES
        figure = self._figure(self._reader.choose(Role.OPERAND, kinds), inner).node
        if not isinstance(figure, n.Figure):
            raise DeadEndError("a defined figure cannot be split")
        if is_share:
            part = self._read_test(self._reader) if keyword is Keyword.SHARE else None
            return Typed(n.Share(figure, part), Kind.NUMBER, is_figure=True)
        left, right = (replace(figure, where=self._read_test(self._reader)) for _ in range(2))
        operation = n.Operation.MINUS if keyword is Keyword.DIFFERENCE else n.Operation.DIVIDED_BY
        return Typed(n.Arithmetic(operation, left, right), Kind.NUMBER, is_figure=True)

    def _converted(self, of: Typed) -> Typed:
        into = self._reader.choose(Role.AMOUNT, [each for each in self._reader.context.literals if each.unit])
        if not of.unit:
            raise DeadEndError("the column names no unit")
        node = of.node if of.unit == into.unit else n.Convert(of.node, of.unit, into.unit)
        return Typed(node, Kind.NUMBER, is_figure=of.is_figure, unit=into.unit)

    def _elapsed(self, keyword: Keyword, inner: Wanted) -> Typed:
        unit = n.TimeUnit(keyword.removesuffix("s"))
        kinds = DATES if keyword is Keyword.YEARS else DAYS
        kinds |= CLOCKS if keyword in (Keyword.HOURS, Keyword.MINUTES) else set()
        ends = inner._replace(kinds=kinds, more=(Keyword.TODAY,))
        start, end = self.read(Role.OPERAND, ends), self.read(Role.OTHER_SIDE, ends)
        if start == end:
            raise DeadEndError("no time passes between a date and itself")
        is_figure = start.is_figure or end.is_figure
        return Typed(n.Elapsed(unit, start.node, end.node), Kind.NUMBER, is_figure=is_figure, unit=unit)

    def _period(self, keyword: Keyword, inner: Wanted) -> Typed:
        kinds = CLOCKS if keyword is Keyword.HOUR else DAYS
        of = self.read(Role.OPERAND, Wanted(kinds, figures=False, depth=_DEEPEST))
        if keyword in (Keyword.WEEKDAY, Keyword.HOUR):
            return Typed(n.DatePart(n.TimeUnit(keyword), of.node), Kind.NUMBER)
        return Typed(n.Period(n.TimeUnit(keyword), of.node), Kind.DATE)


def _is_taken_whole(aggregate: n.Aggregate, field: Field | None) -> bool:
    """A ratio of sums is an average too. A count is not, and no figure is its own greatest or median."""
    body = field.definition.body if field and field.definition else None
    if isinstance(body, n.Figure):
        is_count = body.aggregate in (n.Aggregate.COUNT, n.Aggregate.DISTINCT_COUNT)
        return aggregate is body.aggregate or (is_count and aggregate in (n.Aggregate.COUNT, n.Aggregate.SUM))
    return aggregate in (n.Aggregate.SUM, n.Aggregate.MEAN)


def _as_figure(aggregate: n.Aggregate, of: Typed, kind: Kind) -> Typed:
    # A user's definition may be a figure already: "total margin" then means just that.
    if of.is_figure and not _is_taken_whole(aggregate, of.field):
        raise DeadEndError("a defined figure has no figures of its own")
    return Typed(of.node if of.is_figure else n.Figure(aggregate, of.node), kind, is_figure=True)
