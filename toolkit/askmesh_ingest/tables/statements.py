"""Turns tables into nodes, names and facts."""

from collections import defaultdict

from askmesh.graph.snapshot import Form, Kind, NodeType, Relation
from askmesh_ingest.mapping import Mapping
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.staged import Layout
from askmesh_ingest.tables.cells import Cells, Piece, whole
from askmesh_ingest.tables.exports import GraphExport, is_graph_export
from askmesh_ingest.tables.identity import choose_aliases, choose_key, choose_names, is_alias
from askmesh_ingest.tables.model import Column, Shape, Table
from askmesh_ingest.tables.references import find_references
from askmesh_ingest.tables.shapes import choose_shape
from askmesh_ingest.tables.wording import column_relation, row_noun


def add_tables(facts: Facts, mapping: Mapping) -> list[Table]:
    if not any(facts.staged(Layout.TABLE)):
        return []
    cells = Cells(facts)
    export = GraphExport(cells)
    ordinary = _load(cells, export)
    export.load()
    for table in cells.tables:
        table.corrections = mapping.tables.get(table.name, table.corrections)
    cells.measure()
    tables = [table for table in cells.tables if table.used and table not in export.edges]
    for table in tables:
        table.key = choose_key(table)
        table.names = choose_names(table, ordinary)
        table.aliases = choose_aliases(table)
    find_references(cells, ordinary)
    referred = {column.target.table for table in tables for column in table.references if column.target}
    for table in tables:
        choose_shape(facts, table, table in referred)
    _Writer(facts).write(tables)
    export.add_facts()
    facts.database.execute("DROP TABLE cells; DROP TABLE column_values; DROP TABLE row_nodes")
    return tables


def _load(cells: Cells, export: GraphExport) -> list[Table]:
    """Files with the same name and headings, as in a folder for each year, are one table."""
    groups = defaultdict(list)
    for source, staged, file in cells.facts.staged(Layout.TABLE):
        piece: Piece = whole(source, staged, file)
        if is_graph_export(piece):
            export.add(staged.name, piece)
        else:
            groups[staged.name, frozenset(piece.cells)].append((staged, piece))
    tables = []
    for (name, _), group in groups.items():
        table = cells.load(name, [piece for _, piece in group])
        table.declared_key, table.declared_references = group[0][0].key, group[0][0].references
        tables.append(table)
    return tables


