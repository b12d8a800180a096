"""What every reader needs: the user's options, the file's bytes, and a place for its tables."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askmesh.errors import BadInputError
from askmesh_ingest.staged import Layout, Source, StagedTable

MAX_COLUMNS = 2_000
MAX_CELL_CHARACTERS = 16_000_000
_BATCH_ROWS = 20_000
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

Row = Sequence[str | None]
Progress = Callable[[str, float], None]  # What is being done, and the share of it that is done.


def no_progress(task: str, done: float) -> None:
    pass


@dataclass(frozen=True)
class Options:
    skip_broken: bool = False
    layout: Layout | None = None  # For a table of three columns; None to judge from its content.
    day_first: bool | None = None
    decimal_comma: bool | None = None


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path


class Staging:
    """One file on its way into the data folder."""

    def __init__(self, path: Path, source: Source, options: Options, progress: Progress) -> None:
        self.path = path
        self.source = source
        self.options = options
        self.stem = uncompressed_name(path).stem
        self.suffix = uncompressed_name(path).suffix.lower()
        self._progress = progress
        self._file: IO[bytes] | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        decompress = _DECOMPRESSORS.get(self.path.suffix.lower())
        with self.path.open("rb") as self._file:
            yield decompress(self._file) if decompress else self._file

    def broken(self, line: int, problem: str) -> None:
        if not self.options.skip_broken:
            raise BadInputError(
                f"{self.path}, line {line}: {problem}. Fix it, or skip such lines with --skip-broken."
            )
        self.source.skipped_lines += 1

    def add_rows(self, name: str, layout: Layout, columns: Sequence[str], rows: Iterable[Row]) -> StagedTable:
        def batches() -> Iterator[list[pa.Array]]:
            remaining = iter(rows)
            while batch := list(islice(remaining, _BATCH_ROWS)):
                lists = pa.array(batch, pa.list_(pa.string()))
                yield [pc.list_element(lists, index) for index in range(len(columns))]

        return self.add_columns(name, layout, columns, batches())

    def add_columns(
        self, name: str, layout: Layout, columns: Sequence[str], batches: Iterable[list[pa.Array]]
    ) -> StagedTable:
        if len(columns) > MAX_COLUMNS:
            raise BadInputError(
                f"{self.path} has {len(columns):,} columns, and the limit is {MAX_COLUMNS:,}. Split it."
            )
        table = StagedTable(name, layout, f"{len(self.source.tables)}.parquet", 0, list(columns))
        fields = [f"c{index}" for index in range(len(columns))] if layout == Layout.TABLE else columns
        schema = pa.schema([(field, pa.string()) for field in fields])
        with pq.ParquetWriter(self.source.folder / table.file, schema) as writer:
            for batch in batches:
                trimmed = [pc.utf8_trim_whitespace(column) for column in batch]
                writer.write_batch(pa.record_batch(trimmed, schema=schema))
                table.rows += len(batch[0])
                if self._file and not self._file.closed:
                    self._progress(f"Reading {self.path.name}", self._file.tell() / self.path.stat().st_size)
        if table.rows:
            self.source.tables.append(table)
        return table
