"""How well a window's words match the question's. It is cheap, so it decides what is worth reading."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rapidfuzz.fuzz import ratio

from askmesh.english.sentences import sentence_spans
from askmesh.english.words import Word, fold, split_words
from askmesh.passages import Piece
from askmesh.v1.common_pb2 import Passage
from askmesh_web.answer_types import DATE, NUMBER, expected_types, focus_words
from askmesh_web.reader import looks_like_name
from askmesh_web.terms import FUNCTION_WORDS, content_words, stem, stems
from askmesh_web.windows import Window, make_windows, true_case

_LONGEST_SENTENCE = 500
_LONGEST_RESULT = 350
# Shorter ones are mostly abbreviations, which a text may spell out.
_SHORTEST_NAME = 4
_ALIKE_PERCENT = 75
_PART_OF_A_NAME = re.compile(r"\b(?:[A-Z]\w*|the) $")
_UNIT_ASKED = re.compile(
    r"\bhow \w+|\b(?:what|which) (?:year|date|day|month|kind|type|sort)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    coverage: float


def _are_alike(term: str, other: str) -> bool:
    """A misspelling, or a word of the same root: "Britain" and "British"."""
    return term[:_SHORTEST_NAME] == other[:_SHORTEST_NAME] or ratio(term, other) >= _ALIKE_PERCENT


class Matcher:
    """One question, with its terms weighted by how few of the windows hold them."""

    def __init__(
        self,
        question: str,
        passages: Sequence[Passage],
        are_indexed: bool = False,
        layouts: Sequence[Sequence[Piece]] = (),
    ) -> None:
        self._typed = question
        self.stems = stems(question)
        self.windows = windows = make_windows(passages, self.stems, layouts)
        # Texts with addresses come from a search, best first; others may be in any order.
        self.is_ranked = any(passage.snippet.url for passage in passages)
        are_long = sum(len(window.text) > _LONGEST_RESULT for window in windows) > len(windows) / 2
        self.style = "documents" if are_indexed or are_long else "results" if self.is_ranked else "sentences"
        self.question = true_case(question, windows)
        self.types = expected_types(question)
        self.wants_person = self.types["person"] > 0.4
        self.focus = [stem(word) for word in focus_words(question)[1:]]
        self.words = words = split_words(self.question)
        self.names = {
            stem(word.key)
            for word in words[1:]
            if word.key not in FUNCTION_WORDS and not self.question[word.start].islower()
        }
        every_stem = [stem(word.key) for word in words]
        self._pairs = set(pairwise(every_stem))
        # An answer to "how long" or "what year" need not say "long" or "year".
        terms = stems(_UNIT_ASKED.sub("", question))
        self.holders = {term: sum(term in window.all_stems for window in windows) for term in terms}
        rarity = {term: math.log(2 + len(windows) / (1 + count)) for term, count in self.holders.items()}
        self.weights = {term: weight / sum(rarity.values()) for term, weight in rarity.items()}
        self._sentences: dict[Window, list[Sentence]] = {}
        self._terms: dict[Window, list[tuple[str, Word]]] = {}
        self._namesakes: dict[Window, bool] = {}

    def coverage(self, found: Iterable[str]) -> float:
        present = set(found)
        return sum(weight for term, weight in self.weights.items() if term in present)

    def sentences(self, window: Window) -> list[Sentence]:
        if window not in self._sentences:
            spans = sentence_spans(window.text, _LONGEST_SENTENCE)
            starts = [start for start, _ in spans]
            found = [set(window.title_stems) for _ in spans]
            for term, word in self.terms_in(window):
                found[bisect_right(starts, word.start) - 1].add(term)
            self._sentences[window] = [
                Sentence(*span, self.coverage(terms)) for span, terms in zip(spans, found, strict=True)
            ]
        return self._sentences[window]

    def terms_in(self, window: Window) -> list[tuple[str, Word]]:
        if window not in self._terms:
            pairs = zip(window.word_stems, window.words, strict=True)
            self._terms[window] = [(term, word) for term, word in pairs if term in self.weights]
        return self._terms[window]

    def has_namesake(self, window: Window) -> bool:
        """The question says "Suez Canal", and the window has only some other "Canal"."""
        if window not in self._namesakes:
            self._namesakes[window] = self._find_namesake(window)
        return self._namesakes[window]

    def _find_namesake(self, window: Window) -> bool:
        for (first, first_term), (second, second_term) in pairwise(
            zip(window.words, window.word_stems, strict=True)
        ):
            if first.end + 1 != second.start or {first.key, second.key} & FUNCTION_WORDS:
                continue
            if window.text[first.start].islower() or window.text[second.start].islower():
                continue
            for one, other in self._pairs:
                asked = one if other == second_term else other if one == first_term else None
                if asked in self.weights and asked not in window.all_stems:
                    return True
        return False

    @cached_property
    def unknown_name(self) -> str:
        """A name in the question that no text has in any like spelling, or else ""."""
        words = content_words(self._typed)
        is_capital = {word: word[0].isupper() and not self._typed.startswith(word) for word in words}
        capitals_tell = any(is_capital.values()) and any(map(str.islower, words))
        for word in words:
            term = stem(fold(word))
            if self.holders.get(term, 1) or len(word) < _SHORTEST_NAME or not word.isalpha():
                continue
            if is_capital[word] if capitals_tell else looks_like_name(word):
                others = (other for window in self.windows for other in window.all_stems)
                if not any(_are_alike(term, other) for other in others) and not self._is_first_name(word):
                    return word
        return ""

    def _is_first_name(self, word: str) -> bool:
        """The question says "Ona Quill", and the texts have a "Quill" who is never someone else."""
        surname = next(
            (stem(after.key) for each, after in pairwise(self.words) if each.key == fold(word)), ""
        )
        uses = [
            window.text[: each.start]
            for window in self.windows
            for term, each in self.terms_in(window)
            if term == surname and window.text[each.start].isupper()
        ]
        return bool(uses) and not any(map(_PART_OF_A_NAME.search, uses))

    def sentence_at(self, window: Window, place: int) -> Sentence:
        return next(sentence for sentence in self.sentences(window) if place < sentence.end)

    @cached_property
    def features(self) -> dict[Window, dict[str, float]]:
        novelties = {window: self._novelties(window) for window in self.windows}
        counts = Counter(term for window, terms in novelties.items() if not window.is_copy for term in terms)
        return {window: self._features(window, terms, counts) for window, terms in novelties.items()}

    def _novelties(self, window: Window) -> set[str]:
        """The names and numbers that the question does not have."""
        return {
            term
            for word, term in zip(window.words, window.word_stems, strict=True)
            if not window.text[word.start].islower()
            and term not in self.stems
            and word.key not in FUNCTION_WORDS
        }

    def _features(self, window: Window, novelties: set[str], counts: Counter[str]) -> dict[str, float]:
        terms = window.word_stems
        pairs = self._pairs.intersection(pairwise(terms))
        amount = self.types["count"] + self.types["quantity"]
        named = self.types["person"] + self.types["group"] + self.types["place"]
        numeric = amount + self.types["date"]
        echoes = sum(
            max(counts[term] - 1, 0) * (numeric if term[:1].isdigit() else 1 - numeric) for term in novelties
        )
        return {
            "echoes": math.log1p(echoes),
            "novelties": math.log1p(len(novelties)),
            "is in pieces": sum(map(window.text.count, ("...", "·", ";"))) > 1,
            "rank": math.log(1 + window.rank) * self.is_ranked,
            "is first": (window.rank == 0) * self.is_ranked,
            "coverage": self.coverage(window.all_stems),
            "sentence coverage": max(sentence.coverage for sentence in self.sentences(window)),
            "pairs": len(pairs) / max(len(self._pairs), 1),
            "names missing": len(self.names - window.all_stems) / max(len(self.names), 1),
            "type missing": self.types["date"] * (not DATE.search(window.text))
            + amount * (not NUMBER.search(window.text))
            + named * (sum(term.isalpha() for term in novelties) < 2),
            "length": math.log(len(terms)),
            "asks": "?" in window.text,
        }
