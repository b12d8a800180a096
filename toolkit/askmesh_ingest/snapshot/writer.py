"""Writes the snapshot's arrays and its SQLite file."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from sqlite_utils import Database

from askmesh.backends.elements import NO_TYPE, NodeType, Relation
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot.adjacency import Adjacency
from askmesh_ingest.snapshot.names import name_entries

_BATCH_ROWS = 150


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
    with closing(Database(folder / "graph.sqlite")) as database:
        # The draft is flushed, or thrown away, as a whole.
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000"
        )
        nodes = facts.stream("SELECT node, id, name FROM nodes")
        _fill(database, "nodes", {"node": int, "id": str, "name": str}, nodes)
        _fill(
            database,
            "relations",
            {"relation": int, "id": str, "label": str, "owner": str, "synonyms": str},
            ((n, *relation[:3], json.dumps(relation.synonyms)) for n, relation in enumerate(relations)),
        )
        _fill(
            database,
            "types",
            {"type": int, "id": str, "label": str, "synonyms": str},
            ((n, each.id, each.label, json.dumps(each.synonyms)) for n, each in enumerate(types)),
        )
        _fill(database, "sources", {"source": int, "name": str}, enumerate(facts.source_names))
        _fill(database, "currencies", {"currency": int, "name": str}, facts.run("FROM currencies"))
        entries = ((rank, *entry) for rank, entry in enumerate(name_entries(facts, adjacency)))
        _fill(database, "names", {"rank": int, "key": str, "node": int, "form": int}, entries)
        database.table("nodes").create_index(["id"], unique=True)
        database.table("names").create_index(["key"])
        # The ascii tokenizer keeps every other character inside a word, so only spaces split a key.
        database.executescript("""
            CREATE VIRTUAL TABLE name_words USING fts5(
                key, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#'");
            -- One merge at the end, since merging on the way copies each entry again and again.
            INSERT INTO name_words(name_words, rank) VALUES ('automerge', 0), ('crisismerge', 500);
            INSERT INTO name_words(rowid, key) SELECT rank, key FROM names ORDER BY rank;
            INSERT INTO name_words(name_words) VALUES ('optimize');
            CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, name_words, row);
            CREATE TABLE words(length INTEGER, word TEXT, PRIMARY KEY (length, word)) WITHOUT ROWID;
            INSERT INTO words SELECT length(term), term FROM vocabulary ORDER BY 1, 2""")


def _fill(database: Database, name: str, columns: dict[str, Any], rows: Iterable[Sequence[object]]) -> None:
    database.create_table(name, columns, pk=next(iter(columns)))
    # `insert_all` inspects every value, and `executemany` runs a statement for each row. Both are slower.
    marks, remaining = f"({', '.join('?' * len(columns))})", iter(rows)
    with database.atomic():
        while batch := list(islice(remaining, _BATCH_ROWS)):
            values = ", ".join([marks] * len(batch))
            database.conn.execute(f"INSERT INTO {name} VALUES {values}", [*chain.from_iterable(batch)])
