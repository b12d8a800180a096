"""The ranking network: BAMnet, and beside it an alignment of the query's parts with the words.

BAMnet learns what a graph's relations mean. The alignment is what carries over to a new graph:
it asks whether every word that matters is accounted for, and every part called for.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, gelu, softplus

from askmesh.models.signatures import MASKED
from askmesh.vectors import WIDTH
from askmesh_ranker.model.bamnet import Module, Reasoner
from askmesh_ranker.model.memory import (
    DEPTH,
    HIGH_POLE,
    LIKENESS_FEATURES,
    LOG_SIZE,
    LOW_POLE,
    POLARITY,
    SLOT_FEATURES,
)
from askmesh_ranker.model.slots import Need, Role
from askmesh_ranker.question import WORD_FEATURES

_D = 96
_PAIR = 24  # Width of a part-and-word pair.
_HEADS = 4
_REACH = 6  # Distances between words are told apart up to this.
_PLACES = 4  # As are a step's places in its path.


class _Encoding(NamedTuple):
    """A batch of questions, encoded once for all rounds of the search."""

    words: Tensor
    mask: Tensor
    costs: Tensor  # Per word: of leaving it unexplained, and of explaining it twice; then the gain of once.
    queries: Tensor
    transitions: Tensor  # word x word: how well a part at the second follows a part at the first.


class _Slots(NamedTuple):
    """Each slot's parts, numbered across the whole batch."""

    answers: Tensor
    sequence: Tensor
    filled: Tensor


def _rows(table: Tensor, rows: Tensor) -> Tensor:
    return embedding(rows, table.flatten(0, 1))


