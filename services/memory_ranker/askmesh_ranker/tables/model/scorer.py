"""Runs the network for tables, without torch."""

from pathlib import Path

from askmesh.models.compiled import CompiledRunner
from askmesh.models.signatures import Runner, Signature
from askmesh.models.weights import Weights

GRAPHS = Path(__file__).with_name("graphs")
SHIPPED_WEIGHTS = Path(__file__).with_name("tables.safetensors")

# The axes: t for token, w for word, f for field, h for hop, l for literal, o for option and k for reading.
_MEMORY = {"words": "w", "padding": "w", "needs": "w", "options": "o", "alignment": "wo", "priors": "o"}
_STATE = {"hidden": "k", "summary": "k", "pointer": "kw", "coverage": "kw"}
READ = Signature(
    "read",
    {"states": "t", "token_mask": "t", "shares": "wt"}
    | {"word_vectors": "w", "word_features": "w", "word_mask": "w"}
    | {
        "labels": "f",
        "field_features": "f",
        "field_mask": "f",
        "owners": "f",
        "pairs": "wf",
        "relations": "ff",
    }
    | {"hops": "h", "spans": "lw", "literal_features": "l"},
    {"blame": "w", "hidden": "", **_MEMORY},
)
DECIDE = Signature(
    "decide",
    {"last": "ko", "role": "k", "cues": "ko", **_STATE, **_MEMORY},
    {"scores": "ko", "used": "kw", **_STATE},
)


def compiled(weights: Weights) -> Runner:
    return CompiledRunner(GRAPHS, (READ, DECIDE), weights)
