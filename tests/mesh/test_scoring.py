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
from askmesh_teach.report import Report, trec_reciprocal_rank, trec_string
from askmesh_teach.scoring import Gold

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
ANSWERS = st.builds(
    Answer, text=TEXTS, selected=st.booleans(), confidence=st.floats(0, 1) | st.sampled_from([0.1, 0.7, 0.9])
)
LABELS = st.fixed_dictionaries(
    {"answers": st.lists(st.lists(TEXTS, min_size=1, max_size=2), max_size=3)},
    optional={"pattern": st.sampled_from(["19", "caf.|us"]), "kind": st.sampled_from(["one", "list"])},
)


@pytest.fixture(scope="module")
def reference(shared):
    return runpy.run_path(str(shared / "tools" / "score.py"))


@settings(max_examples=1500)
@given(TEXTS)
def test_answers_are_normalised_as_the_reference_scorer_does(reference, text):
    assert answer_key(text) == reference["normal"](text)


@settings(max_examples=150)
@given(st.lists(st.tuples(LABELS, st.lists(ANSWERS, max_size=7)), min_size=1, max_size=6))
def test_figures_equal_the_reference_scorers(reference, cases):
    rows = [{"id": number, "question": "?"} | labels for number, (labels, _) in enumerate(cases)]
    replies = [AskResponse(answers=answers) for _, answers in cases]
    report = Report([Question(**row) for row in rows])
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
        ('{"question": "Who?", "pattern": "("}', "regular expression"),
        ('{"question": "Who?", "snippets": [{"text": 3}]}', '"text" is not a string'),
    ],
)
def test_a_broken_question_line_is_named(tmp_path, line, cause):
    path = tmp_path / "questions.jsonl"
    path.write_text('{"question": "Who?"}\n' + line)
    with pytest.raises(BadInputError, match=f"questions.jsonl, line 2: .*{cause}"):
        read_questions(path)
