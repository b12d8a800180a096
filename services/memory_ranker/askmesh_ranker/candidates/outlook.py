"""Where one can go from a set of nodes: the schema, as the facts themselves show it."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askmesh.backends.local.executor import measures
from askmesh.backends.local.moves import Measure, Path
from askmesh.backends.local.snapshot import NO_TYPE, Graph, Ids, Kind, among, distinct, spread
from askmesh.backends.local.times import has_times, is_clock

_SAMPLE = 4000
_SAMPLE_IN_LARGE_SCHEMA = 100
_MEDIATORS_PER_STEP = 40
_LINKS_PER_ENDING = 6
_MOST_LINKS = 4000
_MOST_TYPES = 16
_AGREEMENT = 0.9
_KINDS = len(Kind)


class End(NamedTuple):
    """What a step usually leads to."""

    type: int
    kind: int


class Route(NamedTuple):
    path: Path
    ends: tuple[End, ...]
    fan_out: float  # Ends for each start that has any.
    share: float  # Of the starts that have any.

    @property
    def kind(self) -> int:
        return self.ends[-1].kind

    def then(self, other: "Route") -> "Route":
        return Route(
            self.path + other.path,
            self.ends + other.ends,
            self.fan_out * other.fan_out,
            self.share * other.share,
        )


def sample(nodes: Ids, size: int) -> Ids:
    return nodes if len(nodes) <= size else nodes[np.arange(size) * len(nodes) // size]


class _Summary(NamedTuple):
    """For each key, which ends in a step: the commonest type and kind reached, edges, and groups."""

    keys: Ids
    types: Ids
    kinds: Ids
    edges: Ids
    groups: Ids

    def rows(self, chosen: Ids | NDArray[np.bool_] | slice = slice(None)) -> list[list[int]]:
        rows: list[list[int]] = np.array(self).T[chosen].tolist()
        return rows


class Outlook:
    def __init__(self, schema: "Schema", nodes: Ids, shortlist: Callable[[Ids], Ids] | None = None) -> None:
        self._schema = schema
        self._graph = schema.graph
        self._shortlist = shortlist
        self.nodes = sample(nodes, _SAMPLE if self._graph.compact else _SAMPLE_IN_LARGE_SCHEMA)

    @cached_property
    def steps(self) -> dict[int, Route]:
        summary = self._step_summary
        return self._routes(
            summary.rows(self._shortlist(summary.keys)) if self._shortlist else summary.rows()
        )

    def routes_for(self, steps: Ids) -> dict[int, Route]:
        """Those of these steps that can be taken, shortlisted or not."""
        return self._routes(self._step_summary.rows(among(self._step_summary.keys, distinct(steps))))

    def _routes(self, rows: list[list[int]]) -> dict[int, Route]:
        return {
            step: Route((step,), (End(node_type, kind),), edges / starts, starts / len(self.nodes))
            for step, node_type, kind, edges, starts in rows
        }

    @cached_property
    def _step_summary(self) -> _Summary:
        return self._summarise(self._groups[0], self.every_step)

    @cached_property
    def every_step(self) -> Ids:
        """Each step that each node has."""
        return self._graph.group_steps[self._groups[0]].astype(np.int64)

    @cached_property
    def hops(self) -> list[Route]:
        """What a user feels as one hop: a step, or two through a mediator."""
        graph, step_count = self._graph, 2 * len(self._graph.relations)
        hops = list(self.steps.values())
        groups, owners = self._groups
        firsts, starts = self.every_step, graph.edge_offsets[groups]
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
        """Routes of up to two steps, along which something may be compared or counted."""
        if not self._graph.compact:
            return self.hops
        return list(self.steps.values()) + self._onward(list(self.steps.values()))

    @cached_property
    def links(self) -> dict[int, list[Route]]:
        """The shortest routes, of up to three steps, by their last step."""
        endings: dict[int, list[Route]] = {}
        two_steps = [route for route in self.measurable if len(route.path) == 2]
        for route in self.measurable + self._onward(two_steps[:_MOST_LINKS]):
            if len(routes := endings.setdefault(route.path[-1], [])) < _LINKS_PER_ENDING:
                routes.append(route)
        return endings

    @cached_property
    def narrower_types(self) -> list[int]:
        """The commonest types that some of the nodes have, and some lack."""
        graph = self._graph
        if graph.compact:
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
        """Pairs of dates or years of which the first is, as a rule, no later than the second."""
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
            for step, onward in self._schema.after(route.path[-1]).steps.items()
            if step != route.path[-1] ^ 1
        ]

    def _summarise(self, groups: Ids, keys: Ids, family: int = 1 << 62) -> _Summary:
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
        if graph.compact:
            for row in np.flatnonzero(votes[winners] < _AGREEMENT * counts).tolist():
                reached = ends[key_starts[row] :][: counts[row]]
                summary.types[row] = self._schema.common_type(reached, int(summary.types[row]))
            return summary
        # Such graphs state many facts both ways. Going backward to the very same nodes adds nothing.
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


class Schema:
    """Outlooks do not depend on the question, so they are kept."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.after = lru_cache(maxsize=None)(self._after)
        self._broader = lru_cache(maxsize=None)(graph.broader_types)
        self.of_type = lru_cache(maxsize=2000)(self._of_type)
        self.of_node = lru_cache(maxsize=2000)(self._of_node)

    def common_type(self, nodes: Ids, commonest: int) -> int:
        """The narrowest type that nearly all the nodes have, as "player" for goalkeepers and forwards."""
        for node_type in self._broader(commonest):
            if among(nodes, self.graph.members(node_type)).mean() >= _AGREEMENT:
                return node_type
        return commonest

    def can_test(self, step: int, date: float) -> bool:
        """Whether the dates that `step` leads to have what this one gives: a day, a time of day, or both."""
        dates = self.graph.magnitudes[self.after(step).nodes] if date % 1 or is_clock(date) else None
        if dates is not None and not has_times(dates):
            return False
        return is_clock(date) or not is_clock(self.graph.magnitudes[self.graph.usual_ends[step]])

    def _after(self, step: int) -> Outlook:
        """From everything that `step` leads to."""
        groups = sample(np.flatnonzero(self.graph.group_steps == step ^ 1), _SAMPLE)
        return Outlook(self, self.graph.group_offsets.searchsorted(groups, "right") - 1)

    def _of_type(self, node_type: int) -> Outlook:
        return Outlook(self, self.graph.members(node_type))

    def _of_node(self, node: int) -> Outlook:
        """From a node's peers if it is like them, so that a fact it lacks can be asked for and missed."""
        graph = self.graph
        steps = graph.group_steps[graph.group_offsets[node] : graph.group_offsets[node + 1]].tolist()
        if not graph.compact:
            return Outlook(self, np.array([node]))
        if graph.node_types[node] != NO_TYPE:
            peers = self.of_type(int(graph.node_types[node]))
        elif steps:
            peers = self.after(steps[0] ^ 1)
        else:
            return Outlook(self, np.array([node]))
        if peers.steps.keys() >= set(steps):
            return peers
        return Outlook(self, np.union1d(sample(peers.nodes, _SAMPLE - 1), [node]))
