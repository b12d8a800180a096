"""Finds the routes from a set of nodes: the schema, as the facts themselves show it.

`askmesh.backends.routes` says what each method gives.
"""

from functools import cache, cached_property, lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.ids import Ids, among, distinct, sample, spread
from askmesh.backends.local.executor import measures
from askmesh.backends.local.moves import Measure
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.local.times import has_times, is_clock
from askmesh.backends.routes import End, Route, StepFilter
from askmesh.profiles import Profile

_MOST_STEP_ENDS = 4000
_NODES_CHECKED_FOR_LINKS = 500
_MEDIATORS_PER_STEP = 40
_LINKS_PER_ENDING = 6
_MOST_LINKS = 4000
_MOST_TYPES = 16
_AGREEMENT = 0.9
_KINDS = len(Kind)


class _Summary(NamedTuple):
    """For each step or pair of steps: the commonest type and kind reached, and how many edges and groups."""

    keys: Ids
    types: Ids
    kinds: Ids
    edges: Ids
    groups: Ids

    def rows(self, chosen: Ids | NDArray[np.bool_] | slice = slice(None)) -> list[list[int]]:
        rows: list[list[int]] = np.array(self).T[chosen].tolist()
        return rows


class LocalNeighbourhood:
    def __init__(self, explorer: "LocalExplorer", nodes: Ids, step_filter: StepFilter | None = None) -> None:
        self._explorer = explorer
        self._graph = explorer.graph
        self._by_type = explorer.profile.explores_by_type
        self._step_filter = step_filter
        self.nodes = sample(nodes, explorer.profile.sample_size)

    @cached_property
    def steps(self) -> dict[int, Route]:
        summary = self._step_summary
        return self._routes(
            summary.rows(self._step_filter(summary.keys)) if self._step_filter else summary.rows()
        )

    @property
    def unfiltered_steps(self) -> Ids:
        return distinct(self._group_steps)

    def routes_to_peers(self, node: int) -> list[Route]:
        steps = self._explorer.around_node(node).steps
        return [route for step in steps for route in self._by_last_step.get(step ^ 1, ())]

    def routes_to(self, starts: Ids, ends: Ids) -> list[tuple[int, Route]]:
        graph, starts = self._graph, sample(starts, _NODES_CHECKED_FOR_LINKS)
        # It is quicker to look from the side that has fewer edges.
        backward = bool(graph.degrees(ends).sum() < graph.degrees(starts).sum())
        groups, owners = graph.groups(ends if backward else starts)
        edges, origins = spread(graph.edge_offsets[groups], graph.edge_offsets[groups + 1])
        arrived = among(graph.targets[edges], starts if backward else ends)
        steps = graph.group_steps[groups[origins[arrived]]] ^ backward
        reached = ends[owners[origins[arrived]]] if backward else graph.targets[edges[arrived]]
        if not (links := sorted(set(zip(reached.tolist(), steps.tolist(), strict=True)))):
            return []
        known = self._routes(self._step_summary.rows(among(self._step_summary.keys, distinct(steps))))
        return [(end, known[step]) for end, step in links if step in known]

    def _routes(self, rows: list[list[int]]) -> dict[int, Route]:
        return {
            step: Route((step,), (End(node_type, kind),), edges / starts, starts / len(self.nodes))
            for step, node_type, kind, edges, starts in rows
        }

    @cached_property
    def _step_summary(self) -> _Summary:
        return self._summarise(self._groups[0], self._group_steps)

    @cached_property
    def _group_steps(self) -> Ids:
        return self._graph.group_steps[self._groups[0]].astype(np.int64)

    @cached_property
    def hops(self) -> list[Route]:
        graph, step_count = self._graph, 2 * len(self._graph.relations)
        hops = list(self.steps.values())
        groups, owners = self._groups
        firsts, starts = self._group_steps, graph.edge_offsets[groups]
        wanted = graph.are_mediators(graph.targets[starts]) & among(firsts, np.array([*self.steps]))
        if not wanted.any():
            return hops
        limit = _MEDIATORS_PER_STEP if len(self.nodes) == 1 else _MEDIATORS_PER_STEP // 10
        ends = np.minimum(graph.edge_offsets[groups + 1], starts + limit * wanted)
        edges, origins = spread(starts, ends)
        mediators = np.bincount(firsts[origins])
        onward, via = graph.groups(graph.targets[edges])
        origins, starts = origins[via], graph.edge_offsets[onward]
        # A mediator's link back to where we came from leads nowhere new.
        new = (graph.targets[starts] != self.nodes[owners[origins]]) | (
            graph.edge_offsets[onward + 1] > starts + 1
        )
        pairs = firsts[origins[new]] * step_count + graph.group_steps[onward[new]]
        summary = self._summarise(onward[new], pairs, step_count)
        for pair, node_type, kind, edge_count, count in summary.rows(summary.kinds != int(Kind.MEDIATOR)):
            first, second = divmod(pair, step_count)
            route = Route(
                (second,), (End(node_type, kind),), edge_count / count, count / int(mediators[first])
            )
            hops.append(self.steps[first].then(route))
        return hops

    @cached_property
    def _groups(self) -> tuple[Ids, Ids]:
        return self._graph.groups(self.nodes)

    @cached_property
    def measurable(self) -> list[Route]:
        if not self._by_type:
            return self.hops
        return list(self.steps.values()) + self._onward(list(self.steps.values()))

    @cached_property
    def _by_last_step(self) -> dict[int, list[Route]]:
        """The shortest routes, of up to three steps, by their last step."""
        endings: dict[int, list[Route]] = {}
        two_steps = [route for route in self.measurable if len(route.path) == 2]
        for route in self.measurable + self._onward(two_steps[:_MOST_LINKS]):
            if len(routes := endings.setdefault(route.path[-1], [])) < _LINKS_PER_ENDING:
                routes.append(route)
        return endings

    @cached_property
    def narrower_types(self) -> list[int]:
        graph = self._graph
        if self._by_type:
            counts = np.array(
                [among(self.nodes, graph.members(t)).sum() for t in range(len(graph.types))], int
            )
        else:
            counts = np.bincount(graph.node_types[self.nodes] + 1)[1:]
        mixed = np.flatnonzero((counts > 0) & (counts < len(self.nodes)))
        commonest: list[int] = mixed[np.argsort(-counts[mixed], kind="stable")][:_MOST_TYPES].tolist()
        return commonest

    @cached_property
    def periods(self) -> list[tuple[Route, Route]]:
        times = {}
        for route in self.steps.values():
            if route.kind in (Kind.DATE, Kind.NUMBER):
                origins, values = measures(self._graph, self.nodes, route.path, Measure.VALUE)
                if route.kind == Kind.DATE or ((values > 1000) & (values < 2200)).all():
                    times[route] = np.full(len(self.nodes), np.nan)
                    times[route][origins] = values
        return [
            (start, end)
            for start, end in permutations(times, 2)
            if start.kind == end.kind
            and (times[start] < times[end]).sum() > 9 * (times[start] > times[end]).sum()
        ]

    def _onward(self, routes: list[Route]) -> list[Route]:
        return [
            route.then(onward)
            for route in routes
            if route.kind <= Kind.MEDIATOR
            for step, onward in self._explorer.after(route.path[-1]).steps.items()
            if step != route.path[-1] ^ 1
        ]

    def _summarise(self, groups: Ids, keys: Ids, family: int = 1 << 62) -> _Summary:
        """`keys` labels each group. Keys that are equal when divided by `family` leave the same nodes."""
        graph = self._graph
        starts, stops = graph.edge_offsets[groups], graph.edge_offsets[groups + 1]
        ends = graph.targets[starts]
        sorts = (len(graph.types) + 1) * _KINDS
        codes = keys * sorts + (graph.node_types[ends] + 1) * _KINDS + graph.kinds[ends]
        order = codes.argsort()
        codes, keys, ends, stops = codes[order], keys[order], ends[order], stops[order]
        key_starts, counts = _runs(keys)
        code_starts, votes = _runs(codes)
        winners = np.lexsort((-votes, keys[code_starts]))[code_starts.searchsorted(key_starts)]
        types, kinds = np.divmod(codes[code_starts[winners]] % sorts, _KINDS)
        edges = np.add.reduceat(stops - starts[order], key_starts)
        summary = _Summary(keys[key_starts], types - 1, kinds, edges, counts)
        if self._by_type:
            for row in np.flatnonzero(votes[winners] < _AGREEMENT * counts).tolist():
                reached = ends[key_starts[row] :][: counts[row]]
                summary.types[row] = self._explorer.common_type(reached, int(summary.types[row]))
            return summary
        # Encyclopaedias state many facts both ways. A backward step is dropped if a forward one reaches
        # the same nodes, as a hash of their ends shows.
        firsts_and_lasts = np.add.reduceat(
            ends + 1_000_003 * graph.targets[stops - 1].astype(np.int64), key_starts
        )
        marks = (firsts_and_lasts * 1009 + edges) * 10_007 + summary.keys // family
        backward = summary.keys % 2 == 1
        wanted = ~(backward & among(marks, np.sort(marks[~backward])))
        return _Summary(*(column[wanted] for column in summary))


