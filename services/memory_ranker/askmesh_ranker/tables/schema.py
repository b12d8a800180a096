"""A catalog's tables as the search sees them: the fields that it may choose, and the routes between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache
from itertools import pairwise

from askmesh.catalog.checking import check
from askmesh.catalog.kinds import Type, stored_type
from askmesh.catalog.schema import Catalog, Class, Definition, Relation, Statistics, ValueKind
from askmesh.query.nodes import Boolean, Defined, Members, Number, Select, Step, Term, Text, Value

_LONGEST_ROUTE = 6
_LONGEST_DETOUR = 2
_MOST_ROUTES = 8
_FLAGS = (("1", "0"), ("t", "f"), ("y", "n"), ("yes", "no"), ("true", "false"))


class Kind(IntEnum):
    TABLE = 0
    REFERENCE = auto()
    TEXT = auto()
    NUMBER = auto()
    YEAR = auto()
    DATE = auto()
    DATETIME = auto()
    TIME = auto()
    BOOLEAN = auto()
    CONDITION = auto()  # A user's definition that is true or false.


_KINDS = {
    ValueKind.THING: Kind.REFERENCE,
    ValueKind.TEXT: Kind.TEXT,
    ValueKind.NUMBER: Kind.NUMBER,
    ValueKind.TIME: Kind.TIME,
    ValueKind.BOOLEAN: Kind.BOOLEAN,
}


@dataclass(frozen=True, eq=False)
class Field:
    """A table, a column or a definition."""

    id: str
    table: str
    kind: Kind
    labels: tuple[str, ...]  # Its own first, then its synonyms.
    relation: Relation | None = None
    definition: Definition | None = None
    is_name: bool = False  # Whether it names its row, alone or with others.
    is_key: bool = False
    truth: Value | None = None  # For a flag: the value that means yes.

    @property
    def statistics(self) -> Statistics | None:
        return self.relation.statistics if self.relation else None

    @property
    def marks_only_yes(self) -> bool:
        """Whether it is a flag that never says no, so that an empty cell does."""
        values = {value.lower() for value in self.statistics.values} if self.statistics else set()
        return bool(values) and values <= {yes for yes, _ in _FLAGS}


@dataclass(frozen=True, eq=False)
class Hop:
    """One step of a route, along a reference or back along it."""

    reference: Field
    step: Step
    start: str
    end: str


Route = tuple[Hop, ...]


class Schema:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        tables = {key: each for key, each in catalog.classes.items() if not each.is_of_graph}
        self.columns: dict[str, list[Field]] = {key: [] for key in tables}
        self.hops: dict[str, list[Hop]] = {key: [] for key in tables}
        for relation in catalog.relations.values():
            if relation.owner in tables and relation.target in (*tables, ""):
                self._add_column(relation, tables[relation.owner])
        self.tables = {
            key: Field(key, key, Kind.TABLE, (each.label, *each.synonyms)) for key, each in tables.items()
        }
        # The importer makes most definitions into columns, which have values and statistics to go by.
        headings = {(each.owner, each.heading) for each in catalog.relations.values()}
        defined = [
            _defined(each, catalog)
            for each in catalog.definitions.values()
            if each.owner in tables and (each.owner, each.id) not in headings
        ]
        in_order = (each for key, table in self.tables.items() for each in (table, *self.columns[key]))
        self.fields = {each.id: each for each in (*in_order, *defined)}
        # A table with one naming column is shown through that column, so that there is one way to say it.
        self.name_of = {
            key: names[0]
            for key, columns in self.columns.items()
            if len(names := [each for each in columns if each.is_name]) == len(tables[key].names) == 1
            and names[0].kind is not Kind.REFERENCE
        }
        self.distances = cache(self._distances)
        self.routes = cache(self._routes)

    def _add_column(self, relation: Relation, table: Class) -> None:
        stored = {relation.value.column, relation.value.written} if relation.value else set()
        column = Field(
            relation.id,
            table.id,
            _kind(relation),
            (relation.label, *relation.synonyms),
            relation,
            is_name=not stored.isdisjoint(table.names),
            is_key=table.identity in stored,
            truth=_truth(relation),
        )
        self.columns[table.id].append(column)
        if relation.target:
            term = Term(relation.id)
            ahead, back = Step(term, many=relation.is_many), Step(term, True, many=relation.is_many_back)
            self.hops[table.id].append(Hop(column, ahead, table.id, relation.target))
            self.hops[relation.target].append(Hop(column, back, relation.target, table.id))

    def _distances(self, start: str) -> dict[str, int]:
        """The tables that routes reach, with the length of the shortest."""
        found, edge = {start: 0}, [start]
        for length in range(1, _LONGEST_ROUTE + 1):
            edge = list({hop.end for table in edge for hop in self.hops[table]} - found.keys())
            found |= dict.fromkeys(edge, length)
        return found

    def _routes(self, start: str, end: str) -> tuple[Route, ...]:
        """The plainest first. One may begin or end with a loop, as from an employee to her manager."""
        to_end = self.distances(end)
        if start not in to_end:
            return ()
        most = min(to_end[start] + _LONGEST_DETOUR, _LONGEST_ROUTE)
        direct = sorted(self._walks((), start, end, most), key=_cost)
        shortest = [route for route in direct if len(route) == len(direct[0])]
        looped = [(*loop, *route) for loop in self._loops(start) for route in shortest]
        looped += [(*route, *loop) for loop in self._loops(end) for route in shortest if route]
        return tuple(sorted([*direct, *looped], key=_cost)[:_MOST_ROUTES])

    def _walks(self, done: Route, at: str, end: str, most: int) -> Iterator[Route]:
        if at == end:
            yield done
            return
        seen, to_end = {at, *(hop.start for hop in done)}, self.distances(end)
        for hop in self.hops[at]:
            if hop.end not in seen and len(done) + to_end.get(hop.end, most) < most:
                yield from self._walks((*done, hop), hop.end, end, most)

    def _loops(self, table: str) -> Iterator[Route]:
        """Along a reference to the same table, or out along one reference and back along another."""
        for out in self.hops[table]:
            if out.end == table:
                yield (out,)
                continue
            for back in self.hops[out.end]:
                # Out to one thing and back to the others that have it is seldom meant.
                is_fan = back.step.backward and not out.step.backward
                if back.end == table and back.reference is not out.reference and not is_fan:
                    yield out, back


def _cost(route: Route) -> float:
    """Two rows that only refer to the same thing are seldom what is meant."""
    return len(route) + 0.6 * sum(b.step.backward and not a.step.backward for a, b in pairwise(route))


def _kind(relation: Relation) -> Kind:
    return _date_kind(stored_type(relation)) if relation.kind is ValueKind.DATE else _KINDS[relation.kind]


def _date_kind(stored: Type) -> Kind:
    return Kind.YEAR if stored.is_years else Kind.DATETIME if stored.has_clock else Kind.DATE


def _truth(relation: Relation) -> Value | None:
    if relation.kind is ValueKind.BOOLEAN:
        return Boolean(True)
    values = {value.lower() for value in relation.statistics.values} if relation.statistics else set()
    yes = next((pair[0] for pair in _FLAGS if values and values <= set(pair)), None)
    if yes is None or relation.kind is ValueKind.THING:
        return None
    return Number(1) if relation.kind is ValueKind.NUMBER else Text(yes)


def _defined(definition: Definition, catalog: Catalog) -> Field:
    kind, labels = Kind.CONDITION, (definition.label, *definition.synonyms)
    if isinstance(definition.body, Value):
        shown = Select(Members(Term(definition.owner)), (Defined(Term(definition.id)),))
        [found] = check(shown, catalog).types
        kinds = _KINDS | {ValueKind.THING: Kind.TEXT, ValueKind.BOOLEAN: Kind.CONDITION}
        kind = kinds.get(found.kind) or _date_kind(found)
    return Field(definition.id, definition.owner, kind, labels, definition=definition)
