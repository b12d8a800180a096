"""Fits the ranker's confidence to questions that its network has not learnt from."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from askmesh.backends.local.moves import scoped
from askmesh.models.signatures import MASKED
from askmesh.profiles import Profile
from askmesh.questions import Question
from askmesh_ranker.confidence import Features, Option, options_of, weights_file
from askmesh_ranker.decision import answers_key
from askmesh_ranker.question import LinkedQuestion
from askmesh_ranker.search import Searcher
from askmesh_teach.corpora.generated.generator import Example
from askmesh_teach.training.graph.discovery import Judge

_DECAY = 0.1


class Case(NamedTuple):
    rows: Sequence[Features]  # As in `Options.rows`.
    credits: Sequence[float]
    weight: float = 1


def _credits(rights: list[float], is_answerable: bool) -> list[float]:
    return [*rights, not is_answerable, (1 - max(rights, default=0)) * is_answerable]


def _says_there_is_none(option: Option) -> float:
    return float(not option.result.size and not option.unused.conditions)


def answered_cases(searcher: Searcher, linked: LinkedQuestion, labellings: Sequence[Question]) -> list[Case]:
    """One question may have been answered by several sets of people, who then count equally."""
    search, cases = searcher.search(linked), []
    options = options_of(search)
    for question in labellings:
        judge = Judge(searcher.graph, question)
        is_answerable = judge.gold.answerable
        rights = [
            judge.f1(search.space, one.slot) if is_answerable else _says_there_is_none(one)
            for one in options.readings
        ]
        cases.append(Case(options.rows, _credits(rights, is_answerable), 1 / len(labellings)))
    return cases


def generated_case(searcher: Searcher, linked: LinkedQuestion, example: Example, weight: float) -> Case:
    options = options_of(searcher.search(linked))
    wanted = searcher.graph.execute(scoped(example.query)) if example.query else None
    rights = [
        float(answers_key(one.result) == answers_key(wanted)) if wanted else _says_there_is_none(one)
        for one in options.readings
    ]
    return Case(options.rows, _credits(rights, wanted is not None), weight)


def fit_confidence(cases: Sequence[Case]) -> Features:
    names = sorted({name for case in cases for row in case.rows for name in row})
    width = max(len(case.rows) for case in cases)

    def padded(rows: Sequence[Features]) -> Iterator[list[float]]:
        return ([float(row.get(name, 0)) for name in names] for row in (*rows, *[{}] * (width - len(rows))))

    values = torch.tensor([list(padded(case.rows)) for case in cases])
    credits = torch.tensor([[*map(float, case.credits), *[0.0] * (width - len(case.rows))] for case in cases])
    padding = MASKED * (torch.arange(width) >= torch.tensor([len(case.rows) for case in cases])[:, None])
    importance = torch.tensor([float(case.weight) for case in cases])
    weights = torch.zeros(len(names), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        right = ((values @ weights + padding).log_softmax(1) + credits.clamp(min=1e-30).log()).logsumexp(1)
        total = (_DECAY * weights.square().sum() - importance @ right) / importance.sum()
        total.backward()
        return total

    optimiser.step(loss)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def save_confidence(weights: Features, profile: Profile) -> None:
    weights_file(profile).write_text(json.dumps(weights, indent=1) + "\n")
