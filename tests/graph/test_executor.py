"""The executor against SQL, on random graphs and random queries."""

import random
import sqlite3

import pytest

from askmesh.backends.evidence import IS_A
from askmesh.backends.local.evidence import chains, deciding_facts
from askmesh.backends.local.executor import execute
from askmesh.backends.local.moves import (
    Comparator,
    Compare,
    Exists,
    Extreme,
    Follow,
    Linked,
    Measure,
    Members,
    Start,
    Total,
)
from askmesh.backends.local.snapshot import Snapshot

BASE = "http://example.org/"
LINKS, NUMBERS, TYPES = ("likes", "owns", "knows"), ("weight", "price"), ("Cat", "Dog")
THINGS = [f"thing{number}" for number in range(25)]
TESTS = {
    Comparator.WITHIN: "v BETWEEN {low} AND {high}",
    Comparator.ABOVE: "v > {high}",
    Comparator.BELOW: "v < {low}",
    Comparator.AT_LEAST: "v >= {low}",
    Comparator.AT_MOST: "v <= {high}",
}


class World:
    """The same random facts as a snapshot, and as rows that never passed through the importer."""

    def __init__(self, imported, seed):
        self.chooser = chooser = random.Random(seed)
        links = {(chooser.choice(THINGS), chooser.choice(LINKS), chooser.choice(THINGS)) for _ in range(110)}
        numbers = {
            (chooser.choice(THINGS), chooser.choice(NUMBERS), chooser.randrange(12)) for _ in range(45)
        }
        types = {(thing, chooser.choice(TYPES)) for thing in THINGS}
        turtle = [f"@prefix : <{BASE}> ."]
        turtle += [f":{s} :{r} :{o} ." for s, r, o in sorted(links)]
        turtle += [f":{s} :{r} {o} ." for s, r, o in sorted(numbers)]
        turtle += [f":{thing} a :{name} ." for thing, name in sorted(types)]
        self.graph = graph = Snapshot(
            imported({"facts.ttl": "\n".join(turtle)}).home.current().folder("graph")
        )
        self.step = {relation.id.removeprefix(BASE): 2 * r for r, relation in enumerate(graph.relations)}
        self.node = {key.removeprefix(BASE): n for key, n in graph.find([BASE + t for t in THINGS]).items()}
        type_number = {one.id.removeprefix(BASE): number for number, one in enumerate(graph.types)}
        self.sql = sqlite3.connect(":memory:")
        self.sql.executescript("CREATE TABLE edge (a, step, b); CREATE TABLE member (n, type)")
        edges = [(self.node[s], self.step[r], self.node[o]) for s, r, o in links]
        edges += [(b, step + 1, a) for a, step, b in edges]
        edges += [(self.node[s], self.step[r], float(o)) for s, r, o in numbers]
        self.sql.executemany("INSERT INTO edge VALUES (?, ?, ?)", edges)
        self.sql.executemany(
            "INSERT INTO member VALUES (?, ?)", [(self.node[t], type_number[n]) for t, n in types]
        )

    def any_node(self):
        return self.node[self.chooser.choice(THINGS)]

    def path(self, least, most):
        return tuple(
            self.step[self.chooser.choice(LINKS)] + self.chooser.randrange(2)
            for _ in range(self.chooser.randint(least, most))
        )

    def measured(self, measure):
        if measure is Measure.COUNT:
            return self.path(1, 2)
        return (*self.path(0, 2), self.step[self.chooser.choice(NUMBERS)])

    def move(self):
        chooser = self.chooser
        measure, negated, low = chooser.choice(list(Measure)), chooser.random() < 0.3, chooser.randrange(12)
        rival = self.any_node() if chooser.random() < 0.3 else None
        return chooser.choice(
            [
                Follow(*self.path(1, 1)),
                Follow(*self.path(1, 1)),
                Members(chooser.randrange(len(TYPES))),
                Linked(self.path(0, 3), (self.any_node(),), negated),
                Linked(self.path(1, 2), (), negated),
                Compare(
                    self.measured(measure),
                    chooser.choice(list(Comparator)),
                    low,
                    low + 2,
                    rival,
                    measure,
                    negated,
                ),
                Linked(self.measured(Measure.VALUE), (), negated),
                Compare(
                    self.measured(Measure.VALUE),
                    chooser.choice(list(Comparator)),
                    own=self.step[chooser.choice(NUMBERS)],
                ),
                Extreme(
                    self.measured(measure), negated, measure, chooser.randint(1, 2), chooser.randint(1, 3)
                ),
                Extreme(self.path(1, 1), True, Measure.COUNT, where=Linked(self.path(1, 1), (), negated)),
            ]
        )

    def query(self):
        chooser = self.chooser
        start = chooser.choice(
            [Members(0), Members(1), Start((self.any_node(),)), Start((self.any_node(), self.any_node()))]
        )
        totals = [Total(measure, self.measured(measure)) for measure in (Measure.SUM, Measure.MEAN)]
        end = chooser.choice([[], [], [], [Exists()], [Total(Measure.COUNT)], [chooser.choice(totals)]])
        return (start, *(self.move() for _ in range(chooser.randint(0, 3))), *end)


def listed(nodes):
    return " UNION ".join(f"SELECT {node} AS n" for node in nodes)


def pairs(nodes, path):
    sql = f"SELECT n, n AS v FROM ({nodes})"
    for step in path:
        sql = (
            f"SELECT n, b AS v FROM (SELECT DISTINCT n, v FROM ({sql})) JOIN edge ON a = v AND step = {step}"
        )
    return sql


