"""Replies that are written from query trees, on imported tables."""

import pytest

from askmesh.backends.from_sql import from_sql
from askmesh.backends.served import ServedBackend
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.v1.common_pb2 import Refusal
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse
from askmesh_gateway.warrants import add_warrants
from askmesh_ranker.tables.reply import Tried, try_reading, write_reply

SALES = "id,town_id,amount,kind\n"
FILES = {
    "regions.csv": "id,name\n1,Marl\n2,Tarn\n",
    "towns.csv": "id,name,region_id,population,motto\n1,Ashby,1,900,Onward\n2,Newton,1,1200,\n"
    "3,Newton,2,45000,\n4,Colby,2,300,\n",
    "sales-2023.csv": SALES + "".join(f"{k},{k % 3 + 1},${k}.50,shop\n" for k in range(1, 31)),
    "sales-2024.csv": SALES + "31,1,$99.00,web\n32,3,$7.00,Web\n",
    "readings.csv": "station,day,rain\n"
    + "".join(f"{s},2024-03-0{d},{d * 2}\n" for s in ("Fell", "Moor") for d in (1, 2, 3)),
}


@pytest.fixture(scope="module")
def backend(imported):
    return ServedBackend(imported(FILES).home).get()


@pytest.fixture
def reply_to(backend):
    def reply_to(*queries, refusal=None, limit=1000):
        trees = [from_sql(each, backend.catalog) if isinstance(each, str) else each for each in queries]
        tried = [
            Tried(*try_reading(backend, tree, limit), p)
            for tree, p in zip(trees, (0.6, 0.3, 0.05), strict=False)
        ]
        return write_reply(backend, tried, refusal, limit)

    return reply_to


def column(*relations):
    return n.Column(tuple(n.Step(n.Term(each.lstrip("<")), each.startswith("<")) for each in relations))


def towns(*keys):
    return n.Things(tuple(n.Term(f"towns/{key}") for key in keys))


def rows(reply):
    return [(*one.cells, *((pair.name, pair.value) for pair in one.beside)) for one in reply.answers]


def chains(answer):
    return [
        [(f.subject.name, f.relation.name, f.object.name) for f in each.facts] for each in answer.evidence
    ]


TOWNS = n.Members(n.Term("towns"))
POPULATION, ITS_SALES = column("towns.population"), column("<sales.town_id").path


def test_a_row_has_its_tested_values_then_its_asked_ones_under_the_graphs_ids(reply_to, backend):
    reply = reply_to(
        "SELECT t.name, population FROM towns t JOIN regions r ON r.id = region_id "
        "WHERE r.name = 'tarn' AND population < 500"
    )
    (answer,) = reply.answers
    assert (answer.text, answer.selected, reply.confidence) == ("Colby, 300", True, pytest.approx(0.6))
    assert chains(answer) == [[("Colby", "region", "Tarn"), ("Colby", "population", "300")]]
    region, population = answer.evidence[0].facts
    assert (region.subject.id, region.object.id, region.source) == ("towns/4", "regions/2", "towns.csv")
    assert (population.relation.id, population.object.id) == ("towns.population", "towns.population=300")


def test_a_row_without_a_key_has_the_id_that_a_query_can_name(reply_to, backend):
    (answer,) = reply_to("SELECT max(rain) FROM readings WHERE station = 'Moor'").answers
    fact = answer.evidence[0].facts[-1]
    rain = n.Select(n.Things((n.Term(fact.subject.id),)), (column("readings.rain"), column("readings.day")))
    assert [row.cells for row in backend.run(rain).rows] == [("6", "2024-03-03")]


def test_a_figure_has_a_sample_of_its_rows_and_an_extreme_the_row_that_holds_it(reply_to):
    (total,) = reply_to("SELECT sum(amount) FROM sales").answers
    assert (total.coverage.rows, total.coverage.sample, len(total.evidence)) == (32, True, 20)
    (most,) = reply_to("SELECT max(amount) FROM sales").answers
    assert chains(most) == [[("sale 31", "amount", "$99.00")]]
    assert most.evidence[0].facts[0].source == "sales-2024.csv"


def test_each_group_has_its_own_rows(reply_to):
    shop, web = reply_to("SELECT kind, count(*) FROM sales GROUP BY kind").answers
    assert (shop.coverage.rows, shop.coverage.sample, web.coverage.rows, web.coverage.sample) == (
        30,
        True,
        2,
        False,
    )
    assert chains(web) == [[("sale 31", "kind", "web")], [("sale 32", "kind", "Web")]]


def test_a_neighbour_that_is_shown_is_one_that_passes(reply_to):
    dear = n.Has(ITS_SALES, n.Compare(n.Comparator.ABOVE, column("sales.amount"), n.Number(50)))
    (answer,) = reply_to(n.Select(TOWNS, where=dear)).answers
    assert chains(answer) == [[("sale 31", "town", "Ashby"), ("sale 31", "amount", "$99.00")]]


