"""Where one can go from a set of nodes: the schema, as the facts themselves show it."""

from functools import cached_property, lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from askmesh.graph.executor import measures
from askmesh.graph.query import Measure, Path
from askmesh.graph.snapshot import NO_TYPE, Graph, Ids, Kind, among, spread

_SAMPLE = 4000
_SAMPLE_IN_LARGE_SCHEMA = 100
_MEDIATORS_PER_STEP = 40
_LINKS_PER_ENDING = 6
_MOST_LINKS = 4000
_MOST_TYPES = 16
_AGREEMENT = 0.9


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


class Outlook:
    def __init__(self, schema: "Schema", nodes: Ids) -> None:
        self._schema = schema
        self._graph = schema.graph
        self.nodes = sample(nodes, _SAMPLE if self._graph.compact else _SAMPLE_IN_LARGE_SCHEMA)

    @cached_property
    def steps(self) -> dict[int, Route]:
        groups, _ = self._groups
        return {
            step: Route((step,), (End(node_type, kind),), edges / starts, starts / len(self.nodes))
            for step, node_type, kind, edges, starts in self._summarise(
                groups, self._graph.group_steps[groups]
            )
        }

    @cached_property
    def hops(self) -> list[Route]:
        """What a user feels as one hop: a step, or two through a mediator."""
        graph, step_count = self._graph, 2 * len(self._graph.relations)
        groups, owners = self._groups
        firsts, starts = graph.group_steps[groups].astype(np.int64), graph.edge_offsets[groups]
        wanted = (graph.kinds[graph.targets[starts]] == Kind.MEDIATOR) & np.isin(firsts, list(self.steps))
        limit = _MEDIATORS_PER_STEP if len(self.nodes) == 1 else _MEDIATORS_PER_STEP // 10
        ends = np.minimum(graph.edge_offsets[groups + 1], starts + limit * wanted)
        edges, origins = spread(starts, ends)
        mediators = np.bincount(firsts[origins], minlength=step_count).tolist()
        onward, via = graph.groups(graph.targets[edges])
        origins, starts = origins[via], graph.edge_offsets[onward]
        # A mediator's link back to where we came from leads nowhere new.
        new = (graph.targets[starts] != self.nodes[owners[origins]]) | (
            graph.edge_offsets[onward + 1] > starts + 1
        )
        pairs = firsts[origins[new]] * step_count + graph.group_steps[onward[new]]
        hops = list(self.steps.values())
        for pair, node_type, kind, edge_count, count in self._summarise(onward[new], pairs, step_count):
            first, second = divmod(pair, step_count)
            if kind != Kind.MEDIATOR:
                route = Route(
                    (second,), (End(node_type, kind),), edge_count / count, count / mediators[first]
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

    def _summarise(
        self, groups: Ids, keys: Ids, family: int = 1 << 62
    ) -> list[tuple[int, int, int, float, int]]:
        """For each key, which ends in a step: the commonest type and kind reached, edges, and groups."""
        graph = self._graph
        starts = graph.edge_offsets[groups]
        ends = graph.targets[starts]
        distinct, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        edges = np.bincount(inverse, graph.edge_offsets[groups + 1] - starts)
        sorts = (len(graph.types) + 1) * len(Kind)
        codes = inverse * sorts + (graph.node_types[ends] + 1) * len(Kind) + graph.kinds[ends]
        codes, votes = np.unique(codes, return_counts=True)
        order = np.lexsort((-votes, codes // sorts))[codes.searchsorted(np.arange(len(distinct)) * sorts)]
        types, kinds = np.divmod(codes[order] % sorts, len(Kind))
        types -= 1
        for key in np.flatnonzero(votes[order] < _AGREEMENT * counts).tolist() if graph.compact else ():
            types[key] = self._schema.common_type(ends[inverse == key], int(types[key]))
        columns = [distinct, types, kinds, edges, counts]
        if not graph.compact:
            # Such graphs state many facts both ways. Going backward to the very same nodes adds nothing.
            lasts = graph.targets[graph.edge_offsets[groups + 1] - 1]
            marks = (
                np.bincount(inverse, ends + np.pi * lasts)
                + np.e * edges
                + np.euler_gamma * (distinct.astype(np.int64) // family)
            )
            backward = distinct % 2 == 1
            wanted = ~(backward & np.isin(marks, marks[~backward]))
            columns = [column[wanted] for column in columns]
        return list(zip(*(column.tolist() for column in columns), strict=True))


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

    def _after(self, step: int) -> Outlook:
        """From everything that `step` leads to."""
        groups = np.flatnonzero(self.graph.group_steps == step ^ 1)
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
