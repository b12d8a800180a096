"""Keeping the nodes that are tied to another thing that the question names, or that are that thing."""

from collections.abc import Iterator

import numpy as np

from askmesh.backends.local.moves import Linked, Start
from askmesh.backends.routes import Neighbourhood, Route
from askmesh_ranker.candidates.context import LEAST_LIKELY_NAME, Context, Growth
from askmesh_ranker.model.slots import Need, Part, Role, Slot
from askmesh_ranker.question import Anchor


def links(context: Context, slot: Slot, around: Neighbourhood) -> Iterator[Growth]:
    if isinstance(slot.query[-1], Start) or not (names := context.unused_names(slot)):
        return
    for name, route in _routes(context, slot, around, names):
        parts = (*context.branch(route), Part(Role.REACHES, *context.label_rows(name.node), name))
        yield from context.with_negation(Linked(route.path, (name.node,)), parts)
    if context.needs & (Need.YES_NO | Need.NEGATION):
        yield from _identities(context, around, names)


def _routes(
    context: Context, slot: Slot, around: Neighbourhood, names: list[Anchor]
) -> list[tuple[Anchor, Route]]:
    if context.graph.profile.explores_by_type:
        return [(name, route) for name in names for route in around.routes_to_peers(name.node)]
    found = around.routes_to(context.result(slot).nodes, np.array(sorted({name.node for name in names})))
    return [(name, route) for name in names for end, route in found if end == name.node]


def _identities(context: Context, around: Neighbourhood, names: list[Anchor]) -> Iterator[Growth]:
    """Being the named thing, which a yes/no question may ask; or being any other."""
    growths = context.with_negation if Need.YES_NO in context.needs else context.negation
    for name in names:
        if name.probability >= LEAST_LIKELY_NAME and not around.steps.keys().isdisjoint(
            context.graph.explorer.around_node(name.node).steps
        ):
            yield from growths(
                Linked((), (name.node,)), (Part(Role.IS, *context.label_rows(name.node), name),)
            )
