"""Changes what a draft of the data folder is made from, and compiles its graph again."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from askmesh.errors import BadInputError, StorageError
from askmesh.home import Manifest
from askmesh.storage.damage import SOURCE_PREFIX
from askmesh_ingest.account import Account, graph_folder, stored_account
from askmesh_ingest.compiler import compile_graph
from askmesh_ingest.copies import find_copies
from askmesh_ingest.documents.formats import is_document
from askmesh_ingest.listing import listed
from askmesh_ingest.mapping import Mapping, read_mapping, store_corrections, stored_corrections
from askmesh_ingest.readers.formats import NoFilesError, find_files, read_file
from askmesh_ingest.readers.staging import Options, Progress, Staging, no_progress
from askmesh_ingest.staged import Source, file_names, source_paths, staged_sources
from askmesh_ingest.withholding import withhold_secrets

_FOR_DOCUMENTS = " Add documents with `askmesh index`."
_NO_ROOM = (OSError, MemoryError, sqlite3.OperationalError, duckdb.IOException, duckdb.OutOfMemoryException)


def add_sources(
    draft: Manifest,
    paths: Iterable[Path],
    options: Options | None = None,
    progress: Progress = no_progress,
    mapping: Path | None = None,
) -> Account:
    """Import files and folders. Each replaces whatever was imported from it before."""
    options, found = options or Options(), [(path, *_find_files(draft, path)) for path in paths]
    passed_over = [file for _, _, others in found for file in others]
    new: dict[Path, Staging] = {}  # By the real path, since a file may be named twice.
    with _writing(draft):
        ignored = _correct(draft, mapping) if mapping else []
        notes = _drop_earlier_versions(draft, found)
        for path, files, _ in (each for each in found if each[1]):
            for file in files:
                if file.resolve() not in new:
                    new[file.resolve()] = _stage(draft, path, file, options, progress)
            staged = [new[file.resolve()] for file in files]
            if path.is_dir() and all(map(_is_prose, staged)):
                raise BadInputError(f"{path} holds text, but no tables or facts.{_FOR_DOCUMENTS}")
            if not any(each.source.tables for each in staged):
                raise BadInputError(f"{path} holds no records or facts. Check that it is the right one.")
            passed_over += [each.path for each in staged if not each.source.tables]
        named = [path.resolve() for path, _, _ in found]
        notes += _drop_copies(draft, [each.source for each in new.values()], named, options)
        account = _compile(draft, progress, has_new_corrections=bool(mapping)) or Account.empty()
    if passed_over:
        advice = _FOR_DOCUMENTS if any(map(is_document, passed_over)) else ""
        notes.append(f"Not imported: {listed(passed_over)}.{advice}")
    account.notes += notes + _no_longer_ignored(ignored, account)
    return account


def remove_sources(draft: Manifest, names: Iterable[str], progress: Progress = no_progress) -> Account | None:
    """Take out sources by name, path or folder. There is no account if none is left."""
    paths = source_paths(draft)
    for name in names:
        places = {Path(name).resolve(), Path(name).parent.resolve() / Path(name).name} if name else set()
        matches = [
            path
            for path, shown in zip(paths, file_names(paths), strict=True)
            if name == shown or not places.isdisjoint([path, *path.parents])
        ]
        if not matches:
            raise BadInputError(f'"{name}" has not been imported. `askmesh sources` lists what has.')
        _drop(draft, matches)
    with _writing(draft):
        return _compile(draft, progress)


def apply_mapping(draft: Manifest, mapping: Path, progress: Progress = no_progress) -> Account:
    graph_folder(draft)
    with _writing(draft):
        ignored = _correct(draft, mapping)
        account = compile_graph(draft, progress, has_new_corrections=True)
    account.notes += _no_longer_ignored(ignored, account)
    return account


def _find_files(draft: Manifest, path: Path) -> tuple[list[Path], list[Path]]:
    """A folder with no data is an error, unless its files have left it since it was imported."""
    try:
        return find_files(path)
    except NoFilesError:
        if not any(each.is_relative_to(path.resolve()) for each in source_paths(draft)):
            raise
        return [], []


def _compile(draft: Manifest, progress: Progress, has_new_corrections: bool = False) -> Account | None:
    if not any(source.tables for source in staged_sources(draft)):
        draft.parts.pop("graph", None)
        return None
    return compile_graph(draft, progress, has_new_corrections)


def _drop(draft: Manifest, paths: Iterable[Path | str]) -> None:
    for path in paths:
        draft.parts.pop(f"{SOURCE_PREFIX}{path}", None)


def _drop_earlier_versions(draft: Manifest, found: list[tuple[Path, list[Path], list[Path]]]) -> list[str]:
    """Take out the files that are to be read again, and those that have left a named folder."""
    again = {file.resolve() for _, files, _ in found for file in files}
    _drop(draft, [path for path in source_paths(draft) if path.resolve() in again])
    notes = []
    for folder in (path for path, _, _ in found if path.is_dir()):
        inside = (path for path in source_paths(draft) if path.is_relative_to(folder.resolve()))
        if departed := [path for path in inside if not path.exists()]:
            _drop(draft, departed)
            notes.append(f"Removed, as they have left {folder.resolve().name}: {listed(departed)}.")
    return notes


def _drop_copies(draft: Manifest, new: list[Source], named: list[Path], options: Options) -> list[str]:
    if options.copies == "keep":
        return []
    paths = {source.path for source in new}
    copies = find_copies(new, [each for each in staged_sources(draft) if each.path not in paths], named)
    if copies.doubtful and not options.copies:
        old, source = copies.doubtful[0]
        raise BadInputError(
            f"{source.path} may be a copy of {old.path}, and both would count. If it takes that file's "
            "place, import it with --copies replace. If both are records, use --copies keep."
        )
    dropped = copies.replaced | {old.path: source for old, source in copies.doubtful}
    _drop(draft, dropped)
    earlier = [Path(path) for path in dropped if path not in paths]
    return [f"Earlier copies that were replaced: {listed(earlier)}."] * bool(earlier) + [
        f"{path} was not imported, as it is a copy of {source.path}. --copies keep counts both."
        for path, source in dropped.items()
        if path in paths
    ]


def _is_prose(staging: Staging) -> bool:
    return staging.suffix == ".txt" and [len(table.columns) for table in staging.source.tables] == [1]


def _correct(draft: Manifest, mapping: Path) -> list[tuple[str, str]]:
    """Store the new corrections, and return the tables and columns that the old ones ignored."""
    current = stored_account(draft).mapping if draft.folder("graph") else Mapping()
    was_corrected = any(entry.ignore for entry in stored_corrections(draft).tables.values())
    store_corrections(draft, read_mapping(mapping), current)
    ignored = ((name, heading) for name, entry in current.tables.items() for heading in entry.ignore or ())
    return list(ignored) if was_corrected else []


def _no_longer_ignored(ignored: list[tuple[str, str]], account: Account) -> list[str]:
    tables = account.mapping.tables
    return [
        f"{name}.{heading} is no longer ignored, since this mapping replaces the one before."
        for name, heading in ignored
        if name in tables and f"{name}.{heading}" in account.mapping.relations
    ]


def _stage(draft: Manifest, named: Path, file: Path, options: Options, progress: Progress) -> Staging:
    # A link in a folder goes by its place there, so that it leaves with that folder.
    path = str(named.resolve() / file.relative_to(named))
    source = Source(path, draft.create(SOURCE_PREFIX + path))
    source.day_first, source.decimal_comma = options.day_first, options.decimal_comma
    staging = Staging(file, source, options, progress)
    read_file(staging)
    if not options.keep_secrets:
        withhold_secrets(source)
    if source.skipped_lines:
        lines = ", ".join(f"line {line}" for line in staging.first_skipped)
        lines += " and more" if source.skipped_lines > len(staging.first_skipped) else ""
        source.notes.append(f"Broken lines skipped in {file.name}: {source.skipped_lines:,} ({lines}).")
    source.save()
    return staging


@contextmanager
def _writing(draft: Manifest) -> Iterator[None]:
    try:
        yield
    except _NO_ROOM as error:
        if (
            isinstance(error, OSError)
            and error.filename
            and not Path(error.filename).is_relative_to(draft.store)
        ):
            raise
        reason = str(error).partition("\n")[0]
        raise StorageError(
            f"Cannot build the graph in {draft.store.parent} ({reason}). Nothing was changed. "
            "Free some disk space or memory, and try again."
        ) from error
