import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askmesh.home import Home
from askmesh.settings import Settings
from askmesh.v1.common_pb2 import READER_NEURAL, READER_SHAPAQA, Passage, Refusal, Snippet
from askmesh.v1.web_qa_pb2 import ReadRequest
from askmesh_cli.demo_home import DATA
from askmesh_ingest.documents.indexer import index_documents
from askmesh_web.kinds import Kind, kind_of
from askmesh_web.service import WebQa
from askmesh_web.windows import make_windows

LENGTH = "How long is the Marl Bridge?"


def selected(reply):
    return [answer.text for answer in reply.answers if answer.selected]


def cited(answer):
    passages = [evidence.passage for evidence in answer.evidence]
    return [passage.snippet.text[passage.answer.start : passage.answer.end] for passage in passages]


@pytest.mark.parametrize("text", ["", " \r\n", "...", "😀", "Aug 19, 2024 ·"])
def test_an_empty_snippet_is_a_refusal(read, text):
    assert read(LENGTH, text).refusal.reason == Refusal.REASON_NO_SUCH_FACT


def test_a_snippet_needs_no_full_stop(read):
    assert selected(read(LENGTH, "the Marl Bridge is 412 metres long")) == ["412 metres"]


def test_spellings_of_an_answer_are_one_answer(read):
    reply = read(
        "What is the longest bridge in Dunn?",
        "The longest bridge in Dunn is the Marl Bridge",
        "Marl Bridge is longer than any other in Dunn.",
        "dunn's longest is marl bridge.",
    )
    assert [text.lower().removeprefix("the ") for text in cited(reply.answers[0])] == ["marl bridge"] * 3
    assert (
        sum("marl bridge" in answer.text.lower() and len(answer.text) < 17 for answer in reply.answers) == 1
    )


def test_only_the_snippet_that_holds_the_answer_is_cited(read):
    second = "The Marl Bridge is 412 metres long."
    first = read(LENGTH, "The Marl Bridge is long and old.", second).answers[0]
    assert (first.text, [evidence.passage.snippet.text for evidence in first.evidence]) == (
        "412 metres",
        [second],
    )


def test_offsets_count_code_points_far_into_a_snippet(read):
    text = "😀 Tea is served at four.\r\n" * 2_800 + "The Marl Bridge is 412 metres long."
    first = read(LENGTH, text).answers[0]
    assert first.evidence[0].passage.answer.start > 70_000
    assert cited(first) == [first.text] == ["412 metres"]


@pytest.mark.parametrize(
    "opening", ["Aug 19, 2024 · ", "Aug 19, 2024 ... ", "19 Aug 2024 — ", "3 days ago · "]
)
def test_a_snippets_own_date_is_not_an_answer(read, opening):
    question = "When was the Marl Bridge built?"
    assert selected(read(question, f"{opening}The Marl Bridge was built in 1932.")) == ["1932"]
    reply = read(question, f"{opening}The Marl Bridge was built by Ona Quill.")
    assert not selected(reply) and not any(opening[:6] in answer.text for answer in reply.answers)


def test_a_surname_joins_the_full_name(read):
    reply = read(
        "Who invented the telephone?",
        "Bell invented the telephone.",
        "The telephone was invented by Alexander Graham Bell in 1876.",
    )
    assert cited(reply.answers[0]) == ["Alexander Graham Bell", "Bell"]
    assert "Bell" not in [answer.text for answer in reply.answers]


def test_two_wordings_outvote_one_rival(read):
    texts = [
        "Bram Holt founded Brindle Works.",
        "Quill founded Brindle Works.",
        "Ona Quill founded Brindle Works in 1961.",
    ]
    assert selected(read("Who founded Brindle Works?", *texts)) == ["Ona Quill"]


