"""The document index: passages in SQLite, searched with FTS5."""

import sqlite3
import threading
from collections.abc import Iterable
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any

from askmesh.errors import StorageError
from askmesh.v1.common_pb2 import Passage, Snippet

PART = "documents"
FILE = "documents.sqlite"
SCHEMA = """
create table files (id integer primary key, path text unique, sha256 text);
create table passages (
    id integer primary key, file integer references files, title text, text text, url text,
    page integer, line integer, offset integer
);
create index passages_by_file on passages (file);
create virtual table words using fts5 (
    title, text, content=passages, content_rowid=id, tokenize='porter unicode61 remove_diacritics 2'
);
create trigger passage_added after insert on passages begin
    insert into words (rowid, title, text) values (new.id, new.title, new.text);
end;
create trigger passage_removed after delete on passages begin
    insert into words (words, rowid, title, text) values ('delete', old.id, old.title, old.text);
end;
"""
_SEARCH = """
select text, title, coalesce(url, path), page, line, offset
from (select rowid, bm25(words) score from words where words match ? {} order by score, rowid limit ?) found
join passages on passages.id = found.rowid join files on files.id = passages.file
order by score, found.rowid
"""
# The plus makes it a filter. Without one, SQLite starts the search again for each of these rows.
_AMONG = "and +rowid in (select rowid from words where words match ?)"
_COUNT = "select count(*) from words where words match ?"
# Scoring a passage costs many times more than finding it.
_MOST_SCORED = 10_000
_PAIRED_WORDS = 3
_SPREAD = """
select text, title, coalesce(url, path), page, line, offset
from passages join files on files.id = passages.file
where passages.id % (1 + (select count(*) from passages) / ?) = 0 order by passages.id
"""
_FILES = "select path, (select count(*) from passages where file = files.id) from files order by path"


class DocumentIndex:
    """One immutable version of the index."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._local = threading.local()

    def search(self, words: Iterable[str], limit: int) -> list[Passage]:
        """The passages that hold any of the words, best first."""
        # In quotes, nothing is an operator.
        phrases = ['"{}"'.format(word.replace('"', " ").replace("\0", " ")) for word in words]
        if not phrases:
            return []
        query = " OR ".join(phrases)
        if telling := self._telling(phrases):
            found = self._passages(_SEARCH.format(_AMONG), query, telling, limit)
            if len(found) == limit:
                return found
        return self._passages(_SEARCH.format(""), query, limit)

    def _telling(self, phrases: list[str]) -> str:
        """Where too many passages match, a query for those with a rare phrase or two of the next rarest."""
        counts = {phrase: self._rows(_COUNT, phrase)[0][0] for phrase in phrases}
        by_rarity = sorted(counts, key=counts.__getitem__)
        rare = sum(total <= _MOST_SCORED for total in accumulate(sorted(counts.values())))
        if rare == len(counts):
            return ""
        pairs = combinations(by_rarity[rare:][:_PAIRED_WORDS], 2)
        return " OR ".join([*by_rarity[:rare], *map(" AND ".join, pairs)])

    def spread(self, about: int) -> list[Passage]:
        """All the passages, or where there are more than so many, an even sample."""
        return self._passages(_SPREAD, about)

    def files(self) -> list[tuple[str, int]]:
        """Each file's path and its number of passages, by path."""
        return self._rows(_FILES)

    def _passages(self, sql: str, *parameters: str | int) -> list[Passage]:
        return [
            Passage(snippet=Snippet(text=text, title=title, url=url), page=page, line=line, offset=offset)
            for text, title, url, page, line, offset in self._rows(sql, *parameters)
        ]

    def _rows(self, sql: str, *parameters: str | int) -> list[Any]:
        try:
            return self._connection().execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise StorageError(
                f"Cannot read the index in {self.folder} ({error}). Restore it, or index into another --home."
            ) from error

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            address = f"{(self.folder / FILE).resolve().as_uri()}?mode=ro&immutable=1"
            self._local.connection = sqlite3.connect(address, uri=True)
        connection: sqlite3.Connection = self._local.connection
        return connection
