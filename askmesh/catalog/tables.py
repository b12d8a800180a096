"""The stored rows, and where each of their tables and columns came from.

`rows.duckdb` has a table for each imported one, with every record in the order of its files; with no tables
there is no such file. A column holds typed values, so SQL can add, compare and sort them as they are.
`catalog.json` describes that database, and ties it to the graph, which is a view of the same rows.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

ROWS_FILE = "rows.duckdb"
_FILE = "catalog.json"
# Every table has these columns too: the row's place from 1, and its file's place in `StoredTables.sources`.
ROW = "_row"
SOURCE = "_source"


class StoredColumn(BaseModel):
    name: str  # In the database.
    heading: str  # In the source.
    kind: Literal["text", "number", "date", "boolean"]
    type: str  # In SQL. A value that is not of this type is NULL here, and kept in `written`.
    relation: str = ""  # Its id in the graph. There is none if it is the name of the row's node.
    # The names of further columns, where they are needed.
    written: str = ""  # The value as the source wrote it.
    utc: str = ""  # The same moment in UTC, if times name their zones.
    currency: str = ""  # Each amount's currency, if they differ.


class StoredReference(BaseModel):
    columns: list[str]  # There are none from the item of a nested list to the row that held it.
    table: str
    targets: list[str]
    row: str  # The column that has the ROW of the row referred to; NULL if the table lacks it.
    relation: str


class StoredTable(BaseModel):
    name: str
    type: str  # The id of its rows' type in the graph.
    sources: list[int]
    rows: int
    key: list[str]
    names: list[str]
    columns: list[StoredColumn]
    references: list[StoredReference]


class StoredTables(BaseModel):
    sources: list[str]
    tables: list[StoredTable]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "StoredTables":
        return cls.model_validate_json((folder / _FILE).read_bytes())
