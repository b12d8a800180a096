"""Arrays of the numbers of nodes, steps or types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.signedinteger[Any]]
NOTHING: Ids = np.zeros(0, dtype=np.int64)


def spread(starts: Ids, ends: Ids) -> tuple[Ids, Ids]:
    """Every index in the ranges starts[i]..ends[i], and the i that each came from."""
    if len(starts) == 1:
        # Most walks leave one node, and this is a third of the calls into numpy.
        indices = np.arange(int(starts[0]), int(ends[0]))
        return indices, np.zeros(len(indices), np.int64)
    lengths = ends - starts
    origins = np.arange(len(lengths)).repeat(lengths)
    return np.arange(len(origins)) + (ends - lengths.cumsum())[origins], origins


def distinct(ids: Ids) -> Ids:
    """As np.unique, which hashes first and so takes several times as long."""
    ids = ids.flatten()
    ids.sort()
    return np.concatenate([ids[:1], ids[1:][ids[1:] != ids[:-1]]])


def among(nodes: Ids, ordered: Ids) -> NDArray[np.bool_]:
    """Whether each of `nodes` is in the sorted array `ordered`."""
    return ordered.searchsorted(nodes, "right") > ordered.searchsorted(nodes)


def sample(nodes: Ids, size: int) -> Ids:
    """Exactly `size` of them, evenly spread, or all if there are no more."""
    return nodes if len(nodes) <= size else nodes[np.arange(size) * len(nodes) // size]


def spaced(nodes: Ids, most: int) -> Ids:
    """Every n-th, so that there are at most `most`. Unlike `sample`, it copies nothing."""
    return nodes[:: len(nodes) // most + 1]
