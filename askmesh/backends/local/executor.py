"""Runs queries. Every result is exact: nothing here samples or cuts."""

import numpy as np
from numpy.typing import NDArray

from askmesh.backends.elements import Kind
from askmesh.backends.ids import NOTHING, Ids, among, distinct
from askmesh.backends.local.moves import (
    Comparator,
    Compare,
    Exists,
    Extreme,
    Follow,
    Linked,
    Measure,
    Members,
    Move,
    Path,
    Query,
    Result,
    Start,
    Total,
    reverse,
)
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.local.times import Numbers, as_exact_as, has_times

_HUB_EDGES_PER_NODE = 500


def execute(graph: Snapshot, query: Query, done: Result | None = None) -> Result:
    """Run a query, going on from the result of a prefix of it if one is given."""
    sets = list(done.sets) if done else []
    computed = done.computed if done else None
    for index in range(len(sets), len(query)):
        move = query[index]
        if isinstance(move, Total):
            nodes, computed = _total(graph, sets[-1], move)
        elif isinstance(move, Exists):
            nodes, computed = sets[-1], "yes" if len(sets[-1]) else "no"
        else:
            nodes = apply(graph, sets[-1] if sets else None, move)
            if _returns_to_start(graph, query, sets):
                nodes = nodes[~among(nodes, sets[0])]
        sets.append(nodes)
    return Result(tuple(sets), computed)


def _returns_to_start(graph: Snapshot, query: Query, sets: list[Ids]) -> bool:
    """Whether this move doubles back, so that the start must go: nobody is their own colleague."""
    index = len(sets)
    if index < 2 or not isinstance(query[index], Follow) or not isinstance(query[0], Start):
        return False
    steps = [move.step for move in query[: index + 1] if isinstance(move, Follow)]
    return len(steps) == 2 and (steps[1] == steps[0] ^ 1 or any(graph.are_mediators(sets[-1][:1])))


def walk(graph: Snapshot, nodes: Ids, path: Path, where: Move | None = None) -> tuple[Ids, Ids]:
    """Pairs of a position in `nodes` and a node at the path's end.

    Pairs are distinct before the last step only, so that a sum counts equal values once per fact.
    """
    origins: Ids = np.arange(len(nodes))
    for index, step in enumerate(path):
        if index > 1:
            origins, nodes = _distinct(graph, origins, nodes)
        edges, owners = graph.edges(nodes, step)
        origins, nodes = origins[owners], graph.targets[edges]
        if where and not index:
            passed = among(nodes, apply(graph, distinct(nodes), where))
            origins, nodes = origins[passed], nodes[passed]
    return origins, nodes


def measures(
    graph: Snapshot, nodes: Ids, path: Path, measure: Measure, where: Move | None = None
) -> tuple[Ids, Numbers]:
    """Pairs of a position in `nodes` and a number. A node with no value has no pair, but a count of 0."""
    if measure is Measure.COUNT:
        counted = _distinct(graph, *walk(graph, nodes, path, where))[0]
        return np.arange(len(nodes)), np.bincount(counted, minlength=len(nodes)).astype(np.float64)
    origins, ends = measured_ends(graph, nodes, path, where)
    values = graph.utc_magnitudes[ends]
    if measure is Measure.VALUE:
        return origins, values
    present, groups, counts = np.unique(origins, return_inverse=True, return_counts=True)
    sums = np.bincount(groups, values).astype(np.float64)
    return present, sums if measure is Measure.SUM else sums / counts


def measured_ends(graph: Snapshot, nodes: Ids, path: Path, where: Move | None = None) -> tuple[Ids, Ids]:
    """As `walk`, but only to the ends that have a magnitude."""
    origins, ends = walk(graph, nodes, path, where)
    known = ~np.isnan(graph.magnitudes[ends])
    return origins[known], ends[known]


def _distinct(graph: Snapshot, origins: Ids, nodes: Ids) -> tuple[Ids, Ids]:
    return np.divmod(distinct(origins.astype(np.int64) * len(graph.kinds) + nodes), len(graph.kinds))


def apply(graph: Snapshot, nodes: Ids | None, move: Move) -> Ids:
    match move:
        case Start():
            return np.array(sorted(set(move.nodes)), graph.targets.dtype)
        case Members() if nodes is None:
            return graph.members(move.type)
        case _ if nodes is None:
            raise ValueError("a query begins with Start or Members")
        case Members():
            return nodes[among(nodes, graph.members(move.type))]
        case Follow():
            return graph.neighbours(nodes, move.step)
        case Linked():
            return nodes[_linked(graph, nodes, move) ^ move.negated]
        case Compare():
            return nodes[_compared(graph, nodes, move) ^ move.negated]
        case Extreme():
            return _extreme(graph, nodes, move)
    raise ValueError(f"cannot apply {move}")


