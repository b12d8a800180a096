"""Two logistic models a language: for a sentence in its paragraph, and for one alone."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from safetensors import safe_open

from askmesh.english.sentences import sentence_spans
from askmesh_web.worthy.features import Features, Sentence, in_paragraph
from askmesh_web.worthy.language import Language

BIAS = "bias"
_LONGEST_SENTENCE = 2_000
# Outside the sizes that were learnt from, place misleads: a caption would be sure of its question.
_FEWEST_CHARACTERS = 150
_MOST_SENTENCES = 30


@dataclass(frozen=True)
class SentenceScorer:
    in_paragraph: Features
    alone: Features

    def scores(self, paragraph: Sequence[str]) -> list[float]:
        """For each sentence, the probability that a reader who sets questions would ask about it."""
        if len(paragraph) > _MOST_SENTENCES or sum(map(len, paragraph)) < _FEWEST_CHARACTERS:
            return self.scores_alone(paragraph)
        return [_probability(self.in_paragraph, row) for row in in_paragraph(list(map(Sentence, paragraph)))]

    def scores_alone(self, sentences: Sequence[str]) -> list[float]:
        return [_probability(self.alone, Sentence(text).alone()) for text in sentences]


def _probability(weights: Features, row: Features) -> float:
    odds = weights[BIAS] + sum(weights.get(name, 0) * value for name, value in row.items())
    return (1 + math.tanh(odds / 2)) / 2


def spans_of(paragraph: str) -> list[tuple[int, int]]:
    return sentence_spans(paragraph, _LONGEST_SENTENCE)


def sentences_of(paragraph: str) -> list[str]:
    return [paragraph[start:end] for start, end in spans_of(paragraph)]


def weights_file(language: Language) -> Path:
    return Path(__file__).with_name(f"worthy-{language}.safetensors")


@cache
def shipped_scorer(language: Language) -> SentenceScorer:
    with safe_open(weights_file(language), "np") as file:
        names, weights = json.loads(file.metadata()["features"]), file.get_tensor("weights")
    return SentenceScorer(*(dict(zip(names, row, strict=True)) for row in weights.tolist()))
