"""Keeping the highest or lowest: the first, the k-th, or the first k."""

from collections.abc import Iterator

from askmesh.backends.local.moves import Comparator, Extreme
from askmesh.backends.routes import Neighbourhood
from askmesh_ranker.candidates.context import Context, Growth
from askmesh_ranker.model.slots import Need, Part, Role, Slot

_LARGEST_RANK = 100


def extremes(context: Context, slot: Slot, around: Neighbourhood) -> Iterator[Growth]:
    if Need.EXTREME not in context.needs or slot.single:
        return
    placings: list[tuple[int, int, tuple[Part, ...]]] = [(1, 1, ())]
    for anchor in context.unused_quantities(slot):
        # "5 or less" is a bound, and never the fifth or the top five.
        is_bound = len(anchor.comparators) < len(Comparator)
        if anchor.number and not is_bound and (count := anchor.number[0]) in range(2, _LARGEST_RANK + 1):
            placings.append((int(count), 1, (Part(Role.RANK, anchor=anchor),)))
            placings.append((1, int(count), (Part(Role.PLACES, anchor=anchor),)))
    for route, measure, measured in context.measures(around):
        relation = context.labels.relation_row(route.path[-1])
        for rank, places, placing in placings:
            for highest, role in ((True, Role.HIGHEST), (False, Role.LOWEST)):
                move = Extreme(route.path, highest, measure, rank, places)
                yield Growth((move,), (*measured, Part(role, relation), *placing), size=places)
