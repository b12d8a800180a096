"""CSV, TSV and their relatives."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import charset_normalizer
import duckdb

from askmesh.errors import BadInputError
from askmesh_ingest.readers.grid import NumberedRow, stage_grid
from askmesh_ingest.readers.staging import MAX_CELL_CHARACTERS, Staging

_SAMPLE_BYTES = 1 << 22
_SAMPLE_LINES = 2_000


@contextmanager
def open_text(staging: Staging) -> Iterator[io.TextIOWrapper]:
    with staging.open() as file:
        sample = file.read(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES:
            sample = sample[: sample.rfind(b"\n") + 1 or None]
        match = charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9)
        if not (best := match.best()):
            raise BadInputError(f"{staging.path} is not text that can be read. Save it as UTF-8.")
        file.seek(0)
        yield io.TextIOWrapper(file, best.encoding.replace("utf_8", "utf_8_sig"), newline="")


def read_delimited(staging: Staging) -> None:
    with open_text(staging) as text:
        sample = [line.rstrip("\r\n") for line in islice(text, _SAMPLE_LINES) if line.strip()]
        if not sample:
            return
        delimiter, is_quoted = _sniff(sample, staging.source.folder / "sample.csv")
        text.seek(0)
        stage_grid(staging, staging.stem, _rows(staging, text, delimiter, is_quoted))


def _sniff(lines: list[str], scratch: Path) -> tuple[str, bool]:
    scratch.write_text("\n".join(lines) + "\n", encoding="utf-8")
    with duckdb.connect() as database:
        [(delimiter, quote)] = database.execute(
            "SELECT Delimiter, Quote FROM sniff_csv(?, all_varchar = true, ignore_errors = true)", [str(scratch)]
        ).fetchall()
    scratch.unlink()
    # Tabs and bars are chosen so as to need no quoting, and there a quotation mark is part of a name.
    return delimiter, quote == '"' or delimiter in ",;"


def _rows(staging: Staging, text: io.TextIOWrapper, delimiter: str, is_quoted: bool) -> Iterator[NumberedRow]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    quoting = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    reader = csv.reader(text, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    line = 1
    while True:
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
            return
        except csv.Error as error:
            staging.broken(line, f"a quotation mark is unmatched, or a field too long ({error})")
            line = reader.line_num + 1
