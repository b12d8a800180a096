"""A manual's answers have the size that the question asks for, and what it does not say is refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askmesh.documents import PART, DocumentIndex
from askmesh.home import Home
from askmesh.settings import Settings
from askmesh.v1.common_pb2 import Refusal, Snippet
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse
from askmesh.v1.web_qa_pb2 import ReadRequest
from askmesh_cli.agent_tool import _summary
from askmesh_cli.display import print_reply
from askmesh_gateway.warrants import add_warrants
from askmesh_ingest.documents.indexer import forget_documents, index_documents
from askmesh_web.manuals.sections import LONGEST_ANSWER
from askmesh_web.manuals.verdicts import statement_of
from askmesh_web.service import WebQa

MANUAL = """# Kilnctl

Kilnctl drives pottery kilns from a terminal.

## Quotas

| Resource | Default | Adjustable |
|---|---|---|
| Maximum number of schedules | 64 | Yes |
| Maximum number of steps in a schedule | 12 | No |
| Bandwidth per probe | 1\\.25 Mbps | No |

## Schedules

To export your schedules, run this command:

```console
kilnctl export --all
```

You can't edit a schedule that is running.
You should commit the schedule file, so that others fire the same way.

A firing can be in one of these phases:

- ramp: The heat rises.
- soak: The heat is held.
- cool: The heat falls.

## Calibrating a probe

1. Put the probe in boiling water.
2. Wait until the reading is steady.
3. Enter the offset under Probes.

## Probes

Kilnctl stops at the first probe that answers. This prevents a faulty spare from hiding the real temperature.
The `--inexact` flag skips the check. Readings are kept in the `.kiln` folder.

## Troubleshooting

If you see "relay stuck", switch the kiln off at the wall and replace the relay.
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "kilnctl.md").write_text(MANUAL)
    index_documents(home := Home(folder / "home"), [folder / "kilnctl.md"])
    service = WebQa(home, Settings())
    return lambda question: service.read(ReadRequest(question=question))


def selected(reply):
    return [answer.text for answer in reply.answers if answer.selected]


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What is the maximum number of schedules?", ["64"]),
        ("What is the maximum number of steps in a schedule?", ["12"]),
        ("What is the bandwidth per probe?", ["1.25 Mbps"]),
        ("Which flag skips the check?", ["--inexact"]),
        ("In which folder are readings kept?", [".kiln"]),
        ("What are the phases of a firing?", ["ramp", "soak", "cool"]),
        (
            "How do I export my schedules?",
            ["To export your schedules, run this command:\nkilnctl export --all"],
        ),
        ("Can I edit a running schedule?", ["no"]),
        ("In Kilnctl, can I export my schedules?", ["yes"]),
        ("Is the maximum number of steps in a schedule adjustable?", ["no"]),
    ],
)
def test_an_answer_is_just_what_was_asked_for(ask, question, answers):
    assert selected(ask(question)) == answers


@pytest.mark.parametrize(
    ("question", "words", "heading"),
    [
        (
            "How do I calibrate a probe?",
            "water.\n2. Wait until the reading is steady.\n3. ",
            "Calibrating a probe",
        ),
        ("Why does it stop at the first probe?", "prevents a faulty spare", "Probes"),
        ("Should I commit the schedule file?", "You should commit", "Schedules"),
        ("I get the error relay stuck, what should I do?", "replace the relay", "Troubleshooting"),
    ],
)
def test_steps_reasons_and_advice_are_passages_cited_by_heading(ask, question, words, heading):
    reply = ask(question)
    (text,), snippet = selected(reply), reply.answers[0].evidence[0].passage.snippet
    assert words in text and (snippet.url, snippet.title) == ("kilnctl.md", f"Kilnctl / {heading}")


@pytest.mark.parametrize(
    "question",
    [
        "What is the maximum number of users?",
        "How do I connect a probe over Bluetooth?",
        "Can I export my schedules to Excel?",
        "Who wrote Kilnctl?",
        "Which resource has the largest default?",
    ],
)
def test_what_the_manual_does_not_say_is_refused_with_the_nearest_passages(ask, question):
    reply = ask(question)
    assert not selected(reply) and 0 < len(reply.refusal.nearest) <= 3


