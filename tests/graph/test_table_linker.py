import random
from datetime import date

import pytest

from askmesh.backends.local.graph import LocalGraph
from askmesh.catalog.schema import Statistics
from askmesh.home import Home
from askmesh.v1.common_pb2 import Mention
from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh_ingest.sources import add_sources
from askmesh_linker.tables import TableLinker

TODAY = date(2024, 5, 15)
PIECES = """Ann lee Northern may March Q4 last next 0 1 31 2024 99999 1e99 -5 $ % 9am 12:30 between and to - /
    , . ' " “ ” İ ß ½ ٣ a an half the of years days ago week Friday noon 30/02/2024 first million m km in US
    \0 🙂 1990s"""
FILES = {
    "pilots.csv": """pilot_id,first_name,last_name,nickname,sex,hand,country,born,hours
11,Ann,Lee,Swift,F,L,France,25/03/1971,900
12,Bo,Quillfeather,Ace,M,R,USA,02/11/1985,1200.5
13,Ann,Marsh,Kit,F,R,France,14/07/1990,40
""",
    "flights.csv": """flight_id,pilot_id,carrier,destination,status,gate,film,remark
501,11,Northern Air Lines Inc.,New York City,Complete,A,Comedy,the long wait for a cleared runway was noted
502,12,Northern Sky,Lee,Delayed,IN,Drama,none of the bags were left behind this time
503,12,Comp. Freight,France,Complete,B2,Comedy,the crew was thanked by all on board
""",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    home = Home(folder / "home")
    with home.draft() as draft:
        add_sources(draft, [folder / name for name in FILES])
    return LocalGraph(home.current().folder("graph"))


@pytest.fixture(scope="module")
def link(graph):
    linker = TableLinker(graph)
    return lambda question, kind: {
        each.text: each for each in linker.link(question, TODAY) if each.kind == kind
    }


def held(mention):
    return {(each.relation.partition(".")[2], each.name) for each in mention.candidates}


def test_each_column_has_statistics(graph):
    relations = graph.backend.catalog.relations
    assert relations["pilots.country"].statistics == Statistics(2, None, None, ("France", "USA"))
    hours, born = relations["pilots.hours"].statistics, relations["pilots.born"].statistics
    assert (hours.least, hours.greatest, born.least, born.greatest) == (40, 1200.5, 1971, 1990)


def test_a_value_has_a_candidate_in_every_column_that_stores_it(link):
    found = link("lee's flights to france, and flight 502", Mention.KIND_VALUE)
    assert held(found["lee's"]) >= {("last_name", "Lee"), ("destination", "Lee")}
    assert held(found["france"]) == {("country", "France"), ("destination", "France")}
    assert held(found["502"]) == {("flight_id", "502")}
    assert {each.probability for each in found["france"].candidates} == {1}


@pytest.mark.parametrize(
    ("words", "column", "stored"),
    [
        ("French", "country", "France"),
        ("US", "country", "USA"),
        ("United States", "country", "USA"),
        ("comedies", "film", "Comedy"),
        ("completed", "status", "Complete"),
        ("women", "sex", "F"),
        ("left", "hand", "L"),
        ("NYC", "destination", "New York City"),
        ("northern airlines", "carrier", "Northern Air Lines Inc."),
        ("computer freight", "carrier", "Comp. Freight"),
        ("quilfeather", "last_name", "Quillfeather"),
    ],
)
def test_a_value_is_found_as_people_write_it(link, words, column, stored):
    mention = link(f"which are {words}?", Mention.KIND_VALUE)[words]
    assert any(0 < each.probability < 1 and each.name == stored for each in mention.candidates)
    assert (column, stored) in held(mention)


def test_a_part_of_a_name_gives_each_value_that_it_fits(link):
    found = link("flights by Northern", Mention.KIND_VALUE)
    assert held(found["Northern"]) == {("carrier", "Northern Sky"), ("carrier", "Northern Air Lines Inc.")}


def test_plain_words_name_nothing_unless_marked(link):
    assert link("Give us a flight in time, of 11.5 hours", Mention.KIND_VALUE) == {}
    assert link("flights at gate A or 'in'", Mention.KIND_VALUE).keys() == {"A", "in"}


@pytest.mark.parametrize("words", ["Ann Lee", "Lee, Ann", "ann b. lee", "Swift"])
def test_a_row_is_named_by_its_columns_together_or_by_an_alias(link, words):
    (candidate,) = link(f"flights of {words}", Mention.KIND_ENTITY)[words].candidates
    assert (candidate.id, candidate.type) == ("pilots/11", "pilots")


def test_quotes_units_classes_and_dates(link):
    question = "pilots’ names like “O’Hara” or 'x y', at @example.org, born 3/4/1990 or 1980-1985, in km"
    assert link(question, Mention.KIND_TEXT).keys() == {"O’Hara", "x y"}
    assert link("mail ending in @example.org?", Mention.KIND_TEXT).keys() == {"@example.org"}
    assert link(question, Mention.KIND_UNIT)["km"].unit == "kilometer"
    assert link(question, Mention.KIND_CLASS)["pilots"].candidates[0].id == "pilots"
    dates = link(question, Mention.KIND_DATE)
    # The file writes the day first.
    assert (dates["3/4/1990"].date.low, dates["1980-1985"].date.high) == (19900403, 19851231)


def test_any_question_gives_mentions_that_hold_their_words(graph):
    linker, chance = TableLinker(graph), random.Random(3)
    pieces = PIECES.split()
    for _ in range(600):
        question = "".join(chance.choice(pieces) + chance.choice(["", " ", " ", " "]) for _ in range(9))
        for each in linker.link(question, TODAY):
            assert each.text == question[each.span.start : each.span.end] != ""
            assert each.number.low <= each.number.high and each.date.low <= each.date.high
            assert each.kind != Mention.KIND_DATE or each.HasField("date") != bool(each.parts)


def test_the_service_links_to_whatever_the_home_holds(imported):
    home = imported(FILES)
    request = LinkRequest(
        question="Did Ann Lee fly 2 times yesterday?", topics=["pilots/11", "pilots/99"], today="2024-05-15"
    )
    given, unknown, *others = home.linker.link(request).mentions
    assert (given.text, given.candidates[0].id, given.candidates[0].probability) == (
        "Ann Lee",
        "pilots/11",
        1,
    )
    assert (unknown.kind, unknown.text) == (Mention.KIND_UNKNOWN_NAME, "pilots/99")
    assert [each.date.low for each in others if each.text == "yesterday"] == [20240514]

    home = imported(FILES | {"facts.tsv": "Brindle Works\tfounder\tOna Quill\n"})
    mentions = home.link("Did Ona Quill fly to France 2 times?").mentions
    candidates = [one for each in mentions for one in each.candidates]
    assert any(one.id == "Ona Quill" for one in candidates)
    assert any(one.relation == "flights.destination" for one in candidates)
    assert [each.text for each in mentions].count("2") == 1
