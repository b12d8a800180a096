import csv
import io
import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askmesh.english.pipeline import english
from askmesh.errors import BadInputError
from askmesh.spreadsheets import inert
from askmesh.v1.review_pb2 import NextTaskRequest, ReportRequest, SubmitWorkRequest
from askmesh_gateway.review.arguments import NewArgument, add_argument
from askmesh_gateway.review.qualifying import set_test
from askmesh_gateway.review.report import ordinal_alpha
from askmesh_study.review.intake import BUILT_IN_TEST, read_arguments, read_test
from askmesh_study.review.keywords import longest_phrase

WARRANT = "A bridge that may fall down at any moment is a danger to all who cross it."
FREE, OWN = "WARRANT_METHOD_FREE_TEXT", "WARRANT_METHOD_OWN_KEYWORDS"


@pytest.fixture
def review(review):
    with review.store.writing() as database:
        for topic, premise in [("Bridges", "It is weak"), ("Bridges", "It is old"), ("Money", "It is dear")]:
            add_argument(database, NewArgument(topic, "Close the bridge", premise), "imported")
    return review


def write(review, reviewer, argument_id=1, **fields):
    judgement = {"argument_id": argument_id, "warrant_needed": True, "method": FREE, "step": WARRANT} | fields
    review.submit_work(SubmitWorkRequest(reviewer=reviewer, judgement=judgement))


def score(review, reviewer, warrant_id, points):
    review.submit_work(
        SubmitWorkRequest(reviewer=reviewer, score={"warrant_id": warrant_id, "points": points})
    )


def task(review, reviewer, activity="WRITE"):
    return review.next_task(NextTaskRequest(reviewer=reviewer, activity=f"ACTIVITY_{activity}"))


def test_alpha_matches_krippendorffs_worked_example():
    # Four observers and twelve units, from "Computing Krippendorff's Alpha-Reliability" (2011).
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[int(value) for value in unit if value != "."] for unit in zip(*observers, strict=True)]
    assert ordinal_alpha(units) == pytest.approx(0.815, abs=0.0005)


@given(st.lists(st.lists(st.integers(0, 2), max_size=4), max_size=8))
def test_alpha_equals_its_definition_over_pairs(units):
    values = [value for unit in units if len(unit) > 1 for value in unit]

    def distance(one, other):
        between = sum(min(one, other) <= value <= max(one, other) for value in values)
        return (between - (values.count(one) + values.count(other)) / 2) ** 2

    def disagreement(group):
        return sum(distance(*pair) / (len(group) - 1) for pair in permutations(group, 2))

    expected = disagreement(values)
    alpha = pytest.approx(1 - sum(map(disagreement, units)) / expected, abs=1e-9) if expected else None
    assert ordinal_alpha(units) == alpha


def test_the_report_groups_by_method_and_topic(review):
    for argument_id in (1, 2, 3):
        write(review, "Ona", argument_id)
    write(review, "Bram", method=OWN, claim_keyword="Closing it", premise_keyword="weakness")
    write(review, "Bram", 2, warrant_needed=False)
    for reviewer, points in {"Ida": (0, 2, 1), "Eli": (0, 2, 2)}.items():
        for warrant_id, one in enumerate(points, 1):
            score(review, reviewer, warrant_id, one)
    report = review.report(ReportRequest())
    assert (report.arguments, report.judgements, report.needed) == (3, 5, 4)
    assert [(row.method, row.topic, row.warrants, row.scores) for row in report.rows] == [
        ("free text", "Bridges", 2, 4),
        ("free text", "Money", 1, 2),
        ("free text", "", 3, 6),
        ("own keywords", "Bridges", 1, 0),
        ("own keywords", "", 1, 0),
    ]
    assert [(row.mean, row.alpha) for row in report.rows[:2]] == [(1, 1), (1.5, 0)]
    assert not report.rows[3].HasField("mean") and not report.rows[3].HasField("alpha")


def test_work_spreads_out_and_scores_pair_up(review):
    write(review, "Ona")
    assert task(review, "Bram").argument.id == 2
    write(review, "Ona", 2)
    write(review, "Ona", 3)
    assert not task(review, " ONA ", "SCORE").HasField("argument")
    score(review, "Bram", 3, 1)
    assert task(review, "Ida", "SCORE").warrant_id == 3
    assert task(review, "Bram", "SCORE").warrant_id != 3


