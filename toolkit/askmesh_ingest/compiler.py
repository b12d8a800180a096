"""Compiles every staged source into one snapshot."""

import tempfile

import duckdb

from askmesh.graph.snapshot import NodeType
from askmesh.home import Manifest
from askmesh.words import identifier_words
from askmesh_ingest.english import local_name
from askmesh_ingest.mapping import stored_mapping
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.meaning.rdf import add_rdf
from askmesh_ingest.meaning.triples import add_triples
from askmesh_ingest.meaning.values import define_readings, read_values
from askmesh_ingest.readers.staging import Progress, no_progress
from askmesh_ingest.snapshot.node_types import assign_types
from askmesh_ingest.snapshot.numbering import number_graph
from askmesh_ingest.snapshot.writer import write_arrays, write_database
from askmesh_ingest.staged import staged_sources
from askmesh_ingest.tables.statements import add_tables

_TASK = "Building the graph"


def compile_graph(draft: Manifest, progress: Progress = no_progress) -> None:
    sources = staged_sources(draft)
    mapping = stored_mapping(draft)
    folder = draft.create("graph")
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        duckdb.connect(config={"temp_directory": scratch, "autoinstall_known_extensions": False}) as database,
    ):
        database.execute("SET enable_progress_bar = false")
        facts = Facts(database, sources)
        define_readings(facts)
        add_triples(facts)
        add_rdf(facts)
        tables = add_tables(facts, mapping)
        progress(_TASK, 0.15)
        read_values(facts)
        number_graph(facts)
        progress(_TASK, 0.35)
        relations = [facts.relation(key) for (key,) in facts.run("SELECT id FROM relations ORDER BY number")]
        assign_types(facts, relations)
        types = [
            facts.types.get(key) or NodeType(key, identifier_words(local_name(key)), ())
            for (key,) in facts.run("SELECT DISTINCT type FROM members ORDER BY type")
        ]
        progress(_TASK, 0.5)
        write_arrays(facts, types, folder)
        progress(_TASK, 0.6)
        write_database(facts, relations, types, folder)
        progress(_TASK, 1.0)
