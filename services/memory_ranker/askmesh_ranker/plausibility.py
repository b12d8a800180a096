"""What the facts and plain grammar say of a reading, which the network does not see."""

from collections.abc import Iterator

from askmesh.backends.elements import Kind
from askmesh.backends.graph import Graph
from askmesh.backends.ids import among
from askmesh.backends.local.moves import Comparator, Compare, Exists, Linked, Path, Result, Total
from askmesh.english.words import name_key
from askmesh_ranker.candidates.grammar import asks_how_many, groupings, is_out_of, may_deny
from askmesh_ranker.model.slots import Role, Slot
from askmesh_ranker.question import LinkedQuestion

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
    if graph.profile.trusts_types and asks_how_many(question.keys) and slot.kind == Kind.ENTITY:
        odds *= _WRONG_CLASS_ODDS
    if slot.single and slot.parts[-1].role == Role.COUNT:
        odds *= _COUNTING_ONE_ODDS
    negated = [move for move in slot.query if isinstance(move, Linked | Compare) and move.negated]
    if sum(_needs_negating_word(graph, question, move) for move in negated) > question.most_negations:
        odds *= _AGAINST_GRAMMAR_ODDS
    if _inverts_a_state(graph, question, slot):
        odds *= _AGAINST_GRAMMAR_ODDS
    denied = {node for move in negated if isinstance(move, Linked) for node in move.nodes}
    anchors = (part.anchor for part in slot.parts if part.anchor and part.anchor.node in denied)
    if not all(may_deny(question.keys, anchor.first) for anchor in anchors):
        odds *= _AGAINST_GRAMMAR_ODDS
    # "A or B" widens what A gives; it never narrows it.
    reached = (part.anchor for part in slot.parts if part.role == Role.REACHES and part.anchor)
    if not negated and "or" in map(question.word_before, reached):
        odds *= _AGAINST_GRAMMAR_ODDS
    return odds


def _gives_another_class(graph: Graph, question: LinkedQuestion, slot: Slot, result: Result) -> bool:
    if not graph.profile.trusts_types or question.asked_class is None or isinstance(slot.query[-1], Exists):
        return False
    is_entity = graph.kind(result.nodes[0]) == Kind.ENTITY
    return is_entity and not among(result.nodes, graph.members(question.asked_class)).any()


def _needs_negating_word(graph: Graph, question: LinkedQuestion, move: Linked | Compare) -> bool:
    """Not every negated move does: "active" can mean not retired, and "current" having no end."""
    if isinstance(move, Linked):
        return bool(move.nodes)
    label = _label(graph, move.path)
    is_named = any(word in question.keys for word in label.split()[-1:])
    return move.comparator is Comparator.WITHIN and is_named and not is_out_of(question.keys, label)


def _inverts_a_state(graph: Graph, question: LinkedQuestion, slot: Slot) -> bool:
    """Whether it reads "out of stock" as "in stock", or the reverse."""
    return "out" in question.keys and any(
        is_out_of(question.keys, _label(graph, move.path)) == (not move.negated)
        for move in slot.query
        if (isinstance(move, Linked) and not move.nodes)
        or (isinstance(move, Compare) and move.comparator is Comparator.WITHIN and move.low == 1)
    )


def _label(graph: Graph, path: Path) -> str:
    return name_key(graph.relations[path[-1] >> 1].label)


def _ignored_groupings(graph: Graph, question: LinkedQuestion, total: Total, result: Result) -> Iterator[str]:
    """The words, such as "per", that ask for a figure for each group, when the reading gives only one."""
    for place in groupings(question.keys):
        word, node_type = question.keys[place + 1], question.class_at.get(place + 1)
        if node_type is not None:
            is_ignored = len(total.path) != 1 or not among(result.nodes, graph.members(node_type)).all()
        else:
            is_column = any(relation.label == word for relation in graph.relations)
            is_ignored = is_column and not (total.path and _label(graph, total.path) == word)
        if is_ignored:
            yield question.keys[place]


def unused_words(graph: Graph, question: LinkedQuestion, slot: Slot, result: Result) -> list[str]:
    """The names, numbers and conditions of the question that a reading leaves out."""
    texts = [anchor.text for anchor in question.conditions if not anchor.words & slot.used]
    if all(part.role in (Role.MEMBERS, Role.COUNT) for part in slot.parts):
        texts += [word for word in question.qualifiers if word not in map(str.lower, texts)]
    # A flag or a comparison may say it by its opposite, and a yes/no question by its answer.
    if not any(isinstance(move, Compare | Exists) or getattr(move, "negated", False) for move in slot.query):
        taken = question.named | slot.used
        texts += [question.keys[place] for place in question.negations if not taken >> place & 1]
    if _inverts_a_state(graph, question, slot):
        texts.append("out of")
    if isinstance(slot.query[-1], Total):
        texts += _ignored_groupings(graph, question, slot.query[-1], result)
    return list(dict.fromkeys(texts))
