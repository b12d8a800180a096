import json
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askmesh.answers import answer_key
from askmesh.errors import BadInputError
from askmesh.questions import Question, read_questions
from askmesh.v1.common_pb2 import Answer
from askmesh.v1.gateway_pb2 import AskResponse
from askmesh_cli.display import json_line
from askmesh_teach.evaluation.comparison import compare
from askmesh_teach.evaluation.long_answers import row_key
from askmesh_teach.evaluation.report import Report, trec_reciprocal_rank, trec_string
from askmesh_teach.evaluation.scoring import Gold

AWKWARD = [
    "The U.S.",
    "us",
    "1,000",
    "1e3",
    "$1000.0",
    "007",
    "seven",
    "7",
    "-0",
    "-4",
    "Café",
    "cafe",
    "C++",
    "?",
    "the",
    "1990",
    "19",
]
TEXTS = st.sampled_from(AWKWARD) | st.text("aeEé.,-+$ 0123th", max_size=8) | st.text(max_size=30)
CONFIDENCES = st.floats(0, 1) | st.sampled_from([0.1, 0.7, 0.9])
ANSWERS = st.builds(Answer, text=TEXTS, selected=st.booleans(), confidence=CONFIDENCES)
KINDS = {"kind": st.sampled_from(["one", "list"])}
SHORT_LABELS = st.fixed_dictionaries(
    {"answers": st.lists(st.lists(TEXTS, min_size=1, max_size=2), max_size=3)},
    optional={"pattern": st.sampled_from(["19", "caf.|us"]), **KINDS},
)
MOMENTS = ["2024-03", "2024-03-14", "2024-03-14 00:00:00", "2024-03-14T09:30:00.000", "2024-03-14 09:30:00"]
FRACTIONS = [2.5, "2.50", "2.500004", 123456.99999999999, "123,457.0", "1.5E3", 1500, -0.0, 1e-7]
CELLS = st.sampled_from([*AWKWARD, *MOMENTS, *FRACTIONS, "Ann Lee", "Lee", "Ann", None, " ", True])
MANUAL = "hold the power button for 10 seconds until 2.5 1,000 1000 lights blink twice 7 8 9 GB"
WORDS = st.lists(st.sampled_from(MANUAL.split()), min_size=1, max_size=16)


def answers_among(texts):
    chosen = st.sampled_from([True, True, True, False])
    return st.lists(st.builds(Answer, text=texts, selected=chosen, confidence=CONFIDENCES), max_size=4)


@st.composite
def table_cases(draw):
    """The replies are mostly the right rows, in any order, so that they earn every kind of verdict."""
    rows = [["Ona"], *draw(st.lists(st.lists(CELLS, min_size=1, max_size=2), max_size=3))]
    places = st.lists(st.integers(1, 3), min_size=len(rows), max_size=len(rows))
    labels = draw(st.fixed_dictionaries({"rows": st.just(rows)}, optional={"places": places, **KINDS}))
    cells = [["" if cell is None else str(cell) for cell in row] for row in draw(st.permutations(rows))]
    texts = [" ".join(row) for row in cells]
    # Cells count where there are any, whatever the text is.
    as_text = [Answer(text=text, selected=True, confidence=0.7) for text in texts]
    as_cells = [Answer(text="a row", cells=row, selected=True, confidence=0.7) for row in cells]
    guesses = answers_among(st.sampled_from(texts) | CELLS.map(str))
    return labels, draw(st.sampled_from([as_text, as_cells]) | guesses)


@st.composite
def passage_cases(draw):
    words = draw(WORDS)
    stretches = st.slices(len(words)).map(words.__getitem__)
    texts = st.builds(
        lambda stretch, more, times: " ".join((stretch + more) * times),
        stretches,
        st.just([]) | WORDS,
        st.sampled_from([1, 1, 1, 8, 40]),
    )
    labels = draw(st.fixed_dictionaries({"passage": st.just(" ".join(words))}, optional=KINDS))
    return labels, draw(answers_among(texts | st.sampled_from(["yes", "no"])))


CASES = st.tuples(SHORT_LABELS, st.lists(ANSWERS, max_size=7)) | table_cases() | passage_cases()


def read_back(folder, lines):
    path = folder / "questions.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return read_questions(path)


@pytest.fixture(scope="module")
def reference(shared):
    return runpy.run_path(str(shared / "tools" / "score.py"))


@settings(max_examples=1500)
@given(TEXTS)
def test_answers_are_normalised_as_the_reference_scorer_does(reference, text):
    assert answer_key(text) == reference["normal"](text)


