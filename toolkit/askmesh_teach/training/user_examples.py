"""Learning from the user's own questions and answers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import backend_of, graph_folders
from askmesh.english.words import split_words
from askmesh.errors import BadInputError
from askmesh.home import Home
from askmesh.models.labels import Labels
from askmesh.questions import Question, read_questions
from askmesh_teach.corpora.examples import store_examples, stored_examples
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.gold import learnable
from askmesh_teach.training.graph.fine_tuning import FineTuning
from askmesh_teach.training.graph.learner import Learner
from askmesh_teach.training.lessons import adapt, copy_lessons
from askmesh_teach.training.progress import tracked

_HELD_BACK_SHARE = 5
_MOST_HELD_BACK = 300


@dataclass(frozen=True)
class Outcome:
    examples: int
    explained: int
    held_back: int  # 0 if there were too few, and the scores are on the examples themselves.
    before: float
    after: float
    # Of the new examples, those that are stored but not learnt from.
    several_columns: int = 0
    failures: Sequence[str] = ()  # Why their SQL gave no rows.

    @property
    def kept(self) -> bool:
        return self.explained > 0 and self.after >= self.before


def train(home: Home, files: Sequence[Path], device: str, feedback: Sequence[Question] = ()) -> Outcome:
    """Learn from the new examples and those given before. Nothing is stored if that scores worse."""
    given = [question for file in files for question in _labelled(file)]
    whole = {question.question: question for question in (*given, *feedback)}
    with home.draft() as draft:
        snapshot, lessons = graph_folders(draft)
        backend, stored = backend_of(draft), stored_examples(draft)
        new, several_columns, failures = learnable(whole.values(), backend)
        if len(failures) == len(whole):
            raise BadInputError(f"None of the examples can be used: {failures[0]}")
        kept = [one for one in stored if one.question not in whole]
        if not new:
            store_examples(draft, [*kept, *whole.values()])
            return Outcome(0, 0, 0, 0, 0, several_columns, failures)
        examples = learnable(kept, backend).questions + new
        graph = LocalGraph(snapshot)
        learner = Learner.load(graph, Labels.load(lessons), lessons, device)
        held_back = Random(0).sample(new, min(len(new) // _HELD_BACK_SHARE, _MOST_HELD_BACK))
        before = _score(learner, held_back or new)
        tuning = FineTuning(learner, Phrasebook(graph))
        hidden = {question.question for question in held_back}
        explained = tuning.learn([question for question in examples if question.question not in hidden])
        after = _score(learner, held_back or new)
        outcome = Outcome(len(examples), explained, len(held_back), before, after, several_columns, failures)
        if not outcome.kept:
            return outcome
        # Having passed the check, the held-back examples are too precious to leave unlearnt.
        explained += tuning.learn(held_back, rounds=1)
        learner.save(copy_lessons(draft))
        store_examples(draft, [*kept, *whole.values()])
    return replace(outcome, explained=explained)


def reteach(home: Home, forget: bool, withdrawn: Collection[str] = (), device: str = "cpu") -> None:
    """Start again from the shipped weights, without the examples whose questions are `withdrawn`."""
    with home.draft() as draft:
        # The examples outlast the last source, and may quote it.
        if forget and "graph" not in draft.parts and "examples" in draft.parts:
            del draft.parts["examples"]
            return
        graph_folders(draft)
        del draft.parts["lessons"]
        if forget:
            draft.parts.pop("examples", None)
        elif withdrawn:
            store_examples(draft, [one for one in stored_examples(draft) if one.question not in withdrawn])
        adapt(draft, teach=True, device=device)


def _labelled(file: Path) -> list[Question]:
    # A passage is a document's answer, and says nothing about the graph.
    read = [replace(one, passage=None, answers=None) if one.passage else one for one in read_questions(file)]
    questions = [one for one in read if one.labelled and split_words(one.question)]
    if not questions:
        raise BadInputError(
            f'{file} has no answers to learn from. Add "answers": ["..."], "rows" or "sql" to its questions.'
        )
    return questions


def _score(learner: Learner, questions: Sequence[Question]) -> float:
    verdicts = map(learner.verdict, tracked(questions, "Checking"))
    return fmean(verdict.f1 if verdict.answerable else not verdict.replied for verdict in verdicts)
