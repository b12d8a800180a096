"""Writes the snapshot's arrays and its SQLite file."""

import json
from pathlib import Path

import numpy as np

from askmesh.backends.elements import NO_TYPE, NodeType, Relation
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot.adjacency import Adjacency
from askmesh_ingest.snapshot.names import name_entries
from askmesh_ingest.snapshot.sqlite_files import fill, index_words, new_database


def write_arrays(facts: Facts, adjacency: Adjacency, types: list[NodeType], folder: Path) -> None:
    facts.put("type_numbers", "number INTEGER, type TEXT", [*enumerate(each.id for each in types)])
    kinds, magnitudes = facts.arrays("SELECT kind, coalesce(magnitude, 'NaN') FROM nodes")
    typed, main_types = facts.arrays("SELECT node, number FROM main_types JOIN type_numbers USING (type)")
    node_types = np.full(len(kinds), NO_TYPE, np.int32)
    node_types[typed] = main_types
    owners, members = facts.arrays(
        "SELECT number, node FROM members JOIN type_numbers USING (type) ORDER BY ALL"
    )
    arrays = {
        "kinds": kinds,
        "magnitudes": magnitudes,
        "node_types": node_types,
        **adjacency._asdict(),
        "member_offsets": owners.searchsorted(np.arange(len(types) + 1)),
        "type_members": members.astype(np.int64),
    }
    if facts.run("FROM value_nodes WHERE utc <> magnitude LIMIT 1"):
        [arrays["utc_magnitudes"]] = facts.arrays("SELECT coalesce(utc, magnitude, 'NaN') FROM nodes")
    if facts.run("FROM currencies LIMIT 1"):
        [arrays["node_currencies"]] = facts.arrays("SELECT coalesce(currency, 0) FROM nodes")
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def write_database(
    facts: Facts, adjacency: Adjacency, relations: list[Relation], types: list[NodeType], folder: Path
) -> None:
    with new_database(folder / "graph.sqlite") as database:
        nodes = facts.stream("SELECT node, id, name FROM nodes")
        fill(database, "nodes", {"node": int, "id": str, "name": str}, nodes)
        fill(
            database,
            "relations",
            {"relation": int, "id": str, "label": str, "owner": str, "synonyms": str},
            ((n, *relation[:3], json.dumps(relation.synonyms)) for n, relation in enumerate(relations)),
        )
        fill(
            database,
            "types",
            {"type": int, "id": str, "label": str, "synonyms": str},
            ((n, each.id, each.label, json.dumps(each.synonyms)) for n, each in enumerate(types)),
        )
        fill(database, "sources", {"source": int, "name": str}, enumerate(facts.source_names))
        fill(database, "currencies", {"currency": int, "name": str}, facts.run("FROM currencies"))
        entries = ((rank, *entry) for rank, entry in enumerate(name_entries(facts, adjacency)))
        fill(database, "names", {"rank": int, "key": str, "node": int, "form": int}, entries)
        database.table("nodes").create_index(["id"], unique=True)
        database.table("names").create_index(["key"])
        index_words(database, "name_words", "names")
