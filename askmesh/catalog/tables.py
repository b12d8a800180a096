"""The stored rows, and where each of their tables and columns came from.

`rows.duckdb` has a table for each imported one, with every record in the order of its files. A column holds
typed values, so SQL can add, compare and sort them as they are. `catalog.json` describes that database, and
ties it to the graph, which is a view of the same rows.

What came as a graph is in three more tables, by the snapshot's numbers:

    graph.things(node, name, magnitude, moment, utc, currency)    its things and values
    graph.members(type, node)
    graph.facts(relation, subject, object)
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from askmesh.catalog.schema import Statistics

ROWS_FILE = "rows.duckdb"
VALUES_FILE = "values.sqlite"
NODE_ROWS_FILE = "node_rows.npy"  # For the node of a row whose identity is ROW, that number.
_FILE = "catalog.json"
# Every table has these columns too: the row's place from 1, and its file's place in `StoredTables.sources`.
ROW = "_row"
SOURCE = "_source"
NODE = "_node"  # The row's node, in a table whose rows have facts in a graph too.
Kinds = Literal["thing", "text", "number", "date", "time", "boolean"]


class StoredColumn(BaseModel):
    name: str  # In the database.
    heading: str  # In the source.
    label: str
    kind: Kinds
    type: str  # In SQL. A value that is not of this type is NULL here, and kept in `written`.
    relation: str  # Its id, which is its relation's in the graph, unless it is a node's name there.
    is_unique: bool  # No two rows have the same value.
    is_total: bool  # Every row has a value.
    is_of_name: bool  # Rows of one name have the same value, which the graph has once.
    statistics: Statistics | None = None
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
    is_exact: bool = False  # A join of `columns` with `targets` finds the same rows.
    is_total: bool = False
    leads_to_name: bool = False  # To what a series names, and not to one of its rows.


class StoredTable(BaseModel):
    name: str
    type: str  # The id of its rows' type in the graph.
    noun: str
    sources: list[int]
    rows: int
    key: list[str]
    names: list[str]
    columns: list[StoredColumn]
    references: list[StoredReference]
    identity: str = ROW  # The column whose value ends the id of each row's node, if there is one.
    # How the graph shows it, where that differs from its rows.
    is_graph: bool = False  # It was exported from a graph, and is asked about as that graph.
    series: str = ""  # The relation from a row to the thing that it shares with the rows of its name.
    owner: str = ""  # The reference to the row whose node each row shares.
    pair: tuple[str, str, str] | None = (
        None  # A relation that goes back along the second, and on by the third.
    )
    has_nodes: bool = False  # Whether it has the column NODE.


class GraphRelation(BaseModel):
    """What the facts of a relation that is no table's column have in common."""

    number: int
    kind: Kinds
    type: str
    is_many: bool
    is_many_back: bool
    subject_type: int  # The usual one.
    object_type: int
    has_zones: bool
    has_currencies: bool


class StoredTables(BaseModel):
    sources: list[str]
    tables: list[StoredTable]
    graph: list[GraphRelation]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _FILE).exists()

    @classmethod
    def load(cls, folder: Path) -> "StoredTables":
        return cls.model_validate_json((folder / _FILE).read_bytes())
