"""Reading and writing our networks' weights."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from askmesh.errors import StorageError
from askmesh.models.signatures import Array

Weights = dict[str, Array]


def write_weights(weights: Weights, path: Path) -> None:
    halved = {name: array.astype(np.float16) for name, array in weights.items()}
    path.write_bytes(save(halved))  # save_file would leave it unreadable to a service's own user.


def adapted_or_shipped(shipped: Path, lessons: Path | None) -> Path:
    return lessons / shipped.name if lessons and (lessons / shipped.name).exists() else shipped


def read_weights(shipped: Path, lessons: Path | None = None) -> Weights:
    """The weights adapted to a graph if its lessons hold any, else the shipped ones."""
    path = adapted_or_shipped(shipped, lessons)
    try:
        expected = load_file(shipped)
        weights = expected if path == shipped else load_file(path)
    except (OSError, SafetensorError) as error:
        raise _unreadable(path, " ".join(str(error).split())[:300]) from error
    for name, array in expected.items():
        if (shape := weights[name].shape if name in weights else None) != array.shape:
            raise _unreadable(path, f"{name} has the shape {shape}, and the network's is {array.shape}")
    return {name: weights[name].astype(np.float32) for name in expected}


def _unreadable(path: Path, cause: str) -> StorageError:
    return StorageError(f"Cannot load {path}: {cause}. Run `askmesh train --again` to rebuild it.")
