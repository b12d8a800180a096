import json

import pytest

from askmesh.errors import BadInputError
from askmesh_teach.corpora.examples import stored_examples
from askmesh_teach.training.user_examples import reteach, train

NAMES = [
    "Alder",
    "Birch",
    "Cedar",
    "Dogwood",
    "Elm",
    "Fir",
    "Ginkgo",
    "Hazel",
    "Ivy",
    "Juniper",
    "Kapok",
    "Larch",
]
# Labels that mean nothing, so that only examples can say which is which.
FACTS = "".join(f"{name} Works|zx{code}|{name}{code}\n" for name in NAMES for code in ("ton", "ford", "by"))


def examples(folder, code, names=NAMES[:-1]):
    rows = [{"question": f"what is the glorp of {name} Works?", "answers": [name + code]} for name in names]
    # A table of one column teaches as answers do, and a wider one is only stored.
    for row in rows[1:]:
        row["rows"] = [row.pop("answers")]
    rows.append({"question": "every works with its glorp", "rows": [["Elm Works", "Elm" + code]]})
    (folder / "examples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder / "examples.jsonl"


def test_answers_alone_teach_a_word_and_an_import_does_not_undo_it(imported, cli):
    graph, question = imported(FACTS), "what is the glorp of Larch Works?"
    assert graph.selected(question) != ["Larchford"]
    result = cli("train", examples(graph.folder, "ford"), "--home", graph.home.path)
    assert "Saved the new weights" in result.stdout, result.stderr
    assert "only one column: 1." in result.stdout and len(stored_examples(graph.home.current())) == 12
    assert graph.selected(question) == ["Larchford"]
    graph.add({"more.tsv": "Larch Works\tfounder\tOna Quill\n"})
    assert graph.selected(question) == ["Larchford"]
    reteach(graph.home, forget=True)
    assert stored_examples(graph.home.current()) == []


def test_weights_that_score_worse_on_the_held_back_part_are_not_kept(imported):
    graph = imported(
        "".join(f"{name} Works|{r}|{name} {r[::-1]}\n" for name in NAMES for r in ("founder", "owner"))
    )
    before = graph.home.manifest_file.read_bytes()
    # Every example that is learnt from is wrong, and only the two held back are right.
    rows = [
        {
            "question": f"who is the founder of {name} Works?",
            "answers": [f"{name} {'rednuof' if row in (6, 9) else 'renwo'}"],
        }
        for row, name in enumerate(NAMES[:10])
    ]
    (graph.folder / "bad.jsonl").write_text("\n".join(map(json.dumps, rows)))
    outcome = train(graph.home, [graph.folder / "bad.jsonl"], "cpu")
    assert outcome.after < outcome.before and not outcome.kept
    assert graph.home.manifest_file.read_bytes() == before


def test_teaching_is_skipped_while_the_schema_stands(imported):
    graph = imported(FACTS)
    lessons = graph.home.current().parts["lessons"]
    assert (
        graph.add({"more.tsv": "Maple Works\tzxton\tMapleton\n"}).home.current().parts["lessons"] == lessons
    )


def test_a_file_without_answers_is_refused(imported):
    graph = imported(FACTS)
    (graph.folder / "plain.jsonl").write_text('{"question": "who?"}')
    with pytest.raises(BadInputError, match="no answers"):
        train(graph.home, [graph.folder / "plain.jsonl"], "cpu")
