"""Property graphs, as Neo4j and Gremlin export them to CSV.

The nodes of each label become a table, which is then named and typed like any other.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import compress

from askmesh.backends.elements import NodeType, Relation
from askmesh.backends.quoting import sql_text
from askmesh.english.nouns import singular_ending
from askmesh_ingest.english import heading_words
from askmesh_ingest.graph_headings import Heading, Role, are_graph_headings, parse_heading
from askmesh_ingest.staged import ITEM_SEPARATOR
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.model import Column, Table
from askmesh_ingest.tables.pieces import Piece

_KEY, _FROM, _TO = ":ID", ":START_ID", ":END_ID"
_SEPARATOR = f"chr({ord(ITEM_SEPARATOR)})"


def is_graph_export(piece: Piece) -> bool:
    return are_graph_headings(piece.cells)


class _File:
    """A file of nodes or edges, or as APOC writes them, of both."""

    def __init__(self, name: str, piece: Piece) -> None:
        self.name, self.piece = name, piece
        self.headings: dict[Role, list[Heading]] = defaultdict(list)
        for heading in map(parse_heading, piece.cells):
            self.headings[heading.role].append(heading)
        self.has_edges = bool(self.headings[Role.START] and self.headings[Role.END])
        self.has_nodes = bool(
            self.headings[Role.ID] and (self.headings[Role.EDGE_LABEL] or not self.has_edges)
        )

    def cells(self, role: Role) -> list[str]:
        return [self.piece.cells[heading.text] for heading in self.headings[role]]

    def space(self, role: Role) -> str:
        return next((heading.space for heading in self.headings[role] if heading.space), "")

    def prefix(self, role: Role) -> str:
        return f"{self.space(role)}/" if self.space(role) else ""

    def properties(self) -> dict[str, str]:
        """Columns without the `:type` in their headings, and with arrays split."""
        parts_of_id = self.headings[Role.ID] if len(self.headings[Role.ID]) > 1 else []
        headings = [each for each in parts_of_id if each.name] + self.headings[Role.PROPERTY]
        return {heading.name or heading.text: self._values(heading) for heading in headings}

    def _values(self, heading: Heading) -> str:
        sql = self.piece.cells[heading.text]
        if "_labels" in self.piece.cells or self.headings[Role.EDGE_LABEL]:  # APOC writes a list as JSON.
            return f"""CASE WHEN starts_with({sql}, '[') AND json_valid({sql})
                THEN coalesce(array_to_string(json_extract_string({sql}, '$[*]'), {_SEPARATOR}), '')
                ELSE {sql} END"""
        if heading.is_array:
            # Neptune writes a semicolon within a value as `\;`.
            return rf"replace(replace({sql}, ';', {_SEPARATOR}), '\' || {_SEPARATOR}, ';')"
        return rf"replace({sql}, '\;', ';')"


class GraphExport:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.facts = cells.facts
        self.edges: dict[Table, tuple[str, str]] = {}  # With the id spaces of their two ends.
        self._files: list[_File] = []
        self._node_pieces: dict[tuple[str, str, str], list[Piece]] = defaultdict(list)
        self._edge_pieces: dict[tuple[str, str, str], list[Piece]] = defaultdict(list)
        self._further_labels: list[tuple[Piece, str, str, str]] = []
        self._plain_relations: dict[tuple[str, int], str] = {}  # By label, and the table that they leave.

    def add(self, name: str, piece: Piece) -> None:
        self._files.append(_File(name, piece))

    def _id(self, file: _File, role: Role) -> str:
        """SQL for an id, which may have several columns.

        An edge may give such an id in one column, with its parts run together. If none does, they are
        kept apart, so that (1, 11) is not (11, 1).
        """
        if len(cells := file.cells(role)) == 1:
            return cells[0]
        is_run_together = any(
            len(other.headings[end]) == 1 and other.space(end) == file.space(role)
            for other in self._files
            for end in (Role.START, Role.END)
        )
        return f"concat_ws('{'' if is_run_together else '/'}', {', '.join(cells)})"

    def _sort_edges(self, file: _File) -> str:
        """Sort the file's edges by their label, and give the condition that such a row meets."""
        start, end = self._id(file, Role.START), self._id(file, Role.END)
        edges = replace(file.piece, cells={_FROM: start, _TO: end} | file.properties())
        label = [*file.cells(Role.EDGE_LABEL), *file.cells(Role.LABEL), "''"][0]
        condition = f"{start} <> '' AND {end} <> ''"
        for each, part in self._split(edges, label, condition):
            self._edge_pieces[each or file.name, file.prefix(Role.START), file.prefix(Role.END)].append(part)
        return condition

    def _sort_nodes(self, file: _File) -> str:
        """Sort the file's nodes by their first label, and give the condition that such a row meets."""
        ids, node, prefix = file.headings[Role.ID], self._id(file, Role.ID), file.prefix(Role.ID)
        key = ids[0].name if len(ids) == 1 and ids[0].name else _KEY
        nodes = replace(file.piece, cells={key: node} | file.properties())
        declared = [sql_text(each.label) for each in ids if each.label]
        listed = ", ".join(["''", *declared, *file.cells(Role.LABEL)])
        labels = f"regexp_extract_all(concat_ws(';', {listed}), '[^;:|]+')"
        condition = f"{node} <> ''"
        for each, part in self._split(nodes, f"coalesce({labels}[1], '')", condition):
            self._node_pieces[each or file.space(Role.ID) or file.name, prefix, key].append(part)
        self._further_labels.append((replace(nodes, condition=condition), prefix, node, labels))
        return condition

    def _sort_rows(self, file: _File) -> None:
        conditions = [self._sort_edges(file)] if file.has_edges else []
        conditions += [self._sort_nodes(file)] if file.has_nodes else []
        [(lost,)] = self.facts.run(
            f"SELECT count(*) FROM read_parquet(?) WHERE NOT ({' OR '.join(conditions)})", file.piece.file
        )
        if lost:
            source = self.facts.source_names[file.piece.source]
            self.facts.notes.append(f"Rows of {source} that lack an id or an end were left out: {lost:,}.")

    def _split(self, piece: Piece, label: str, condition: str) -> list[tuple[str, Piece]]:
        """The rows of each label, with only the columns that they use: APOC gives all labels one header."""
        uses = ", ".join(f"bool_or({sql} <> '')" for sql in piece.cells.values())
        found = self.facts.run(
            f"SELECT {label}, [{uses}] FROM read_parquet(?) WHERE {condition} GROUP BY 1 ORDER BY 1",
            piece.file,
        )
        parts = []
        for each, used in found:
            cells = dict(compress(piece.cells.items(), used))
            parts.append(
                (
                    each,
                    replace(piece, cells=cells, condition=f"{condition} AND {label} = ?", parameters=[each]),
                )
            )
        return parts

    def load(self) -> None:
        for file in self._files:
            self._sort_rows(file)
        for (label, space, key), pieces in self._node_pieces.items():
            table = self.cells.load(label, pieces)
            table.space, table.declared_key, table.is_exported_graph = space, [key], True
        for (label, *spaces), pieces in self._edge_pieces.items():
            self.edges[self.cells.load(label, pieces)] = (spaces[0], spaces[1])

    def add_facts(self) -> None:
        """Add the edges, and the labels after a node's first. The nodes themselves are in place."""
        for piece, space, key, labels in self._further_labels:
            select = f"SELECT ? || {key} AS node, unnest({labels}[2:]) AS label FROM read_parquet(?)"
            self.facts.run(f"INSERT INTO typings {select} WHERE {piece.condition}", space, piece.file)
        for table, spaces in self.edges.items():
            self._add_edges(table, *spaces)

    def _add_edges(self, table: Table, from_space: str, to_space: str) -> None:
        start, end, *properties = table.columns
        self.facts.run(
            """CREATE OR REPLACE TABLE joined AS
            SELECT a.row, own.source, $1 || a.text AS start, $2 || b.text AS finish,
                $3 || dense_rank() OVER (ORDER BY a.row) AS edge, coalesce(origin.tab, -1) AS origin
            FROM cells a JOIN cells b USING (row) JOIN table_rows own USING (row)
                LEFT JOIN (SELECT node, min(tab) AS tab FROM row_nodes GROUP BY node) origin
                    ON origin.node = $1 || a.text
            WHERE a.col = $4 AND b.col = $5""",
            *(from_space, to_space, f"{table.space}#", start.number, end.number),
        )
        properties = [column for column in properties if not column.is_ignored]
        # A plain link is there only once, so edges that repeat need a node each, like those with properties.
        [(are_parallel,)] = self.facts.run("SELECT count(DISTINCT (start, finish)) < count(*) FROM joined")
        has_mediators = bool(properties) or are_parallel
        # That a country contains an airport, and that a continent does, are two relations to whoever asks.
        origins = [number for (number,) in self.facts.run("SELECT DISTINCT origin FROM joined ORDER BY 1")]
        for number in origins:
            origin = self.cells.tables[number] if number >= 0 else None
            key = f"{origin.name}.{table.name}" if origin and len(origins) > 1 else table.name
            if not has_mediators:
                # Edges that differ only in the id space at which they end are one relation.
                key = self._plain_relations.setdefault((table.title, number), key)
            self.facts.relations[key] = Relation(
                key, heading_words(table.title), origin.noun if origin else "", ()
            )
            target = "edge" if has_mediators else "finish"
            self.facts.run(
                f"INSERT INTO links SELECT start, ?, {target}, source FROM joined WHERE origin = ?",
                key,
                number,
            )
        if has_mediators:
            self._add_mediators(table, properties, origins)

    def _add_mediators(self, table: Table, properties: list[Column], origins: list[int]) -> None:
        """The edge's own name leads to the mediator, and the name of what it ends at leads on."""
        facts, noun, onward = (
            self.facts,
            singular_ending(heading_words(table.title)),
            table.columns[1].relation,
        )
        goals = facts.run("SELECT DISTINCT tab FROM joined JOIN row_nodes ON node = finish")
        is_telling = len(goals) == 1 and goals[0][0] not in origins
        label = self.cells.tables[goals[0][0]].noun if is_telling else "to"
        facts.types[table.name] = NodeType(table.name, noun, ())
        facts.relations[onward] = Relation(onward, label, noun, ())
        facts.run("INSERT INTO mediators SELECT edge FROM joined")
        facts.run("INSERT INTO typings SELECT edge, ? FROM joined", table.name)
        facts.run("INSERT INTO links SELECT edge, ?, finish, source FROM joined", onward)
        for column in properties:
            facts.relations[column.relation] = Relation(column.relation, column.words, noun, ())
            facts.run(
                """INSERT INTO literals SELECT edge, ?, text, source
                FROM joined JOIN cells USING (row) WHERE col = ?""",
                column.relation,
                column.number,
            )
