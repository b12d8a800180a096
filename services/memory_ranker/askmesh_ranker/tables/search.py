"""Beam search: grows readings one choice at a time, with the network as the guide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from askmesh.models.signatures import Array, Runner
from askmesh_ranker.tables.grammar.choices import Context, DeadEndError, Decision, Option
from askmesh_ranker.tables.grammar.queries import Built, read_query
from askmesh_ranker.tables.model.decisions import cues, unpacked
from askmesh_ranker.tables.model.features import EncodedQuestion
from askmesh_ranker.tables.model.scorer import DECIDE, READ

_MOST_CHOICES = 48


class Beam(NamedTuple):
    width: int = 6
    margin: float = 5.5  # A reading is dropped when its log probability is this far below the best one's.


class Choice(NamedTuple):
    decision: Decision
    option: Option
    log_probability: float
    words: Array  # How much each word led to it. They add up to 1.


@dataclass(frozen=True)
class Reading:
    built: Built
    choices: tuple[Choice, ...]
    log_probability: float


class Found(NamedTuple):
    question: EncodedQuestion
    readings: list[Reading]  # The likeliest first.
    blame: Array  # For each word, the probability that it is the one for which the data has nothing.
    needs: Array  # For each word, how much it asks to be used.
    priors: Array  # For each option, the probability that the right reading has it.


class _Partial(NamedTuple):
    choices: tuple[Choice, ...]
    log_probability: float
    decision: Decision  # The next.
    row: int  # Of its parent's state.


class _UndecidedError(Exception):
    def __init__(self, decision: Decision) -> None:
        self.decision = decision


def after(options: Sequence[Option], context: Context) -> Built | Decision | None:
    """What these choices come to: a query, the next decision, or nothing."""
    left = iter(options)

    def choose(decision: Decision) -> Option:
        option = next(left, None)
        if option is None:
            raise _UndecidedError(decision)
        return option

    try:
        return read_query(context, choose)
    except _UndecidedError as undecided:
        return undecided.decision
    except DeadEndError:
        return None


def search(question: EncodedQuestion, runner: Runner, beam: Beam = Beam()) -> Found:  # noqa: B008
    [(blame, hidden, *memory)] = runner.run(READ, [question.inputs])
    words, _, needs, _, alignment, priors = memory
    first = after((), question.context)
    going = [_Partial((), 0, first, 0)] if isinstance(first, Decision) else []
    nothing = np.zeros((1, len(words)), np.float32)
    state: Sequence[Array] = (hidden[None], np.zeros_like(words[:1]), nothing, nothing)
    # The arrays end hops and literals with a row of padding, which no option has.
    columns = np.arange(len(question.options))
    columns[len(columns) - len(question.context.literals) :] += 1
    done: list[Reading] = []
    while going and len(going[0].choices) < _MOST_CHOICES:
        last, codes = (np.zeros((len(going), len(priors)), kind) for kind in (np.float32, np.int16))
        for row, partial in enumerate(going):
            chosen = [choice.option for choice in partial.choices]
            codes[row, columns] = cues(question, partial.decision, chosen)
            last[row, [columns[question.places[option]] for option in chosen[-1:]]] = 1
        roles, rows = np.array([each.decision.role for each in going]), [each.row for each in going]
        inputs = (last, roles, unpacked(codes), *(each[rows] for each in state), *memory)
        [(scores, _, *state)] = runner.run(DECIDE, [inputs])
        going = _grow(question, going, scores[:, columns], state[2], alignment[:, columns], done, beam)
    odds = np.exp(blame.astype(np.float64).clip(max=50))
    done.sort(key=lambda reading: -reading.log_probability)
    return Found(question, done, odds / (1 + odds.sum()), needs, 1 / (1 + np.exp(-priors[columns].clip(-30))))


def _grow(
    question: EncodedQuestion,
    going: list[_Partial],
    scores: Array,
    pointers: Array,
    alignment: Array,
    done: list[Reading],
    beam: Beam,
) -> list[_Partial]:
    """The likeliest readings that are one choice longer. Those that end are added to `done`."""
    totals = scores + np.array([each.log_probability for each in going])[:, None]
    best = max((each.log_probability for each in done), default=-np.inf)
    grown: list[_Partial] = []
    for place in np.argsort(-totals, axis=None)[: 3 * beam.width].tolist():
        row, column = divmod(place, totals.shape[1])
        total, parent, option = float(totals[row, column]), going[row], question.options[column]
        if len(grown) == beam.width or total < best - beam.margin or option not in parent.decision.options:
            break
        outcome = after([*(choice.option for choice in parent.choices), option], question.context)
        if outcome is None:
            continue
        best, words = max(best, total), pointers[row] * alignment[:, column]
        choices = (
            *parent.choices,
            Choice(parent.decision, option, float(scores[row, column]), words / words.sum()),
        )
        if isinstance(outcome, Decision):
            grown.append(_Partial(choices, total, outcome, row))
        else:
            done.append(Reading(outcome, choices, total))
    return grown
