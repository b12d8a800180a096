"""Writes every table's rows, typed, into the database that `askmesh.catalog.tables` describes."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from askmesh.backends.local.snapshot import Kind
from askmesh.catalog.tables import (
    ROW,
    ROWS_FILE,
    SOURCE,
    StoredColumn,
    StoredReference,
    StoredTable,
    StoredTables,
)
from askmesh_ingest.meaning.facts import Facts, sql_name, sql_text
from askmesh_ingest.snapshot.column_types import ColumnTypes
from askmesh_ingest.staged import ITEM_SEPARATOR
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.lists import SEPARATOR
from askmesh_ingest.tables.model import Column, Table
from askmesh_ingest.tables.money import currency_column
from askmesh_ingest.tables.statements import type_id
from askmesh_ingest.tables.wording import column_relation

# Small blocks, since most tables are small. No log, since the draft is flushed or thrown away as a whole.
_OPTIONS = "BLOCK_SIZE 16384, RECOVERY_MODE no_wal_writes"


def write_rows(facts: Facts, cells: Cells, folder: Path) -> None:
    tables = []
    if cells.tables:
        facts.run(f"ATTACH {sql_text(str(folder / ROWS_FILE))} AS stored ({_OPTIONS})")
        types = ColumnTypes(facts)
        tables = [_TableWriter(cells, table, types).write() for table in cells.tables]
        facts.run("DETACH stored")
    StoredTables(sources=facts.source_names, tables=tables).save(folder)


class _TableWriter:
    def __init__(self, cells: Cells, table: Table, types: ColumnTypes) -> None:
        self._facts, self._table, self._types = cells.facts, table, types
        texts = ", ".join(
            f"CASE WHEN NOT is_missing(trim(c{n})) THEN c{n} END AS c{n}" for n in range(len(table.columns))
        )
        self._rows = pa.concat_tables(
            self._facts.table(f"SELECT row, source, {texts} FROM ({select})", *parameters)
            for select, parameters in cells.selections(table)
        )
        self._selected = {ROW: "place", SOURCE: "source"}  # SQL over `_rows`, by the stored column's name.
        self._arrays = {"place": pa.arange(1, len(self._rows) + 1)}

    def write(self) -> StoredTable:
        table = self._table
        kept = [column for column in table.columns if not column.is_left_out]
        names = {column: self._add(column.heading, "") for column in kept}
        columns = [self._column(column, names[column]) for column in kept]
        references = [
            self._reference(column.relation, [column], column.target.table, [column.target])
            for column in table.references
            if column.target
        ] + [self._reference(join.relation, join.columns, join.target, join.targets) for join in table.joins]
        selected = ", ".join(f"{sql} AS {sql_name(name)}" for name, sql in self._selected.items())
        with self._facts.lent(
            "loaded", **dict(zip(self._rows.column_names, self._rows.columns, strict=True)), **self._arrays
        ):
            self._facts.run(f"CREATE TABLE stored.{sql_name(table.name)} AS SELECT {selected} FROM loaded")
        return StoredTable(
            name=table.name,
            type=type_id(table),
            sources=sorted({piece.source for piece in table.pieces}),
            rows=table.rows,
            key=[column.heading for column in ([table.key] if table.key else table.compound_key)],
            names=[column.heading for column in table.names],
            columns=columns,
            references=references,
        )

    def _add(self, name: str, sql: str) -> str:
        """Select a further column, under this name unless a heading has taken it."""
        name = name.replace("\0", "")
        while name.lower() in map(str.lower, self._selected):
            name += "_"
        self._selected[name] = sql
        return name

    def _lend(self, array: pa.Array | pa.ChunkedArray) -> str:
        self._arrays[name := f"a{len(self._arrays)}"] = array
        return name

    def _cell(self, column: Column) -> str:
        return f"c{column.number - self._table.columns[0].number}"

    def _column(self, column: Column, name: str) -> StoredColumn:
        cell, relation = self._cell(column), column_relation(column).id if column.filled else ""
        kind, sql_type = self._types.of(relation, column)
        stored = StoredColumn.model_validate(
            {"name": name, "heading": column.heading, "kind": kind.name.lower(), "type": sql_type}
        )
        stored.relation = relation if relation in self._facts.relations else ""
        value, written = f"{cell}::{sql_type}", cell
        if column.is_list or column.values > column.filled:
            separator = SEPARATOR if column.is_list else ITEM_SEPARATOR
            value = f"regexp_split_to_array({cell}, {sql_text(f'{ITEM_SEPARATOR}|{separator}')})"
            value = f"list_filter(list_transform({value}, lambda t: trim(t)), lambda t: NOT is_missing(t))"
            written, stored.type = f"replace({cell}, {sql_text(ITEM_SEPARATOR)}, ', ')", "VARCHAR[]"
            if kind is Kind.NUMBER:
                value, stored.type = (
                    f"list_transform({value}, lambda t: point_number(bare_number(t)))",
                    "DOUBLE[]",
                )
        elif kind is not Kind.TEXT:
            values = self._types.read(relation, self._rows[cell], self._rows["source"])
            value = self._types.cast(self._lend(values["magnitude"]), kind, sql_type)
            if values["utc"].null_count < len(values):
                utc = self._lend(pc.coalesce(values["utc"], values["magnitude"]))
                stored.utc = self._add(f"{name} (UTC)", f"moment_of({utc})")
            if relation in self._types.mixing:
                stated = currency_column(column)
                currency = f"currency_name({self._cell(stated)})" if stated else "NULL"
                stored.currency = self._add(
                    f"{name} (currency)", f"coalesce({currency}, {self._lend(values['currency'])})"
                )
        self._selected[name] = value
        if stored.type != "VARCHAR" and not (stored.type == "BIGINT" and column.are_plain_integers):
            stored.written = self._add(f"{name} (written)", written)
        return stored

    def _reference(
        self, relation: str, columns: list[Column], target: Table, targets: list[Column]
    ) -> StoredReference:
        is_list = any(column.values > column.filled for column in columns)
        found = self._facts.table(
            f"""SELECT own.row, {"list(place ORDER BY place)" if is_list else "min(place)"} AS place
            FROM resolved own
            JOIN (SELECT row, row_number() OVER (ORDER BY row) AS place FROM table_rows WHERE tab = ?) other
                ON other.row = target_row
            WHERE relation = ? GROUP BY own.row""",
            target.number,
            relation,
        )
        places = found["place"].take(pc.index_in(self._rows["row"], found["row"]))
        headings = [column.heading for column in columns]
        return StoredReference(
            columns=headings,
            table=target.name,
            targets=[column.heading for column in targets],
            row=self._add(f"{', '.join(headings) or target.name} (row)", self._lend(places)),
            relation=relation if relation in self._facts.relations else "",
        )
