"""Looks up the texts, keys and codes of tables. `askmesh.backends.values` says what each method gives.

values.sqlite
    texts(rank PRIMARY KEY, key indexed, place, text)   fewest words first; text is NULL if it equals key
    text_words                                          FTS5 over the keys that are not just a number
    words(length, word)                                 every word of those keys
    short_forms(word, rank)

`place` counts the columns of all the tables in `catalog.json`, from 0.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from askmesh.backends.local.catalog import row_relation
from askmesh.backends.local.sqlite_file import SqliteFile
from askmesh.backends.local.vocabulary import Vocabulary, search_phrase
from askmesh.backends.values import Value
from askmesh.catalog.tables import VALUES_FILE, StoredTables

_VALUES_PER_WORD = 48
_SELECT = "SELECT key, place, coalesce(text, key) FROM texts WHERE"


class LocalValues:
    def __init__(self, folder: Path, stored: StoredTables) -> None:
        self._file = SqliteFile(folder / VALUES_FILE)
        # In a series, a column may belong both to the rows and to what they name.
        self._relations = [
            dict.fromkeys([row_relation(table, column), column.relation])
            for table in stored.tables
            for column in table.columns
        ]
        vocabulary = Vocabulary(self._file.rows)
        self.corrections, self.words_starting = vocabulary.corrections, vocabulary.starting
        self.containing = lru_cache(maxsize=5000)(self._containing)

    def exact(self, keys: Sequence[str]) -> list[Value]:
        return self._values(self._file.select(f"{_SELECT} key IN {{}}", keys))

    def shortened_to(self, word: str) -> list[Value]:
        return self._ranked("SELECT rank FROM short_forms WHERE word = ? ORDER BY rank", word)

    def _containing(self, *words: str) -> list[Value]:
        sql = "SELECT rowid FROM text_words WHERE text_words MATCH ? ORDER BY rowid"
        return self._ranked(sql, " ".join(map(search_phrase, words)))

    def _ranked(self, ranks: str, parameter: str) -> list[Value]:
        return self._values(
            self._file.rows(f"{_SELECT} rank IN ({ranks} LIMIT {_VALUES_PER_WORD})", parameter)
        )

    def _values(self, rows: list[Any]) -> list[Value]:
        return [
            Value(key, relation, text) for key, place, text in rows for relation in self._relations[place]
        ]
