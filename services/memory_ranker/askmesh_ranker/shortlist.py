"""In a large schema a node has hundreds of steps. A glance at the question rules most of them out."""

from collections.abc import Mapping

import numpy as np

from askmesh.encoder import Vectors
from askmesh.graph.labels import Labels
from askmesh.graph.query import Path
from askmesh.graph.snapshot import Ids
from askmesh_ranker.question import LinkedQuestion

# What the precedents count for, beside the cosine between a step's label and the nearest word.
_STANDING_WORTH = 0.1


def greatest(values: Vectors, count: int) -> Ids:
    """The places of the `count` greatest values, in no order."""
    return (-values).argpartition(min(count, len(values) - 1))[:count]


class Shortlist:
    def __init__(
        self,
        labels: Labels,
        question: LinkedQuestion,
        fame: Vectors,
        bonuses: Mapping[Path, float],
        most: int,
    ) -> None:
        self._labels = labels
        self._words = question.alone[question.salience > 0.5]
        # With no precedents for this graph the words alone choose, and they miss more.
        self._most = most if bonuses else 3 * most
        best = {step: bonuses[path] for path in sorted(bonuses, key=bonuses.__getitem__) for step in path}
        self._standing = fame.copy()
        self._standing[list(best)] += list(best.values())

    def __call__(self, steps: Ids) -> Ids:
        """The places of the steps that are worth scoring."""
        if len(steps) <= self._most:
            return np.arange(len(steps))
        likeness = self._labels.phrases.take(1 + (steps >> 1), axis=0) @ self._words.T
        appeal = likeness.max(axis=1, initial=0) + _STANDING_WORTH * self._standing[steps]
        return np.sort(greatest(appeal, self._most))
