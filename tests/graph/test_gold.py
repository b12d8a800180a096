"""Rows and SQL as a question's right answer."""

import json

import pytest

from askmesh.backends.served import backend_of
from askmesh.questions import Question
from askmesh_teach.corpora.examples import stored_examples
from askmesh_teach.corpora.gold import as_answers, with_golds, with_rows
from askmesh_teach.training.user_examples import train

SHIPS = "name,port,tons\nAlder,Marl,30\nBirch,Marl,30\nCedar,Dunn,12.50\nDamson,Dunn,\nElm,Tansy,45\n"


@pytest.fixture(scope="module")
def fleet(imported):
    return imported({"ships.csv": SHIPS})


@pytest.mark.parametrize("shown", ["name", "name, tons"])
def test_sql_gives_gold_rows_whose_ties_share_a_place(fleet, shown):
    sql = f"SELECT {shown} FROM ships WHERE tons > 20 ORDER BY tons DESC"
    gold = with_rows(Question(1, "?", sql=sql), backend_of(fleet.home.current()))
    assert ([row[0] for row in gold.rows], gold.places) == (["Elm", "Alder", "Birch"], (1, 2, 2))


def test_rows_become_answers_and_unusable_sql_is_named(fleet):
    labels = [
        {"sql": "SELECT port FROM ships WHERE tons = 30"},
        {"rows": (("Elm",), ("",))},
        {"sql": "SELECT name FROM ships WHERE tons > 100"},
        {"sql": "not even SQL", "answers": (("Cedar",),)},
        {"sql": "SELECT name, port FROM ships WHERE tons = 45"},
        {"sql": "DELETE FROM ships"},
        {"sql": "SELECT * FROM read_csv('ships.csv')"},
    ]
    examples = [Question(number, "?", **label) for number, label in enumerate(labels)]
    questions, failures = with_golds(examples, backend_of(fleet.home.current()))
    assert [as_answers(one).answers for one in questions] == [
        (("Marl",),),
        (("Elm",),),
        (),
        (("Cedar",),),
        (("Elm, Tansy",),),
    ]
    assert [one.partition(":")[0] for one in failures] == [
        "question 5",
        "question 6",
    ]


def test_a_table_that_cannot_be_learnt_is_stored_whole(fleet):
    wide = {"question": "ports and tons?", "rows": [["Marl", 31]], "places": [1], "sql": "SELECT 1"}
    (fleet.folder / "wide.jsonl").write_text(json.dumps(wide))
    outcome = train(fleet.home, [fleet.folder / "wide.jsonl"], "cpu")
    (kept,) = stored_examples(fleet.home.current())
    assert (kept.rows, kept.places, kept.sql) == ((("Marl", "31"),), (1,), "SELECT 1")
    assert outcome.unexplained == ["ports and tons?"]
