"""In a large schema a node has hundreds of steps. This keeps those nearest to the question's words."""

from collections.abc import Mapping

import numpy as np

from askmesh.backends.ids import Ids
from askmesh.backends.local.moves import Path
from askmesh.backends.routes import Neighbourhood
from askmesh.models.labels import Labels
from askmesh.vectors import Vectors
from askmesh_ranker.model.slots import Slot
from askmesh_ranker.question import LinkedQuestion

# The weight of the precedents, added to the cosine between a step's label and the nearest word.
_PRIOR_WEIGHT = 0.1
# A word's cosine, or a precedent's bonus, must exceed this to call for a further hop.
_LEAST_COSINE = 0.5
_LEAST_BONUS = 3.5


def greatest(values: Vectors, count: int) -> Ids:
    """The places of the `count` greatest values, in no order."""
    return (-values).argpartition(min(count, len(values) - 1))[:count]


class Shortlist:
    def __init__(
        self,
        labels: Labels,
        question: LinkedQuestion,
        step_priors: Vectors,
        bonuses: Mapping[Path, float],
        most: int,
    ) -> None:
        self._labels = labels
        self._words = question.alone[question.salience > 0.5]
        # With no precedents for this graph the words alone choose, and they miss more.
        self._most = most if bonuses else 3 * most
        self._favoured = [path for path, bonus in bonuses.items() if bonus > _LEAST_BONUS]
        best = {step: bonuses[path] for path in sorted(bonuses, key=bonuses.__getitem__) for step in path}
        self._priors = step_priors.copy()
        self._priors[list(best)] += list(best.values())

    def __call__(self, steps: Ids) -> Ids:
        """The places of the steps that are worth scoring."""
        if len(steps) <= self._most:
            return np.arange(len(steps))
        appeal = self._likeness(steps).max(axis=1, initial=0) + _PRIOR_WEIGHT * self._priors[steps]
        return np.sort(greatest(appeal, self._most))

    def calls_for_more(self, slot: Slot, around: Neighbourhood) -> bool:
        """Whether a precedent goes on from here, or a next step is near a word that no hop has used."""
        if any(len(path) > len(slot.path) and path[: len(slot.path)] == slot.path for path in self._favoured):
            return True
        if len(self._words) <= slot.hops:
            return False
        taken_up = self._likeness(np.array(slot.path, int)).max(axis=0, initial=0)
        left = (-taken_up).argsort()[slot.hops :]
        onward = around.unfiltered_steps
        if slot.path:
            onward = onward[onward != slot.path[-1] ^ 1]
        return bool(self._likeness(onward)[:, left].max(initial=0) > _LEAST_COSINE)

    def _likeness(self, steps: Ids) -> Vectors:
        return self._labels.phrases.take(self._labels.rows.relation_row(steps), axis=0) @ self._words.T
