"""What a reply says beyond its answers: their order, their figures, and the rows behind a figure."""

import asyncio
import subprocess
import sys
from types import SimpleNamespace

import pytest

from askmesh.backends.base import Thing
from askmesh.backends.local.database import Database
from askmesh.backends.sql import readable_sql
from askmesh.catalog.schema import Catalog, Class, Table
from askmesh.query.english import in_english
from askmesh.query.nodes import Select, Term, Things
from askmesh.query.wire import from_message
from askmesh.settings import load_settings
from askmesh.v1.common_pb2 import Column, Refusal
from askmesh.v1.gateway_pb2 import AskRequest
from askmesh_cli.hosting import open_gateway
from askmesh_ranker.sql_cache import SqlCache

REGIONS = "id,name,currency\n1,Marl,crown\n2,Tarn,mark\n3,Fell,shilling\n"
TOWNS = """\
id,name,region_id,population
1,Ashby,1,900
2,Newton,1,1200
3,Newton,2,45000
4,Colby,2,300
5,Denby,2,7000
6,Elby,3,61000
7,Farby,2,20
"""
SALES = "id,town_id,amount\n" + "".join(f"{number},{number % 7 + 1},5\n" for number in range(1, 31))


@pytest.fixture(scope="module")
def towns(imported):
    return imported({"regions.csv": REGIONS, "towns.csv": TOWNS, "sales.csv": SALES})


