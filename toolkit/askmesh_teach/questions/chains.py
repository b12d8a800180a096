"""Sets reached in hops from a named entity or value."""

from collections.abc import Container

from askmesh.graph.query import Comparator, Compare, Follow, Linked, Path, Query, reverse
from askmesh.graph.snapshot import Kind
from askmesh_teach.questions import conditions
from askmesh_teach.questions.dice import DeadEnd
from askmesh_teach.questions.english import indefinite, plural
from askmesh_teach.questions.grammar import Clause, Link
from askmesh_teach.questions.quantities import date_parts, year_span
from askmesh_teach.questions.verbs import having, verb
from askmesh_teach.questions.walking import MEASURES, NAMED, Found, Hop, Walker
from askmesh_teach.questions.wordlists import word_class

ENTITIES = (Kind.ENTITY,)
ANYTHING = (*NAMED, *MEASURES)


def chain(walker: Walker, hops: int, kinds: Container[Kind] = ANYTHING) -> Found:
    """Walk so many hops, to end on nodes of one of these kinds."""
    dice = walker.dice
    node, first = walker.any_source()
    found = walker.start(node, first)
    hop = (
        walker.hop(node, kinds if hops == 1 else ENTITIES, first) if hops == 1 or dice.chance(0.85) else None
    )
    if hops > 1 and (hop is None or dice.chance(0.08)):
        found, hops = _sharing(walker, found, node, walker.hop(node, NAMED, first)), hops - 2
        if hops == 0 and Kind.ENTITY not in kinds:
            raise DeadEnd
    elif (
        hop
        and hops > 1
        and dice.chance(0.4)
        and (skipped := _skipping(walker, found, node, hop, hops, kinds))
    ):
        found, hops = skipped
    elif hop:
        found, hops = _take(walker, found, node, hop), hops - 1
    for left in reversed(range(hops)):
        found = onward(walker, found, ENTITIES if left else kinds)
    return found


def onward(walker: Walker, found: Found, kinds: Container[Kind] = ANYTHING) -> Found:
    node = walker.dice.node(found.nodes)
    steps = [move.step for move in found.query if isinstance(move, Follow)]
    # Going back is only worth asking when it finds more than where the walk came from.
    turns_back = steps and walker.survey.profile(steps[-1] ^ 1).many
    hop = walker.hop(node, kinds, avoid=steps[-1] ^ 1 if steps and not turns_back else -1)
    if len(found.nodes) > 30 and walker.book.kind(hop.path[-1]) in MEASURES and walker.dice.chance(0.7):
        raise DeadEnd
    return _take(walker, found, node, hop)


def _take(walker: Walker, found: Found, node: int, hop: Hop) -> Found:
    if len(hop.path) == 1:
        return walker.follow(found, node, hop.path)
    is_detail = walker.book.kind(hop.path[1]) is not Kind.ENTITY
    if not walker.dice.chance(0.8 if is_detail else 0.35):
        return walker.follow(found, node, hop.path)
    middle = walker.dice.node(walker.survey.targets(node, hop.path[0]))
    return walker.follow(found, node, hop.path, *mediator_condition(walker, middle, hop.path, is_detail))


def mediator_condition(walker: Walker, middle: int, path: Path, by_name: bool) -> tuple[Query, str]:
    """Narrow the mediators on a path to ones like `middle`: "in 2011", "as treasurer", "in order 7"."""
    dice, book, style = walker.dice, walker.book, walker.style
    steps = [step for step in walker.survey.steps(middle) if step not in (path[0] ^ 1, path[-1])]
    if not by_name and (period := _period(walker, middle, steps)) and dice.chance(0.65):
        return period
    steps = [step for step in steps if book.kind(step) in (ENTITIES if by_name else ANYTHING)]
    if not steps:
        return (), ""
    step = dice.pick(steps)
    end = dice.node(walker.survey.targets(middle, step))
    if book.kind(step) in MEASURES:
        bound, clause = conditions.comparison(walker, step, float(walker.graph.magnitudes[end]))
        told = bound.text if book.kind(step) is Kind.DATE else clause.verb.reduced() or clause.whose
        if not told:
            raise DeadEnd
        return (Compare((step,), bound.comparator, bound.low, bound.high),), told
    name, roles = walker.name(end, step ^ 1).text, walker.wording((step,)).nouns
    if roles and style.chance(0.1 if by_name else 0.4):
        told = style.say("with role", role=style.favour(roles), x=name)
    else:
        is_office = bool(set(roles) & word_class("offices"))
        told = f"{'as' if is_office else style.say('mediator preposition')} {name}"
    return (Linked((step,), (end,)),), told


