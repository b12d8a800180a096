"""What explains an answer without having been asked for: its figure in a ranking, or how namesakes differ."""

from collections.abc import Iterator, Mapping

import numpy as np

from askmesh.backends.elements import Kind
from askmesh.backends.evidence import Ranked
from askmesh.backends.ids import Ids, among
from askmesh.backends.local.executor import figure_text, measured_ends, measures
from askmesh.backends.local.moves import Extreme, Follow, Measure, Query, Result
from askmesh.backends.local.snapshot import Snapshot

# A thing says most to a person, and a key of digits least.
_TELLING_KINDS = (Kind.ENTITY, Kind.DATE, Kind.TEXT, Kind.NUMBER)
_MOST_STEPS = 40


def in_rank_order(graph: Snapshot, query: Query, result: Result, most: int) -> list[Ranked]:
    index, move = next((i, m) for i, m in reversed(list(enumerate(query))) if isinstance(m, Extreme))
    ranked = result.sets[index]
    if move.measure is Measure.VALUE:
        origins, ends = measured_ends(graph, ranked, move.path, move.where)
        values = graph.utc_magnitudes[ends]
    else:
        origins, values = measures(graph, ranked, move.path, move.measure, move.where)
    # Each entry is a node and one of its values. Among equals the best known comes first.
    entries = np.lexsort((-graph.degrees(ranked[origins]), -values if move.highest else values))
    nodes, owner = ranked[origins[entries]], ""
    for later in query[index + 1 :]:
        if isinstance(later, Follow):
            owner = graph.type_name(ranked.item(0))
            edges, starts = graph.edges(nodes, later.step)
            order = starts.argsort(kind="stable")
            nodes, entries = graph.targets[edges[order]], entries[starts[order]]
        first = _first_of_each(nodes)
        nodes, entries = nodes[first], entries[first]
    kept = _first_of_each(nodes)
    kept = kept[among(nodes[kept], result.nodes) & ~graph.are_mediators(nodes[kept])][:most]
    if move.measure is Measure.VALUE:
        described = graph.describe(shown := ends[entries[kept]].tolist())
        figures = [
            "" if end == node else described[end].name for end, node in zip(shown, nodes[kept], strict=True)
        ]
    else:
        figures = list(map(figure_text, values[entries[kept]].tolist()))
    return [Ranked(node, text, owner) for node, text in zip(nodes[kept].tolist(), figures, strict=True)]


def _first_of_each(nodes: Ids) -> Ids:
    return np.sort(np.unique(nodes, return_index=True)[1])


def telling_apart(graph: Snapshot, names: Mapping[int, str]) -> dict[int, tuple[str, str]]:
    by_name: dict[str, list[int]] = {}
    for node, name in names.items():
        if graph.kinds.item(node) == Kind.ENTITY:
            by_name.setdefault(name.casefold(), []).append(node)
    nodes = [node for alike in by_name.values() if alike[1:] for node in alike]
    for heading, values in _marks(graph, nodes) if nodes else ():
        marked = {(names[node].casefold(), value) for node, value in zip(nodes, values, strict=True)}
        if all(values) and len(marked) == len(nodes):
            return {node: (heading, value) for node, value in zip(nodes, values, strict=True)}
    return {}


def _marks(graph: Snapshot, nodes: list[int]) -> Iterator[tuple[str, list[str]]]:
    """What each of the nodes has one of, the most telling first. Their ids always differ, and come last."""
    yield "type", [graph.type_name(node) for node in nodes]
    ids = np.array(nodes)
    steps = graph.group_steps[graph.groups(ids[:1])[0]]
    found = []
    for step in steps[steps % 2 == 0][:_MOST_STEPS].tolist():
        edges, owners = graph.edges(ids, step)
        ends = graph.targets[edges]
        if (
            np.array_equal(owners, np.arange(len(ids)))
            and (kind := graph.kinds.item(ends[0])) in _TELLING_KINDS
        ):
            found.append((_TELLING_KINDS.index(kind), step, ends.tolist()))
    for _, step, targets in sorted(found):
        described = graph.describe(targets)
        yield graph.relations[step >> 1].label, [described[end].name for end in targets]
    described = graph.describe(nodes)
    yield "id", [described[node].id for node in nodes]
