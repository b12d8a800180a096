"""Sets reached in hops from a named entity or value, or from a whole class."""

from collections.abc import Container

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Extreme, Linked
from askmesh_teach.corpora.generated import conditions
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.mediators import mediator_condition
from askmesh_teach.corpora.generated.sharing import sharing
from askmesh_teach.corpora.generated.walking import ANYTHING, ENTITIES, MEASURES, NAMED, Found, Hop, Walker


def chain(walker: Walker, hops: int, kinds: Container[Kind] = ANYTHING) -> Found:
    """Walk so many hops, to end on nodes of one of these kinds."""
    chooser = walker.chooser
    node, first = walker.any_source()
    found = walker.start(node, first)
    can_share = hops > 2 or (hops == 2 and Kind.ENTITY in kinds)
    if can_share and chooser.chance(0.2 if hops == 2 else 0.4):
        found, hops = sharing(walker, found, node, walker.hop(node, NAMED, first).path), hops - 2
    else:
        hop = walker.hop(node, kinds if hops == 1 else ENTITIES, first)
        skipped = (
            _skipping(walker, found, node, hop, hops, kinds) if hops > 1 and chooser.chance(0.6) else None
        )
        found, hops = skipped or (_take(walker, found, node, hop), hops - 1)
    for left in reversed(range(hops)):
        found = onward(walker, found, ENTITIES if left else kinds)
    return found


def onward(walker: Walker, found: Found, kinds: Container[Kind] = ANYTHING) -> Found:
    """Take one more hop, or two said as one."""
    chooser, back = walker.chooser, found.way_back
    node = chooser.node(found.nodes)
    # Going back is only worth asking when it finds more than where the walk came from.
    turns_back = back >= 0 and walker.survey.far_end(back).many and chooser.chance(0.5)
    hop = walker.hop(node, kinds, avoid=-1 if turns_back else back)
    if any(isinstance(move, Linked) and move.path == hop.path for move in found.query):
        raise DeadEnd  # The question would give its own answer away.
    is_private = (
        not walker.survey.far_end(hop.path[-1] ^ 1).many and walker.book.kind(hop.path[-1]) is Kind.TEXT
    )
    is_listing = len(found.nodes) > 5 and (is_private or walker.book.kind(hop.path[-1]) in MEASURES)
    is_detail = len(hop.path) > 1 and walker.book.kind(hop.path[-1]) is not Kind.ENTITY
    if (is_listing or is_detail) and chooser.chance(0.75 if is_detail or is_private else 0.4):
        raise DeadEnd
    return _take(walker, found, node, hop)


def _take(walker: Walker, found: Found, node: int, hop: Hop) -> Found:
    is_detail = walker.book.kind(hop.path[-1]) is not Kind.ENTITY
    if len(hop.path) == 1 or not walker.chooser.chance(0.85 if is_detail else 0.35):
        return walker.follow(found, node, hop.path)
    middle = walker.chooser.node(walker.graph.ends(node, hop.path[0]))
    moves, tail = mediator_condition(walker, middle, hop.path, is_detail)
    match moves:
        case (Extreme(path=(step,), highest=highest),) if walker.book.kind(step) is Kind.DATE:
            degree = walker.style.say("latest hop" if highest else "first hop")
            return walker.follow(found, node, hop.path, moves).described(superlative=degree, many=False)
    return walker.follow(found, node, hop.path, moves, tail)


def _skipping(
    walker: Walker, found: Found, node: int, hop: Hop, hops: int, kinds: Container[Kind]
) -> tuple[Found, int] | None:
    """Take two or three hops as one, where only one way leads to that type. Also gives the hops left."""
    path, end = hop
    taken = walker.chooser.randint(2, hops)
    for index in range(2, taken + 1):
        allowed = [kind for kind in NAMED if kind in kinds] if index == hops else ENTITIES
        further, end = walker.hop(end, allowed, avoid=path[-1] ^ 1)
        path += further
    if not walker.goes_unsaid(node, path):
        return None
    reached = walker.follow(found, node, path)
    nearer = {walker.book.step_sort(step) for step in walker.graph.steps(node)}
    reached = reached.described(names_answer=reached.things.sort in nearer)
    needs_noun = reached.things.needs_noun or not walker.wording(path).nouns
    return reached.described(needs_noun=needs_noun and reached.things.kind is Kind.ENTITY), hops - taken


def several(walker: Walker, narrowed: float) -> Found:
    """A set of more than one entity, to count, rank or filter; with a condition, by this chance."""
    hops = walker.chooser.weighted({0: 4, 1: 5, 2: 1.6})
    found = _plural_chain(walker, hops) if hops else walker.members()
    if walker.chooser.chance(narrowed):
        found = conditions.narrow(walker, found)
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


def shared_values(walker: Walker) -> Found:
    """The values that a class or a set has in common, such as the countries of all shops."""
    found = walker.members() if walker.chooser.chance(0.8) else _plural_chain(walker, 1)
    node, survey = walker.chooser.node(found.nodes), walker.survey
    steps = [
        s for s in walker.graph.steps(node) if walker.book.kind(s) is Kind.TEXT and survey.far_end(s ^ 1).many
    ]
    return walker.follow(found.described(many=True), node, (walker.chooser.pick(steps),)).described(many=True)
