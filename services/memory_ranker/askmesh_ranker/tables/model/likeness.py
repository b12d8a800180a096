"""How alike a question's words are to the labels of a schema's fields."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from askmesh.english.stems import root, stem
from askmesh.english.words import FUNCTION_WORDS, identifier_words, name_key
from askmesh.models.encoder import shared_encoder
from askmesh.models.signatures import Array
from askmesh.vectors import Vectors, unit
from askmesh_ranker.tables.schema import Field, Schema

_LONGEST_LABEL = 6
_NEARBY = 3
_SMALL_WORDS = FUNCTION_WORDS - {"name", "list", "no", "from", "to", "show"}


class Likeness(NamedTuple):
    """Each is field x word, and takes the best of a field's labels."""

    spelt: Array  # The word is one of the label's.
    similar: Array  # Or it is another form of one, an abbreviation or a slip.
    close: Array  # The cosine with the nearest of the label's words.
    close_to_whole: Array
    in_whole: Array  # The whole label is spelt around the word.
    in_part: Array  # How much of it is, however loosely.
    is_head: Array  # The word is the label's last.
    covered: Array  # How much of the label the whole question spells. It is the same for every word.
    covered_loosely: Array


@lru_cache(maxsize=200_000)
def _spelling(word: str, part: str) -> float:
    if stem(word) == stem(part):
        return 1
    short, long = sorted((word, part), key=len)
    if len(short) < 2 or short in _SMALL_WORDS:
        return 0
    if root(word) == root(part) or (len(short) > 4 and OSA.distance(word, part) == 1):
        return 0.8
    if long.startswith(short) or (len(short) > 3 and short in long) or word[:5] == part[:5]:
        return 0.6 if len(short) > 2 else 0.3
    letters = iter(long)
    is_abbreviation = short[0] == long[0] and len(short) < 6 and all(each in letters for each in short)
    return 0.4 if is_abbreviation and not set("aeiou") & set(short[1:]) else 0


@lru_cache(maxsize=20_000)
def _words(label: str) -> tuple[str, ...]:
    words = name_key(label).split()
    return tuple([word for word in words if word not in _SMALL_WORDS] or words or ["row"])[:_LONGEST_LABEL]


def _labels(field: Field, renamed: Mapping[str, str]) -> list[tuple[str, ...]]:
    if field.id in renamed:
        return [_words(renamed[field.id])]
    heading = identifier_words(field.relation.heading) if field.relation else ""
    return list(dict.fromkeys(map(_words, filter(None, (*field.labels, heading))))) or [_words("")]


class LabelIndex:
    def __init__(self, schema: Schema, renamed: Mapping[str, str] = {}) -> None:
        by_field = [_labels(field, renamed) for field in schema.fields.values()]
        labels = [label for each in by_field for label in each]
        vocabulary = {word: row for row, word in enumerate(dict.fromkeys(w for each in labels for w in each))}
        self._lengths = np.array([len(label) for label in labels])
        # Padded with a row that is like nothing.
        self._parts = np.full((len(labels), self._lengths.max()), len(vocabulary))
        for row, label in zip(self._parts, labels, strict=True):
            row[: len(label)] = [vocabulary[word] for word in label]
        self._firsts = np.cumsum([0, *map(len, by_field[:-1])])
        vectors = np.array([shared_encoder().word(word) for word in vocabulary])
        self._word_vectors = np.concatenate([vectors, vectors[:1] * 0])
        self._label_vectors = unit(self._word_vectors[self._parts].sum(1))
        self.vectors: Vectors = self._label_vectors[self._firsts]
        # Only words that share a first or a last letter are compared.
        self._by_letter: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for word, place in vocabulary.items():
            for key in (word[0], "-" + word[-1]):
                self._by_letter[key].append((place, word))

    def likeness(self, words: Sequence[str], vectors: Vectors) -> Likeness:
        spelling = np.zeros((len(self._word_vectors), len(words)), np.float32)
        for column, word in enumerate(words):
            for key in (word[:1], "-" + word[-1:]):
                for row, part in self._by_letter.get(key, ()):
                    spelling[row, column] = _spelling(word, part)
        is_content = np.array([word not in _SMALL_WORDS for word in words], np.float32)
        similar, close = spelling[self._parts], (self._word_vectors @ vectors.T * is_content)[self._parts]
        loose, lengths = np.maximum(similar, (close - 0.3).clip(0) / 0.7), self._lengths[:, None]
        spelt, heads = similar == 1, similar[np.arange(len(similar)), self._lengths - 1]
        each_label = (
            spelt.any(1),
            similar.max(1),
            close.max(1),
            self._label_vectors @ vectors.T * is_content,
            (_nearby(spelt).sum(1) == lengths) & spelt.any(1),
            _nearby(loose).sum(1) / lengths * loose.max(1),
            heads,
            spelt.any(2).sum(1, keepdims=True) / lengths + 0 * heads,
            loose.max(2).sum(1, keepdims=True) / lengths + 0 * heads,
        )
        return Likeness(*np.maximum.reduceat(np.array(each_label, np.float32), self._firsts, axis=1))


def _nearby(by_word: Array) -> Array:
    """For each word, the best among it and those near it."""
    best = by_word.copy()
    for shift in range(1, _NEARBY + 1):
        np.maximum(best[..., shift:], by_word[..., :-shift], out=best[..., shift:])
        np.maximum(best[..., :-shift], by_word[..., shift:], out=best[..., :-shift])
    return best
