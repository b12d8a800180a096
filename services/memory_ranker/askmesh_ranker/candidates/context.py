"""What every operator is given, and what it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from askmesh.backends.elements import Kind
from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import Compare, Linked, Measure, Move, Result, scoped
from askmesh.backends.routes import Neighbourhood, Route
from askmesh.models.labels import BLANK, LabelRows
from askmesh_ranker.model.slots import Need, Part, Role, Slot, steps_as_parts
from askmesh_ranker.question import Anchor, LinkedQuestion

LEAST_LIKELY_NAME = 0.02


class Growth(NamedTuple):
    """The moves to add to a slot's query, and the parts that describe them to the network."""

    moves: tuple[Move, ...]
    parts: tuple[Part, ...]
    answer: Part | None = None  # If it changes.
    size: int | None = None  # If it is known.


@dataclass(frozen=True)
class Context:
    """One question on one graph."""

    graph: Graph
    labels: LabelRows
    question: LinkedQuestion
    needs: Need

    def result(self, slot: Slot) -> Result:
        if slot.result is None:
            query = scoped(slot.query)
            # The parent's work carries over unless scoping has just changed its last move.
            goes_on = slot.parent and query[: len(done := scoped(slot.parent.query))] == done
            slot.result = self.graph.execute(
                query, self.result(slot.parent) if slot.parent and goes_on else None
            )
        return slot.result

    def branch(self, route: Route) -> tuple[Part, ...]:
        """The parts for a route that a move looks along, rather than follows."""
        return steps_as_parts(self.labels, route.path, route.ends, Role.BRANCH)

    def label_rows(self, node: int) -> tuple[int, int]:
        """The labels that say what a node is: a value's relation, and an entity's type."""
        steps = self.graph.steps(node) if self.graph.kind(node) >= Kind.TEXT else []
        relation = self.labels.relation_row(steps[0]) if steps else BLANK
        return relation, self.labels.type_row(self.graph.type_of(node))

    def unused_quantities(self, slot: Slot) -> list[Anchor]:
        return [anchor for anchor in self.question.quantities if not anchor.words & slot.used]

    def unused_names(self, slot: Slot) -> list[Anchor]:
        profile = self.graph.profile
        on_mediators = slot.kind == Kind.MEDIATOR
        least = (
            profile.least_name_probability_on_mediators if on_mediators else profile.least_name_probability
        )
        return [
            name
            for name in self.question.names
            if name.words and not name.words & slot.used and name.probability >= least
        ]

    def measures(self, around: Neighbourhood) -> Iterator[tuple[Route, Measure, tuple[Part, ...]]]:
        """What the nodes can be compared or ranked by, with the parts that describe it."""
        by_count, by_sum = Need.BY_COUNT in self.needs, Need.BY_SUM in self.needs
        for route in around.measurable:
            if route.kind in (Kind.NUMBER, Kind.DATE):
                yield route, Measure.VALUE, self.branch(route)
            if route.fan_out > 1 and route.kind == Kind.NUMBER and by_sum:
                yield route, Measure.SUM, (*self.branch(route), Part(Role.BY_SUM))
                yield route, Measure.MEAN, (*self.branch(route), Part(Role.BY_MEAN))
            if route.fan_out > 1 and route.kind <= Kind.TEXT and by_count:
                yield route, Measure.COUNT, (*self.branch(route), Part(Role.BY_COUNT))

    def with_negation(self, move: Linked | Compare, parts: tuple[Part, ...]) -> Iterator[Growth]:
        yield Growth((move,), parts)
        yield from self.negation(move, parts)

    def negation(self, move: Linked | Compare, parts: tuple[Part, ...]) -> Iterator[Growth]:
        """The move's opposite, if the question seems to deny something."""
        if Need.NEGATION in self.needs:
            yield Growth((replace(move, negated=True),), (Part(Role.NOT), *parts))


Operator = Callable[[Context, Slot, Neighbourhood], Iterator[Growth]]
