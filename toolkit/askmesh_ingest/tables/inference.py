"""Takes the staged tables through each stage of inference, and on to facts."""

import re
from collections import defaultdict

from askmesh_ingest.mapping import Mapping
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.staged import Layout
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.exports import GraphExport, is_graph_export
from askmesh_ingest.tables.identity import choose_aliases, choose_key, choose_names
from askmesh_ingest.tables.model import Table
from askmesh_ingest.tables.pieces import whole
from askmesh_ingest.tables.references import find_references
from askmesh_ingest.tables.shapes import choose_shape
from askmesh_ingest.tables.statements import add_statements
from askmesh_ingest.tables.tidy import records_only


def add_tables(facts: Facts, corrections: Mapping) -> list[Table]:
    if not any(facts.staged(Layout.TABLE)):
        return []
    cells = Cells(facts)
    export = GraphExport(cells)
    ordinary = _load(cells, export)
    export.load()
    for table in cells.tables:
        table.corrections = corrections.tables.get(table.name, table.corrections)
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
    add_statements(facts, tables)
    export.add_facts()
    facts.database.execute("DROP TABLE cells; DROP TABLE column_values; DROP TABLE row_nodes")
    return tables


def _load(cells: Cells, export: GraphExport) -> list[Table]:
    """Files alike in headings and, numbers aside, in name are one table, as with one for each year."""
    groups = defaultdict(list)
    for source, staged, file in cells.facts.staged(Layout.TABLE):
        piece = whole(source, staged, file)
        if is_graph_export(piece):
            export.add(staged.name, piece)
        else:
            piece = records_only(cells.facts, source, staged, piece)
            shared_name = re.sub(r"[\W_]*\d[\W\d_]*$", "", staged.name) or staged.name
            groups[shared_name, frozenset(piece.cells)].append((staged, piece))
    tables = []
    for (shared_name, _), group in groups.items():
        first = group[0][0]
        table = cells.load(shared_name if len(group) > 1 else first.name, [piece for _, piece in group])
        table.declared_key, table.foreign_keys = first.key, first.foreign_keys
        tables.append(table)
    return tables
