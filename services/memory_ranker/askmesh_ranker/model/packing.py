"""Carries a batch to the GPU in one buffer, without padding, and pads it there.

Most of a padded batch is zeros, and writing and sending them takes longer than the network does.

The buffer starts with a row of zeros, for padding. Then come the row at which each input starts, and each
item's length on each axis. The inputs follow, each with its items end to end.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from askmesh.models.signatures import Array, Arrays, Signature

_SHORTEST_AXIS = 16
_INT64_BYTES = 8


class Input(NamedTuple):
    axes: str  # Those whose length varies.
    row_shape: tuple[int, ...]  # The rest of its shape.
    dtype: np.dtype

    @property
    def row_bytes(self) -> int:
        return math.prod(self.row_shape) * self.dtype.itemsize


class Layout(NamedTuple):
    """All that a CUDA graph depends on. Sizes are powers of two, so that few layouts occur."""

    items: int
    axes: tuple[tuple[str, int], ...]
    inputs: tuple[Input, ...]

    @property
    def header(self) -> slice:
        """Where the starts and the lengths lie in the buffer, in bytes."""
        first = _multiple(max(one.row_bytes for one in self.inputs), _INT64_BYTES)
        return slice(first, first + _INT64_BYTES * (len(self.inputs) + len(self.axes) * self.items))


def _multiple(number: int, step: int) -> int:
    return number + -number % step


def _power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()


class Batch:
    def __init__(self, signature: Signature, items: Sequence[Arrays]) -> None:
        self._signature = signature
        self._count = len(items)
        self._columns = list(zip(*items, strict=True))
        self._lengths: dict[str, list[int]] = {}
        inputs = []
        for axes, column in zip(signature.inputs.values(), self._columns, strict=True):
            inputs.append(Input(axes, column[0].shape[len(axes) :], column[0].dtype))
            for place, axis in enumerate(axes):
                if axis not in self._lengths:
                    self._lengths[axis] = [array.shape[place] for array in column]
        sizes = [(axis, _power_of_two(max(_SHORTEST_AXIS, *own))) for axis, own in self._lengths.items()]
        self.layout = Layout(_power_of_two(len(items)), tuple(sizes), tuple(inputs))

    def packed(self, pinned: bool) -> Tensor:
        """The buffer. A GPU copies from pinned memory without holding up the caller."""
        header = self.layout.header
        spans, starts, end = [], [], header.stop
        for one, column in zip(self.layout.inputs, self._columns, strict=True):
            row_bytes = one.row_bytes
            first = _multiple(end, row_bytes)
            end = first + sum([array.nbytes for array in column])
            spans.append(slice(first, end))
            starts.append(first // row_bytes)
        buffer = torch.empty(end, dtype=torch.uint8, pin_memory=pinned)
        raw = buffer.numpy()
        raw[: header.start] = 0
        absent = [0] * (self.layout.items - self._count)
        raw[header].view(np.int64)[:] = starts + [n for own in self._lengths.values() for n in own + absent]
        for one, column, span in zip(self.layout.inputs, self._columns, spans, strict=True):
            np.concatenate(column, axis=None, out=raw[span].view(one.dtype))
        return buffer

    def unpadded(self, outputs: Sequence[Array]) -> list[Arrays]:
        """Each item's part of the signature's padded outputs."""
        cuts = {axis: list(map(slice, own)) for axis, own in self._lengths.items()}
        columns = [
            [output[place] for place in zip(range(self._count), *map(cuts.__getitem__, axes), strict=True)]
            for axes, output in zip(self._signature.outputs.values(), outputs, strict=True)
        ]
        return list(zip(*columns, strict=True))


def unpacked(buffer: Tensor, layout: Layout) -> list[Tensor]:
    """The padded inputs. The steps are the same for every batch of a layout, so a graph can replay them."""
    starts, lengths = buffer[layout.header].view(torch.int64).tensor_split([len(layout.inputs)])
    lengths = lengths.view(-1, layout.items, 1)
    places = torch.arange(max(size for _, size in layout.axes), device=buffer.device)
    within = {axis: places[:size] < own for (axis, size), own in zip(layout.axes, lengths, strict=True)}
    within[""] = lengths[0, :, 0] > 0
    # For each kind of padded array: which of its rows are real, and how many real ones come before each.
    numbered: dict[str, tuple[Tensor, Tensor]] = {}
    for axes in {one.axes for one in layout.inputs}:
        real = within[axes] if len(axes) < 2 else within[axes[0]][:, :, None] & within[axes[1]][:, None]
        real = real.long()
        numbered[axes] = real, real.flatten().cumsum(0).view_as(real).sub_(1).mul_(real)
    padded = []
    for one, start in zip(layout.inputs, starts, strict=True):
        real, before = numbered[one.axes]
        rows = buffer[: len(buffer) - len(buffer) % one.row_bytes].view(getattr(torch, one.dtype.name))
        padded.append(rows.view(-1, *one.row_shape)[before.addcmul(real, start)])
    return padded
