"""Small graphs on which similar products go wrong, asked through the shipped weights."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askmesh.v1.common_pb2 import Candidate, Mention, Refusal, Span
from askmesh.v1.memory_ranker_pb2 import RankRequest

FIRMS = """\
Brindle Works|founder|Ona Quill
Café Sørlund|founder|Bram Quill
Zephyr 2|founder|Ida Marsh
Ona Quill|born|1961
Bram Quill|born|1930
Ida Marsh|born|1975
"""


@pytest.fixture(scope="module")
def firms(imported):
    return imported(FIRMS)


@pytest.mark.parametrize("teach", [False, True])
def test_a_graph_of_one_line_answers_what_it_holds_and_no_more(imported, teach):
    graph = imported("Brindle Works|founder|Ona Quill\n", teach)
    (answer,) = (answer for answer in graph.ask("who founded brindle works").answers if answer.selected)
    (fact,) = answer.evidence[0].facts
    assert (answer.text, fact.subject.id, fact.relation.id) == ("Ona Quill", "Brindle Works", "founder")
    assert fact.source.endswith("facts.tsv")
    reply = graph.ask("what is the revenue of Brindle Works?")
    assert (reply.refusal.reason, reply.refusal.words) == (Refusal.REASON_NOT_UNDERSTOOD, ["revenue"])
    assert not any(answer.selected for answer in reply.answers)


def test_a_shared_surname_shows_both_readings(firms):
    reply = firms.ask("when was Quill born?")
    assert reply.refusal.reason == Refusal.REASON_AMBIGUOUS
    assert {each.query.select.source.things.things[0].name for each in reply.readings[:2]} == {
        "Ona Quill",
        "Bram Quill",
    }
    assert {answer.text for answer in reply.answers[:2]} == {"1961", "1930"}
    assert all(answer.confidence < 0.7 and not answer.selected for answer in reply.answers)


def test_a_name_links_however_it_is_typed_and_a_slip_less_surely(firms):
    def best(question):
        candidate = firms.link(question).mentions[0].candidates[0]
        assert (candidate.id, firms.selected(question)) == ("Café Sørlund", ["Bram Quill"])
        return candidate.probability

    typed_well = min(best("who is cafe sorlund's founder"), best("who founded CAFE SORLUND?"))
    assert best("who founded Cafe Sorlnd?") < typed_well


@pytest.mark.parametrize(
    "question", ["Who founded Zephyr 12?", "When was Ida Quill born?", "Who founded Tolliver Mills?"]
)
def test_a_name_that_is_absent_or_a_near_miss_is_unknown(firms, question):
    assert firms.ask(question).refusal.reason == Refusal.REASON_UNKNOWN_NAME


def test_running_services_pick_up_an_import_and_honour_the_linked_version(imported):
    graph = imported(FIRMS)
    question = "Who founded Zephyr 2?"
    assert graph.selected(question) == ["Ida Marsh"]
    before = graph.link(question)
    graph.add({"facts.tsv": FIRMS.replace("Zephyr 2", "Zephyr 12").replace("|", "\t")})
    assert graph.selected("Who founded Zephyr 12?") == ["Ida Marsh"]
    request = RankRequest(question=question, mentions=before.mentions, snapshot=before.snapshot)
    assert graph.ranker.rank(request).answers[0].text == "Ida Marsh"
    request.snapshot = ""
    assert graph.ranker.rank(request).refusal.reason == Refusal.REASON_UNKNOWN_NAME


def test_a_version_that_cannot_load_leaves_the_old_one_serving(imported):
    graph = imported(FIRMS)
    assert graph.selected("Who founded Brindle Works?") == ["Ona Quill"]
    graph.add({"more.tsv": "Brindle Works\tcity\tLeeds\n"})
    (graph.home.current().folder("lessons") / "labels.safetensors").write_bytes(b"broken")
    assert graph.selected("Who founded Brindle Works?") == ["Ona Quill"]


@pytest.mark.parametrize("relation", ["head office", "headOffice", "head_office", "ex:HEAD-OFFICE"])
def test_a_relation_is_understood_however_it_is_spelt(imported, relation):
    graph = imported(f"Brindle Works|{relation}|Leeds\nBrindle Works|founder|Ona Quill\n")
    assert graph.selected("where is the head office of Brindle Works?") == ["Leeds"]


def test_codes_are_not_linked_from_ordinary_words(imported):
    graph = imported("THE|city|Teresina\nFOR|city|Fortaleza\nCAN|city|Guangzhou\n")
    mentions = graph.link("Can you tell me the code for Fortaleza?").mentions
    assert {
        one.id for mention in mentions if mention.kind != Mention.KIND_CLASS for one in mention.candidates
    } == {"Fortaleza"}
    assert graph.selected("What is the city of CAN?") == ["Guangzhou"]


def test_the_last_of_50000_edges_is_found_and_a_cut_list_says_so(imported):
    graph = imported("".join(f"Big Library|holds|Volume {number}\n" for number in range(50_000)))
    assert graph.selected("Who holds Volume 49999?") == ["Big Library"]
    reply = graph.ask("What does Big Library hold?")
    assert (len(reply.answers), reply.readings[0].total, reply.readings[0].truncated) == (1000, 50_000, True)


def test_given_topics_replace_linking(firms):
    assert firms.selected("who founded it?", topics=["Zephyr 2"]) == ["Ida Marsh"]
    assert firms.ask("who founded it?", topics=["Nowhere Ltd"]).refusal.reason == Refusal.REASON_UNKNOWN_NAME


def test_another_linker_needs_only_spans_and_ids(firms):
    mention = Mention(span=Span(start=12, end=20), candidates=[Candidate(id="Brindle Works")])
    answer = firms.ranker.rank(RankRequest(question="who founded the firm", mentions=[mention])).answers[0]
    assert (answer.text, answer.selected) == ("Ona Quill", True)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(FIRMS.replace("|", " ").split()) | st.text(max_size=6), max_size=8).map(" ".join)
)
def test_any_text_gets_a_well_formed_reply(firms, question):
    for mention in firms.link(question).mentions:
        assert question[mention.span.start : mention.span.end] == mention.text
    reply = firms.ask(question)
    assert all(
        0 <= answer.confidence <= 1 and answer.reading < len(reply.readings) for answer in reply.answers
    )
    assert reply.HasField("refusal") != any(answer.selected for answer in reply.answers)


def test_a_real_word_is_not_taken_for_a_slip(imported):
    graph = imported("Brindle Works|country|Ireland\nTansy Works|country|Norway\n")
    assert graph.selected("which works have the country Irelnd?") == ["Brindle Works"]
    assert graph.ask("which works have the country Iceland?").refusal.reason == Refusal.REASON_UNKNOWN_NAME


def test_a_row_without_a_name_is_answered_by_its_key(imported):
    graph = imported({"orders.csv": "order_id,date,weight\n7001,2020-01-05,12\n7002,2021-03-09,40\n"})
    answer = graph.ask("Which order has the highest weight?").answers[0]
    assert (answer.text, answer.evidence[0].facts[0].subject.name) == ("7002", "order 7002")


def test_namesakes_in_a_list_are_answers_of_their_own(imported):
    teams = "team_id,name\n1,Dispatch\n2,Foundry\n"
    staff = "employee_id,name,team_id\nE1,Ona Quill,1\nE2,Ona Quill,1\nE3,Bram Marsh,1\nE4,Ida Fenn,2\n"
    reply = imported({"teams.csv": teams, "employees.csv": staff}).ask("Which employees are in Dispatch?")
    assert sorted(
        (answer.text, *(each.facts[0].subject.id for each in answer.evidence))
        for answer in reply.answers
        if answer.selected
    ) == [("Bram Marsh", "employees/E3"), ("Ona Quill", "employees/E1"), ("Ona Quill", "employees/E2")]


def test_rows_of_two_tables_with_one_key_are_two_answers(imported):
    files = {
        "orders.csv": "order_id,weight\n7001,12\n7002,40\n",
        "invoices.csv": "invoice_id,due\n7001,2024-03-01\n7003,2024-04-01\n",
        "signed.tsv": "Ona Quill\tsigned\torders/7001\nOna Quill\tsigned\tinvoices/7001\n",
    }
    answers = [one for one in imported(files).ask("What has Ona Quill signed?").answers if one.selected]
    assert sorted((one.text, *(each.facts[0].object.name for each in one.evidence)) for one in answers) == [
        ("7001", "invoice 7001"),
        ("7001", "order 7001"),
    ]


@pytest.mark.parametrize(
    ("label", "line"), [("tutors", "{} {}"), ("tutor", "{1} {0}"), ("tutored_by", "{1} {0}")]
)
def test_a_link_between_people_is_read_in_the_direction_of_its_label(imported, label, line):
    pairs = [line.format(*pair).split() for pair in (("Ona", "Bram"), ("Bram", "Ida"), ("Ida", "Kit"))]
    graph = imported("".join(f"{one} Quill|{label}|{other} Quill\n" for one, other in pairs))
    assert graph.selected("Who tutors Bram Quill?") == ["Ona Quill"]
    assert graph.selected("Who does Bram Quill tutor?") == ["Ida Quill"]


def test_the_callers_line_decides_between_a_reply_and_a_refusal(firms):
    question = "Who founded Brindle Works?"
    confidence = firms.ask(question).confidence
    assert firms.selected(question, min_confidence=confidence - 0.001) == ["Ona Quill"]
    assert firms.ask(question, min_confidence=1).refusal.reason == Refusal.REASON_LOW_CONFIDENCE
    assert firms.selected("when was Quill born?", min_confidence=0) in (["1961"], ["1930"])
