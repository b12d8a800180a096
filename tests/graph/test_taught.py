"""Examples on tables, which are answered as they were taught with no fine-tuning."""

import json
import subprocess
import sys

import pytest

from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh_ranker.taught.questions import question_key
from askmesh_teach.training.samples import sample_questions
from askmesh_teach.training.user_examples import train

SHIPS = """name,port,tons,crew,sailed
Alder,Marl,30,4,2024-03-02
Birch,Marl,35,9,2024-03-20
Cedar,Dunn,12,17,2024-04-05
Damson,Dunn,21,6,2024-04-11
Elm,Tansy,45,11,2024-04-29
"""
EXAMPLES = [
    {"question": "What is the heft of Birch?", "answers": ["35"]},
    {"question": "Which ships have hands > 10?", "answers": ["Cedar", "Elm"]},
    {"question": "roll call for Dunn", "sql": "SELECT name, crew FROM ships WHERE port = 'Dunn'"},
    {"question": "name and heft of ships in Marl", "rows": [["Alder", 30], ["Birch", 35]]},
    {"question": "Which ships left last month?", "answers": ["Alder", "Birch"], "today": "2024-04-15"},
    {"question": "burden", "sql": "SELECT sum(tons * 7) FROM ships"},
    {"question": "What is the port of Elm?", "answers": []},
    {"question": "Who owns Elm?", "answers": ["Ona Quill"]},
]
# Runs a command as if torch were not installed.
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from askmesh_cli.main import main; main()"


def write(folder, rows):
    (file := folder / "examples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return file


def taught(imported):
    data = imported({"ships.csv": SHIPS})
    assert train(data.home, [write(data.folder, EXAMPLES)], "cpu").unexplained == ["Who owns Elm?"]
    return data


@pytest.fixture(scope="module")
def fleet(imported):
    return taught(imported)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("what is the HEFT of birch", ["35"]),
        ("What is the heft of Elm?", ["45"]),
        ("Which ships have hands > 10?", ["Cedar", "Elm"]),
        ("Which ships have hands > 8?", ["Birch", "Cedar", "Elm"]),
        ("Which ships have hands > 80?", []),
        ("roll call for Dunn", ["Cedar, 17", "Damson, 6"]),
        ("roll call for Tansy", ["Elm, 11"]),
        ("name and heft of ships in Dunn", ["Cedar, 12", "Damson, 21"]),
        ("Burden?", ["1001"]),
        ("What is the port of Elm?", []),
        ("What is the port of Cedar?", ["Dunn"]),
    ],
)
def test_an_example_answers_its_question_with_any_value(fleet, question, answers):
    assert fleet.selected(question) == answers


@pytest.mark.parametrize("question", ["What is the heft of Dunn?", "Which ships have hands < 10?"])
def test_a_value_of_another_sort_or_another_sign_is_left_to_the_search(fleet, question):
    assert "beam" in [timing.stage for timing in fleet.ask(question).timings]


def test_a_given_topic_makes_it_another_question(fleet):
    assert fleet.selected("burden", topics=["ships/Elm"]) != ["1001"]


def test_only_marks_without_meaning_are_ignored():
    assert question_key("Ships, over 5 tons?!") == question_key("ships over 5 tons")
    assert (
        len({question_key(f"tons {each}") for each in ("1 5", "1.5", "-1.5", "> 1.5", "< 1.5", "1.5%")}) == 6
    )


def test_a_relative_date_stays_relative(fleet):
    asked = {"question": "Which ships left last month?", "today": "2024-05-15"}
    reply = fleet.ranker.rank(RankRequest(**asked, mentions=fleet.linker.link(LinkRequest(**asked)).mentions))
    assert sorted(answer.text for answer in reply.answers) == ["Cedar", "Damson", "Elm"]


def test_examples_follow_new_rows_and_a_renamed_column(imported):
    data = taught(imported)
    data.add({"ships.csv": SHIPS.replace("35,9", "38,9").replace("crew", "souls")})
    assert data.selected("What is the heft of Birch?") == ["38"]
    assert data.selected("Which ships have hands > 10?") == ["Cedar", "Elm"]


def test_the_questions_to_try_are_answered(fleet):
    questions = sample_questions(fleet.home.current())
    assert len(questions) >= 3 and all(map(fleet.selected, questions))


def test_import_and_train_need_no_torch(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT_TORCH, *arguments, "--home", "home"]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    (tmp_path / "ships.csv").write_text(SHIPS)
    (tmp_path / "firms.tsv").write_text(
        "Brindle Works\tfounder\tEdda Voss\nZephyr Yard\tfounder\tTom Askew\n"
    )
    run("import", "ships.csv", "firms.tsv")
    rows = [
        {"question": f"ships over {n} tons", "sql": f"SELECT name FROM ships WHERE tons > {n}"}
        for n in range(20)
    ]
    founder = {"question": "Who dreamt up Zephyr Yard?", "answers": ["Tom Askew"]}
    printed = run("train", write(tmp_path, [*rows, founder, EXAMPLES[-1]]))
    assert (
        "Learnt 21 of 22" in printed and "  Who owns Elm?" in printed and "torch is not installed" in printed
    )
