"""What the topic entity predictor sees of a question and its matches."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from askmesh.backends.elements import Form, Kind
from askmesh.backends.graph import Graph
from askmesh.backends.ids import Ids, distinct
from askmesh.english.words import FUNCTION_WORDS, Word
from askmesh.models.labels import Labels
from askmesh.vectors import Vectors, unit
from askmesh_linker.matching import Match, Spelling

WORD_FEATURES = 9
MATCH_FEATURES = 31
RELATIONS_REMEMBERED = 6
_ONE_OF_FOUR = np.eye(4).tolist()


@dataclass(frozen=True)
class Features:
    words: Vectors
    word_features: Vectors
    spans: Ids
    match_features: Vectors
    labels: Ids  # For each match: its type's row, then the rows of the relations nearest the question.
    phrases: Vectors  # The table that those rows index.


def extract_features(
    graph: Graph,
    labels: Labels,
    question: str,
    words: tuple[Word, ...],
    matches: list[Match],
    encoded: Callable[[], Vectors],
) -> Features:
    """`encoded` waits for the words' vectors, so it is called after all that does not need them."""
    nodes = np.array([match.name.node for match in matches], dtype=np.int64)
    spans = np.array([(match.first, match.last) for match in matches], dtype=np.int64).reshape(-1, 2)
    places = np.arange(len(words))
    inside = (spans[:, :1] <= places) & (places <= spans[:, 1:])
    whole = np.array([match.whole and match.spelling == Spelling.EXACT for match in matches], dtype=bool)
    schema = _Surroundings(graph, labels, nodes, inside)
    shapes, is_closed = _shapes(question, words), not graph.profile.is_open_domain
    coverage = [inside[whole].any(axis=0), inside.any(axis=0), np.full(len(words), is_closed)]
    popularity = np.log1p(graph.degrees(nodes)) / 5
    overlaps = (inside.astype(np.float32) @ inside.T.astype(np.float32)) > 0
    widths = inside.sum(axis=1)
    wider = overlaps & (widths > widths[:, None])
    standing = np.column_stack(
        [
            _spelling_features(matches, shapes[:, 0] + shapes[:, 3] > 0, words),
            [graph.kind(match.name.node) == Kind.TEXT for match in matches],
            popularity,
            popularity - (overlaps * popularity).max(axis=1, initial=0),
            np.log1p(schema.step_counts) / 3,
            (wider & whole).any(axis=1),
            wider.any(axis=1),
            (overlaps & whole).any(axis=1) & ~whole,
        ]
    )

    vectors = encoded()
    word_fit, match_fit, rows = schema.fit(vectors)
    return Features(
        vectors,
        np.column_stack([shapes, word_fit, *coverage]).astype(np.float32),
        spans,
        np.column_stack([standing, *match_fit, np.full(len(nodes), is_closed)]).astype(np.float32),
        rows,
        labels.phrases,
    )


class _Surroundings:
    """Each match's type and relations, to be compared with the question's other words."""

    def __init__(self, graph: Graph, labels: Labels, nodes: Ids, inside: NDArray[np.bool_]) -> None:
        steps, self._owners = graph.steps_of_each(nodes)
        self.step_counts = np.bincount(self._owners, minlength=len(nodes))
        self._type_rows = np.array(
            [labels.rows.type_row(graph.type_of(node)) for node in nodes.tolist()], int
        )
        self._relation_rows = labels.rows.relation_row(steps)
        # The types, one for each match, follow the relations.
        every_row = np.concatenate([self._relation_rows, self._type_rows])
        rows = distinct(every_row)
        self._phrases, self._places = labels.phrases.take(rows, axis=0), rows.searchsorted(every_row)
        self._outside = ~inside.T.take(np.concatenate([self._owners, np.arange(len(nodes))]), axis=1)
        ranks = np.arange(len(steps)) - self._owners.searchsorted(self._owners)
        self._kept = np.flatnonzero(ranks < RELATIONS_REMEMBERED)
        self._cells = self._owners[self._kept], ranks[self._kept]

    def fit(self, vectors: Vectors) -> tuple[Vectors, list[Vectors], Ids]:
        """How near each word is to any label; how near each match's labels are; and the nearest of them."""
        # Word by label, since numpy finds the greatest down a column several times sooner than along a row.
        likeness = (self._phrases @ unit(vectors).T).T.copy()
        fit = (likeness.take(self._places, axis=1) * self._outside).max(axis=0, initial=0)
        relation_fit, type_fit = fit[: len(self._owners)], fit[len(self._owners) :]
        nearest = (2 * self._owners - relation_fit).argsort(kind="stable")[self._kept]
        remembered = np.zeros((len(type_fit), RELATIONS_REMEMBERED), dtype=np.int64)
        fits = np.zeros(remembered.shape)
        remembered[self._cells], fits[self._cells] = self._relation_rows[nearest], relation_fit[nearest]
        match_fit = [type_fit, fits[:, 0], fits.sum(axis=1) / RELATIONS_REMEMBERED]
        return likeness.max(axis=1, initial=0), match_fit, np.column_stack([self._type_rows, remembered])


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
    return np.array(shapes, dtype=np.float32).reshape(len(words), 5)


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
