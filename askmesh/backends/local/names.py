"""Looks up the graph's names: whole, by word, by misspelling and by initials.

`askmesh.backends.names` says what each method gives.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from askmesh.backends.elements import Form
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.names import Name
from askmesh.english.words import FUNCTION_WORDS
from askmesh.profiles import Profile

_NAMES_PER_WORD = 8
_NODES_PER_PHRASE = 6
_HOMONYMS = 12
_MANY_NODES = 200_000
_NAMES_WITH_INITIALS = 20_000


class LocalNames:
    def __init__(self, graph: Snapshot, profile: Profile) -> None:
        self._graph = graph
        # Finding a correction reads every word, which is too slow to do for known words among very many.
        self._corrects_known_words = profile.corrects_known_words and len(graph.kinds) <= _MANY_NODES
        self.containing = lru_cache(maxsize=10_000)(self._containing)
        self.corrections = lru_cache(maxsize=10_000)(self._corrections)
        self._words_of_length = lru_cache(maxsize=64)(self._read_words)

    def exact(self, keys: Sequence[str]) -> list[Name]:
        rows = self._graph.select(
            "SELECT names.key, node, form, rank FROM {} AS wanted JOIN names ON rank IN "
            f"(SELECT rank FROM names WHERE key = wanted.value ORDER BY rank LIMIT {_HOMONYMS})",
            keys,
        )
        return [Name(*row) for row in rows]

    def with_initials(self, letters: str) -> Sequence[Name]:
        return self._by_initials.get(letters, ())

    def nodes_called(self, keys: Sequence[str]) -> list[int]:
        return [node for (node,) in self._graph.select("SELECT node FROM names WHERE key IN {}", keys)]

    def nodes_with_phrase(self, phrase: str) -> set[int]:
        rows = self._graph.rows(
            "SELECT node FROM names WHERE rank IN "
            "(SELECT rowid FROM name_words WHERE name_words MATCH ? LIMIT ?)",
            _quoted(phrase),
            _NODES_PER_PHRASE,
        )
        return {node for (node,) in rows}

    def is_called(self, node: int, key: str) -> bool:
        return bool(self._graph.rows("SELECT 1 FROM names WHERE key = ? AND node = ?", key, node))

    def aliases(self) -> list[Name]:
        sql = "SELECT key, node, form, rank FROM names WHERE form IN (?, ?)"
        return [Name(*row) for row in self._graph.rows(sql, Form.ALIAS, Form.CODE)]

    def _containing(self, *words: str) -> list[Name]:
        rows = self._graph.rows(
            "SELECT key, node, form, rank FROM names WHERE rank IN "
            "(SELECT rowid FROM name_words WHERE name_words MATCH ? ORDER BY rowid LIMIT ?)",
            " ".join(map(_quoted, words)),
            _NAMES_PER_WORD,
        )
        return [Name(*row) for row in rows]

    def _corrections(self, word: str) -> list[str]:
        # A number, in digits or in Roman numerals, is never a slip for another.
        if len(word) < 3 or not word.isalpha() or not word.strip("ivx"):
            return []
        if not self._corrects_known_words and self.containing(word):
            return []
        slips = 1 if len(word) < 7 else 2
        found = [
            (distance, other[0] != word[0], other)
            for length in range(max(len(word) - slips, 3), len(word) + slips + 1)
            for other, distance, _ in process.extract(
                word, self._words_of_length(length), scorer=OSA.distance, score_cutoff=slips, limit=8
            )
            if distance
        ]
        return [other for *_, other in sorted(found)[:4]]

    def _read_words(self, length: int) -> list[str]:
        return [word for (word,) in self._graph.rows("SELECT word FROM words WHERE length = ?", length)]

    @cached_property
    def _by_initials(self) -> dict[str, list[Name]]:
        index: dict[str, list[Name]] = {}
        sql = "SELECT key, node, form, rank FROM names WHERE rank < ? AND key LIKE '% %' ORDER BY rank"
        for name in map(Name._make, self._graph.rows(sql, _NAMES_WITH_INITIALS)):
            initials = "".join([word[0] for word in name.key.split() if word not in FUNCTION_WORDS])
            # A long name is also known by its first letters alone, as with "US".
            for short in {initials, initials[:-1]}:
                if len(short) > 1 and len(names := index.setdefault(short, [])) < 2:
                    names.append(name)
        return index


def _quoted(phrase: str) -> str:
    """As a phrase of FTS5's query language."""
    return '"{}"'.format(phrase.replace('"', '""'))
