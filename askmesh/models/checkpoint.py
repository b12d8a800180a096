"""A BERT or RoBERTa checkpoint, with the differences between the two taken out."""

import json
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from askmesh.models.pretrained import HubModel

EMBEDDINGS = tuple(f"embeddings.{name}_embeddings.weight" for name in ("word", "position", "token_type"))


class Shape(NamedTuple):
    layers: int
    heads: int
    norm_epsilon: float


Checkpoint = tuple[Shape, dict[str, NDArray[np.float32]]]


def _as_in_bert(name: str) -> str:
    return name.replace("classifier.dense", "pooler.dense").replace("classifier.out_proj", "classifier")


def load_checkpoint(model: HubModel) -> Checkpoint:
    config = json.loads(model.file("config.json").read_bytes())
    weights = {
        _as_in_bert(name.removeprefix(f"{config['model_type']}.")): value.astype(np.float32, copy=False)
        for name, value in load_file(model.file("model.safetensors")).items()
    }
    if config["model_type"] == "roberta":
        _, places, segments = EMBEDDINGS
        weights[places] = weights[places][config["pad_token_id"] + 1 :]
        weights[segments] = weights[segments][[0, 0]]
    sizes = config["num_hidden_layers"], config["num_attention_heads"], config["layer_norm_eps"]
    return Shape(*sizes), weights
