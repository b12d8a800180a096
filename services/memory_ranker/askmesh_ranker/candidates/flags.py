"""Keeping the nodes that have a flag set, or any value at all along a route."""

from collections.abc import Iterator

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Comparator, Compare, Linked, Start
from askmesh.backends.routes import Neighbourhood
from askmesh_ranker.candidates.context import Context, Growth
from askmesh_ranker.model.slots import Need, Part, Role, Slot


def flags(context: Context, slot: Slot, around: Neighbourhood) -> Iterator[Growth]:
    has_any = Need.ANY in context.needs and not isinstance(slot.query[-1], Start)
    for route in around.hops:
        if route.kind == Kind.BOOLEAN:
            flag = Compare(route.path, Comparator.WITHIN, 1, 1)
            if flag not in slot.query:
                yield from context.with_negation(flag, (*context.branch(route), Part(Role.FLAG)))
        elif has_any:
            yield from context.with_negation(Linked(route.path), (*context.branch(route), Part(Role.ANY)))