def test_a_figure_of_the_first_few_shows_only_those(reply_to):
    top = n.Select(TOWNS, (POPULATION,), order=(n.Order(POPULATION, True),), places=2)
    (answer,) = reply_to(n.Select(top, (n.Figure(n.Aggregate.SUM, n.Output(0)),))).answers
    assert answer.text == "46200" and [chain[-1][2] for chain in chains(answer)] == ["1200", "45000"]


def test_a_no_shows_what_the_data_says_instead(reply_to):
    is_large = n.Compare(n.Comparator.ABOVE, POPULATION, n.Number(1000))
    (answer,) = reply_to(
        n.Exists(n.Select(TOWNS, where=n.And((n.In(n.Column(), (towns(1),)), is_large))))
    ).answers
    assert (answer.text, chains(answer)) == ("no", [[("Ashby", "population", "900")]])


def test_namesakes_among_the_rows_are_told_apart_beside_their_figure(reply_to):
    reply = reply_to(n.Select(TOWNS, order=(n.Order(POPULATION, True),), places=3))
    assert rows(reply) == [
        ("Newton", ("population", "45000"), ("region", "Tarn")),
        ("Newton", ("population", "1200"), ("region", "Marl")),
        ("Ashby", ("population", "900")),
    ]
    both = reply_to(n.Select(towns(2, 3), (POPULATION,)))
    assert rows(both) == [("1200", ("region", "Marl")), ("45000", ("region", "Tarn"))]


def test_readings_that_differ_in_a_namesake_say_which(reply_to):
    unsure = Refusal(reason=Refusal.REASON_AMBIGUOUS, message="Which Newton?")
    reply = reply_to(*(n.Select(towns(key), (POPULATION,)) for key in (2, 3)), refusal=unsure)
    assert [each.words for each in reply.readings] == [
        f"the population of Newton ({r})" for r in ("Marl", "Tarn")
    ]
    assert rows(reply) == [("1200", ("region", "Marl")), ("45000", ("region", "Tarn"))]
    assert not any(answer.selected for answer in reply.answers) and not reply.columns and not reply.confidence


def test_a_missing_value_is_no_answer(reply_to):
    reply = reply_to("SELECT motto FROM towns")
    assert (rows(reply), reply.readings[0].total, reply.readings[0].truncated) == ([("Onward",)], 1, False)
    assert reply_to("SELECT motto FROM towns WHERE id = 4").refusal.reason == Refusal.REASON_NO_SUCH_FACT


def test_the_limit_cuts_the_rows_and_runners_up_offer_only_new_ones(reply_to):
    cut = reply_to("SELECT amount FROM sales", "SELECT name FROM towns", limit=4)
    assert len(cut.answers) == 4 and [(each.total, each.truncated) for each in cut.readings] == [
        (32, True),
        (4, True),
    ]
    reply = reply_to(
        "SELECT name FROM towns WHERE id = 1", "SELECT name FROM towns", "SELECT name FROM towns WHERE id = 4"
    )
    assert [(one.text, one.selected, round(one.confidence, 2)) for one in reply.answers] == [
        ("Ashby", True, 0.6),
        ("Colby", False, 0.35),
        ("Newton", False, 0.3),
    ]


def test_a_tree_that_run_refuses_is_refused(backend):
    for tree in n.Select(TOWNS, (column("towns.size"),)), n.Select(TOWNS, [POPULATION]):
        with pytest.raises(BadInputError):
            try_reading(backend, tree, 10)


def test_a_groups_warrant_names_its_cells_and_its_rows(reply_to):
    ranked = reply_to("SELECT kind, avg(amount) / 3 AS third FROM sales GROUP BY kind")
    reply = AskResponse(answers=ranked.answers, readings=ranked.readings, columns=ranked.columns)
    add_warrants(AskRequest(question="mean by kind"), reply)
    parts = reply.answers[0].warrant_parts
    assert (
        parts.claim == "The answer to “mean by kind” includes kind: shop, average amount divided by 3: 5.33"
    )
    assert parts.claim_keyword in parts.claim and "from 30 rows such as" in parts.step
    assert parts.evidence_keyword.endswith("amount → $1.50")


def test_a_row_of_details_is_shown_as_the_thing_that_it_belongs_to(imported):
    people = "person_id,name\n1,Ona Quill\n2,Bram Reed\n3,Ida Moss\n"
    home = imported({"people.csv": people, "person_details.csv": "person_id,height\n2,181\n1,164\n"}).home
    served = ServedBackend(home)
    backend = served.get()
    tried = try_reading(backend, from_sql("SELECT max(height) FROM person_details", backend.catalog), 10)
    ((fact,),) = [
        each.facts for each in write_reply(backend, [Tried(*tried, 1)], None, 10).answers[0].evidence
    ]
    assert (fact.subject.id, fact.subject.name, fact.source) == (
        "people/2",
        "Bram Reed",
        "person_details.csv",
    )
    # Rank and Run each follow the data folder, but open it once between them.
    assert ServedBackend(home).get() is backend