@pytest.fixture(scope="module")
def graph_of_towns(imported):
    lines = ["@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    for key, name, _ in (line.split(",") for line in REGIONS.splitlines()[1:]):
        lines.append(f':r{key} a :Region; rdfs:label "{name}" .')
    for key, name, region, population in (line.split(",") for line in TOWNS.splitlines()[1:]):
        lines.append(f':t{key} a :Town; rdfs:label "{name}"; :region :r{region}; :population {population} .')
    return imported({"towns.ttl": "\n".join(lines)})


def rows(reply):
    return [
        (*answer.cells, *((pair.name, pair.value) for pair in answer.beside))
        for answer in reply.answers
        if answer.selected
    ]


def test_the_first_few_come_in_order_with_their_figures(towns):
    reply = towns.ask("Which 3 towns have the highest population?")
    assert rows(reply) == [
        ("Elby", ("population", "61000")),
        ("Newton", ("population", "45000")),
        ("Denby", ("population", "7000")),
    ]
    assert reply.readings[0].words == "the three towns with the largest population"
    assert list(reply.columns) == [Column(name="town", kind=Column.KIND_THING)]
    assert rows(towns.ask("Which 3 towns have the lowest population?", max_answers=2)) == [
        ("Farby", ("population", "20")),
        ("Colby", ("population", "300")),
    ]


def test_a_counted_figure_is_beside_its_winner(towns):
    assert rows(towns.ask("Which region has the most towns?")) == [("Tarn", ("number of towns", "4"))]


def test_a_figure_says_whose_it_is_and_is_not_repeated(towns):
    reply = towns.ask("What is the region of the town with the highest population?")
    assert rows(reply) == [("Fell", ("town population", "61000"))]
    assert rows(towns.ask("What is the population of the town with the highest population?")) == [("61000",)]


def test_namesakes_among_the_answers_are_told_apart(towns):
    found = rows(towns.ask("Which towns have a population over 1000?"))
    assert sorted(found) == [
        ("Denby",),
        ("Elby",),
        ("Newton", ("region", "Marl")),
        ("Newton", ("region", "Tarn")),
    ]


def test_the_values_of_namesakes_are_told_apart(towns):
    found = rows(towns.ask("What is the population of Newton?"))
    assert sorted(found) == [("1200", ("region", "Marl")), ("45000", ("region", "Tarn"))]


@pytest.mark.parametrize("question", ["What is the population of Newton?", "What is its population?"])
def test_a_given_topic_is_the_one_row_asked_about_whether_spelt_or_not(towns, question):
    assert towns.selected(question, topics=["towns/2"]) == ["1200"]
    reply = towns.ask(question, topics=["towns/3"])
    assert [answer.text for answer in reply.answers if answer.selected] == ["45000"]
    assert [question[each.span.start : each.span.end] for each in reply.attention] == question[:-1].split()
    refusal = towns.ask(question, topics=["towns/99"]).refusal
    assert (refusal.reason, refusal.words) == (Refusal.REASON_UNKNOWN_NAME, ["towns/99"])


def test_readings_of_namesakes_in_a_graph_are_told_apart(graph_of_towns):
    reply = graph_of_towns.ask("What is the population of Newton?")
    told = {
        (reply.readings[each.reading].words, each.text, each.beside[0].value) for each in reply.answers[:2]
    }
    assert told == {
        ("the population of Newton (Marl)", "1200", "Marl"),
        ("the population of Newton (Tarn)", "45000", "Tarn"),
    }


@pytest.mark.parametrize(
    ("question", "text", "covered", "sample"),
    [
        ("How many towns are there?", "7", 7, False),
        ("How many sales are there?", "30", 30, True),
        ("What is the total amount of all sales?", "150", 30, True),
    ],
)
def test_a_figure_says_how_many_rows_it_covers(towns, question, text, covered, sample):
    answer = towns.ask(question).answers[0]
    assert (answer.text, answer.coverage.rows, answer.coverage.sample) == (text, covered, sample)
    assert (len(answer.evidence) < covered) == sample


def test_the_whole_reply_is_no_likelier_than_any_of_its_answers(towns):
    reply = towns.ask("Which towns are in Tarn?")
    assert 0.5 < reply.confidence <= min(each.confidence for each in reply.answers if each.selected)
    assert not reply.answers[0].HasField("coverage")
    assert all(in_english(from_message(each.query)) == each.words for each in reply.readings)
    refused = towns.ask("Which towns are in Atlantis?")
    assert refused.HasField("refusal") and not refused.confidence and not refused.columns


@pytest.mark.parametrize("name", ["Ashby", "O'Dell */ --", "Saint-Amé 2", "x" * 90])
def test_sql_from_the_cache_is_what_the_back_end_writes(name):
    towns = Class("towns", "town", Table("towns"), 9, "id", ("name",), "towns")
    things = {"a": Thing("Colby", "towns", 4), "b": Thing(name, "towns", 5), "c": Thing(name, "towns", name)}
    backend = SimpleNamespace(catalog=Catalog({"towns": towns}, {}), things=lambda _: things)
    cache = SqlCache(backend)
    for keys in ("a", "b", "c", "ab", "ba", "aa"):
        query = Select(Things(tuple(map(Term, keys))))
        assert cache.sql(query) == readable_sql(query, backend.catalog, things)


def test_a_slow_reading_is_stopped_without_a_server_too(towns, monkeypatch):
    async def ask():
        settings = load_settings(home=towns.home.path, device="cpu", deadline_seconds=0.05)
        async with open_gateway(settings, host_the_rest=True) as gateway:
            return await gateway.ask(AskRequest(question="How many towns are there?", source="SOURCE_GRAPH"))

    endless, execute = "SELECT sum(hash(range)) FROM range(1000000000000)", Database.execute
    monkeypatch.setattr(Database, "execute", lambda database, _: execute(database, endless))
    (failure,) = asyncio.run(ask()).unreachable
    assert failure.source == "ranker" and "did not end in time" in failure.reason


def test_a_rows_name_is_linked_with_the_id_of_each_row_that_has_it(towns):
    (mention,) = (each for each in towns.link("Where is Newton?").mentions if each.text == "Newton")
    assert {(each.id, each.type, each.relation) for each in mention.candidates} == {
        (f"towns/{key}", "towns", "towns.name") for key in (2, 3)
    }


def test_ranking_on_a_graph_needs_no_database(graph_of_towns):
    script = (
        "import sys; from pathlib import Path; from askmesh.home import Home\n"
        "from askmesh.v1.memory_ranker_pb2 import RankRequest; from askmesh_ranker.service import Ranker\n"
        "towns = [{'id': 'http://example.org/Town'}]\n"
        "mention = {'span': {'start': 9, 'end': 14}, 'kind': 'KIND_CLASS', 'candidates': towns}\n"
        "request = RankRequest(question='How many towns?', mentions=[mention])\n"
        "assert Ranker(Home(Path(sys.argv[1])), 'cpu').rank(request).readings[0].sql\n"
        "assert 'duckdb' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, graph_of_towns.folder / "home"], check=True)
