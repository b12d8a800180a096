"""Sorts the facts into the arrays that a walk reads."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from askmesh.backends.ids import Ids, spread

_KEYS = 2**63 - 1
_PIECE = 50_000  # Edges worked on at a time. Arrays of them all would each need fresh memory, which is slow.


class _Shape(NamedTuple):
    """How many values each digit of a packed edge can take."""

    starts: int
    steps: int
    ends: int
    sources: int


class Links(NamedTuple):
    """Facts by number, in any order, and perhaps repeated."""

    subjects: Ids
    relations: Ids
    objects: Ids
    sources: Ids


class Adjacency(NamedTuple):
    """Each fact once in each direction, with its first source. The fields are the snapshot's arrays."""

    group_offsets: Ids
    group_steps: Ids
    edge_offsets: Ids
    targets: Ids
    edge_sources: Ids

    def groups(self, nodes: Ids) -> Ids:
        return spread(self.group_offsets[nodes], self.group_offsets[nodes + 1])[0]

    def sizes(self, groups: Ids) -> Ids:
        return self.edge_offsets[groups + 1] - self.edge_offsets[groups]

    def owners(self, groups: Ids) -> Ids:
        return self.group_offsets.searchsorted(groups, "right") - 1

    @property
    def degrees(self) -> Ids:
        return np.diff(self.edge_offsets[self.group_offsets])


def adjacency_of(links: Links, nodes: int) -> Adjacency:
    """An edge is packed into one integer, since those sort many times faster than rows do."""
    steps, sources = 2 * int(links.relations.max(initial=0)) + 2, int(links.sources.max(initial=0)) + 1
    # As many nodes at a time as an integer has room for, which is all of them unless the graph is vast.
    span = _KEYS // max(steps * nodes * sources, 1)
    parts = [
        part
        for first in range(0, nodes, span)
        for part in _parts(links, first, _Shape(min(span, nodes - first), steps, nodes, sources))
    ]
    groups, group_steps, sizes, targets, edge_sources = (
        np.concatenate([np.empty(0, np.int32), *(part[field] for part in parts)]) for field in range(5)
    )
    return Adjacency(_offsets(groups), group_steps, _offsets(sizes), targets, edge_sources)


def _parts(links: Links, first: int, shape: _Shape) -> Iterator[tuple[Ids, ...]]:
    """The edges that leave the nodes from `first` on, for one run of nodes after another."""
    keys, filled = np.empty(2 * len(links.subjects), np.int64), 0
    for row in range(0, len(links.subjects), _PIECE):
        subjects, relations, objects, sources = (column[row : row + _PIECE] for column in links)
        for starts, steps, ends in (subjects, 2 * relations, objects), (objects, 2 * relations + 1, subjects):
            rows = (starts >= first) & (starts < first + shape.starts)
            packed = np.ravel_multi_index(
                (starts[rows] - first, steps[rows], ends[rows], sources[rows]), shape
            )
            keys[filled : filled + len(packed)] = packed
            filled += len(packed)
    keys = keys[:filled]
    keys.sort()
    per_node = math.prod(shape[1:])
    for start, end in pairwise([0, *(keys[_PIECE::_PIECE] // per_node), shape.starts]):
        piece = keys[slice(*keys.searchsorted([start * per_node, end * per_node]))] - start * per_node
        yield _unpacked(piece, shape._replace(starts=end - start))


def _unpacked(keys: Ids, shape: _Shape) -> tuple[Ids, ...]:
    """How many groups each node has; each group's step and size; each edge's target and source."""
    keys, edge_sources = _split_digit(keys, shape.sources)
    firsts = _run_starts(keys)
    keys, targets = _split_digit(keys[firsts], shape.ends)
    groups = _run_starts(keys)
    nodes, steps = _split_digit(keys[groups], shape.steps)
    sizes = np.diff(groups, append=len(targets)).astype(np.int32)
    return np.bincount(nodes, minlength=shape.starts), steps, sizes, targets, edge_sources[firsts]


def _split_digit(keys: Ids, base: int) -> tuple[Ids, Ids]:
    rest = keys // base
    return rest, (keys - rest * base).astype(np.int32)


def _run_starts(keys: Ids) -> Ids:
    return np.flatnonzero(np.diff(keys, prepend=-1))


def _offsets(sizes: Ids) -> Ids:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets
