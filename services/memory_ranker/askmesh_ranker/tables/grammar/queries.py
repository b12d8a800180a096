"""Whole queries: what is shown, then the clauses in their order."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from askmesh.catalog.kinds import is_integer
from askmesh.english.stems import stem
from askmesh.query import nodes as n
from askmesh_ranker.tables.grammar.choices import (
    Context,
    DeadEndError,
    Decision,
    Keyword,
    Option,
    Reader,
    Role,
)
from askmesh_ranker.tables.grammar.clauses import Clauses, Segment
from askmesh_ranker.tables.grammar.conditions import Conditions
from askmesh_ranker.tables.grammar.values import Typed, Wanted
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.schema import Field, Kind

_SEGMENTS = (Keyword.ALSO, Keyword.WITHOUT, Keyword.ONLY)
_LIMITS = (Keyword.FIRST, Keyword.TOP, Keyword.NTH)
_COMBINATIONS = {
    Keyword.UNION: n.Combination.EITHER,
    Keyword.INTERSECT: n.Combination.BOTH,
    Keyword.EXCEPT: n.Combination.EXCEPT,
}
_KEY_STEMS = frozenset(map(stem, ("id", "ids", "identifier", "key", "code", "number")))
_SHOWN = Wanted(more=(Keyword.EVERYTHING,))


class Built(NamedTuple):
    query: n.Query
    unknown: list[Literal]  # What it looks for in a column that does not hold it.


def read_query(context: Context, chooser: Callable[[Decision], Option]) -> Built:
    """The query that the chooser's choices make. Raises DeadEndError if they make none."""
    reader = Reader(context, chooser)
    select = _Select(reader)
    first = select.values.start(Role.FIRST, Wanted(more=(Keyword.EVERYTHING, Keyword.EXISTS)))
    query = n.Exists(select.read()) if first is Keyword.EXISTS else select.read(first)
    return Built(query, reader.unknown)


def _subquery(reader: Reader, table: str) -> tuple[n.Query, bool]:
    select = _Select(reader, is_whole=False)
    clauses = select.clauses
    select.read_clauses()
    row = clauses.shown[0].row
    gives_rows = row is not None and row.table == table
    return clauses.build(as_rows=gives_rows), gives_rows


class _Select:
    def __init__(self, reader: Reader, is_whole: bool = True) -> None:
        self._reader, self._is_whole = reader, is_whole
        self._conditions = Conditions(reader, _subquery)
        self.values = self._conditions.values
        self.clauses = Clauses()

    def read(self, first: Keyword | Field | None = None) -> n.Query:
        last = self.read_clauses(first)
        if last is Keyword.END:
            return self.clauses.build()
        other = _Select(self._reader.nested())
        if other.read_clauses() is not Keyword.END or len(other.clauses.shown) != len(self.clauses.shown):
            raise DeadEndError("the two sides differ in width")
        return n.Combine(_COMBINATIONS[last], self.clauses.build(False), other.clauses.build(False))

    def read_clauses(self, first: Keyword | Field | None = None) -> Keyword:
        """Returns the keyword that ended them."""
        self._show(first)
        keyword = Keyword.SHOW
        while True:
            keyword = self._reader.choose(Role.NEXT, self._after(keyword))
            if keyword is Keyword.END or keyword in _COMBINATIONS:
                self.clauses.root = self._reader.root
                return keyword
            self._clause(keyword)

    def _after(self, last: Keyword) -> list[Keyword]:
        clauses, options = self.clauses, [Keyword.END]
        if last is Keyword.SHOW and self._is_whole and not clauses.shown[0].per:
            options += [Keyword.SHOW, Keyword.UNIQUE]
        if last is Keyword.SORT:
            has_amount = any(each.amount for each in self._reader.context.literals)
            options += [Keyword.SORT, *_LIMITS[: 3 if has_amount else 1]]
        elif last not in (*_LIMITS, Keyword.BY):
            options += [Keyword.WHERE, *_SEGMENTS, Keyword.SORT]
            options += [Keyword.OR] * (last not in (Keyword.SHOW, Keyword.UNIQUE))
        if clauses.has_figures and last is not Keyword.BY:
            options.append(Keyword.BY)
        return options + list(_COMBINATIONS) * (self._reader.depth == 0)

    def _clause(self, keyword: Keyword) -> None:
        reader, clauses = self._reader, self.clauses
        match keyword:
            case Keyword.SHOW:
                self._show()
            case Keyword.UNIQUE:
                clauses.is_unique = True
            case Keyword.WHERE | Keyword.OR:
                clauses.add_test(self._conditions.read(), is_alternative=keyword is Keyword.OR)
            case Keyword.ALSO | Keyword.WITHOUT | Keyword.ONLY:
                of_row = reader.choose(Role.SUBJECT, (Keyword.ROW, Keyword.VALUE)) is Keyword.ROW
                clauses.segments.append(Segment(keyword, of_row, [[self._conditions.read()]]))
            case Keyword.SORT:
                value = self.values.read(Role.SORTED, Wanted())
                is_down = reader.choose(Role.DIRECTION, (Keyword.UP, Keyword.DOWN)) is Keyword.DOWN
                clauses.order.append((value, is_down))
            case Keyword.FIRST:
                clauses.places = 1
            case Keyword.TOP | Keyword.NTH:
                amounts = [each for each in reader.context.literals if each.amount]
                amount = reader.choose(Role.AMOUNT, amounts).amount
                clauses.places, clauses.rank = (amount, 1) if keyword is Keyword.TOP else (1, amount)
            case Keyword.BY:
                clauses.by = n.Column(reader.path_to(self._table(Role.GROUP).id))

    def _table(self, role: Role) -> Field:
        return self._reader.choose(role, self._reader.fields(lambda each: each.kind is Kind.TABLE))

    def _show(self, first: Keyword | Field | None = None) -> None:
        wanted = _SHOWN if self._is_whole else Wanted()
        first = first or self.values.start(Role.SHOWN, wanted)
        if first is Keyword.EVERYTHING:
            self.clauses.shown += self._everything(self._table(Role.OPERAND))
            return
        value = self.values.starting(first, wanted)
        if not self._reader.root or value in self.clauses.shown or (value.per and self.clauses.shown):
            raise DeadEndError("that cannot be shown here")
        self.clauses.shown.append(self._by_name(value) if self._is_whole else value)

    def _by_name(self, value: Typed) -> Typed:
        """A reference that holds a serial number is shown by its row's name, unless that is asked for."""
        stored = value.field.relation.value if value.field and value.field.relation else None
        if value.kind is not Kind.REFERENCE or not value.row or not stored or not is_integer(stored.type):
            return value
        if any(stem(each.text.lower()) in _KEY_STEMS for each in self._reader.context.literals):
            return value
        return replace(value, node=value.row.node, kind=Kind.TABLE)

    def _everything(self, table: Field) -> list[Typed]:
        path = self._reader.path_to(table.id)
        columns = self._reader.context.schema.columns[table.id]
        own = [
            each for each in columns if each.relation and each.relation.value and not each.relation.is_many
        ]
        return [self.values.column(each, path) for each in own or [table]]
