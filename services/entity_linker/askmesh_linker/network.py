"""The topic entity predictor of the BAMnet paper: a memory of candidates, read by the question."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from askmesh.encoder import WIDTH
from askmesh.graph.labels import BLANK
from askmesh.graph.snapshot import distinct
from askmesh.tensors import MASKED, present, stacked
from askmesh_linker.features import MATCH_FEATURES, WORD_FEATURES, Sighting

SHIPPED_WEIGHTS = Path(__file__).with_name("linker.safetensors")
_HIDDEN = 64


class Prediction(NamedTuple):
    logits: Tensor
    probabilities: Tensor  # That the question refers to each match. Overlapping matches compete.
    name_logits: Tensor  # That each word is part of a name, known to the graph or not.


class TopicPredictor(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.2)
        self.word = nn.Linear(WIDTH, _HIDDEN)
        self.shape = nn.Linear(WORD_FEATURES, _HIDDEN)
        self.neighbours = nn.Linear(3 * _HIDDEN, _HIDDEN)
        self.is_name = nn.Linear(_HIDDEN, 1)
        self.label = nn.Linear(WIDTH, _HIDDEN, bias=False)
        self.spelling = nn.Sequential(nn.Linear(MATCH_FEATURES + 4, _HIDDEN), nn.GELU())
        self.entry = nn.Sequential(
            nn.Linear(6 * _HIDDEN, 2 * _HIDDEN), nn.GELU(), nn.Linear(2 * _HIDDEN, 2 * _HIDDEN + 1)
        )
        self.update = nn.GRUCell(_HIDDEN, _HIDDEN)
        self.norm = nn.LayerNorm(_HIDDEN)

    def forward(self, sightings: Sequence[Sighting]) -> Prediction:
        word_mask = present([sighting.words for sighting in sightings])
        match_mask = present([sighting.spans for sighting in sightings])
        words = self.word(self.dropout(stacked([sighting.words for sighting in sightings]).float()))
        words = (words + self.shape(stacked([sighting.word_features for sighting in sightings]))).relu()
        words = words * word_mask[..., None]
        before, after = _shifted(words)
        words = words + self.neighbours(torch.cat([before, words, after], -1)).relu() * word_mask[..., None]
        name_logits = self.is_name(words)[..., 0]
        question = words.sum(1) / word_mask.sum(1, keepdim=True)

        first, last = stacked([sighting.spans for sighting in sightings]).split(1, -1)
        places = torch.arange(words.shape[1])
        inside = ((first <= places) & (places <= last)).float()
        around = torch.stack(
            [inside / inside.sum(-1, keepdim=True), places == first - 1, places == last + 1], 2
        )
        names = name_logits.sigmoid() * word_mask
        spelling = torch.cat(
            [
                stacked([sighting.match_features for sighting in sightings]),
                torch.einsum("bckw,bw->bck", around, names),
                torch.einsum("bcw,bw->bc", 1 - inside, names)[..., None] / 3,
            ],
            -1,
        )
        labels = self._labels(sightings)
        node_type, relations = labels[:, :, 0], labels[:, :, 1:]
        reading = torch.einsum("bcrd,bd->bcr", relations, question).softmax(-1)
        aspects = [
            torch.einsum("bckw,bwd->bckd", around, words).flatten(2),
            self.spelling(spelling),
            node_type,
            (reading[..., None] * relations).sum(2),
        ]
        keys, values, prior = self.entry(torch.cat(aspects, -1)).split(_HIDDEN, -1)

        def match(query: Tensor) -> Tensor:
            fit = torch.einsum("bcd,bd->bc", keys, query) / _HIDDEN**0.5 + prior[..., 0]
            return torch.masked_fill(fit, ~match_mask, MASKED)

        recalled = torch.einsum("bc,bcd->bd", match(question).softmax(-1), values)
        logits = match(self.norm(question + self.update(recalled, question)))
        rivals = logits[:, None].masked_fill(inside @ inside.mT == 0, MASKED).logsumexp(-1)
        return Prediction(logits, (logits - nn.functional.softplus(rivals)).exp(), name_logits)

    def _labels(self, sightings: Sequence[Sighting]) -> Tensor:
        """Matches share most of their labels, so each is projected once."""
        vectors, places, first = [], [], 0
        for sighting in sightings:
            rows = distinct(np.append(sighting.labels, BLANK))
            vectors.append(sighting.phrases[rows])
            places.append(first + rows.searchsorted(sighting.labels))
            first += len(rows)
        projected: Tensor = self.label(torch.from_numpy(np.concatenate(vectors)))
        return torch.embedding(projected, stacked(places))


def _shifted(words: Tensor) -> tuple[Tensor, Tensor]:
    padded = nn.functional.pad(words, (0, 0, 1, 1))
    return padded[:, :-2], padded[:, 2:]
