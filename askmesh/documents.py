"""The document index: passages in SQLite, searched with FTS5."""

import sqlite3
import threading
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askmesh.errors import StorageError
from askmesh.passages import Entry, read_layout
from askmesh.storage.index_migration import migrate
from askmesh.v1.common_pb2 import Passage, Snippet

if TYPE_CHECKING:
    from askmesh.vectors import Vectors

PART = "documents"
FILE = "documents.sqlite"
SCHEMA = """
pragma user_version = 2;
-- Replies give a file's name, and never its path. An outdated file is read again even if it has not changed.
create table files (id integer primary key, path text unique, name text, sha256 text, is_outdated integer);
create table passages (
    id integer primary key, file integer references files, title text, text text, url text,
    page integer, line integer, offset integer, layout text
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
# Made when the first vector is added. Each is a unit vector, in int8 and of any length.
VECTORS = (
    "create table if not exists vectors (id integer primary key, vector blob)",
    "create trigger if not exists vector_removed after delete on passages begin"
    " delete from vectors where id = old.id; end",
)
_ENTRY = "select passages.id, text, title, coalesce(url, name), page, line, offset, layout"
_SEARCH = f"""
{_ENTRY}, -score
from (select rowid, bm25(words) score from words where words match ? {{}} order by score, rowid limit ?) found
join passages on passages.id = found.rowid join files on files.id = passages.file
order by score, found.rowid
"""
# The plus makes it a filter. Without one, SQLite starts the search again for each of these rows.
_AMONG = "and +rowid in (select rowid from words where words match ?)"
_COUNT = "select count(*) from words where words match ?"
# Scoring a passage costs many times more than finding it.
_MOST_SCORED = 10_000
_PAIRED_WORDS = 3
_AROUND = f"""
{_ENTRY} from passages join files on files.id = passages.file
where passages.id between ?1 - ?2 and ?1 + ?2
    and (file, line) = (select file, line from passages where id = ?1)
order by passages.id
"""
_BY_ID = f"{_ENTRY} from passages join files on files.id = passages.file where passages.id = ?"
_SPREAD = f"""
{_ENTRY} from passages join files on files.id = passages.file
where passages.id % (1 + (select count(*) from passages) / ?) = 0 order by passages.id
"""
_FILES = "select path, (select count(*) from passages where file = files.id) from files order by path"


def open_index(folder: Path) -> tuple[sqlite3.Connection, bool]:
    """A read-only connection that shows today's format, and whether the file itself is in an older one."""
    connection = sqlite3.connect(f"{(folder / FILE).resolve().as_uri()}?mode=ro&immutable=1", uri=True)
    return connection, migrate(connection)


def _phrase(word: str) -> str:
    """In quotes, nothing is an operator."""
    return '"{}"'.format(word.replace('"', " ").replace("\0", " "))


class DocumentIndex:
    """One immutable version of the index."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._local = threading.local()

    def search(self, words: Iterable[str], limit: int) -> list[Entry]:
        """The passages that hold any of the words, best first."""
        phrases = list(map(_phrase, words))
        if not phrases:
            return []
        query = " OR ".join(phrases)
        if telling := self._telling(phrases):
            found = self._entries(_SEARCH.format(_AMONG), query, telling, limit)
            if len(found) == limit:
                return found
        return self._entries(_SEARCH.format(""), query, limit)

    def _telling(self, phrases: list[str]) -> str:
        """Where too many passages match, a query for those with a rare phrase or two of the next rarest."""
        counts = {phrase: self._rows(_COUNT, phrase)[0][0] for phrase in phrases}
        by_rarity = sorted(counts, key=counts.__getitem__)
        rare = sum(total <= _MOST_SCORED for total in accumulate(sorted(counts.values())))
        if rare == len(counts):
            return ""
        pairs = combinations(by_rarity[rare:][:_PAIRED_WORDS], 2)
        return " OR ".join([*by_rarity[:rare], *map(" AND ".join, pairs)])

    def count(self, word: str) -> int:
        """How many passages hold it, in any inflection."""
        count: int = self._rows(_COUNT, _phrase(word))[0][0]
        return count

    @cached_property
    def size(self) -> int:
        size: int = self._rows("select count(*) from main.passages")[0][0]
        return size

    @cached_property
    def _vectors(self) -> tuple[dict[int, int], "Vectors"]:
        """The row of each passage that has a vector, and the rows."""
        import numpy as np

        from askmesh.vectors import WIDTH, unit

        has_any = self._rows("select 1 from sqlite_master where name = 'vectors'")
        stored = dict(self._rows("select id, vector from vectors")) if has_any else {}
        rows = np.frombuffer(b"".join(stored.values()), np.int8).reshape(-1, WIDTH)
        return {number: row for row, number in enumerate(stored)}, unit(rows.astype(np.float32))

    @property
    def has_vectors(self) -> bool:
        return bool(self._vectors[0])

    def vector(self, entry: Entry) -> "Vectors | None":
        rows, vectors = self._vectors
        return vectors[rows[entry.id]] if entry.id in rows else None

    def nearest(self, vector: "Vectors", limit: int) -> list[Entry]:
        """The passages that are nearest in meaning, among those that have vectors."""
        rows, vectors = self._vectors
        numbers = list(rows)
        best = (-(vectors @ vector)).argsort()[:limit]
        return [entry for row in best for entry in self._entries(_BY_ID, numbers[row])]

    def around(self, entry: Entry, reach: int) -> list[Entry]:
        """The passage and up to so many on each side of it in its document, in order."""
        return self._entries(_AROUND, entry.id, reach)

    def spread(self, about: int) -> list[Passage]:
        """All the passages, or where there are more than so many, an even sample."""
        return [entry.passage for entry in self._entries(_SPREAD, about)]

    def files(self) -> list[tuple[str, int]]:
        """Each file's path and its number of passages, by path."""
        return self._rows(_FILES)

    def _entries(self, sql: str, *parameters: str | int) -> list[Entry]:
        return [
            Entry(
                Passage(
                    snippet=Snippet(text=text, title=title, url=url), page=page, line=line, offset=offset
                ),
                read_layout(layout),
                number,
                *score,
            )
            for number, text, title, url, page, line, offset, layout, *score in self._rows(sql, *parameters)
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
            self._local.connection, _ = open_index(self.folder)
        connection: sqlite3.Connection = self._local.connection
        return connection
