"""A batch of exercises, and how badly the network does on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot, pad

from askmesh.models.signatures import MASKED, stacked
from askmesh_ranker.tables.model.decisions import unpacked
from askmesh_ranker.tables.model.features import KEYWORDS
from askmesh_ranker.tables.model.network import Memory, State, TableNetwork
from askmesh_teach.training.tables.exercises import Exercise

# Some gold programs are wrong, so a little of each decision's weight goes to its other options.
_SMOOTHING = 0.02
_PRIOR_WEIGHT = 0.3
_BLAME_WEIGHT = 2  # It is one choice in about ten, and the one that guards against a confident wrong answer.


class Batch(NamedTuple):
    inputs: list[Tensor]
    roles: Tensor
    cues: Tensor
    choices: Tensor
    steps: list[int]  # For each decision, how many of the exercises get that far. The longest come first.
    exists: Tensor  # Which options are not padding.
    blamed: Tensor


def batch_of(exercises: Sequence[Exercise], device: str = "cpu") -> Batch:
    exercises = sorted(exercises, key=lambda each: -len(each.roles))
    inputs = [
        torch.from_numpy(stacked(arrays)) for arrays in zip(*(e.inputs for e in exercises), strict=True)
    ]
    inputs = [each.float() if each.dtype == torch.float16 else each for each in inputs]
    # Each kind of option is padded by itself, so places move.
    starts = np.cumsum([0, len(KEYWORDS), inputs[6].shape[1], inputs[12].shape[1], inputs[13].shape[1]])
    longest = max(len(exercises[0].roles), 1)
    codes = np.zeros((len(exercises), longest, starts[-1]), np.int16)
    choices, exists = np.zeros(codes.shape[:2], np.int64), np.zeros((len(exercises), starts[-1]), np.float32)
    for row, each in enumerate(exercises):
        sizes = zip(starts, (len(KEYWORDS), *each.sizes), strict=False)
        places = np.concatenate([start + np.arange(size) for start, size in sizes])
        codes[row, : len(each.roles)][:, places] = each.cues
        choices[row, : len(each.roles)], exists[row, places] = places[each.choices], len(each.roles) > 0
    rest = (stacked([each.roles for each in exercises]), unpacked(codes), choices)
    roles, cues, chosen = (torch.from_numpy(each).to(device) for each in rest)
    steps = [sum(len(each.roles) > step for each in exercises) for step in range(len(exercises[0].roles))]
    blamed = torch.from_numpy(stacked([each.blamed for each in exercises])).to(device)
    present = torch.from_numpy(exists).to(device)
    return Batch([each.to(device) for each in inputs], roles, cues, chosen, steps, present, blamed)


def loss_of(network: TableNetwork, batch: Batch) -> tuple[Tensor, Tensor]:
    """The summed loss, and whether each exercise would be wholly right with no search."""
    blame, hidden, *read = network.read(*batch.inputs)
    memory = Memory(*read)
    # One softmax over the words and "nothing is to blame".
    verdicts = pad(blame, (1, 0)).log_softmax(1)
    wanted = torch.cat([~batch.blamed.any(1, keepdim=True), batch.blamed], 1)
    verdict = (verdicts + ~wanted * MASKED).logsumexp(1)
    loss, is_right = -_BLAME_WEIGHT * verdict.sum(), verdict.exp() > 0.5

    chosen = one_hot(batch.choices, batch.exists.shape[1]).float() * batch.cues[..., 0]
    priors = binary_cross_entropy_with_logits(memory.priors, chosen.amax(1), batch.exists, reduction="sum")
    loss = loss + _PRIOR_WEIGHT * priors
    nothing = torch.zeros_like(memory.padding[:, None])
    state = State(hidden[:, None], torch.zeros_like(memory.words[:, :1]), nothing, nothing)
    last = torch.zeros_like(chosen[:, :1])
    for step, count in enumerate(batch.steps):
        # Those that are done are let go a few at a time, since each cut costs a copy of the gradients.
        if count <= 0.6 * len(last):
            state, memory = (
                State(*(each[:count] for each in state)),
                Memory(*(each[:count] for each in memory)),
            )
            last = last[:count]
        here = (slice(len(last)), slice(step, step + 1))
        scores, _, *moved = network.decide(last, batch.roles[here], batch.cues[here], *state, *memory)
        state, last, offered = State(*moved), chosen[here], batch.cues[here][..., 0]
        targets = (1 - _SMOOTHING) * last + _SMOOTHING * offered / offered.sum(2, keepdim=True).clamp(min=1)
        loss = loss - (scores * targets).sum()
        is_right[:count] &= scores[:count, 0].argmax(1) == batch.choices[:count, step]
    return loss, is_right
