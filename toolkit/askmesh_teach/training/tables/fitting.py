"""The training loop. It keeps a checkpoint, and goes on from one that it finds."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from askmesh.models.lower_layers import FROZEN_LAYERS
from askmesh_ranker.model.torch_encoder import encoder_checkpoint
from askmesh_ranker.tables.model.network import TableNetwork
from askmesh_teach.training.tables.exercises import Exercise
from askmesh_teach.training.tables.losses import batch_of, loss_of

_BATCH = 24
_BATCHES_SORTED_TOGETHER = 40
_WARM_UP = 150
_ENCODER_SHARE = 0.25  # Of the rate, since its layers know much already.
_DECAY_SHARE = 0.45  # The last steps, over which the rate falls to nothing.
_STEPS_A_CHECKPOINT = 250
_PARTS = {
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "inner": "intermediate.dense",
    "outer": "output.dense",
    "outer_norm": "output.LayerNorm",
}


def with_pretrained_layers(network: TableNetwork) -> TableNetwork:
    weights = {name: torch.tensor(array) for name, array in encoder_checkpoint()[1].items()}
    for number, layer in enumerate(network.encoder, FROZEN_LAYERS):
        own: dict[str, torch.Tensor] = {}
        for part in ("weight", "bias"):
            name = f"encoder.layer.{number}.{{}}.{part}".format
            own |= {f"{ours}.{part}": weights[name(theirs)] for ours, theirs in _PARTS.items()}
            heads = [weights[name(f"attention.self.{each}")] for each in ("query", "key", "value")]
            own[f"heads.{part}"] = torch.cat(heads)
        layer.load_state_dict(own)
    return network


class _Product(torch.autograd.Function):
    """A linear layer through NumPy, whose BLAS is nearly twice as fast as torch's on AMD processors."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(rows, weight)
        return torch.from_numpy(rows.detach().numpy() @ weight.detach().numpy().T)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        rows, weight = (each.detach().numpy() for each in context.saved_tensors)
        gradient = gradients[0].contiguous().numpy()
        return torch.from_numpy(gradient @ weight), torch.from_numpy(gradient.T @ rows)


def _linear(layer: nn.Linear, states: Tensor) -> Tensor:
    rows = states.reshape(-1, states.shape[-1]).contiguous()
    product: Tensor = _Product.apply(rows, layer.weight).view(*states.shape[:-1], -1)  # type: ignore[no-untyped-call]
    return product if layer.bias is None else product + layer.bias


def _on(device: str, network: TableNetwork) -> TableNetwork:
    copy = deepcopy(network).to(device)
    for layer in copy.modules():
        if device == "cpu" and isinstance(layer, nn.Linear) and layer.weight.numel() > 10_000:
            layer.forward = partial(_linear, layer)  # type: ignore[method-assign]
    return copy


Mixture = Sequence[tuple[Sequence[Exercise], float]]  # Each corpus, and its share of the batches.


def _batches(mixture: Mixture, random: Random) -> Iterator[list[Exercise]]:
    def endless(exercises: Sequence[Exercise]) -> Iterator[Exercise]:
        while True:
            yield from random.sample(exercises, len(exercises))

    sources, shares = [endless(each) for each, _ in mixture], [share for _, share in mixture]
    while True:
        drawn = list(map(next, random.choices(sources, shares, k=_BATCH * _BATCHES_SORTED_TOGETHER)))
        # Exercises of like size go together, so that little is padding.
        drawn.sort(key=lambda each: (len(each.inputs.states) // 4, each.sizes[0]))
        batches = [drawn[first : first + _BATCH] for first in range(0, len(drawn), _BATCH)]
        yield from random.sample(batches, len(batches))


@torch.no_grad()
def accuracy(network: TableNetwork, exercises: Sequence[Exercise], device: str = "cpu") -> float:
    """The share that are wholly right, choice by choice and with no search."""
    network, ordered = (
        _on(device, network).eval(),
        sorted(exercises, key=lambda each: len(each.inputs.states)),
    )
    batches = (batch_of(ordered[first : first + _BATCH], device) for first in range(0, len(ordered), _BATCH))
    return sum(int(loss_of(network, batch)[1].sum()) for batch in batches) / len(exercises)


@dataclass
class Fitting:
    steps: int
    rate: float = 1e-3
    tunes_encoder: bool = True
    device: str = "cpu"
    checkpoint: Path | None = None

    def fit(
        self, start: TableNetwork, mixture: Mixture, checks: Mapping[str, Sequence[Exercise]] = {}
    ) -> TableNetwork:
        """Returns a running mean of the weights, which does better than the last of them."""
        network, mean = _on(self.device, start).train(), deepcopy(start).to(self.device).eval()
        network.encoder.requires_grad_(self.tunes_encoder)
        network.tags.requires_grad_(self.tunes_encoder)
        pretrained = set(network.encoder.parameters())
        groups = [
            [each for each in network.parameters() if (each in pretrained) == is_it] for is_it in (0, 1)
        ]
        optimiser = torch.optim.AdamW(
            [{"params": each} for each in groups], betas=(0.9, 0.98), weight_decay=0.05, fused=True
        )
        kept: dict[str, Any] = {"network": network, "mean": mean, "optimiser": optimiser}
        done = self._restore(kept)
        batches, started, total = _batches(mixture, Random(done)), time.monotonic(), 0.0
        for step in range(done + 1, self.steps + 1):
            warm = step / min(_WARM_UP, self.steps / 10)
            rate = self.rate * min(warm, 1, (self.steps - step + 1) / (_DECAY_SHARE * self.steps))
            optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = rate, rate * _ENCODER_SHARE
            loss = loss_of(network, batch_of(next(batches), self.device))[0] / _BATCH
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5, foreach=True)
            optimiser.step()
            keep = min(0.995, step / (step + 8))
            get_ema_multi_avg_fn(keep)(list(mean.parameters()), list(network.parameters()), None)
            total += loss.item() / _STEPS_A_CHECKPOINT
            if self.checkpoint and step % _STEPS_A_CHECKPOINT == 0:
                self._save(self.checkpoint, kept, step)
                due = checks if step % (4 * _STEPS_A_CHECKPOINT) == 0 else {}
                scores = "".join(
                    f", {name} {accuracy(mean, each, self.device):.3f}" for name, each in due.items()
                )
                print(
                    f"Step {step}, {time.monotonic() - started:.0f} s: loss {total:.2f}{scores}",
                    file=sys.stderr,
                )
                total = 0
        return mean.cpu()

    def _restore(self, kept: Mapping[str, Any]) -> int:
        if not self.checkpoint or not self.checkpoint.exists():
            return 0
        saved = torch.load(self.checkpoint, map_location=self.device)
        for name, part in kept.items():
            part.load_state_dict(saved[name])
        return int(saved["step"])

    @staticmethod
    def _save(path: Path, kept: Mapping[str, Any], step: int) -> None:
        partial_path = path.with_suffix(".partial")
        torch.save({name: part.state_dict() for name, part in kept.items()} | {"step": step}, partial_path)
        partial_path.replace(path)
