"""Graphs of thousands of relations, where steps are shortlisted and precedents vote."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askmesh.english.words import split_words
from askmesh_ranker.question import without_names
from askmesh_teach.training import learning
from askmesh_teach.training.user_examples import train

NAMES = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel"]
FACTS = "".join(
    f"{name} Works|founder|{name}a Quill\n{name}a Quill|nationality|{name}land\n"
    + "".join(f"{name} Works|zx{code}|{name}{code}\n" for code in ("ton", "ford", "by", "ham", "wick"))
    + "".join(f"{name} Works|code {row}n{column}|{name} item {column}\n" for column in range(260))
    for row, name in enumerate(NAMES)
)


@pytest.fixture(scope="module")
def works(imported):
    return imported(FACTS)


def test_the_step_that_is_asked_for_is_found_among_hundreds(works):
    reply = works.ask("who is the founder of Hazel Works?")
    assert reply.readings[0].open_domain
    assert [answer.text for answer in reply.answers if answer.selected] == ["Hazela Quill"]


def test_a_further_hop_is_taken_where_a_word_calls_for_it(works):
    assert works.selected("what is the nationality of the founder of Hazel Works?") == ["Hazelland"]


def test_examples_become_precedents_for_a_step_that_no_word_suggests(works, monkeypatch):
    monkeypatch.setattr(learning, "HANDFUL", 3)
    question = "what is the glorp of Hazel Works?"
    assert works.selected(question) != ["Hazelham"]
    rows = [{"question": question.replace("Hazel", name), "answers": [f"{name}ham"]} for name in NAMES[:5]]
    (works.folder / "examples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert train(works.home, [works.folder / "examples.jsonl"], "cpu").checks[0].is_passed
    assert works.selected(question) == ["Hazelham"]


@settings(derandomize=True, deadline=None)
@given(st.text("ab's.-, é1", max_size=40), st.randoms())
def test_masking_hides_the_names_and_keeps_every_other_word(text, random):
    words = split_words(text)
    is_name = [random.random() < 0.5 for _ in words]
    masked, moved = without_names(text, words, is_name)
    for word, place, hidden in zip(words, moved, is_name, strict=True):
        assert masked[place.start : place.end] in (("x", "x's") if hidden else (text[word.start : word.end],))
