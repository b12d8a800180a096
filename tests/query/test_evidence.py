"""On random trees: a reply's answers are Run's rows, and every fact given is true of the data."""

import pytest

from askmesh.backends.sql import samples
from askmesh.backends.sql.backend import SqlBackend
from askmesh.query import nodes as n
from askmesh.query.scopes import figures, shown
from askmesh_ranker.tables.reply import Tried, try_reading, write_reply

TREES = 60


class WorldBackend(SqlBackend):
    def __init__(self, world):
        super().__init__("duckdb")
        self.world, self.statements = world, 0

    @property
    def catalog(self):
        return self.world.catalog

    def things(self, ids):
        return {key: self.world.things[key] for key in ids}

    def terms(self, things):
        return [n.Term(f"{thing.of}/{thing.identity}", thing.name) for thing in things]

    def sources(self, query):
        return ["world"]

    def execute(self, sql):
        self.statements += 1
        return self.world.execute(sql)

    def objects(self, subject, relation):
        """What the relation holds for a thing: the names of values, and the ids of things."""
        found, held = set(), self.catalog.relations[relation]
        for as_value in [False] + [True] * bool(held.value and held.target):
            end = n.Column((n.Step(n.Term(relation), as_value=as_value),))
            for row in self.run(n.Select(n.Things((n.Term(subject),)), (end,))).rows:
                value = row.values[0]
                found.add(self.terms([value])[0].id if hasattr(value, "of") else f"{relation}={row.cells[0]}")
        return found


@pytest.fixture(scope="module")
def replies(worlds):
    with pytest.MonkeyPatch.context() as patch:
        return list(_replies(worlds, patch))


def _replies(worlds, patch):
    backends = [WorldBackend(world) for world in worlds]
    for seed in range(TREES):
        # Large tables are sampled in another way.
        patch.setattr(samples, "MANY_ROWS", 100 * (seed % 2))
        backend = backends[seed % len(backends)]
        query, page = try_reading(backend, worlds[0].query(seed), 1000)
        before = backend.statements
        yield backend, query, write_reply(backend, [Tried(query, page, 0.9)], None, 1000)
        assert backend.statements <= before + 1


def test_the_answers_are_the_rows_that_are_not_wholly_missing(replies):
    for backend, query, reply in replies:
        rows = [row.cells for row in backend.world.run(query).rows if any(row.cells)]
        assert [tuple(answer.cells) for answer in reply.answers if answer.selected] == rows
        assert reply.HasField("refusal") == (not rows)
        assert (reply.readings[0].total, reply.readings[0].truncated) == (len(rows), False)


def test_every_fact_is_true(replies):
    known = {}
    for backend, _, reply in replies:
        for fact in (fact for answer in reply.answers for each in answer.evidence for fact in each.facts):
            if fact.relation.name == "type":
                assert fact.subject.id.startswith(f"{fact.object.id}/")
                continue
            key = backend, fact.subject.id, fact.relation.id
            if key not in known:
                known[key] = backend.objects(*key[1:])
            # An item of a list that a join on values found is spelt as the value that found it.
            spelt = str.lower if fact.relation.id == "person.tags" else str
            assert spelt(fact.object.id) in map(spelt, known[key])
    assert len(known) > 100


def test_the_facts_are_about_rows_that_pass(replies):
    checked = 0
    for backend, query, reply in replies:
        if isinstance(query, n.Select) and isinstance(query.source, n.Members) and query.where:
            rows = backend.run(n.Select(query.source, where=query.where, with_empty=True)).rows
            passing = {term.id for term in backend.terms([row.values[0] for row in rows])}
            for answer in reply.answers if passing else ():
                ends = {e.id for each in answer.evidence for f in each.facts for e in (f.subject, f.object)}
                assert not ends or ends & passing
                checked += bool(ends)
    assert checked > 20


def test_each_answer_from_a_table_has_facts(replies):
    for _, query, reply in replies:
        if isinstance(query, n.Select) and isinstance(query.source, n.Members | n.Things):
            for answer in reply.answers:
                own = figures(shown(query))
                is_of_nothing = own and (not answer.coverage.rows or all(each.where for each in own))
                assert answer.evidence or is_of_nothing, reply.readings[0].words