def _period(walker: Walker, middle: int, steps: list[int]) -> tuple[Query, str] | None:
    """Say "in 2011" of a mediator that has a start and an end."""
    book = walker.book

    def dated(among: list[int], marks: str) -> list[int]:
        dates = [step for step in among if book.kind(step) is Kind.DATE]
        return [
            s for s in dates if word_class(marks) & set(walker.graph.relations[s >> 1].label.lower().split())
        ]

    usual = walker.survey.type_steps(int(walker.graph.node_types[middle])) or steps
    starts, ends = dated(steps, "starts"), dated(usual, "ends")
    if not starts or not ends:
        return None
    as_number = walker.survey.profile(starts[0]).kind is Kind.NUMBER
    values = [
        walker.graph.magnitudes[node]
        for s in (starts[0], ends[0])
        for node in walker.survey.targets(middle, s)[:1]
    ]
    years = [date_parts(value, as_number)[0] for value in values]
    year = walker.dice.randint(min(years), max(years) if len(years) > 1 else years[0] + 3)
    span = year_span(year, year, as_number)
    moves = (
        Compare((starts[0],), Comparator.AT_MOST, *span),
        Compare((ends[0],), Comparator.BELOW, *span, negated=True),
    )
    return moves, walker.style.say("during", date=year)


def _skipping(
    walker: Walker, found: Found, node: int, hop: Hop, hops: int, kinds: Container[Kind]
) -> tuple[Found, int] | None:
    """Take two or three hops as one, where only one way leads to that type. Also gives the hops left."""
    path, end = hop
    taken = walker.dice.randint(2, hops)
    for index in range(2, taken + 1):
        allowed = [kind for kind in NAMED if kind in kinds] if index == hops else ENTITIES
        further, end = walker.hop(end, allowed, avoid=path[-1] ^ 1)
        path += further
    if len(path) > 4 or not walker.survey.is_obvious(node, path) or not is_inherited(walker, path[-1]):
        return None
    reached = walker.follow(found, node, path)
    needs_noun = reached.things.needs_noun or not walker.wording(path).nouns
    return reached.described(needs_noun=needs_noun and reached.things.kind is Kind.ENTITY), hops - taken


def is_inherited(walker: Walker, step: int) -> bool:
    """Whether people would ask this of a neighbour too: a product has its maker's country, not its phone."""
    kind = walker.book.kind(step)
    is_shared = walker.survey.profile(step ^ 1).many and walker.book.step_sort(step) == "place"
    return kind <= Kind.MEDIATOR or (kind is Kind.TEXT and is_shared)


def _sharing(walker: Walker, found: Found, node: int, hop: Hop) -> Found:
    """Other things with the same something."""
    style, wording = walker.style, walker.wording(hop.path)
    if walker.survey.kind(node) is not Kind.ENTITY or found.things.name is None:
        raise DeadEnd
    nouns = wording.nouns or walker.book.type_nouns(walker.survey.profile(hop.path[-1]).type)
    noun, name = style.favour(nouns), found.things.name.text
    if len(hop.path) > 1:
        raise DeadEnd
    back = reverse(hop.path)
    reached = walker.arrive(walker.run(found, *map(Follow, hop.path + back)), None, back[-1], True)
    if wording.verbs and (not wording.nouns or style.chance(0.4)):
        same = f"the same {style.pick((noun, noun, plural(noun)))} as {name}"
        clause = Clause(verb(style.favour(wording.verbs)).taking(same))
    elif style.chance(0.5):
        clause = Clause(having(f"the same {noun} as {name}"))
    else:
        shared = style.say("sharing", noun=noun, a_noun=indefinite(noun), nouns=plural(noun), x=name)
        clause = Clause(verb("shares").taking(shared))
    if wording.nouns and wording.inverse_verbs and style.chance(0.2):
        source = walker.grammar.phrase(walker.follow(found, node, hop.path).things)
        clause = walker.grammar.clause(Link(walker.wording(back), source))
        return reached.described(clauses=(clause,), adjectives="other", many=True)
    return reached.described(clauses=(clause,), adjectives="other" * style.chance(0.4), many=True)


def several(walker: Walker, narrowed: float) -> Found:
    """A set of more than one entity, to count, rank or filter; with a condition, by this chance."""
    hops = walker.dice.weighted({0: 4, 1: 5, 2: 1.8})
    found = _plural_chain(walker, hops) if hops else walker.members()
    if walker.dice.chance(narrowed):
        found = conditions.narrow(walker, found, may_name=bool(hops))
    return found.described(many=True)


def _plural_chain(walker: Walker, hops: int) -> Found:
    for _ in range(6):
        walker.named.clear()
        try:
            found = chain(walker, hops, ENTITIES)
        except DeadEnd:
            continue
        if len(found.nodes) > 1:
            return found
    raise DeadEnd
