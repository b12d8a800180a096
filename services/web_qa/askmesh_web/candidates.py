"""Pools equal spans from all the windows into candidate answers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from askmesh.answers import answer_key
from askmesh.english.words import split_words
from askmesh.v1.common_pb2 import Evidence
from askmesh_web.reader import Extraction
from askmesh_web.windows import Window

_MOST_CANDIDATES = 24
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")


@dataclass(frozen=True)
class Mention:
    window: Window
    start: int
    end: int
    # The reader's probability, within this window; 0 where the words merely occur.
    probability: float = 0

    @property
    def text(self) -> str:
        return self.window.text[self.start : self.end]

    def evidence(self) -> Evidence:
        return self.window.evidence(self.start, self.end)


def count_sources(mentions: Iterable[Mention]) -> int:
    return len({mention.window.source for mention in mentions})


@dataclass(eq=False)
class Candidate:
    # The best first.
    mentions: list[Mention] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return self.mentions[0].text

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return _keys(self.text)


# Each round of reading pools the earlier rounds' spans again.
_pooling_key = lru_cache(maxsize=1024)(answer_key)


@lru_cache(maxsize=1024)
def _keys(text: str) -> tuple[str, ...]:
    keys = tuple(word.key for word in split_words(text))
    return keys[1:] if keys[1:] and keys[0] in ("the", "a", "an") else keys


def _extracted(extractions: Mapping[Window, Extraction]) -> list[Candidate]:
    pools: dict[str, dict[Window, Mention]] = defaultdict(dict)
    for window, extraction in extractions.items():
        for start, end, probability in extraction.spans:
            pool = pools[_pooling_key(window.text[start:end])]
            if best := pool.get(window):
                start, end, probability = best.start, best.end, best.probability + probability
            pool[window] = Mention(window, start, end, probability)
    candidates = [
        Candidate(sorted(pool.values(), key=lambda each: -each.probability)) for pool in pools.values()
    ]
    candidates.sort(key=lambda candidate: -sum(mention.probability for mention in candidate.mentions))
    return [candidate for candidate in candidates if candidate.keys][:_MOST_CANDIDATES]


def _occurrences(keys: tuple[str, ...], places: Sequence[tuple[Window, int]]) -> Iterator[Mention]:
    for window, first in places:
        words = window.words[first : first + len(keys)]
        if tuple(word.key for word in words) == keys:
            start, end = words[0].start, words[-1].end
            if not (_INSIDE_NUMBER.match(window.text, start) or _INSIDE_NUMBER.match(window.text, end)):
                yield Mention(window, start, end)


def pool(windows: Sequence[Window], extractions: Mapping[Window, Extraction]) -> list[Candidate]:
    """Each candidate with every window that holds its words, read or not: counting is nearly free."""
    candidates = _extracted(extractions)
    places: dict[str, list[tuple[Window, int]]] = {candidate.keys[0]: [] for candidate in candidates}
    for window in windows:
        for place, word in enumerate(window.words):
            if word.key in places:
                places[word.key].append((window, place))
    for candidate in candidates:
        seen = {mention.window for mention in candidate.mentions}
        for mention in _occurrences(candidate.keys, places[candidate.keys[0]]):
            if mention.window not in seen:
                seen.add(mention.window)
                candidate.mentions.append(mention)
    return candidates
