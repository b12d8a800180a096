"""The document index: passages in SQLite, searched with FTS5."""

import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path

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
from (select rowid, rank from words where words match ? order by rank limit ?) found
join passages on passages.id = found.rowid join files on files.id = passages.file
order by found.rank
"""


class DocumentIndex:
    """One immutable version of the index."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._local = threading.local()

    def search(self, words: Iterable[str], limit: int) -> list[Passage]:
        """The passages that hold any of the words, best first."""
        # In quotes, nothing is an operator.
        query = " OR ".join('"{}"'.format(word.replace('"', " ").replace("\0", " ")) for word in words)
        try:
            rows = self._connection().execute(_SEARCH, (query, limit)).fetchall() if query else []
        except sqlite3.DatabaseError as error:
            raise StorageError(
                f"Cannot read the index in {self.folder} ({error}). Restore it, or index into another --home."
            ) from error
        return [
            Passage(snippet=Snippet(text=text, title=title, url=url), page=page, line=line, offset=offset)
            for text, title, url, page, line, offset in rows
        ]

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            address = f"{(self.folder / FILE).resolve().as_uri()}?mode=ro&immutable=1"
            self._local.connection = sqlite3.connect(address, uri=True)
        connection: sqlite3.Connection = self._local.connection
        return connection
