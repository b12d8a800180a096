"""Reading and writing our networks' weights."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from askmesh.errors import StorageError
from askmesh.models.signatures import Array

Weights = dict[str, Array]
_LARGE_MATRIX = 100_000
_SCALES = ".scales"


def write_weights(weights: Weights, path: Path) -> None:
    """In half precision, or for a large matrix, as int8 with a scale for each row."""
    stored: Weights = {}
    for name, array in weights.items():
        if array.ndim == 2 and array.size >= _LARGE_MATRIX:
            stored[name + _SCALES] = scales = np.abs(array).max(axis=1, keepdims=True).clip(1e-8) / 127
            stored[name] = np.rint(array / scales).astype(np.int8)
        else:
            stored[name] = array.astype(np.float16)
    path.write_bytes(save(stored))  # save_file would leave it unreadable to a service's own user.


def _widened(path: Path) -> Weights:
    stored = load_file(path)
    return {
        name: array.astype(np.float32) * stored.get(name + _SCALES, np.float32(1))
        for name, array in stored.items()
        if not name.endswith(_SCALES)
    }


def _digest(shipped: Path) -> str:
    return hashlib.sha256(shipped.read_bytes()).hexdigest()


def _origin(shipped: Path, lessons: Path) -> Path:
    return lessons / f"{shipped.stem}.origin"


def adapting(shipped: Path, lessons: Path) -> Path:
    """Where to write an adapted copy of a shipped file. It notes which release's that file is."""
    _origin(shipped, lessons).write_text(_digest(shipped))
    return lessons / shipped.name


def adapted_or_shipped(shipped: Path, lessons: Path | None) -> Path:
    """A copy of what another release shipped is passed over: its network may have had other inputs."""
    if lessons and (origin := _origin(shipped, lessons)).exists() and origin.read_text() == _digest(shipped):
        return lessons / shipped.name
    return shipped


def read_weights(shipped: Path, lessons: Path | None = None) -> Weights:
    """The weights adapted to a graph if its lessons hold any, else the shipped ones."""
    path = adapted_or_shipped(shipped, lessons)
    try:
        expected = _widened(shipped)
        weights = expected if path == shipped else _widened(path)
    except (OSError, SafetensorError) as error:
        raise _unreadable(path, " ".join(str(error).split())[:300]) from error
    for name, array in expected.items():
        if (shape := weights[name].shape if name in weights else None) != array.shape:
            raise _unreadable(path, f"{name} has the shape {shape}, and the network's is {array.shape}")
    return {name: weights[name] for name in expected}


def _unreadable(path: Path, cause: str) -> StorageError:
    return StorageError(f"Cannot load {path}: {cause}. Run `askmesh train --again` to rebuild it.")
