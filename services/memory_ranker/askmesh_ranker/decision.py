"""From the search's scores to a decision: which reading to give, how surely, or why none."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from askmesh.backends.ids import NOTHING
from askmesh.backends.local.moves import Follow, Measure, Query, Result, Total, scoped
from askmesh.profiles import Profile
from askmesh.v1.common_pb2 import Refusal
from askmesh_ranker.confidence import confidence_weights, options_of, probabilities
from askmesh_ranker.model.slots import Slot
from askmesh_ranker.question import Anchor, LinkedQuestion
from askmesh_ranker.search import Search
from askmesh_ranker.unused import Unused

_AMBIGUOUS_RATIO = 0.6


@dataclass
class Interpretation:
    """A reading, with the probability of all the readings that give the same answers."""

    slot: Slot
    result: Result
    probability: float
    unused: Unused

    @property
    def query(self) -> Query:
        return scoped(self.slot.query)


@dataclass(frozen=True)
class Decision:
    interpretations: list[Interpretation]  # The likeliest first.
    refusal: Refusal | None  # If None, the first with answers is the reply.

    @property
    def answering(self) -> list[Interpretation]:
        return [interpretation for interpretation in self.interpretations if interpretation.result.size]


def answers_key(result: Result) -> object:
    """Equal for results that give the same answers."""
    return result.computed or result.nodes.astype(np.int64).tobytes()


def decide(search: Search, min_confidence: float | None = None) -> Decision:
    """If `min_confidence` is given, it alone says whether the likeliest answers are the reply."""
    question, profile = search.question, search.space.graph.profile
    options = options_of(search)
    *shares, no_reading, _ = probabilities(options.rows, confidence_weights(profile))
    pooled: dict[object, Interpretation] = {}
    for share, option in sorted(zip(shares, options.readings, strict=True), key=lambda pair: -pair[0]):
        interpretation = Interpretation(option.slot, option.result, 0.0, option.unused)
        pooled.setdefault(answers_key(option.result), interpretation).probability += share
    ranked = sorted(pooled.values(), key=lambda interpretation: -interpretation.probability)
    mixed = [search.space.graph.mixed_currencies(each.query, each.result) for each in ranked]
    for interpretation in compress(ranked, mixed):
        # The reading is still shown, but its figure mixes currencies, so it gives no answers.
        interpretation.result = Result((NOTHING,))
    if mixed and mixed[0] and ranked[0].probability > no_reading:
        return Decision(ranked, _different_currencies(ranked[0].query, mixed[0]))
    return Decision(ranked, _refusal(question, ranked, no_reading, profile, min_confidence))


def _different_currencies(query: Query, totals: dict[str, float]) -> Refusal:
    is_sum = isinstance(last := query[-1], Total) and last.measure is Measure.SUM and len(query) == 2
    each = [f"{name} {round(total, 8):.15g}" if is_sum else name for name, total in totals.items()]
    message = (
        f"The amounts are in different currencies, which cannot be added or compared: {', '.join(each)}."
    )
    return Refusal(reason=Refusal.REASON_AMBIGUOUS, message=message)


def _refusal(
    question: LinkedQuestion,
    ranked: list[Interpretation],
    no_reading: float,
    profile: Profile,
    min_confidence: float | None,
) -> Refusal | None:
    answering = [interpretation for interpretation in ranked if interpretation.result.size]
    best = answering[0].probability if answering else 0.0
    if answering and min_confidence is not None and best >= min_confidence:
        return None
    empty = sum(other.probability for other in ranked if not other.result.size)
    absent = no_reading + empty
    is_unlikely = not answering or best < (min_confidence or profile.least_confidence)
    if question.unknown and (
        not answering or (absent > best and profile.trusts_absence) or not answering[0].slot.used
    ):
        names = " or ".join(f"“{anchor.text}”" for anchor in question.unknown)
        return Refusal(reason=Refusal.REASON_UNKNOWN_NAME, message=f"The graph has nothing named {names}.")
    is_absent = not answering or best < absent / profile.absence_margin
    if is_absent and ranked and not ranked[0].result.size and ranked[0].probability > no_reading:
        return Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="Nothing in the graph matches.")
    if ranked and (words := _not_understood(ranked[0].unused, is_absent or is_unlikely, profile)):
        named = " or ".join(f"“{word}”" for word in words)
        message = f"No reading makes use of {named}. Ask again in other words, or see the nearest readings."
        return Refusal(reason=Refusal.REASON_NOT_UNDERSTOOD, message=message, words=words)
    if is_absent:
        return Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="The graph does not hold that fact.")
    for rival in answering[1:]:
        if rival.probability > _AMBIGUOUS_RATIO * best and (name := _homonym(answering[0].slot, rival.slot)):
            message = f"“{name.text}” fits more than one thing. Ask again with a fuller name."
            return Refusal(reason=Refusal.REASON_AMBIGUOUS, message=message)
    if is_unlikely:
        return Refusal(
            reason=Refusal.REASON_LOW_CONFIDENCE, message="No reading of the question is likely enough."
        )
    return None


def _not_understood(unused: Unused, is_doubted: bool, profile: Profile) -> list[str]:
    """A name, number or negation always changes the meaning. Other words are blamed for a doubt."""
    certain = unused.conditions if is_doubted or not profile.is_open_domain else []
    return certain or (unused.others if is_doubted else [])


def _homonym(slot: Slot, rival: Slot) -> Anchor | None:
    """The mention that two readings take for different things, if they ask the same of each."""
    one, other = slot.parts[0].anchor, rival.parts[0].anchor
    if one and other and one.words == other.words and one.node != other.node:
        steps = [[move for move in query if isinstance(move, Follow)] for query in (slot.query, rival.query)]
        return one if steps[0] == steps[1] else None
    return None
