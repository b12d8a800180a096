"""A network's methods, from arrays to arrays, so that it trains in torch and serves without it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = tuple[Array, ...]
# Low enough to vanish in a softmax, and finite so that a row with nothing in it gives no NaN.
MASKED = -1e4


class Signature(NamedTuple):
    """One method's inputs and outputs. Each has a letter for each of its leading axes whose length varies.

    The method takes a batch, in which those axes are padded with zeros.
    """

    name: str
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]


class Runner(Protocol):
    def run(self, signature: Signature, batch: Sequence[Arrays]) -> list[Arrays]:
        """The outputs for each item's inputs, whatever else is in the batch."""


def stacked(arrays: Sequence[Array]) -> Array:
    """Stack arrays, padding every axis with zeros to a length of at least 1."""
    if len(arrays) == 1 and arrays[0].size:
        return arrays[0][None]
    shape = [max(1, *lengths) for lengths in zip(*(array.shape for array in arrays), strict=True)]
    return padded(arrays, (len(arrays), *shape))


def padded(arrays: Sequence[Array], shape: tuple[int, ...]) -> Array:
    batch = np.zeros(shape, dtype=arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=False):
        row[tuple(map(slice, array.shape))] = array
    return batch


def present(rows: Array) -> NDArray[np.bool_]:
    """Once padded, this tells rows from padding."""
    return np.ones(len(rows), dtype=np.bool_)
