"""The loss of the ranking network, and its training."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from askmesh.backends.ids import Ids
from askmesh.models.signatures import MASKED
from askmesh.profiles import MOST_ROUNDS
from askmesh.vectors import Vectors
from askmesh_ranker.model.memory import CUE, LOW_POLE, Memory
from askmesh_ranker.model.network import RankingNetwork
from askmesh_ranker.model.scorer import memory_inputs, question_inputs
from askmesh_teach.training.graph.fitting import fit
from askmesh_teach.training.graph.ranker_exercises import CREDIT, IS_PREFIX, RankerExercise
from askmesh_teach.training.graph.tensors import tensor, tensors

_SLOTS_PER_EXERCISE = 56
_HARD_SLOTS = 24
_MOST_RIGHT_SLOTS = 12


def _draw(exercise: RankerExercise, random: np.random.Generator) -> tuple[Ids, Vectors]:
    """The right slots, the hardest wrong ones and a sample of the rest; and the log of each one's weight."""
    marks = exercise.marks
    if len(marks) <= _SLOTS_PER_EXERCISE:
        return np.arange(len(marks)), np.zeros(len(marks), np.float32)
    is_right = (marks[:, CREDIT] > 0.2) | (marks[:, IS_PREFIX] > 0)
    priority = np.where(is_right, 100 + marks[:, CREDIT] + marks[:, IS_PREFIX], exercise.hardness)
    priority[0] = np.inf
    order = np.argsort(-priority)
    sure = 1 + min(int(is_right.sum()), _MOST_RIGHT_SLOTS) + _HARD_SLOTS
    sampled = random.choice(order[sure:], _SLOTS_PER_EXERCISE - sure, replace=False)
    boost = np.zeros(_SLOTS_PER_EXERCISE, np.float32)
    boost[sure:] = np.log((len(order) - sure) / len(sampled))
    return np.concatenate([order[:sure], sampled]), boost


def _blurred(memory: Memory, random: np.random.Generator) -> Memory:
    """Sometimes hide the everyday cues or the labels' identity, so that neither is leant on alone."""
    chance = random.random()
    if chance < 0.2:
        memory.likeness[..., CUE : LOW_POLE + 1] *= random.random((len(memory.likeness), 1, 1)) < 0.3
    elif chance < 0.35:
        return replace(memory, label_rows=np.zeros_like(memory.label_rows))
    return memory


def train_ranker(
    network: RankingNetwork,
    exercises: Sequence[RankerExercise],
    epochs: float,
    rate: float,
    blur: bool = False,
) -> None:
    random = np.random.default_rng(0)

    def loss(batch: list[RankerExercise]) -> Tensor:
        draws = [_draw(exercise, random) for exercise in batch]
        memories = [
            exercise.memory.subset(chosen) for exercise, (chosen, _) in zip(batch, draws, strict=True)
        ]
        memories = [_blurred(memory, random) for memory in memories] if blur else memories
        need_logits, *encoding = network.read(
            *tensors([question_inputs(one.question) for one in batch], network)
        )
        phrases, *memory = tensors([memory_inputs(one, one.phrases) for one in memories], network)
        whole, begun, *_ = network.first_round(*encoding, *network.encode_labels(phrases), *memory)
        marks = tensor([one.marks[chosen] for one, (chosen, _) in zip(batch, draws, strict=True)], network)
        boost = tensor([boost for _, boost in draws], network)
        credit, is_prefix, depth, answerable = marks.unbind(-1)

        whole = (whole + (1 - answerable) * MASKED + boost).log_softmax(1)
        whole_loss = -(whole + credit.clamp(min=1e-30).log()).logsumexp(1)
        # Each round chooses among its own slots, or to stop, which scores 0.
        in_round = depth[:, None] == torch.arange(1, MOST_ROUNDS + 1, device=depth.device)[:, None]
        begun = (begun + boost)[:, None] + ~in_round * MASKED
        goes_on = (in_round * is_prefix[:, None]).amax(2)
        right = (begun + (1 - is_prefix[:, None]) * MASKED).logsumexp(2) * goes_on
        normaliser = softplus(begun.logsumexp(2))
        round_loss = (normaliser - right).sum(1)

        needs = tensor([exercise.needs for exercise in batch], network)
        need_loss = binary_cross_entropy_with_logits(
            need_logits, needs.relu(), (needs >= 0).float(), reduction="none"
        )

        tempting = torch.maximum(whole, (begun - normaliser[..., None]).amax(1)) - boost
        for exercise, (chosen, _), row in zip(batch, draws, tempting.detach().cpu().numpy(), strict=True):
            exercise.hardness[chosen] = row[: len(chosen)]
        return torch.mean(whole_loss + round_loss / 2 + need_loss.sum(1) / 2)

    fit(network, exercises, loss, lambda one: len(one.question.features), epochs, rate, "Teaching the ranker")
