"""The lessons that go with the data: the taught questions, adapted weights, and a graph's label cache."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import NamedTuple

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import LESSONS_RECORD
from askmesh.home import Manifest, check_format_in
from askmesh.models.encoder import MINILM
from askmesh.models.labels import Labels
from askmesh.models.weights import adapted_or_shipped
from askmesh_ranker.model.scorer import shipped_weights
from askmesh_ranker.taught.questions import read_taught, write_taught
from askmesh_teach.corpora.examples import stored_examples
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.training.graph.label_cache import build_labels
from askmesh_teach.training.learning import HANDFUL, Learning, Outcome, has_torch

_RECORD_FORMAT = 1


class Record(NamedTuple):
    schema: str = ""  # A digest of the words of the relations and types.
    encoder: str = ""
    taught: bool = False  # Whether the weights were self-taught on this schema.
    tuned: bool = False  # Whether they were fine-tuned on examples.

    @classmethod
    def read(cls, lessons: Path | None) -> "Record":
        if lessons is None:
            return cls()
        check_format_in(lessons / LESSONS_RECORD)
        stored = json.loads((lessons / LESSONS_RECORD).read_text())
        return cls(**{name: stored[name] for name in cls._fields if name in stored})

    def write(self, lessons: Path) -> None:
        (lessons / LESSONS_RECORD).write_text(
            json.dumps({"format_version": _RECORD_FORMAT, **self._asdict()})
        )


def adapt(draft: Manifest, teach: bool, device: str = "cpu") -> list[str]:
    """Give the draft lessons that fit its data. Returns the taught questions that no query fits any more."""
    graph, old = graph_of(draft), draft.folder("lessons")
    before, record, examples = Record.read(old), _record_for(graph), stored_examples(draft)
    is_same = (before.schema, before.encoder) == (record.schema, record.encoder)
    shipped = shipped_weights(graph.profile)
    is_taught = is_same and before.taught and adapted_or_shipped(shipped, old) != shipped
    if teach and _self_teaches(graph) and not is_taught:
        had = {each.question for each in read_taught(old)} if old else set()
        return [each for each in start_again(draft, True, device).unexplained if each in had]
    if is_same and not examples:
        return []
    # The weights know tables and relations by their words, so they fit another schema too.
    lessons = copy_lessons(draft)
    if not is_same:
        _save_labels(graph, lessons)
    record._replace(taught=is_taught, tuned=before.tuned).write(lessons)
    learning = Learning(graph, lessons, examples)
    lost = learning.keep(examples, is_new_data=True)
    left = learning.left(examples)
    if is_same and len(left) > HANDFUL:
        # Many examples that were tried on this schema already would make every import slow.
        left = [each for each in left if each.question in lost]
    learning.learn(left, device=None)
    return [each.question for each in learning.left(left) if each.question in lost]


def start_again(draft: Manifest, teach: bool, device: str = "cpu") -> Outcome:
    """From the shipped weights: self-teach if that is asked for, and learn the stored examples."""
    graph, old, examples = graph_of(draft), draft.folder("lessons"), stored_examples(draft)
    lessons, record = draft.create("lessons"), _record_for(graph)
    write_taught(read_taught(old) if old else (), lessons)
    _save_labels(graph, lessons)
    if teach := teach and _self_teaches(graph):
        # Imported here, so that an import which teaches nothing does not wait for torch.
        from askmesh_teach.training.graph.fine_tuning import FineTuning
        from askmesh_teach.training.graph.learner import Learner

        learner = Learner.load(graph, Labels.load(lessons), None, device)
        FineTuning(learner, Phrasebook(graph)).self_teach()
        learner.save(lessons)
    learning = Learning(graph, lessons, examples)
    learning.keep(examples, is_new_data=True)
    outcome = learning.learn(examples, device)
    record._replace(taught=teach, tuned=any(each.is_passed for each in outcome.checks)).write(lessons)
    return outcome


def learn_again(draft: Manifest) -> list[str]:
    """For an upgrade, after which an earlier release's weights are of no use. Returns advice for the user."""
    was_taught = Record.read(draft.folder("lessons")).taught
    outcome = start_again(draft, teach=False)
    advice = []
    if outcome.examples:
        advice.append(f"Learnt {outcome.learnt:,} of the {outcome.examples:,} kept examples again.")
    if was_taught and _self_teaches(graph_of(draft)):
        advice.append("To self-teach this release's networks on your graph, run `askmesh train --again`.")
    return advice


def graph_of(draft: Manifest) -> LocalGraph:
    folder = draft.folder("graph")
    assert folder, "data is compiled before it is taught"
    return LocalGraph(folder)


def copy_lessons(draft: Manifest) -> Path:
    """A new folder for the draft's lessons, starting as a copy of the old."""
    old, lessons = draft.folder("lessons"), draft.create("lessons")
    return shutil.copytree(old, lessons, dirs_exist_ok=True) if old else lessons


def _self_teaches(graph: LocalGraph) -> bool:
    return graph.profile.self_teaches and graph.backend.catalog.has_graph and has_torch()


def _save_labels(graph: LocalGraph, lessons: Path) -> None:
    if not graph.backend.catalog.has_only_tables:
        build_labels(Phrasebook(graph)).save(lessons)


def _record_for(graph: LocalGraph) -> Record:
    catalog = graph.backend.catalog
    if catalog.has_only_tables:
        entries = (catalog.classes, catalog.relations, catalog.definitions)
        words: object = [(key, one.label, one.synonyms) for each in entries for key, one in each.items()]
    else:
        book = Phrasebook(graph)
        # By their words, since an inferred type's id can change with the facts.
        types = [(one.label or book.type_noun(row), one.synonyms) for row, one in enumerate(graph.types)]
        words = [graph.relations, types]
    return Record(hashlib.sha256(json.dumps(words).encode()).hexdigest(), MINILM.revision)
