"""Ending with whether any node is left."""

from collections.abc import Iterator

from askmesh.backends.local.moves import Exists, Start
from askmesh.backends.routes import Neighbourhood
from askmesh_ranker.candidates.context import Context, Growth
from askmesh_ranker.model.slots import Need, Part, Role, Slot


def yes_no(context: Context, slot: Slot, _: Neighbourhood) -> Iterator[Growth]:
    if Need.YES_NO in context.needs and not isinstance(slot.query[-1], Start):
        yield Growth((Exists(),), (Part(Role.EXISTS),), Part(Role.ANSWER_YES_NO), 1)
