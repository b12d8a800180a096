"""Conditions that narrow a set, each chosen so that a real member passes it."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from askmesh.backends.elements import Kind
from askmesh.backends.ids import spaced
from askmesh.backends.local.moves import (
    Comparator,
    Compare,
    Follow,
    Linked,
    Measure,
    Move,
    Path,
    Query,
    Start,
    reverse,
)
from askmesh.english.nouns import head_word, indefinite, numbered, plural
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.comparisons import comparison, exceeding, measure_path, own_comparison
from askmesh_teach.corpora.generated.description import Clause, Inflection, Link, Phrase, inflected
from askmesh_teach.corpora.generated.quantities import number_bound
from askmesh_teach.corpora.generated.verbs import Verb, being, having, verb
from askmesh_teach.corpora.generated.walking import ENTITIES, MEASURES, NAMED, Found, Walker
from askmesh_teach.corpora.generated.wordlists import word_class


class Condition(NamedTuple):
    moves: Query
    clause: Clause
    # Other ways to say it: before the noun, after the link's words, or as a new link.
    adjective: str = ""
    tail: str = ""
    link: Link | None = None


def narrow(walker: Walker, found: Found, by_stranger: bool = False) -> Found:
    """Add a condition that a member passes; or that another of its type does, which may leave none."""
    chooser, witness = walker.chooser, walker.chooser.node(found.nodes)
    if by_stranger:
        witness = walker.peer(witness)
    # Naming something positively would make it the query's start, so a whole class only excludes names.
    is_named = isinstance(found.query[0], Start)
    weights: dict[Callable[[Walker, Found, int], Condition], float] = {
        linked: 4.5 * is_named,
        excluded: 0.9,
        jointly: 1.0 * (len(found.query) <= 3 and is_named and not by_stranger),
        compared: 7,
        flagged: 3,
        related: 1.2,
        counted: 1.1,
        rivalled: 0.8,
        self_compared: 0.9,
        exhausted: 1.2,
        by_neighbour: 1.8,
    }
    for _ in range(4):
        make = chooser.weighted(weights)
        try:
            condition = make(walker, found, witness)
        except DeadEnd:
            weights[make] = 0
            continue
        if condition.moves[0] not in found.query:
            return restricted(walker, found, condition)
    raise DeadEnd


def restricted(walker: Walker, found: Found, condition: Condition) -> Found:
    narrowed, things, style = walker.run(found, *condition.moves), found.things, walker.style
    if condition.link:
        return narrowed.described(link=condition.link)
    if condition.adjective and not things.adjectives and style.chance(0.45):
        return narrowed.described(adjectives=condition.adjective)
    if condition.tail and things.link and not things.link.tail and not things.clauses and style.chance(0.55):
        return narrowed.described(link=things.link._replace(tail=condition.tail))
    return narrowed.described(clauses=(*things.clauses, condition.clause))


def linked(walker: Walker, found: Found, witness: int, negated: bool = False) -> Condition:
    """Tied to a named entity or value, up to two hops away."""
    chooser, grammar = walker.chooser, walker.grammar
    path, target = walker.hop(witness, NAMED, avoid=found.way_back)
    further: Path = ()
    if walker.graph.kind(target) is Kind.ENTITY and chooser.chance(0.3):
        further, target = walker.hop(target, NAMED, avoid=path[-1] ^ 1)
    whole = path + further
    if (
        len(whole) > 3
        or target in (witness, *dict(walker.named))
        or not walker.is_askable(target, whole[-1] ^ 1)
    ):
        raise DeadEnd
    start = walker.start(target, whole[-1] ^ 1)
    name = grammar.phrase(start.things)
    link = walker.link(name, target, reverse(whole))
    if further and not walker.goes_unsaid(target, reverse(whole)):
        middle = walker.follow(start, target, reverse(further))
        if middle.things.needs_noun:
            raise DeadEnd
        link = Link(walker.wording(reverse(path)), grammar.phrase(middle.things))
    clause = grammar.clause(link, found.things.sort, as_subject=True)._replace(negated=negated)
    is_short = link.loose and not negated
    adjective = (
        inflected(name.text, Inflection.ADJECTIVE)
        if is_short and name.is_name and name.sort != "person"
        else ""
    )
    tail = (
        f"{grammar.preposition(link, found.things.sort)} {name.text}"
        if is_short and chooser.chance(0.5)
        else ""
    )
    return Condition((Linked(whole, (target,), negated),), clause, adjective, tail)


def excluded(walker: Walker, found: Found, witness: int) -> Condition:
    return linked(walker, found, witness, negated=True)


def jointly(walker: Walker, found: Found, witness: int) -> Condition:
    """Tied in the same way to a second name: "written by both A and B"."""
    link, steps = found.things.link, tuple(move.step for move in found.query if isinstance(move, Follow))
    if not link or not link.source.is_name or len(steps) != len(found.query) - 1:
        raise DeadEnd
    back = reverse(steps)
    others = walker.run(None, Start((witness,)), *map(Follow, back)).nodes.tolist()
    other = walker.chooser.pick([node for node in others if node not in dict(walker.named)])
    both = walker.style.say("both", a=link.source.text, b=walker.name(other, steps[0]).text)
    link = link._replace(source=Phrase(both, link.source.sort, many=True), loose=False)
    return Condition((Linked(back, (other,)),), Clause(having("")), link=link)


def compared(walker: Walker, found: Found, witness: int) -> Condition:
    path, value = measure_path(walker, witness)
    bound, clause = comparison(walker, path[-1], value)
    moves = (Compare(path, bound.comparator, bound.low, bound.high),)
    if path[0] != walker.book.main_date(walker.graph.type_of(witness)):
        return Condition(moves, clause)
    # "In 1998" alone is understood as the thing's main date.
    if walker.style.chance(0.2):
        is_span = bound.text.startswith("in ") and head_word(found.things.noun) not in word_class("records")
        clause = Clause(being(f"from {bound.text[3:]}" if is_span else bound.text))
    is_year = bound.text == f"in {bound.amount}" and bound.amount.isdigit()
    return Condition(moves, clause, bound.amount if is_year and walker.style.chance(0.3) else "", bound.text)


def rivalled(walker: Walker, found: Found, witness: int) -> Condition:
    (step,), value = measure_path(walker, witness)
    rival = walker.any_holder(step)
    theirs = walker.graph.value(walker.graph.ends(rival, step)[0])
    if rival == witness or theirs == value:
        raise DeadEnd
    higher = value > theirs if found.things.name is None else walker.chooser.chance(0.5)
    move = Compare((step,), Comparator.ABOVE if higher else Comparator.BELOW, rival=rival)
    return Condition((move,), Clause(exceeding(walker, step, higher, walker.name(rival).text)))


def self_compared(walker: Walker, found: Found, witness: int) -> Condition:
    """One value beyond another of the same thing, where that holds of some things and not of others."""
    (step,), value = measure_path(walker, witness)
    kind, survey = walker.survey.far_end(step).kind, walker.survey
    other = walker.chooser.pick(
        [s for s in walker.graph.steps(witness) if s != step and survey.far_end(s).kind is kind]
    )
    higher = value > walker.graph.value(walker.graph.ends(witness, other)[0])
    move = Compare((step,), Comparator.ABOVE if higher else Comparator.BELOW, own=other)
    opposite = replace(move, comparator=Comparator.BELOW if higher else Comparator.ABOVE)
    if not len(walker.run(found, opposite).nodes):
        raise DeadEnd
    return Condition((move,), own_comparison(walker, step, other, higher))


def exhausted(walker: Walker, found: Found, witness: int) -> Condition:
    """Having none, or some, of a number that is sometimes zero."""
    style, graph, negated = walker.style, walker.graph, walker.chooser.chance(0.7)
    numbers = [step for step in walker.graph.steps(witness) if walker.book.kind(step) is Kind.NUMBER]
    peers = spaced(graph.members(graph.type_of(witness)), 200) if found.things.name else found.nodes
    step = walker.chooser.pick([s for s in numbers if 0 in graph.measures(peers, (s,), Measure.VALUE)])
    wording, moves = walker.wording((step,)), (Linked((step,), negated=negated),)
    things = style.favour(wording.counted + wording.nouns)
    # "Seats on sale" also says where the thing stands: on sale, or not.
    if (state := re.search(r"\b(in|on) (\w+)$", things)) and style.chance(0.6):
        if negated and state[1] == "in" and style.chance(0.7):
            return Condition(moves, Clause(being(f"out of {state[2]}")))
        return Condition(moves, Clause(being(state[0]), negated=negated))
    if negated and style.chance(0.7):
        return Condition(moves, Clause(having(style.say("none of", things=things))))
    return Condition(moves, Clause(having(f"any {things}"), negated=negated))


def on_neighbours(walker: Walker, witness: int, step: int, noun: str, many: bool) -> tuple[Move, str]:
    """A condition on what a step leads to, as a move from where it starts, and the narrowed noun."""
    others = walker.run(None, Start((witness,)), Follow(step))
    others = others.described(noun=noun, needs_noun=True, sort=walker.book.step_sort(step), many=many)
    make = walker.chooser.weighted({compared: 6, flagged: 1, linked: 3 * many})
    condition = make(walker, others, walker.chooser.node(others.nodes))
    (move,) = condition.moves
    assert isinstance(move, Linked | Compare)
    if condition.tail and walker.style.chance(0.75):
        words = f"{numbered(noun, many)} {condition.tail}"
    else:
        words = walker.grammar.nominal(restricted(walker, others, condition).things)[0]
    if move.negated:
        raise DeadEnd
    return replace(move, path=(step, *move.path)), words


def by_neighbour(walker: Walker, found: Found, witness: int) -> Condition:
    """Having something that passes a condition: "made a payment in 2011"."""
    path, _ = walker.hop(witness, ENTITIES, avoid=found.way_back)
    if len(path) > 1:
        raise DeadEnd
    said, noun = possession(walker, witness, path)
    move, words = on_neighbours(walker, witness, path[0], noun, many=False)
    assert isinstance(move, Compare)
    negated = walker.survey.far_end(path[0]).many and walker.chooser.chance(0.25)
    return Condition(
        (replace(move, negated=negated),), Clause(said.taking(indefinite(words)), negated=negated)
    )


def flagged(walker: Walker, found: Found, witness: int) -> Condition:
    style = walker.style
    step = walker.chooser.pick(
        [s for s in walker.graph.steps(witness) if walker.book.kind(s) is Kind.BOOLEAN]
    )
    wording, negated = walker.wording((step,)), walker.chooser.chance(0.3)
    moves = (Compare((step,), Comparator.WITHIN, 1, 1, negated=negated),)
    adjectives = wording.low if negated else wording.high
    adjective = style.favour(adjectives) if adjectives else ""
    if adjective and style.chance(0.4):
        return Condition(moves, Clause(being(adjective)), adjective * (" " not in adjective))
    clause = Clause(verb(style.favour(wording.verbs)), negated=negated)
    return Condition(moves, clause, adjective * (" " not in adjective))


def tally(walker: Walker, witness: int, avoid: int = -1) -> tuple[Path, Verb, str]:
    """A path to several things, with a verb and noun to count them by: "wrote", "book"."""
    survey = walker.survey
    first = walker.chooser.pick(
        [s for s in walker.graph.steps(witness) if survey.far_end(s).many and s != avoid]
    )
    records = walker.book.type_nouns(survey.far_end(first).type)
    if walker.book.kind(first) is Kind.MEDIATOR and records and walker.chooser.chance(0.35):
        return (first,), having(""), walker.noun(records)
    path, end = walker.hop(witness, NAMED, first)
    if len(path) == 1 and walker.graph.kind(end) is Kind.ENTITY and walker.chooser.chance(0.15):
        path += walker.hop(end, (Kind.ENTITY,), avoid=first ^ 1).path
        if len(path) > 2 or not walker.goes_unsaid(witness, path):
            raise DeadEnd
    return path, *possession(walker, witness, path)


def possession(walker: Walker, witness: int, path: Path) -> tuple[Verb, str]:
    style, wording = walker.style, walker.wording(path)
    nouns = walker.book.type_nouns(walker.survey.far_end(path[-1]).type)
    verbs = [phrase for phrase in wording.verbs if "_" not in phrase]
    form = style.weighted(
        {
            "role": (1.5 if path[-1] & 1 else 3) * bool(wording.nouns),
            "verb": 4 * bool(verbs and (nouns or wording.nouns)),
            "loose": 3 * bool(nouns and walker.link(Phrase(""), witness, path).loose),
            "inverse role": 0.5 * bool(nouns and wording.inverse_nouns),
        }
    )
    if form == "role":
        return having(""), style.favour(wording.nouns)
    noun = walker.noun(nouns or wording.nouns)
    if form == "inverse role":
        return being(f"the {style.favour(wording.inverse_nouns)} of"), noun
    return verb(style.favour(verbs)) if form == "verb" else having(""), noun


def counted(walker: Walker, found: Found, witness: int) -> Condition:
    path, said, noun = tally(walker, witness, found.way_back)
    count = walker.graph.measures(np.array([witness]), path, Measure.COUNT)[0]
    bound = number_bound(float(count), walker.chooser, exact=1.5)
    if bound.low < 1 or (bound.low == 1 and bound.comparator is Comparator.AT_LEAST):
        raise DeadEnd
    move = Compare(path, bound.comparator, bound.low, bound.high, measure=Measure.COUNT)
    amount = bound.counting if walker.style.chance(0.7) else bound.text
    return Condition((move,), Clause(said.taking(f"{amount} {numbered(noun, bound.high != 1)}")))


def related(walker: Walker, found: Found, witness: int) -> Condition:
    """Having any, or none, of something."""
    style, negated = walker.style, walker.chooser.chance(0.7)
    path, _ = walker.hop(
        witness, (Kind.ENTITY,) if walker.chooser.chance(0.7) else (*NAMED, *MEASURES), avoid=found.way_back
    )
    moves = (Linked(path, negated=negated),)
    if found.things.name is None and len(walker.run(found, *moves).nodes) in (0, len(found.nodes)):
        raise DeadEnd
    wording = walker.wording(path)
    if walker.book.kind(path[-1]) is Kind.DATE and wording.verbs and style.chance(0.6):
        return Condition(moves, Clause(verb(style.favour(wording.verbs)).bare(), negated=negated))
    if walker.book.kind(path[-1]) in MEASURES:
        said, noun = having(""), style.favour(wording.nouns)
    else:
        said, noun = possession(walker, witness, path)
    many = walker.survey.far_end(path[0]).many
    if negated and style.chance(0.55):
        return Condition(moves, Clause(said.taking(f"no {numbered(noun, many)}")))
    amount = style.pick(
        (f"any {plural(noun)}", indefinite(noun), plural(noun) if negated else f"at least one {noun}")
    )
    return Condition(moves, Clause(said.taking(amount if many else indefinite(noun)), negated=negated))
