"""The tables of one SELECT, and what a column's name means among them.

Expressions are read before the tree's source is chosen, so their paths are not known yet. Until then
each column is an `OfRow`: a node, and the table from whose row its paths start.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from sqlglot import exp

from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.names import Names, is_many, name_key, named, step, suggestion
from askmesh.catalog.schema import Class, Relation
from askmesh.query.nodes import (
    Column,
    Condition,
    Defined,
    Figure,
    Has,
    Only,
    Over,
    Path,
    Query,
    Term,
    Text,
    Value,
)
from askmesh.query.tree import Node

_Node = TypeVar("_Node", bound=Node)
_WITH_PATH = (Column, Defined, Has, Only, Over)


@dataclass(frozen=True)
class Unfinished(Value):
    """Something that a tree has only as part of a larger expression. None may be left at the end."""

    of: Value


@dataclass(frozen=True)
class Once(Unfinished):
    """A figure for which, of a group's rows that are alike in these values, only one counts."""

    alike: tuple[Value, ...]


@dataclass(frozen=True)
class AnyNeighbour(Condition):
    """EXISTS, said with paths from the outer row. In `where` alone, any neighbour may pass."""

    passing: Condition
    reached: tuple["OfRow", ...]  # The neighbours, of which no other part of the query may speak.


class Result(NamedTuple):
    query: Query
    columns: list[tuple[str, Relation | None]]  # Each one's name, and what it holds if it is a stored one.


@dataclass(eq=False)
class Row:
    """One mention of a table or subquery in FROM."""

    alias: str
    of: Class | None = None
    query: Query | None = None
    outputs: list[tuple[str, "OfRow"]] = field(default_factory=list)  # A subquery's columns.
    is_optional: bool = False  # It is on the right of a LEFT JOIN.
    pairs: Relation | None = None  # It is this relation's table of pairs, and stands for the value.
    copied: "OfRow | None" = None  # It is `(SELECT o.amount)`, and stands for that value of an outer row.
    thing: Class | None = None  # What a subquery's first column holds, if it is things.
    numbering: str = ""  # The name of a column that numbers its rows.

    @property
    def is_whole_table(self) -> bool:
        """Only then can a step lead to its rows from any row that they join."""
        return bool(self.of and self.of.id == self.of.base)

    def is_called(self, name: str) -> bool:
        return name_key(name) == name_key(self.alias)


@dataclass(frozen=True)
class OfRow(Value, Condition):
    row: Row
    node: Node
    # What a column holds, and its name in the source, if it is a stored one.
    relation: Relation | None = field(default=None, compare=False)
    heading: str = field(default="", compare=False)
    is_figure: bool = field(default=False, compare=False)  # It is a figure that the user has defined.
    addend: "OfRow | None" = field(default=None, compare=False)  # What such a sum adds up, if that is stored.
    defined: Defined | None = field(default=None, compare=False)  # A definition that says the same.
    # It is a row's name, which a tree says with the row itself. Different rows may have the same name.
    is_name: bool = field(default=False, compare=False)

    @property
    def is_own_column(self) -> bool:
        return bool(self.relation) and isinstance(self.node, Column) and len(self.node.path) == 1

    @property
    def is_numbering(self) -> bool:
        return bool(self.heading) and self.heading == self.row.numbering

    @property
    def is_identity(self) -> bool:
        of = self.row.of or self.row.thing
        return bool(of and self.heading == of.identity and not self.relation)

    @property
    def is_stored_identity(self) -> bool:
        stored = self.relation and self.relation.value
        return bool(self.is_own_column and stored and self.row.of and stored.column == self.row.of.identity)

    @property
    def is_always_there(self) -> bool:
        return (
            bool(self.relation and self.relation.is_total) and self.is_own_column and not self.row.is_optional
        )


def cell(row: Row, relation: Relation, path: Path = ()) -> OfRow:
    heading = relation.heading or (relation.value.column if relation.value else "")
    return OfRow(row, Column((*path, step(relation, as_value=True))), relation, "" if path else heading)


def parts(nodes: Iterable[Node | None], stop: type | tuple[type, ...] = ()) -> Iterator[Node]:
    """The nodes that speak of this SELECT's own rows: those inside a subquery or an `OfRow` do not."""
    for node in filter(None, nodes):
        yield node
        if not isinstance(node, OfRow | Query) and not isinstance(node, stop):
            yield from parts(node.children(), stop)


def cells(*nodes: Node | None) -> list[OfRow]:
    return [each for each in parts(nodes) if isinstance(each, OfRow)]


def rows_of(*nodes: Node | None) -> set[Row]:
    return {each.row for each in cells(*nodes)}


def figures(*nodes: Node | None) -> list[Node]:
    return [n for n in parts(nodes) if isinstance(n, Figure) or (isinstance(n, OfRow) and n.is_figure)]


def rewritten(node: _Node, change: Callable[[Any], Node | None]) -> _Node:
    """The node with each of its `parts` replaced, parents first, for which `change` gives something."""
    changed: Any = change(node)
    if changed is None:
        is_closed = isinstance(node, OfRow | Query)
        changed = node if is_closed else node.map_children(lambda child: rewritten(child, change))
    return changed  # type: ignore[no-any-return]


