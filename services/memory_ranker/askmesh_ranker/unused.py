"""The words of a question that a reading leaves out."""

from typing import NamedTuple

from askmesh.backends.local.moves import Compare, Exists, Linked, Total
from askmesh_ranker.candidates.grammar import double_negations
from askmesh_ranker.model.slots import Slot
from askmesh_ranker.search import Search

# A word that costs a reading this much is one that the network finds no use for.
_LEAST_COST = 1.5
# A mention that costs less is explained by a label, as "second" is by "runner up".
_LEAST_MENTION_COST = 0.5


class Unused(NamedTuple):
    mentions: list[str]  # Names, numbers and groups.
    negations: list[str]
    others: list[str]  # In the network's judgement, the costliest first.

    @property
    def conditions(self) -> list[str]:
        """Those that are certain to matter."""
        return self.mentions + self.negations


def negated_moves(slot: Slot) -> list[Linked | Compare]:
    return [move for move in slot.query if isinstance(move, Linked | Compare) and move.negated]


def _groups(search: Search, slot: Slot) -> list[str]:
    """A closing "by maker" asks for a figure for each maker, and moves give only one."""
    keys = search.question.keys
    if not isinstance(slot.query[-1], Total) or keys[-2:-1] != ["by"]:
        return []
    return [f"by {keys[-1]}"] if any(each.label == keys[-1] for each in search.space.graph.relations) else []


def unused_words(search: Search, slot: Slot) -> Unused:
    question, costs = search.question, search.left_over[slot]
    mentions = [
        anchor
        for anchor in question.conditions
        if not anchor.words & slot.used
        and costs[anchor.first : anchor.words.bit_length()].max() > _LEAST_MENTION_COST
    ]
    taken = slot.used
    for anchor in mentions:
        taken |= anchor.words
    # A flag or a comparison may say it by its opposite, and a yes/no question by its answer.
    may_negate = negated_moves(slot) or any(isinstance(move, Compare | Exists) for move in slot.query)
    negations = [] if may_negate else question.negations
    if negated_moves(slot):
        negations = double_negations(question.keys)
    costly = [
        place
        for place in (-costs).argsort().tolist()
        if costs[place] > _LEAST_COST and place not in negations
    ]
    return Unused(
        list(dict.fromkeys(anchor.text for anchor in mentions)) + _groups(search, slot),
        [question.keys[place] for place in negations if not (taken | question.named) >> place & 1],
        [question.keys[place] for place in costly if not taken >> place & 1],
    )
