"""Turns people's verdicts on replies into training examples."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from askmesh.english.words import split_words
from askmesh.questions import Question
from askmesh_gateway.review.feedback import Feedback
from askmesh_ranker.taught.questions import Key, question_key
from askmesh_teach.evaluation.scoring import Gold


class Changes(NamedTuple):
    new: list[Question]
    # Questions whose kept example has been marked wrong.
    withdrawn: set[str]
    # How many questions have only a wrong answer known, which singles out no query to learn.
    uncorrected: int


def changes_from(feedback: Iterable[Feedback], kept: Sequence[Question]) -> Changes:
    """What the feedback, oldest first, says that the kept examples do not."""
    before = {question_key(example.question): example for example in kept}
    after: dict[Key, Question | None] = dict(before)
    for one in feedback:
        current = after.get(key := question_key(one.question))
        if one.right_answers is None:
            if current is None or _says(current, one.answers):
                after[key] = None
        elif split_words(one.question):
            earlier = before.get(key)
            answers = tuple((answer,) for answer in one.right_answers)
            is_known = earlier is not None and _says(earlier, one.right_answers)
            after[key] = earlier if is_known else Question("feedback", one.question, answers)
    unknown = {key for key, example in after.items() if example is None}
    new = [example for key, example in after.items() if example and example is not before.get(key)]
    return Changes(new, {before[key].question for key in unknown & before.keys()}, len(unknown))


def _says(example: Question, answers: list[str]) -> bool:
    gold = Gold(example)
    return gold.precision_and_f1(answers)[1] == 1 if answers else not gold.answerable
