"""Conditions that narrow a set, each chosen so that a real member passes it."""

from typing import NamedTuple

from askmesh.graph.executor import measures
from askmesh.graph.query import Comparator, Compare, Linked, Measure, Path, Query, Start, reverse
from askmesh.graph.snapshot import Kind
from askmesh_teach.questions.dice import DeadEnd
from askmesh_teach.questions.english import graded, indefinite, numbered, plural
from askmesh_teach.questions.grammar import Clause, Link, Phrase
from askmesh_teach.questions.quantities import Bound, date_bound, number_bound
from askmesh_teach.questions.verbs import Verb, being, having, verb
from askmesh_teach.questions.walking import MEASURES, NAMED, Found, Walker
from askmesh_teach.questions.wording import Wording


class Condition(NamedTuple):
    moves: Query
    clause: Clause
    adjective: str = ""  # Another way to say it, before the noun.


def narrow(walker: Walker, found: Found, may_name: bool = True) -> Found:
    """Add a condition to a set. Without `may_name`, it names an entity only to exclude it or as a rival."""
    witness = walker.dice.node(found.nodes)
    weights = {
        linked: 4 if may_name else 0.8,
        compared: 6,
        flagged: 3,
        related: 1.2,
        counted: 1.2,
        rivalled: 0.7,
    }
    for _ in range(4):
        make = walker.dice.weighted(weights)
        try:
            if make is linked:
                condition = linked(walker, found, witness, negated=not may_name or walker.dice.chance(0.12))
            else:
                condition = make(walker, found, witness)
        except DeadEnd:
            weights[make] = 0
            continue
        if condition.moves[0] not in found.query:
            return restricted(walker, found, condition)
    raise DeadEnd


def restricted(walker: Walker, found: Found, condition: Condition) -> Found:
    narrowed, things = walker.run(found, *condition.moves), found.things
    if condition.adjective and not things.adjectives and walker.style.chance(0.4):
        return narrowed.described(adjectives=condition.adjective)
    return narrowed.described(clauses=(*things.clauses, condition.clause))


def way_back(found: Found) -> int:
    steps = [move.step for move in found.query if hasattr(move, "step")]
    return steps[-1] ^ 1 if steps else -1


def linked(walker: Walker, found: Found, witness: int, negated: bool = False) -> Condition:
    """Tied to a named entity or value, up to two hops away."""
    dice = walker.dice
    path, end = walker.hop(witness, NAMED, avoid=way_back(found) if dice.chance(0.85) else -1)
    further = None
    if walker.survey.kind(end) is Kind.ENTITY and len(path) == 1 and dice.chance(0.3):
        further = walker.hop(end, NAMED, avoid=path[-1] ^ 1)
    whole, target = (path + further.path, further.end) if further else (path, end)
    if target == witness or target in dict(walker.named) or not walker.is_askable(target, whole[-1] ^ 1):
        raise DeadEnd
    name = walker.name(target, whole[-1] ^ 1)
    link = walker.link(name, target, reverse(whole))
    if further and not (link.loose and dice.chance(0.6)):
        middle = walker.follow(
            walker.run(None, Start((target,))).described(name=name), target, reverse(further.path)
        )
        if middle.things.needs_noun:
            raise DeadEnd
        link = Link(walker.wording(reverse(path)), walker.grammar.phrase(middle.things))
    clause = walker.grammar.clause(link, as_subject=True)._replace(negated=negated)
    is_compound = link.loose and name.name and not negated and dice.chance(0.6)
    return Condition((Linked(whole, (target,), negated),), clause, name.text if is_compound else "")


def measure_path(walker: Walker, witness: int) -> tuple[Path, float]:
    """A number or date of this node's own, and its value."""
    steps = [step for step in walker.survey.steps(witness) if walker.book.kind(step) in MEASURES]
    step = walker.dice.pick(steps)
    return (step,), float(walker.graph.magnitudes[walker.dice.node(walker.survey.targets(witness, step))])


def compared(walker: Walker, found: Found, witness: int) -> Condition:
    path, value = measure_path(walker, witness)
    bound, clause = comparison(walker, path[-1], value)
    return Condition((Compare(path, bound.comparator, bound.low, bound.high),), clause)


