"""The training loop that both networks share."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from askmesh_teach.progress import tracked

Exercise = TypeVar("Exercise")
_BATCH = 32
_BATCHES_PER_SORT = 8


class _AdamW:
    """As `torch.optim.AdamW`, which first spends two seconds importing a compiler that is never used."""

    def __init__(self, network: nn.Module) -> None:
        self._states = [
            (weight, torch.zeros_like(weight), torch.zeros_like(weight), weight.new_zeros(()))
            for weight in network.parameters()
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        used = [(weight, weight.grad, *state) for weight, *state in self._states if weight.grad is not None]
        weights, gradients, means, squares, steps = map(list, zip(*used, strict=True))
        adamw(
            *(weights, gradients, means, squares, [], steps),
            lr=rate,
            beta1=0.9,
            beta2=0.98,
            weight_decay=0.05,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
            fused=True,
        )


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
    optimiser = _AdamW(network)
    warm_up = max(len(batches) // 20, 5)
    network.train()
    for step, batch in enumerate(tracked(batches, description)):
        network.zero_grad()
        loss(batch).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step(rate * min((step + 1) / warm_up, 1 - step / len(batches)))
    network.eval()
