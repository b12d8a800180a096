"""The ranker's Run, on a small import."""

import pytest

from askmesh.client import run_request
from askmesh.errors import BadInputError
from askmesh.query.nodes import Aggregate, Column, Figure, Members, Order, Select, Step, Term, Things
from askmesh.suggestions import store_suggestions
from askmesh_ranker import running
from askmesh_ranker.running import QueryRunner

SHIPS = "name,port,tons\nAlder,Marl,30\nBirch,Marl,30\nCedar,Dunn,12.50\nDamson,Dunn,\nElm,Tansy,45\n"
FILES = {
    "ships.csv": SHIPS,
    "founders.tsv": "Zephyr Yard\tfounder\tTom Askew\nQuill Mill\tfounder\tOna Quill\n",
}
PORT, TONS = (Column((Step(Term(f"ships.{name}")),)) for name in ("port", "tons"))
BY_PORT = Select(Members(Term("ships")), order=(Order(PORT),))


@pytest.fixture(scope="module")
def fleet(imported):
    return imported(FILES)


@pytest.fixture(scope="module")
def run(fleet):
    runner = QueryRunner(fleet.home)
    return lambda *arguments: runner.run(run_request(*arguments))


def walked(run, query, size):
    pages = [run(query, size)]
    while pages[-1].next_page_token:
        # The tree that came back takes the token too.
        pages.append(run(pages[-1].reading.query, size, pages[-1].next_page_token))
    return pages


@pytest.mark.parametrize("size", [1, 2, 5])
def test_pages_give_each_row_once_though_rows_tie(run, size):
    pages = walked(run, BY_PORT, size)
    assert [row for page in pages for row in page.answers] == list(run(BY_PORT).answers)
    assert len(pages) == -(-5 // size) and {page.total for page in pages} == {5}


def test_a_page_of_long_rows_ends_early_and_the_next_goes_on(run, monkeypatch):
    monkeypatch.setattr(running, "_PAGE_BYTES", 1)
    assert [len(page.answers) for page in walked(run, BY_PORT, 4)] == [1] * 5


def test_a_figure_says_what_it_covers_and_names_only_its_own_files(run):
    total = run(Select(Members(Term("ships")), (Figure(Aggregate.SUM, TONS),)))
    assert (total.answers[0].cells, total.coverage.rows) == (["117.5"], 4)
    founder = run(Select(Things((Term("Zephyr Yard"),)), (Column((Step(Term("founder")),)),)))
    assert founder.answers[0].text == "Tom Askew" and not founder.HasField("coverage")
    assert [[name.rpartition("/")[2] for name in page.sources] for page in (total, founder)] == [
        ["ships.csv"],
        ["founders.tsv"],
    ]


def test_a_token_is_good_only_for_its_query_and_its_data(imported):
    fleet = imported({"ships.csv": SHIPS})
    runner = QueryRunner(fleet.home)
    token = runner.run(run_request(BY_PORT, 2)).next_page_token
    with pytest.raises(BadInputError, match="another query"):
        runner.run(run_request(Select(Members(Term("ships"))), 2, token))
    for broken in (token[:-3], "é", "="):
        with pytest.raises(BadInputError, match="not one that Run gave"):
            runner.run(run_request(BY_PORT, 2, broken))

    # This changes the data folder, but not the rows.
    with fleet.home.draft() as draft:
        store_suggestions(draft, ["Which ship is in Tansy?"])
    assert runner.run(run_request(BY_PORT, 2, token)).answers

    fleet.add({"ships.csv": SHIPS + "Fir,Ayr,3\n"})
    with pytest.raises(BadInputError, match="data has changed"):
        runner.run(run_request(BY_PORT, 2, token))