def test_a_year_joins_the_more_exact_date(read):
    reply = read(
        "When was the telephone invented?",
        "Bell invented the telephone in 1876.",
        "The telephone was invented on March 10, 1876.",
        "The telephone dates from 1876.",
    )
    assert selected(reply) == ["March 10, 1876"]
    assert cited(reply.answers[0]) == ["March 10, 1876", "1876", "1876"]


def test_copies_of_a_page_vote_once(read):
    copied = "The records of the town say that Brindle Works was founded by Bram Holt, a smith from Dunn."
    others = ["Ona Quill founded Brindle Works.", "Brindle Works was founded by Ona Quill in 1961."]
    once, often = (read("Who founded Brindle Works?", *[copied] * count, *others) for count in (1, 5))
    assert once.answers[0].text == often.answers[0].text == "Ona Quill"
    assert often.answers[0].confidence == pytest.approx(once.answers[0].confidence, abs=0.1)


def test_one_address_is_one_source_but_one_site_is_not():
    urls = ["https://a.org/page", "http://www.a.org/page/#top", "https://b.org/", "https://b.org/"]
    passages = [Passage(snippet=Snippet(text=f"Text {place}.", url=url)) for place, url in enumerate(urls)]
    assert [window.source for window in make_windows(passages, [])] == [0, 0, 1, 2]


def test_rival_answers_are_shown_as_rivals(read):
    reply = read(
        "Who founded Brindle Works?", "Ona Quill founded Brindle Works.", "Bram Holt founded Brindle Works."
    )
    first, second = reply.answers[:2]
    assert {first.text, second.text} == {"Ona Quill", "Bram Holt"}
    assert second.rival and not second.selected and first.confidence < 0.8


def test_a_list_question_selects_each_item(read):
    reply = read(
        "Which hotels are there in Antwerp?",
        "Hotels in Antwerp include the Hilton, Hotel Rubens and De Witte Lelie.",
        "Hotel Julien is a small hotel in Antwerp.",
        "The Ritz is a hotel in Paris.",
    )
    assert {text.removeprefix("the ") for text in selected(reply)} == {
        "Hilton",
        "Hotel Rubens",
        "De Witte Lelie",
        "Hotel Julien",
    }


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("Why did the bridge close?", "It closed in 1990 because floods weakened its piers."),
        ("What is a prion?", "A prion is a misfolded protein that causes disease."),
    ],
)
def test_reasons_and_definitions_are_sentences(read, question, sentence):
    assert selected(
        read(question, f"The bridge opened before any prion was found. {sentence} Few mind.")
    ) == [sentence]


def test_a_reason_is_never_just_the_premise(read):
    text = "The kiln stops at the first probe. This keeps a faulty spare from hiding the real heat."
    assert "faulty spare" in read("Why does the kiln stop at the first probe?", text).answers[0].text


def test_a_reason_is_no_answer_to_when(read):
    assert not selected(read("When did the mill close?", "The mill closed because the stream ran dry."))


@pytest.mark.parametrize("question", ["Who founded Harlow Works?", "who founded harlow works"])
def test_texts_that_never_name_the_subject_answer_nothing(read, question):
    reply = read(question, "The works were founded by Ona Quill in 1961.")
    assert (selected(reply), reply.refusal.reason) == ([], Refusal.REASON_UNKNOWN_NAME)
    assert '"harlow"' in reply.refusal.message.lower() and reply.answers[0].text == "Ona Quill"


@pytest.mark.parametrize(
    "question", ["Who founded Brindel Works?", "Who Established Brindle Works?", "who set up brindle works"]
)
def test_a_typo_or_another_verb_is_no_unknown_name(read, question):
    assert selected(read(question, "Brindle Works was founded by Ona Quill in 1961.")) == ["Ona Quill"]


@pytest.mark.parametrize(("name", "replies"), [("Quill", ["1961"]), ("Bram Quill", [])])
def test_a_surname_alone_stands_for_the_full_name(read, name, replies):
    assert selected(read("When was Marta Quill born?", f"{name} was born in 1961.")) == replies


