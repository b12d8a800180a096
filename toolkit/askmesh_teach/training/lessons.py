"""The lessons that go with a graph: its label cache, and the weights adapted to it."""

import hashlib
import json
import shutil
from pathlib import Path

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import LESSONS_RECORD, graph_folders
from askmesh.home import Manifest, check_format_in
from askmesh.models.encoder import MINILM
from askmesh_teach.corpora.examples import learnable_examples
from askmesh_teach.corpora.generated.generator import samples
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.training.graph.label_cache import build_labels

_SAMPLE_QUESTIONS = 5
# Apart from the data folder's, since a record that differs has the graph taught again.
_RECORD_FORMAT = 1


def adapt(draft: Manifest, teach: bool, device: str = "cpu") -> list[str]:
    """Give the draft lessons that fit its graph, and return sample questions."""
    folder = draft.folder("graph")
    assert folder, "a graph is compiled before it is taught"
    book = Phrasebook(LocalGraph(folder))
    teach = teach and book.graph.profile.self_teaches
    old = draft.folder("lessons")
    if old is None or _read_record(old) not in (_record(book, True), _record(book, teach)):
        labels = build_labels(book)
        lessons = draft.create("lessons")
        labels.save(lessons)
        examples = learnable_examples(draft)
        if teach or examples:
            # Imported here, so that an import which teaches nothing does not wait for torch.
            from askmesh_teach.training.graph.fine_tuning import FineTuning
            from askmesh_teach.training.graph.learner import Learner

            learner = Learner.load(book.graph, labels, None, device)
            tuning = FineTuning(learner, book)
            if teach:
                tuning.self_teach()
            if examples:
                tuning.learn(examples)
            learner.save(lessons)
        (lessons / LESSONS_RECORD).write_text(json.dumps(_record(book, teach)))
    return samples(book.graph, book, _SAMPLE_QUESTIONS)


def carry_over(draft: Manifest) -> list[str]:
    """As `adapt`, but keep the weights. They know relations by their words, so they fit a graph rebuilt."""
    book = Phrasebook(LocalGraph(graph_folders(draft)[0]))
    lessons = copy_lessons(draft)
    was_taught = json.loads((lessons / LESSONS_RECORD).read_text())["taught"]
    build_labels(book).save(lessons)
    (lessons / LESSONS_RECORD).write_text(json.dumps(_record(book, was_taught)))
    return samples(book.graph, book, _SAMPLE_QUESTIONS)


def copy_lessons(draft: Manifest) -> Path:
    """A new folder for the draft's lessons, starting as a copy of the old."""
    old = graph_folders(draft)[1]
    return shutil.copytree(old, draft.create("lessons"), dirs_exist_ok=True)


def _read_record(lessons: Path) -> object:
    check_format_in(lessons / LESSONS_RECORD)
    return json.loads((lessons / LESSONS_RECORD).read_text())


def _record(book: Phrasebook, taught: bool) -> dict[str, object]:
    # By their words, since an inferred type's id can change with the facts.
    types = [(one.label or book.type_noun(row), one.synonyms) for row, one in enumerate(book.graph.types)]
    schema = hashlib.sha256(json.dumps([book.graph.relations, types]).encode()).hexdigest()
    return {"format_version": _RECORD_FORMAT, "encoder": MINILM.revision, "schema": schema, "taught": taught}
