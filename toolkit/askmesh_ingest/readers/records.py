"""What the formats with typed values share: SQLite, Parquet and JSON."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq

from askmesh.english.words import identifier_words
from askmesh_ingest.readers.grid import stage_records
from askmesh_ingest.readers.staging import Staging
from askmesh_ingest.staged import Layout, StagedTable

BATCH_ROWS = 20_000
_LISTED = 12
_UUID_BYTES = 16


def cell_text(value: object) -> str:
    match value:
        case str():
            return value
        case None | bytes():
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if value != value else repr(value).removesuffix(".0")
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)


def names_an_id(heading: str) -> bool:
    return bool(re.search(r"\b(id|uuid|guid)s?$", identifier_words(heading)))


def id_text(value: bytes) -> str:
    """A binary id as text, in which form a reference can meet it."""
    return str(UUID(bytes=value)) if len(value) == _UUID_BYTES else value.hex()


def note_names(staging: Staging, remark: str, names: Iterable[str]) -> None:
    """Tell the user of these columns or members, if there are any."""
    if distinct := list(dict.fromkeys(names)):
        more = f" and {len(distinct) - _LISTED:,} more" if len(distinct) > _LISTED else ""
        staging.source.notes.append(f"{staging.path.name}: {remark}: {', '.join(distinct[:_LISTED])}{more}.")


def stage_batches(
    staging: Staging, name: str, headings: list[str], batches: Iterable[list[pa.Array]], may_be_triples: bool
) -> StagedTable:
    """Stage columns of text as a table, or as triples where that is allowed and the headings say so."""
    if not may_be_triples and staging.options.layout != Layout.TRIPLES:
        return staging.add_columns(name, Layout.TABLE, headings, batches)
    rows = (row for batch in batches for row in zip(*(cells.to_pylist() for cells in batch), strict=True))
    return stage_records(staging, name, headings, rows)


def append_column(staging: Staging, table: StagedTable, field: str, values: pa.Array) -> None:
    """Add a column, with a value for each row, to the file of a table that is staged already."""
    file = staging.source.folder / table.file
    narrower = file.rename(file.with_suffix(".old"))
    with pq.ParquetFile(narrower) as reader:
        schema = reader.schema_arrow.append(pa.field(field, values.type))
        with pq.ParquetWriter(file, schema) as writer:
            start = 0
            for batch in reader.iter_batches():
                writer.write_batch(batch.append_column(field, values.slice(start, len(batch))))
                start += len(batch)
    narrower.unlink()


def text_array(cells: Sequence[object]) -> pa.Array:
    """One column's values as text. Arrow converts the usual columns, of one type, many times faster."""
    types = set(map(type, cells)) - {type(None)}
    if types <= {str}:
        return pa.array(cells, pa.string())
    if types == {int}:
        return pa.array(cells, pa.int64()).cast(pa.string())
    return pa.array(list(map(cell_text, cells)), pa.string())
