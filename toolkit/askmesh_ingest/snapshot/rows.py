"""Writes every table's rows, typed, into the database that `askmesh.catalog.tables` describes."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from askmesh.backends.elements import Kind
from askmesh.backends.local.relations import survey_relations
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.quoting import sql_name, sql_text
from askmesh.catalog.tables import (
    NODE,
    NODE_ROWS_FILE,
    ROW,
    ROWS_FILE,
    SOURCE,
    StoredColumn,
    StoredReference,
    StoredTable,
    StoredTables,
)
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot.column_types import ColumnTypes
from askmesh_ingest.snapshot.contents import Contents
from askmesh_ingest.snapshot.graph_tables import write_graph_tables
from askmesh_ingest.staged import ITEM_SEPARATOR
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.exports import GraphExport
from askmesh_ingest.tables.lists import SEPARATOR
from askmesh_ingest.tables.model import Column, Shape, Table
from askmesh_ingest.tables.statements import series_relation, type_id
from askmesh_ingest.tables.wording import column_relation, is_about_name, row_noun

# Small blocks, since most tables are small. No log, since the draft is flushed or thrown away as a whole.
_OPTIONS = "BLOCK_SIZE 16384, RECOVERY_MODE no_wal_writes"


def write_rows(facts: Facts, cells: Cells, export: GraphExport, folder: Path) -> None:
    """The snapshot is in the folder already."""
    facts.run(f"ATTACH {sql_text(str(folder / ROWS_FILE))} AS stored ({_OPTIONS})")
    graph = Snapshot(folder)
    plain = [table for table in cells.tables if not table.is_exported_graph and table not in export.edges]
    numbers = [n for n, relation in enumerate(graph.relations) if relation.id not in facts.of_columns]
    with_facts = write_graph_tables(
        facts, graph, numbers, {key for t in plain for key in (t.name, type_id(t))}
    )
    types, contents = ColumnTypes(facts), Contents()
    tables = [
        _TableWriter(cells, table, types, contents).write(
            table not in plain, table in plain and table.number in with_facts
        )
        for table in cells.tables
    ]
    contents.write(folder)
    stored = {table.name: table for table in tables}
    for table in tables:
        for reference in table.references:
            _check_join(facts, table, reference, stored[reference.table])
    facts.run("DETACH stored")
    by_place = [
        own.number
        for own, table in zip(cells.tables, tables, strict=True)
        if own in plain and table.identity == ROW
    ]
    _write_node_rows(facts, by_place, folder)
    StoredTables(sources=facts.source_names, tables=tables, graph=survey_relations(graph, numbers)).save(
        folder
    )


def _write_node_rows(facts: Facts, tables: list[int], folder: Path) -> None:
    if tables:
        nodes, places = facts.arrays(f"""
            WITH placed AS (
                SELECT *, row_number() OVER (PARTITION BY tab ORDER BY row) AS place FROM row_nodes
                WHERE list_contains({tables}, tab) AND tab NOT IN (FROM attached))
            SELECT nodes.node, place FROM placed JOIN nodes ON id = placed.node
            UNION ALL SELECT nodes.node, min(place) FROM placed JOIN nodes ON id = named GROUP BY ALL""")
        rows = np.zeros(nodes.max(initial=0) + 1, np.int32)
        rows[nodes] = places
        np.save(folder / NODE_ROWS_FILE, rows)


def _check_join(facts: Facts, table: StoredTable, reference: StoredReference, target: StoredTable) -> None:
    """SQL that joins by the keys themselves is plainer, but misses a key such as "acme" for "ACME"."""
    own, other = ({column.heading: column for column in each.columns} for each in (table, target))
    pairs = [(own[a], other[b]) for a, b in zip(reference.columns, reference.targets, strict=True)]
    is_key = all(b.is_unique for _, b in pairs) or sorted(reference.targets) == sorted(target.key)
    if (
        pairs
        and is_key
        and not reference.leads_to_name
        and all(a.type == b.type and "[" not in a.type for a, b in pairs)
    ):
        equal = " AND ".join(f"own.{sql_name(a.name)} = other.{sql_name(b.name)}" for a, b in pairs)
        reference.is_exact = not facts.run(f"""
            SELECT 1 FROM stored.main.{sql_name(table.name)} own
                LEFT JOIN stored.main.{sql_name(target.name)} other ON {equal}
            WHERE other.{ROW} IS DISTINCT FROM own.{sql_name(reference.row)} LIMIT 1""")


class _TableWriter:
    def __init__(self, cells: Cells, table: Table, types: ColumnTypes, contents: Contents) -> None:
        self._facts, self._table, self._types, self._contents = cells.facts, table, types, contents
        texts = ", ".join(
            f"CASE WHEN NOT is_missing(trim(c{n})) THEN c{n} END AS c{n}" for n in range(len(table.columns))
        )
        self._rows = pa.concat_tables(
            self._facts.table(f"SELECT row, source, {texts} FROM ({select})", *parameters)
            for select, parameters in cells.selections(table)
        )
        for column in table.columns:
            if column.computed:
                name = self._cell(column)
                self._rows = self._rows.drop_columns(name).append_column(name, column.computed)
        self._selected = {ROW: "place", SOURCE: "source"}  # SQL over `_rows`, by the stored column's name.
        self._arrays = {"place": pa.arange(1, len(self._rows) + 1)}

    def write(self, is_graph: bool, has_nodes: bool) -> StoredTable:
        table = self._table
        if has_nodes:
            found = self._facts.table(
                "SELECT row, nodes.node FROM row_nodes JOIN nodes ON id = row_nodes.node WHERE tab = ?",
                table.number,
            )
            self._add(NODE, self._lend(found["node"].take(pc.index_in(self._rows["row"], found["row"]))))
        kept = [column for column in table.columns if not column.is_left_out]
        names = {column: self._add(column.heading, "") for column in kept}
        columns = [self._column(column, names[column], is_graph) for column in kept]
        references = [
            self._reference(
                column_relation(column).id, column.relation, [column], column.target.table, [column.target]
            )
            for column in table.references
            if column.target
        ] + [
            self._reference(join.relation, join.relation, join.columns, join.target, join.targets)
            for join in table.joins
        ]
        selected = ", ".join(f"{sql} AS {sql_name(name)}" for name, sql in self._selected.items())
        with self._facts.lent(
            "loaded", **dict(zip(self._rows.column_names, self._rows.columns, strict=True)), **self._arrays
        ):
            self._facts.run(
                f"CREATE TABLE stored.main.{sql_name(table.name)} AS SELECT {selected} FROM loaded"
            )
        return StoredTable(
            name=table.name,
            type=type_id(table),
            noun=row_noun(table),
            sources=sorted({piece.source for piece in table.pieces}),
            rows=table.rows,
            key=[column.heading for column in ([table.key] if table.key else table.compound_key)],
            names=[column.heading for column in table.names],
            columns=columns,
            references=references,
            identity=names[identity] if (identity := self._identity()) else ROW,
            is_graph=is_graph,
            series=series_relation(table) if table.shape == Shape.SERIES else "",
            owner=table.owner.relation if table.owner else "",
            pair=table.pair and (table.pair[1].relation, *self._pair_relations(*table.pair)),
            has_nodes=has_nodes,
        )

    def _identity(self) -> Column | None:
        """The column whose stored value is, in every row, the end of the node's id."""
        table = self._table
        column = table.key or (table.names[0] if len(table.names) == 1 else None)
        if not column or not column.is_unique or table.shape not in (Shape.THINGS, Shape.LINKS):
            return None
        is_text = self._types.of(column.relation, column)[1] == "VARCHAR" and not column.integers
        return column if column.filled == column.values and (is_text or column.are_plain_integers) else None

    def _pair_relations(self, first: Column, second: Column) -> tuple[str, str]:
        return first.relation if first.target else series_relation(self._table), column_relation(second).id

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
        return f"c{self._table.columns.index(column)}"

    def _column(self, column: Column, name: str, is_graph: bool) -> StoredColumn:
        cell, worded = self._cell(column), column_relation(column)
        relation, rows = worded.id, self._table.rows
        kind, sql_type = self._types.of(relation, column)
        stored = StoredColumn.model_validate(
            {
                "name": name,
                "heading": column.heading,
                "label": worded.label,
                "kind": "time" if sql_type == "TIME" else kind.name.lower(),
                "type": sql_type,
                "relation": relation,
                "is_unique": column.distinct == column.values,
                "is_total": column.filled == rows,
                "is_of_name": is_about_name(column),
            }
        )
        value, written = f"{cell}::{sql_type}", cell
        texts, magnitudes = self._rows[cell], None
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
            with self._facts.lent("listed", **{cell: texts}):
                items = self._facts.table(f"SELECT unnest({value}) AS item FROM listed")["item"]
            texts, magnitudes = items.cast(pa.large_string()), items if kind is Kind.NUMBER else None
        elif kind is not Kind.TEXT:
            values = self._types.read(relation, self._rows[cell], self._rows["source"])
            magnitudes = values["magnitude"]
            stored.is_total = not magnitudes.null_count
            # "5" and "5.0" are two texts, but one value.
            stored.is_unique &= column.are_plain_integers
            value = self._types.cast(self._lend(magnitudes), kind, sql_type)
            if values["utc"].null_count < len(values):
                utc = self._lend(pc.coalesce(values["utc"], values["magnitude"]))
                stored.utc = self._add(f"{name} (UTC)", f"moment_of({utc})")
            if relation in self._types.mixing:
                stated = self._facts.table(
                    "SELECT row, currency FROM stated_currencies WHERE relation = ?", relation
                )
                currencies = stated["currency"].take(pc.index_in(self._rows["row"], stated["row"]))
                currency = f"coalesce({self._lend(currencies)}, {self._lend(values['currency'])})"
                stored.currency = self._add(f"{name} (currency)", currency)
        elif stored.is_unique:  # Text compares without case.
            stored.is_unique = pc.count_distinct(pc.utf8_lower(self._rows[cell])).as_py() == column.filled
        self._selected[name] = value
        stored.statistics = self._contents.add(stored, texts, magnitudes, is_asked=not is_graph)
        if stored.type != "VARCHAR" and not (stored.type == "BIGINT" and column.are_plain_integers):
            stored.written = self._add(f"{name} (written)", written)
        return stored

    def _reference(
        self, key: str, relation: str, columns: list[Column], target: Table, targets: list[Column]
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
            relation=key,
            is_total=not places.null_count,
            leads_to_name=len(targets) == 1 and is_about_name(targets[0]),
        )
