"""Checks a tree, which may come from any client, against the catalog."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from askmesh.backends.base import Heading, Thing
from askmesh.catalog import kinds
from askmesh.catalog.cost import Cost
from askmesh.catalog.definitions import unfold
from askmesh.catalog.headings import heading_names
from askmesh.catalog.kinds import Type
from askmesh.catalog.schema import Catalog, Definition, ValueKind
from askmesh.catalog.typer import Typer
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.form import MAX_DEPTH, check_form
from askmesh.query.scopes import At, figures
from askmesh.query.tree import Node

_Entry = TypeVar("_Entry")
_LEAVES = (n.Text, n.Number, n.Boolean, n.Moment, n.Output)


class Checked(NamedTuple):
    query: n.Query  # With the names that its English needs.
    unfolded: n.Query  # With the bodies of its definitions in their place.
    types: tuple[Type, ...]

    @property
    def headings(self) -> tuple[Heading, ...]:
        named = zip(heading_names(self.query), self.types, strict=True)
        return tuple(Heading(name, found.kind) for name, found in named)


def check(
    query: n.Query, catalog: Catalog, things: Mapping[str, Thing] | None = None, is_well_formed: bool = False
) -> Checked:
    """Raises BadInputError if the query cannot be run. Without `things`, their ids are taken on trust."""
    if not is_well_formed:
        check_form(query)
    namer = _Namer(catalog, things)
    unfolded = query = namer.named(query)
    uses: dict[int, n.Defined] = {}
    if namer.definitions:
        unfolded = unfold(query, namer.definitions, uses)
        check_form(unfolded, internal=(At,))
    types = Typer(catalog, things, uses).query(unfolded)
    Cost(catalog).rows(unfolded)
    return Checked(query, unfolded, types)


def resolve(query: n.Query, catalog: Catalog, things: Mapping[str, Thing] | None = None) -> n.Query:
    """The checked query, with the names of its terms and what each step leads to."""
    return check(query, catalog, things).query


def with_names(query: n.Query, catalog: Catalog) -> n.Query:
    """As `resolve`, but unchecked, so that even a query that may not be run can be put into words."""
    named: n.Query = _Namer(catalog, None).named(query)
    return named


def headings(query: n.Query, catalog: Catalog) -> tuple[Heading, ...]:
    return check(query, catalog).headings


def thing_ids(query: n.Query) -> list[str]:
    """The things that a back end must look up to run the query, which must be well formed."""
    nodes = query.walk(lambda node: isinstance(node, n.Column | n.Things))
    return list(dict.fromkeys(t.id for node in nodes if isinstance(node, n.Things) for t in node.things))


def check_definition(definition: Definition, catalog: Catalog) -> None:
    """Raises BadInputError if no query could use the definition."""
    catalog = replace(catalog, definitions={**catalog.definitions, definition.id: definition})
    namer = _Namer(catalog, None)
    use = namer.named(n.Defined(n.Term(definition.id)))
    body, source = namer.definitions[definition.id].body, n.Members(n.Term(definition.owner))
    if isinstance(body, n.Value):
        check(n.Select(source, (use,)), catalog)
    elif figures([body]):
        check(n.Select(source, (n.Figure(n.Aggregate.COUNT),), having=use), catalog)
    else:
        check(n.Select(source, where=use), catalog)


def _entry(entries: Mapping[str, _Entry], key: str, noun: str) -> _Entry:
    if key in entries:
        return entries[key]
    from rapidfuzz import process  # Only a mistake needs it.

    nearest = process.extractOne(key[:200], list(entries), processor=str.lower, score_cutoff=60)
    hint = f" The nearest is {nearest[0]!r}." if nearest else ""
    raise BadInputError(f"There is no {noun} {key[:200]!r}.{hint}")


class _Namer:
    """Looks up each id, and fills in what the catalog says of it."""

    def __init__(self, catalog: Catalog, things: Mapping[str, Thing] | None) -> None:
        self._catalog, self._things = catalog, things
        self.definitions: dict[str, Definition] = {}  # Those in use, unfolded.
        self._open: list[str] = []

    def named(self, node: Node) -> Any:
        match node:
            case n.Step():
                return self._step(node)
            case n.Column():
                return n.Column(tuple(map(self._step, node.path)))
            case n.Members(of):
                return n.Members(n.Term(of.id, _entry(self._catalog.classes, of.id, "class").label))
            case n.Things(things):
                return node if self._things is None else n.Things(tuple(self._thing(t.id) for t in things))
            case n.Stored(relation, texts):
                return n.Stored(self._step(n.Step(relation)).relation, texts)
            case n.Defined(term, path):
                return n.Defined(
                    n.Term(term.id, self._definition(term.id).label), tuple(map(self._step, path))
                )
        return node if isinstance(node, _LEAVES) else node.map_children(self.named)

    def _thing(self, key: str) -> n.Term:
        if not self._things or key not in self._things:
            raise BadInputError(f"There is no thing with the id {key[:200]!r}. Use one from a reply.")
        return n.Term(key, self._things[key].name)

    def _step(self, step: n.Step) -> n.Step:
        classes, relation = (
            self._catalog.classes,
            _entry(self._catalog.relations, step.relation.id, "relation"),
        )
        if step.backward:
            reaches, kind = relation.owner_label or classes[relation.owner].label, ValueKind.THING
        elif kinds.is_followed(step, relation):
            reaches, kind = relation.target_label or classes[relation.target].label, ValueKind.THING
        else:
            reaches, kind = "", kinds.stored_type(relation).kind
        many, many_back = relation.is_many, relation.is_many_back
        if step.backward:
            many, many_back = many_back, many
        as_value = step.as_value and relation.kind is ValueKind.THING
        return n.Step(
            n.Term(relation.id, relation.label), step.backward, as_value, reaches, kind.value, many, many_back
        )

    def _definition(self, key: str) -> Definition:
        if key in self._open or len(self._open) > MAX_DEPTH:
            raise BadInputError(f"The definition {key!r} depends on itself, or on too many others.")
        if key not in self.definitions:
            definition = _entry(self._catalog.definitions, key, "definition")
            _entry(self._catalog.classes, definition.owner, "class")
            check_form(definition.body, (n.Value, n.Condition))
            self._open.append(key)
            body = unfold(self.named(definition.body), self.definitions, {})
            self._open.pop()
            check_form(body, (n.Value, n.Condition), (At,))
            self.definitions[key] = replace(definition, body=body)
        return self.definitions[key]
