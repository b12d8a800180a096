"""Finds a catalog's classes, relations and definitions by the names that SQL gives them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import TypeVar

import sqlglot
from sqlglot import exp

from askmesh.backends.base import Thing
from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.catalog.schema import Catalog, Class, Definition, Relation, Table, ValueKind
from askmesh.query.nodes import (
    Column,
    Combine,
    Defined,
    Figure,
    Members,
    Output,
    Path,
    Query,
    Select,
    Step,
    Term,
    Value,
)
from askmesh.query.scopes import own_nodes
from askmesh.query.tree import Node

_Named = TypeVar("_Named")
NO_WAY = Term("")  # In a step that SQL can take and a tree cannot, such as one into a subquery's rows.


def name_key(name: str) -> str:
    """Equal for "Dep Delay", dep_delay and depDelay."""
    return "".join(filter(str.isalnum, name.casefold())) or name


def named(name: str, options: Iterable[tuple[str, _Named]]) -> _Named | None:
    """The option of this name. The same spelling wins over one that differs in case, then in spacing."""
    options = list(options)
    for fold in (str, str.casefold, name_key):
        found = [option for spelling, option in options if fold(spelling) == fold(name)]
        if any(other is not found[0] for other in found):
            raise SqlNotConvertedError(Cause.AMBIGUOUS, name, "Write it exactly, and in double quotes.")
        if found:
            return found[0]
    return None


def suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), 1)
    return f'Did you mean "{close[0]}"?' if close else "`askmesh schema` lists what there is."


def step(relation: Relation, backward: bool = False, as_value: bool = False) -> Step:
    many = relation.is_many_back if backward else relation.is_many
    return Step(Term(relation.id), backward, as_value and relation.kind is ValueKind.THING, many=many)


def is_many(path: Path) -> bool:
    return any(each.many for each in path)


@lru_cache(maxsize=1024)
def _parsed(query: str) -> exp.Expr:
    return sqlglot.parse_one(query, read="duckdb")


class Names:
    def __init__(self, catalog: Catalog, things: Mapping[str, Thing] | None = None) -> None:
        self.catalog = catalog
        self.things = {(thing.of, str(thing.identity)): Term(key) for key, thing in (things or {}).items()}
        self._owned: dict[str, list[Relation]] = defaultdict(list)
        self._referred: set[tuple[str, str]] = set()
        for relation in catalog.relations.values():
            self._owned[relation.owner].append(relation)
            if len(relation.keys or relation.on) == 1:
                self._referred.add((relation.target, (relation.keys or relation.on)[0][1]))

    def table(self, name: str) -> Class:
        classes = self.catalog.classes.values()
        # A class that only part of a table stands for, such as its distinct names, has a query.
        found = named(name, ((each.table.name, each) for each in classes if not each.table.query))
        found = found or named(name, ((each.id, each) for each in classes))
        found = found or named(name, ((each.table.name, each) for each in classes))
        if not found:
            raise SqlNotConvertedError(Cause.UNKNOWN_TABLE, name, suggestion(name, self.catalog.classes))
        return found

    def stored(self, sql: exp.Expr) -> Class | Relation | None:
        """The class whose own query this is, or the relation whose pairs it gives."""
        words = {each.name for each in sql.this.find_all(exp.Identifier, exp.Literal)}

        def is_same(table: Table) -> bool:
            if isinstance(sql, exp.Table):
                return not table.query and table.name == sql.name
            # A graph has thousands of these queries, so only the likely ones are parsed.
            is_likely = table.query and all(word.replace('"', '""') in table.query for word in words)
            return bool(is_likely) and _parsed(table.query) == sql.this

        of = next((each for each in self.catalog.classes.values() if is_same(each.table)), None)
        return of or next((r for r in self.catalog.relations.values() if r.pairs and is_same(r.pairs)), None)

    def class_at(self, query: Query, place: int = 0) -> Class | None:
        """The class of a query's column, if that holds things."""
        if isinstance(query, Combine):
            return self.class_at(query.left, place)
        match query:
            case Select(Query() as source) if isinstance(column := query.columns[place], Output):
                return self.class_at(source, column.place)
            case Select(source) if isinstance(column := query.columns[place], Column):
                if column.path and (relation := self.catalog.relations.get(column.path[-1].relation.id)):
                    target = "" if column.path[-1].as_value else relation.target
                    return self.catalog.classes.get(relation.owner if column.path[-1].backward else target)
                if isinstance(source, Members) and (of := self.catalog.classes.get(source.of.id)):
                    return self.catalog.classes[of.base]
                return self.class_at(source) if isinstance(source, Query) else None
        return None

    def columns(self, of: Class) -> list[tuple[str, Relation]]:
        held = (each for each in self._owned[of.base] if each.value)
        return [(each.heading or each.label, each) for each in held]

    def references(self, of: Class) -> list[Relation]:
        return [each for each in self._owned[of.base] if each.kind is ValueKind.THING]

    def joining_or_naming(self, of: Class) -> set[str]:
        """The stored columns that name its rows, or that its references join. Not all are relations."""
        return {*of.names, *(near for each in self.references(of) for near, _ in each.on)}

    def definitions(self, of: Class) -> list[tuple[str, Definition]]:
        owned = (each for each in self.catalog.definitions.values() if each.owner in (of.id, of.base))
        return [(name, each) for each in owned for name in (each.id, each.label)]

    def as_defined(self, of: Class | None, node: Node) -> Defined | None:
        """The definition that says the same of a class's rows, if there is one."""
        same = (each for _, each in (self.definitions(of) if of else ()) if each.body == node)
        return next((Defined(Term(each.id)) for each in same), None)

    def holds_figure(self, node: Node) -> bool:
        return any(
            isinstance(each, Figure) or (isinstance(each, Defined) and self.holds_figure(self.body(each)))
            for each in own_nodes([node])
        )

    def is_condition(self, node: Node) -> bool:
        return (
            self.is_condition(self.body(node)) if isinstance(node, Defined) else not isinstance(node, Value)
        )

    def body(self, use: Defined) -> Node:
        return self.catalog.definitions[use.definition.id].body

    def target(self, reference: Relation) -> Class:
        return self.catalog.classes[reference.target]

    def key_of(self, reference: Relation) -> Relation | None:
        """The target's column whose values a reference of one column holds."""
        keys = reference.keys or reference.on
        if len(keys) != 1 or not reference.value:
            return None
        return next((each for name, each in self.columns(self.target(reference)) if name == keys[0][1]), None)

    def identifies(self, relation: Relation) -> bool:
        """Whether it is a key or name that tells rows apart. Other columns may do so only by chance."""
        if relation.is_many_back or relation.is_many or not relation.is_total or not relation.value:
            return False
        owner = self.catalog.classes[relation.owner]
        is_referred_to = (owner.id, relation.heading) in self._referred
        return is_referred_to or relation.value.column in (*owner.names, owner.identity)
