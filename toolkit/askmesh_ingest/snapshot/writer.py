"""Writes the snapshot's arrays and its SQLite file."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from askmesh.graph.snapshot import NO_TYPE, NodeType, Relation
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot.names import name_entries


def write_arrays(facts: Facts, types: list[NodeType], folder: Path) -> None:
    def fetch(sql: str) -> list[NDArray[Any]]:
        return [np.asarray(column) for column in facts.database.execute(sql).fetchnumpy().values()]

    facts.put("type_numbers", "number INTEGER, type TEXT", [*enumerate(each.id for each in types)])
    kinds, magnitudes, node_types = fetch(f"""
        SELECT kind, coalesce(magnitude, 'NaN'), coalesce(number, {NO_TYPE})
        FROM nodes LEFT JOIN main_types USING (node) LEFT JOIN type_numbers USING (type) ORDER BY node""")
    owners, members = fetch("SELECT number, node FROM members JOIN type_numbers USING (type) ORDER BY ALL")
    nodes, steps, targets, sources = fetch("FROM edges ORDER BY node, step, target")
    starts = np.flatnonzero(
        (np.diff(nodes, prepend=np.int32(-1)) | np.diff(steps, prepend=np.int32(-1))) != 0
    )
    arrays = {
        "kinds": kinds,
        "magnitudes": magnitudes,
        "node_types": node_types,
        "group_offsets": nodes[starts].searchsorted(np.arange(len(kinds) + 1, dtype=np.int32)),
        "group_steps": steps[starts],
        "edge_offsets": np.append(starts, len(targets)),
        "targets": targets,
        "edge_sources": sources,
        "member_offsets": owners.searchsorted(np.arange(len(types) + 1)),
        "type_members": members.astype(np.int64),
    }
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def write_database(facts: Facts, relations: list[Relation], types: list[NodeType], folder: Path) -> None:
    with closing(Database(folder / "graph.sqlite")) as database:
        # The draft is flushed, or thrown away, as a whole.
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000"
        )
        _fill(database, "nodes", {"node": int, "id": str, "name": str}, _node_rows(facts))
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
        entries = ((rank, *entry) for rank, entry in enumerate(name_entries(facts)))
        _fill(database, "names", {"rank": int, "key": str, "node": int, "form": int}, entries)
        database.table("nodes").create_index(["id"], unique=True)
        database.table("names").create_index(["key"])
        # The ascii tokenizer keeps every other character inside a word, so only spaces split a key.
        database.executescript("""
            CREATE VIRTUAL TABLE name_words USING fts5(
                key, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#'");
            INSERT INTO name_words(rowid, key) SELECT rank, key FROM names ORDER BY rank;
            INSERT INTO name_words(name_words) VALUES ('optimize');
            CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, name_words, row);
            CREATE TABLE words(length INTEGER, word TEXT, PRIMARY KEY (length, word)) WITHOUT ROWID;
            INSERT INTO words SELECT length(term), term FROM vocabulary ORDER BY 1, 2""")


def _node_rows(facts: Facts) -> Iterator[tuple[int, str, str]]:
    cursor = facts.database.execute("SELECT node, id, name FROM nodes ORDER BY node")
    while rows := cursor.fetchmany(10_000):
        yield from rows


def _fill(database: Database, name: str, columns: dict[str, Any], rows: Iterable[Sequence[object]]) -> None:
    database.create_table(name, columns, pk=next(iter(columns)))
    # `insert_all` inspects every value, which makes it several times slower.
    with database.atomic():
        database.conn.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows)
