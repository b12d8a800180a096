"""Fits a scorer: in each list of rows, the right ones must beat the rest."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.numpy import save_file

from askmesh_web.answer_types import WEIGHTS
from askmesh_web.scorer import STYLES, Features, Scorer


@dataclass(frozen=True)
class Choice:
    style: str
    rows: Sequence[Features]
    # Whether each row is right. If none is, "none of them" is.
    rights: Sequence[bool]
    weight: float = 1.0


def fit_scorer(choices: Sequence[Choice], decay: float, style_decay: float) -> Scorer:
    """Styles share their weights, but for a difference that must earn its keep."""
    names = sorted({name for choice in choices for row in choice.rows for name in row})
    values = torch.tensor(
        [[float(row.get(name, 0)) for name in names] for each in choices for row in each.rows]
    )
    mean, spread = values.mean(0), values.std(0) + 0.05
    values = (values - mean) / spread
    owners = torch.tensor([place for place, choice in enumerate(choices) for _ in choice.rows])
    styles = torch.tensor([STYLES.index(choice.style) for choice in choices])[owners, None]
    rights = torch.tensor([float(right) for choice in choices for right in choice.rights])
    nones = torch.tensor([float(not any(choice.rights)) for choice in choices])
    importance = torch.tensor([choice.weight for choice in choices])
    shared = torch.zeros(len(names), requires_grad=True)
    own = torch.zeros(len(STYLES), len(names), requires_grad=True)
    bias = torch.zeros(len(STYLES), requires_grad=True)
    optimiser = torch.optim.LBFGS([shared, own, bias], max_iter=120, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        odds = (values @ (shared + own).T + bias).gather(1, styles)[:, 0].clamp(-40, 40).exp()
        right = nones.index_add(0, owners, odds * rights)
        every = torch.ones_like(nones).index_add(0, owners, odds)
        penalty = (
            decay * shared.square().sum() + style_decay * own.square().sum() + 0.01 * bias.square().sum()
        )
        total = (importance @ (every.log() - right.log()) + penalty) / importance.sum()
        total.backward()
        return total

    optimiser.step(loss)
    weights = ((shared + own) / spread).detach()
    return Scorer(names, np.column_stack([weights, bias.detach() - weights @ mean]))


def save_scorer(scorer: Scorer, name: str) -> None:
    save_file(
        {"weights": scorer.weights}, WEIGHTS / f"{name}.safetensors", {"features": json.dumps(scorer.names)}
    )