def _mask(size: int, positions: Ids) -> NDArray[np.bool_]:
    mask = np.zeros(size, dtype=np.bool_)
    mask[positions] = True
    return mask


def is_hub(graph: Snapshot, move: Linked, tested: int) -> bool:
    """Whether the named end has so many edges that it is quicker to walk from the nodes being tested."""
    return bool(graph.degrees(np.array(move.nodes)).sum() > _HUB_EDGES_PER_NODE * tested)


def _linked(graph: Snapshot, nodes: Ids, move: Linked) -> NDArray[np.bool_]:
    if not move.nodes:
        origins, ends = walk(graph, nodes, move.path)
        return _mask(len(nodes), origins[graph.magnitudes[ends] != 0])
    reached = distinct(np.array(move.nodes))
    if is_hub(graph, move, len(nodes)):
        origins, ends = walk(graph, nodes, move.path)
        return _mask(len(nodes), origins[among(ends, reached)])
    for step in reverse(move.path):
        reached = graph.neighbours(reached, step)
    return among(nodes, reached)


def _compared(graph: Snapshot, nodes: Ids, move: Compare) -> NDArray[np.bool_]:
    origins, values, bounds = _sides(graph, nodes, move)
    low: Numbers | float = move.low
    high: Numbers | float = move.high
    if bounds and move.rival is not None:
        low, high = _ranges(1, *bounds)
    elif bounds:
        low, high = _ranges(len(nodes), *bounds)[:, origins]
    passed = {
        Comparator.WITHIN: (values >= low) & (values <= high),
        Comparator.ABOVE: values > high,
        Comparator.BELOW: values < low,
        Comparator.AT_LEAST: values >= low,
        Comparator.AT_MOST: values <= high,
    }[move.comparator]
    return _mask(len(nodes), origins[passed])


def _sides(graph: Snapshot, nodes: Ids, move: Compare) -> tuple[Ids, Numbers, tuple[Ids, Numbers] | None]:
    """The nodes' measures, then the rival's or their own other values, on a scale that they share."""
    rival = None if move.rival is None else (np.array([move.rival]), move.path)
    other = rival if move.own is None else (nodes, (move.own,))
    if move.measure is not Measure.VALUE:
        theirs = (
            measures(graph, other[0], other[1], move.measure if rival else Measure.VALUE) if other else None
        )
        return *measures(graph, nodes, move.path, move.measure), theirs
    origins, ends = measured_ends(graph, nodes, move.path)
    values, are_dates = graph.magnitudes[ends], len(ends) and graph.kinds.item(ends[0]) == Kind.DATE
    if not other:
        # A question's day or hour is that of the place, whatever the zone.
        return origins, as_exact_as(values, move.high) if are_dates else values, None
    owners, other_ends = measured_ends(graph, *other)
    bounds = graph.magnitudes[other_ends]
    if are_dates and (rival or (has_times(values) and has_times(bounds))):
        values, bounds = graph.utc_magnitudes[ends], graph.utc_magnitudes[other_ends]
    elif are_dates:  # What is sent at noon on the day that it is due is not late.
        values, bounds = np.floor(values), np.floor(bounds)
    return origins, values, (owners, bounds)


def _ranges(size: int, origins: Ids, values: Numbers) -> Numbers:
    """Each origin's least and greatest value, as two rows; NaN, which passes no test, if it has none."""
    ranges = np.full((2, size), np.nan)
    np.fmin.at(ranges[0], origins, values)
    np.fmax.at(ranges[1], origins, values)
    return ranges


def _extreme(graph: Snapshot, nodes: Ids, move: Extreme) -> Ids:
    origins, values = measures(graph, nodes, move.path, move.measure, move.where)
    if move.highest and move.measure is Measure.COUNT:
        # Where nothing is counted, nobody has the most.
        origins, values = origins[values > 0], values[values > 0]
    best = np.full(len(nodes), np.inf)
    np.minimum.at(best, origins, -values if move.highest else values)
    known, last = best[best < np.inf], move.rank - 1 + move.places
    wanted = np.sort(np.partition(known, last)[:last] if last < len(known) else known)[move.rank - 1 :]
    return nodes[(best >= wanted[0]) & (best <= wanted[-1])] if len(wanted) else NOTHING


def _total(graph: Snapshot, nodes: Ids, move: Total) -> tuple[Ids, str | None]:
    if move.measure is Measure.COUNT:
        return nodes, str(len(nodes))
    origins, values = measures(graph, nodes, move.path, Measure.VALUE)
    if not len(values):
        return NOTHING, None
    total = values.sum() if move.measure is Measure.SUM else values.mean()
    return nodes[distinct(origins)], figure_text(total)


def figure_text(figure: float) -> str:
    """In full, but without the last digits, which are only the error of adding floats."""
    return np.format_float_positional(float(f"{figure:.15g}"), trim="-")
