"""The words of an index of names or values, which its table `words(length, word)` lists."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

_LONGEST_ENDING = 6


class Vocabulary:
    def __init__(self, rows: Callable[..., list[Any]]) -> None:
        self._rows = rows
        self._of_length = lru_cache(maxsize=64)(self._read)

    def corrections(self, word: str) -> list[str]:
        # A number, in digits or in Roman numerals, is never a slip for another.
        if len(word) < 3 or not word.isalpha() or not word.strip("ivx"):
            return []
        slips = 1 if len(word) < 7 else 2
        found = [
            (distance, other[0] != word[0], other)
            for length in range(max(len(word) - slips, 3), len(word) + slips + 1)
            for other, distance, _ in process.extract(
                word, self._of_length(length), scorer=OSA.distance, score_cutoff=slips, limit=8
            )
            if distance
        ]
        return [other for *_, other in sorted(found)[:4]]

    def starting(self, prefix: str) -> list[str]:
        lengths = tuple(range(len(prefix), len(prefix) + _LONGEST_ENDING + 1))
        sql = f"SELECT word FROM words WHERE length IN {lengths} AND word BETWEEN ? AND ? LIMIT 200"
        return [word for (word,) in self._rows(sql, prefix, prefix + "\U0010ffff")]

    def _read(self, length: int) -> list[str]:
        return [word for (word,) in self._rows("SELECT word FROM words WHERE length = ?", length)]


def search_phrase(phrase: str) -> str:
    """As a phrase of FTS5's query language."""
    return '"{}"'.format(phrase.replace('"', '""'))
