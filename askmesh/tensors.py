"""Batching arrays of unequal shapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

# Low enough to vanish in a softmax, and finite so that a row with nothing in it gives no NaN.
MASKED = -1e4


def stacked(arrays: Sequence[NDArray[Any]]) -> torch.Tensor:
    """Stack arrays, padding every axis with zeros to a length of at least 1."""
    shape = [max(1, *lengths) for lengths in zip(*(array.shape for array in arrays), strict=True)]
    batch = np.zeros((len(arrays), *shape), dtype=arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(batch)


def present(arrays: Sequence[NDArray[Any]]) -> torch.Tensor:
    """Which rows of `stacked(arrays)` are not padding."""
    lengths = np.array([len(array) for array in arrays])
    return torch.from_numpy(np.arange(max(1, lengths.max())) < lengths[:, None])
