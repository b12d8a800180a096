"""The one SQLite file that holds feedback and reviews. It lies outside the snapshots."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from askmesh.errors import StorageError
from askmesh.settings import Settings
from askmesh.storage.files import OWNER_ONLY_FILE, make_private_folder
from askmesh.storage.formats import check_format

FORMAT_VERSION = 1
_SCHEMA = Path(__file__).with_name("schema.sql")


@dataclass(frozen=True)
class ReviewStore:
    file: Path

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.review_file or settings.home / "review.sqlite")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. Looking at a store that nobody has written to creates no file."""
        with self._transaction(self.file if self.file.exists() else ":memory:", "BEGIN") as database:
            yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes are on disk when it ends, or none is."""
        with self._transaction(self.file, "BEGIN IMMEDIATE") as database:
            yield database

    @contextmanager
    def _transaction(self, place: Path | str, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            if place == self.file and not self.file.exists():
                make_private_folder(self.file.parent)
                # SQLite would let everyone read it. Its journal gets the file's permissions.
                self.file.touch(OWNER_ONLY_FILE)
            with closing(sqlite3.connect(place, isolation_level=None)) as database:
                database.row_factory = sqlite3.Row
                # With no write-ahead log, the store stays one file that can be copied.
                database.execute("PRAGMA synchronous = EXTRA")
                self._prepare(database)
                database.execute(begin)
                yield database
                database.commit()
        except (sqlite3.DatabaseError, OSError) as error:
            raise StorageError(
                f"Cannot use {self.file} ({error}). "
                "Check its permissions, the free space and what else has it open, or restore it."
            ) from error

    def _prepare(self, database: sqlite3.Connection) -> None:
        version = database.execute("PRAGMA user_version").fetchone()[0]
        check_format(self.file, version, FORMAT_VERSION)
        # Another process may be creating it too, which is why the schema says IF NOT EXISTS.
        if not version:
            database.executescript(
                f"BEGIN IMMEDIATE; {_SCHEMA.read_text()} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
