"""A linked question as the ranker sees it: words, and the anchors that a query may use."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import groupby
from operator import or_

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import Comparator
from askmesh.english.words import FUNCTION_WORDS, Word, name_key, split_words
from askmesh.models.encoder import shared_encoder
from askmesh.models.signatures import Arrays
from askmesh.v1.common_pb2 import Mention
from askmesh.vectors import WIDTH, Vectors, unit
from askmesh_ranker.candidates.grammar import comparators, is_asked_for, most_negations, negations

WORD_FEATURES = 8
_NAME, _UNKNOWN, _NUMBER, _DATE, _CLASS, _CAPITAL, _FUNCTION, _CLOSED = range(WORD_FEATURES)
_PLACEHOLDER = "x"
_MOST_NAMES = 24
_MOST_QUANTITIES = 4

Interval = tuple[float, float]


@dataclass(frozen=True, slots=True, eq=False)
class Anchor:
    """One meaning of one mention: a node, or a number or date."""

    text: str
    words: int  # A bit for each word of the mention.
    probability: float = 1.0
    node: int = -1
    name: str = ""  # The node's.
    number: Interval | None = None
    date: Interval | None = None
    comparators: tuple[Comparator, ...] = ()

    @property
    def first(self) -> int:
        """The place of its first word, or -1."""
        return (self.words & -self.words).bit_length() - 1

    @property
    def is_code(self) -> bool:
        """Whether the mention is unlike the node's name, so that the name may be what is asked for."""
        is_abbreviated = self.text.isupper() and len(self.text) < len(self.name)
        return is_abbreviated or partial_ratio(name_key(self.text), name_key(self.name)) < 70


@dataclass
class LinkedQuestion:
    words: tuple[Word, ...]
    in_context: Vectors
    alone: Vectors
    features: Vectors
    names: list[Anchor] = field(default_factory=list)
    quantities: list[Anchor] = field(default_factory=list)
    classes: list[int] = field(default_factory=list)
    unknown: list[Anchor] = field(default_factory=list)
    asked_class: int | None = None

    @cached_property
    def keys(self) -> list[str]:
        return [word.key for word in self.words]

    @cached_property
    def directions(self) -> Vectors:
        return unit(self.in_context)

    @cached_property
    def salience(self) -> Vectors:
        """How much each word says of what is asked: a name nothing, a function word little."""
        named = self.features[:, [_NAME, _UNKNOWN]].max(axis=1)
        weights: Vectors = (1 - named) * (1 - 0.6 * self.features[:, _FUNCTION])
        return weights

    @cached_property
    def capitalised(self) -> list[int]:
        places: list[int] = np.flatnonzero(self.features[:, _CAPITAL] > self.features[:, _FUNCTION]).tolist()
        return places

    @cached_property
    def negations(self) -> list[int]:
        return negations(self.keys)

    @cached_property
    def most_negations(self) -> int:
        return most_negations(self.keys)

    @cached_property
    def conditions(self) -> list[Anchor]:
        """The names and numbers that a reading should use."""
        return [
            *(name for name in self.sure_names + self.unknown if name.words),
            # "One" is more often a pronoun than a number.
            *(one for one in self.quantities if one.text.lower() != "one" and not one.words & self.named),
        ]

    @cached_property
    def sure_names(self) -> list[Anchor]:
        # Namesakes share a mention's probability, as "Spain" does in several columns.
        likelihoods: defaultdict[int, float] = defaultdict(float)
        for name in self.names:
            likelihoods[name.words] += name.probability
        return [name for name in self.names if likelihoods[name.words] > 0.5]

    @cached_property
    def named(self) -> int:
        """A bit for each word that is surely part of a name."""
        return reduce(or_, (name.words for name in self.sure_names), 0)


