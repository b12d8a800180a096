"""Looks up the graph's names: whole, by word, by misspelling and by initials."""

from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from askmesh.backends.local.snapshot import Graph
from askmesh.english.words import FUNCTION_WORDS

_NAMES_PER_WORD = 8
_HOMONYMS = 12
_MANY_NODES = 200_000
_NAMES_WITH_INITIALS = 20_000
# Endings that make a plural, a people or a creed, and what the name may end in instead.
_INFLECTIONS = {
    "ies": ("y",),
    "es": ("",),
    "s": ("", "ism"),
    "ist": ("ism",),
    "ists": ("ism",),
    "ic": ("", "ia"),
    "ians": ("", "a", "e", "y"),
    "y": ("ies",),
    "ian": ("", "a", "e", "y"),
    "ans": ("a", "e", "o", "", "ia"),
    "an": ("a", "e", "o", "", "any"),
    "ese": ("", "a"),
    "ish": ("", "en", "ey", "and", "land", "ain"),
    "i": ("",),
    "": ("s", "ism"),
}
# Peoples and short forms that no ending leads from.
_OTHER_WORDS = {
    "american": ("usa", "us", "america"),
    "belgian": ("belgium",),
    "british": ("uk", "britain", "united kingdom"),
    "britain": ("uk", "united kingdom"),
    "danish": ("denmark",),
    "dutch": ("netherlands", "holland"),
    "english": ("england",),
    "finnish": ("finland",),
    "french": ("france",),
    "greek": ("greece",),
    "irish": ("ireland",),
    "norwegian": ("norway",),
    "portuguese": ("portugal",),
    "scottish": ("scotland",),
    "spanish": ("spain",),
    "swiss": ("switzerland",),
    "thai": ("thailand",),
    "welsh": ("wales",),
    "uk": ("united kingdom",),
    "us": ("usa", "united states"),
    "usa": ("us", "united states"),
    "america": ("usa", "us", "united states"),
    "united states": ("usa", "us"),
    "united kingdom": ("uk",),
}


class Name(NamedTuple):
    key: str
    node: int
    form: int
    rank: int  # 0 for the best-connected node's name.


@lru_cache(maxsize=10_000)
def inflections(word: str) -> list[str]:
    if not word.replace(" ", "").isalpha():
        return []
    last = word.rpartition(" ")[2]
    return [*_OTHER_WORDS.get(word, ())] + [
        word[: len(word) - len(ending)] + other
        for ending, others in _INFLECTIONS.items()
        if word.endswith(ending) and len(last) - len(ending) >= 3
        for other in others
    ]


class NameIndex:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.containing = lru_cache(maxsize=10_000)(self._containing)
        self.corrections = lru_cache(maxsize=10_000)(self._corrections)
        self._words_of_length = lru_cache(maxsize=64)(self._read_words)

    def exact(self, keys: list[str]) -> list[Name]:
        rows = self._graph.select(
            "SELECT names.key, node, form, rank FROM {} AS wanted JOIN names ON rank IN "
            f"(SELECT rank FROM names WHERE key = wanted.value ORDER BY rank LIMIT {_HOMONYMS})",
            keys,
        )
        return [Name(*row) for row in rows]

    def _containing(self, *words: str) -> list[Name]:
        """The best-connected names that hold all these words."""
        rows = self._graph.rows(
            "SELECT key, node, form, rank FROM names WHERE rank IN "
            "(SELECT rowid FROM name_words WHERE name_words MATCH ? ORDER BY rowid LIMIT ?)",
            " ".join('"{}"'.format(word.replace('"', '""')) for word in words),
            _NAMES_PER_WORD,
        )
        return [Name(*row) for row in rows]

    def _corrections(self, word: str) -> list[str]:
        """The words of names that `word` may be a slip for. A number is never a slip for another."""
        if len(word) < 3 or not word.isalpha() or not word.strip("ivx"):
            return []
        # Among very many names, a known word is taken as written: the search below reads them all.
        if self.containing(word) and (not self._graph.compact or len(self._graph.kinds) > _MANY_NODES):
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
    def by_initials(self) -> dict[str, list[Name]]:
        index: dict[str, list[Name]] = {}
        sql = "SELECT key, node, form, rank FROM names WHERE rank < ? AND key LIKE '% %' ORDER BY rank"
        for name in map(Name._make, self._graph.rows(sql, _NAMES_WITH_INITIALS)):
            initials = "".join([word[0] for word in name.key.split() if word not in FUNCTION_WORDS])
            # A long name is also known by its first letters alone, as with "US".
            for short in {initials, initials[:-1]}:
                if len(short) > 1 and len(names := index.setdefault(short, [])) < 2:
                    names.append(name)
        return index
