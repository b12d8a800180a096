"""Fits the confidence of readings on schemas that the network has never seen."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from askmesh.backends.base import Page
from askmesh.errors import BadInputError
from askmesh.limits import answer_limit
from askmesh.models.signatures import Runner
from askmesh.questions import Question
from askmesh.rows import row_text
from askmesh.v1.common_pb2 import Answer
from askmesh_ranker.tables.confidence import Signals
from askmesh_ranker.tables.decision import Candidate, candidates_of
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.program import follow, parse_program
from askmesh_ranker.tables.reply import answer_rows
from askmesh_ranker.tables.search import Found, search
from askmesh_teach.corpora.tables.example import TableExample
from askmesh_teach.evaluation.scoring import judge
from askmesh_teach.training.tables.exercises import featuriser_of, literals_of, opened

_DECAY = 3.0
_LEAST_SPREAD = 0.15  # It keeps a rare signal from a weight that its few cases cannot bear out.


class Case(NamedTuple):
    example: TableExample
    gold: Question | None  # None if the right query finds nothing.


class Outcome(NamedTuple):
    case: Case
    found: Found
    candidates: list[Candidate]
    rights: list[bool]


def case_of(example: TableExample) -> Case | None:
    """With the rows that the example's own program gives."""
    if not example.program:
        return Case(example, Question("", example.question, answers=()))
    database = opened(example.home)
    try:
        program = parse_program(example.program, example.question)
        query = follow(program, database.schema, literals_of(example), example.today)[0].query
        rows = answer_rows(database.backend.run(query, limit=answer_limit(0)))
    except (BadInputError, DeadEndError):
        return None
    return Case(
        example, Question("", example.question, rows=tuple(row.cells for row in rows)) if rows else None
    )


def cases_of(home: Path, questions: Iterable[Question]) -> Iterator[Case]:
    for each in questions:
        if each.rows or each.answers:
            yield Case(TableExample(home=home, question=each.question), each)


def outcome_of(case: Case, runner: Runner) -> Outcome:
    example, database = case.example, opened(case.example.home)
    question = featuriser_of(example).encode(example.question, literals_of(example), example.today)
    found = search(question, runner)
    try:
        candidates = candidates_of(found, database.backend, answer_limit(0))
    except BadInputError:
        candidates = []
    return Outcome(case, found, candidates, [_is_right(case.gold, each.page) for each in candidates])


def _is_right(gold: Question | None, page: Page) -> bool:
    answers = [Answer(text=row_text(row.cells), cells=row.cells, selected=True) for row in answer_rows(page)]
    return judge(gold, answers, 1).f1 == 1 if gold and answers else not gold and not answers


def fit_confidence(labelled: Sequence[tuple[Signals, bool]]) -> Mapping[str, float]:
    """A logistic regression, with each signal scaled so that one penalty suits them all."""
    names = list(labelled[0][0])
    values = np.array([[float(signals[name]) for name in names] for signals, _ in labelled])
    rights, mean, spread = (
        np.array([right for _, right in labelled]),
        values.mean(0),
        values.std(0) + _LEAST_SPREAD,
    )
    scaled = np.column_stack([(values - mean) / spread, np.ones(len(values))])
    penalty = np.array([_DECAY] * len(names) + [0])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = scaled @ weights
        total = np.logaddexp(0, logits).sum() - logits @ rights + penalty @ weights**2
        return total, scaled.T @ (expit(logits) - rights) + 2 * penalty * weights

    *fitted, bias = minimize(loss, np.zeros(len(penalty)), jac=True).x
    weights = np.array(fitted) / spread
    return {"bias": round(float(bias - weights @ mean), 4)} | dict(
        zip(names, weights.round(4).tolist(), strict=True)
    )
