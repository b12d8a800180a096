"""BAMnet's reasoning (Chen, Wu and Zaki, NAACL 2019), over slots of equal candidates.

Shapes are written with b for question, w for word, s for slot, a for aspect and d for width.
Each softmax over candidates has the log of the slot's size added, which makes scoring a slot
once the same as scoring each of its candidates.
"""

from enum import StrEnum, auto
from typing import NamedTuple

from torch import Tensor, einsum, nn

from askmesh.models.signatures import MASKED


class Module(StrEnum):
    """What an ablation can leave out."""

    KB_AWARE_ATTENTION = auto()
    IMPORTANCE = auto()
    ENHANCING = auto()
    GENERALISATION = auto()
    TOPIC_MASKING = auto()
    ALIGNMENT = auto()


class Understanding(NamedTuple):
    """The question, once it has read the memory."""

    question: Tensor
    attention: Tensor  # Each word's weight.


class Reasoner(nn.Module):
    def __init__(self, width: int, without: frozenset[Module] = frozenset()) -> None:
        super().__init__()
        self.without = without
        self.scale: float = width**-0.5
        self.self_attention = nn.Linear(width, 1)
        self.update = nn.GRUCell(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(
        self, words: Tensor, word_mask: Tensor, keys: Tensor, values: Tensor, log_sizes: Tensor
    ) -> tuple[Tensor, Understanding]:
        """Score each slot. One whose log size is MASKED is scored too, but is no part of the memory."""
        padding = ~word_mask * MASKED
        attention = self._kb_aware_attention(words, padding, keys, values, log_sizes)
        links = self._links(words, word_mask, keys)
        keys, values = self._importance(links, keys), values.sum(2)
        if Module.ENHANCING not in self.without:
            words, keys = self._enhance(links.amax(3), attention, words, keys, values, log_sizes)
        question = (attention[:, None] @ words)[:, 0]
        if Module.GENERALISATION not in self.without:
            recalled = ((self._match(question, keys) + log_sizes).softmax(1)[:, None] @ values)[:, 0]
            question = self.norm(question + self.update(recalled, question))
        return self._match(question, keys), Understanding(question, attention)

    def score(self, words: Tensor, word_mask: Tensor, keys: Tensor, question: Tensor) -> Tensor:
        """What `forward` would have given these slots, had they stood outside its memory."""
        return self._match(question, self._importance(self._links(words, word_mask, keys), keys))

    def _links(self, words: Tensor, word_mask: Tensor, keys: Tensor) -> Tensor:
        return einsum("bwd,bsad->bwsa", words * self.scale, keys) + ~word_mask[..., None, None] * MASKED

    def _match(self, question: Tensor, keys: Tensor) -> Tensor:
        return (keys @ question[..., None])[..., 0].mul(self.scale)

    def _kb_aware_attention(
        self, words: Tensor, padding: Tensor, keys: Tensor, values: Tensor, log_sizes: Tensor
    ) -> Tensor:
        weights: Tensor = (self.self_attention(words)[..., 0] + padding).softmax(1)
        if Module.KB_AWARE_ATTENTION in self.without:
            return weights
        summary = weights[:, None] @ words * self.scale
        attention = ((keys * summary[:, None]).sum(3) + log_sizes[..., None]).softmax(1)
        aspects = (attention[..., None] * values).sum(1)
        return (words @ aspects.transpose(1, 2)).amax(2).mul(self.scale).add(padding).softmax(1)

    def _importance(self, links: Tensor, keys: Tensor) -> Tensor:
        if Module.IMPORTANCE in self.without:
            return keys.mean(2)
        return (links.amax(1).softmax(2)[..., None] * keys).sum(2)

    @staticmethod
    def _enhance(
        links: Tensor, attention: Tensor, words: Tensor, keys: Tensor, values: Tensor, log_sizes: Tensor
    ) -> tuple[Tensor, Tensor]:
        to_slots = (links + log_sizes[:, None]).softmax(2)
        words = words + attention[..., None] * (to_slots @ values)
        per_candidate = (attention[:, None] @ to_slots).transpose(1, 2) / log_sizes.clamp(min=0).exp()[
            ..., None
        ]
        return words, keys + per_candidate * (links.softmax(1).transpose(1, 2) @ words)
