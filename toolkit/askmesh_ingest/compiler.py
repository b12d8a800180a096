"""Compiles every staged source into one snapshot."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from askmesh.backends.elements import NodeType
from askmesh.catalog.tables import StoredTables
from askmesh.errors import BadInputError
from askmesh.home import FORMAT_VERSION, Manifest
from askmesh_ingest.account import Account, give_account, graph_folder, stored_account
from askmesh_ingest.corrections import add_aliases, check_corrections, declared_kinds, reword
from askmesh_ingest.definitions import Definitions
from askmesh_ingest.english import heading_key, relation_words
from askmesh_ingest.fitting import Headings, fit_corrections, keep_ignoring
from askmesh_ingest.mapping import Mapping, store_corrections, stored_corrections
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.meaning.rdf import add_rdf
from askmesh_ingest.meaning.triples import add_triples
from askmesh_ingest.meaning.values import define_readings, read_values
from askmesh_ingest.migration import convert_sources
from askmesh_ingest.readers.staging import Progress
from askmesh_ingest.snapshot.node_types import assign_types
from askmesh_ingest.snapshot.numbering import number_graph
from askmesh_ingest.snapshot.rows import write_rows
from askmesh_ingest.snapshot.writer import write_arrays, write_database
from askmesh_ingest.staged import staged_sources
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.computed import Computed, add_computed
from askmesh_ingest.tables.exports import GraphExport
from askmesh_ingest.tables.inference import add_tables, load_tables

_TASK = "Building the graph"


def compile_graph(draft: Manifest, progress: Progress, has_new_corrections: bool = False) -> Account:
    """Replace the draft's graph. Older corrections that no longer name anything are passed over."""
    convert_sources(draft)
    corrections = stored_corrections(draft)
    before = None if has_new_corrections else _headings_before(draft) if corrections.tables else {}
    folder = draft.create("graph")

    def build(computed: list[Computed]) -> Account:
        fresh = corrections.model_copy(deep=True)  # A build adds its guesses to them, and tells of those.
        return _build(draft, folder, fresh, before, has_new_corrections, computed, progress)

    account = build([])
    if account.mapping.definitions:
        # Only a built graph says what a definition's names mean. What they compute then needs a second build.
        definitions = Definitions(folder, account.mapping.definitions, is_strict=has_new_corrections)
        if definitions.computed:
            shutil.rmtree(folder)
            folder.mkdir()
            account = build(definitions.computed)
        definitions.save(account)
    account.save(folder)
    progress(_TASK, 1.0)
    return account


def _build(
    draft: Manifest,
    folder: Path,
    corrections: Mapping,
    before: Headings | None,
    has_new_corrections: bool,
    computed: list[Computed],
    progress: Progress,
) -> Account:
    with _workspace(folder) as database:
        progress(_TASK, 0.0)
        facts = Facts(database, staged_sources(draft))
        define_readings(facts)
        cells = Cells(facts)
        export = GraphExport(cells)
        load_tables(cells, export)
        if guesses := keep_ignoring(corrections, cells.tables, before):
            facts.notes += guesses
            store_corrections(draft, corrections, Mapping())
        corrections = fit_corrections(corrections, cells.tables)
        for table in cells.tables:
            table.corrections = corrections.tables.get(table.name, table.corrections)
        facts.kinds |= declared_kinds(corrections)
        add_tables(cells, export)
        add_computed(cells, computed)
        add_triples(facts)
        add_rdf(facts)
        progress(_TASK, 0.15)
        read_values(facts)
        adjacency = number_graph(facts)
        add_aliases(facts, corrections)
        progress(_TASK, 0.3)
        relations = [facts.relation(key) for (key,) in facts.run("SELECT id FROM relations ORDER BY number")]
        if not relations:
            raise BadInputError(
                "The data holds no facts, at most names. Check the file's separator, and that it has "
                "a header and two or more columns, or a subject, a relation and an object on each line."
            )
        assign_types(facts, adjacency, relations)
        types = [
            facts.types.setdefault(key, NodeType(key, relation_words(key)[0], ()))
            for (key,) in facts.run("SELECT DISTINCT type FROM members ORDER BY type")
        ]
        if has_new_corrections:
            check_corrections(facts, cells.tables, corrections)
        relations, types = reword(relations, types, corrections)
        progress(_TASK, 0.4)
        write_arrays(facts, adjacency, types, folder)
        progress(_TASK, 0.5)
        write_database(facts, adjacency, relations, types, folder)
        write_rows(facts, cells, export, folder)
        return give_account(
            facts,
            adjacency,
            [t for t in cells.tables if t not in export.edges],
            relations,
            types,
            corrections,
        )


def _headings_before(draft: Manifest) -> Headings:
    is_known = (
        "graph" in draft.parts and draft.is_intact("graph") and draft.format_of("graph") == FORMAT_VERSION
    )
    if not is_known:
        return {}
    ignored = stored_account(draft).mapping.tables
    return {
        table.name: {
            *(heading_key(column.heading) for column in table.columns),
            *map(heading_key, (table.name in ignored and ignored[table.name].ignore) or ()),
        }
        for table in StoredTables.load(graph_folder(draft)).tables
    }


@contextmanager
def _workspace(folder: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A database in memory, which spills into the draft and never downloads an extension."""
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        duckdb.connect(config={"temp_directory": scratch, "autoinstall_known_extensions": False}) as database,
    ):
        # Without large buffers, a batch of long texts overflows Arrow's 2 GB.
        database.execute("SET enable_progress_bar = false; SET arrow_large_buffer_size = true")
        yield database
