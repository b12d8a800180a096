"""Turns a question into mentions, over one snapshot."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from askmesh.backends.elements import NO_TYPE, Form, Kind, Node
from askmesh.backends.graph import Graph
from askmesh.english.name_forms import related_forms
from askmesh.english.words import FUNCTION_WORDS, Word, name_key, split_words
from askmesh.models.encoder import shared_encoder
from askmesh.models.labels import Labels
from askmesh.models.signatures import Runner
from askmesh.v1.common_pb2 import Mention
from askmesh_linker.features import Features, extract_features
from askmesh_linker.labelled import LabelFinder, mention_at
from askmesh_linker.matching import Match, Spelling, find_matches
from askmesh_linker.offloading import Offloader
from askmesh_linker.predictor import PREDICT, predictor_inputs
from askmesh_linker.quantities import quantities

_LEAST_PROBABILITY = 0.005
_OVERLOOKED = 0.15
_CANDIDATES_PER_MENTION = 8
# The most that a match may score. Only a topic that the caller gives has probability 1.
_CEILINGS = {
    Spelling.EXACT: 0.999,
    Spelling.INFLECTED: 0.99,
    Spelling.MISSPELT: 0.95,
    Spelling.INITIALS: 0.95,
}
# Encoding takes as long as looking up the names and is independent of it, so the two run side by side.
_offloader = Offloader()


@dataclass(frozen=True)
class Scan:
    """Everything about a question that does not depend on the network's weights."""

    question: str
    words: tuple[Word, ...]
    matches: list[Match]
    nodes: dict[int, Node]  # Those of the matches.
    classes: list[Mention]
    amounts: list[Mention]
    features: Features


def _mention(question: str, first: Word, last: Word, kind: Mention.Kind.ValueType) -> Mention:
    return mention_at(question, first.start, last.end, kind)


class MentionFinder:
    def __init__(self, graph: Graph, labels: Labels, runner: Runner) -> None:
        self.graph = graph
        self.labels = labels
        self.runner = runner
        schema = [one.label for one in graph.relations] + [one.label for one in graph.types]
        self._schema_words = (
            set(name_key(" ".join(schema)).split()) if graph.profile.knows_schema_words else set()
        )
        self._classes = LabelFinder(graph.types, Mention.KIND_CLASS)

    def link(self, question: str, topics: Sequence[str] = ()) -> list[Mention]:
        return self.mentions(self.scan(question), topics) if split_words(question) else []

    def scan(self, question: str) -> Scan:
        words = tuple(split_words(question))
        with _offloader.started(partial(shared_encoder().in_context, question, words)) as encoded:
            matches = find_matches(self.graph.names, question, words)
            nodes = self.graph.describe(match.name.node for match in matches)
            classes, amounts = list(self._classes.mentions(question, words)), list(quantities(question))
            features = extract_features(self.graph, self.labels, question, words, matches, encoded)
        return Scan(question, words, matches, nodes, classes, amounts, features)

    def mentions(self, scan: Scan, topics: Sequence[str] = ()) -> list[Mention]:
        [(_, probabilities, name_logits)] = self.runner.run(PREDICT, [predictor_inputs(scan.features)])
        ranked = sorted(
            (
                (probability * _CEILINGS[match.spelling], match)
                for probability, match in zip(probabilities.tolist(), scan.matches, strict=False)
            ),
            key=lambda pair: -pair[0],
        )
        profile, given = self.graph.profile, self.graph.find(list(topics)) if topics else {}
        ranked = _with_given(
            _with_overlooked(ranked) if profile.raises_whole_names else ranked, set(given.values())
        )
        ranked = [
            (probability, match)
            for place, (probability, match) in enumerate(ranked)
            if probability >= _LEAST_PROBABILITY
            or (profile.keeps_unlikely_names and (match.whole or len(match.found) > 1 or not place))
        ]
        nodes = scan.nodes | self.graph.describe(given.values()) if given else scan.nodes
        by_span: dict[tuple[int, int], Mention] = {}
        explained = np.zeros(len(scan.words))
        for probability, match in ranked:
            node = match.name.node
            kind = Mention.KIND_VALUE if self.graph.kind(node) == Kind.TEXT else Mention.KIND_ENTITY
            if (span := (match.first, match.last)) not in by_span:
                by_span[span] = _mention(scan.question, scan.words[match.first], scan.words[match.last], kind)
            mention = by_span[span]
            if len(mention.candidates) < _CANDIDATES_PER_MENTION:
                self._add_candidate(mention, node, nodes[node], probability)
            explained[match.first : match.last + 1] += probability
        spelt = {match.name.node for _, match in ranked}
        unspelt = [
            self._add_candidate(Mention(kind=Mention.KIND_ENTITY), given[key], nodes[given[key]], 1.0)
            if key in given
            else Mention(kind=Mention.KIND_UNKNOWN_NAME, text=key)
            for key in topics
            if given.get(key) not in spelt
        ]
        for date in (mention.span for mention in scan.amounts if mention.kind == Mention.KIND_DATE):
            explained += [date.start <= word.start < date.end for word in scan.words]
        # A word is unknown if its probability of being in a name exceeds what the matches explain by 0.5.
        unknown = np.tanh(name_logits / 2) / 2 > explained
        return [
            *unspelt,
            *by_span.values(),
            *([] if unspelt else self._unknown_names(scan, unknown.tolist())),
            *scan.classes,
            *scan.amounts,
        ]

    def _add_candidate(self, mention: Mention, node: int, described: Node, probability: float) -> Mention:
        node_type = self.graph.type_of(node)
        label = "" if node_type == NO_TYPE else self.graph.types[node_type].label
        mention.candidates.add(id=described.id, name=described.name, type=label, probability=probability)
        return mention

    def _unknown_names(self, scan: Scan, unknown: list[bool]) -> Iterator[Mention]:
        keys = [word.key for word in scan.words]
        for is_unknown, run in groupby(range(len(unknown)), unknown.__getitem__):
            places = [place for place in run if is_unknown and keys[place] not in FUNCTION_WORDS]
            if any(
                self._schema_words.isdisjoint((keys[place], *related_forms(keys[place]))) for place in places
            ):
                yield _mention(
                    scan.question, scan.words[places[0]], scan.words[places[-1]], Mention.KIND_UNKNOWN_NAME
                )


def _overlap(one: Match, other: Match) -> bool:
    return one.first <= other.last and other.first <= one.last


def _with_overlooked(ranked: list[tuple[float, Match]]) -> list[tuple[float, Match]]:
    """Raise whole names that read like plain words, such as "antibiotics", so that the ranker tries them."""
    likely = [match for probability, match in ranked if probability > 0.5]

    namesakes = Counter((match.first, match.last) for _, match in ranked if match.whole)

    def least(match: Match) -> float:
        is_spelt = match.whole and match.spelling <= Spelling.INFLECTED and match.name.form != Form.CODE
        if not is_spelt or any(_overlap(match, other) for other in likely):
            return 0
        return max(_OVERLOOKED / namesakes[match.first, match.last], _OVERLOOKED / 6)

    return sorted(
        ((max(probability, least(match)), match) for probability, match in ranked), key=lambda pair: -pair[0]
    )


def _with_given(ranked: list[tuple[float, Match]], given: set[int]) -> list[tuple[float, Match]]:
    """Put each given topic's best match first, in place of the matches that it overlaps."""
    certain = {match.name.node: match for _, match in reversed(ranked) if match.name.node in given}
    return [(1.0, match) for match in certain.values()] + [
        (probability, match)
        for probability, match in ranked
        if not any(_overlap(match, topic) for topic in certain.values())
    ]
