"""What the facts and plain grammar say of a reading, which the network does not see."""

from collections import defaultdict
from functools import reduce
from operator import or_

from askmesh.graph.executor import Result
from askmesh.graph.query import Comparator, Compare, Exists, Linked
from askmesh.graph.snapshot import Graph, Kind, among
from askmesh.words import name_key
from askmesh_ranker.grammar import most_negations, negations
from askmesh_ranker.question import LinkedQuestion
from askmesh_ranker.slots import Role, Slot

# People mostly ask about what exists, so a reading that finds nothing is the less likely for it.
_EMPTY_ODDS = 0.15
_NOTHING_COUNTED_ODDS = 0.5
_COUNTING_ONE_ODDS = 0.1
_WRONG_CLASS_ODDS = 0.02
_AGAINST_GRAMMAR_ODDS = 0.01


def prior_odds(graph: Graph, question: LinkedQuestion, slot: Slot, result: Result) -> float:
    odds = 1.0
    if not len(result.nodes):
        odds *= _NOTHING_COUNTED_ODDS if result.size else _EMPTY_ODDS
    elif _gives_another_class(graph, question, slot, result):
        odds *= _WRONG_CLASS_ODDS
    if slot.single and slot.parts[-1].role == Role.COUNT:
        odds *= _COUNTING_ONE_ODDS
    negated = [move for move in slot.query if isinstance(move, Linked | Compare) and move.negated]
    if sum(_needs_negating_word(graph, question, move) for move in negated) > most_negations(question.keys):
        odds *= _AGAINST_GRAMMAR_ODDS
    # "A or B" widens what A gives; it never narrows it.
    reached = (part.anchor for part in slot.parts if part.role == Role.REACHES and part.anchor)
    if not negated and "or" in map(question.word_before, reached):
        odds *= _AGAINST_GRAMMAR_ODDS
    return odds


def _gives_another_class(graph: Graph, question: LinkedQuestion, slot: Slot, result: Result) -> bool:
    if not graph.compact or question.asked_class is None or isinstance(slot.query[-1], Exists):
        return False
    is_entity = graph.kinds[result.nodes[0]] == Kind.ENTITY
    return bool(is_entity) and not among(result.nodes, graph.members(question.asked_class)).any()


def _needs_negating_word(graph: Graph, question: LinkedQuestion, move: Linked | Compare) -> bool:
    """An opposite can stand for it: "active" for not retired, "current" for having no end."""
    if isinstance(move, Linked):
        return bool(move.nodes)
    label = name_key(graph.relations[move.path[-1] >> 1].label).split()
    return move.comparator is Comparator.WITHIN and any(word in question.keys for word in label[-1:])


def unused_words(question: LinkedQuestion, slot: Slot) -> list[str]:
    """The names, numbers and conditions of the question that a reading leaves out."""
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
