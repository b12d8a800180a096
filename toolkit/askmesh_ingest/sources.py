"""Changes what a draft of the data folder is made from, and compiles its graph again."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from askmesh.errors import BadInputError, StorageError
from askmesh.home import Manifest
from askmesh_ingest.account import Account, graph_folder, stored_account
from askmesh_ingest.compiler import compile_graph
from askmesh_ingest.documents.formats import is_document
from askmesh_ingest.listing import listed
from askmesh_ingest.mapping import Mapping, read_mapping, store_corrections
from askmesh_ingest.readers.formats import find_files, read_file
from askmesh_ingest.readers.staging import Options, Progress, Staging, no_progress
from askmesh_ingest.staged import PART_PREFIX, Source, source_names, staged_sources

_FOR_DOCUMENTS = " Add documents with `askmesh index`."
_NO_ROOM = (OSError, MemoryError, sqlite3.OperationalError, duckdb.IOException, duckdb.OutOfMemoryException)


def add_sources(
    draft: Manifest,
    paths: Iterable[Path],
    options: Options | None = None,
    progress: Progress = no_progress,
    mapping: Path | None = None,
) -> Account:
    """Import files and folders. A file that was imported before replaces its earlier facts."""
    found = [(path, *find_files(path)) for path in paths]
    passed_over = [file for _, _, others in found for file in others]
    notes = []
    with _writing(draft):
        if mapping:
            _correct(draft, mapping)
        for path, files, _ in found:
            staged = [_stage(draft, file, options or Options(), progress) for file in files]
            if path.is_dir() and all(map(_is_prose, staged)):
                raise BadInputError(f"{path} holds text, but no tables or facts.{_FOR_DOCUMENTS}")
            if not any(each.source.tables for each in staged):
                raise BadInputError(f"{path} holds no records or facts. Check that it is the right one.")
            passed_over += [each.path for each in staged if not each.source.tables]
        account = compile_graph(draft, progress, has_new_corrections=bool(mapping))
    if passed_over:
        advice = _FOR_DOCUMENTS if any(map(is_document, passed_over)) else ""
        notes.append(f"Not imported: {listed(passed_over)}.{advice}")
    account.notes += notes
    return account


def remove_sources(draft: Manifest, names: Iterable[str], progress: Progress = no_progress) -> Account | None:
    """Take out sources by name, path or folder. There is no account if none is left."""
    sources = staged_sources(draft)
    for name in names:
        matches = [
            source
            for source, shown in zip(sources, source_names(sources), strict=True)
            if name == shown or (name and Path(source.path).is_relative_to(Path(name).resolve()))
        ]
        if not matches:
            raise BadInputError(f'"{name}" has not been imported. `askmesh sources` lists what has.')
        for source in matches:
            draft.parts.pop(PART_PREFIX + source.path, None)
    if not any(source.tables for source in staged_sources(draft)):
        draft.parts.pop("graph", None)
        return None
    with _writing(draft):
        return compile_graph(draft, progress)


def apply_mapping(draft: Manifest, mapping: Path, progress: Progress = no_progress) -> Account:
    graph_folder(draft)
    with _writing(draft):
        _correct(draft, mapping)
        return compile_graph(draft, progress, has_new_corrections=True)


def _is_prose(staging: Staging) -> bool:
    return staging.suffix == ".txt" and [len(table.columns) for table in staging.source.tables] == [1]


def _correct(draft: Manifest, mapping: Path) -> None:
    current = stored_account(draft).mapping if draft.folder("graph") else Mapping()
    store_corrections(draft, read_mapping(mapping), current)


def _stage(draft: Manifest, file: Path, options: Options, progress: Progress) -> Staging:
    path = str(file.resolve())
    source = Source(path, draft.create(PART_PREFIX + path))
    source.day_first, source.decimal_comma = options.day_first, options.decimal_comma
    staging = Staging(file, source, options, progress)
    read_file(staging)
    if source.skipped_lines:
        source.notes.append(f"Broken lines skipped in {file.name}: {source.skipped_lines:,}.")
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
