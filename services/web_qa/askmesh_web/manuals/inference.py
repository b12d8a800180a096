"""Whether a sentence implies a statement, or denies it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askmesh.models.pretrained import HubModel
from askmesh_web.network import shared_network

INFERENCE = HubModel("cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d")


class Inference(NamedTuple):
    """The probabilities that a text denies a statement, that it implies it, and that it does neither."""

    denies: float
    implies: float
    neither: float


def infer(texts: Sequence[str], statement: str) -> list[Inference]:
    outputs = shared_network(INFERENCE).run_pairs([(text, statement) for text in texts])
    return [Inference(*np.exp(scores[0] - np.logaddexp.reduce(scores[0])).tolist()) for _, scores in outputs]
