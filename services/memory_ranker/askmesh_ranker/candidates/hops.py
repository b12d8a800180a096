"""Going on along a step, or along two through a mediator."""

from collections.abc import Iterator
from functools import lru_cache

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Follow, Path, Query
from askmesh.backends.routes import End, Neighbourhood
from askmesh.models.labels import LabelRows
from askmesh_ranker.candidates.context import Context
from askmesh_ranker.model.slots import Part, Role, Slot, steps_as_parts

_MOST_HOPS = 4


def hops(context: Context, slot: Slot, around: Neighbourhood) -> Iterator[Slot]:
    last = slot.query[-1]
    on_mediators = slot.kind == Kind.MEDIATOR
    # Going straight through a mediator was already offered as one hop from the slot before.
    if slot.hops >= _MOST_HOPS or (on_mediators and isinstance(last, Follow)):
        return
    back = last.step ^ 1 if isinstance(last, Follow) else None
    for route in around.hops:
        # Going back along a step that has only one end returns to where we were.
        if route.path[0] == back and around.steps[back].fan_out == 1:
            continue
        moves, steps, answer = _described(context.labels, route.path, route.ends)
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


@lru_cache(maxsize=50_000)
def _described(labels: LabelRows, path: Path, ends: tuple[End, ...]) -> tuple[Query, tuple[Part, ...], Part]:
    """A hop's moves, its parts, and the part for the answer that it leads to."""
    steps = steps_as_parts(labels, path, ends, Role.STEP)
    answer = Part(Role.ANSWER + ends[-1].kind, steps[-1].relation, steps[-1].type)
    return tuple(map(Follow, path)), steps, answer
