"""Adding to the user's own examples, and taking them back."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from askmesh.backends.served import graph_folders
from askmesh.english.words import split_words
from askmesh.errors import BadInputError
from askmesh.home import Home
from askmesh.questions import Question, read_questions
from askmesh_ranker.taught.questions import question_key, read_taught, write_taught
from askmesh_teach.corpora.examples import store_examples, stored_examples
from askmesh_teach.training.learning import Learning, Outcome
from askmesh_teach.training.lessons import Record, copy_lessons, graph_of, start_again


def train(home: Home, files: Sequence[Path], device: str, feedback: Sequence[Question] = ()) -> Outcome:
    """Store the examples and learn them. Each replaces an earlier one with the same question."""
    given = [question for file in files for question in _labelled(file)]
    # The answers are those of today, which matters if "last month" has to be explained later.
    dated = (replace(each, today=each.today or date.today().isoformat()) for each in (*given, *feedback))
    new = {question_key(each.question): each for each in dated}
    with home.draft() as draft:
        graph_folders(draft)
        kept = [each for each in stored_examples(draft) if question_key(each.question) not in new]
        examples, lessons = [*kept, *new.values()], copy_lessons(draft)
        learning = Learning(graph_of(draft), lessons, examples)
        learning.keep(kept)
        outcome = learning.learn(list(new.values()), device)
        if len(outcome.failures) == len(new):
            raise BadInputError(f"None of the examples can be used: {outcome.failures[0]}")
        if any(each.is_passed for each in outcome.checks):
            Record.read(lessons)._replace(tuned=True).write(lessons)
        store_examples(draft, examples)
    return outcome


def reteach(home: Home, forget: bool, device: str = "cpu") -> Outcome:
    """Start again from the shipped weights."""
    with home.draft() as draft:
        # The examples outlast the last source, and may quote it.
        if forget and "graph" not in draft.parts and "examples" in draft.parts:
            del draft.parts["examples"]
            return Outcome()
        if "graph" not in draft.parts:
            graph_folders(draft)  # It raises the error that says so.
        if forget:
            draft.parts.pop("examples", None)
        if forget or ("lessons" in draft.parts and not draft.is_intact("lessons")):
            draft.parts.pop("lessons", None)
        return start_again(draft, True, device)


def withdraw(home: Home, questions: Collection[str], device: str = "cpu") -> None:
    """Drop these examples, and all that was learnt from them."""
    with home.draft() as draft:
        old = graph_folders(draft)[1]
        store_examples(draft, [each for each in stored_examples(draft) if each.question not in questions])
        if (record := Record.read(old)).tuned:
            start_again(draft, record.taught, device)
        else:
            taught = [each for each in read_taught(old) if each.question not in questions]
            write_taught(taught, copy_lessons(draft))


def _labelled(file: Path) -> list[Question]:
    # A passage is a document's answer, and says nothing about the graph.
    read = [replace(one, passage=None, answers=None) if one.passage else one for one in read_questions(file)]
    questions = [one for one in read if one.labelled and split_words(one.question)]
    if not questions:
        raise BadInputError(
            f'{file} has no answers to learn from. Add "answers": ["..."], "rows" or "sql" to its questions.'
        )
    return questions