def _sums(table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    # The same sum. A bag learns faster, and ONNX has only a slow loop for it.
    if not torch.is_grad_enabled():
        return (weights[:, :, None] @ _rows(table, rows))[:, :, 0]
    sums = embedding_bag(
        rows.flatten(0, 1), table.flatten(0, 1), mode="sum", per_sample_weights=weights.flatten(0, 1)
    )
    return sums.view(*rows.shape[:2], -1)


class RankingNetwork(nn.Module):
    polarity: Tensor

    def __init__(self, without: frozenset[Module] = frozenset()) -> None:
        super().__init__()
        self.without = without
        self.register_buffer("polarity", torch.from_numpy(POLARITY), persistent=False)
        self.dropout = nn.Dropout(0.2)
        self.word = nn.Linear(2 * WIDTH, _D)
        self.word_features = nn.Linear(WORD_FEATURES, _D)
        self.context = nn.LSTM(_D, _D // 2, batch_first=True)
        self.context_backward = nn.LSTM(_D, _D // 2, batch_first=True)
        self.word_norm = nn.LayerNorm(_D)
        self.needs = nn.Linear(_D, len(Need))
        self.word_heads = nn.Linear(_D, 3 + _D + _PAIR + 3 * 16)
        self.distances = nn.Parameter(torch.randn(2 * _REACH + 1, 16) * 0.1)

        self.label = nn.Linear(WIDTH, _D, bias=False)
        self.role = nn.Embedding(max(Role) + 1, _D + _PAIR)
        self.part = nn.Sequential(nn.Linear(3 * _D, _D), nn.GELU(), nn.Linear(_D, _D))
        self.places = nn.Parameter(1 + torch.randn(_PLACES, _D) * 0.3)
        self.aspects = nn.Parameter(torch.randn(3, _D, 2 * _D) * _D**-0.5)
        self.reasoner = Reasoner(_D, without)

        self.pair = nn.Linear(2 * LIKENESS_FEATURES + _HEADS + 3, _PAIR)
        self.pair_out = nn.Linear(_PAIR, 2)
        self.support = nn.Sequential(nn.Linear(2 * _D + 2 * _PAIR + 2, 64), nn.GELU(), nn.Linear(64, 2 + 32))
        self.left_over = nn.Linear(_D, 32)
        self.verdict = nn.Sequential(
            nn.Linear(2 * 32 + _D + SLOT_FEATURES + 6, 64), nn.GELU(), nn.Linear(64, 2)
        )
        self.mix = nn.Parameter(torch.tensor([[1.0, 0.5], [1, 0.2], [1, 1], [1, 0.5], [1, 1], [0, 0]]))

    def encode_labels(self, phrases: Tensor) -> tuple[Tensor]:
        return (self.label(phrases * 16),)

    def read(self, in_context: Tensor, alone: Tensor, features: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        words = self.word(torch.cat([in_context * 2, alone * 16], -1))
        if Module.TOPIC_MASKING not in self.without:
            words = words * (1 - features[..., :2].amax(-1, keepdim=True))
        words = self.dropout(words + 3 * self.word_features(features))
        places = torch.arange(words.shape[1], device=words.device)
        # Reversed within each question's own length, so that padding never comes first.
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)[..., None]
        backward = self.context_backward(words.gather(1, mirror.expand_as(words)))[0]
        backward = backward.gather(1, mirror.expand_as(backward))
        words = self.word_norm(words + 4 * torch.cat([self.context(words)[0], backward], -1))

        needs = (self.needs(words) + ~mask[..., None] * MASKED).amax(1)
        costs, queries, left, right, order = self.word_heads(words).split([3, _D + _PAIR, 16, 16, 16], -1)
        distances = self.distances[(places - places[:, None]).clamp(-_REACH, _REACH) + _REACH]
        transitions = (left @ right.transpose(1, 2) + torch.einsum("bwd,wvd->bwv", order, distances)) / 4
        return needs, *_Encoding(words, mask.clone(), softplus(costs) * mask[..., None], queries, transitions)

    def first_round(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """BAMnet's memory is the search's first round."""
        return self._round(None, _Encoding(*inputs[:5]), *inputs[5:])

    def later_round(self, question: Tensor, *inputs: Tensor) -> tuple[Tensor, ...]:
        """Later rounds are given the question as it was understood in the first."""
        return self._round(question, _Encoding(*inputs[:5]), *inputs[5:])

    def _round(self, question: Tensor | None, encoding: _Encoding, *memory: Tensor) -> tuple[Tensor, ...]:
        """Score each slot as the question's whole meaning, and as the beginning of it.

        Also gives what each word costs each slot, for being left unexplained.
        """
        labels, likeness, described, pointers, mention_costs, table, slot_features = memory
        roles, relations, types = described.unbind(-1)
        batch = torch.arange(roles.shape[0], device=roles.device)[:, None]
        label_rows = [rows + batch * labels.shape[1] for rows in (relations, types)]
        role, role_in_pair = self.role(roles).split([_D, _PAIR], -1)
        parts = role + self.part(torch.cat([role, *(_rows(labels, rows) for rows in label_rows)], -1))

        # The table counts parts from 1, so that 0 pads it.
        numbered, padding = (table - 1).clamp(min=0) + batch[..., None] * parts.shape[1], table[..., 0] == 0
        slots = _Slots(numbered[..., 0], numbered[..., 1:], (table[..., 1:] > 0).float())
        aspects = zip(self._aspects(parts, roles, slots), self.aspects.unbind(), strict=True)
        keys, values = torch.stack([gelu(aspect) @ weight for aspect, weight in aspects], 2).split(_D, -1)
        understood: tuple[Tensor, ...] = ()
        if question is None:
            # Were later rounds in the memory, they would give away in training which slots were grown.
            log_sizes = slot_features[..., LOG_SIZE].masked_fill(
                padding | (slot_features[..., DEPTH] > 1), MASKED
            )
            match, understood = self.reasoner(encoding.words, encoding.mask, keys, values, log_sizes)
            question = understood[0]
        else:
            match = self.reasoner.score(encoding.words, encoding.mask, keys, question)

        if Module.ALIGNMENT in self.without:
            likeness = torch.zeros_like(likeness)
        relation, node_type = (likeness.flatten(0, 1)[rows] for rows in label_rows)
        pairs = self._pairs(encoding, parts, roles, relation, node_type, pointers)
        pairs = (pairs + role_in_pair[:, :, None]).relu()
        terms, summaries, left_over = self._align(encoding, parts, pairs, mention_costs, slots)

        terms = torch.cat([match[..., None], terms], -1)
        evidence = [
            summaries,
            keys.sum(2) * question[:, None],
            slot_features / 3,
            terms / 5,
        ]
        scores = terms @ self.mix + self.verdict(torch.cat(evidence, -1))
        return *scores.masked_fill(padding[..., None], MASKED).unbind(-1), left_over, *understood

    def _aspects(self, parts: Tensor, roles: Tensor, slots: _Slots) -> list[Tensor]:
        """Each slot's answer type, its path with each step marked by its place, and its context."""
        sequence_roles = roles.flatten()[slots.sequence]
        is_step = slots.filled * ((sequence_roles >= Role.STEP) & (sequence_roles < Role.BRANCH))
        from_end = (is_step.sum(-1, keepdim=True) - is_step.cumsum(-1)).clamp(max=_PLACES - 1).long()
        placed = (parts[:, :, None] * self.places).flatten(1, 2)
        path = _sums(placed, slots.sequence * _PLACES + from_end, is_step)
        context = _sums(parts, slots.sequence, slots.filled - is_step)
        return [_rows(parts, slots.answers), path, context]

    def _pairs(
        self,
        encoding: _Encoding,
        parts: Tensor,
        roles: Tensor,
        relation: Tensor,
        node_type: Tensor,
        pointers: Tensor,
    ) -> Tensor:
        queries, word_in_pair = encoding.queries.split([_D, _PAIR], -1)
        by_head = zip(parts.split(_D // _HEADS, 2), queries.split(_D // _HEADS, 2), strict=True)
        heads = torch.stack([part @ query.transpose(1, 2) for part, query in by_head], -1)
        lean = (relation[..., HIGH_POLE] - relation[..., LOW_POLE]) * self.polarity[roles][..., None]
        extras = torch.stack([pointers, lean, pointers.amax(2, keepdim=True) - pointers], -1)
        features = torch.cat([relation * 4, node_type * 4, heads / 8, extras * 4], -1)
        pairs: Tensor = self.pair(features) + word_in_pair[:, None] / 2
        return pairs

    def _align(
        self,
        encoding: _Encoding,
        parts: Tensor,
        pairs: Tensor,
        mention_costs: Tensor,
        slots: _Slots,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For each slot: five terms of its score, a summary of its parts and words, and each word's cost."""
        placement, explains = (self.pair_out(pairs) * 2 + ~encoding.mask[:, None, :, None] * MASKED).unbind(
            -1
        )
        placement = placement.softmax(2)
        seen = [
            parts * (placement @ encoding.words),
            parts,
            (placement[:, :, None] @ pairs)[:, :, 0],
            (encoding.mask[:, None, :, None] * pairs).amax(2),
            explains.amax(2, keepdim=True).sigmoid(),
            mention_costs[..., None],
        ]
        support = self.support(torch.cat(seen, -1))
        summed = [support, softplus(explains), placement * explains.sigmoid(), mention_costs[..., None]]
        sums = _sums(torch.cat(summed, -1), slots.sequence, slots.filled)
        supported, explained, mass, doubt = sums.split([one.shape[-1] for one in summed], -1)
        supported = supported + _rows(support, slots.answers)
        missing, twice, once = encoding.costs[:, None].unbind(-1)
        coverage = (once * mass.clamp(max=1) - twice * (mass - 1).relu()).sum(-1)
        left_over = (-explained).exp() * missing

        follows = placement @ encoding.transitions @ placement.transpose(1, 2)
        count = parts.shape[1]
        successions = slots.sequence[..., :-1] * count + slots.sequence[..., 1:] % count
        order = (follows.flatten()[successions] * slots.filled[..., 1:]).sum(-1)
        linked = supported[..., 0] - doubt[..., 0]
        terms = torch.stack([-left_over.sum(-1), coverage, order, linked, supported[..., 1]], -1)
        summaries = torch.cat([supported[..., 2:], left_over @ self.left_over(encoding.words) / 3], -1)
        return terms, summaries, left_over