def comparison(walker: Walker, step: int, value: float) -> tuple[Bound, Clause]:
    wording = walker.wording((step,))
    if walker.book.kind(step) is Kind.DATE:
        bound = date_bound(value, walker.survey.profile(step).kind is Kind.NUMBER, walker.dice)
        return bound, date_clause(walker, wording, bound)
    bound = number_bound(value, walker.dice, wording.units)
    return bound, number_clause(walker, wording, bound)


def date_clause(walker: Walker, wording: Wording, bound: Bound) -> Clause:
    style = walker.style
    if wording.verbs and style.chance(0.85):
        return Clause(verb(style.favour(wording.verbs)).bare().taking(bound.text))
    if bound.text.startswith("in ") and style.chance(0.3):
        return Clause(being(f"{style.pick(('from', 'in'))} {bound.text[3:]}"))
    noun = style.favour(wording.nouns)
    return Clause(having(f"{indefinite(noun)} {bound.text}"), whose=f"whose {noun} is {bound.text}")


def number_clause(walker: Walker, wording: Wording, bound: Bound) -> Clause:
    style = walker.style
    adjectives = {Comparator.ABOVE: wording.high, Comparator.BELOW: wording.low}.get(bound.comparator, ())
    form = style.weighted(
        {
            "noun": 3 * bool(wording.nouns),
            "verb": 3 * bool(wording.verbs),
            "counted": 5 * bool(wording.counted),
            "adjective": 2.5 * bool(adjectives),
        }
    )
    if form == "verb":
        said = verb(style.favour(wording.verbs))
        return Clause((said.bare() if said.preposition == "at" else said).taking(bound.text))
    if form == "counted":
        return Clause(having(f"{bound.text} {style.favour(wording.counted)}"))
    if form == "adjective":
        return Clause(being(f"{graded(style.favour(adjectives))[0]} than {bound.amount}"))
    noun = style.favour(wording.nouns)
    of = (
        ""
        if bound.text.startswith(("above", "below", "between", "greater", "higher", "lower"))
        else style.pick(("of", "of", ""))
    )
    said_noun = style.pick((indefinite(noun), indefinite(noun), noun))
    return Clause(having(f"{said_noun} {of} {bound.text}"), whose=f"whose {noun} is {bound.text}")


def exceeding(walker: Walker, step: int, higher: bool, rival: str) -> Verb:
    """Say "is heavier than X"; with no rival, just "is heavier"."""
    style, wording = walker.style, walker.wording((step,))
    is_date = walker.book.kind(step) is Kind.DATE
    adjectives = wording.high if higher else wording.low
    than = f"than {rival}" if rival else ""
    form = style.weighted(
        {
            "adjective": 4 * bool(adjectives),
            "verb": 3 * bool(wording.verbs),
            "counted": 4 * bool(wording.counted),
            "noun": 2 * bool(wording.nouns),
        }
    )
    more = "more" if higher else "less"
    if form == "adjective":
        return being(f"{graded(style.favour(adjectives))[0]} {than}")
    if form == "counted":
        return having(f"{more if higher else 'fewer'} {style.favour(wording.counted)} {than}")
    if form == "noun":
        degree = style.say(
            f"{'later' if higher else 'earlier'}" if is_date else "higher" if higher else "lower"
        )
        return having(
            f"{indefinite(degree) if rival else f'the {degree}'} {style.favour(wording.nouns)} {than}"
        )
    said = verb(style.favour(wording.verbs))
    if not is_date:
        if "_" in said.rest:
            raise DeadEnd
        return said.taking(f"{more} {than}")
    if rival and style.chance(0.6):
        return said.bare().taking(f"{'after' if higher else 'before'} {rival}")
    return said.bare().taking(f"{'later' if higher else 'earlier' if rival else 'first'} {than}")


def rivalled(walker: Walker, found: Found, witness: int) -> Condition:
    (step,), value = measure_path(walker, witness)
    rival = walker.survey.owner(walker.dice.node(walker.survey.groups(step)))
    theirs = walker.graph.magnitudes[walker.survey.targets(rival, step)[0]]
    if rival == witness or theirs == value:
        raise DeadEnd
    higher = bool(value > theirs) if found.things.name is None else walker.dice.chance(0.5)
    move = Compare((step,), Comparator.ABOVE if higher else Comparator.BELOW, rival=rival)
    return Condition((move,), Clause(exceeding(walker, step, higher, walker.name(rival).text)))