class _Writer:
    """Fills `row_nodes(row, node, record, source)`: each row's subject, and in a series its mediator."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.run = facts.run

    def write(self, tables: list[Table]) -> None:
        self.run("CREATE TABLE row_nodes(tab INTEGER, row BIGINT, node TEXT, record TEXT, source INTEGER)")
        pending = [table for table in tables if table.owner]
        for table in tables:
            if not table.owner:
                self._identify(table)
        # Details may belong to rows that are themselves details.
        for table in sorted(
            pending, key=lambda t: bool(t.owner and t.owner.target and t.owner.target.table.owner)
        ):
            assert table.owner
            self._resolve(table.owner)
            self.run(
                "INSERT INTO row_nodes SELECT ?, row, node, NULL, source FROM resolved JOIN table_rows USING (row)",
                table.number,
            )
        for table in tables:
            self._add_aliases(table)
            for column in table.used:
                if _is_askable(column):
                    self._add_column(column)

    def _identify(self, table: Table) -> None:
        """Give each row an id: its key, or else its name, or else its place in the table."""
        self.run(
            """CREATE OR REPLACE TABLE identified AS
            WITH described AS (
                SELECT row, source, row_number() OVER (ORDER BY row) AS place, key, name FROM table_rows
                LEFT JOIN (SELECT row, min(text) AS key FROM cells WHERE col = $1 GROUP BY row) USING (row)
                LEFT JOIN (SELECT row, string_agg(text, ' ' ORDER BY list_position($2, col)) AS name
                    FROM cells WHERE list_contains($2, col) GROUP BY row) USING (row)
                WHERE tab = $3
            ), counted AS (SELECT *, row_number() OVER (PARTITION BY name ORDER BY row) AS copy FROM described)
            SELECT *, $4 || coalesce(key, name || if($5 OR copy = 1, '', '#' || copy), '#' || place) AS node,
                if($6, $4 || '#' || place, NULL) AS record
            FROM counted""",
            table.key.number if table.key else -1,
            [column.number for column in table.names] or [-1],
            table.number,
            table.space,
            table.merges_namesakes,
            table.shape == Shape.SERIES,
        )
        self.run("INSERT INTO row_nodes SELECT ?, row, node, record, source FROM identified", table.number)
        noun = row_noun(table.names[0]) if table.names else table.noun
        self._add_type(table.name, noun, "SELECT node FROM identified")
        if table.shape == Shape.LINKS:
            self.run("INSERT INTO mediators SELECT node FROM identified")
            return
        self.run(
            f"""INSERT INTO labels SELECT node, coalesce(name, $1 || ' ' || coalesce(key, place::TEXT)), {Form.NAME}, 0 FROM identified
            UNION SELECT node, $1 || ' ' || key, {Form.CODE}, 0 FROM identified WHERE key IS NOT NULL AND name <> key
            UNION SELECT node, key, {Form.CODE}, 0 FROM identified
            WHERE key IS NOT NULL AND (name IS NULL OR NOT regexp_full_match(key, '\\d{{1,3}}'))""",
            noun,
        )
        if table.shape == Shape.SERIES:
            record = row_noun(next(column for column in table.used if column.varies))
            relation = table.names[0].relation
            self.facts.relations[relation] = Relation(relation, noun, record, ())
            self._add_type(f"{table.name} row", record, "SELECT record FROM identified")
            self.run("INSERT INTO mediators SELECT record FROM identified")
            self.run("INSERT INTO links SELECT record, ?, node, source FROM identified", relation)

    def _add_type(self, key: str, noun: str, nodes: str) -> None:
        self.facts.types[key] = NodeType(key, noun, ())
        self.run(f"INSERT INTO typings SELECT *, ? FROM ({nodes})", key)

    def _add_aliases(self, table: Table) -> None:
        for column in table.aliases:
            self.run(
                "INSERT INTO labels SELECT node, text, ?, 0 FROM cells JOIN row_nodes USING (row) WHERE col = ?",
                int(
                    Form.ALIAS
                    if is_alias(column) or column.coded < 0.5 < column.mean_words - 1
                    else Form.CODE
                ),
                column.number,
            )

    def _resolve(self, column: Column) -> None:
        """Fill `resolved(row, node)`. A reference to a row that is not there gets a node of its own."""
        assert column.target
        target = column.target
        self.run(
            """CREATE OR REPLACE TABLE resolved AS
            WITH options AS (
                SELECT own.row, own.text, other.row AS other_row, node, own.text = other.text AS is_exact
                FROM (FROM cells WHERE col = $1) own LEFT JOIN (FROM cells JOIN row_nodes USING (row) WHERE col = $2) other
                    ON match_key(own.text) = match_key(other.text)
            ), unclear AS (FROM options QUALIFY count(DISTINCT node) OVER (PARTITION BY row, text) > 1
            ), agreement AS (  -- Of namesakes, the one that has most in common with the referring row.
                SELECT unclear.row, other_row, count(*) AS shared FROM unclear JOIN cells a ON a.row = unclear.row
                    JOIN cells b ON b.row = other_row AND a.text = b.text GROUP BY ALL)
            SELECT row, text, arg_max(node, (is_exact, coalesce(shared, 0), -other_row)) AS found, coalesce(found, $3 || text) AS node
            FROM options LEFT JOIN agreement USING (row, other_row) GROUP BY row, text""",
            column.number,
            target.number,
            target.table.space,
        )
        [(missing,)] = self.run("SELECT count(DISTINCT node) FROM resolved WHERE found IS NULL")
        if missing:
            prefix = "" if target in target.table.names else f"{row_noun(target)} "
            self.run(
                f"INSERT INTO labels SELECT node, ? || text, {Form.NAME}, 9 FROM resolved WHERE found IS NULL",
                prefix,
            )
            # A type apart, so that counting a table's things still counts its rows.
            self._add_type(f"not in {target.table.name}", "", "SELECT node FROM resolved WHERE found IS NULL")
            self.facts.notes.append(
                f"{column.relation} holds {missing:,} values that {target.table.name} lacks."
            )

    def _add_column(self, column: Column) -> None:
        table = column.table
        self.facts.relations[column.relation] = column_relation(column)
        subject = "record" if table.shape == Shape.SERIES and column.varies else "node"
        if column.target:
            self._resolve(column)
            self.run(
                f"INSERT INTO links SELECT own.{subject}, ?, resolved.node, source FROM resolved JOIN row_nodes own USING (row)",
                column.relation,
            )
            return
        if column is table.key or column in table.names or column in table.aliases:
            self.facts.unlisted.add(column.relation)
            self.facts.kinds.setdefault(column.relation, Kind.TEXT)
        self.run(
            f"INSERT INTO literals SELECT {subject}, ?, text, source FROM cells JOIN row_nodes USING (row) WHERE col = ?",
            column.relation,
            column.number,
        )


def _is_askable(column: Column) -> bool:
    table = column.table
    if column is table.owner or table.names == [column]:
        return False
    if column is table.key and not column.target:
        return bool(table.names) and not (
            table.is_exported_graph and column.heading.startswith((":", "~", "_"))
        )
    return True
