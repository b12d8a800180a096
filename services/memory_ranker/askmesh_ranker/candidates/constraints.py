"""The constraints that a question's mentions prompt, checked against the schema."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

from askmesh.backends.local.executor import Result
from askmesh.backends.local.moves import Comparator, Compare, Follow, Linked, Measure, Members, Move, Start
from askmesh.backends.local.snapshot import Ids, Kind, among, spread
from askmesh.english.words import FUNCTION_WORDS, name_key
from askmesh.models.labels import BLANK, LabelRows
from askmesh_ranker.candidates.outlook import Outlook, Route, Schema, sample
from askmesh_ranker.model.slots import Need, Part, Role, Slot, steps_as_parts
from askmesh_ranker.question import Anchor, LinkedQuestion

_LEAST_NAME_PROBABILITY = 0.02
_LEAST_NAME_PROBABILITY_WITH_FACTS = 1e-4
_NODES_CHECKED_FOR_LINKS = 500
_MOST_VALUES_TO_PAIR = 8


class Growth(NamedTuple):
    moves: tuple[Move, ...]
    parts: tuple[Part, ...]
    answer: Part | None = None
    size: int | None = None


def branch(labels: LabelRows, route: Route) -> tuple[Part, ...]:
    return steps_as_parts(labels, route.path, route.ends, Role.BRANCH)


def _stems(words: Iterable[str]) -> set[str]:
    return {
        word.removesuffix("s").removesuffix("ie").removesuffix("y")
        for word in words
        if word not in FUNCTION_WORDS
    }


class Constraints:
    def __init__(self, schema: Schema, labels: LabelRows, question: LinkedQuestion, needs: Need) -> None:
        self._graph = schema.graph
        self._schema = schema
        self._labels = labels
        self._question = question
        self._needs = needs
        self._stems = _stems(question.keys)

    def growths(
        self, slot: Slot, outlook: Outlook, result: Callable[[Slot], Result], with_flags: bool
    ) -> Iterator[Growth]:
        last = slot.query[-1]
        # Narrowing one named thing is of use only in a yes/no question.
        if isinstance(last, Start) and Need.YES_NO not in self._needs:
            return
        if isinstance(last, Follow | Start):
            yield from self._narrowings(slot, outlook)
        if not isinstance(last, Start) and (names := list(self._unused_names(slot))):
            if self._graph.compact:
                yield from self._links_by_schema(outlook, names)
            else:
                yield from self._links_by_facts(outlook, names, result(slot).nodes)
            yield from self._identities(outlook, names)
        if with_flags or Need.ANY in self._needs:
            yield from self._flags(slot, outlook)
        yield from self._comparisons(slot, outlook)
        if Need.RIVAL in self._needs and self._graph.compact:
            yield from self._own_comparisons(outlook)

    def rows_of(self, node: int) -> tuple[int, int]:
        """The labels that say what a node is: a value's relation, and an entity's type."""
        graph = self._graph
        is_value = (
            graph.kinds.item(node) >= Kind.TEXT and graph.group_offsets[node] < graph.group_offsets[node + 1]
        )
        relation = (
            self._labels.relation_row(int(graph.group_steps[graph.group_offsets[node]]))
            if is_value
            else BLANK
        )
        return relation, self._labels.type_row(int(graph.node_types[node]))

    def unused_quantities(self, slot: Slot) -> list[Anchor]:
        return [anchor for anchor in self._question.quantities if not anchor.words & slot.used]

    def measures(self, outlook: Outlook) -> Iterator[tuple[Route, Measure, tuple[Part, ...]]]:
        by_count, by_sum = Need.BY_COUNT in self._needs, Need.BY_SUM in self._needs
        for route in outlook.measurable:
            if route.kind in (Kind.NUMBER, Kind.DATE):
                yield route, Measure.VALUE, branch(self._labels, route)
            if route.fan_out > 1 and route.kind == Kind.NUMBER and by_sum:
                yield route, Measure.SUM, (*branch(self._labels, route), Part(Role.BY_SUM))
                yield route, Measure.MEAN, (*branch(self._labels, route), Part(Role.BY_MEAN))
            if route.fan_out > 1 and route.kind <= Kind.TEXT and by_count:
                yield route, Measure.COUNT, (*branch(self._labels, route), Part(Role.BY_COUNT))

    def _unused_names(self, slot: Slot) -> Iterator[Anchor]:
        least = _LEAST_NAME_PROBABILITY
        if not self._graph.compact:
            # A link must be borne out by facts there, which is nearly filter enough.
            least = 0 if slot.kind == Kind.MEDIATOR else _LEAST_NAME_PROBABILITY_WITH_FACTS
        for name in self._question.names:
            if name.words and not name.words & slot.used and name.probability >= least:
                yield name

    def _both_ways(
        self, move: Linked | Compare, parts: tuple[Part, ...], plain: bool = True
    ) -> Iterator[Growth]:
        if plain:
            yield Growth((move,), parts)
        if Need.NEGATION in self._needs:
            yield Growth((replace(move, negated=True),), (Part(Role.NOT), *parts))

    def _narrowings(self, slot: Slot, outlook: Outlook) -> Iterator[Growth]:
        types = outlook.narrower_types
        if not self._graph.compact:
            # Among thousands of types, some always fits by accident. Try those that the question names.
            types = [
                t
                for t in types
                if not self._stems.isdisjoint(_stems(name_key(self._graph.types[t].label).split()))
            ]
        elif isinstance(slot.query[-1], Start):
            types = list(dict.fromkeys(types + self._question.classes))
        for node_type in types:
            row = self._labels.type_row(node_type)
            yield Growth(
                (Members(node_type),), (Part(Role.NARROW, type=row),), slot.answer._replace(type=row)
            )

    def _links(self, name: Anchor, routes: Iterable[Route]) -> Iterator[Growth]:
        for route in routes:
            parts = (*branch(self._labels, route), Part(Role.REACHES, *self.rows_of(name.node), name))
            yield from self._both_ways(Linked(route.path, (name.node,)), parts)

    def _links_by_schema(self, outlook: Outlook, names: list[Anchor]) -> Iterator[Growth]:
        for name in names:
            steps = self._schema.of_node(name.node).steps
            yield from self._links(
                name, (route for step in steps for route in outlook.links.get(step ^ 1, ()))
            )

    def _links_by_facts(self, outlook: Outlook, names: list[Anchor], nodes: Ids) -> Iterator[Growth]:
        """Single steps from any of the nodes to a name, sought from the side with fewer edges."""
        graph, named = self._graph, np.array(sorted({name.node for name in names}))
        nodes = sample(nodes, _NODES_CHECKED_FOR_LINKS)
        backward = bool(graph.degrees(named).sum() < graph.degrees(nodes).sum())
        groups, owners = graph.groups(named if backward else nodes)
        edges, origins = spread(graph.edge_offsets[groups], graph.edge_offsets[groups + 1])
        arrived = among(graph.targets[edges], nodes if backward else named)
        steps = graph.group_steps[groups[origins[arrived]]] ^ backward
        ends = named[owners[origins[arrived]]] if backward else graph.targets[edges[arrived]]
        links = sorted(set(zip(ends.tolist(), steps.tolist(), strict=True)))
        known = outlook.routes_for(steps) if links else {}
        for name in names:
            routes = (known.get(step) for end, step in links if end == name.node)
            yield from self._links(name, filter(None, routes))

    def _identities(self, outlook: Outlook, names: list[Anchor]) -> Iterator[Growth]:
        """Being the named thing, for yes and no; or being any other."""
        for name in names if self._needs & (Need.YES_NO | Need.NEGATION) else ():
            if name.probability >= _LEAST_NAME_PROBABILITY and not outlook.steps.keys().isdisjoint(
                self._schema.of_node(name.node).steps
            ):
                parts = (Part(Role.IS, *self.rows_of(name.node), name),)
                yield from self._both_ways(Linked((), (name.node,)), parts, plain=Need.YES_NO in self._needs)

    def _flags(self, slot: Slot, outlook: Outlook) -> Iterator[Growth]:
        has_any = Need.ANY in self._needs and not isinstance(slot.query[-1], Start)
        for route in outlook.hops:
            if route.kind == Kind.BOOLEAN:
                flag = Compare(route.path, Comparator.WITHIN, 1, 1)
                if flag not in slot.query:
                    yield from self._both_ways(flag, (*branch(self._labels, route), Part(Role.FLAG)))
            elif has_any:
                yield from self._both_ways(Linked(route.path), (*branch(self._labels, route), Part(Role.ANY)))

    def _comparisons(self, slot: Slot, outlook: Outlook) -> Iterator[Growth]:
        quantities = self.unused_quantities(slot)
        names = self._unused_names(slot) if Need.RIVAL in self._needs else ()
        rivals = [name for name in names if name.probability >= _LEAST_NAME_PROBABILITY]
        if not quantities and not rivals:
            return
        for route, measure, measured in self.measures(outlook):
            relation = self._labels.relation_row(route.path[-1])
            field = "date" if route.kind == Kind.DATE else "number"
            bounds = [(anchor, bound) for anchor in quantities if (bound := getattr(anchor, field))]
            if route.kind == Kind.DATE:
                bounds = [pair for pair in bounds if self._schema.can_test(route.path[-1], pair[1][1])]
            for anchor, (low, high) in bounds:
                # "In 2011" is about a time, never a count or a sum.
                is_time = anchor.date and anchor.comparators == (Comparator.WITHIN,)
                for comparator in () if is_time and measure is not Measure.VALUE else anchor.comparators:
                    move = Compare(route.path, comparator, low, high, measure=measure)
                    parts = (*measured, Part(Role[comparator.name], relation, anchor=anchor))
                    # Otherwise the opposite comparator says it.
                    is_deniable = measure is Measure.VALUE and (
                        comparator is Comparator.WITHIN or route.fan_out > 1
                    )
                    yield from self._both_ways(move, parts) if is_deniable else [Growth((move,), parts)]
            for (first, one), (second, other) in pairwise(bounds):
                low, high = min(one[0], other[0]), max(one[1], other[1])
                move = Compare(route.path, Comparator.WITHIN, low, high, measure=measure)
                ends = Part(Role.WITHIN, relation, anchor=first), Part(Role.UP_TO, anchor=second)
                yield Growth((move,), (*measured, *ends))
            for rival in rivals:
                if route.path[0] in self._schema.of_node(rival.node).steps:
                    for comparator in (Comparator.ABOVE, Comparator.BELOW):
                        move = Compare(route.path, comparator, rival=rival.node, measure=measure)
                        ends = Part(Role[comparator.name], relation), Part(Role.RIVAL, anchor=rival)
                        yield Growth((move,), (*measured, *ends))
        yield from self._periods(outlook, quantities)

    def _own_comparisons(self, outlook: Outlook) -> Iterator[Growth]:
        for kind in (Kind.NUMBER, Kind.DATE):
            routes = [route for route in outlook.steps.values() if route.kind == kind]
            for route, other in permutations(routes[:_MOST_VALUES_TO_PAIR], 2):
                measured, bound = branch(self._labels, route), branch(self._labels, other)
                for comparator in (Comparator.ABOVE, Comparator.BELOW):
                    parts = (*measured, Part(Role[comparator.name], measured[0].relation), *bound)
                    yield Growth((Compare(route.path, comparator, own=other.path[0]),), parts)

    def _periods(self, outlook: Outlook, quantities: list[Anchor]) -> Iterator[Growth]:
        """Held at a time: begun by its end, and not over before its start."""
        for anchor in quantities:
            for start, end in outlook.periods if anchor.date else ():
                if bound := anchor.date if start.kind == Kind.DATE else anchor.number:
                    begun = Compare(start.path, Comparator.AT_MOST, *bound)
                    not_over = Compare(end.path, Comparator.BELOW, *bound, negated=True)
                    ends = (*branch(self._labels, start), *branch(self._labels, end))
                    yield Growth((begun, not_over), (*ends, Part(Role.DURING, anchor=anchor)))
