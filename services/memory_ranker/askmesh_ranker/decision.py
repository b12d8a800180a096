"""From the search's scores to a decision: which reading to give, how surely, or why none."""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from askmesh.graph.executor import Result
from askmesh.graph.query import Comparator, Compare, Exists, Follow, Linked, Query, scoped
from askmesh.graph.snapshot import Graph, Kind, among
from askmesh.v1.common_pb2 import Refusal
from askmesh.words import name_key
from askmesh_ranker.grammar import most_negations, negations
from askmesh_ranker.question import Anchor, LinkedQuestion
from askmesh_ranker.search import Search
from askmesh_ranker.slots import Role, Slot

# The constants here were chosen on the development sets. Those with two values depend on whether the
# schema is compact.
_TEMPERATURE = {True: 1.5, False: 1.8}
_LEAST_PROBABILITY = 0.004
# People mostly ask about what exists, so a reading that finds nothing is the less likely for it.
_EMPTY_ODDS = 0.15
_NOTHING_COUNTED_ODDS = 0.5
_COUNTING_ONE_ODDS = 0.1
_WRONG_CLASS_ODDS = 0.02
_AGAINST_GRAMMAR_ODDS = 0.01
_UNUSED_ODDS = {True: 0.4, False: 0.9}
_AMBIGUOUS_RATIO = 0.6
# In an encyclopaedic graph the probability is spread over many near-synonymous relations.
_LEAST_CONFIDENCE = {True: 0.3, False: 0.05}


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


def decide(question: LinkedQuestion, search: Search) -> Decision:
    compact = search.space.graph.compact
    scores = np.array([score for _, score in search.ranked], dtype=np.float64) / _TEMPERATURE[compact]
    weights = np.exp(scores - scores.max()).tolist()
    pooled: dict[object, Interpretation] = {}
    no_reading = 0.0
    for (slot, _), weight in zip(search.ranked, weights, strict=True):
        if not slot.query:
            no_reading += weight
        elif weight > _LEAST_PROBABILITY or not pooled:
            result = search.space.result(slot)
            weight *= _prior_odds(search.space.graph, question, slot, result)
            unused = _unused(question, slot)
            # What a reading leaves out is doubt about every reading, and no vote for its rivals.
            kept = weight * _UNUSED_ODDS[compact] ** len(unused)
            no_reading += weight - kept
            same = result.computed or result.nodes.astype(np.int64).tobytes()
            pooled.setdefault(same, Interpretation(slot, result, 0.0, unused)).probability += kept
    total = no_reading + sum(interpretation.probability for interpretation in pooled.values())
    for interpretation in pooled.values():
        interpretation.probability /= total
    ranked = sorted(pooled.values(), key=lambda interpretation: -interpretation.probability)
    return Decision(ranked, _refusal(question, ranked, no_reading / total, compact))


def _prior_odds(graph: Graph, question: LinkedQuestion, slot: Slot, result: Result) -> float:
    """What the facts and plain grammar say of a reading, which the network does not see."""
    odds = 1.0
    if not len(result.nodes):
        odds *= _NOTHING_COUNTED_ODDS if result.size else _EMPTY_ODDS
    if slot.single and slot.parts[-1].role == Role.COUNT:
        odds *= _COUNTING_ONE_ODDS
    if (
        graph.compact
        and question.asked_class is not None
        and len(result.nodes)
        and not isinstance(slot.query[-1], Exists)
    ):
        is_entity = graph.kinds[result.nodes[0]] == Kind.ENTITY
        if is_entity and not among(result.nodes, graph.members(question.asked_class)).any():
            odds *= _WRONG_CLASS_ODDS
    # "A or B" widens what A gives; it never narrows it.
    for part in slot.parts:
        if part.role == Role.REACHES and part.anchor and question.word_before(part.anchor) == "or":
            odds *= 1 if any(other.role == Role.NOT for other in slot.parts) else _AGAINST_GRAMMAR_ODDS
    negated = [move for move in slot.query if isinstance(move, Linked | Compare) and move.negated]
    if sum(_needs_negating_word(graph, question, move) for move in negated) > most_negations(question.keys):
        odds *= _AGAINST_GRAMMAR_ODDS
    return odds


def _needs_negating_word(graph: Graph, question: LinkedQuestion, move: Linked | Compare) -> bool:
    """An opposite can stand for it: "active" for not retired, "current" for having no end."""
    if isinstance(move, Linked):
        return bool(move.nodes)
    label = name_key(graph.relations[move.path[-1] >> 1].label).split()
    return move.comparator is Comparator.WITHIN and label[-1:] != [] and label[-1] in question.keys


def _unused(question: LinkedQuestion, slot: Slot) -> list[str]:
    # Namesakes share a mention's probability, as "Spain" does in several columns.
    likelihoods: defaultdict[int, float] = defaultdict(float)
    for name in question.names:
        likelihoods[name.words] += name.probability
    sure = [name for name in question.names if likelihoods[name.words] > 0.5]
    # "One" is more often a pronoun than a number.
    quantities = [anchor for anchor in question.quantities if anchor.text.lower() != "one"]
    named = reduce(or_, (name.words for name in sure), 0)
    unused = [
        *(name for name in sure + question.unknown if name.words),
        *(anchor for anchor in quantities if not anchor.words & named),
    ]
    texts = [anchor.text for anchor in unused if not anchor.words & slot.used]
    if all(part.role in (Role.MEMBERS, Role.COUNT) for part in slot.parts):
        texts += [word for word in question.qualifiers if word not in map(str.lower, texts)]
    # A flag or a comparison may say it by its opposite, and a yes/no question by its answer.
    if not any(isinstance(move, Compare | Exists) or getattr(move, "negated", False) for move in slot.query):
        texts += [
            question.keys[place] for place in negations(question.keys) if not (named | slot.used) >> place & 1
        ]
    return list(dict.fromkeys(texts))


def _refusal(
    question: LinkedQuestion, ranked: list[Interpretation], no_reading: float, compact: bool
) -> Refusal | None:
    answering = [interpretation for interpretation in ranked if interpretation.result.size]
    best = answering[0].probability if answering else 0.0
    absent = no_reading + sum(other.probability for other in ranked if not other.result.size)
    if question.unknown and (not answering or (absent > best and compact) or not answering[0].slot.used):
        names = " or ".join(f"“{anchor.text}”" for anchor in question.unknown)
        return Refusal(reason=Refusal.REASON_UNKNOWN_NAME, message=f"The graph has nothing named {names}.")
    if best < (absent if compact else absent / 10) or not answering:
        return Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message=_what_is_missing(ranked, no_reading))
    for rival in answering[1:]:
        if rival.probability > _AMBIGUOUS_RATIO * best and (name := _homonym(answering[0].slot, rival.slot)):
            message = f"“{name.text}” fits more than one thing. Ask again with a fuller name."
            return Refusal(reason=Refusal.REASON_AMBIGUOUS, message=message)
    if best < _LEAST_CONFIDENCE[compact]:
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
