"""What every reader needs: the user's options, the file's bytes, and a place for its tables."""

import bz2
import gc
import gzip
import io
import lzma
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askmesh.errors import BadInputError
from askmesh_ingest import limits
from askmesh_ingest.decoding import encoding_of
from askmesh_ingest.staged import Layout, Source, StagedTable

_SAMPLE_BYTES = 1 << 22
_NOT_ASCII = bytes(range(128, 256))
_BATCH_ROWS = 5_000
_LISTED_LINES = 8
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
    doubtful_rows: Literal["keep", "drop"] | None = None  # These two are as in `Source`.
    all_rows: bool = False
    tables: Literal["one", "several"] | None = None  # On a sheet; None to judge from its layout.
    keep_secrets: bool = False
    copies: Literal["replace", "keep"] | None = None  # For a file with many of an earlier one's rows.


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path


def lines_of(text: IO[str]) -> Iterator[str]:
    """Like iterating over the file, but an endless line is cut, and so refused, before it fills memory."""
    return iter(partial(text.readline, limits.LINE_CHARACTERS + 1), "")


def _telling_sample(file: IO[bytes]) -> bytes:
    """The first stretch that is not plain ASCII, without a last character that was cut in two."""
    block = next(
        (block for block in iter(partial(file.read, _SAMPLE_BYTES), b"") if not block.isascii()), b""
    )
    if len(block) < _SAMPLE_BYTES:
        return block
    return block[:2] if block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else block.rstrip(_NOT_ASCII)


def _tidied(cells: pa.Array) -> pa.Array:
    """Without the differences that nobody can see: outer and no-break spaces, accents stored apart."""
    cells = pc.utf8_trim_whitespace(cells.fill_null("") if cells.null_count else cells)
    if pc.all(pc.string_is_ascii(cells)).as_py():
        return cells
    return pc.replace_substring(pc.utf8_normalize(cells, "NFC"), "\xa0", " ")


class Staging:
    """One file on its way into the data folder."""

    def __init__(self, path: Path, source: Source, options: Options, progress: Progress) -> None:
        self.path = path
        self.source = source
        self.options = options
        self.stem = uncompressed_name(path).stem
        self.suffix = uncompressed_name(path).suffix.lower()
        self.first_skipped: list[int] = []  # The numbers of the first few broken lines.
        self._progress = progress
        self._file: IO[bytes] | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        decompress = _DECOMPRESSORS.get(self.path.suffix.lower())
        with self.path.open("rb") as self._file:
            yield decompress(self._file) if decompress else self._file

    @contextmanager
    def open_text(self) -> Iterator[io.TextIOWrapper]:
        with self.open() as file:
            if not (encoding := encoding_of(_telling_sample(file))):
                raise BadInputError(f"{self.path} is not text that can be read. Save it as UTF-8.")
            note = (
                f"{self.path.name} is not valid UTF-8, so it was read as Windows-1252. "
                "If letters look wrong, save it as UTF-8 and import it again."
            )
            if encoding == "cp1252" and note not in self.source.notes:
                self.source.notes.append(note)
            file.seek(0)
            yield io.TextIOWrapper(file, encoding, newline="")

    def broken(self, line: int, problem: str) -> None:
        if not self.options.skip_broken:
            raise BadInputError(
                f"{self.path}, line {line}: {problem}. Fix it, or skip such lines with --skip-broken."
            )
        self.source.skipped_lines += 1
        if len(self.first_skipped) < _LISTED_LINES:
            self.first_skipped.append(line)

    def add_rows(self, name: str, layout: Layout, columns: Sequence[str], rows: Iterable[Row]) -> StagedTable:
        def batches() -> Iterator[list[pa.Array]]:
            remaining = iter(rows)
            while batch := list(islice(remaining, _BATCH_ROWS)):
                lists = pa.array(batch, pa.list_(pa.string()))
                yield [pc.list_element(lists, index) for index in range(len(columns))]

        # Rows hold no cycles, and searching each batch for them takes a quarter of the time.
        gc.disable()
        try:
            return self.add_columns(name, layout, columns, batches())
        finally:
            gc.enable()

    def add_columns(
        self, name: str, layout: Layout, columns: Sequence[str], batches: Iterable[list[pa.Array]]
    ) -> StagedTable:
        limits.check_limit(self.path, len(columns), limits.COLUMNS, "columns")
        table = StagedTable(name, layout, f"{len(self.source.tables)}.parquet", 0, list(columns))
        fields = [f"c{index}" for index in range(len(columns))] if layout == Layout.TABLE else columns
        schema = pa.schema([(field, pa.string()) for field in fields])
        with pq.ParquetWriter(self.source.folder / table.file, schema) as writer:
            for batch in batches:
                trimmed = [_tidied(column) for column in batch]
                writer.write_batch(pa.record_batch(trimmed, schema=schema))
                table.rows += len(batch[0])
                if self._file and not self._file.closed:
                    self._progress(f"Reading {self.path.name}", self._file.tell() / self.path.stat().st_size)
        if table.rows:
            self.source.tables.append(table)
        return table
