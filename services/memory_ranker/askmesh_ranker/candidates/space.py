"""The queries that a question could mean: where they start, and how each may grow."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from askmesh.backends.local.executor import Result, execute
from askmesh.backends.local.moves import (
    Comparator,
    Exists,
    Extreme,
    Follow,
    Measure,
    Members,
    Path,
    Query,
    Start,
    Total,
    scoped,
)
from askmesh.backends.local.snapshot import Kind
from askmesh.models.labels import LabelRows
from askmesh_ranker.candidates.constraints import Constraints, Growth, branch
from askmesh_ranker.candidates.outlook import End, Outlook, Schema
from askmesh_ranker.candidates.shortlist import Shortlist
from askmesh_ranker.model.slots import Need, Part, Role, Slot, steps_as_parts
from askmesh_ranker.question import Anchor, LinkedQuestion

_MOST_STARTS = 6
_MOST_STARTS_IN_LARGE_SCHEMA = 3
_MOST_HOPS = 4
_ALL_TYPES_UP_TO = 24
_LARGEST_RANK = 100


@lru_cache(maxsize=50_000)
def _hop(labels: LabelRows, path: Path, ends: tuple[End, ...]) -> tuple[Query, tuple[Part, ...], Part]:
    steps = steps_as_parts(labels, path, ends, Role.STEP)
    return (
        tuple(map(Follow, path)),
        steps,
        Part(Role.ANSWER + ends[-1].kind, steps[-1].relation, steps[-1].type),
    )


class Space:
    def __init__(
        self,
        schema: Schema,
        labels: LabelRows,
        question: LinkedQuestion,
        needs: Need,
        shortlist: Shortlist | None = None,
    ) -> None:
        self._shortlist = shortlist
        self.graph = schema.graph
        self._schema = schema
        self._labels = labels
        self._question = question
        self._needs = needs
        self._constraints = Constraints(schema, labels, question, needs)

    def result(self, slot: Slot) -> Result:
        if slot.result is None:
            query = scoped(slot.query)
            # The parent's work carries over unless scoping has just changed its last move.
            goes_on = slot.parent and query[: len(done := scoped(slot.parent.query))] == done
            slot.result = execute(
                self.graph, query, self.result(slot.parent) if slot.parent and goes_on else None
            )
        return slot.result

    def first_slots(self) -> list[Slot]:
        graph, slots = self.graph, []
        for start in self._starts():
            slots += self.extensions(start)
            if (
                graph.compact
                and len(start.parts) == 1
                and (anchor := start.parts[0].anchor)
                and anchor.is_code
            ):
                named = (*start.parts, Part(Role.NAME, type=start.answer.type))
                slots.append(Slot(start.query, named, start.answer, 1, depth=1, used=start.used))
        few = graph.compact and len(graph.types) <= _ALL_TYPES_UP_TO
        for node_type in range(len(graph.types)) if few else dict.fromkeys(self._question.classes):
            if len(members := graph.members(node_type)):
                row = self._labels.type_row(node_type)
                answer = Part(Role.ANSWER + int(graph.kinds[members[0]]), type=row)
                parts = (Part(Role.MEMBERS, type=row),)
                slots.append(Slot((Members(node_type),), parts, answer, len(members), depth=1))
        return slots

    def extensions(self, slot: Slot, unprompted: bool = True) -> list[Slot]:
        """Without `unprompted`, a flag or a further hop must be called for, as they are costly to list."""
        if slot.closed or slot.parts[-1].role == Role.NAME:
            return []
        if slot.outlook is None:
            slot.outlook = self._outlook(slot)
        goes_on = (
            unprompted
            or slot.kind == Kind.MEDIATOR
            or not self._shortlist
            or self._shortlist.calls_for_more(slot, slot.outlook)
        )
        growths = [
            *self._constraints.growths(slot, slot.outlook, self.result, goes_on),
            *self._operators(slot, slot.outlook),
        ]
        hops = self._hops(slot, slot.outlook) if goes_on else ()
        return [*hops, *(self._grown(slot, growth) for growth in growths)]

    def _starts(self) -> Iterator[Slot]:
        names = self._question.names
        best = names[0].probability if names else 0
        most = _MOST_STARTS if self.graph.compact else _MOST_STARTS_IN_LARGE_SCHEMA
        starts = [name for name in names if name.probability >= (1 if best == 1 else best / 20)][:most]
        for name in starts:
            yield self._start(name)
        if Need.EITHER in self._needs:
            likely = sorted(
                (name for name in names if name.probability >= best / 20), key=lambda name: name.words
            )
            for first, second in combinations(likely, 2):
                if not first.words & second.words and self._are_alike(first.node, second.node):
                    yield self._start(first, second)

    def _are_alike(self, one: int, other: int) -> bool:
        """Values of one relation, or things that can be asked the same."""
        if Kind.TEXT in self.graph.kinds[[one, other]]:
            return self._constraints.rows_of(one) == self._constraints.rows_of(other)
        return not self._schema.of_node(one).steps.keys().isdisjoint(self._schema.of_node(other).steps)

    def _start(self, *names: Anchor) -> Slot:
        node = names[0].node
        kind = int(self.graph.kinds[node])
        relation, node_type = self._constraints.rows_of(node)
        roles = (Role.START if kind == Kind.ENTITY else Role.START_AT_VALUE, Role.OR_START)
        return Slot(
            (Start(tuple(name.node for name in names)),),
            tuple(Part(role, relation, node_type, name) for role, name in zip(roles, names, strict=False)),
            Part(Role.ANSWER + kind, relation, node_type),
            len(names),
            used=sum(name.words for name in names),
            single=self.graph.compact and len(names) == 1,
            outlook=self._schema.of_node(node) if self.graph.compact else None,
        )

    def _outlook(self, slot: Slot) -> Outlook:
        last = slot.query[-1]
        if not self.graph.compact:
            return Outlook(self._schema, self.result(slot).nodes, self._shortlist)
        if isinstance(last, Follow):
            return self._schema.after(last.step)
        if isinstance(last, Members):
            return self._schema.of_type(last.type)
        assert slot.parent and slot.parent.outlook
        return slot.parent.outlook

    def _hops(self, slot: Slot, outlook: Outlook) -> Iterator[Slot]:
        last = slot.query[-1]
        on_mediators = slot.kind == Kind.MEDIATOR
        # Straight through a mediator is already one hop from the slot before.
        if slot.hops >= _MOST_HOPS or (on_mediators and isinstance(last, Follow)):
            return
        back = last.step ^ 1 if isinstance(last, Follow) else None
        for route in outlook.hops:
            # Straight back, along a step that has only one end, is where we were.
            if route.path[0] == back and outlook.steps[back].fan_out == 1:
                continue
            moves, steps, answer = _hop(self._labels, route.path, route.ends)
            yield Slot(
                slot.query + moves,
                slot.parts + steps,
                answer,
                slot.size * route.fan_out,
                slot,
                slot.depth + 1,
                slot.hops + (not on_mediators),
                slot.used,
                slot.share * route.share,
                slot.single and route.fan_out == 1,
                slot.path + route.path,
            )

    def _operators(self, slot: Slot, outlook: Outlook) -> Iterator[Growth]:
        needs, last = self._needs, slot.query[-1]
        alone = isinstance(last, Start) and len(last.nodes) == 1
        if Need.YES_NO in needs and not isinstance(last, Start):
            yield Growth((Exists(),), (Part(Role.EXISTS),), Part(Role.ANSWER_YES_NO), 1)
        if alone or (isinstance(last, Extreme) and last.places == 1):
            return
        if Need.COUNT in needs and slot.kind <= Kind.TEXT:
            counted = Part(Role.COUNT, type=slot.answer.type)
            yield Growth((Total(Measure.COUNT),), (counted,), Part(Role.ANSWER_TOTAL), 1)
        if Need.TOTAL in needs:
            for route in outlook.measurable:
                for measure, role in ((Measure.SUM, Role.SUM), (Measure.MEAN, Role.MEAN)):
                    if route.kind == Kind.NUMBER:
                        parts = (*branch(self._labels, route), Part(role))
                        yield Growth((Total(measure, route.path),), parts, Part(Role.ANSWER_TOTAL), 1)
        if Need.EXTREME in needs and not slot.single:
            yield from self._extremes(slot, outlook)

    def _extremes(self, slot: Slot, outlook: Outlook) -> Iterator[Growth]:
        placings: list[tuple[int, int, tuple[Part, ...]]] = [(1, 1, ())]
        for anchor in self._constraints.unused_quantities(slot):
            # "5 or less" is a bound, and never the fifth or the top five.
            is_bound = len(anchor.comparators) < len(Comparator)
            if anchor.number and not is_bound and (count := anchor.number[0]) in range(2, _LARGEST_RANK + 1):
                placings.append((int(count), 1, (Part(Role.RANK, anchor=anchor),)))
                placings.append((1, int(count), (Part(Role.PLACES, anchor=anchor),)))
        for route, measure, measured in self._constraints.measures(outlook):
            relation = self._labels.relation_row(route.path[-1])
            for rank, places, placing in placings:
                for highest, role in ((True, Role.HIGHEST), (False, Role.LOWEST)):
                    move = Extreme(route.path, highest, measure, rank, places)
                    yield Growth((move,), (*measured, Part(role, relation), *placing), size=places)

    @staticmethod
    def _grown(slot: Slot, growth: Growth) -> Slot:
        used = slot.used
        for part in growth.parts:
            used |= part.anchor.words if part.anchor else 0
        return Slot(
            slot.query + growth.moves,
            slot.parts + growth.parts,
            growth.answer or slot.answer,
            growth.size or max(slot.size / 2, 1),
            slot,
            slot.depth + 1,
            slot.hops,
            used,
            slot.share,
            slot.single,
            slot.path,
        )