def flagged(walker: Walker, found: Found, witness: int) -> Condition:
    style = walker.style
    step = walker.dice.pick([s for s in walker.survey.steps(witness) if walker.book.kind(s) is Kind.BOOLEAN])
    wording, negated = walker.wording((step,)), walker.dice.chance(0.3)
    moves = (Compare((step,), Comparator.WITHIN, 1, 1, negated=negated),)
    adjectives = wording.low if negated else wording.high
    adjective = style.favour(adjectives) if adjectives else ""
    if adjective and style.chance(0.4):
        return Condition(moves, Clause(being(adjective)), adjective * (" " not in adjective))
    clause = Clause(verb(style.favour(wording.verbs)), negated=negated)
    return Condition(moves, clause, adjective * (" " not in adjective))


def tally(walker: Walker, witness: int, avoid: int = -1) -> tuple[Path, Verb, str]:
    """A path to several things, with a verb and noun to count them by: "wrote", "book"."""
    survey, style = walker.survey, walker.style
    first = walker.dice.pick([s for s in survey.steps(witness) if survey.profile(s).many and s != avoid])
    path, end = walker.hop(witness, NAMED, first)
    if len(path) == 1 and survey.kind(end) is Kind.ENTITY and walker.dice.chance(0.1):
        path += walker.hop(end, (Kind.ENTITY,), avoid=first ^ 1).path
        if len(path) > 2 or not survey.is_obvious(witness, path):
            raise DeadEnd
    return path, *possession(walker, witness, path)


def possession(walker: Walker, witness: int, path: Path) -> tuple[Verb, str]:
    style, wording = walker.style, walker.wording(path)
    nouns = walker.book.type_nouns(walker.survey.profile(path[-1]).type)
    verbs = [phrase for phrase in wording.verbs if "_" not in phrase]
    form = style.weighted(
        {
            "role": 3 * bool(wording.nouns),
            "verb": 4 * bool(verbs and (nouns or wording.nouns)),
            "loose": 3 * bool(nouns and walker.link(Phrase(""), witness, path).loose),
            "inverse role": 0.5 * bool(nouns and wording.inverse_nouns),
        }
    )
    if form == "role":
        return having(""), style.favour(wording.nouns)
    noun = style.favour(nouns or wording.nouns)
    if form == "inverse role":
        return being(f"the {style.favour(wording.inverse_nouns)} of"), noun
    return verb(style.favour(verbs)) if form == "verb" else having(""), noun


def counted(walker: Walker, found: Found, witness: int) -> Condition:
    path, said, noun = tally(walker, witness, way_back(found))
    count = measures(walker.graph, found.nodes[found.nodes == witness], path, Measure.COUNT)[1][0]
    bound = number_bound(float(count), walker.dice, exact=1.5)
    if bound.low < 1 or (bound.low == 1 and bound.comparator is Comparator.AT_LEAST):
        raise DeadEnd
    move = Compare(path, bound.comparator, bound.low, bound.high, measure=Measure.COUNT)
    return Condition((move,), Clause(said.taking(f"{bound.text} {numbered(noun, bound.high != 1)}")))


def related(walker: Walker, found: Found, witness: int) -> Condition:
    """Having any, or none, of something."""
    style, negated = walker.style, walker.dice.chance(0.7)
    path, _ = walker.hop(
        witness, (Kind.ENTITY,) if walker.dice.chance(0.7) else (*NAMED, *MEASURES), avoid=way_back(found)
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
    many = walker.survey.profile(path[0]).many
    if negated and style.chance(0.55):
        return Condition(moves, Clause(said.taking(f"no {numbered(noun, many)}")))
    amount = style.pick(
        (f"any {plural(noun)}", indefinite(noun), plural(noun) if negated else f"at least one {noun}")
    )
    return Condition(moves, Clause(said.taking(amount if many else indefinite(noun)), negated=negated))
