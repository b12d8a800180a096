"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

import duckdb

from askmesh.errors import BadInputError
from askmesh_ingest import limits
from askmesh_ingest.layout.lines import NumberedRow
from askmesh_ingest.readers.grid import stage_grid
from askmesh_ingest.readers.staging import Staging, lines_of

_SAMPLE_LINES = 2_000
_LONGEST_SAMPLE_LINE = 1_000_000  # The sniffer takes no longer.


def read_delimited(staging: Staging) -> None:
    with staging.open_text() as text:
        sample = [
            line.rstrip("\r\n") for line in islice(_short_lines(staging, text), _SAMPLE_LINES) if line.strip()
        ]
        if not sample:
            return
        delimiter, is_quoted = _sniff(sample, staging.source.folder / "sample.csv")
        staging.source.is_parted_by_commas = delimiter == ","
        text.seek(0)
        stage_grid(staging, staging.stem, _rows(staging, text, delimiter, is_quoted))


def _short_lines(staging: Staging, text: io.TextIOWrapper) -> Iterator[str]:
    for line in lines_of(text):
        limits.check_limit(staging.path, len(line), limits.LINE_CHARACTERS, "characters or more in a line")
        if "\0" in line:
            raise BadInputError(
                f"{staging.path} is not text. Check that its name ends as its format's should."
            )
        if len(line) < _LONGEST_SAMPLE_LINE:
            yield line


def _sniff(lines: list[str], scratch: Path) -> tuple[str, bool]:
    scratch.write_text("\n".join(lines) + "\n", encoding="utf-8")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        [(delimiter, quote)] = database.execute(
            "SELECT Delimiter, Quote FROM sniff_csv(?, all_varchar = true, ignore_errors = true)",
            [str(scratch)],
        ).fetchall()
    scratch.unlink()
    # Tabs and bars are chosen so as to need no quoting, and there a quotation mark is part of a name.
    is_escaped = any(re.search(r'(^|[\t|])"[^\t|]*""', line) for line in lines)
    return delimiter, quote == '"' or delimiter in ",;" or is_escaped


def _rows(staging: Staging, text: io.TextIOWrapper, delimiter: str, is_quoted: bool) -> Iterator[NumberedRow]:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    unread = lines_of(text)
    again: deque[str] = deque()
    record: list[str] = []  # The lines of the record that is being read.

    def lines() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            record.append(line)
            yield line

    number, fields = 1, 0
    while True:
        try:
            for cells in csv.reader(
                lines(), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
            ):
                # A quotation mark further down can close one that was left open, and swallow whole records.
                if len(record) > 1 and len(cells) != fields > 1 and record[1].count(delimiter) == fields - 1:
                    raise csv.Error("it is closed on a later line")
                # An indent can show a group, so it is put back.
                if record[0][0] == " " and cells and cells[0]:
                    cells[0] = " " * (len(record[0]) - len(record[0].lstrip(" "))) + cells[0]
                yield number, cells
                number, fields = number + len(record), len(cells) or fields
                record.clear()
            return
        except csv.Error as error:
            staging.broken(number, f"a quotation mark is unmatched, or a field too long ({error})")
            # Only the first line is known to be broken.
            again.extendleft(reversed(record[1:]))
            record.clear()
            number += 1