def prefixed(node: _Node, path: Path) -> _Node:
    """The same node, as said of the row at the end of the path."""
    return rewritten(node, lambda n: replace(n, path=path + n.path) if isinstance(n, _WITH_PATH) else None)


def placed(node: _Node, paths: Mapping[Row, Path]) -> _Node:
    """The finished node, once each table has its path from the source."""

    def place(each: Node) -> Node | None:
        if isinstance(each, OfRow) and each.row not in paths:
            raise SqlNotConvertedError(Cause.CORRELATION, each.row.alias)
        if not isinstance(each, OfRow):
            return None
        # These would find neighbours of their own, and not speak of the one that the rest of the query does.
        if is_many(paths[each.row]) and any(isinstance(n, Has | Only | Over) for n in parts([each.node])):
            if each.defined:
                return prefixed(each.defined, paths[each.row])
            raise SqlNotConvertedError(Cause.JOIN, each.row.alias, "Move that join into the subquery.")
        return prefixed(each.node, paths[each.row])

    return rewritten(node, place)


@dataclass
class Scope:
    names: Names
    outer: "Scope | None" = None
    rows: list[Row] = field(default_factory=list)
    aliases: dict[str, exp.Expr] = field(default_factory=dict)  # The names that SELECT gives.
    views: dict[str, Result] = field(default_factory=dict)  # The queries of WITH.
    merged: set[OfRow] = field(default_factory=set)  # The second column of each USING, which the first hides.

    def inner(self) -> "Scope":
        return Scope(self.names, self, views=dict(self.views))

    def find(self, column: exp.Column) -> OfRow | None:
        *qualifiers, name = (part.name for part in column.parts)
        found = [each for row in self.rows if (each := self._qualified(row, qualifiers, name, True))]
        if not qualifiers:
            found = [each for each in found if each not in self.merged]
        if len(found) > 1:
            raise SqlNotConvertedError(Cause.AMBIGUOUS, column, "Put its table's name before it.")
        if not found and self.outer and (outer := self.outer.find(column)):
            return outer
        found = found or [
            each for row in self.rows if (each := self._qualified(row, qualifiers, name, False))
        ]
        return found[0] if len(found) == 1 else None

    def unknown(self, column: exp.Expr) -> SqlNotConvertedError:
        known = [name for row in self.rows for name, _ in self.columns(row)]
        for row in self.rows:
            for reference in self.names.references(row.of) if row.of else ():
                target = self.names.target(reference)
                if found := named(column.name, self.names.columns(target)):
                    known.append(f"{reference.heading or target.table.name}.{found.heading}")
                    return SqlNotConvertedError(Cause.UNKNOWN_COLUMN, column, f"Did you mean {known[-1]}?")
        return SqlNotConvertedError(Cause.UNKNOWN_COLUMN, column, suggestion(column.name, known))

    def columns(self, row: Row) -> list[tuple[str, OfRow]]:
        """What `*` stands for: the source's own columns."""
        if not row.of:
            return row.outputs
        defined = dict(self.names.definitions(row.of))
        own = (
            (name, each) for name, each in self.names.columns(row.of) if each.heading and name not in defined
        )
        return [(name, cell(row, each)) for name, each in own]

    def in_row(self, row: Row, name: str) -> OfRow | None:
        if name == row.numbering:
            return OfRow(row, Unfinished(Text(name)), heading=name)
        return self._in_class(row, row.of, (), name) if row.of else named(name, row.outputs)

    def _qualified(self, row: Row, qualifiers: list[str], name: str, is_of_table: bool) -> OfRow | None:
        """A qualifier is the table's name, or else a reference to follow, as in `customer.country`."""
        if qualifiers and row.is_called(qualifiers[0]):
            qualifiers = qualifiers[1:]
        elif qualifiers and is_of_table:
            return None
        if not qualifiers or not row.of:
            return None if qualifiers else self.in_row(row, name)
        of, path = row.of, Path()
        for qualifier in qualifiers:
            references = self.names.references(of)
            reference = named(qualifier, ((each.heading, each) for each in references))
            reference = reference or named(qualifier, ((each.label, each) for each in references))
            reference = reference or named(
                qualifier, ((self.names.target(r).table.name, r) for r in references)
            )
            if not reference:
                return None
            of, path = self.names.target(reference), (*path, step(reference))
        return self._in_class(row, of, path, name)

    def _in_class(self, row: Row, of: Class, path: Path, name: str) -> OfRow | None:
        relation = named(name, self.names.columns(of))
        column = cell(row, relation, path) if relation else None
        if definition := named(name, self.names.definitions(of)):
            defined = Defined(Term(definition.id), path)
            return OfRow(row, defined, is_figure=self.names.holds_figure(defined), addend=column)
        if column:
            return column
        # The columns that the store adds: a value as written, a row's identity, and the row referred to.
        for _, relation in self.names.columns(of):
            if relation.value and relation.value.written == name:
                return cell(row, relation, path)
        if name == of.identity:
            return OfRow(row, Column(path), heading=name)
        for reference in self.names.references(of):
            if [near for near, _ in reference.on] == [name]:
                return OfRow(row, Column((*path, step(reference))), heading=name)
        if (name,) == of.names:
            return OfRow(row, Column(path), is_name=True)
        if name in self.names.joining_or_naming(of):
            return OfRow(row, Unfinished(Text(name)), heading=name)
        return None
