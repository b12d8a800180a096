"""Changes a copy of the document index, and leaves no trace of what it removes."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from sqlite_utils import Database

from askmesh.documents import FILE, PART, SCHEMA, VECTORS, open_index
from askmesh.errors import StorageError
from askmesh.home import Manifest
from askmesh.passages import Entry, write_layout
from askmesh_ingest.documents.vectors import MOST_VECTORS, encoded, needs_vector


class IndexedFile(NamedTuple):
    name: str
    sha256: str
    is_outdated: bool


class Writer:
    """The copy is made when the first change comes."""

    def __init__(self, draft: Manifest) -> None:
        self._draft = draft
        self._before = draft.folder(PART)
        self._copy: Database | None = None
        self._has_removed = self._is_old = False
        # How many more passages may have vectors; None until it is needed.
        self._room: int | None = None
        # By path.
        self.files: dict[str, IndexedFile] = {}
        if self._before:
            current, self._is_old = open_index(self._before)
            with closing(current):
                rows = current.execute("select path, name, sha256, is_outdated from files")
                self.files = {path: IndexedFile(*rest) for path, *rest in rows}

    def _connection(self, is_conversion: bool = False) -> sqlite3.Connection:
        if self._copy is None:
            file = (self._draft.convert if is_conversion else self._draft.create)(PART) / FILE
            is_copied = self._before and not self._is_old and shutil.copyfile(self._before / FILE, file)
            self._copy = Database(file)
            # A copy that fails is thrown away, so it needs no journal.
            self._copy.executescript(
                "pragma journal_mode = memory; pragma synchronous = off; pragma temp_store = memory;"
            )
            if not is_copied:
                self._copy.executescript(SCHEMA)
            self._copy.executescript("create temp table staged as select * from passages where false")
            self._copy.conn.execute("begin")
            if self._before and self._is_old:
                with closing(open_index(self._before)[0]) as old:
                    files = old.execute("select * from files")
                    self._copy.conn.executemany("insert into files values (?, ?, ?, ?, ?)", files)
                    passages = old.execute("select * from passages order by id")
                    while rows := passages.fetchmany(10_000):
                        self._insert(rows)
        connection: sqlite3.Connection = self._copy.conn
        return connection

    def _insert(self, rows: Iterable[tuple[object, ...]]) -> None:
        connection = self._connection()
        connection.executemany("insert into staged values (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        # FTS5 writes its words out after every statement, so one statement adds them all.
        connection.execute("insert into passages select * from staged order by rowid")
        connection.execute("delete from staged")

    def upgrade(self) -> None:
        if self._is_old:
            self._connection(is_conversion=True)

    def remove(self, path: str) -> None:
        if self.files.pop(path, None):
            execute = self._connection().execute
            execute("delete from passages where file = (select id from files where path = ?)", [path])
            execute("delete from files where path = ?", [path])
            self._has_removed, self._room = True, None

    def rename(self, path: str, new_path: str, name: str) -> None:
        self._connection().execute(
            "update files set path = ?, name = ? where path = ?", [new_path, name, path]
        )
        self.files[new_path] = self.files.pop(path)._replace(name=name)

    def replace(self, path: str, name: str, sha256: str, entries: Sequence[Entry]) -> None:
        self.remove(path)
        added = self._connection().execute(
            "insert into files values (null, ?, ?, ?, false)", [path, name, sha256]
        )
        self._insert((None, added.lastrowid, *_columns(entry)) for entry in entries)
        self.files[path] = IndexedFile(name, sha256, False)
        if any(map(needs_vector, entries)):
            self._add_vectors(entries)

    def _add_vectors(self, entries: Sequence[Entry]) -> None:
        """For the passages that were added last."""
        connection = self._connection()
        if self._room is None:
            for statement in VECTORS:
                connection.execute(statement)
            self._room = MOST_VECTORS - connection.execute("select count(*) from vectors").fetchone()[0]
        first = connection.execute("select max(id) from passages").fetchone()[0] - len(entries) + 1
        wanted = [pair for pair in enumerate(entries, first) if needs_vector(pair[1])][: self._room]
        rows = zip((number for number, _ in wanted), encoded([entry for _, entry in wanted]), strict=True)
        connection.executemany("insert into vectors values (?, ?)", rows)
        self._room -= len(wanted)

    def finish(self) -> None:
        if self._copy is None:
            return
        self._copy.conn.commit()
        if not self.files:
            del self._draft.parts[PART]
        elif self._has_removed:
            # FTS5 only marks words as removed until it merges, and SQLite keeps free pages as they were.
            self._copy.executescript(
                "insert into words (words) values ('optimize'); pragma temp_store = default; vacuum;"
            )
        self._copy.close()


def _columns(entry: Entry) -> tuple[object, ...]:
    passage, snippet = entry.passage, entry.passage.snippet
    place = passage.page, passage.line, passage.offset
    return snippet.title, snippet.text, snippet.url or None, *place, write_layout(entry.pieces)


@contextmanager
def writing(draft: Manifest) -> Iterator[Writer]:
    try:
        writer = Writer(draft)
        yield writer
        writer.finish()
    except sqlite3.Error as error:
        raise StorageError(
            f"Cannot write the index in {draft.store.parent} ({error}). "
            "Check the free space and the permissions."
        ) from error


def upgrade_index(draft: Manifest) -> None:
    """Store an index of an earlier release in today's format. The next `index` reads its files again."""
    with writing(draft) as writer:
        writer.upgrade()
