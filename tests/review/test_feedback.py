import io
import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from askmesh.client import Client
from askmesh.errors import BadInputError, StorageError
from askmesh.questions import Question
from askmesh.v1.gateway_pb2 import SendFeedbackRequest
from askmesh_gateway.review.feedback import Feedback, stored_feedback
from askmesh_gateway.review.store import ReviewStore
from askmesh_ingest.sources import add_sources
from askmesh_study.review.export import export_table
from askmesh_teach.corpora.examples import stored_examples
from askmesh_teach.corpora.feedback import changes_from
from askmesh_teach.corpora.gold import as_answers
from askmesh_teach.training.lessons import adapt

QUESTION = "Who founded Brindle Works?"


def feedback(verdict="RIGHT", question=QUESTION, answers=("Ona Quill",), **fields):
    return SendFeedbackRequest(question=question, answers=answers, verdict=f"VERDICT_{verdict}", **fields)


def exported(store, table):
    output = io.StringIO()
    export_table(store, table, output)
    return output.getvalue().splitlines()[1:]


def test_feedback_outlives_a_killed_gateway_and_questions_are_not_logged(serve, inner, review):
    served = serve("gateway", *inner.options, "--home", review.home.path)
    with Client(served.address) as client:
        client.ask(QUESTION)
        assert not review.store.file.exists()
        client.send_feedback(feedback("CORRECTED", corrections=["Bram Quill"]))
    served.process.kill()
    assert stored_feedback(review.store) == [(QUESTION, ["Ona Quill"], "corrected", ["Bram Quill"])]
    assert exported(review.store, "questions") == []


def test_logging_keeps_replies_and_never_costs_an_answer(serve, inner, eventually, tmp_path):
    store = ReviewStore(tmp_path / "elsewhere.sqlite")
    env = {"ASKMESH_LOG_FOR_REVIEW": "true", "ASKMESH_REVIEW_FILE": str(store.file)}
    served = serve("gateway", *inner.options, env=env)
    with Client(served.address) as client:
        warrant = client.ask(QUESTION).answers[0].warrant
        client.ask(QUESTION)
        eventually(lambda: len(exported(store, "questions")) == 2)
        [row] = exported(store, "warrants")
        assert warrant.replace('"', '""') in row and "generated" in row
        store.file.write_text("damaged " * 100)
        assert client.ask(QUESTION).answers[0].text == "Ona Quill"
        with pytest.raises(StorageError, match="elsewhere"):
            client.send_feedback(feedback())
    eventually(lambda: served.events("not logged for review"))
    assert store.file.read_text() == "damaged " * 100


KILLED_WHILE_WRITING = """
import os, pathlib, sys
from askmesh_gateway.review.store import ReviewStore
with ReviewStore(pathlib.Path(sys.argv[1])).writing() as database:
    database.execute("PRAGMA cache_size = 1")
    database.execute("UPDATE feedback SET question = zeroblob(1000000)")
    os.kill(os.getpid(), 9)
"""


def test_a_crash_in_the_middle_of_a_write_loses_nothing(review):
    review.send_feedback(feedback())
    before = review.store.file.read_bytes()
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, review.store.file])
    assert review.store.file.read_bytes() != before
    assert stored_feedback(review.store) == [(QUESTION, ["Ona Quill"], "right", [])]


def test_writers_at_once_all_land_in_a_new_store(review):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(review.send_feedback, [feedback()] * 16))
    assert len(stored_feedback(review.store)) == 16


def test_a_later_format_is_left_alone(review):
    review.send_feedback(feedback())
    with closing(sqlite3.connect(review.store.file)) as database:
        database.execute("PRAGMA user_version = 99")
    before = review.store.file.read_bytes()
    with pytest.raises(StorageError, match="Upgrade askmesh"):
        review.send_feedback(feedback())
    assert review.store.file.read_bytes() == before


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (feedback("UNSPECIFIED"), "no verdict"),
        (feedback("WRONG", answers=[]), "No answer"),
        (feedback("CORRECTED", corrections=[" "]), "empty"),
        (feedback(corrections=["Bram Quill"]), "Make it corrected"),
        (feedback(answers=["x" * 200_001]), "the limit is 200,000"),
    ],
)
def test_bad_feedback_is_refused(review, request_, message):
    with pytest.raises(BadInputError, match=message):
        review.send_feedback(request_)
    assert not review.store.file.exists()


@pytest.mark.parametrize(
    ("kept", "verdicts", "new", "is_withdrawn"),
    [
        (None, ["right A"], [("A",)], False),
        (None, ["wrong A"], None, False),
        (None, ["right A", "wrong A"], None, False),
        (None, ["wrong A", "corrected B", "wrong A"], [("B",)], False),
        (None, ["right A", "unanswerable A"], [], False),
        ("a", ["right A"], None, False),
        ("A", ["wrong B"], None, False),
        ("A", ["right A", "wrong A"], None, True),
        ("A", ["wrong A", "corrected B"], [("B",)], False),
    ],
)
def test_the_latest_verdict_counts(kept, verdicts, new, is_withdrawn):
    given = [Feedback(QUESTION, [text], verdict, [text]) for verdict, text in map(str.split, verdicts)]
    changes = changes_from(given, [Question(1, QUESTION, ((kept,),))] if kept else [])
    assert [list(example.answers) for example in changes.new] == ([] if new is None else [new])
    assert changes.withdrawn == ({QUESTION} if is_withdrawn else set())


def test_a_row_of_several_cells_is_compared_as_its_text():
    kept = [as_answers(Question(1, QUESTION, rows=(("Elm", "4.5"), ("Fir", "2"))))]
    verdict = Feedback(QUESTION.upper(), ["Elm, 4.5", "Fir, 2"], "wrong", [])
    assert changes_from([verdict], kept).withdrawn == {QUESTION}
    assert changes_from([verdict._replace(verdict="right")], kept).new == []


def test_train_learns_a_word_from_corrections_and_unlearns_a_wrong_one(cli, review, tmp_path):
    names, home = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Ivy", "Kapok", "Larch"], review.home
    facts = [f"{name} Works\tzx{code}\t{name}{code}\n" for name in names for code in ("ton", "ford", "by")]
    (tmp_path / "facts.tsv").write_text("".join(facts))
    with home.draft() as draft:
        add_sources(draft, [tmp_path / "facts.tsv"])
        adapt(draft, teach=False)

    def train():
        result = cli("train", "--feedback", "--home", home.path)
        return result.stdout + result.stderr

    assert "There is no feedback" in train()
    for name in names[:-1]:
        review.send_feedback(
            feedback("CORRECTED", f"what is the glorp of {name} Works?", corrections=[name + "by"])
        )
    assert "Learnt 7 of 7" in train()
    reply = json.loads(cli("ask", "what is the glorp of Larch Works?", "--json", "--home", home.path).stdout)
    assert [answer["text"] for answer in reply["answers"] if answer["selected"]] == ["Larchby"]
    for name in names[:-1]:
        review.send_feedback(feedback("WRONG", f"what is the glorp of {name} Works?", [name + "by"]))
    assert "marked wrong: 7" in train()
    assert stored_examples(home.current()) == []
