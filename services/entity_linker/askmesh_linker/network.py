"""The topic entity predictor of the BAMnet paper: a memory of candidates, read by the question."""

import torch
from torch import Tensor, nn

from askmesh.models.signatures import MASKED
from askmesh.vectors import WIDTH
from askmesh_linker.features import MATCH_FEATURES, WORD_FEATURES

_HIDDEN = 64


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

    def predict(self, *features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        words, word_features, word_mask, spans, match_features, match_mask, phrases, label_places = features
        words = (self.word(self.dropout(words)) + self.shape(word_features)).relu()
        words = words * word_mask[..., None]
        before, after = _shifted(words)
        words = words + self.neighbours(torch.cat([before, words, after], -1)).relu() * word_mask[..., None]
        name_logits = self.is_name(words)[..., 0]
        question = words.sum(1) / word_mask.sum(1, keepdim=True)

        first, last = spans.split(1, -1)
        places = torch.arange(words.shape[1])
        inside = ((first <= places) & (places <= last)).float()
        around = torch.stack(
            [
                inside / inside.sum(-1, keepdim=True),
                (places == first - 1).float(),
                (places == last + 1).float(),
            ],
            2,
        )
        names = name_logits.sigmoid() * word_mask
        spelling = torch.cat(
            [
                match_features,
                torch.einsum("bckw,bw->bck", around, names),
                torch.einsum("bcw,bw->bc", 1 - inside, names)[..., None] / 3,
            ],
            -1,
        )
        firsts = torch.arange(phrases.shape[0])[:, None, None] * phrases.shape[1]
        labels = torch.embedding(self.label(phrases).flatten(0, 1), label_places + firsts)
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
        rivals = logits[:, None].masked_fill(inside @ inside.transpose(1, 2) == 0, MASKED).logsumexp(-1)
        return logits, (logits - nn.functional.softplus(rivals)).exp(), name_logits


def _shifted(words: Tensor) -> tuple[Tensor, Tensor]:
    padded = nn.functional.pad(words, (0, 0, 1, 1))
    return padded[:, :-2], padded[:, 2:]
