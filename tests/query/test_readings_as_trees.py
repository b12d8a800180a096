"""A reading's tree gives the answers that its moves gave, however the graph shows the rows."""

import random
from contextlib import suppress

import pytest

from askmesh.answers import answer_key
from askmesh.backends.from_sql import SqlNotConvertedError, from_sql
from askmesh.backends.local.graph import LocalGraph
from askmesh.home import Home
from askmesh.query.nodes import Things
from askmesh_ingest.sources import add_sources
from askmesh_teach.corpora.generated.generator import generate
from askmesh_teach.corpora.generated.phrasebook import Phrasebook

PORTS = ["Marl", "Fenn", "Sorrel", "Tansy", "Brindle"]
BOATS = ["Swift", "Petrel", "Heron", "Curlew", "Dunlin", "Gannet"]
SAILORS = ["Ona Quill", "Bram Marsh", "Ida Tolliver", "Tom Askew", "Edda Voss"]


def lines(header, rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in [*header, *rows])


def tables(rng):
    """Things, details, pairs, a series, lists, times, and a reference to a row that is missing."""

    def day():
        return f"{rng.randint(2019, 2022)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"

    boats = [
        (f"B{n}", name, rng.choice([*PORTS, ""]), rng.randint(1, 4) * 10, day(), rng.choice(["yes", "no"]))
        for n, name in enumerate(BOATS)
    ]
    sailors = [
        (n + 500, name, "|".join(rng.sample(["rope", "sail", "cook"], 2)), f"{day()} 09:{n}0")
        for n, name in enumerate(SAILORS)
    ]
    return {
        "ports.csv": lines([("name", "berths")], [(name, rng.randint(0, 9)) for name in PORTS[1:]]),
        "boats.csv": lines([("boat_id", "name", "port", "tons", "launch_date", "insured")], boats),
        "boat_sizes.csv": lines([("boat_id", "length")], [(f"B{n}", rng.randint(5, 9)) for n in range(5)]),
        "sailors.csv": lines([("sailor_id", "name", "skills", "hired_at")], sailors),
        "crews.csv": lines(
            [("boat_id", "sailor_id")],
            {(f"B{rng.randrange(6)}", 500 + rng.randrange(5)): 0 for _ in range(9)},
        ),
        "harvests.csv": lines(
            [("farm", "owner", "year", "tonnes")],
            [
                (f"{port} Farm", SAILORS[n], year, rng.randint(1, 5))
                for n, port in enumerate(PORTS)
                for year in (2020, 2021)
            ],
        ),
    }


def triples(rng):
    facts = [(boat, "type", "boat") for boat in BOATS] + [(each, "type", "sailor") for each in SAILORS]
    facts += [(boat, "home port", rng.choice(PORTS)) for boat in BOATS]
    facts += [(boat, "weight", rng.randint(1, 4) * 10) for boat in BOATS + BOATS[:2]]
    facts += [(each, "birth date", f"19{rng.randint(60, 90)}-0{rng.randint(1, 9)}-15") for each in SAILORS]
    for n in range(8):
        facts += [(rng.choice(SAILORS), "post", f"m.0{n}"), (f"m.0{n}", "ship", rng.choice(BOATS))]
    return {"facts.tsv": lines([], facts, "\t")}


def both(rng):
    edges = [(500 + n, "mentors", 500 + rng.randrange(5)) for n in range(5)]
    return tables(rng) | {"edges.csv": lines([("source", "relation", "target")], edges)}


@pytest.mark.parametrize("make", [tables, triples, both])
def test_a_tree_gives_the_answers_of_its_moves_and_comes_back_from_its_sql(make, tmp_path):
    files = make(random.Random(1))
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    home = Home(tmp_path / "home")
    with home.draft() as draft:
        add_sources(draft, [tmp_path / name for name in files])
    graph = LocalGraph(home.current().folder("graph"))
    backend = graph.backend
    queries = {example.query for example in generate(graph, Phrasebook(graph), 70, seed=0) if example.query}
    assert len(queries) > 35
    came_back = 0
    for query in queries:
        result = graph.execute(query)
        names = [node.name for node in graph.describe(result.nodes).values() if node.name]
        rows = backend.run(tree := backend.as_tree(query)).rows
        wanted = names if result.computed is None else [result.computed]
        assert {answer_key(row.cells[0]) for row in rows if row.cells[0]} == set(map(answer_key, wanted)), (
            query
        )
        ids = [term.id for node in tree.walk() if isinstance(node, Things) for term in node.things]
        with suppress(SqlNotConvertedError):
            again = from_sql(backend.sql(tree), backend.catalog, "duckdb", backend.things(ids))
            assert sorted(row.cells for row in backend.run(again).rows) == sorted(row.cells for row in rows)
            came_back += 1
    assert came_back >= 0.9 * len(queries)
