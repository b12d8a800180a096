"""What a graph's steps look like, learnt from a few edges of each and only when asked."""

from collections import Counter
from functools import cache, cached_property
from statistics import mode
from typing import NamedTuple

import numpy as np

from askmesh.backends.local.moves import Path
from askmesh.backends.local.snapshot import NO_TYPE, Graph, Ids, Kind

SAMPLE = 12
# Above this many relations or types, searches of the whole schema cost more than they teach.
LARGE_SCHEMA = 400


class Profile(NamedTuple):
    """The usual far end of a step."""

    kind: Kind
    type: int
    many: bool  # Whether one node often has several.
    years: bool  # Whether they are numbers that could all be years.


def spaced(values: Ids, count: int = SAMPLE) -> Ids:
    return values[:: len(values) // count + 1]


class Survey:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.profile = cache(self._profile)
        self.type_steps = cache(self._type_steps)
        self.supertypes = cache(self._supertypes)
        self._routes = cache(self._find_routes)

    @cached_property
    def step_sizes(self) -> Ids:
        """How many nodes each step leaves from."""
        return np.bincount(self.graph.group_steps, minlength=2 * len(self.graph.relations))

    @cached_property
    def _groups_by_step(self) -> list[Ids]:
        narrow = self.graph.group_steps.astype(np.min_scalar_type(len(self.step_sizes)))  # Sorts by radix.
        order = narrow.argsort(kind="stable").astype(self.graph.group_offsets.dtype)
        return np.split(order, self.step_sizes.cumsum()[:-1])

    def groups(self, step: int) -> Ids:
        return self._groups_by_step[step]

    def owner(self, group: int) -> int:
        offsets = self.graph.group_offsets
        return int(offsets.searchsorted(offsets.dtype.type(group), "right")) - 1

    def kind(self, node: int) -> Kind:
        return Kind(self.graph.kinds[node])

    def steps(self, node: int) -> list[int]:
        offsets = self.graph.group_offsets
        steps: list[int] = self.graph.group_steps[offsets[node] : offsets[node + 1]].tolist()
        return steps

    def targets(self, node: int, step: int) -> Ids:
        graph, steps = self.graph, self.steps(node)
        if step not in steps:
            return graph.targets[:0]
        group = graph.group_offsets[node] + steps.index(step)
        return graph.targets[graph.edge_offsets[group] : graph.edge_offsets[group + 1]]

    def _profile(self, step: int) -> Profile:
        graph, groups = self.graph, spaced(self.groups(step))
        if not len(groups):
            return Profile(Kind.TEXT, NO_TYPE, False, False)
        firsts = graph.edge_offsets[groups]
        ends = graph.targets[firsts]
        kind = Kind(mode(graph.kinds[ends].tolist()))
        many = sum((graph.edge_offsets[groups + 1] - firsts > 1).tolist()) * 5 > len(groups)
        values = graph.magnitudes[ends].tolist()
        years = kind is Kind.NUMBER and all(1000 <= value <= 2100 and value % 1 == 0 for value in values)
        usual = mode(graph.node_types[ends].tolist())
        return Profile(kind, self.common_type(ends, usual, otherwise=usual), many, years)

    def common_type(self, nodes: Ids, guess: int, otherwise: int = NO_TYPE) -> int:
        """The smallest type that is or holds `guess`, and holds these nodes."""
        present = set(self.graph.node_types[nodes].tolist())
        covering = (
            each
            for each in self.supertypes(guess)
            if all(each in self.supertypes(other) for other in present)
        )
        return next(covering, otherwise)

    def _type_steps(self, node_type: int) -> list[int]:
        """The steps that leave the members of a type, commonest first."""
        members = spaced(self.graph.members(node_type), 4 * SAMPLE) if node_type != NO_TYPE else ()
        return [step for step, _ in Counter(s for node in members for s in self.steps(node)).most_common()]

    def _supertypes(self, node_type: int) -> list[int]:
        """This type and those that hold all its members, smallest first."""
        graph = self.graph
        if node_type == NO_TYPE or len(graph.types) > LARGE_SCHEMA:
            return [] if node_type == NO_TYPE else [node_type]
        sample, size = spaced(graph.members(node_type)), len(graph.members(node_type))
        larger = [
            other
            for other in range(len(graph.types))
            if len(graph.members(other)) > size and np.isin(sample, graph.members(other)).all()
        ]
        return [node_type, *sorted(larger, key=lambda other: len(graph.members(other)))]

    def is_obvious(self, start: int, path: Path) -> bool:
        """Whether no other way as short leads from `start` to things like those at the path's end."""
        if len(path) > 1 and len(self.graph.relations) > LARGE_SCHEMA:
            return False
        return self._routes(tuple(self.steps(start)), len(path)).get(self._goal(path[-1])) == [path]

    def _goal(self, step: int) -> int | str:
        profile = self.profile(step)
        return self.graph.relations[step >> 1].label if profile.type == NO_TYPE else profile.type

    def _find_routes(self, first_steps: Path, length: int) -> dict[int | str, list[Path]]:
        routes: dict[int | str, list[Path]] = {}
        paths: list[Path] = [(step,) for step in first_steps]
        for _ in range(length):
            reached: dict[int | str, list[Path]] = {}
            for path in paths:
                if (goal := self._goal(path[-1])) not in routes:
                    reached.setdefault(goal, []).append(path)
            routes |= reached
            # Two ways to a type are enough to show that what lies beyond it is ambiguous.
            paths = [
                (*path, step)
                for goal, ways in reached.items()
                if isinstance(goal, int) and len(ways[0]) < length
                for path in ways[:2]
                for step in self.type_steps(goal)
            ]
        return routes
