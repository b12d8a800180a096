"""Property graphs, as Neo4j and Gremlin export them to CSV.

The nodes of each label become a table, which is then named and typed like any other.
"""

import re
from collections import defaultdict
from dataclasses import replace

from askmesh.graph.snapshot import NodeType, Relation
from askmesh_ingest.english import heading_words, singular
from askmesh_ingest.staged import ITEM_SEPARATOR
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.model import Column, Table
from askmesh_ingest.tables.pieces import Piece

_ROLES = {
    "id": re.compile(r"(?i)(.*):id(?:\((.*)\))?(?:\{.*\})?|~id|_id"),
    "label": re.compile(r"(?i).*:(?:label|type)|~label|_labels"),
    "type": re.compile(r"_type"),
    "from": re.compile(r"(?i)(.*):start_id(?:\((.*)\))?|~from|_start"),
    "to": re.compile(r"(?i)(.*):end_id(?:\((.*)\))?|~to|_end"),
}
_PROPERTY = re.compile(r"(.*?)(?::(\w+)(\[\])?(\(\w+\))?(\[\])?(\{.*\})?)?", re.DOTALL)
_KEY, _FROM, _TO = ":ID", ":START_ID", ":END_ID"


def _roles(piece: Piece) -> dict[str, re.Match[str]]:
    matches = ((role, pattern.fullmatch(h)) for role, pattern in _ROLES.items() for h in piece.cells)
    return {role: match for role, match in matches if match}


def is_graph_export(piece: Piece) -> bool:
    roles = _roles(piece)
    # A lone `_id` is what document stores call their key.
    return {"from", "to"} <= roles.keys() or ("id" in roles and (roles["id"][0] != "_id" or "label" in roles))


def _space(match: re.Match[str]) -> str:
    return f"{match[2]}/" if match[2] else ""


class GraphExport:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.facts = cells.facts
        self.edges: dict[Table, tuple[str, str]] = {}  # With the id spaces of their two ends.
        self._node_pieces: dict[tuple[str, str, str], list[Piece]] = defaultdict(list)
        self._edge_pieces: dict[tuple[str, str, str], list[Piece]] = defaultdict(list)
        self._further_labels: list[tuple[Piece, str, str, str]] = []
        self._plain_relations: dict[tuple[str, int], str] = {}  # By label, and the table that they leave.

    def add(self, name: str, piece: Piece) -> None:
        roles = _roles(piece)
        sql = {role: piece.cells[match[0]] for role, match in roles.items()}
        properties = _properties(piece, {match[0] for match in roles.values()})
        has_edges = "from" in roles and "to" in roles
        if has_edges:
            edges = replace(piece, cells={_FROM: sql["from"], _TO: sql["to"]} | properties)
            label = sql.get("type") or sql.get("label", "''")
            for each, part in self._split(edges, label, f"{sql['from']} <> '' AND {sql['to']} <> ''"):
                self._edge_pieces[each or name, _space(roles["from"]), _space(roles["to"])].append(part)
        if "id" in roles and (not has_edges or "type" in roles):
            key, space = roles["id"][1] or _KEY, _space(roles["id"])
            nodes = replace(piece, cells={key: sql["id"]} | properties)
            labels = f"regexp_extract_all({sql.get('label', repr(''))}, '[^;:]+')"
            for each, part in self._split(nodes, f"coalesce({labels}[1], '')", f"{sql['id']} <> ''"):
                self._node_pieces[each or roles["id"][2] or name, space, key].append(part)
            self._further_labels.append((piece, space, sql["id"], labels))

    def _split(self, piece: Piece, label: str, condition: str) -> list[tuple[str, Piece]]:
        found = self.facts.run(
            f"SELECT DISTINCT {label} FROM read_parquet(?) WHERE {condition} ORDER BY 1", piece.file
        )
        return [
            (each, replace(piece, condition=f"{condition} AND {label} = ?", parameters=[each]))
            for (each,) in found
        ]

    def load(self) -> None:
        for (label, space, key), pieces in self._node_pieces.items():
            table = self.cells.load(label, pieces)
            table.space, table.declared_key, table.is_exported_graph = space, [key], True
        for (label, *spaces), pieces in self._edge_pieces.items():
            self.edges[self.cells.load(label, pieces)] = (spaces[0], spaces[1])

    def add_facts(self) -> None:
        """Add the edges, and the labels after a node's first. The nodes themselves are in place."""
        for piece, space, key, labels in self._further_labels:
            select = f"SELECT ? || {key} AS node, unnest({labels}[2:]) AS label FROM read_parquet(?)"
            self.facts.run(f"INSERT INTO typings {select}", space, piece.file)
        for table, spaces in self.edges.items():
            self._add_edges(table, *spaces)

    def _add_edges(self, table: Table, from_space: str, to_space: str) -> None:
        start, end, *properties = table.columns
        self.facts.run(
            """CREATE OR REPLACE TABLE joined AS
            SELECT a.row, own.source, $1 || a.text AS start, $2 || b.text AS finish,
                $3 || dense_rank() OVER (ORDER BY a.row) AS edge, coalesce(origin.tab, -1) AS origin
            FROM cells a JOIN cells b USING (row) JOIN table_rows own USING (row)
                LEFT JOIN row_nodes origin ON origin.node = $1 || a.text
            WHERE a.col = $4 AND b.col = $5""",
            *(from_space, to_space, f"{table.space}#", start.number, end.number),
        )
        properties = [column for column in properties if not column.is_ignored]
        # That a country contains an airport, and that a continent does, are two relations to whoever asks.
        origins = [number for (number,) in self.facts.run("SELECT DISTINCT origin FROM joined ORDER BY 1")]
        for number in origins:
            origin = self.cells.tables[number] if number >= 0 else None
            key = f"{origin.name}.{table.name}" if origin and len(origins) > 1 else table.name
            if not properties:
                # Edges that differ only in the id space at which they end are one relation.
                key = self._plain_relations.setdefault((table.title, number), key)
            self.facts.relations[key] = Relation(
                key, heading_words(table.title), origin.noun if origin else "", ()
            )
            target = "edge" if properties else "finish"
            self.facts.run(
                f"INSERT INTO links SELECT start, ?, {target}, source FROM joined WHERE origin = ?",
                key,
                number,
            )
        if properties:
            self._add_mediators(table, properties, origins)

    def _add_mediators(self, table: Table, properties: list[Column], origins: list[int]) -> None:
        """The edge's own name leads to the mediator, and the name of what it ends at leads on."""
        facts, noun, onward = self.facts, singular(heading_words(table.title)), table.columns[1].relation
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


def _properties(piece: Piece, special: set[str]) -> dict[str, str]:
    """Columns without the `:type` in their headings, and with arrays split."""
    properties = {}
    for heading, sql in piece.cells.items():
        match = _PROPERTY.fullmatch(heading)
        if match and heading not in special and (match[2] or "").lower() != "ignore":
            is_array = match[3] or match[5]
            properties[match[1]] = f"replace({sql}, ';', chr({ord(ITEM_SEPARATOR)}))" if is_array else sql
    return properties
