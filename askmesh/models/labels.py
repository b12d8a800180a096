"""The label cache: vectors for a graph's relations and types, and for the words that signal them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from safetensors.numpy import load_file, save

from askmesh.backends.elements import NO_TYPE
from askmesh.backends.ids import Ids
from askmesh.vectors import Vectors

BLANK = 0
# The words kept for a label: its own, its owner's or supertypes', everyday cues, and both poles.
WORD_GROUPS = (5, 3, 24, 8, 8)
_FILE = "labels.safetensors"
_Steps = TypeVar("_Steps", int, Ids)


class LabelRows(NamedTuple):
    """Row 0 is blank; the relations follow, then the types."""

    relation_count: int

    def relation_row(self, step: _Steps) -> _Steps:
        return 1 + (step >> 1)

    def type_row(self, node_type: int) -> int:
        return BLANK if node_type == NO_TYPE else 1 + self.relation_count + node_type


@dataclass(frozen=True)
class Labels:
    phrases: Vectors
    words: Ids  # For each row, its groups of words as rows of `vocabulary`, padded with 0.
    vocabulary: Vectors
    rows: LabelRows

    def save(self, folder: Path) -> None:
        arrays = {
            "phrases": self.phrases.astype(np.float16),
            "words": self.words,
            "vocabulary": self.vocabulary.astype(np.float16),
            "relation_count": np.array([self.rows.relation_count]),
        }
        (folder / _FILE).write_bytes(save(arrays))

    @classmethod
    def load(cls, folder: Path) -> "Labels":
        arrays = load_file(folder / _FILE)
        return cls(
            arrays["phrases"].astype(np.float32),
            arrays["words"],
            arrays["vocabulary"].astype(np.float32),
            LabelRows(int(arrays["relation_count"][0])),
        )
