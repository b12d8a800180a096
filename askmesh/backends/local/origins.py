"""The files that a query's rows come from."""

from collections.abc import Iterator

import numpy as np

from askmesh.backends.local.snapshot import Snapshot
from askmesh.catalog.schema import Catalog
from askmesh.catalog.tables import StoredTables
from askmesh.query.nodes import Defined, Members, Query, Step, Stored
from askmesh.query.tree import Node


class Origins:
    def __init__(self, graph: Snapshot, catalog: Catalog, stored: StoredTables) -> None:
        self._graph, self._catalog, self._names = graph, catalog, stored.sources
        tables = [table for table in stored.tables if not table.is_graph]
        self._of_class = {key: table.sources for table in tables for key in (table.type, table.name)}
        self._numbers = {graph.relations[each.number].id: each.number for each in stored.graph}
        self._of_graph = set(range(len(self._names))).difference(*self._of_class.values())
        self._of_relation: dict[int, list[int]] = {}

    def of(self, query: Query) -> list[str]:
        """Those of the query's source come first."""
        found: list[int] = []
        for node in self._walk(query):
            if isinstance(node, Members):
                found += self._of_class.get(node.of.id, ())
            elif isinstance(node, Step | Stored) and node.relation.id in self._numbers:
                found += self._stating(self._numbers[node.relation.id])
            elif isinstance(node, Step | Stored):
                relation = self._catalog.relations[node.relation.id]
                found += [*self._of_class.get(relation.owner, ()), *self._of_class.get(relation.target, ())]
        # No file is recorded for a thing of a graph, but only for its facts.
        return [self._names[number] for number in dict.fromkeys(found or sorted(self._of_graph))]

    def _walk(self, tree: Node) -> Iterator[Node]:
        for node in tree.walk():
            yield node
            if isinstance(node, Defined):
                yield from self._walk(self._catalog.definitions[node.definition.id].body)

    def _stating(self, relation: int) -> list[int]:
        """The files that have facts of this relation. It takes a pass over the edges, so it is kept."""
        if relation not in self._of_relation:
            graph = self._graph
            is_own = (graph.group_steps == 2 * relation).repeat(np.diff(graph.edge_offsets))
            self._of_relation[relation] = np.unique(graph.edge_sources[is_own]).tolist()
        return self._of_relation[relation]
