from random import Random

import duckdb
import numpy as np
import pytest

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot import adjacency, interning


@pytest.mark.parametrize("rows", [0, 1, 50, 1000])
def test_every_id_is_found_once_however_many_piles_there_are(rows, monkeypatch):
    monkeypatch.setattr(interning, "_PILE", 16)
    random = Random(rows)
    pairs = [(f"é{random.randrange(200)}", random.choice(["", "hub", "é1"])) for _ in range(rows)]
    facts = Facts(duckdb.connect(config={"arrow_large_buffer_size": True}), [])
    facts.put("pairs", "one TEXT, other TEXT", pairs)
    ids, codes = interning.intern(facts, [("pairs", "one"), ("typings", "node"), ("pairs", "other")])
    ids = ids.to_pylist()
    assert sorted(ids) == sorted({each for pair in pairs for each in pair})
    assert [(ids[one], ids[other]) for one, other in zip(codes[0], codes[2], strict=True)] == pairs


@pytest.mark.parametrize("room", [2**63 - 1, 5000])
@pytest.mark.parametrize("seed", range(5))
def test_each_fact_is_kept_once_each_way_with_its_first_source(seed, room, monkeypatch):
    monkeypatch.setattr(adjacency, "_KEYS", room)
    monkeypatch.setattr(adjacency, "_PIECE", 7 + 20 * seed)
    nodes = 23
    columns = np.random.default_rng(seed).integers(
        [nodes - 1, 4, nodes - 1, 3], size=(400, 4), dtype=np.int32
    )
    expected = {}
    for subject, relation, target, source in sorted(columns.tolist(), reverse=True):
        expected[subject, 2 * relation, target] = expected[target, 2 * relation + 1, subject] = source
    arrays = adjacency.adjacency_of(adjacency.Links(*columns.T), nodes)
    found = [
        ((node, arrays.group_steps[group], arrays.targets[edge]), arrays.edge_sources[edge])
        for node in range(nodes)
        for group in range(*arrays.group_offsets[node : node + 2])
        for edge in range(*arrays.edge_offsets[group : group + 2])
    ]
    assert found == sorted(expected.items())
