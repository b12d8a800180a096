"""A question's words, and what their capitals and quotes say about them."""

import re
from collections.abc import Iterator

from askmesh.english.words import FUNCTION_WORDS, split_words
from askmesh_linker.tables.literals import quoted_spans

_LONGER_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)+|\d+(?:-\d+){2,}")


class Question:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = split_words(text)
        self.keys = [word.key for word in self.words]
        quoted, has_case = quoted_spans(text), not text.isupper()
        self._marks = [
            any(start <= word.start < end for start, end in quoted) or (has_case and self._has_capital(place))
            for place, word in enumerate(self.words)
        ]
        self._are_plain = [
            key in FUNCTION_WORDS
            or not key
            or (key == "us" and self.keys[place - 1] != "the" and not self._marks[place])
            for place, key in enumerate(self.keys)
        ]
        self.content = [place for place, is_plain in enumerate(self._are_plain) if not is_plain]
        self._numbers = [match.span() for match in _LONGER_NUMBER.finditer(text)]

    def _has_capital(self, place: int) -> bool:
        """One that the start of a sentence does not explain."""
        typed = self.typed(place, place)
        is_first = not place or self.text[self.words[place - 1].end : self.words[place].start].strip() in (
            "?",
            ".",
            "!",
        )
        return typed[1:] != typed[1:].lower() or (typed[0].isupper() and not is_first)

    def typed(self, first: int, last: int) -> str:
        return self.text[self.words[first].start : self.words[last].end]

    def is_marked(self, first: int, last: int) -> bool:
        """Whether one of these words is quoted or has a capital."""
        return any(self._marks[first : last + 1])

    def can_name(self, first: int, last: int) -> bool:
        """False for unmarked words such as "in" or "a", and for a piece of "1.5" or "10:30"."""
        ends = self.words[first].start, self.words[last].end
        if any(start < each < end for start, end in self._numbers for each in ends):
            return False
        return not all(self._are_plain[first : last + 1]) or self.is_marked(first, last)

    def content_spans(self, most: int) -> Iterator[tuple[int, int]]:
        """The runs of so many words at most that neither start nor end with a word such as "of"."""
        for index, first in enumerate(self.content):
            for last in self.content[index : index + most]:
                if last - first < most:
                    yield first, last
