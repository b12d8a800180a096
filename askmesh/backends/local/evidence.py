"""The facts behind a query's answers. `askmesh.backends.evidence` says what each function gives."""

import numpy as np

from askmesh.backends.evidence import IS_A, Statement
from askmesh.backends.ids import Ids, distinct
from askmesh.backends.local.executor import apply, is_hub, measured_ends
from askmesh.backends.local.moves import (
    Compare,
    Extreme,
    Follow,
    Linked,
    Members,
    Move,
    Path,
    Query,
    Result,
    Total,
    reverse,
)
from askmesh.backends.local.snapshot import Snapshot
from askmesh.v1.common_pb2 import Coverage

_FACTS_PER_MEASURE = 5


class _Crossing:
    """One way back over a step, from each node that it reaches."""

    def __init__(self, graph: Snapshot, nodes: Ids, step: int) -> None:
        self._graph, self._nodes, self._step = graph, nodes, step
        self._edges, self._owners = graph.edges(nodes, step)
        self.reached = graph.targets[self._edges]
        self._order = self.reached.argsort(kind="stable") if len(nodes) > 1 else None

    def back_from(self, nodes: list[int], found: list[list[Statement]]) -> list[int]:
        """The node that each was reached from. The fact is put first among those `found` for it."""
        places = self.reached.searchsorted(np.array(nodes, self.reached.dtype), sorter=self._order)
        if self._order is not None:
            places = self._order[places]
        origins: list[int] = self._nodes[self._owners[places]].tolist()
        subjects, objects = (nodes, origins) if self._step & 1 else (origins, nodes)
        sources = self._graph.edge_sources[self._edges[places]].tolist()
        for facts, subject, target, source in zip(found, subjects, objects, sources, strict=True):
            facts.insert(0, Statement(subject, self._step >> 1, target, source))
        return origins


class _Trail:
    """The same along a whole path."""

    def __init__(self, graph: Snapshot, nodes: Ids, path: Path, where: Move | None = None) -> None:
        self._crossings = []
        for step in path:
            self._crossings.append(crossing := _Crossing(graph, nodes, step))
            nodes = distinct(crossing.reached)
            nodes, where = apply(graph, nodes, where) if where else nodes, None
        self.ends = nodes

    def facts_to(self, ends: list[int]) -> list[list[Statement]]:
        found: list[list[Statement]] = [[] for _ in ends]
        for crossing in reversed(self._crossings):
            ends = crossing.back_from(ends, found)
        return found


def chains(graph: Snapshot, query: Query, result: Result, nodes: list[int]) -> list[list[Statement]]:
    found: list[list[Statement]] = [[] for _ in nodes]
    for index in reversed(range(1, len(query))):
        move = query[index]
        if isinstance(move, Follow):
            nodes = _Crossing(graph, result.sets[index - 1], move.step).back_from(nodes, found)
        elif isinstance(move, Linked) and move.nodes and not move.negated:
            for facts, links in zip(found, _links(graph, nodes, move), strict=True):
                facts[:0] = links
        elif isinstance(move, Linked | Compare | Extreme | Total) and move.path:
            for row, node in enumerate(nodes):
                found[row][:0] = _tested_facts(graph, node, move)
    if isinstance(start := query[0], Members):
        return [
            facts or _membership(graph, node, start.type) for facts, node in zip(found, nodes, strict=True)
        ]
    return found


def _links(graph: Snapshot, nodes: list[int], move: Linked) -> list[list[Statement]]:
    """For each node, the facts that tie it to one of the named ones."""
    if not is_hub(graph, move, len(nodes)):
        trail = _Trail(graph, np.array(move.nodes), reverse(move.path))
        return [facts[::-1] for facts in trail.facts_to(nodes)]
    trails = (_Trail(graph, np.array([node]), move.path) for node in nodes)
    return [trail.facts_to([next(end for end in move.nodes if end in trail.ends)])[0] for trail in trails]


def _membership(graph: Snapshot, node: int, node_type: int) -> list[Statement]:
    """A type has no source of its own, so this cites that of the node's first fact."""
    first, end = graph.edge_offsets[graph.group_offsets[node : node + 2]]
    return [Statement(node, IS_A, node_type, int(graph.edge_sources[first]))] if first < end else []


def _tested_facts(graph: Snapshot, node: int, move: Linked | Compare | Extreme | Total) -> list[Statement]:
    facts = _facts_along(graph, node, move.path, getattr(move, "where", None))
    if isinstance(move, Compare) and move.own is not None:
        facts += _facts_along(graph, node, (move.own,))
    return facts


def _facts_along(graph: Snapshot, node: int, path: Path, where: Move | None = None) -> list[Statement]:
    trail = _Trail(graph, np.array([node]), path, where)
    ends = trail.ends[:_FACTS_PER_MEASURE].tolist()
    return list(dict.fromkeys(fact for facts in trail.facts_to(ends) for fact in facts))


def deciding_facts(graph: Snapshot, query: Query, result: Result, most: int) -> list[list[Statement]]:
    standing = max(index for index, nodes in enumerate(result.sets) if len(nodes) or not index)
    nodes = result.sets[standing][:most].tolist()
    found = chains(graph, query[: standing + 1], result, nodes)
    failed = query[standing + 1] if standing + 1 < len(query) else None
    if isinstance(failed, Linked | Compare):
        found = [facts + _tested_facts(graph, node, failed) for facts, node in zip(found, nodes, strict=True)]
    return [facts for facts in found if facts]


def coverage(graph: Snapshot, query: Query, result: Result, shown: list[list[Statement]]) -> Coverage | None:
    if not isinstance(total := query[-1], Total):
        return None
    if not total.path:
        return Coverage(rows=result.nodes.size, sample=len(shown) < result.nodes.size)
    rows = len(measured_ends(graph, result.nodes, total.path)[0])
    values = sum(fact.relation == total.path[-1] >> 1 for facts in shown for fact in set(facts))
    return Coverage(rows=rows, sample=values < rows)
