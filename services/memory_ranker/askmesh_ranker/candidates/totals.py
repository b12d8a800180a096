"""Ending with a count, a sum or a mean."""

from collections.abc import Iterator

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Measure, Total
from askmesh.backends.routes import Neighbourhood
from askmesh_ranker.candidates.context import Context, Growth
from askmesh_ranker.model.slots import Need, Part, Role, Slot


def totals(context: Context, slot: Slot, around: Neighbourhood) -> Iterator[Growth]:
    if Need.COUNT in context.needs and slot.kind <= Kind.TEXT:
        counted = Part(Role.COUNT, type=slot.answer.type)
        yield Growth((Total(Measure.COUNT),), (counted,), Part(Role.ANSWER_TOTAL), 1)
    for route in around.measurable if Need.TOTAL in context.needs else ():
        if route.kind == Kind.NUMBER:
            for measure, role in ((Measure.SUM, Role.SUM), (Measure.MEAN, Role.MEAN)):
                parts = (*context.branch(route), Part(role))
                yield Growth((Total(measure, route.path),), parts, Part(Role.ANSWER_TOTAL), 1)
