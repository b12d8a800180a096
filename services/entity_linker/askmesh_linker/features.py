"""What the topic entity predictor sees of a question and its matches."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from askmesh.encoder import Vectors, shared_encoder, unit
from askmesh.graph.labels import Labels
from askmesh.graph.snapshot import Form, Graph, Ids, Kind, distinct
from askmesh.words import FUNCTION_WORDS, Word
from askmesh_linker.matching import Match, Spelling

WORD_FEATURES = 9
MATCH_FEATURES = 31
RELATIONS_REMEMBERED = 6
_ONE_OF_FOUR = np.eye(4).tolist()


@dataclass(frozen=True)
class Sighting:
    words: Vectors
    word_features: Vectors
    spans: Ids
    match_features: Vectors
    labels: Ids  # For each match: its type's row, then the rows of the relations nearest the question.
    phrases: Vectors  # The table that those rows index.


def sight(
    graph: Graph, labels: Labels, question: str, words: tuple[Word, ...], matches: list[Match]
) -> Sighting:
    vectors = shared_encoder().in_context(question, words)
    nodes = np.array([match.name.node for match in matches], dtype=np.int64)
    spans = np.array([(match.first, match.last) for match in matches], dtype=np.int64).reshape(-1, 2)
    places = np.arange(len(words))
    inside = (spans[:, :1] <= places) & (places <= spans[:, 1:])
    type_rows = np.array(
        [labels.rows.type_row(node_type) for node_type in graph.node_types[nodes].tolist()], int
    )

    groups, owners = graph.groups(nodes)
    relation_rows = 1 + (graph.group_steps[groups] >> 1)
    rows = distinct(np.concatenate([relation_rows, type_rows]))
    # Word by label, since numpy finds the greatest down a column several times sooner than along a row.
    likeness = (labels.phrases.take(rows, axis=0) @ unit(vectors).T).T.copy()
    relation_fit = likeness.take(rows.searchsorted(relation_rows), axis=1) * ~inside.T.take(owners, axis=1)
    relation_fit = relation_fit.max(axis=0, initial=0)
    type_fit = (likeness[:, rows.searchsorted(type_rows)] * ~inside.T).max(axis=0, initial=0)
    order = np.argsort(2 * owners - relation_fit, kind="stable")
    standing = np.arange(len(order)) - owners.searchsorted(owners)
    kept = standing < RELATIONS_REMEMBERED
    remembered = np.zeros((len(nodes), RELATIONS_REMEMBERED), dtype=np.int64)
    fits = np.zeros(remembered.shape)
    remembered[owners[kept], standing[kept]] = relation_rows[order[kept]]
    fits[owners[kept], standing[kept]] = relation_fit[order[kept]]

    schema_fit = likeness.max(axis=1, initial=0)
    whole = np.array([match.whole and match.spelling == Spelling.EXACT for match in matches], dtype=bool)
    word_features = np.column_stack(
        [
            _shapes(question, words),
            schema_fit,
            inside[whole].any(axis=0),
            inside.any(axis=0),
            np.full(len(words), graph.compact),
        ]
    )
    popularity = np.log1p(graph.degrees(nodes)) / 5
    overlaps = (inside.astype(np.float32) @ inside.T.astype(np.float32)) > 0
    widths = inside.sum(axis=1)
    match_features = np.column_stack(
        [
            _spelling_features(matches, word_features[:, 0] + word_features[:, 3] > 0, words),
            graph.kinds[nodes] == int(Kind.TEXT),
            popularity,
            popularity - (overlaps * popularity).max(axis=1, initial=0),
            np.log1p(np.bincount(owners, minlength=len(nodes))) / 3,
            (overlaps & whole & (widths > widths[:, None])).any(axis=1),
            (overlaps & (widths > widths[:, None])).any(axis=1),
            (overlaps & whole).any(axis=1) & ~whole,
            type_fit,
            fits[:, 0],
            fits.mean(axis=1),
            np.full(len(nodes), graph.compact),
        ]
    )
    return Sighting(
        vectors,
        word_features.astype(np.float32),
        spans,
        match_features.astype(np.float32),
        np.column_stack([type_rows, remembered]),
        labels.phrases,
    )


def _shapes(question: str, words: tuple[Word, ...]) -> Vectors:
    typed = [question[word.start : word.end] for word in words]
    # Capitals say nothing in a question that is all capitals, or has none after its first letter.
    cased = not question.isupper() and any(not text.islower() and text[0].isalpha() for text in typed[1:])
    shapes = [
        (
            cased and text[0].isupper(),
            cased and text.isupper(),
            cased,
            text[0].isdigit(),
            word.key in FUNCTION_WORDS,
        )
        for word, text in zip(words, typed, strict=True)
    ]
    return np.array(shapes, dtype=np.float32)


def _spelling_features(
    matches: list[Match], name_like: NDArray[np.bool_], words: tuple[Word, ...]
) -> Vectors:
    rivals = Counter((match.first, match.last) for match in matches)

    def stands_out(place: int) -> bool:
        return 0 < place < len(words) and bool(name_like[place])

    rows = [
        (
            match.whole,
            match.share,
            math.log(match.letters) / 2,
            min(len(match.found), 5) / 3,
            min(match.length - len(match.found), 5) / 3,
            max(match.last - match.first + 1 - len(match.found), 0),
            match.found[0] == 0,
            match.found[-1] == match.length - 1,
            # The question has another name-like word just where this name goes on: a near miss.
            match.found[0] > 0 and stands_out(match.first - 1),
            match.found[-1] < match.length - 1 and stands_out(match.last + 1),
            stands_out(match.first - 1),
            stands_out(match.last + 1),
            math.log(rivals[match.first, match.last]) / 2,
            *_ONE_OF_FOUR[match.spelling],
            *_ONE_OF_FOUR[match.name.form][Form.ALIAS :],
        )
        for match in matches
    ]
    return np.array(rows, dtype=np.float32).reshape(len(matches), 20)
