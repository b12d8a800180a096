"""Counts, extremes, comparisons and yes/no, on tables that the shipped weights never saw."""

import pytest

from askmesh.query.nodes import Column, Members, Order, Select, Step, Term
from askmesh.query.wire import from_message
from askmesh.v1.common_pb2 import Refusal

TABLES = {
    "makers.csv": "id,name,country\n1,Alder Forge,Norway\n2,Birch Foundry,Portugal\n3,Cedar Mill,Norway\n",
    "anvils.csv": """\
id,name,maker_id,weight,price,release_date
1,Thunder,1,80,450,1994-03-01
2,Sparrow,1,12,95,2003-06-15
3,Bulwark,1,140,900,2011-09-30
4,Pebble,2,5,40,2003-11-02
5,Granite,2,95,610,2018-01-20
""",
}
PROJECTS = """\
name,budget,amount spent,open issues,deadline,completion date
Harbour Wall,500,620,0,2020-05-01,2020-04-02
North Pier,900,410,7,2021-02-01,2021-06-30
Old Mill Roof,120,150,3,2019-10-15,2019-09-01
Ferry Ramp,300,280,0,2022-03-01,2022-03-20
"""


@pytest.fixture(scope="module")
def anvils(imported):
    return imported(TABLES)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("How heavy is Thunder?", ["80"]),
        ("Which country is the maker of Pebble in?", ["Portugal"]),
        ("How many anvils are there?", ["5"]),
        ("How many anvils does Alder Forge have?", ["3"]),
        ("How many anvils does Cedar Mill have?", ["0"]),
        ("What is the cheapest anvil?", ["Pebble"]),
        ("What is the second heaviest anvil?", ["Granite"]),
        ("Which maker has the most anvils?", ["Alder Forge"]),
        ("Which anvils cost more than 500?", ["Bulwark", "Granite"]),
        ("Which anvils were released in 2003?", ["Pebble", "Sparrow"]),
        ("Which anvils cost 95 or less?", ["Pebble", "Sparrow"]),
        ("Which anvils cost no more than 95?", ["Pebble", "Sparrow"]),
        ("Which makers are in Norway or Portugal?", ["Alder Forge", "Birch Foundry", "Cedar Mill"]),
        ("Which maker has the most anvils released after 2012?", ["Birch Foundry"]),
        ("Which makers have no anvils?", ["Cedar Mill"]),
        ("What is the average price of the anvils of Birch Foundry?", ["325"]),
        ("Which makers have an anvil that costs less than 50?", ["Birch Foundry"]),
        ("Is Alder Forge in Norway?", ["yes"]),
        ("Is Alder Forge in Portugal?", ["no"]),
    ],
)
def test_the_question_is_answered(anvils, question, answers):
    assert anvils.selected(question) == answers


@pytest.fixture(scope="module")
def projects(imported):
    return imported({"projects.csv": PROJECTS})


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Which projects have an amount spent above their budget?", ["Harbour Wall", "Old Mill Roof"]),
        ("Which projects were completed after their deadline?", ["Ferry Ramp", "North Pier"]),
        ("Which projects have no open issues?", ["Ferry Ramp", "Harbour Wall"]),
    ],
)
def test_a_value_is_compared_with_another_of_the_same_thing_or_with_none(projects, question, answers):
    assert projects.selected(question) == answers


def test_a_reading_is_shown_in_words_and_as_a_tree(anvils):
    reading = anvils.ask("What is the cheapest anvil?").readings[0]
    assert reading.words == "the anvil with the lowest price"
    price = Column((Step(Term("anvils.price")),))
    assert from_message(reading.query) == Select(Members(Term("anvils")), order=(Order(price),), places=1)
    assert "price" in reading.sql


def test_no_comes_with_the_fact_that_decides_it(anvils):
    facts = anvils.ask("Is Alder Forge in Portugal?").answers[0].evidence[0].facts
    assert [(fact.subject.name, fact.object.name) for fact in facts] == [("Alder Forge", "Norway")]


def test_the_count_of_a_class_cites_its_members(anvils):
    evidence = anvils.ask("How many makers are there?").answers[0].evidence
    assert {(fact.subject.name, fact.object.name) for one in evidence for fact in one.facts} == {
        (name, "maker") for name in ("Alder Forge", "Birch Foundry", "Cedar Mill")
    }


def test_an_unknown_name_is_a_refusal_and_not_no(anvils):
    assert anvils.ask("Is Walnut Smithy in Norway?").refusal.reason == Refusal.REASON_UNKNOWN_NAME


def test_a_constraint_is_never_dropped_silently(anvils):
    # Makers have no dates, so no reading of the first hop can use the year.
    plain, narrowed = (anvils.ask(f"What was the country of Alder Forge{more}?") for more in ("", " in 1850"))
    dropping = [reading for reading in narrowed.readings if "1850" not in reading.words]
    assert dropping and all(reading.unused == ["1850"] for reading in dropping)
    assert max(reading.probability for reading in dropping) <= plain.readings[0].probability / 2


def test_a_condition_that_the_graph_cannot_test_is_not_ignored(anvils):
    assert anvils.selected("How many anvils are rusty?") == []


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("How many anvils per maker?", ["Alder Forge, 3", "Birch Foundry, 2"]),
        ("How many anvils does each maker have?", ["Alder Forge, 3", "Birch Foundry, 2"]),
        ("How many anvils by maker?", ["Alder Forge, 3", "Birch Foundry, 2"]),
        ("How many makers per country?", ["Norway, 2", "Portugal, 1"]),
    ],
)
def test_each_of_a_class_gets_a_figure_of_its_own(anvils, question, answers):
    assert anvils.selected(question) == answers


def test_per_and_out_of_keep_their_other_meanings(anvils):
    assert anvils.selected("What is the average price per anvil of Birch Foundry?") == ["325"]
    assert anvils.selected("Which makers are based out of Portugal?") == ["Birch Foundry"]


def test_out_of_stock_is_not_in_stock(imported):
    shop = imported({"products.csv": "name,price,in stock\nTrowel,8,12\nSpade,30,0\nRake,22,4\nHoe,19,0\n"})
    assert shop.selected("Which products are in stock?") == ["Rake", "Trowel"]
    assert shop.selected("Which products are out of stock?") == ["Hoe", "Spade"]
    assert "Hoe" not in shop.selected("Which products are not out of stock?")


def test_a_figure_needs_no_class_but_must_be_in_the_data(anvils):
    assert anvils.selected("What is the average price?") == ["419"]
    assert anvils.selected("What is the lowest weight?") == ["5"]
    assert anvils.selected("What is the average rainfall?") == []
