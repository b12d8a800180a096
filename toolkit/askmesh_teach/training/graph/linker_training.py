"""Exercises and loss for the topic entity predictor."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from askmesh.models.signatures import present
from askmesh.vectors import Vectors
from askmesh_linker.features import Features
from askmesh_linker.mentions import Scan
from askmesh_linker.network import TopicPredictor
from askmesh_linker.predictor import predictor_inputs
from askmesh_teach.training.graph.fitting import fit
from askmesh_teach.training.graph.tensors import tensors

Place = tuple[int, int, int | None]  # A character span, and its node or None for an unknown name.


@dataclass(frozen=True)
class LinkerExercise:
    features: Features
    right: Vectors  # For each match, its share of a true mention.
    stray: Vectors  # 1 for a match that touches no true mention of a known node.
    names: Vectors  # 1 for a word of a name.
    has_one_topic: bool


def linker_exercise(scan: Scan, places: Iterable[Place], has_one_topic: bool = False) -> LinkerExercise:
    right, stray = np.zeros(len(scan.matches), np.float32), np.ones(len(scan.matches), np.float32)
    names = np.zeros(len(scan.words), np.float32)
    for start, end, node in places:
        inside = np.array([word.start < end and start < word.end for word in scan.words])
        names[inside] = 1
        touching = [
            row for row, match in enumerate(scan.matches) if inside[match.first : match.last + 1].any()
        ]
        true = next((row for row in touching if scan.matches[row].name.node == node), None)
        if true is not None:
            # Which of several namesakes is meant is mostly for the ranker to say.
            key = scan.matches[true].name.key
            namesakes = [row for row in touching if scan.matches[row].name.key == key]
            right[namesakes] += 0.6 / len(namesakes)
            right[true] += 0.4
            stray[touching] = 0
    return LinkerExercise(scan.features, right, stray, names, has_one_topic)


def places_of(scan: Scan, nodes: Iterable[int]) -> list[Place]:
    """Where the question spells each of these nodes best, for those that it spells at all."""
    best = {match.name.node: match for match in reversed(scan.matches)}
    return [
        (scan.words[best[node].first].start, scan.words[best[node].last].end, node)
        for node in nodes
        if node in best
    ]


def train_linker(
    network: TopicPredictor, exercises: Sequence[LinkerExercise], epochs: float, rate: float
) -> None:
    def loss(batch: list[LinkerExercise]) -> Tensor:
        inputs = tensors([predictor_inputs(one.features) for one in batch], network)
        logits, probabilities, name_logits = network.predict(*inputs)
        targets = [(one.right, one.stray, one.names, present(one.names)) for one in batch]
        right, stray, names, is_word = tensors(targets, network)
        probabilities = probabilities.clamp(1e-6, 1 - 1e-6)
        mentions = -(right * probabilities.log() + stray * (1 - probabilities).log()).sum()
        has_one_topic = torch.tensor([one.has_one_topic for one in batch])[:, None]
        topics = -(right * has_one_topic * logits.log_softmax(1)).sum()
        words = binary_cross_entropy_with_logits(name_logits, names, is_word.float(), reduction="sum")
        return torch.stack([mentions, topics, words / 2]).sum() / len(batch)

    fit(network, exercises, loss, lambda exercise: len(exercise.right), epochs, rate, "Teaching the linker")
