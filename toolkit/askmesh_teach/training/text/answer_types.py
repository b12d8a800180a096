"""Fits the expected answer type to Li and Roth's labelled questions."""

from pathlib import Path

import torch
from safetensors.torch import save_file

from askmesh_web.answer_types import BUCKETS, TYPES, WEIGHTS, question_features

# By fine label, or else by coarse label.
_TYPES = {
    "HUM:ind": "person",
    "HUM:gr": "group",
    "HUM:title": "thing",
    "HUM:desc": "description",
    "NUM:date": "date",
    "NUM:count": "count",
    "NUM": "quantity",
    "LOC": "place",
    "ENTY": "thing",
    "ABBR": "thing",
    "DESC": "description",
}


def _read(path: Path) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    bags = [question_features(question.replace(" 's", "'s")) for _, question in rows]
    types = [TYPES.index(_TYPES.get(label) or _TYPES[label.split(":")[0]]) for label, _ in rows]
    starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
    return torch.tensor([bucket for bag in bags for bucket in bag]), starts, torch.tensor(types)


def fit_answer_types(folder: Path) -> float:
    """Write the weights, and return their accuracy on the test questions."""
    buckets, starts, types = _read(folder / "train.tsv")
    weight = torch.zeros(BUCKETS, len(TYPES), requires_grad=True)
    optimiser = torch.optim.Adam([weight], lr=0.1)
    for _ in range(200):
        scores = torch.nn.functional.embedding_bag(buckets, weight, starts, mode="sum")
        loss = torch.nn.functional.cross_entropy(scores, types) + 2e-5 * weight.square().sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    save_file({"weight": weight.detach().half()}, WEIGHTS / "answer-types.safetensors")
    buckets, starts, types = _read(folder / "test.tsv")
    scores = torch.nn.functional.embedding_bag(buckets, weight, starts, mode="sum")
    return float((scores.argmax(1) == types).float().mean())
