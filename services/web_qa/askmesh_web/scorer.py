"""Linear models over named features, with one set of weights for each style of text."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from askmesh_web.answer_types import WEIGHTS

Features = dict[str, float]
# Short search results in order of rank, short texts in any order, and paragraphs of documents.
STYLES = ("results", "sentences", "documents")


class Scorer:
    def __init__(self, names: Sequence[str], weights: NDArray[np.float32]) -> None:
        """`weights` has a row for each style, and a column for each name and then the bias."""
        self.names = list(names)
        self.weights = weights

    def scores(self, rows: Sequence[Features], style: str = "documents") -> NDArray[np.float64]:
        """A feature that a row lacks, because it was not worth its cost, counts as 0."""
        values = np.array([[*map(row.get, self.names, repeat(0)), 1] for row in rows], dtype=np.float64)
        return np.asarray(values.reshape(-1, len(self.names) + 1) @ self.weights[STYLES.index(style)])

    def probabilities(self, rows: Sequence[Features], style: str = "documents") -> list[float]:
        """The rows compete with each other and with "none of them", whose score is 0."""
        scores = self.scores(rows, style)
        shares: list[float] = np.exp(scores - np.logaddexp.reduce(scores, initial=0)).tolist()
        return shares

    def shares(self, rows: Sequence[Features], style: str = "documents") -> list[float]:
        """The rows compete only with each other."""
        scores = self.scores(rows, style)
        shares: list[float] = np.exp(scores - np.logaddexp.reduce(scores, initial=-np.inf)).tolist()
        return shares


@cache
def shipped(name: str) -> Scorer:
    with safe_open(WEIGHTS / f"{name}.safetensors", "np") as file:
        return Scorer(json.loads(file.metadata()["features"]), file.get_tensor("weights"))
