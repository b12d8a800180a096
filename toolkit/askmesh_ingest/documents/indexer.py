"""Brings the document index up to date with some files and folders."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from askmesh.documents import FILE, PART, SCHEMA
from askmesh.errors import BadInputError, StorageError
from askmesh.home import Home, Manifest
from askmesh.v1.common_pb2 import Passage
from askmesh_ingest.documents.blocks import UnreadableError
from askmesh_ingest.documents.formats import FORMATS, files_in, is_document, read_passages


@dataclass
class Report:
    added: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0
    # One line for each file that could not be read: its name, the cause and the next step.
    skipped: list[str] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)  # In a folder, and of no format that is read.


class _Writer:
    """Changes a copy of the index, which is made when the first change comes."""

    def __init__(self, draft: Manifest) -> None:
        self._draft = draft
        self._copy: Database | None = None
        self.digests: dict[str, str] = {}
        if folder := draft.folder(PART):
            with closing(sqlite3.connect(folder / FILE)) as current:
                self.digests = dict(current.execute("select path, sha256 from files"))

    def _database(self) -> Database:
        if self._copy is None:
            before, file = self._draft.folder(PART), self._draft.create(PART) / FILE
            if before:
                shutil.copyfile(before / FILE, file)
            self._copy = Database(file)
            # A copy that fails is thrown away, so it needs no journal.
            self._copy.executescript(
                "pragma journal_mode = memory; pragma synchronous = off; pragma temp_store = memory;"
            )
            if not before:
                self._copy.executescript(SCHEMA)
            self._copy.executescript("create temp table staged as select * from passages where false")
            self._copy.conn.execute("begin")
        return self._copy

    def remove(self, path: str) -> None:
        execute = self._database().conn.execute
        execute("delete from passages where file = (select id from files where path = ?)", [path])
        execute("delete from files where path = ?", [path])
        self.digests.pop(path, None)

    def replace(self, path: str, digest: str, passages: Iterable[Passage]) -> None:
        self.remove(path)
        connection = self._database().conn
        file = connection.execute("insert into files values (null, ?, ?)", [path, digest]).lastrowid
        connection.executemany(
            "insert into staged values (null, ?, ?, ?, nullif(?, ''), ?, ?, ?)",
            (
                (
                    file,
                    each.snippet.title,
                    each.snippet.text,
                    each.snippet.url,
                    each.page,
                    each.line,
                    each.offset,
                )
                for each in passages
            ),
        )
        # In one statement, since FTS5 writes a segment at the end of each.
        connection.execute("insert into passages select * from staged order by rowid")
        connection.execute("delete from staged")
        self.digests[path] = digest

    def under(self, paths: Sequence[Path]) -> list[str]:
        places = {path.resolve() for path in paths}
        return [name for name in self.digests if not places.isdisjoint([Path(name), *Path(name).parents])]

    def finish(self) -> None:
        if self._copy is not None:
            self._copy.conn.commit()
            self._copy.close()
            if not self.digests:
                del self._draft.parts[PART]


@contextmanager
def _writing(home: Home) -> Iterator[_Writer]:
    try:
        with home.draft() as draft:
            writer = _Writer(draft)
            yield writer
            writer.finish()
    except sqlite3.Error as error:
        raise StorageError(
            f"Cannot write the index in {home.path} ({error}). Check the free space and the permissions."
        ) from error


def _add(writer: _Writer, path: Path, is_named: bool, report: Report) -> None:
    try:
        name = os.fsencode(path.resolve()).decode()
        content = path.read_bytes()
    except UnicodeDecodeError:
        raise UnreadableError("has a name that is not UTF-8. Rename it.") from None
    except OSError as error:
        raise UnreadableError(f"cannot be read ({error.strerror}). Check its permissions.") from None
    digest = hashlib.sha256(content).hexdigest()
    if writer.digests.get(name) == digest:
        report.unchanged += 1
    elif passages := read_passages(path, content):
        writer.replace(name, digest, passages)
        report.added += 1
        report.passages += len(passages)
    elif name in writer.digests:
        writer.remove(name)
        report.removed += 1
    elif is_named:
        raise UnreadableError("holds no text. Check that it is the right file.")


def index_documents(
    home: Home, paths: Sequence[Path], progress: Callable[[list[Path]], Iterable[Path]] = iter
) -> Report:
    """Add new and changed files, and drop those that have left the given folders."""
    if missing := [path for path in paths if not path.exists()]:
        raise BadInputError(f"{missing[0]} does not exist. Check the path.")
    named = set(paths)
    found = dict.fromkeys(file for path in paths for file in (files_in(path) if path.is_dir() else [path]))
    files = [file for file in found if file in named or is_document(file)]
    report = Report(passed_over=sorted(found.keys() - files))
    with _writing(home) as writer:
        for name in writer.under(paths):
            if not Path(name).exists():
                writer.remove(name)
                report.removed += 1
        if not files and not report.removed:
            raise BadInputError(f"{paths[0]} holds no documents. Name a folder with {FORMATS} files.")
        for file in progress(files):
            try:
                _add(writer, file, file in named, report)
            except UnreadableError as error:
                report.skipped.append(f"{file} {error}")
    return report


def forget_documents(home: Home, paths: Sequence[Path]) -> Report:
    """Drop these files, and everything under these folders, from the index."""
    with _writing(home) as writer:
        if unknown := [path for path in paths if not writer.under([path])]:
            raise BadInputError(
                f"{unknown[0]} is not in the index. Name it as it was named to `askmesh index`."
            )
        names = writer.under(paths)
        for name in names:
            writer.remove(name)
    return Report(removed=len(names))
