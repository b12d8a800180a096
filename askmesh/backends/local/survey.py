"""What a graph's steps and types are like, learnt from a few edges of each and only when asked.

`askmesh.backends.survey` says what each method gives.
"""

from collections import Counter
from functools import cache, cached_property
from statistics import mode

import numpy as np

from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.ids import Ids, sample, spaced
from askmesh.backends.local.moves import Path
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.survey import LARGE_SCHEMA, FarEnd

_SAMPLE = 12


class LocalSurvey:
    def __init__(self, graph: Snapshot) -> None:
        self._graph = graph
        self.far_end = cache(self._far_end)
        self.type_steps = cache(self._type_steps)
        self.supertypes = cache(self._supertypes)
        self._routes = cache(self._find_routes)

    @cached_property
    def step_sizes(self) -> Ids:
        return np.bincount(self._graph.group_steps, minlength=2 * len(self._graph.relations))

    @property
    def type_sizes(self) -> Ids:
        return np.diff(self._graph.member_offsets)

    def holder(self, step: int, place: int) -> int:
        return int(self._owners(self._groups_by_step[step][place : place + 1])[0])

    def some_holders(self, step: int) -> Ids:
        return self._owners(spaced(self._groups_by_step[step], _SAMPLE))

    def some_entities(self, count: int) -> Ids:
        return sample(np.flatnonzero(self._graph.kinds == int(Kind.ENTITY)), count)

    def common_type(self, nodes: Ids, guess: int, otherwise: int = NO_TYPE) -> int:
        present = set(self._graph.node_types[nodes].tolist())
        covering = (
            each
            for each in self.supertypes(guess)
            if all(each in self.supertypes(other) for other in present)
        )
        return next(covering, otherwise)

    def is_obvious(self, start: int, path: Path) -> bool:
        if len(path) > 1 and len(self._graph.relations) > LARGE_SCHEMA:
            return False
        return self._routes(tuple(self._graph.steps(start)), len(path)).get(self._goal(path[-1])) == [path]

    @cached_property
    def _groups_by_step(self) -> list[Ids]:
        narrow = self._graph.group_steps.astype(np.min_scalar_type(len(self.step_sizes)))  # Sorts by radix.
        order = narrow.argsort(kind="stable").astype(self._graph.group_offsets.dtype)
        return np.split(order, self.step_sizes.cumsum()[:-1])

    def _owners(self, groups: Ids) -> Ids:
        return self._graph.group_offsets.searchsorted(groups, "right") - 1

    def _far_end(self, step: int) -> FarEnd:
        graph, groups = self._graph, spaced(self._groups_by_step[step], _SAMPLE)
        if not len(groups):
            return FarEnd(Kind.TEXT, NO_TYPE, False, False)
        firsts = graph.edge_offsets[groups]
        ends = graph.targets[firsts]
        kind = Kind(mode(graph.kinds[ends].tolist()))
        many = sum((graph.edge_offsets[groups + 1] - firsts > 1).tolist()) * 5 > len(groups)
        values = graph.magnitudes[ends].tolist()
        years = kind is Kind.NUMBER and all(1000 <= value <= 2100 and value % 1 == 0 for value in values)
        usual = mode(graph.node_types[ends].tolist())
        return FarEnd(kind, self.common_type(ends, usual, otherwise=usual), many, years)

    def _type_steps(self, node_type: int) -> list[int]:
        members = spaced(self._graph.members(node_type), 4 * _SAMPLE) if node_type != NO_TYPE else ()
        return [
            step
            for step, _ in Counter(s for node in members for s in self._graph.steps(int(node))).most_common()
        ]

    def _supertypes(self, node_type: int) -> list[int]:
        graph = self._graph
        if node_type == NO_TYPE or len(graph.types) > LARGE_SCHEMA:
            return [] if node_type == NO_TYPE else [node_type]
        some, size = spaced(graph.members(node_type), _SAMPLE), len(graph.members(node_type))
        larger = [
            other
            for other in range(len(graph.types))
            if len(graph.members(other)) > size and np.isin(some, graph.members(other)).all()
        ]
        return [node_type, *sorted(larger, key=lambda other: len(graph.members(other)))]

    def _goal(self, step: int) -> int | str:
        end = self.far_end(step)
        return self._graph.relations[step >> 1].label if end.type == NO_TYPE else end.type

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