def read_question(
    graph: Graph, class_ids: dict[str, int], text: str, mentions: Sequence[Mention]
) -> tuple[LinkedQuestion, Arrays]:
    """The question, and the encoder's inputs for its `in_context`, which is left to be done in a batch."""
    encoder, words = shared_encoder(), tuple(split_words(text))
    features = np.zeros((len(words), WORD_FEATURES), dtype=np.float32)
    features[:, _CAPITAL] = [place > 0 and text[word.start].isupper() for place, word in enumerate(words)]
    features[:, _FUNCTION] = [word.key in FUNCTION_WORDS for word in words]
    features[:, _CLOSED] = not graph.profile.is_open_domain
    alone = np.zeros((len(words), WIDTH), dtype=np.float32)
    question = LinkedQuestion(words, alone, alone, features)
    nodes = graph.find([candidate.id for mention in mentions for candidate in mention.candidates])
    for mention in filter(_is_for_graphs, mentions):
        _add_mention(question, mention, nodes, class_ids)
    question.names.sort(key=lambda anchor: -anchor.probability)
    del question.names[_MOST_NAMES:], question.quantities[_MOST_QUANTITIES:]
    question.quantities.sort(key=lambda anchor: anchor.words)
    np.minimum(features, 1, out=features)
    is_name = features[:, _NAME] + features[:, _UNKNOWN] >= 0.5
    for place, word in enumerate(words):
        # Names and numbers get no vector: it would not help, and each new word costs an encoder pass.
        if features[place, _NAME] < 0.9 and not any(map(str.isdigit, word.key)):
            alone[place] = encoder.word(word.key)
    return question, encoder.inputs(*without_names(text, words, is_name.tolist()))


def without_names(text: str, words: Sequence[Word], is_name: list[bool]) -> tuple[str, list[Word]]:
    """The text with a placeholder for each name, which would colour every word's vector, and its words."""
    masked, moved, done = "", [], 0
    for hidden, places in groupby(range(len(words)), is_name.__getitem__):
        run = [words[place] for place in places]
        masked += text[done : run[0].start]
        done, shift = run[-1].end, len(masked) - run[0].start
        if hidden:
            masked += _PLACEHOLDER + "'s" * text.endswith(("'s", "’s"), 0, done)
            moved += [Word(word.key, run[0].start + shift, len(masked)) for word in run]
        else:
            masked += text[run[0].start : done]
            moved += [Word(word.key, word.start + shift, word.end + shift) for word in run]
    return masked + text[done:], moved


def _is_for_graphs(mention: Mention) -> bool:
    """Where the data has tables too, the linker also gives kinds that only their search can use."""
    is_range = mention.number.low != mention.number.high
    is_of_column = any(candidate.relation for candidate in mention.candidates)
    return mention.kind <= Mention.KIND_UNKNOWN_NAME and not (mention.parts or is_range or is_of_column)


def _add_mention(
    question: LinkedQuestion, mention: Mention, nodes: dict[str, int], class_ids: dict[str, int]
) -> None:
    start, end, features = mention.span.start, mention.span.end, question.features
    places = [place for place, word in enumerate(question.words) if word.start < end and start < word.end]
    bits = sum(1 << place for place in places)
    if mention.kind == Mention.KIND_CLASS:
        classes = [class_ids[candidate.id] for candidate in mention.candidates if candidate.id in class_ids]
        question.classes += classes
        features[places, _CLASS] = 1
        if places and question.classes and is_asked_for(question.keys, places[0], places[-1]):
            question.asked_class = (
                question.classes[-1] if question.asked_class is None else question.asked_class
            )
    elif mention.kind in (Mention.KIND_NUMBER, Mention.KIND_DATE):
        number = (mention.number.low, mention.number.high) if mention.HasField("number") else None
        date = (mention.date.low, mention.date.high) if mention.HasField("date") else None
        allowed = comparators(question.keys, places[0], places[-1]) if places else tuple(Comparator)
        question.quantities.append(Anchor(mention.text, bits, number=number, date=date, comparators=allowed))
        features[places, _NUMBER], features[places, _DATE] = number is not None, date is not None
    elif known := [candidate for candidate in mention.candidates if candidate.id in nodes]:
        for candidate in known:
            # A replacement linker may give no probabilities. Its candidates then count equally.
            probability = min(candidate.probability, 1.0) if candidate.probability > 0 else 0.9 / len(known)
            name = candidate.name
            question.names.append(Anchor(mention.text or name, bits, probability, nodes[candidate.id], name))
            for place in places:
                features[place, _NAME] += probability
    else:
        question.unknown.append(Anchor(mention.text, bits))
        features[places, _UNKNOWN] = 1
