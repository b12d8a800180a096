"""SQLite databases, with the keys that they declare."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa

from askmesh.backends.quoting import sql_name
from askmesh.english.words import identifier_words
from askmesh.errors import BadInputError
from askmesh_ingest.readers.records import (
    BATCH_ROWS,
    id_text,
    names_an_id,
    note_names,
    stage_batches,
    text_array,
)
from askmesh_ingest.readers.staging import Staging
from askmesh_ingest.staged import ForeignKey, Layout

_TRIPLE_HEADINGS = [["object", "predicate", "subject"], ["object", "relation", "subject"], ["o", "p", "s"]]


@dataclass
class _Declared:
    name: str
    columns: list[str]
    key: list[str]
    foreign_keys: list[ForeignKey]


def read_sqlite(staging: Staging) -> None:
    with _opened(staging) as connection:
        _Reader(staging, connection).read()


@contextmanager
def _opened(staging: Staging) -> Iterator[sqlite3.Connection]:
    """Open the database as last committed, without writing to its folder.

    To read a database in WAL mode, SQLite makes a log and an index beside it, unless both are there.
    """
    path = staging.path.resolve()
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    with path.open("rb") as file:
        is_in_wal_mode = file.read(20)[18:] == b"\2\2"
    changed_at = path.stat().st_mtime_ns
    takes_locks = not is_in_wal_mode or (log.exists() and index.exists())
    with ExitStack() as stack:
        if takes_locks:
            address = f"{path.as_uri()}?mode=ro"
        elif log.exists():  # A backup, or what a crash left. The log holds the latest rows.
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=staging.source.folder)))
            shutil.copyfile(log, scratch / log.name)
            address = shutil.copyfile(path, scratch / path.name).resolve().as_uri()
        else:
            address = f"{path.as_uri()}?immutable=1"
        connection = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        connection.execute("BEGIN")  # All tables are read as they were at one moment.
        yield connection
    if not takes_locks and path.stat().st_mtime_ns != changed_at:
        raise BadInputError(f"{staging.path} was changed while it was read. Import it again.")


def _spelt(name: str, declared: list[str]) -> str:
    """The name as it was declared, since a reference may give it in another case."""
    return next((each for each in declared if each.lower() == name.lower()), name)


class _Reader:
    def __init__(self, staging: Staging, connection: sqlite3.Connection) -> None:
        self.staging = staging
        self.run = connection.execute
        connection.text_factory = self._decode
        self.has_invalid_text = False
        self.binary: list[str] = []
        self.uncomputable: list[str] = []

    def _decode(self, text: bytes) -> str:
        try:
            return text.decode()
        except UnicodeDecodeError:  # SQLite stores whatever bytes a program gives it as text.
            self.has_invalid_text = True
            return text.decode("cp1252", "replace")

    def read(self) -> None:
        listed = "SELECT name, type FROM pragma_table_list WHERE name NOT GLOB 'sqlite_*' ORDER BY name"
        kinds = dict(self.run(listed).fetchall())
        tables = {name: self._declared(name) for name, kind in kinds.items() if kind == "table"}
        for table in tables.values():
            table.foreign_keys = self._foreign_keys(table.name, tables)
        references = [key for table in tables.values() for key in table.foreign_keys]
        miscoded = []
        for table in tables.values():
            targets = [column for key in references if key.table == table.name for column in key.targets]
            referring = [column for key in table.foreign_keys for column in key.columns]
            self.has_invalid_text = False
            self._stage(table, {*table.key, *targets, *referring})
            if self.has_invalid_text:
                miscoded.append(table.name)
        derived = [name for name, kind in kinds.items() if kind in ("view", "virtual")]
        note_names(self.staging, "views and virtual tables were left out", derived)
        note_names(self.staging, "binary data was left out", self.binary)
        note_names(
            self.staging, "columns that only their program can compute were left out", self.uncomputable
        )
        note_names(self.staging, "text that is not UTF-8 was read as Windows-1252 in", miscoded)

    def _declared(self, name: str) -> _Declared:
        columns = self.run("SELECT name, pk FROM pragma_table_xinfo(?)", [name]).fetchall()
        key = [column for column, place in sorted(columns, key=itemgetter(1)) if place]
        return _Declared(name, [column for column, _ in columns], key, [])

    def _foreign_keys(self, name: str, tables: dict[str, _Declared]) -> list[ForeignKey]:
        # SQLite numbers the foreign keys from the last that was declared.
        listed = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
        keys = []
        for (_, target), group in groupby(self.run(listed, [name]).fetchall(), itemgetter(0, 1)):
            *_, columns, targets = zip(*group, strict=True)
            target = _spelt(target, list(tables))
            theirs = tables[target].columns if target in tables else []
            key = ForeignKey(list(columns), target, [_spelt(column, theirs) for column in targets if column])
            if key not in keys:
                keys.append(key)
        return keys

    def _stage(self, table: _Declared, keys: set[str]) -> None:
        rows = f"FROM {sql_name(table.name)} NOT INDEXED"  # An index would give them in its own order.
        columns = [column for column in table.columns if self._is_computable(table.name, column)]
        tests = ", ".join(f"max(typeof({sql_name(column)}) = 'blob')" for column in columns)
        selected, binary_ids = {}, set()
        for column, has_blobs in zip(columns, self.run(f"SELECT {tests} {rows}").fetchone(), strict=True):
            sql = sql_name(column)
            if has_blobs and (column in keys or names_an_id(column)):
                binary_ids.add(column)
            elif has_blobs:
                self.binary.append(f"{table.name}.{column}")
                sql = f"iif(typeof({sql}) = 'blob', NULL, {sql})"
                if not self.run(f"SELECT 1 {rows} WHERE {sql} IS NOT NULL").fetchone():
                    continue
            selected[column] = sql
        if not selected:
            return

        def batches() -> Iterator[list[pa.Array]]:
            cursor = self.run(f"SELECT {', '.join(selected.values())} {rows}")
            while batch := cursor.fetchmany(BATCH_ROWS):
                yield [
                    text_array(_with_ids(cells) if column in binary_ids else cells)
                    for column, cells in zip(selected, zip(*batch, strict=True), strict=True)
                ]

        are_triples = sorted(map(identifier_words, selected)) in _TRIPLE_HEADINGS and not table.foreign_keys
        staged = stage_batches(self.staging, table.name, list(selected), batches(), are_triples)
        if staged.layout == Layout.TABLE:
            staged.key, staged.foreign_keys = table.key, table.foreign_keys
            if not staged.rows:  # It was declared, so it can be asked about, and the count is 0.
                self.staging.source.tables.append(staged)

    def _is_computable(self, table: str, column: str) -> bool:
        """A generated column may call a function that only the database's own program has."""
        try:
            self.run(f"SELECT {sql_name(column)} FROM {sql_name(table)} NOT INDEXED LIMIT 0")
        except sqlite3.OperationalError as error:
            if "function" not in str(error):
                raise
            self.uncomputable.append(f"{table}.{column}")
            return False
        return True


def _with_ids(cells: tuple[object, ...]) -> list[object]:
    return [id_text(cell) if isinstance(cell, bytes) else cell for cell in cells]
