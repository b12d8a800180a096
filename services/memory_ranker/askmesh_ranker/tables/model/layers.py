"""The two kinds of transformer layer in the network for tables."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from askmesh.vectors import WIDTH

_DROPOUT = 0.1


class EncoderLayer(nn.Module):
    """One of MiniLM's upper layers, which starts from its pretrained weights."""

    def __init__(self) -> None:
        super().__init__()
        self.heads = nn.Linear(WIDTH, 3 * WIDTH)
        self.attended = nn.Linear(WIDTH, WIDTH)
        self.attended_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.inner = nn.Linear(WIDTH, 4 * WIDTH)
        self.outer = nn.Linear(4 * WIDTH, WIDTH)
        self.outer_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        query, key, value = _by_head(self.heads(states), 3 * 12, 32).split(12, 1)
        attention = (query @ key.transpose(2, 3) * 32**-0.5 + padding).softmax(3)
        attended = self.attended((attention @ value).transpose(1, 2).flatten(2))
        states = self.attended_norm(states + self.dropout(attended))
        changed: Tensor = self.outer_norm(states + self.dropout(self.outer(gelu(self.inner(states)))))
        return changed


class JointLayer(nn.Module):
    """Attention over words and fields together, which knows how each pair is linked (Shaw et al. 2018)."""

    def __init__(self, width: int, heads: int, link_width: int) -> None:
        super().__init__()
        self.count, self.size, self.link_width = heads, width // heads, link_width
        self.norm = nn.LayerNorm(width)
        self.heads = nn.Linear(width, 3 * width)
        self.link_query = nn.Linear(width, heads * link_width)
        self.attended = nn.Linear(width + heads * link_width, width)
        self.inner_norm = nn.LayerNorm(width)
        self.inner = nn.Linear(width, 2 * width)
        self.outer = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, states: Tensor, links: Tensor, padding: Tensor) -> Tensor:
        normed = self.norm(states)
        query, key, value = _by_head(self.heads(normed), 3 * self.count, self.size).split(self.count, 1)
        by_link = _by_head(self.link_query(normed), self.count, self.link_width).transpose(1, 2)
        linked = (by_link @ links.transpose(2, 3)).transpose(1, 2)
        attention = (query @ key.transpose(2, 3) * self.size**-0.5 + linked + padding).softmax(3)
        seen = [
            (attention @ value).transpose(1, 2).flatten(2),
            (attention.transpose(1, 2) @ links).flatten(2),
        ]
        states = states + self.dropout(self.attended(torch.cat(seen, 2)))
        changed: Tensor = states + self.dropout(self.outer(gelu(self.inner(self.inner_norm(states)))))
        return changed


def _by_head(states: Tensor, heads: int, size: int) -> Tensor:
    return states.reshape(states.shape[0], -1, heads, size).transpose(1, 2)
