"""Takes the staged tables through each stage of inference, and on to facts."""

from dataclasses import replace
from pathlib import Path

from askmesh_ingest.staged import Layout
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.exports import GraphExport, is_graph_export
from askmesh_ingest.tables.grouping import Group, group_tables, shared_name
from askmesh_ingest.tables.identity import choose_aliases, choose_key, choose_names
from askmesh_ingest.tables.model import Join, Table
from askmesh_ingest.tables.pieces import whole
from askmesh_ingest.tables.references import find_references
from askmesh_ingest.tables.resolving import resolve_references
from askmesh_ingest.tables.shapes import choose_shape
from askmesh_ingest.tables.statements import add_statements
from askmesh_ingest.tables.tidy import records_only


def load_tables(cells: Cells, export: GraphExport) -> None:
    facts, plain = cells.facts, []
    for source, staged, file in facts.staged(Layout.TABLE):
        piece = whole(source, staged, file)
        if is_graph_export(piece):
            export.add(staged.name, piece)
            continue
        if staged.is_grid:  # An empty row is a gap there, but a record in a database.
            piece = replace(piece, condition=f"concat({', '.join(piece.cells.values())}) <> ''")
        plain.append((staged, records_only(facts, source, staged, piece)))
    tables = {group: _load(cells, group) for group in group_tables(facts.sources, plain)}
    for group, table in tables.items():
        if group.parent:
            table.joins.append(Join(table, tables[group.parent]))
    export.load()


def _load(cells: Cells, group: Group) -> Table:
    first, names = group.staged[0], list(dict.fromkeys(staged.name for staged in group.staged))
    # Sheets or files that are named by their periods alone take the name of their workbook or folder.
    paths = [Path(cells.facts.sources[piece.source].path) for piece in group.pieces]
    holder = paths[0].stem if paths[0] == paths[-1] else paths[0].parent.name
    table = cells.load(first.name if len(names) == 1 else shared_name(first.name) or holder, group.pieces)
    table.other_names, table.declared_key, table.foreign_keys = names, first.key, first.foreign_keys
    withheld = {" ".join(heading.split()) for staged in group.staged for heading in staged.withheld}
    for column in table.columns:
        column.is_left_out = column.heading in withheld
    return table


def add_tables(cells: Cells, export: GraphExport) -> None:
    """Infer what the loaded tables mean, and add their facts."""
    facts = cells.facts
    cells.measure()
    tables = [table for table in cells.tables if table.used and table not in export.edges]
    ordinary = [table for table in tables if not table.is_exported_graph]
    for table in tables:
        table.key = choose_key(table)
        table.names = choose_names(table, ordinary)
        table.aliases = choose_aliases(table)
    find_references(cells, ordinary)
    referred = {column.target.table for table in tables for column in table.references if column.target}
    referred |= {join.target for table in tables for join in table.joins}
    for table in tables:
        choose_shape(facts, table, table in referred)
    # A row with nothing but a nested list still holds that list.
    tables += [table for table in cells.tables if table in referred and table not in tables]
    resolve_references(cells, tables)
    add_statements(facts, tables)
    exported = {column.relation for table in tables if table.is_exported_graph for column in table.columns}
    facts.of_columns = facts.relations.keys() - exported
    export.add_facts()
    facts.database.execute("DROP TABLE cells; DROP TABLE column_values")
