"""Asks the topic entity predictor, without torch."""

from pathlib import Path

from askmesh.backends.ids import distinct
from askmesh.models.compiled import CompiledRunner
from askmesh.models.signatures import Arrays, Runner, Signature, present
from askmesh.models.weights import Weights
from askmesh_linker.features import Features

SHIPPED_WEIGHTS = Path(__file__).with_name("linker.safetensors")
GRAPHS = Path(__file__).with_name("graphs")

# The axes: w for word, m for match and l for label.
PREDICT = Signature(
    "predict",
    {"words": "w", "word_features": "w", "word_mask": "w"}
    | {"spans": "m", "match_features": "m", "match_mask": "m", "phrases": "l", "label_places": "m"},
    {
        "logits": "m",
        "probabilities": "m",  # That the question refers to each match. Overlapping matches compete.
        "name_logits": "w",  # That each word is part of a name, known to the graph or not.
    },
)


def compiled(weights: Weights) -> Runner:
    return CompiledRunner(GRAPHS, [PREDICT], weights)


def predictor_inputs(features: Features) -> Arrays:
    # Matches share most of their labels, so each is projected once.
    rows = distinct(features.labels)
    return (
        features.words,
        features.word_features,
        present(features.words),
        features.spans,
        features.match_features,
        present(features.spans),
        features.phrases[rows],
        rows.searchsorted(features.labels),
    )
