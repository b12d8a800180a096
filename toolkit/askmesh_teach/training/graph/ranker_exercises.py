"""Exercises for the ranking network. Making them needs no torch."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from askmesh.models.labels import Labels
from askmesh.vectors import Vectors
from askmesh_ranker.model.memory import CUE, OWN, Memory, build_memory
from askmesh_ranker.model.slots import Need, Slot, needs_of, no_reading
from askmesh_ranker.question import LinkedQuestion

# Columns of RankerExercise.marks.
CREDIT, IS_PREFIX, DEPTH, ANSWERABLE = range(4)


@dataclass(frozen=True)
class RankerExercise:
    question: LinkedQuestion
    memory: Memory
    marks: Vectors  # For each slot.
    needs: NDArray[np.float32]  # For each Need: 1, 0, or -1 where the right readings disagree.
    hardness: Vectors  # How tempting each slot was when last scored; training updates it.


def ranker_exercise(
    labels: Labels, question: LinkedQuestion, slots: list[Slot], credits: dict[Slot, float]
) -> RankerExercise:
    """With no slot credited, the right reading is that there is none."""
    slots = [no_reading(), *slots]
    prefixes = set()
    for slot in credits:
        ancestor = slot.parent
        while ancestor:
            prefixes.add(ancestor)
            ancestor = ancestor.parent
    marks = np.array(
        [(credits.get(s, 0), s in prefixes, s.depth, s.answerable) for s in slots], dtype=np.float32
    )
    marks[0, CREDIT] = not credits
    wanted = np.array([[need in needs_of(slot.query) for need in Need] for slot in credits]).reshape(
        -1, len(Need)
    )
    needs = np.where(wanted.any(0) == wanted.all(0), wanted.any(0), -1).astype(np.float32)
    memory = build_memory(labels, question, slots)
    light = LinkedQuestion(
        (), question.in_context.astype(np.float16), question.alone.astype(np.float16), question.features
    )
    halved = replace(
        memory, likeness=memory.likeness.astype(np.float16), pointers=memory.pointers.astype(np.float16)
    )
    return RankerExercise(light, halved, marks, needs, _first_hardness(memory, marks))


def _first_hardness(memory: Memory, marks: Vectors) -> Vectors:
    """Before any scoring: slots are hard that share the right slots' parts or the question's words."""
    appeal = memory.likeness[..., [OWN, CUE]].max(axis=(1, 2))[memory.parts[:, 1:]].max(axis=1)
    right = memory.slots[marks[:, CREDIT] > 0]
    appeal[right[right >= 0]] = 1.2
    filled = memory.slots >= 0
    hardness: Vectors = (appeal[memory.slots] * filled).sum(axis=1) / filled.sum(axis=1)
    return (4 * hardness - 10).astype(np.float32)
