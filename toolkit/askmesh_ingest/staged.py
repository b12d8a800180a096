"""A source as it is kept in the data folder: `source.json`, and its tables as Parquet files of text.

Nothing is interpreted at this stage, so a correction or a later release needs no original file.
"""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from askmesh.home import Manifest

PART_PREFIX = "source:"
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
    # A NumPy file. For each row that is not on the line after the last: the row, its line, and whether an
    # empty line comes before it.
    lines: str = ""
    caption: str = ""  # The title just above its header.


@dataclass
class Source:
    path: str
    folder: Path
    tables: list[StagedTable] = field(default_factory=list)
    skipped_lines: int = 0
    day_first: bool | None = None
    decimal_comma: bool | None = None
    # What to do with a row that may or may not be a record. None stops the import, to ask.
    doubtful_rows: Literal["keep", "drop"] | None = None
    all_rows: bool = False  # Every row is a record, even one that looks like a total.
    notes: list[str] = field(default_factory=list)  # What reading it left out or guessed, for the account.

    def save(self) -> None:
        stored = {key: value for key, value in asdict(self).items() if key != "folder"}
        (self.folder / "source.json").write_text(json.dumps(stored, indent=1))


_SOURCE = TypeAdapter(Source)


def staged_sources(manifest: Manifest) -> list[Source]:
    """Every source of this version, in the order that numbers them in the snapshot."""
    sources = []
    for part in sorted(manifest.parts):
        if part.startswith(PART_PREFIX) and (folder := manifest.folder(part)):
            stored = json.loads((folder / "source.json").read_bytes())
            sources.append(_SOURCE.validate_python(stored | {"folder": folder}))
    return sources


def source_names(sources: list[Source]) -> list[str]:
    """Each file's name, with its folder's where two files have the same name."""
    paths = [Path(source.path) for source in sources]
    counts = Counter(path.name for path in paths)
    names = [path.name if counts[path.name] == 1 else f"{path.parent.name}/{path.name}" for path in paths]
    counts = Counter(names)
    return [name if counts[name] == 1 else str(path) for name, path in zip(names, paths, strict=True)]
