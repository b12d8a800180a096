"""A question with its schema and literals, as arrays for the network."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from askmesh.english.units import unit_of
from askmesh.english.words import FUNCTION_WORDS, Word, split_words
from askmesh.models.encoder import shared_encoder
from askmesh.models.lower_layers import lower_layers
from askmesh.models.signatures import Array
from askmesh.vectors import WIDTH
from askmesh_ranker.tables.grammar.choices import Context, Keyword, Option
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.model.likeness import LabelIndex, Likeness
from askmesh_ranker.tables.model.shortlist import MOST_FIELDS, shortlist
from askmesh_ranker.tables.schema import Field, Hop, Kind, Schema

PAIR_FEATURES = 15
LITERAL_FEATURES = 16
WORD_FEATURES = 4 + LITERAL_FEATURES + 2 * PAIR_FEATURES
FIELD_FEATURES = len(Kind) + 13 + PAIR_FEATURES
FIELD_RELATIONS = 10
KEYWORDS = tuple(Keyword)
_SYMBOL = re.compile(r"[<>=!≥≤≠]*[<>=≥≤≠]|[%#]|(?<=\d)\+")
_DATE_KINDS = (Kind.YEAR, Kind.DATE, Kind.DATETIME, Kind.TIME)


class Inputs(NamedTuple):
    """The axes: t for token, w for word, f for field, h for hop and l for literal."""

    states: Array  # t: what the encoder's frozen layers give
    token_mask: Array
    shares: Array  # w x t
    word_vectors: Array
    word_features: Array
    word_mask: Array
    labels: Array  # f
    field_features: Array
    field_mask: Array
    owners: Array  # f: the place of each field's table
    pairs: Array  # w x f
    relations: Array  # f x f
    hops: Array  # h: the places of its reference and of the table that it reaches, and its direction
    spans: Array  # l x w
    literal_features: Array


def question_words(text: str) -> list[Word]:
    """With symbols, which may be all that says "at least" or "how many"."""
    symbols = (Word(match[0], *match.span()) for match in _SYMBOL.finditer(text))
    return sorted((*split_words(text), *symbols), key=lambda word: word.start)


@dataclass
class EncodedQuestion:
    text: str
    words: list[Word]
    context: Context
    hops: list[Hop]
    inputs: Inputs

    @property
    def likeness(self) -> Array:
        """Word x field, from 0 to 1: how far the word spells the field's label, or means it."""
        return self.inputs.pairs[..., Likeness._fields.index("in_part")]

    @property
    def spelling(self) -> Array:
        """Word x field: 1 if the word is one of the label's, in any form."""
        return self.inputs.pairs[..., Likeness._fields.index("spelt")]

    @cached_property
    def options(self) -> list[Option]:
        """In the order of the network's scores."""
        return [*KEYWORDS, *self.context.fields, *self.hops, *self.context.literals]

    @cached_property
    def places(self) -> dict[Option, int]:
        return {option: place for place, option in enumerate(self.options)}


class Featuriser:
    def __init__(
        self, schema: Schema, labels: LabelIndex | None = None, hidden: Collection[str] = ()
    ) -> None:
        self.schema, self._labels, self._hidden = schema, labels or LabelIndex(schema), hidden
        self._fields = list(schema.fields.values())
        self._rows = {key: row for row, key in enumerate(schema.fields)}
        self._owners = np.array([self._rows[field.table] for field in self._fields])

    def encode(
        self,
        text: str,
        literals: Sequence[Literal],
        today: date,
        most: int = MOST_FIELDS,
        needed: Collection[Field] = (),
    ) -> EncodedQuestion:
        encoder, words = shared_encoder(), question_words(text)
        spans = np.array([[each.overlaps(w.start, w.end) for w in words] for each in literals], np.float32)
        spans = spans.reshape(len(literals), len(words))
        vectors = np.zeros((len(words), WIDTH), np.float32)
        for row, word in enumerate(words):
            # A word outside the vocabulary would cost a pass of its own, and is mostly a name.
            if word.key.isalpha() and (encoder.knows(word.key) or text[word.start].islower()):
                vectors[row] = encoder.word(word.key)
        likeness = self._labels.likeness([word.key for word in words], vectors)
        held = np.zeros((len(self._fields), len(words)), np.float32)
        for literal, span in zip(literals, spans, strict=True):
            for key, meanings in literal.stored.items():
                np.maximum(held[self._rows[key]], span * meanings.quality, out=held[self._rows[key]])

        shown = [row for row, field in enumerate(self._fields) if field.id not in self._hidden]
        relevance = np.maximum(held, (likeness.covered_loosely + likeness.close) / 2).max(1)[shown]
        kept = shortlist(self.schema, [self._fields[row] for row in shown], relevance, most, needed)
        rows = [row for row in shown if self._fields[row] in kept]
        fields = [self._fields[row] for row in rows]
        places = {field.id: place for place, field in enumerate(fields)}
        hops = [
            hop
            for field in fields
            for hop in (self.schema.hops[field.id] if field.kind is Kind.TABLE else ())
            if hop.reference in kept and hop.end in places
        ]
        owners = np.array([places[field.table] for field in fields])
        pairs = _pairs(
            Likeness(*(each[rows] for each in likeness)), held[rows], owners, fields, literals, spans
        )
        of_literals = np.array([_of_literal(each, self.schema) for each in literals], np.float32)
        of_literals = of_literals.reshape(len(literals), LITERAL_FEATURES)
        tokens, token_mask, shares = encoder.inputs(text, words)
        inputs = Inputs(
            lower_layers().states(tokens),
            token_mask,
            shares,
            vectors,
            _of_words(
                text, words, pairs, owners, (spans[..., None] * of_literals[:, None]).max(0, initial=0)
            ),
            np.ones(len(words), np.bool_),
            self._labels.vectors[rows],
            np.hstack([np.array([self._of_field(each) for each in fields], np.float32), pairs.max(0)]),
            np.ones(len(fields), np.bool_),
            owners,
            pairs,
            _relations(
                owners, [(places[hop.reference.id], places[hop.end]) for hop in hops if not hop.step.backward]
            ),
            # A last row of padding keeps the arrays from being empty.
            np.array([*((places[h.reference.id], places[h.end], h.step.backward) for h in hops), (0, 0, 0)]),
            np.vstack([spans, np.zeros((1, len(words)), np.float32)]),
            np.vstack([of_literals, np.zeros((1, LITERAL_FEATURES), np.float32)]),
        )
        return EncodedQuestion(text, words, Context(self.schema, fields, literals, today), hops, inputs)

    def _of_field(self, field: Field) -> list[float]:
        relation, statistics = field.relation, field.statistics
        size = self.schema.catalog.classes[field.table].size
        hops = self.schema.hops[field.table]
        references = sum(not hop.step.backward for hop in hops)
        return [
            *(field.kind is kind for kind in Kind),
            field.is_name,
            field.is_key,
            self.schema.name_of.get(field.table) is field,
            field.truth is not None or field.kind is Kind.CONDITION,
            bool(relation and not relation.is_many_back),
            bool(relation and not relation.is_total),
            min(statistics.distinct / max(size, 1), 1) if statistics else 0,
            bool(statistics and statistics.distinct <= 3),
            bool(statistics and (statistics.least or 0) < 0),
            bool(unit_of(field.labels[0])),
            min(references, 3) / 3,
            min(len(hops) - references, 3) / 3,
            len(self.schema.tables) == 1,
        ]


