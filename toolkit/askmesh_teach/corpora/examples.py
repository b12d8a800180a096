"""The user's training examples, kept as a question file so that every import can replay them."""

import json
from collections.abc import Iterable

from askmesh.backends.served import backend_of
from askmesh.home import Manifest
from askmesh.questions import Question, read_questions
from askmesh_teach.corpora.gold import learnable

_FILE = "examples.jsonl"


def stored_examples(manifest: Manifest) -> list[Question]:
    folder = manifest.folder("examples")
    return read_questions(folder / _FILE) if folder else []


def learnable_examples(manifest: Manifest) -> list[Question]:
    """Those of the stored examples that the ranker can learn from, on this version of the data."""
    return learnable(stored_examples(manifest), backend_of(manifest)).questions


def store_examples(draft: Manifest, examples: Iterable[Question]) -> None:
    fields = ("id", "question", "answers", "pattern", "topics", "rows", "places", "sql", "today")
    lines = (json.dumps({field: getattr(example, field) for field in fields}) + "\n" for example in examples)
    if text := "".join(lines):
        (draft.create("examples") / _FILE).write_text(text)
    else:
        draft.parts.pop("examples", None)
