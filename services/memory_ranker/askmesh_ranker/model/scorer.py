"""Scores slots with the ranking network, wherever it runs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from askmesh.models.compiled import CompiledRunner
from askmesh.models.labels import Labels
from askmesh.models.signatures import Array, Arrays, Runner, Signature, present
from askmesh.models.weights import Weights
from askmesh.profiles import Profile
from askmesh_ranker.model.memory import Memory
from askmesh_ranker.question import LinkedQuestion

GRAPHS = Path(__file__).with_name("graphs")

# The axes: w for word, l for label, p for part, s for slot and k for a slot's parts.
_ENCODING = {"words": "w", "word_mask": "w", "costs": "w", "queries": "w", "transitions": "ww"}
# "doubts" is the ONNX graphs' name for `Memory.mention_costs`.
_MEMORY = {"labels": "l", "likeness": "lw", "parts": "p", "pointers": "pw", "doubts": "p"}
_MEMORY |= {"slots": "sk", "slot_features": "s"}
_SCORES = {"whole": "s", "begun": "s", "left_over": "sw"}
LABELS = Signature("encode_labels", {"phrases": "l"}, {"labels": "l"})
READ = Signature(
    "read", {"in_context": "w", "alone": "w", "features": "w", "mask": "w"}, {"needs": "", **_ENCODING}
)
FIRST_ROUND = Signature("first_round", _ENCODING | _MEMORY, _SCORES | {"question": "", "attention": "w"})
LATER_ROUND = Signature("later_round", {"question": "", **_ENCODING, **_MEMORY}, _SCORES)
SIGNATURES = (LABELS, READ, FIRST_ROUND, LATER_ROUND)


def shipped_weights(profile: Profile) -> Path:
    return Path(__file__).parent / "weights" / profile.name / "ranker.safetensors"


def compiled(weights: Weights) -> Runner:
    return CompiledRunner(GRAPHS, SIGNATURES, weights)


def question_inputs(question: LinkedQuestion) -> Arrays:
    return question.in_context, question.alone, question.features, present(question.features)


def memory_inputs(memory: Memory, label_vectors: Array) -> Arrays:
    return (
        label_vectors[memory.label_rows],
        memory.likeness,
        memory.parts,
        memory.pointers,
        memory.mention_costs,
        memory.slots.astype(np.int64) + 1,
        memory.slot_features,
    )


class Scorer:
    def __init__(self, runner: Runner, labels: Labels) -> None:
        self._runner = runner
        [(self._label_vectors,)] = runner.run(LABELS, [(labels.phrases,)])

    def read(self, questions: Sequence[LinkedQuestion]) -> list[tuple[Array, Arrays]]:
        """For each question: the logit of each Need, and what its rounds need to know of it."""
        outputs = self._runner.run(READ, [question_inputs(question) for question in questions])
        return [(output[0], output[1:]) for output in outputs]

    def score(
        self, signature: Signature, encodings: Sequence[Arrays], memories: Sequence[Memory]
    ) -> list[Arrays]:
        pairs = zip(encodings, memories, strict=True)
        return self._runner.run(
            signature,
            [(*encoding, *memory_inputs(memory, self._label_vectors)) for encoding, memory in pairs],
        )