def measured(nodes, path, measure):
    if measure is Measure.COUNT:
        joined = f"({nodes}) LEFT JOIN ({pairs(nodes, path)}) USING (n)"
        return f"SELECT n, count(DISTINCT v) AS v FROM {joined} GROUP BY n"
    function = {Measure.SUM: "sum", Measure.MEAN: "avg"}.get(measure)
    return (
        f"SELECT n, {function}(v) AS v FROM ({pairs(nodes, path)}) GROUP BY n"
        if function
        else pairs(nodes, path)
    )


def passing(nodes, move):
    match move:
        case Members():
            return f"SELECT n FROM member WHERE type = {move.type}"
        case Linked():
            return f"SELECT n FROM ({pairs(nodes, move.path)})" + (
                f" WHERE v = {move.nodes[0]}" if move.nodes else " WHERE typeof(v) = 'integer' OR v != 0"
            )
        case Compare():
            bounds = {"low": move.low, "high": move.high}
            if move.rival is not None:
                rival = measured(listed([move.rival]), move.path, move.measure)
                bounds = {"low": f"(SELECT min(v) FROM ({rival}))", "high": f"(SELECT max(v) FROM ({rival}))"}
            if move.own is not None:
                own = f"FROM edge WHERE a = n AND step = {move.own}"
                bounds = {"low": f"(SELECT min(b) {own})", "high": f"(SELECT max(b) {own})"}
            test = TESTS[move.comparator].format(**bounds)
            return f"SELECT n FROM ({measured(nodes, move.path, move.measure)}) WHERE {test}"
    best, order = ("max", "DESC") if move.highest else ("min", "ASC")
    values = measured(nodes, move.path, move.measure)
    if move.where:
        counted = f"v {'NOT' * move.where.negated} IN ({passing('SELECT n FROM member', move.where)})"
        values = f"SELECT n, count(*) AS v FROM ({pairs(nodes, move.path)}) WHERE {counted} GROUP BY n"
    some = "WHERE v > 0" if move.highest and move.measure is Measure.COUNT else ""
    bests = f"SELECT n, {best}(v) AS v FROM ({values}) {some} GROUP BY n"
    wanted = f"SELECT v FROM ({bests}) ORDER BY v {order} LIMIT {move.places} OFFSET {move.rank - 1}"
    return f"SELECT n FROM ({bests}) WHERE v IN ({wanted})"


def by_sql(database, query):
    def keep(sql):
        rows = database.execute(sql).fetchall()
        return listed(node for (node,) in rows) or "SELECT 0 AS n WHERE 0"

    start, steps = query[0], []
    nodes = listed(start.nodes) if isinstance(start, Start) else passing("", start)
    for move in query[1:]:
        if isinstance(move, Exists):
            return "yes" if database.execute(nodes).fetchall() else "no"
        if isinstance(move, Total):
            function = {Measure.COUNT: "count", Measure.SUM: "sum", Measure.MEAN: "avg"}[move.measure]
            return database.execute(f"SELECT {function}(v) FROM ({pairs(nodes, move.path)})").fetchone()[0]
        if isinstance(move, Follow):
            steps.append(move.step)
            doubles_back = isinstance(start, Start) and len(steps) == 2 and steps[0] ^ 1 == steps[1]
            others = f"WHERE v NOT IN ({listed(start.nodes)})" if doubles_back else ""
            nodes = keep(f"SELECT v FROM ({pairs(nodes, [move.step])}) {others}")
        else:
            negation = "NOT" if getattr(move, "negated", False) else ""
            nodes = keep(f"SELECT n FROM ({nodes}) WHERE n {negation} IN ({passing(nodes, move)})")
    return sorted({node for (node,) in database.execute(nodes)})


@pytest.fixture(scope="module", params=range(3))
def world(imported, request):
    return World(imported, request.param)


@pytest.fixture(autouse=True, params=["from the name", "to the name"])
def direction(request, monkeypatch):
    if request.param == "to the name":
        monkeypatch.setattr("askmesh.backends.local.executor._HUB_EDGES_PER_NODE", 0)
        monkeypatch.setattr("askmesh.backends.local.snapshot._MANY_NODES", 0)


def test_queries_give_what_sql_gives(world):
    answered = 0
    for _ in range(400):
        query = world.query()
        result, expected = execute(world.graph, query), by_sql(world.sql, query)
        if isinstance(query[-1], Total):
            assert (result.computed and float(result.computed)) == pytest.approx(expected), query
        else:
            assert (result.computed or result.nodes.tolist()) == expected, query
        answered += bool(len(result.nodes))
    assert answered > 150


def test_evidence_is_true_and_every_query_can_be_shown(world):
    graph, stated = world.graph, 0
    for _ in range(200):
        query = world.query()
        result = execute(graph, query)
        found = (
            deciding_facts(graph, query, result, 5)
            if result.computed
            else chains(graph, query, result, result.nodes.tolist())
        )
        for fact in (fact for chain in found for fact in chain):
            if fact.relation == IS_A:
                assert (fact.subject, fact.object) in world.sql.execute("SELECT * FROM member").fetchall()
                continue
            is_number = graph.relations[fact.relation].label in NUMBERS
            row = fact.subject, 2 * fact.relation, graph.magnitudes[fact.object] if is_number else fact.object
            assert world.sql.execute("SELECT 1 FROM edge WHERE (a, step, b) = (?, ?, ?)", row).fetchall(), (
                query
            )
            stated += 1
    assert stated > 200
