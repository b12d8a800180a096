"""Compiles every staged source into one snapshot."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from askmesh.errors import BadInputError
from askmesh.graph.snapshot import NodeType
from askmesh.home import Manifest
from askmesh_ingest.account import Account, give_account
from askmesh_ingest.corrections import add_aliases, check_corrections, declared_kinds, reword
from askmesh_ingest.english import relation_words
from askmesh_ingest.mapping import stored_corrections
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.meaning.rdf import add_rdf
from askmesh_ingest.meaning.triples import add_triples
from askmesh_ingest.meaning.values import define_readings, read_values
from askmesh_ingest.readers.staging import Progress
from askmesh_ingest.snapshot.node_types import assign_types
from askmesh_ingest.snapshot.numbering import number_graph
from askmesh_ingest.snapshot.writer import write_arrays, write_database
from askmesh_ingest.staged import staged_sources
from askmesh_ingest.tables.inference import add_tables

_TASK = "Building the graph"


def compile_graph(draft: Manifest, progress: Progress, has_new_corrections: bool = False) -> Account:
    """Replace the draft's graph. Older corrections that no longer name anything are passed over."""
    corrections = stored_corrections(draft)
    folder = draft.create("graph")
    with _workspace(folder) as database:
        progress(_TASK, 0.0)
        facts = Facts(database, staged_sources(draft), declared_kinds(corrections))
        define_readings(facts)
        tables = add_tables(facts, corrections)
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
            check_corrections(facts, tables, corrections)
        relations, types = reword(relations, types, corrections)
        progress(_TASK, 0.4)
        write_arrays(facts, adjacency, types, folder)
        progress(_TASK, 0.5)
        write_database(facts, adjacency, relations, types, folder)
        account = give_account(facts, adjacency, tables, relations, types, corrections)
    account.save(folder)
    progress(_TASK, 1.0)
    return account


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
