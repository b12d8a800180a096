"""The one shape that every format is brought to before it is compiled."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from askmesh.backends.elements import Kind, NodeType, Relation
from askmesh_ingest.english import relation_words
from askmesh_ingest.staged import Layout, Source, StagedTable, source_names

_SCHEMA = """
CREATE TABLE links(subject TEXT, relation TEXT, object TEXT, source INTEGER);
CREATE TABLE literals(subject TEXT, relation TEXT, text TEXT, source INTEGER);
-- A node is shown by its name of lowest rank, or else by its id.
CREATE TABLE labels(node TEXT, name TEXT, form UTINYINT, rank INTEGER);
CREATE TABLE typings(node TEXT, type TEXT);
CREATE TABLE subclasses(type TEXT, parent TEXT);
CREATE TABLE mediators(node TEXT);
CREATE TABLE row_keys(tab INTEGER, key TEXT, node TEXT);
-- Nodes that have a name to be shown by, but are not to be found by it.
CREATE TABLE unfound(node TEXT);
-- Types that a node has beside its main one.
CREATE TABLE further_typings(node TEXT, type TEXT);
-- For amounts whose currency is given in another column.
CREATE TABLE stated_currencies(subject TEXT, relation TEXT, currency TEXT, row BIGINT);
"""


class Facts:
    def __init__(self, database: duckdb.DuckDBPyConnection, sources: list[Source]) -> None:
        self.database = database
        self.sources = sources
        self.source_names = source_names(sources)
        self.relations: dict[str, Relation] = {}
        self.types: dict[str, NodeType] = {}
        self.kinds: dict[str, Kind] = {}  # For relations whose values' kind is declared.
        self.unlisted: set[str] = set()  # Relations whose values already lead to their subjects by name.
        self.of_columns: set[str] = set()  # Relations that show a table's rows, and are stored there.
        self.lists: set[str] = set()  # Relations in which a subject can have one value twice.
        # Guesses and omissions that the user should hear of.
        self.notes = [note for source in sources for note in source.notes]
        database.execute(_SCHEMA)

    def run(self, sql: str, *parameters: object) -> list[Any]:
        return self.database.execute(sql, parameters).fetchall()

    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]:
        """The rows of a long result. Arrow converts them in less than half of `fetchmany`'s time."""
        for batch in self.database.sql(sql).to_arrow_reader(10_000):
            yield from zip(*(column.to_numpy(zero_copy_only=False).tolist() for column in batch), strict=True)

    def table(self, sql: str, *parameters: object) -> pa.Table:
        return self.database.sql(sql, params=parameters or None).to_arrow_table()

    def arrays(self, sql: str) -> list[NDArray[Any]]:
        return [np.asarray(column) for column in self.database.execute(sql).fetchnumpy().values()]

    @contextmanager
    def lent(self, table: str, **columns: object) -> Iterator[None]:
        """Let queries read these arrays as a table, without copying them."""
        self.database.register(table, pa.table(columns))
        yield
        self.database.unregister(table)

    def put(self, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
        """Create or replace a table from Python rows; `columns` is as in CREATE TABLE."""
        self.run(f"CREATE OR REPLACE TABLE {table}({columns})")
        self.add(table, rows)

    def add(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            arrays = {str(index): list(column) for index, column in enumerate(zip(*rows, strict=True))}
            self.database.from_arrow(pa.table(arrays)).insert_into(table)

    def staged(self, layout: Layout) -> Iterator[tuple[int, StagedTable, str]]:
        """Each table of this layout, with its source's number and its file."""
        for number, source in enumerate(self.sources):
            for table in source.tables:
                if table.layout == layout:
                    yield number, table, str(source.folder / table.file)

    def relation(self, identifier: str) -> Relation:
        if identifier not in self.relations:
            self.relations[identifier] = Relation(identifier, *relation_words(identifier), ())
        return self.relations[identifier]
