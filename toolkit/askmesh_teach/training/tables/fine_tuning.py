"""Adapts the network for tables to a user's own questions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property

import torch

from askmesh.models.devices import wants_gpu
from askmesh.models.weights import Weights
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.model.network import TableNetwork
from askmesh_ranker.tables.program import parse_program
from askmesh_ranker.taught.questions import Taught
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.tables.expansion import expand
from askmesh_teach.corpora.tables.generated_corpus import generated_lines
from askmesh_teach.training.explanations import Explanations
from askmesh_teach.training.graph.tensors import weights_of, with_weights
from askmesh_teach.training.tables.exercises import Exercise, exercise_of
from askmesh_teach.training.tables.fitting import Fitting

_REHEARSED = 150
_REHEARSAL_SHARE = 0.3
_UNANSWERABLE_SHARE = 0.15
_EXAMPLES_A_STEP = 4
_FEWEST_STEPS = 20
_MOST_STEPS = 1000
_RATE = 6e-4


class TableTuning:
    def __init__(self, explanations: Explanations, device: str) -> None:
        self._explanations = explanations
        self._device = "cuda" if wants_gpu(device) else "cpu"
        self._made: dict[str, list[Exercise]] = {}

    def fit(self, weights: Weights, taught: Sequence[Taught], share: float = 1) -> Weights:
        """`share` is how much of the usual number of steps to take."""
        own = [exercise for each in taught for exercise in self._of_taught(each)]
        if not own:
            return weights
        torch.manual_seed(0)
        steps = int(share * min(max(len(own) // _EXAMPLES_A_STEP, _FEWEST_STEPS), _MOST_STEPS))
        mixture = [(own, 1 - _REHEARSAL_SHARE), (self._rehearsal or own, _REHEARSAL_SHARE)]
        fitting = Fitting(steps, _RATE, tunes_encoder=False, device=self._device)
        return weights_of(fitting.fit(with_weights(TableNetwork(), weights), mixture))

    def _of_taught(self, taught: Taught) -> list[Exercise]:
        if (question := taught.question) not in self._made:
            # A question that is refused already may only have no rows, and its words are then not to blame.
            is_needed = taught.program or self._is_answered(question)
            self._made[question] = (
                list(self._exercise(question, taught.program, date.today())) if is_needed else []
            )
        return self._made[question]

    def _is_answered(self, question: str) -> bool:
        return not self._explanations.ranker.rank(self._explanations.request(question)).HasField("refusal")

    @cached_property
    def _rehearsal(self) -> list[Exercise]:
        """Generated questions, mixed in so that the examples do not crowd out everything else."""
        data, chooser = self._explanations.tables, Chooser(0)
        lines = generated_lines(data, _REHEARSED, chooser)
        examples = expand([(data, lines)], 1, _UNANSWERABLE_SHARE, chooser).examples
        return [
            exercise
            for each in examples
            if not each.hidden
            for exercise in self._exercise(each.question, each.program, each.today, each.blamed)
        ]

    def _exercise(
        self, question: str, program: str, today: date, blamed: Sequence[tuple[int, int]] = ()
    ) -> Iterator[Exercise]:
        """None if it is too long to train on, or needs a field that its shortlist lacks."""
        mentions = self._explanations.request(question, today.isoformat()).mentions
        with suppress(DeadEndError):
            encoded = self._explanations.ranker.encode(question, mentions, today)
            yield exercise_of(encoded, parse_program(program), blamed)