def _runs(ordered: Ids) -> tuple[Ids, Ids]:
    """Where each run of equal values starts, and its length."""
    changes = np.ones(len(ordered) + 1, dtype=np.bool_)
    changes[1:-1] = ordered[1:] != ordered[:-1]
    bounds = changes.nonzero()[0]
    return bounds[:-1], bounds[1:] - bounds[:-1]


class LocalExplorer:
    def __init__(self, graph: Snapshot, profile: Profile) -> None:
        self.graph = graph
        self.profile = profile
        self.after = cache(self._after)
        self._broader = cache(graph.broader_types)
        self.around_type = lru_cache(maxsize=2000)(lambda node_type: self.around(graph.members(node_type)))
        self.around_node = lru_cache(maxsize=2000)(self._around_node)

    def around(self, nodes: Ids, step_filter: StepFilter | None = None) -> LocalNeighbourhood:
        return LocalNeighbourhood(self, nodes, step_filter)

    def common_type(self, nodes: Ids, commonest: int) -> int:
        """The narrowest type that nearly all the nodes have, as "player" for goalkeepers and forwards."""
        for node_type in self._broader(commonest):
            if among(nodes, self.graph.members(node_type)).mean() >= _AGREEMENT:
                return node_type
        return commonest

    def warm(self) -> None:
        _ = self.graph.usual_ends

    def can_compare(self, step: int, date: float) -> bool:
        dates = self.graph.magnitudes[self.after(step).nodes] if date % 1 or is_clock(date) else None
        if dates is not None and not has_times(dates):
            return False
        return is_clock(date) or not is_clock(self.graph.magnitudes[self.graph.usual_ends[step]])

    def _after(self, step: int) -> LocalNeighbourhood:
        groups = sample(np.flatnonzero(self.graph.group_steps == step ^ 1), _MOST_STEP_ENDS)
        return LocalNeighbourhood(self, self.graph.group_offsets.searchsorted(groups, "right") - 1)

    def _around_node(self, node: int) -> LocalNeighbourhood:
        graph, steps = self.graph, self.graph.steps(node)
        if not self.profile.explores_by_type:
            return LocalNeighbourhood(self, np.array([node]))
        if graph.node_types[node] != NO_TYPE:
            peers = self.around_type(int(graph.node_types[node]))
        elif steps:
            peers = self.after(steps[0] ^ 1)
        else:
            return LocalNeighbourhood(self, np.array([node]))
        if peers.steps.keys() >= set(steps):
            return peers
        return LocalNeighbourhood(self, np.union1d(sample(peers.nodes, self.profile.sample_size - 1), [node]))
