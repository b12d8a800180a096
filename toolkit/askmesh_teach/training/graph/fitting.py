"""The training loop that both networks share."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from askmesh_teach.training.progress import tracked

Exercise = TypeVar("Exercise")
_BATCH = 32
_BATCHES_PER_SORT = 8


def fit(
    network: nn.Module,
    exercises: Sequence[Exercise],
    loss: Callable[[list[Exercise]], Tensor],
    size: Callable[[Exercise], int],
    epochs: float,
    rate: float,
    description: str,
) -> None:
    if not exercises:
        return
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    order = np.concatenate([random.permutation(len(exercises)) for _ in range(math.ceil(epochs))])
    order = order[: math.ceil(epochs * len(exercises))]
    batches: list[list[Exercise]] = []
    for first in range(0, len(order), _BATCH * _BATCHES_PER_SORT):
        # Exercises of like size share a batch, so that little of it is padding.
        chunk = sorted((exercises[i] for i in order[first : first + _BATCH * _BATCHES_PER_SORT]), key=size)
        batches += [
            chunk[start : start + _BATCH] for start in random.permutation(range(0, len(chunk), _BATCH))
        ]
    optimiser = torch.optim.AdamW(
        network.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True
    )
    warm_up = max(len(batches) // 20, 5)
    network.train()
    for step, batch in enumerate(tracked(batches, description)):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / warm_up, 1 - step / len(batches))
        optimiser.zero_grad()
        loss(batch).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
    network.eval()
