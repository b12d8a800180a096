"""`askmesh train` on a graph, and fine-tuning on either sort of data."""

import json

import pytest

from askmesh.errors import BadInputError
from askmesh.models.weights import adapted_or_shipped, adapting
from askmesh_ranker.tables.model.scorer import SHIPPED_WEIGHTS
from askmesh_teach.corpora.examples import stored_examples
from askmesh_teach.training import learning
from askmesh_teach.training.user_examples import reteach, train, withdraw

TREES = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel", "Ivy", "Juniper", "Kapok"]
NAMES = [*TREES, *(f"{tree}dale" for tree in TREES), "Larch"]
CODES = ("ton", "ford", "by")
# Labels that mean nothing, so that only examples can say which is which.
FACTS = "".join(f"{name} Works|zx{code}|{name}{code}\n" for name in NAMES for code in CODES)
TABLE = "name,zxton,zxford,zxby\n" + "".join(f"{n} Works,{n}ton,{n}ford,{n}by\n" for n in NAMES)
GLORP = "what is the glorp of {} Works?"


def examples(data, rows):
    (file := data.folder / "examples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return [file]


def glorps(names, code="ford"):
    return [{"question": GLORP.format(name), "answers": [name + code]} for name in names]


def unguessed(data, *questions):
    """A code that the shipped weights give for none of these questions about Larch."""
    guesses = [data.selected(question) for question in questions]
    return next(code for code in CODES if ["Larch" + code] not in guesses)


def is_searched(data, question):
    return "beam" in [timing.stage for timing in data.ask(question).timings]


def test_one_example_teaches_its_wording_and_an_import_does_not_undo_it(imported):
    graph, question = imported(FACTS), GLORP.format("Larch")
    outcome = train(graph.home, examples(graph, glorps(["Elm"])), "cpu")
    assert outcome.learnt == 1 and not outcome.checks
    reply = graph.ask("What is the glorp of ELM works")
    assert [(one.text, len(one.evidence)) for one in reply.answers] == [("Elmford", 1)]
    graph.add({"more.tsv": "Larch Works\tfounder\tOna Quill\n"})
    assert graph.selected(question) == ["Larchford"] and not is_searched(graph, question)
    assert is_searched(graph, "what is the glorp of Ona Quill?")
    withdraw(graph.home, [GLORP.format("Elm")])
    assert stored_examples(graph.home.current()) == [] and is_searched(graph, question)


@pytest.mark.parametrize("files", [FACTS, {"works.csv": TABLE}], ids=["graph", "table"])
def test_many_examples_teach_a_word_for_other_wordings_too(imported, files):
    data, question = imported(files), "tell me the glorp for Larch Works"
    code = unguessed(data, question, GLORP.format("Larch"))
    [check] = train(data.home, examples(data, glorps(NAMES[:-1], code)), "cpu").checks
    assert check.before < check.after == 1
    data.add({"sheds.csv": "name,rent\nNorth,100\nSouth,250\n"})
    assert data.selected(question) == ["Larch" + code]


def test_weights_that_score_worse_are_not_kept_but_the_examples_are(imported, monkeypatch):
    data = imported({"works.csv": TABLE})
    scores = iter([0.5, 0.25])
    monkeypatch.setattr(learning, "_mean", lambda verdicts: next(scores))
    monkeypatch.setattr("askmesh_teach.training.tables.fine_tuning.TableTuning.fit", lambda _, old, __: old)
    [check] = train(data.home, examples(data, glorps(NAMES)), "cpu").checks
    assert not check.is_passed and not list(data.home.current().folder("lessons").glob("*.safetensors"))
    assert data.selected(GLORP.format("Elm")) == ["Elmford"]
    reteach(data.home, forget=True)
    assert stored_examples(data.home.current()) == [] and is_searched(data, GLORP.format("Elm"))


def test_weights_adapted_from_another_release_s_are_passed_over(tmp_path):
    (shipped := tmp_path / SHIPPED_WEIGHTS.name).write_bytes(b"first")
    (lessons := tmp_path / "lessons").mkdir()
    (adapted := adapting(shipped, lessons)).write_bytes(b"adapted")
    assert adapted_or_shipped(shipped, lessons) == adapted
    shipped.write_bytes(b"second")
    assert adapted_or_shipped(shipped, lessons) == shipped


def test_teaching_is_skipped_while_the_schema_stands(imported):
    graph = imported(FACTS)
    lessons = graph.home.current().parts["lessons"]
    assert (
        graph.add({"more.tsv": "Maple Works\tzxton\tMapleton\n"}).home.current().parts["lessons"] == lessons
    )


def test_a_file_without_answers_is_refused(imported):
    graph = imported(FACTS)
    with pytest.raises(BadInputError, match="no answers"):
        train(graph.home, examples(graph, [{"question": "who?"}]), "cpu")
