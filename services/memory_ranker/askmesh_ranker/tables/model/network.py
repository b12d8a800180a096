"""The network for tables. It reads the question with the schema once, and then scores one decision at a time.

Shapes are written with b for question, w for word, f for field, o for option and k for partial reading.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from askmesh.models.signatures import MASKED
from askmesh.vectors import WIDTH
from askmesh_ranker.model.bamnet import Module, Reasoner
from askmesh_ranker.tables.grammar.choices import Role
from askmesh_ranker.tables.model import features
from askmesh_ranker.tables.model.decisions import CUES
from askmesh_ranker.tables.model.layers import EncoderLayer, JointLayer

TUNED_LAYERS = 3
_D = 192
_STATE = 256
_LINK = 16
_REACH = 5  # Distances between words are told apart up to this.
_LOOKS = 3  # The decoder's attention heads. The first points at the words that a choice is for.


class Memory(NamedTuple):
    """What every decision of one question draws on."""

    words: Tensor
    padding: Tensor  # b x w
    needs: Tensor  # b x w: how much each word asks to be used
    options: Tensor
    alignment: Tensor  # b x w x o: how strongly a word calls for an option
    priors: Tensor  # b x o: the logit that an option is in the reading at all


class State(NamedTuple):
    """Of each partial reading."""

    hidden: Tensor
    summary: Tensor
    pointer: Tensor  # b x k x w: where the last decision looked
    coverage: Tensor  # b x k x w: how far each word has been used


def _at(table: Tensor, rows: Tensor) -> Tensor:
    return table.gather(1, rows[..., None].expand(-1, -1, table.shape[2]))


def _two_layers(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, outputs))


class TableNetwork(nn.Module):
    def __init__(self, without: frozenset[Module] = frozenset()) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.15)
        self.tags = nn.Linear(features.WORD_FEATURES, WIDTH, bias=False)
        self.encoder = nn.ModuleList(EncoderLayer() for _ in range(TUNED_LAYERS))
        self.word = nn.Linear(WIDTH + features.WORD_FEATURES, _D)
        self.label = nn.Linear(WIDTH, _D, bias=False)
        self.field = nn.Linear(features.FIELD_FEATURES + _D, _D)
        self.word_links = nn.Embedding(2 * _REACH + 1, _LINK)
        self.field_links = nn.Embedding(features.FIELD_RELATIONS, _LINK)
        self.pair_links = _two_layers(features.PAIR_FEATURES, 32, 2 * _LINK + 1)
        self.joint = nn.ModuleList(JointLayer(_D, 4, _LINK) for _ in range(3))
        self.norm = nn.LayerNorm(_D)

        self.aspects = nn.Linear(_D, 2 * _D)
        self.reasoner = Reasoner(_D, without)
        self.keywords = nn.Parameter(torch.randn(len(features.KEYWORDS), _D) * 0.5)
        self.hop = _two_layers(2 * _D + 1, _D, _D)
        self.literal = _two_layers(_D + features.LITERAL_FEATURES, _D, _D)
        self.calls = nn.Linear(_D, _D)
        self.prior = nn.Linear(_D, 1)
        self.word_heads = _two_layers(_D, 64, 2)
        self.start = nn.Linear(_D, _STATE)

        self.role = nn.Embedding(len(Role), _D)
        self.cell = nn.GRUCell(4 * _D, _STATE)
        self.look = nn.Linear(_STATE, _LOOKS * _D + 2 * _LOOKS)
        self.summary = nn.Linear(_STATE + (_LOOKS + 1) * _D, _D)
        self.weights = nn.Linear(_D, _D + CUES + 1)
        nn.init.normal_(self.tags.weight, std=0.02)

    def read(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """The logit that each word is why the data cannot answer; the decoder's first state; the Memory."""
        words, fields, pair_scores = self._encode(*inputs[:12])
        word_mask, field_mask, owners = (inputs[place] for place in (5, 8, 9))
        hops, spans, literal_features = inputs[12:]
        padding = ~word_mask * MASKED
        calls = self.calls(words) * _D**-0.5
        to_fields = calls @ fields.transpose(1, 2) + pair_scores

        # BAMnet's memory has a slot for each field. Its aspects are the field, its table and its words.
        context = (to_fields + padding[..., None]).softmax(1).transpose(1, 2) @ words
        of_fields = self.aspects(fields)
        aspects = torch.stack([of_fields, _at(of_fields, owners), self.aspects(context)], 2)
        keys, values = aspects.split(_D, -1)
        match, understood = self.reasoner(words, word_mask, keys, values, ~field_mask * MASKED)

        joined = [_at(fields, hops[..., 0]), _at(fields, hops[..., 1]), hops[..., 2:].float() * 4]
        of_hops = self.hop(torch.cat(joined, -1))
        in_span = spans / spans.sum(2, keepdim=True).clamp(min=1) @ words
        literals = in_span + self.literal(torch.cat([in_span, literal_features * 3], -1))
        keywords = self.keywords.expand(words.shape[0], -1, -1)
        to_keywords = calls @ keywords.transpose(1, 2)
        to_hops = _at(to_fields.transpose(1, 2), hops[..., 0]).transpose(1, 2) / 2
        to_hops = to_hops + calls @ of_hops.transpose(1, 2)
        alignment = torch.cat([to_keywords, to_fields, to_hops, 5 * spans.transpose(1, 2) - 2], 2)
        priors = [
            (to_keywords + padding[..., None]).amax(1) - 3,
            self.prior(fields)[..., 0] + match / 4,
            self.prior(of_hops)[..., 0],
            self.prior(literals)[..., 0],
        ]
        blame, needs = self.word_heads(words).unbind(-1)
        memory = Memory(
            words,
            padding,
            needs.sigmoid() * word_mask,
            torch.cat([keywords, fields, of_hops, literals], 1),
            alignment.clamp(-15, 15).exp(),
            torch.cat(priors, 1),
        )
        return 2 * blame - 4 + padding, self.start(understood.question).tanh(), *memory

    def _encode(self, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states, token_mask, shares, vectors, word_features, word_mask = inputs[:6]
        labels, field_features, field_mask, owners, pairs, relations = inputs[6:]
        # Each token is told what the schema holds that is like its word.
        states = states + self.tags((shares > 0).float().transpose(1, 2) @ word_features)
        for layer in self.encoder:
            states = layer(states, ~token_mask[:, None, None] * MASKED)
        words = self.word(torch.cat([self.dropout(shares @ states) * 2, word_features * 2], -1))
        words = words + self.label(self.dropout(vectors) * 12)
        labels = self.label(self.dropout(labels) * 16)
        fields = labels + self.field(torch.cat([field_features * 3, _at(labels, owners) / 2], -1))

        places = torch.arange(words.shape[1], device=words.device)
        apart = self.word_links((places - places[:, None]).clamp(-_REACH, _REACH) + _REACH) / 2
        ahead, back, pair_scores = self.pair_links(pairs * 3).split([_LINK, _LINK, 1], -1)
        from_words = torch.cat([apart.expand(words.shape[0], -1, -1, -1), ahead * 2], 2)
        from_fields = torch.cat([back.transpose(1, 2) * 2, self.field_links(relations) / 2], 2)
        links, both = torch.cat([from_words, from_fields], 1), torch.cat([words, fields], 1)
        padding = ~torch.cat([word_mask, field_mask], 1)[:, None, None] * MASKED
        for layer in self.joint:
            both = layer(both, links, padding)
        both = self.dropout(self.norm(both))
        # The sum starts training off with a leaning to what the words spell.
        spelt = 3 * pair_scores[..., 0] + 2 * (pairs[..., 5] + pairs[..., 10])
        return both[:, : words.shape[1]], both[:, words.shape[1] :], spelt

    def decide(self, last: Tensor, role: Tensor, cues: Tensor, *rest: Tensor) -> tuple[Tensor, ...]:
        """Each option's log probability, the words that led to the last choice, and the new State.

        `last` has a 1 at the option that was chosen last, and is all 0 before the first choice.
        """
        state, memory = State(*rest[:4]), Memory(*rest[4:])
        used = state.pointer * (last @ memory.alignment.transpose(1, 2))
        used = used / (used.sum(2, keepdim=True) + 1e-9)
        coverage = state.coverage + used
        news = [last @ memory.options, used @ memory.words, self.role(role), state.summary]
        hidden = self.cell(torch.cat(news, 2).flatten(0, 1), state.hidden.flatten(0, 1))
        hidden = hidden.reshape(last.shape[0], -1, _STATE)

        queries, by_use, by_last = self.look(hidden).split([_LOOKS * _D, _LOOKS, _LOOKS], 2)
        looks = queries.reshape(last.shape[0], -1, _D) @ memory.words.transpose(1, 2) * _D**-0.5
        looks = looks.reshape(last.shape[0], hidden.shape[1], _LOOKS, -1) + memory.padding[:, None, None]
        looks = looks + 3 * by_use[..., None] * coverage[:, :, None].clamp(max=1)
        attention = (looks + 3 * by_last[..., None] * used[:, :, None]).softmax(3)
        seen = (attention.flatten(1, 2) @ memory.words).reshape(last.shape[0], -1, _LOOKS * _D)
        left_over = (memory.needs[:, None] * (-2 * coverage).exp()) @ memory.words / 4
        summary = self.dropout(gelu(self.summary(torch.cat([hidden, seen, left_over], 2))))

        query, by_cue, by_prior = self.weights(summary).split([_D, CUES, 1], 2)
        pointer = attention[:, :, 0]
        scores = query @ memory.options.transpose(1, 2) * _D**-0.5 + (pointer @ memory.alignment + 1e-9).log()
        scores = scores + 3 * (cues @ by_cue[..., None])[..., 0] + (by_prior + 0.3) * memory.priors[:, None]
        scores = scores + (1 - cues[..., 0]) * MASKED
        return scores.log_softmax(2), used, *State(hidden, summary, pointer, coverage)
