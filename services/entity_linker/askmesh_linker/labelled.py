"""Finds the labels of classes and definitions in a question."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from askmesh.english.name_forms import related_forms
from askmesh.english.words import FUNCTION_WORDS, Word, name_key
from askmesh.v1.common_pb2 import Mention, Span

_PROBABILITY = 0.999  # Only a topic that the caller gives has probability 1.


class Labelled(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def label(self) -> str: ...

    @property
    def synonyms(self) -> tuple[str, ...]: ...


def mention_at(question: str, start: int, end: int, kind: Mention.Kind.ValueType) -> Mention:
    return Mention(span=Span(start=start, end=end), text=question[start:end], kind=kind)


class LabelFinder:
    def __init__(self, labelled: Iterable[Labelled], kind: Mention.Kind.ValueType) -> None:
        self._kind = kind
        self._by_key = {name_key(name): each for each in labelled for name in (each.label, *each.synonyms)}
        self._last_words = {key.rpartition(" ")[2] for key in self._by_key}
        self._most_words = max((key.count(" ") + 1 for key in self._by_key), default=0)

    def mentions(self, question: str, words: Sequence[Word]) -> Iterator[Mention]:
        """The longest label that ends at each word. Only that word may be inflected."""
        keys = [word.key for word in words]
        for last, key in enumerate(keys):
            endings = [key] if key in FUNCTION_WORDS else [key, *related_forms(key)]
            if self._last_words.isdisjoint(endings):
                continue
            for first in range(max(last - self._most_words + 1, 0), last + (key not in FUNCTION_WORDS)):
                phrases = (" ".join([*keys[first:last], ending]) for ending in endings)
                if found := next(filter(None, map(self._by_key.get, phrases)), None):
                    mention = mention_at(question, words[first].start, words[last].end, self._kind)
                    mention.candidates.add(id=found.id, name=found.label, probability=_PROBABILITY)
                    yield mention
                    break
