"""Looks up the graph's names: whole, by word, by misspelling and by initials.

`askmesh.backends.names` says what each method gives.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from askmesh.backends.elements import Form
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.local.vocabulary import Vocabulary, search_phrase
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
        self._vocabulary = Vocabulary(graph.rows)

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
            search_phrase(phrase),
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
            " ".join(map(search_phrase, words)),
            _NAMES_PER_WORD,
        )
        return [Name(*row) for row in rows]

    def _corrections(self, word: str) -> list[str]:
        if not self._corrects_known_words and self.containing(word):
            return []
        return self._vocabulary.corrections(word)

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
