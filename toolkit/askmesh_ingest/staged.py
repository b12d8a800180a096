"""A source as it is kept in the data folder: `source.json`, and its tables as Parquet files of text.

Nothing is interpreted at this stage, so a correction or a later release needs no original file.
"""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from askmesh.home import Manifest
from askmesh.storage.damage import SOURCE_PREFIX

SOURCE_FILE = "source.json"
ITEM_SEPARATOR = "\x1f"  # Between the items of a cell that holds a list.
PARENT_ROW = "parent_row"


class Layout(StrEnum):
    TRIPLES = "triples"  # subject, relation, object
    RDF = "rdf"  # subject, relation, object, datatype ('' unless the object is a literal), language
    TABLE = "table"  # c0, c1, ..., whose headings are in `columns`


@dataclass
class ForeignKey:
    columns: list[str]
    table: str
    targets: list[str]  # One for each of `columns`; none if they are the table's key.


@dataclass
class StagedTable:
    name: str
    layout: str
    file: str
    rows: int
    columns: list[str]
    key: list[str] = field(default_factory=list)  # As the source declares it, like `foreign_keys`.
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    # For the objects of a nested list: the `file` of the table whose rows held them. Its own file then
    # has the further column PARENT_ROW, with the place of each object's row there, from 0.
    parent: str = ""
    is_grid: bool = False  # Laid out by a person, in a sheet or delimited text, so not every row is a record.
    # Where a grid's rows came from, so that a message can name a cell.
    sheet: str = ""
    first_column: int = 0
    # A NumPy file. For each row that is not on the line after the last, or is indented otherwise: the row,
    # its line, and twice its indent, plus 1 if an empty line comes before it.
    lines: str = ""
    caption: str = ""  # The title just above its header.
    withheld: list[str] = field(default_factory=list)  # Headings of secrets, whose cells were not kept.


@dataclass
class Source:
    path: str
    folder: Path
    tables: list[StagedTable] = field(default_factory=list)
    skipped_lines: int = 0
    day_first: bool | None = None
    decimal_comma: bool | None = None
    is_parted_by_commas: bool = False
    # What to do with a row that may or may not be a record. None stops the import, to ask.
    doubtful_rows: Literal["keep", "drop"] | None = None
    all_rows: bool = False  # Every row is a record, even one that looks like a total.
    notes: list[str] = field(default_factory=list)  # What reading it left out or guessed, for the account.
    imported_on: date = field(default_factory=date.today)  # It settles the century of a two-digit year.

    def save(self) -> None:
        stored = _SOURCE.dump_python(self, exclude={"folder"})
        (self.folder / SOURCE_FILE).write_text(json.dumps(stored, indent=1, default=str))


_SOURCE = TypeAdapter(Source)


def source_paths(manifest: Manifest) -> list[Path]:
    """Each source's file, in the order that numbers them in the snapshot. It reads no part."""
    return [
        Path(part.removeprefix(SOURCE_PREFIX))
        for part in sorted(manifest.parts)
        if part.startswith(SOURCE_PREFIX)
    ]


def staged_sources(manifest: Manifest) -> list[Source]:
    folders = (manifest.folder(f"{SOURCE_PREFIX}{path}") for path in source_paths(manifest))
    return [
        read_source(folder, json.loads((folder / SOURCE_FILE).read_bytes())) for folder in folders if folder
    ]


def read_source(folder: Path, stored: dict[str, Any]) -> Source:
    return _SOURCE.validate_python(stored | {"folder": folder})


def source_names(sources: list[Source]) -> list[str]:
    return file_names([Path(source.path) for source in sources])


def file_names(files: list[Path]) -> list[str]:
    """Each file's name, with just as many of its folders as tell it from the others."""
    paths = [file.parts[1:] for file in files]
    endings = Counter(parts[start:] for parts in paths for start in range(len(parts)))
    return [
        "/".join(next((parts[-n:] for n in range(1, len(parts)) if endings[parts[-n:]] == 1), parts))
        for parts in paths
    ]
