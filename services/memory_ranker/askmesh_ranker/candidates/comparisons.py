"""Comparing a number or date with the question's, with another thing's, or with another of the same thing."""

from collections.abc import Iterator
from itertools import pairwise, permutations

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Comparator, Compare, Measure
from askmesh.backends.routes import Neighbourhood, Route
from askmesh_ranker.candidates.context import LEAST_LIKELY_NAME, Context, Growth
from askmesh_ranker.model.slots import Need, Part, Role, Slot
from askmesh_ranker.question import Anchor

_MOST_VALUES_TO_PAIR = 8


def comparisons(context: Context, slot: Slot, around: Neighbourhood) -> Iterator[Growth]:
    quantities = context.unused_quantities(slot)
    names = context.unused_names(slot) if Need.RIVAL in context.needs else ()
    rivals = [name for name in names if name.probability >= LEAST_LIKELY_NAME]
    if quantities or rivals:
        for route, measure, measured in context.measures(around):
            yield from _with_quantities(context, route, measure, measured, quantities)
            yield from _with_rivals(context, route, measure, measured, rivals)
        yield from _periods(context, around, quantities)
    if Need.RIVAL in context.needs and context.graph.profile.compares_own_values:
        yield from _with_own_values(context, around)


def _with_quantities(
    context: Context, route: Route, measure: Measure, measured: tuple[Part, ...], quantities: list[Anchor]
) -> Iterator[Growth]:
    relation = context.labels.relation_row(route.path[-1])
    if route.kind == Kind.DATE:
        can_compare = context.graph.explorer.can_compare
        bounds = [
            (one, one.date) for one in quantities if one.date and can_compare(route.path[-1], one.date[1])
        ]
    else:
        bounds = [(one, one.number) for one in quantities if one.number]
    for anchor, (low, high) in bounds:
        # "In 2011" is about a time, never a count or a sum.
        is_time = anchor.date and anchor.comparators == (Comparator.WITHIN,)
        for comparator in () if is_time and measure is not Measure.VALUE else anchor.comparators:
            move = Compare(route.path, comparator, low, high, measure=measure)
            parts = (*measured, Part(Role[comparator.name], relation, anchor=anchor))
            # Any other negation is the same as the opposite comparator, which is tried anyway.
            is_deniable = measure is Measure.VALUE and (comparator is Comparator.WITHIN or route.fan_out > 1)
            yield from context.with_negation(move, parts) if is_deniable else [Growth((move,), parts)]
    for (first, one), (second, other) in pairwise(bounds):
        low, high = min(one[0], other[0]), max(one[1], other[1])
        move = Compare(route.path, Comparator.WITHIN, low, high, measure=measure)
        ends = Part(Role.WITHIN, relation, anchor=first), Part(Role.UP_TO, anchor=second)
        yield Growth((move,), (*measured, *ends))


def _with_rivals(
    context: Context, route: Route, measure: Measure, measured: tuple[Part, ...], rivals: list[Anchor]
) -> Iterator[Growth]:
    for rival in rivals:
        if route.path[0] in context.graph.explorer.around_node(rival.node).steps:
            relation = context.labels.relation_row(route.path[-1])
            for comparator in (Comparator.ABOVE, Comparator.BELOW):
                move = Compare(route.path, comparator, rival=rival.node, measure=measure)
                ends = Part(Role[comparator.name], relation), Part(Role.RIVAL, anchor=rival)
                yield Growth((move,), (*measured, *ends))


def _with_own_values(context: Context, around: Neighbourhood) -> Iterator[Growth]:
    for kind in (Kind.NUMBER, Kind.DATE):
        routes = [route for route in around.steps.values() if route.kind == kind]
        for route, other in permutations(routes[:_MOST_VALUES_TO_PAIR], 2):
            measured, bound = context.branch(route), context.branch(other)
            for comparator in (Comparator.ABOVE, Comparator.BELOW):
                parts = (*measured, Part(Role[comparator.name], measured[0].relation), *bound)
                yield Growth((Compare(route.path, comparator, own=other.path[0]),), parts)


def _periods(context: Context, around: Neighbourhood, quantities: list[Anchor]) -> Iterator[Growth]:
    """Something held "in 2011" began by the end of 2011, and did not end before its start."""
    for anchor in quantities:
        for start, end in around.periods if anchor.date else ():
            if bound := anchor.date if start.kind == Kind.DATE else anchor.number:
                begun = Compare(start.path, Comparator.AT_MOST, *bound)
                not_over = Compare(end.path, Comparator.BELOW, *bound, negated=True)
                ends = (*context.branch(start), *context.branch(end))
                yield Growth((begun, not_over), (*ends, Part(Role.DURING, anchor=anchor)))
