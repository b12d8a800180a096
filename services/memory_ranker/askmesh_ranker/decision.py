"""From the search's scores to a decision: which reading to give, how surely, or why none."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from askmesh.backends.ids import NOTHING
from askmesh.backends.local.moves import Follow, Measure, Query, Result, Total, scoped
from askmesh.profiles import Profile
from askmesh.v1.common_pb2 import Refusal
from askmesh_ranker.model.slots import Slot
from askmesh_ranker.plausibility import prior_odds, unused_words
from askmesh_ranker.question import Anchor, LinkedQuestion
from askmesh_ranker.search import Search

_LEAST_PROBABILITY = 0.004
_AMBIGUOUS_RATIO = 0.6


@dataclass
class Interpretation:
    """A reading, with the probability of all the readings that give the same answers."""

    slot: Slot
    result: Result
    probability: float
    unused: list[str]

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


def decide(search: Search) -> Decision:
    question, profile = search.question, search.space.graph.profile
    scores = np.array([score for _, score in search.ranked], dtype=np.float64) / profile.temperature
    weights = np.exp(scores - scores.max()).tolist()
    pooled: dict[object, Interpretation] = {}
    no_reading = 0.0
    for (slot, _), weight in zip(search.ranked, weights, strict=True):
        if not slot.query:
            no_reading += weight
        elif weight > _LEAST_PROBABILITY or not pooled:
            result = search.space.result(slot)
            weight *= prior_odds(search.space.graph, question, slot, result)
            unused = unused_words(search.space.graph, question, slot, result)
            # The weight that a reading loses for unused words goes to "no reading", not to its rivals.
            kept = weight * profile.unused_odds ** len(unused)
            no_reading += weight - kept
            same = result.computed or result.nodes.astype(np.int64).tobytes()
            pooled.setdefault(same, Interpretation(slot, result, 0.0, unused)).probability += kept
    total = no_reading + sum(interpretation.probability for interpretation in pooled.values())
    for interpretation in pooled.values():
        interpretation.probability /= total
    ranked = sorted(pooled.values(), key=lambda interpretation: -interpretation.probability)
    mixed = [search.space.graph.mixed_currencies(each.query, each.result) for each in ranked]
    for interpretation in compress(ranked, mixed):
        # The reading is still shown, but its figure mixes currencies, so it gives no answers.
        interpretation.result = Result((NOTHING,))
    if mixed and mixed[0] and ranked[0].probability > no_reading / total:
        return Decision(ranked, _different_currencies(ranked[0].query, mixed[0]))
    return Decision(ranked, _refusal(question, ranked, no_reading / total, profile))


def _different_currencies(query: Query, totals: dict[str, float]) -> Refusal:
    is_sum = isinstance(last := query[-1], Total) and last.measure is Measure.SUM and len(query) == 2
    each = [f"{name} {round(total, 8):.15g}" if is_sum else name for name, total in totals.items()]
    message = (
        f"The amounts are in different currencies, which cannot be added or compared: {', '.join(each)}."
    )
    return Refusal(reason=Refusal.REASON_AMBIGUOUS, message=message)


def _refusal(
    question: LinkedQuestion, ranked: list[Interpretation], no_reading: float, profile: Profile
) -> Refusal | None:
    answering = [interpretation for interpretation in ranked if interpretation.result.size]
    best = answering[0].probability if answering else 0.0
    absent = no_reading + sum(other.probability for other in ranked if not other.result.size)
    if question.unknown and (
        not answering or (absent > best and profile.trusts_absence) or not answering[0].slot.used
    ):
        names = " or ".join(f"“{anchor.text}”" for anchor in question.unknown)
        return Refusal(reason=Refusal.REASON_UNKNOWN_NAME, message=f"The graph has nothing named {names}.")
    if best < absent / profile.absence_margin or not answering:
        return Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message=_what_is_missing(ranked, no_reading))
    for rival in answering[1:]:
        if rival.probability > _AMBIGUOUS_RATIO * best and (name := _homonym(answering[0].slot, rival.slot)):
            message = f"“{name.text}” fits more than one thing. Ask again with a fuller name."
            return Refusal(reason=Refusal.REASON_AMBIGUOUS, message=message)
    if best < profile.least_confidence:
        return Refusal(
            reason=Refusal.REASON_LOW_CONFIDENCE, message="No reading of the question is likely enough."
        )
    return None


def _what_is_missing(ranked: list[Interpretation], no_reading: float) -> str:
    if ranked and not ranked[0].result.size and ranked[0].probability > no_reading:
        return "Nothing in the graph matches."
    if ranked and ranked[0].unused:
        return f"The graph does not hold that fact: no reading makes use of “{ranked[0].unused[0]}”."
    return "The graph does not hold that fact."


def _homonym(slot: Slot, rival: Slot) -> Anchor | None:
    """The mention that two readings take for different things, if they ask the same of each."""
    one, other = slot.parts[0].anchor, rival.parts[0].anchor
    if one and other and one.words == other.words and one.node != other.node:
        steps = [[move for move in query if isinstance(move, Follow)] for query in (slot.query, rival.query)]
        return one if steps[0] == steps[1] else None
    return None
