"""Training questions, each of which votes for the paths that answered it when a new question is like it.

Among thousands of relations, a small network forgets those that it saw only a few times. A look-up does not.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path as FilePath

import numpy as np
from safetensors.numpy import load_file, save

from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import Path
from askmesh.models.weights import adapted_or_shipped
from askmesh.vectors import WIDTH, Vectors, unit
from askmesh_ranker.candidates.shortlist import greatest
from askmesh_ranker.question import LinkedQuestion

SHIPPED_PRECEDENTS = FilePath(__file__).parent / "weights" / "large" / "precedents.safetensors"
# Chosen on held-out training questions.
_SHARPNESS = 20
_NEAREST = 40
_DIRECTIONS = 192
_FIRST_PASS_DIRECTIONS = 48
_FIRST_PASS_QUESTIONS = 200
_LEAST_SHARE = 1e-3
_WEIGHT = 0.8

# A path under its relations' ids, which outlast a snapshot. Each has whether it is followed backward.
NamedPath = Sequence[tuple[str, bool]]


def gist(question: LinkedQuestion) -> Vectors:
    """A vector for what the question asks, without the names in it."""
    return unit(question.in_context.mean(axis=0, dtype=np.float32)) + unit(
        question.salience @ question.alone.astype(np.float32)
    )


@dataclass(frozen=True)
class Precedents:
    gists: Vectors
    votes: list[list[tuple[NamedPath, float]]]  # For each question, its paths and their shares.

    @classmethod
    def none(cls) -> "Precedents":
        return cls(np.zeros((0, WIDTH), np.float32), [])

    @classmethod
    def load(cls, path: FilePath) -> "Precedents":
        arrays = load_file(path)
        return cls(arrays["gists"].astype(np.float32), json.loads(arrays["votes"].tobytes()))

    def save(self, path: FilePath) -> None:
        votes = np.frombuffer(json.dumps(self.votes, separators=(",", ":")).encode(), np.uint8)
        path.write_bytes(save({"gists": self.gists.astype(np.float16), "votes": votes}))

    def with_more(
        self, graph: Graph, answered: Sequence[tuple[LinkedQuestion, Mapping[Path, float]]]
    ) -> "Precedents":
        """A question that is here already takes its new paths."""

        def named(path: Path) -> NamedPath:
            return [(graph.relations[step >> 1].id, bool(step & 1)) for step in path]

        gists = np.array([gist(question) for question, _ in answered]).reshape(-1, WIDTH)
        votes = [[(named(path), round(share, 3)) for path, share in paths.items()] for _, paths in answered]
        kept = np.flatnonzero((unit(self.gists) @ unit(gists).T).max(axis=1, initial=0) < 0.9999)
        return Precedents(
            np.concatenate([self.gists[kept], gists]), [self.votes[row] for row in kept] + votes
        )


def load_precedents(graph: Graph, lessons: FilePath | None) -> Precedents:
    if not graph.profile.uses_precedents:
        return Precedents.none()
    return Precedents.load(adapted_or_shipped(SHIPPED_PRECEDENTS, lessons))


class PrecedentIndex:
    """The precedents, ready to vote on one graph's paths."""

    def __init__(self, graph: Graph, precedents: Precedents) -> None:
        numbers = {relation.id: number for number, relation in enumerate(graph.relations)}
        self._votes = [
            [
                (tuple(2 * numbers[relation] + backward for relation, backward in path), share)
                for path, share in votes
                if all(relation in numbers for relation, _ in path)
            ]
            for votes in precedents.votes
        ]
        shares = np.zeros(2 * len(graph.relations), np.float32)
        for path, share in chain.from_iterable(self._votes):
            shares[list(path)] += share
        # For each step, how often it has helped to answer anything.
        self.step_priors: Vectors = np.log1p(shares)
        gists = precedents.gists if any(self._votes) else precedents.gists[:0]
        # The mean is taken out, since what all questions share does not tell them apart.
        self._centre = gists.sum(axis=0) / max(len(gists), 1)
        # Only the principal components are kept, since comparing vectors is most of a vote's cost.
        centred = gists - self._centre
        axes = np.linalg.eigh(centred.T @ centred)[1] if len(gists) else centred.T
        self._directions = axes[:, -_DIRECTIONS:].copy()
        self._gists = unit(centred @ self._directions)
        # A first pass over the strongest components picks the questions to compare in full.
        self._outlines = self._gists[:, -_FIRST_PASS_DIRECTIONS:].copy()

    def bonuses(self, question: LinkedQuestion) -> dict[Path, float]:
        """What to add to the score of a reading with this path."""
        if not len(self._gists):
            return {}
        asked = unit((gist(question) - self._centre) @ self._directions)
        near = greatest(self._outlines @ asked[-_FIRST_PASS_DIRECTIONS:], _FIRST_PASS_QUESTIONS)
        likeness = self._gists.take(near, axis=0) @ asked
        nearest = greatest(likeness, _NEAREST)
        weights = np.exp(_SHARPNESS * likeness[nearest])
        shares: dict[Path, float] = {}
        for row, weight in zip(near[nearest].tolist(), (weights / weights.sum()).tolist(), strict=True):
            for path, share in self._votes[row]:
                shares[path] = shares.get(path, 0) + weight * share
        bonuses = _WEIGHT * np.log1p(np.array(list(shares.values())) / _LEAST_SHARE)
        return dict(zip(shares, bonuses.tolist(), strict=True))
