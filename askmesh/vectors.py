"""The encoder's vectors, for code that handles them without loading a model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.floating[Any]]
WIDTH = 384


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-6)[..., None]
    return scaled
