"""Builds a graph's label cache."""

import numpy as np

from askmesh.english.words import FUNCTION_WORDS, identifier_words, name_key
from askmesh.models.encoder import shared_encoder
from askmesh.models.labels import WORD_GROUPS, LabelRows, Labels
from askmesh.vectors import WIDTH
from askmesh_teach.corpora.generated.phrasebook import Phrasebook


def build_labels(book: Phrasebook) -> Labels:
    graph, with_owners = book.graph, book.graph.profile.labels_need_owners
    phrases: list[str] = []
    groups: list[tuple[list[str], ...]] = [([],) * len(WORD_GROUPS)]
    for number, relation in enumerate(graph.relations):
        phrases.append(f"{relation.owner} {relation.label}" if with_owners else relation.label)
        groups.append(
            (
                _words(relation.label),
                _words(relation.owner),
                book.relation_cues(number),
                *book.pole_cues(number),
            )
        )
    for number, node_type in enumerate(graph.types):
        phrases.append(node_type.label or book.type_noun(number))
        broader = graph.broader_types(number) if graph.profile.trusts_types else []
        owners = [word for other in broader for word in _words(graph.types[other].label)]
        groups.append((_words(phrases[-1]), owners, book.type_cues(number), [], []))

    vocabulary: dict[str, int] = {}
    words = np.zeros((len(groups), sum(WORD_GROUPS)), dtype=np.int32)
    for row, label in zip(words, groups, strict=True):
        for places, group in zip(np.split(row, np.cumsum(WORD_GROUPS[:-1])), label, strict=True):
            kept = group[: len(places)]
            places[: len(kept)] = [vocabulary.setdefault(word, len(vocabulary) + 1) for word in kept]
    encoder, blank = shared_encoder(), np.zeros((1, WIDTH), dtype=np.float32)
    return Labels(
        np.concatenate([blank, encoder.texts(phrases)]),
        words,
        np.concatenate([blank, encoder.texts(list(vocabulary))]),
        LabelRows(len(graph.relations)),
    )


def _words(label: str) -> list[str]:
    words = name_key(identifier_words(label)).split()
    return [word for word in words if word not in FUNCTION_WORDS] or words
