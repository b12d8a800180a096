"""Finds the graph's steps and nodes in the catalog. The graph is a view of the rows, so they can differ."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path as Folder

import numpy as np

from askmesh.backends.base import Thing
from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.ids import Ids
from askmesh.backends.local import moves
from askmesh.backends.local.catalog import node_relation
from askmesh.backends.local.snapshot import Snapshot
from askmesh.catalog.schema import Catalog, ValueKind
from askmesh.catalog.tables import NODE_ROWS_FILE, ROW, StoredTables
from askmesh.query.nodes import Path, Step, Term, Things


class Paths:
    """A class here is a base class, or '' for values."""

    def __init__(self, graph: Snapshot, catalog: Catalog, stored: StoredTables, folder: Folder) -> None:
        self._graph, self._catalog = graph, catalog
        tables = [table for table in stored.tables if not table.is_graph]
        self._tables = {key: table for table in tables for key in (table.name, table.type)}
        self._pairs = {table.pair[0]: table.pair[1:] for table in tables if table.pair}
        # Where the graph has one node for rows of two classes: the relation from the one to the other.
        self._owners = {table.type: table.owner for table in tables if table.owner}
        self._same_node = {
            table.type: node_relation(table) for table in tables if table.has_nodes
        } | self._owners
        self._graph_base = next(
            (each.base for key, each in catalog.classes.items() if key not in self._tables), ""
        )
        # References that hold their target's name, which is an answer even where that row is missing.
        self._by_name = {
            reference.relation
            for table in tables
            for reference in table.references
            if not reference.is_total and reference.targets and reference.table in self._tables
            if reference.targets == self._tables[reference.table].names
        }
        file = folder / NODE_ROWS_FILE
        self._node_rows = np.load(file, mmap_mode="r") if file.exists() else np.zeros(0, np.int32)
        self._row_nodes: dict[str, Ids] = {}

    def base_of(self, key: str) -> str:
        return self._catalog.classes[key].base

    def steps(self, start: str, path: moves.Path) -> tuple[Path, str]:
        """The same way in the catalog's relations, and the class that it ends at."""
        steps: Path = ()
        for number in path:
            key = self._graph.relations[number >> 1].id
            own = [Step(Term(key))]
            if pair := self._pairs.get(key):
                own = [Step(Term(pair[0]), backward=True), Step(Term(pair[1]))]
            for step in (
                [replace(each, backward=not each.backward) for each in own[::-1]] if number & 1 else own
            ):
                relation = self._catalog.relations[step.relation.id]
                near, far = (
                    (relation.target, relation.owner) if step.backward else (relation.owner, relation.target)
                )
                # A step back from a text along a reference looks for that text.
                is_text = step.backward and not start and bool(near) and relation.value is not None
                steps += (*self.between(start, near), replace(step, as_value=True) if is_text else step)
                start = far
        return steps, start

    def between(self, one: str, other: str) -> Path:
        """From a row to the row of another class that shares its node."""
        if one == other or not one or not other:
            return ()
        up, down = self._way_up(one, self._same_node), self._way_up(other, self._same_node)
        while up and down and up[-1] == down[-1]:
            up, down = up[:-1], down[:-1]
        return (*up, *(replace(step, backward=True) for step in reversed(down)))

    def to_shown(self, path: Path, reached: str) -> Path:
        """The path to what is shown of its end. A row of details goes by its owner's name."""
        path += self._way_up(reached, self._owners)
        if path and not path[-1].backward and path[-1].relation.id in self._by_name:
            return *path[:-1], replace(path[-1], as_value=True)
        return path

    def _way_up(self, key: str, links: dict[str, str]) -> Path:
        if key not in links:
            return ()
        return Step(Term(links[key])), *self._way_up(self._catalog.relations[links[key]].target, links)

    def kind(self, path: Path) -> ValueKind:
        return ValueKind.THING if path[-1].backward else self._catalog.relations[path[-1].relation.id].kind

    def last_many(self, path: Path) -> int | None:
        """The place of the last step that can lead to several."""
        for place, step in reversed(list(enumerate(path))):
            relation = self._catalog.relations[step.relation.id]
            if relation.is_many_back if step.backward else relation.is_many:
                return place
        return None

    def table_owning(self, step: Step) -> str:
        owner = self._catalog.relations[step.relation.id].owner
        return owner if owner in self._tables else ""

    def as_texts(self, nodes: Sequence[int]) -> tuple[str, tuple[str, ...]] | None:
        """The relation and the texts of values, or of references to rows that are missing."""
        graph = self._graph
        is_value, node_type = graph.kinds.item(nodes[0]) >= Kind.TEXT, graph.node_types.item(nodes[0])
        lacking = "" if node_type == NO_TYPE else graph.types[node_type].id.removeprefix("not in ")
        is_lost = lacking in self._tables and lacking != graph.types[node_type].id
        if not is_value and not is_lost:
            return None
        key = graph.relations[graph.group_steps.item(graph.group_offsets[nodes[0]]) >> 1].id
        described = graph.describe(nodes).values()
        texts = (node.name if is_value else node.id.removeprefix(f"{lacking}/") for node in described)
        return self._pairs.get(key, (key,))[-1], tuple(texts)

    def as_things(self, nodes: Sequence[int]) -> tuple[str, Things]:
        described = self._graph.describe(nodes)
        things = Things(tuple(Term(*described[node]) for node in nodes))
        return self.thing(nodes[0], *described[nodes[0]]).of, things

    def thing(self, node: int, key: str, name: str) -> Thing:
        node_type = self._graph.node_types.item(node)
        prefix, _, _ = key.rpartition("/")
        table = self._tables.get("" if node_type == NO_TYPE else self._graph.types[node_type].id)
        while not table and prefix:  # A graph's facts may have given the row another type.
            table, prefix = self._tables.get(prefix), prefix.rpartition("/")[0]
            table = table if table and table.has_nodes else None
        if not table or not key.startswith(f"{table.name}/"):
            return Thing(name, self._graph_base, node)
        own = self._graph.types[node_type].id if table.series else table.type
        if table.identity == ROW:
            return Thing(name, own, int(self._node_rows[node]))
        value = key.removeprefix(f"{table.name}/")
        is_number = any(column.name == table.identity and column.type == "BIGINT" for column in table.columns)
        return Thing(name, own, int(value) if is_number else value)

    def terms(self, things: Sequence[Thing]) -> list[Term]:
        """The other way: from things to their ids."""
        keys = [self._key(thing) for thing in things]
        found = self._graph.find([key for key in keys if isinstance(key, str)])
        nodes = [found.get(key, -1) if isinstance(key, str) else key for key in keys]
        described = self._graph.describe(nodes)
        terms = []
        for thing, node in zip(things, nodes, strict=True):
            of = self._catalog.classes[thing.of]
            place = f"#{thing.identity}" if of.identity == ROW else thing.identity
            key, name = described.get(node, (f"{of.table.name}/{place}", ""))
            terms.append(Term(key, name or f"{of.label} {place}" * (thing.of in self._tables)))
        return terms

    def _key(self, thing: Thing) -> str | int:
        """Its id if its identity tells that, or else its node, which is -1 if it has none."""
        table = self._tables.get(thing.of)
        if not table:
            return int(thing.identity)
        if self._catalog.classes[thing.of].identity != ROW:
            return f"{table.name}/{thing.identity}"
        if thing.of not in self._row_nodes:
            by_row = np.full(table.rows + 1, -1, np.int32)
            for number, each in enumerate(self._graph.types):
                if each.id == thing.of and not table.owner:
                    nodes = self._graph.members(number)
                    nodes = nodes[nodes < len(self._node_rows)]
                    by_row[self._node_rows[nodes]] = nodes
            self._row_nodes[thing.of] = by_row
        return int(self._row_nodes[thing.of][int(thing.identity)])