def shown(ask, question, capsys):
    read = ask(question)
    reply = AskResponse(answers=read.answers, refusal=read.refusal)
    add_warrants(AskRequest(question=question), reply)
    print_reply(reply)
    return capsys.readouterr().out, _summary(reply)


def test_the_deciding_sentence_is_beside_a_no_for_people_and_agents(ask, capsys):
    sentence = "You can't edit a schedule that is running."
    printed, summary = shown(ask, "Can I edit a running schedule?", capsys)
    assert f"  because: {sentence}\n" in printed and "From kilnctl.md, “Kilnctl / Schedules”" in printed
    assert {"name": "because", "value": sentence} in summary.model_dump()["answers"][0]["beside"]


def test_steps_keep_their_lines_and_have_a_short_warrant(ask, capsys):
    printed, summary = shown(ask, "How do I calibrate a probe?", capsys)
    assert printed.startswith("1. Put the probe in boiling water.\n2. Wait")
    assert "Calibrating a probe" in summary.answers[0].warrant and len(summary.answers[0].warrant) <= 200


def test_the_nearest_passages_reach_people_and_agents(ask, capsys):
    printed, summary = shown(ask, "Can I export my schedules to Excel?", capsys)
    assert "Nearest, from kilnctl.md, “Kilnctl / Schedules”:\n  To export your schedules" in printed
    assert "kilnctl export --all" in summary.nearest[0].text


def test_a_section_is_found_by_meaning_alone_until_it_is_forgotten(home, tmp_path, read):
    (tmp_path / "a.md").write_text("# Buying\n\nAutomobiles are purchased from a dealer.")
    (tmp_path / "b.md").write_text("# Tea\n\nTea is brewed in a pot.")
    index_documents(home, [tmp_path / "a.md", tmp_path / "b.md"])
    assert "dealer" in read("How do I get a car?").answers[0].text
    forget_documents(home, [tmp_path / "a.md"])
    assert len(DocumentIndex(home.current().folder(PART))._vectors[0]) == 1


def test_steps_that_do_not_fit_start_at_the_first_and_say_that_they_go_on(home, tmp_path, read):
    steps = "\n".join(f"1. Tighten bolt number {number} of the kiln's frame." for number in range(60))
    (tmp_path / "a.md").write_text(f"# Assembling the frame\n\nTo assemble the frame:\n\n{steps}")
    index_documents(home, [tmp_path / "a.md"])
    text = read("How do I assemble the frame?").answers[0].text
    assert (
        text.startswith("To assemble the frame:\n1. ")
        and text.endswith("\n…")
        and len(text) <= LONGEST_ANSWER
    )


def test_what_to_do_is_read_from_snippets_too_but_advice_is_not(read):
    snippet = Snippet(
        text="To reset the router, hold its button for ten seconds.", url="https://example.org/a"
    )
    assert selected(read("How do I reset the router?", snippet)) == [snippet.text]
    assert read("Should I reset the router?", snippet).refusal.reason == Refusal.REASON_OPINION


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Can I stop my kiln?", "You can stop your kiln."),
        ("On Linux, is it possible to export it?", "You can export it."),
        ("Are the readings encrypted?", "The readings are encrypted."),
        ("Does it keep the offset?", "It keep the offset."),
    ],
)
def test_a_yes_no_question_becomes_its_statement(question, statement):
    assert statement_of(question) == statement


OPENINGS = ["Can I", "Is", "How do I", "Why", "What are the", "What is the", "Should I", "Which", "Does it"]
WORDS = [
    "probe",
    "schedules",
    "maximum",
    "the",
    "not",
    "1.25",
    "--inexact",
    "Default",
    "?",
    '"',
    "😀",
    "_",
    "",
]


@settings(max_examples=40)
@given(st.sampled_from(OPENINGS), st.lists(st.sampled_from(WORDS), max_size=4))
def test_any_reply_from_a_manual_is_well_formed(ask, opening, words):
    reply = ask(" ".join([opening, *words]))
    assert reply.HasField("refusal") != bool(selected(reply))
    for answer in reply.answers:
        passage = answer.evidence[0].passage
        assert 0 <= answer.confidence <= 1 and 0 < len(answer.text) <= LONGEST_ANSWER
        assert passage.answer.start < passage.answer.end <= len(passage.snippet.text)