def is_in_range(literal: Literal, field: Field) -> bool:
    """Whether the column has values like the literal's."""
    if literal.parts or (literal.dates and not literal.number):
        return field.kind in _DATE_KINDS
    statistics = field.statistics
    if not literal.number or not statistics or statistics.least is None or statistics.greatest is None:
        return False
    margin = (statistics.greatest - statistics.least) / 4
    return (
        statistics.least - margin <= literal.number[1] and literal.number[0] <= statistics.greatest + margin
    )


def _pairs(
    like: Likeness, held: Array, owners: Array, fields: list[Field], literals: Sequence[Literal], spans: Array
) -> Array:
    fitting = np.zeros_like(held)
    for literal, span in zip(literals, spans, strict=True):
        if literal.number or literal.dates or literal.parts:
            fitting = np.maximum(fitting, np.outer([is_in_range(literal, each) for each in fields], span))
    of_owner = like.in_part[owners]
    beside_owner = np.zeros_like(of_owner)
    beside_owner[:, 1:] = of_owner[:, :-1]
    is_best = (like.in_part >= like.in_part.max(0) - 1e-3) * like.in_part
    features = (
        *like[:7],
        like.covered * like.spelt,
        like.covered_loosely * like.in_part,
        is_best,
        held,
        held > 0.98,
        fitting,
        of_owner,
        beside_owner * like.in_part,
    )
    return np.array(features, np.float32).transpose(2, 1, 0).copy()


def _of_literal(literal: Literal, schema: Schema) -> list[float]:
    holders, (low, high) = [schema.fields[key] for key in literal.stored], literal.number or (0, 0)
    quality = max((each.quality for each in literal.stored.values()), default=0)
    return [
        quality,
        quality > 0.98,
        len(holders) > 1,
        any(each.is_name or each.kind is Kind.TABLE for each in holders),
        literal.number is not None,
        low != high or bool(literal.dates and len(set(literal.dates)) > 1),
        low == 1,
        math.log10(1 + abs(low)) / 4 if low < 1e9 else 2,
        literal.dates is not None,
        literal.years is not None,
        literal.is_clock,
        bool(literal.parts),
        bool(literal.unit),
        literal.is_quoted,
        " " in literal.text and not literal.is_bare,
        literal.is_bare,
    ]


def _of_words(text: str, words: list[Word], pairs: Array, owners: Array, in_literals: Array) -> Array:
    own = [
        (
            place > 0 and text[word.start].isupper(),
            word.key in FUNCTION_WORDS,
            shared_encoder().knows(word.key),
            any(map(str.isdigit, word.key)),
        )
        for place, word in enumerate(words)
    ]
    is_table = owners == np.arange(len(owners))
    best = [pairs[:, among].max(1, initial=0) for among in (is_table, ~is_table)]
    return np.hstack([np.array(own, np.float32), in_literals, *best])


def _relations(owners: Array, references: list[tuple[int, int]]) -> Array:
    """How each field stands to each other, as one of FIELD_RELATIONS numbers."""
    places = np.arange(len(owners))
    between_tables = np.zeros((len(owners), len(owners)), np.int64)
    for reference, target in references:
        between_tables[owners[reference], target], between_tables[target, owners[reference]] = 1, 2
    relations: Array = between_tables[owners][:, owners]
    relations[(owners == places)[:, None] & (owners == places) & (relations > 0)] = 3
    relations[owners[:, None] == owners] = 4
    relations[places, owners], relations[owners, places] = 5, 6
    for reference, target in references:
        relations[reference, target], relations[target, reference] = 7, 8
    relations[places, places] = 9
    return relations
