"""A compiled graph, read-only: SQLite for texts, memory-mapped arrays for walking.

Only this package and the importer may use it. Everything else asks a `Graph` or a `Backend`.

graph.sqlite
    nodes(node PRIMARY KEY, id indexed, name)      name is '' for a mediator, the stored text for a value
    relations(relation PRIMARY KEY, id, label, owner, synonyms)
    types(type PRIMARY KEY, id, label, synonyms)   synonyms are JSON lists
    sources(source PRIMARY KEY, name)
    currencies(currency PRIMARY KEY, name)
    names(rank PRIMARY KEY, key indexed, node, form)   best-connected nodes first
    name_words                                     FTS5 over names.key, with rank as its rowid
    words(length, word)                            every word of the keys, for typos

A node's edges, in both directions, are grouped by step. Groups are sorted by node and step,
and a group's targets are sorted and distinct.
"""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askmesh.backends.elements import NO_TYPE, Kind, Node, NodeType, Relation
from askmesh.backends.ids import Ids, among, distinct, spread
from askmesh.backends.local.sqlite_file import SqliteFile

_FEW_NODES = 12
_MANY_NODES = 1000


class Snapshot(SqliteFile):
    def __init__(self, folder: Path) -> None:
        def mapped(name: str) -> NDArray[Any]:
            # A plain view indexes several times faster than the memmap subclass.
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        def if_needed(name: str) -> NDArray[Any] | None:
            return mapped(name) if (folder / f"{name}.npy").exists() else None

        self.kinds: NDArray[np.uint8] = mapped("kinds")
        # A number itself, a boolean as 0 or 1, or a date as written: yyyymmdd (00 where unknown), with the
        # time of day as the fraction. Else NaN.
        self.magnitudes: NDArray[np.float64] = mapped("magnitudes")
        # The same with every time in UTC, for putting values in order. It is stored only if it differs.
        in_utc = if_needed("utc_magnitudes")
        self.utc_magnitudes: NDArray[np.float64] = self.magnitudes if in_utc is None else in_utc
        # Each amount's place in `currencies`, from 1. Both are stored only if a relation mixes currencies.
        self.node_currencies: Ids | None = if_needed("node_currencies")
        self.node_types: Ids = mapped("node_types")  # The most telling type, or NO_TYPE.
        self.group_offsets: Ids = mapped("group_offsets")
        self.group_steps: Ids = mapped("group_steps")
        self.edge_offsets: Ids = mapped("edge_offsets")
        self.targets: Ids = mapped("targets")
        self.edge_sources: Ids = mapped("edge_sources")
        self.member_offsets: Ids = mapped("member_offsets")
        self.type_members: Ids = mapped("type_members")  # Sorted; subclasses' members included.
        # For single look-ups, which cost a tenth as much here as through numpy.
        self._adjacency = self.group_offsets.data, self.group_steps.data, self.edge_offsets.data
        super().__init__(folder / "graph.sqlite")
        self.relations = [
            Relation(key, label, owner, tuple(json.loads(synonyms)))
            for key, label, owner, synonyms in self.rows(
                "SELECT id, label, owner, synonyms FROM relations ORDER BY relation"
            )
        ]
        self.types = [
            NodeType(key, label, tuple(json.loads(synonyms)))
            for key, label, synonyms in self.rows("SELECT id, label, synonyms FROM types ORDER BY type")
        ]
        self.sources = [name for (name,) in self.rows("SELECT name FROM sources ORDER BY source")]
        mixed = (
            [] if self.node_currencies is None else self.rows("SELECT name FROM currencies ORDER BY currency")
        )
        self.currencies: list[str] = [name for (name,) in mixed]

    @cached_property
    def usual_ends(self) -> Ids:
        """For each step, one node that it leads to."""
        ends = np.zeros(2 * len(self.relations), dtype=self.targets.dtype)
        ends[self.group_steps] = self.targets[self.edge_offsets[:-1]]
        return ends

    def describe(self, nodes: Iterable[int]) -> dict[int, Node]:
        rows = self.select("SELECT node, id, name FROM nodes WHERE node IN {}", [int(node) for node in nodes])
        return {node: Node(key, name) for node, key, name in rows}

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        return dict(self.select("SELECT id, node FROM nodes WHERE id IN {}", ids))

    def type_name(self, node: int) -> str:
        node_type = self.node_types.item(node)
        return "" if node_type == NO_TYPE else self.types[node_type].label

    def members(self, node_type: int) -> Ids:
        return self.type_members[self.member_offsets[node_type] : self.member_offsets[node_type + 1]]

    def broader_types(self, node_type: int) -> list[int]:
        """The other types that all of this one's members have, narrowest first."""
        if node_type == NO_TYPE or not len(members := self.members(node_type)):
            return []
        holders = (
            self.member_offsets.searchsorted(np.flatnonzero(self.type_members == members[0]), "right") - 1
        )
        broader = [t for t in holders.tolist() if t != node_type and among(members, self.members(t)).all()]
        return sorted(broader, key=lambda other: len(self.members(other)))

    def degrees(self, nodes: Ids) -> Ids:
        return self.edge_offsets[self.group_offsets[nodes + 1]] - self.edge_offsets[self.group_offsets[nodes]]

    def groups(self, nodes: Ids) -> tuple[Ids, Ids]:
        """The groups of all these nodes, and for each the position of its node in `nodes`."""
        return spread(self.group_offsets[nodes], self.group_offsets[nodes + 1])

    def edges(self, nodes: Ids, step: int) -> tuple[Ids, Ids]:
        """The edges that leave these nodes by `step`, and for each the position of its node."""
        if 0 < len(nodes) <= _FEW_NODES:
            starts, ends = np.array([self._edge_range(node, step) for node in nodes.tolist()]).T
            return spread(starts, ends)
        if len(nodes) > max(len(self.kinds) // 20, _MANY_NODES):
            # For this many, one pass over all the groups is quicker than listing each node's.
            groups = np.flatnonzero(self.group_steps == step).astype(self.group_offsets.dtype)
            by_node = np.full(len(self.kinds), -1, groups.dtype)
            by_node[self.group_offsets.searchsorted(groups, "right") - 1] = groups
            owners = np.flatnonzero(by_node[nodes] >= 0)
            groups = by_node[nodes[owners]]
        else:
            groups, owners = self.groups(nodes)
            wanted = self.group_steps[groups] == step
            groups, owners = groups[wanted], owners[wanted]
        edges, origins = spread(self.edge_offsets[groups], self.edge_offsets[groups + 1])
        return edges, owners[origins]

    def neighbours(self, nodes: Ids, step: int) -> Ids:
        if len(nodes) == 1:
            return self.ends(nodes.item(), step)
        return distinct(self.targets[self.edges(nodes, step)[0]])

    def ends(self, node: int, step: int) -> Ids:
        return self.targets[slice(*self._edge_range(node, step))]

    def steps(self, node: int) -> list[int]:
        group_offsets, group_steps, _ = self._adjacency
        return group_steps[group_offsets[node] : group_offsets[node + 1]].tolist()

    def _edge_range(self, node: int, step: int) -> tuple[int, int]:
        group_offsets, group_steps, edge_offsets = self._adjacency
        last = group_offsets[node + 1]
        group = bisect_left(group_steps, step, group_offsets[node], last)
        if group == last or group_steps[group] != step:
            return 0, 0
        return edge_offsets[group], edge_offsets[group + 1]

    def are_mediators(self, nodes: Ids) -> NDArray[np.bool_]:
        # A plain int, since numpy takes several times as long to compare with an enum.
        found: NDArray[np.bool_] = self.kinds[nodes] == int(Kind.MEDIATOR)
        return found