@given(st.lists(CELLS | TEXTS, max_size=3))
def test_rows_are_normalised_as_the_reference_scorer_does(reference, cells):
    assert row_key("" if cell is None else str(cell) for cell in cells) == reference["bag"](cells)


@settings(max_examples=200)
@given(st.lists(CASES, min_size=1, max_size=6), st.just(0) | CONFIDENCES)
def test_figures_equal_the_reference_scorers(reference, tmp_path_factory, cases, confidence):
    rows = [{"id": number, "question": "?"} | labels for number, (labels, _) in enumerate(cases)]
    replies = [AskResponse(answers=answers, confidence=confidence) for _, answers in cases]
    report = Report(read_back(tmp_path_factory.getbasetemp(), rows))
    for number, reply in enumerate(replies):
        report.add(number, reply)
    ours = report.figures()
    theirs = reference["score"](
        rows, [json.loads(json_line(number, reply)) for number, reply in enumerate(replies)]
    )
    assert ours["kinds"].keys() == theirs["kinds"].keys()
    for kind, figures in theirs.pop("kinds").items():
        assert ours["kinds"][kind] == pytest.approx(figures, abs=0.0011)
    assert {name: ours[name] for name in ours.keys() - {"kinds"}} == pytest.approx(theirs, abs=0.0011)


def test_fewer_wrong_replies_count_as_better():
    questions = [Question(1, "?", rows=(("Ona", "3"),))]
    reports = Report(questions), Report(questions)
    for report, text in zip(reports, ["Ona", "3 Ona"], strict=True):
        report.add(0, AskResponse(answers=[Answer(text=text, selected=True)]))
    wrong = compare(questions, *reports)["figures"]["wrong"]
    assert (wrong["gain"], wrong["better"], wrong["worse"]) == (-1, 1, 0)


def test_sql_is_a_label_only_as_text(tmp_path):
    labels = [{"sql": "SELECT 1"}, {"sql": {"select": []}}, {"sql": 5, "answers": []}]
    questions = read_back(tmp_path, [{"question": "Who?"} | each for each in labels])
    assert [one.labelled for one in questions] == [True, False, True]


def test_the_longer_trec_string_is_the_text_around_the_answer():
    text = "é" * 300 + " Alexander Bell " + "z" * 300
    start = text.index("Bell")
    passage = {"snippet": {"text": text}, "answer": {"start": start, "end": start + 4}}
    answer = Answer(text="Bell", confidence=0.5, evidence=[{"passage": passage}])
    assert trec_string(answer, 50) == "Bell"
    assert "Alexander Bell" in trec_string(answer, 250) and len(trec_string(answer, 250).encode()) <= 250


def test_a_refusal_is_trecs_no_answer():
    unanswerable, answerable = Gold(Question(1, "?", answers=())), Gold(Question(2, "?", pattern="bell"))
    assert trec_reciprocal_rank(unanswerable, [Answer(text="Bell")], refused=True, limit=50) == 1
    assert trec_reciprocal_rank(unanswerable, [Answer(text="Bell")], refused=False, limit=50) == 0
    assert trec_reciprocal_rank(answerable, [Answer(text="Bell")], refused=True, limit=50) == 0.5


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "Not a question"),
        ('["Who?"]', "Not a question"),
        ('{"question": "\\ud800"}', "Not a question"),
        ('{"question": ""}', "empty"),
        ('{"question": "Who?", "answers": "Ona"}', '"answers" is not a list'),
        ('{"question": "Who?", "topics": [null]}', '"topics"'),
        ('{"question": "Who?", "id": 1.5}', '"id" is not a string or a whole number'),
        ('{"question": "Who?", "rows": ["Ona"]}', '"rows" is not a list of rows'),
        ('{"question": "Who?", "rows": [[null]]}', '"rows" holds no value'),
        ('{"question": "Who?", "rows": [[1]], "places": [1, 2]}', "one place for each row"),
        ('{"question": "Who?", "passage": ["Ona"]}', '"passage" is not a string'),
        ('{"question": "Who?", "passage": "Ona did.", "answers": ["Ona"]}', "Keep one"),
        ('{"question": "Who?", "snippets": [{"title": "Ona"}]}', 'each with a "text"'),
        ('{"question": "Who?", "pattern": "("}', "regular expression"),
        ('{"question": "Who?", "snippets": [{"text": 3}]}', '"text" is not a string'),
    ],
)
def test_a_broken_question_line_is_named(tmp_path, line, cause):
    path = tmp_path / "questions.jsonl"
    path.write_text('{"question": "Who?"}\n' + line)
    with pytest.raises(BadInputError, match=f"questions.jsonl, line 2: .*{cause}"):
        read_questions(path)
