"""Neo4j's CSV files whose header is in a file of its own: `movies-header.csv` for `movies-part1.csv`."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from askmesh_ingest import limits
from askmesh_ingest.graph_headings import are_graph_headings
from askmesh_ingest.readers.staging import Row, Staging, lines_of, uncompressed_name
from askmesh_ingest.staged import Layout

_HEADER_WORD = re.compile(r"(?i)(?<![a-z])headers?(?![a-z])|(?-i:Headers?)")
_PART_ENDING = re.compile(r"(?i)_?(part|data|body|rows)?(_?\d{5}_[0-9a-f_]{36}.*|[_\d]*)")


@dataclass(frozen=True)
class Header:
    file: Path
    delimiter: str
    headings: list[str]
    is_alone: bool  # No data follows it in its file.


def header_of(file: Path) -> Header | None:
    """The header that this file is, or else that of the header file whose name fits it most closely."""
    name = _data_name(file)
    for own_name, header_file in _header_files(file.parent, file.parent.stat().st_mtime_ns):
        fits = name.startswith(own_name) and _PART_ENDING.fullmatch(name, len(own_name))
        if fits and (header := _read_header(header_file)) and header.is_alone:
            has_its_own = file != header_file and _read_header(file)
            return None if has_its_own else header
    return None


def _data_name(file: Path) -> str:
    return "_".join(re.findall(r"[^\W_]+", _HEADER_WORD.sub("", uncompressed_name(file).stem)))


@lru_cache(maxsize=8)
def _header_files(folder: Path, changed_at: int) -> list[tuple[str, Path]]:
    """Listed once for all of a folder's parts, of which there may be thousands."""
    files = [file for file in sorted(folder.glob("*.[ct]sv")) if _HEADER_WORD.search(file.stem)]
    return sorted(((_data_name(file), file) for file in files), key=lambda pair: -len(pair[0]))


def _read_header(file: Path) -> Header | None:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        lines = list(islice(filter(str.strip, lines_of(text)), 2))
    if not lines:
        return None
    delimiter = max(",;\t|", key=lines[0].count)
    headings = [
        heading.strip().strip('"') for heading in re.findall(f'(?:"[^"]*"|[^{delimiter}])+', lines[0])
    ]
    return Header(file, delimiter, headings, len(lines) == 1) if are_graph_headings(headings) else None


def read_headed(staging: Staging, header: Header) -> None:
    """A header file is staged as a table without rows, so that it counts as imported."""
    name = _data_name(header.file) or staging.path.parent.resolve().name
    table = staging.add_rows(name, Layout.TABLE, header.headings, _rows(staging, header))
    if not table.rows:
        staging.source.tables.append(table)


def _rows(staging: Staging, header: Header) -> Iterator[Row]:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    with staging.open_text() as text:
        reader = csv.reader(lines_of(text), delimiter=header.delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in filter(any, reader):
                if len(cells) != len(header.headings):
                    expected = f"{header.file.name} has {len(header.headings)}"
                    staging.broken(reader.line_num, f"{len(cells)} fields where {expected}")
                elif staging.path != header.file:
                    yield cells
        except csv.Error as error:
            raise ValueError(f"line {reader.line_num}: {error}") from error