def test_a_repeated_call_is_harmless_and_a_scored_warrant_stays(review):
    write(review, "Ona")
    write(review, "Ona")
    score(review, "Bram", 1, 0)
    score(review, "Bram", 1, 2)
    with pytest.raises(BadInputError, match="already"):
        write(review, "Ona", step=WARRANT.upper())
    row = review.report(ReportRequest()).rows[0]
    assert (row.warrants, row.scores, row.mean) == (1, 1, 2)


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda review: write(review, " "), "name"),
        (lambda review: write(review, "Bram", 99), "no argument 99"),
        (lambda review: write(review, "Bram", step="It is."), "Say more"),
        (lambda review: write(review, "Bram", step=WARRANT * 3), "Shorten"),
        (lambda review: write(review, "Bram", method=0), "no method"),
        (lambda review: write(review, "Bram", method=OWN, claim_keyword="Whales"), "shares no word"),
        (lambda review: write(review, "Bram", method=3), "askmesh review keywords"),
        (lambda review: score(review, "ONA", 1, 2), "You wrote this"),
        (lambda review: score(review, "Bram", 1, 3), "0, 1 or 2"),
        (lambda review: score(review, "Bram", 1, None), "0, 1 or 2"),
        (lambda review: score(review, "Bram", 99, 1), "no warrant 99"),
    ],
)
def test_bad_work_changes_nothing(review, work, message):
    write(review, "Ona")
    before = review.store.file.read_bytes()
    with pytest.raises(BadInputError, match=message):
        work(review)
    assert review.store.file.read_bytes() == before


def test_the_qualifying_test_comes_first_and_has_one_attempt(review):
    questions = read_test(BUILT_IN_TEST)
    right = [warrant for _, _, warrant, _ in questions]
    set_test(review.store, questions)
    assert len(task(review, "Ona").test) == len(questions)
    with pytest.raises(BadInputError, match="qualifying test"):
        write(review, "Ona")
    for reviewer, choices in [("Ona", right), ("Bram", [questions[0][3], *right[1:]]), ("Bram", right)]:
        review.submit_work(SubmitWorkRequest(reviewer=reviewer, test={"choices": choices}))
    assert task(review, "Bram").disqualified
    set_test(review.store, questions)
    assert task(review, "Ona").HasField("argument") and task(review, "Bram").test
    set_test(review.store, [])
    assert task(review, "Bram").HasField("argument")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("We should introduce compulsory voting.", "introduce compulsory voting"),
        ("The old stone bridge over the Marl is weak.", "The old stone bridge over the Marl"),
        ("?", "?"),
    ],
)
def test_the_keyword_is_the_longest_verb_or_noun_phrase(text, phrase):
    assert longest_phrase(english("ner", "lemmatizer")(text)) == phrase


def test_a_spreadsheets_csv_reads_like_a_clean_one(tmp_path):
    (tmp_path / "clean.csv").write_text(
        'claim,premise\nClose the café,"It is old, and damp"\nOpen it,It is dry\n'
    )
    (tmp_path / "saved.csv").write_text(
        "Our debate;\r\n\r\nClaim;Premise\r\nClose the café;It is old, and damp\r\n"
        ";\r\nOpen it; It is dry\r\n",
        encoding="utf-8-sig",
        newline="",
    )
    assert read_arguments(tmp_path / "saved.csv") == read_arguments(tmp_path / "clean.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("claim,reason\na,b\n", "no column premise"),
        ("claim,premise\na,b\nc," + "d " * 2000, "row 2"),
        ("", "no rows"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(BadInputError, match=f"bad.csv.*{message}"):
        read_arguments(tmp_path / "bad.csv")


@given(st.text('=+-@ \t\r\n;"a＝\0'))
def test_no_cell_starts_a_formula_whatever_the_separator(text):
    for separator in ";\t\n":
        for cell in inert(text).split(separator):
            assert not cell.lstrip(' \t\n"').startswith(tuple("=+-@＝"))


def test_the_commands_add_report_and_export(cli, tmp_path):
    file, home = tmp_path / "debate.csv", ("--home", tmp_path / "home")
    assert "no warrants yet" in cli("review", "report", *home).stdout
    assert not (tmp_path / "home").exists()
    file.write_text(
        "topic,premise,stance,warrant\n"
        "We should ban whaling,@SUM(1) whales are rare,1,=1+1\n"
        "We should ban whaling,Whaling is a tradition,-1,\n"
        "We should ban whaling,,1,\n"
    )
    added = cli("review", "add", file, *home).stdout
    assert "New arguments: 1. New warrants: 1." in added and "lacking a claim or a premise: 1." in added
    assert "New arguments: 0. New warrants: 0." in cli("review", "add", file, *home).stdout
    [row] = csv.DictReader(io.StringIO(cli("review", "export", *home).stdout.removeprefix("\ufeff")))
    assert (row["premise"], row["warrant"]) == ("'@SUM(1) whales are rare", "'=1+1")
    report = json.loads(cli("review", "report", "--json", *home).stdout)
    assert report["rows"][0] == {"method": "imported", "topic": row["claim"], "warrants": 1, "scores": 0}