def test_a_second_document_that_disagrees_is_read(home, read, tmp_path):
    for name in ("Ona Quill", "Bram Holt"):
        (tmp_path / f"{name[0]}.txt").write_text(f"{name} founded Brindle Works.")
    index_documents(home, list(tmp_path.glob("*.txt")))
    assert {"Ona Quill", "Bram Holt"} <= {each.text for each in read("Who founded Brindle Works?").answers}


def test_an_opinion_is_refused(read):
    reply = read("When should I buy Shell stock options?", "Buy Shell stock options on Monday.")
    assert (reply.refusal.reason, selected(reply)) == (Refusal.REASON_OPINION, [])


@pytest.mark.parametrize(
    ("kind", "question"),
    [
        (Kind.ENTITY, "Name a hotel in Antwerp."),
        (Kind.ENTITY, "Which river flows through Dunn?"),
        (Kind.ENTITY, "What is the refund period?"),
        (Kind.ENTITY, "What is the best-selling album?"),
        (Kind.ENTITY, "Is the bridge made of iron or stone?"),
        (Kind.ENTITY, "Can you tell me who built it?"),
        (Kind.LIST, "List the rivers of Dunn"),
        (Kind.LIST, "which countries border france"),
        (Kind.DEFINITION, "What are the Valdez Principles?"),
        (Kind.DEFINITION, "What does amortise mean?"),
        (Kind.YES_NO, "Didn't Bell invent the telephone?"),
        (Kind.OPINION, "What is the best pizza in Naples?"),
        (Kind.OPINION, "What do you think of Dunn?"),
    ],
)
def test_kinds_of_question(kind, question):
    assert kind_of(question) == kind


def test_a_few_documents_answer_what_they_hold_and_nothing_else(home, read):
    index_documents(home, [DATA / "documents"])
    assert selected(read("How tall is the Eiffel Tower?")) == ["330 metres"]
    assert selected(read("who discovered penicillin")) == ["Alexander Fleming"]
    for question in (
        "Who invented the bicycle?",
        "When did the Suez Canal open?",
        "How much did the Eiffel Tower cost?",
    ):
        reply = read(question)
        assert reply.HasField("refusal") and not selected(reply)


def test_calls_side_by_side_give_the_same_replies(read):
    def answers(number):
        return list(read("Who built the mill?", f"Ona Quill built the mill in {1900 + number}.").answers)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(answers, range(8))) == list(map(answers, range(8)))


PIECES = st.sampled_from(
    [
        *[
            "Who",
            "When",
            "Did",
            "Why",
            "is",
            "the",
            "of",
            "and",
            "not",
            "by",
            "Bell",
            "built",
            "mills",
            "1876",
            "U.S.",
            ",",
            ".",
            "(",
            ")",
            "?",
            "**",
            "</s>",
            "é",
            "😀",
            "İ",
            "_",
            "-",
        ],
        "\r\n",
    ]
)
TEXTS = st.lists(PIECES, min_size=1, max_size=10).map(" ".join)


@settings(max_examples=60)
@given(
    TEXTS.filter(str.strip),
    st.lists(TEXTS, min_size=1, max_size=2),
    st.sampled_from([READER_NEURAL, READER_SHAPAQA]),
)
def test_any_reply_is_well_formed(tmp_path_factory, question, texts, reader):
    service = WebQa(Home(tmp_path_factory.getbasetemp() / "none"), Settings())
    reply = service.read(
        ReadRequest(question=question, snippets=[Snippet(text=each) for each in texts], reader=reader)
    )
    assert reply.HasField("refusal") != bool(selected(reply))
    for answer in reply.answers:
        assert 0 <= answer.confidence <= 1
        assert cited(answer)[0].replace("**", "").split() == answer.text.split() or answer.text in (
            "yes",
            "no",
        )


def test_reading_needs_no_torch():
    script = (
        "import sys; from askmesh_web import answering; answering.load_models();"
        "assert 'torch' not in sys.modules; import torch"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
