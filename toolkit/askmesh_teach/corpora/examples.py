"""The user's training examples, kept as a question file so that every import can replay them."""

import json
from collections.abc import Iterable

from askmesh.backends.served import backend_of
from askmesh.home import Manifest
from askmesh.questions import Question, read_questions
from askmesh_teach.corpora.gold import as_answers, with_golds

_FILE = "examples.jsonl"


def stored_examples(manifest: Manifest) -> list[Question]:
    folder = manifest.folder("examples")
    return read_questions(folder / _FILE) if folder else []


def answered_examples(manifest: Manifest) -> list[Question]:
    """The stored examples with their answers as texts, which is how feedback gives them."""
    return list(map(as_answers, with_golds(stored_examples(manifest), backend_of(manifest)).questions))


def store_examples(draft: Manifest, examples: Iterable[Question]) -> None:
    fields = ("id", "question", "answers", "pattern", "topics", "rows", "places", "sql", "today")
    lines = (json.dumps({field: getattr(example, field) for field in fields}) + "\n" for example in examples)
    if text := "".join(lines):
        (draft.create("examples") / _FILE).write_text(text)
    else:
        draft.parts.pop("examples", None)
