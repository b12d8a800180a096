"""Makes an exercise from a known query: the search is forced along it, and meets its rivals on the way."""

from random import Random

from askmesh.backends.local.moves import Query
from askmesh.profiles import MOST_ROUNDS
from askmesh_ranker.model.slots import Need, Slot, needs_of
from askmesh_ranker.question import LinkedQuestion
from askmesh_ranker.search import Searcher
from askmesh_teach.training.graph.ranker_exercises import RankerExercise, ranker_exercise

_SPARE_NEED_CHANCE = 0.15
_MOST_RIVALS_PER_ROUND = 150


def exercise_from_query(
    searcher: Searcher, question: LinkedQuestion, query: Query | None, random: Random
) -> RankerExercise | None:
    """None if the search cannot reach the query, as when the linker missed a name."""
    spare = [need for need in Need if random.random() < _SPARE_NEED_CHANCE * (1 if query else 3)]
    space = searcher.space(question, needs_of(query or ()) | Need(sum(spare)))
    slots: list[Slot] = []
    fresh, found = space.first_slots(), None
    for _ in range(MOST_ROUNDS):
        on_the_way = [slot for slot in fresh if query and slot.query == query[: len(slot.query)]]
        best = max(on_the_way, key=lambda slot: len(slot.query), default=None)
        # Another slot with the very same query must not be taught as wrong.
        rivals = [slot for slot in fresh if not (best and slot.query == best.query)]
        if len(rivals) > _MOST_RIVALS_PER_ROUND:
            rivals = random.sample(rivals, _MOST_RIVALS_PER_ROUND)
        slots += [best, *rivals] if best else rivals
        if found or not (best or (query is None and len(slots) == len(rivals))):
            break
        found = best if best and best.query == query else None
        strays = random.sample(rivals, min(len(rivals), 1 if query else 2))
        fresh = [grown for slot in ([best] if best else []) + strays for grown in space.extensions(slot)]
    if query and not found:
        return None
    return ranker_exercise(searcher.labels, question, slots, {found: 1.0} if found else {})
