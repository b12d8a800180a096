"""Brings sources that were staged in format 1 to format 2. No other code knows format 1 of a source."""

import json
import shutil
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from askmesh.home import Manifest
from askmesh.storage.damage import SOURCE_PREFIX, damage_in
from askmesh_ingest.copies import find_copies
from askmesh_ingest.mapping import Mapping, TableMapping, store_corrections, stored_corrections
from askmesh_ingest.readers.partitions import is_part
from askmesh_ingest.readers.staging import uncompressed_name
from askmesh_ingest.staged import (
    ITEM_SEPARATOR,
    SOURCE_FILE,
    Layout,
    Source,
    StagedTable,
    read_source,
    source_paths,
    staged_sources,
)
from askmesh_ingest.withholding import find_secrets

_DELIMITED = {".csv", ".tsv", ".tab", ".psv", ".txt"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_DATABASES = {".sqlite", ".sqlite3", ".db", ".db3"}
# UTF-8 that was read as Windows-1252: a letter with an accent, a quotation mark, € or ™.
_MISREAD = "[ÂÃ][¡-¿‚„…‰Œ“”–—™œ]|â[€‚„]"
_FLOAT_NOISE = r"^0E-\d+$|\.\d*(99999|00000)\d{7}"


def convert_sources(draft: Manifest) -> list[str]:
    """Return a line for each file that should be imported again. The account keeps these lines too."""
    advice = []
    paths = [path for path in source_paths(draft) if draft.format_of(f"{SOURCE_PREFIX}{path}") == 1]
    for path in paths:
        if old := draft.folder(part := f"{SOURCE_PREFIX}{path}"):
            folder = shutil.copytree(old, draft.convert(part), dirs_exist_ok=True)
            try:
                advice += _convert(draft, path, folder)
            except (ValueError, LookupError, TypeError, FileNotFoundError, StopIteration) as error:
                # Format 1 has no checksums, so this is how damage shows.
                raise damage_in(part) from error
    return advice + _settle_copies(draft) if paths else []


def _settle_copies(draft: Manifest) -> list[str]:
    """Rows that two files shared used to count once, so a moved file could be there twice unnoticed."""
    copies = find_copies(staged_sources(draft), [], [])
    for path in copies.replaced:
        del draft.parts[f"{SOURCE_PREFIX}{path}"]
    lines = [f"Took out {path}, an exact copy of {source.path}." for path, source in copies.replaced.items()]
    for one, other in copies.doubtful:
        lines.append(
            f"{one.path} and {other.path} may be one file, and all their rows count. If so, take one out "
            "with `askmesh sources --remove`."
        )
        if one.folder.name not in draft.seals:
            one.notes.append(lines[-1])
            one.save()
    return lines


def _convert(draft: Manifest, path: Path, folder: Path) -> list[str]:
    stored = json.loads((folder / SOURCE_FILE).read_bytes())
    suffix = uncompressed_name(path).suffix.lower()
    for table in stored["tables"]:
        table["is_grid"] = suffix in _DELIMITED | _WORKBOOKS
        table["foreign_keys"] = [
            {"columns": [column], "table": target, "targets": [key] if key else []}
            for column, (target, key) in table.pop("references").items()
        ]
    # An upgrade cannot stop to ask, and a row that is kept is not lost.
    source = read_source(folder, stored | {"doubtful_rows": "keep"})
    losses = _losses(source, suffix) + _ignore_secrets(draft, source)
    advice = [f"Import {path} again: {'; '.join(dict.fromkeys(losses))}."] if losses else []
    source.notes += advice
    source.save()
    return advice


def _losses(source: Source, suffix: str) -> list[str]:
    """What the old readers may have lost of this file. Only the file itself can bring it back."""
    tables = [table for table in source.tables if table.layout == Layout.TABLE]
    losses = []
    if suffix in _WORKBOOKS:
        losses.append(
            "percentages, currencies, headers of several rows and second tables were not read as shown"
        )
    elif suffix in _DATABASES and any(_has_lost_keys(source.folder, table) for table in tables):
        losses.append("foreign keys of several columns, or of binary ids, were not kept")
    elif suffix in _DELIMITED and any(_has_second_header(source.folder, table) for table in tables):
        losses.append("a second row of headings was kept as a record")
    if suffix in _DATABASES and len(tables) < len(source.tables):
        losses.append("a table was read as triples, without its other columns")
    if is_part(Path(source.path)):
        losses.append("it was not joined to the other parts of its table")
    if source.skipped_lines:
        losses.append("good lines may have been skipped with the broken ones")
    for table in source.tables:
        for batch in pq.ParquetFile(source.folder / table.file).iter_batches():
            for heading, cells in zip(table.columns, batch.columns, strict=True):
                if pc.match_substring_regex(cells, _MISREAD).true_count:
                    losses.append("its UTF-8 was read as Windows-1252")
                if "." in heading and pc.match_substring(cells, ITEM_SEPARATOR).true_count:
                    losses.append("the objects in its lists were not kept as rows")
                if suffix == ".parquet" and pc.match_substring_regex(cells, _FLOAT_NOISE).true_count:
                    losses.append("its numbers were not kept as written")
                if table.layout == Layout.RDF and pc.starts_with(cells, "file:///").true_count:
                    losses.append("its relative IRIs were not told from those of other files")
    return losses


def _has_second_header(folder: Path, table: StagedTable) -> bool:
    """A heading that spans columns leaves the next one empty, and their own headings stand below it."""
    return any(not heading and cell for heading, cell in _first_row(folder, table)[1:])


def _has_lost_keys(folder: Path, table: StagedTable) -> bool:
    return len(table.key) > 1 or any(
        heading in table.key and not cell for heading, cell in _first_row(folder, table)
    )


def _first_row(folder: Path, table: StagedTable) -> list[tuple[str, str]]:
    [row] = next(pq.ParquetFile(folder / table.file).iter_batches(1)).to_pylist()
    return list(zip(table.columns, row.values(), strict=True))


def _ignore_secrets(draft: Manifest, source: Source) -> list[str]:
    """An upgrade deletes nothing, so secrets that were stored are ignored, which the user can undo."""
    losses = []
    for table in source.tables:
        secrets = find_secrets(source.folder, table)
        if secrets:
            losses.append(f"its stored copy still holds secrets ({', '.join(secrets)})")
        if secrets and table.layout == Layout.TABLE:
            corrections = stored_corrections(draft)
            entry = corrections.tables.setdefault(table.name, TableMapping())
            entry.ignore = list(dict.fromkeys([*(entry.ignore or ()), *secrets]))
            store_corrections(draft, corrections, Mapping())
    return losses
