"""A question beside the passages that were found for it, by its words and by its meaning."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from askmesh.documents import DocumentIndex
from askmesh.english.words import fold, identifier_words
from askmesh.models.encoder import shared_encoder
from askmesh.passages import HEADING_JOINT, Entry
from askmesh.vectors import Vectors
from askmesh_web.inquiry import RELEVANCE
from askmesh_web.network import shared_network
from askmesh_web.terms import FUNCTION_WORDS, stem

_BY_WORDS = 60
_BY_MEANING = 20
# Of a passage's likeness in meaning, beside its share of the best keyword score.
_MEANING_WEIGHT = 3
_TITLE_CHARACTERS = 120
_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W_]+(?:['’][^\W_]+)?")
_COMPOUND = re.compile(r"[^\W_]+(?:[._/-][^\W_]+)+")
# These say what kind of answer is wanted, and not what it is about.
_FRAME = re.compile(
    r"(?i)\b(?:(?:steps|ways?|procedure) (?=to|for)|(?:wants?|need|like|possible|able|have) (?=to\b)"
    r"|(?<=the )(?:use|function|purpose|meaning|value) (?=of\b)|how (?:long|often|big)"
    r"|(?<=are the )(?:two|three|four|five|six|different|various)\b"
    r"|(?:please|explain|tell|means?|myself|cannot|can['’]?t|won['’]?t|don['’]?t)\b)"
)
_DEED = re.compile(r"(?i)^who (\w+)|^(?:when|where) .* (\w+)\W*$")
_SHORTENED = {"max": "maximum", "min": "minimum"}


def _keys(text: str) -> list[str]:
    keys: list[str] = []
    for word in _WORD.findall(text):
        # A setting's name is its words: "keepAlive" is "keep alive".
        is_camel = word.isalpha() and not (word[1:].islower() or word.isupper())
        keys += identifier_words(word).split() if is_camel else [word if "." in word else fold(word)]
    return [_SHORTENED.get(key, key) for key in keys if key not in FUNCTION_WORDS]


@lru_cache(maxsize=4096)
def terms_of(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _keys(text)))


def heading_of(entry: Entry) -> str:
    return entry.passage.snippet.title.rpartition(HEADING_JOINT)[2]


def context_of(entry: Entry) -> str:
    """The headings above a passage, and the folders and file that it is in."""
    snippet = entry.passage.snippet
    return f"{PurePath(snippet.url).with_suffix('') if entry.id else ''} {snippet.title}"


class Query:
    def __init__(self, question: str, index: DocumentIndex | None, others: Sequence[Entry] = ()) -> None:
        """`others` are passages from outside the index."""
        self.question = question
        self.index = index
        subject = _FRAME.sub(" ", question)
        self._keys = {stem(key): key for key in _keys(subject)}
        self.terms = terms_of(subject)
        words = [word for word in _WORD.findall(subject) if fold(word) not in FUNCTION_WORDS]
        self._words = list(dict.fromkeys([*words, *_COMPOUND.findall(subject), *self._keys.values()]))
        self._others = others
        self._relevance: dict[str, float] = {}
        self._meanings: dict[Entry, float] = {}

    @cached_property
    def holders(self) -> dict[str, int]:
        """For each term, how many passages have it."""
        counts = {}
        for term, key in self._keys.items():
            counts[term] = sum(term in terms_of(each.passage.snippet.text) for each in self._others)
            counts[term] += self.index.count(key) if self.index else 0
        # The index does not split the name of a setting, or know the names of folders.
        found = (terms_of(f"{context_of(each)} {each.passage.snippet.text}") for each in self._by_words)
        unsplit = {term for terms in found for term in terms} if 0 in counts.values() else set()
        return {term: count or int(term in unsplit) for term, count in counts.items()}

    @cached_property
    def weights(self) -> dict[str, float]:
        """Each term's share of the question. Rare ones have more."""
        size = len(self._others) + (self.index.size if self.index else 0)
        rarity = {term: math.log(2 + size / (1 + count)) for term, count in self.holders.items()}
        return {term: weight / sum(rarity.values()) for term, weight in rarity.items()}

    def coverage(self, *texts: str) -> float:
        found = {term for text in texts for term in terms_of(text)}
        return sum(weight for term, weight in self.weights.items() if term in found)

    def share_asked(self, text: str) -> float:
        """How many of a text's terms the question has, as a share."""
        terms = set(terms_of(text))
        return len(terms.intersection(self.terms)) / len(terms) if terms else 0

    def pairs_in(self, text: str) -> float:
        """The share of the question's pairs of terms that the text has in the same order."""
        pairs = set(pairwise(self.terms))
        return len(pairs.intersection(pairwise(terms_of(text)))) / max(len(pairs), 1)

    def likeness(self, terms: Iterable[str], text: str) -> dict[str, float]:
        """For each of these terms, how near in meaning the text's nearest word is, from 0 to 1."""
        encoder = shared_encoder()
        known = [encoder.word(key) for key in dict.fromkeys(_keys(text)) if encoder.knows(key)]
        return {
            term: max(float((np.array(known) @ encoder.word(key)).max()), 0)
            if known and encoder.knows(key := self._keys[term]) and key.isalpha()
            else 0
            for term in terms
        }

    def gaps(self, *texts: str) -> dict[str, float]:
        """Features of the question's terms that these texts lack."""
        found = {term for text in texts for term in terms_of(text)}
        near = self.likeness([term for term in self.weights if term not in found], " ".join(texts))
        # Words that have nothing to do with each other are still about 0.4 alike.
        far = {term: min((1 - likeness) / 0.6, 1) for term, likeness in near.items()}
        return {
            "missing": sum(self.weights[term] * distance for term, distance in far.items()),
            "words missing": sum(far.values()),
            "farthest": max(far.values(), default=0),
            "unheard of": max((far[term] for term in far if not self.holders[term]), default=0),
            "name missing": not self._names.isdisjoint(far),
        }

    def lacks_deed(self, text: str) -> float:
        """For "Who designed it?" or "When did it close?", how far the text's words are from that verb."""
        deed = (match := _DEED.search(self.question)) and stem((match[1] or match[2]).lower())
        if deed not in self.weights or deed in terms_of(text):
            return 0
        return 1 - self.likeness([deed], text)[deed]

    @cached_property
    def _names(self) -> set[str]:
        """The terms that are written as a name or a code."""
        words = _WORD.findall(self.question)
        capitals_tell = any(map(str.islower, words))
        starts = {words[0] if words else "", *re.findall(r"[.?!] +(\w+)", self.question)}
        named = (word for word in words if word not in starts and capitals_tell and not word.islower())
        return {term for word in named for term in terms_of(word)}

    @cached_property
    def _by_words(self) -> list[Entry]:
        return self.index.search(self._words, _BY_WORDS) if self.index else []

    @cached_property
    def _vector(self) -> Vectors:
        vector: Vectors = shared_encoder().texts([self.question])[0]
        return vector

    def meaning(self, entry: Entry) -> float:
        """How alike the passage and the question are in meaning. Only some passages have stored vectors."""
        if entry not in self._meanings:
            vector = self.index.vector(entry) if self.index else None
            vector = shared_encoder().texts([entry.gist])[0] if vector is None else vector
            self._meanings[entry] = float(vector @ self._vector)
        return self._meanings[entry]

    def keywords(self, entry: Entry) -> float:
        """Its keyword score, as a share of the best."""
        if entry.id and self._by_words:
            return entry.score / self._by_words[0].score
        return self.coverage(entry.passage.snippet.title, entry.passage.snippet.text)

    @cached_property
    def entries(self) -> list[Entry]:
        """The likeliest first."""
        found = {entry.id: entry for entry in self._by_words}
        stored: dict[int, float] = {}
        if self.index and self.index.has_vectors:
            found = {entry.id: entry for entry in self.index.nearest(self._vector, _BY_MEANING)} | found
            vectors = ((number, self.index.vector(entry)) for number, entry in found.items())
            stored = {number: float(each @ self._vector) for number, each in vectors if each is not None}
        # One without a vector is taken to be as near as those that the same words found.
        usual = np.mean([stored[each.id] for each in self._by_words[:10] if each.id in stored] or [0])
        return sorted(
            [*found.values(), *self._others],
            key=lambda entry: -self.keywords(entry) - _MEANING_WEIGHT * stored.get(entry.id, usual),
        )

    def relevance(self, quoted: Sequence[tuple[Entry, str]]) -> list[float]:
        """The cross-encoder's score for some words of each passage, under its headings."""
        texts = [
            f"{entry.passage.snippet.title[-_TITLE_CHARACTERS:]}: {' '.join(words.split())}"
            for entry, words in quoted
        ]
        new = [text for text in dict.fromkeys(texts) if text not in self._relevance]
        for text, (_, score) in zip(new, shared_network(RELEVANCE).run(self.question, new), strict=True):
            self._relevance[text] = score.item()
        return [self._relevance[text] for text in texts]
