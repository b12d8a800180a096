import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askmesh.answers import answer_key
from askmesh.questions import Question
from askmesh.v1.common_pb2 import Answer, Reading, Refusal
from askmesh.v1.gateway_pb2 import AskResponse
from askmesh_gateway.merging import Merger
from askmesh_teach.evaluation.scoring import calibration_error
from askmesh_teach.training.merging import Case, fit

MERGER = Merger.shipped()
OPEN_DOMAIN = [Reading(open_domain=True)]
NAMES = st.sampled_from(["Ona", "Ona Quill", "the Marl Bridge", "Bram", "1961"])
LISTS = st.lists(st.tuples(NAMES, st.floats(0, 1, width=32), st.booleans()), unique_by=lambda row: row[0])


def said(rows, **fields):
    ordered = sorted(rows, key=lambda row: -row[1])
    return AskResponse(
        answers=[Answer(text=text, confidence=p, selected=chosen) for text, p, chosen in ordered], **fields
    )


@given(LISTS, LISTS)
def test_a_merge_is_ranked_keeps_every_answer_once_and_never_punishes_agreement(graph, text):
    merged = MERGER.merge(said(graph), said([(name.upper(), *rest) for name, *rest in text])).answers
    assert sorted(answer_key(answer.text) for answer in merged) == sorted(
        {answer_key(row[0]) for row in graph + text}
    )
    confidences = {answer.text: answer.confidence for answer in merged}
    assert list(confidences.values()) == sorted(confidences.values(), reverse=True)
    assert all(0 <= confidence <= 1 for confidence in confidences.values())
    for name in {row[0] for row in graph} & {row[0] for row in text}:
        assert confidences[name] >= max(row[1] for row in graph + text if row[0] == name) - 2e-4


@given(LISTS.filter(bool), NAMES, st.floats(0.125, 1, width=32))
def test_agreement_adds_to_an_open_domain_graphs_answer_too(graph, other, confidence):
    graph = said(graph, readings=OPEN_DOMAIN)
    name = graph.answers[0].text
    agreed, silent = (
        next(each for each in MERGER.merge(graph, said([row])).answers if each.text == name)
        for row in ((name, confidence, True), (f"{other}x", 0, False))
    )
    assert agreed.confidence >= silent.confidence


def test_calibrated_sources_that_disagree_stay_calibrated():
    chance, verdicts = random.Random(0), []
    for _ in range(3_000):
        claims = [chance.uniform(0.3, 0.99) for _ in range(2)]
        graph, text = (
            said([("Ona" if chance.random() < claim else wrong, claim, True)])
            for claim, wrong in zip(claims, ("Bram", "Ida"), strict=True)
        )
        if graph.answers[0].text != text.answers[0].text:
            first = MERGER.merge(graph, text).answers[0]
            verdicts.append((first.confidence, first.text == "Ona"))
    assert calibration_error(verdicts) < 0.05


def test_only_a_graph_that_was_learnt_is_taken_at_its_word():
    merger = Merger(0.9, {"graph": -0.5, "graph_log_odds": -0.6})
    assert merger.is_enough(said([("Ona", 0.96, True)]))
    assert not merger.is_enough(said([("Ona", 0.96, True)], readings=OPEN_DOMAIN))


def test_members_of_a_list_are_no_rivals():
    merged = MERGER.merge(said([("Ona", 0.6, True), ("Bram", 0.6, True)]), said([("Bram", 0.9, True)]))
    assert [answer.confidence for answer in merged.answers] == pytest.approx([0.957, 0.6], abs=1e-3)


def test_a_list_stays_whole_when_text_knows_one_member():
    merged = MERGER.merge(
        said([("Ona", 0.6, True), ("Bram", 0.6, True)]), said([("Bram", 0.7, True), ("Ida", 0.1, False)])
    )
    assert [answer.text for answer in merged.answers if answer.selected] == ["Bram", "Ona"]


def test_unsure_text_does_not_settle_an_ambiguous_name():
    graph = said(
        [("1961", 0.48, False), ("1930", 0.48, False)], refusal=Refusal(reason=Refusal.REASON_AMBIGUOUS)
    )
    merged = MERGER.merge(graph, said([("1961", 0.3, False)]))
    assert not any(answer.selected for answer in merged.answers)
    assert merged.refusal.reason == Refusal.REASON_AMBIGUOUS


@pytest.mark.parametrize(
    ("passage", "reason", "words"),
    [
        ("The Marl Bridge is old.", Refusal.REASON_NO_SUCH_FACT, 'mention "Marl Bridge", but'),
        ("The Dunn Bridge is old.", Refusal.REASON_UNKNOWN_NAME, "Not in the graph. Not in the texts."),
    ],
)
def test_a_refusal_is_true_of_both_sources(passage, reason, words):
    graph = AskResponse(
        refusal=Refusal(reason=Refusal.REASON_UNKNOWN_NAME, message="Not in the graph."),
        mentions=[{"text": "Marl Bridge", "kind": "KIND_UNKNOWN_NAME"}],
    )
    text = AskResponse(refusal=Refusal(message="Not in the texts.", nearest=[{"snippet": {"text": passage}}]))
    refusal = MERGER.merge(graph, text).refusal
    assert (refusal.reason, refusal.nearest[0].snippet.text) == (reason, passage) and words in refusal.message


def test_fitting_learns_to_distrust_the_source_that_is_usually_wrong():
    cases = [
        Case(
            Question(number, "?", answers=(("Ona" if number >= 40 else "Bram",),)),
            said([("Ona", 0.9, True)], readings=OPEN_DOMAIN),
            said([("Bram", 0.95, True)]),
        )
        for number in range(200)
    ]
    merger, _ = fit(cases)
    first, second = merger.merge(cases[0].graph, cases[0].text).answers
    assert (first.text, first.selected, second.selected) == ("Ona", True, False)
    assert (first.confidence, second.confidence) == pytest.approx((0.8, 0.2), abs=0.07)


def test_namesakes_in_the_graphs_list_stay_apart_and_text_joins_one():
    graph, text = said([("Ona", 0.6, True), ("Ona", 0.6, True)]), said([("ONA", 0.7, True)])
    for answer, source in zip(graph.answers, ("staff.csv", "guests.csv"), strict=True):
        answer.evidence.add().facts.add(source=source)
    text.answers[0].evidence.add().passage.snippet.url = "notes.md"
    merged = MERGER.merge(graph, text).answers
    assert [
        [each.passage.snippet.url or each.facts[0].source for each in answer.evidence]
        for answer in merged
        if answer.selected
    ] == [["staff.csv", "notes.md"], ["guests.csv"]]
