"""Turns slots into the arrays that the network reads."""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from askmesh.backends.ids import Ids, distinct
from askmesh.models.labels import WORD_GROUPS, Labels
from askmesh.vectors import Vectors
from askmesh_ranker.model.slots import Part, Role, Slot
from askmesh_ranker.question import LinkedQuestion

# Columns of a label's likeness to a word. The first five follow WORD_GROUPS.
OWN, OWNER, CUE, HIGH_POLE, LOW_POLE, PHRASE, PHRASE_IN_CONTEXT, SPELT_OUT = range(8)
LIKENESS_FEATURES = 8
LOG_SIZE, LOG_SHARE, HOPS, DEPTH = range(4)
SLOT_FEATURES = 4
_GROUP_STARTS = list(accumulate(WORD_GROUPS, initial=0))


@dataclass(frozen=True)
class Memory:
    """Slots share parts, and parts share labels, so each is listed and encoded once."""

    label_rows: Ids  # Into `phrases`.
    phrases: Vectors
    likeness: Vectors  # label x word x LIKENESS_FEATURES
    parts: Ids  # For each part: its role, and its relation and type as places in `label_rows`.
    pointers: Vectors  # part x word: 1 inside the part's mention.
    mention_costs: Vectors  # For each part: minus the log of its mention's probability.
    slots: Ids  # For each slot: its answer part, then its other parts in order, padded with -1.
    slot_features: Vectors

    def subset(self, chosen: Ids) -> "Memory":
        slots = self.slots[chosen]
        slots = slots[:, : (slots >= 0).sum(axis=1).max()]
        kept = distinct(slots[slots >= 0])
        parts = self.parts[kept]
        labels = distinct(parts[:, 1:])
        return Memory(
            self.label_rows[labels],
            self.phrases,
            self.likeness[labels],
            np.column_stack([parts[:, 0], labels.searchsorted(parts[:, 1:])]),
            self.pointers[kept],
            self.mention_costs[kept],
            np.where(slots >= 0, kept.searchsorted(slots), -1),
            self.slot_features[chosen],
        )


def build_memory(labels: Labels, question: LinkedQuestion, slots: list[Slot]) -> Memory:
    places: dict[Part, int] = {}
    width = 1 + max(len(slot.parts) for slot in slots)
    table = [
        [places.setdefault(part, len(places)) for part in (slot.answer, *slot.parts)]
        + [-1] * (width - 1 - len(slot.parts))
        for slot in slots
    ]
    parts = np.array([part[:3] for part in places])
    rows = distinct(parts[:, 1:])
    parts[:, 1:] = rows.searchsorted(parts[:, 1:])
    pointers = np.zeros((len(parts), len(question.words)), dtype=np.float32)
    mention_costs = np.zeros(len(parts), dtype=np.float32)
    for place, part in enumerate(places):
        if (anchor := part.anchor) is not None:
            pointers[place, anchor.first : anchor.words.bit_length()] = bool(anchor.words)
            mention_costs[place] = min(-math.log(anchor.probability), 6)
    features = np.array([(slot.size, slot.share, slot.hops, slot.depth) for slot in slots], dtype=np.float32)
    features[:, :2] = np.log(features[:, :2]).clip(-8, 8)
    likeness = word_likeness(labels, question, rows)
    return Memory(
        rows, labels.phrases, likeness, parts, pointers, mention_costs, np.array(table, np.int16), features
    )


def word_likeness(labels: Labels, question: LinkedQuestion, rows: Ids) -> Vectors:
    """How like each of these labels each word is, in each of LIKENESS_FEATURES ways."""
    label_words, count = labels.words[rows].T, len(question.words)
    words = distinct(label_words)
    by_word = np.empty((len(labels.vocabulary), count), np.float32)
    by_word[words] = labels.vocabulary.take(words, axis=0) @ question.alone.T
    cosines = by_word.take(label_words, axis=0)
    likeness = np.empty((len(rows), count, LIKENESS_FEATURES), np.float32)
    for group, (start, end) in enumerate(pairwise(_GROUP_STARTS)):
        likeness[..., group] = cosines[start:end].max(axis=0)
    phrases = labels.phrases.take(rows, axis=0)
    likeness[..., PHRASE] = phrases @ question.alone.T
    likeness[..., PHRASE_IN_CONTEXT] = phrases @ question.directions.T
    # How much of the label the whole question spells out, which tells "ship city" from "city".
    own_words = np.maximum((label_words[: WORD_GROUPS[0]] > 0).sum(axis=0), 1)
    likeness[..., SPELT_OUT] = (cosines[: WORD_GROUPS[0]].max(axis=2).sum(axis=0) / own_words)[:, None]
    return likeness


# +1 where a role means the high end of its relation, -1 where the low.
POLARITY = np.zeros(max(Role) + 1, dtype=np.float32)
POLARITY[[Role.HIGHEST, Role.ABOVE, Role.AT_LEAST]] = 1
POLARITY[[Role.LOWEST, Role.BELOW, Role.AT_MOST]] = -1
