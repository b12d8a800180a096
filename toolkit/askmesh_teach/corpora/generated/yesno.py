"""Yes/no questions, which walk from the first-named entity and test at the end."""

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Compare, Exists, Follow, Linked, Members, Query
from askmesh.english.nouns import indefinite, plural
from askmesh_teach.corpora.generated import chains, conditions
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.comparisons import comparison, measure_path
from askmesh_teach.corpora.generated.description import Clause, Link, Phrase
from askmesh_teach.corpora.generated.sharing import same
from askmesh_teach.corpora.generated.verbs import being
from askmesh_teach.corpora.generated.walking import ENTITIES, NAMED, Found, Walker


def yes_no(walker: Walker) -> tuple[str, Query]:
    chooser = walker.chooser
    if chooser.chance(0.07):
        return _there_are(walker)
    form = chooser.weighted(
        {_tie: 7, _measure: 1.6, _property: 2.2, _membership: 0.4, _any: 0.7, _alike: 0.5}
    )
    if form not in (_any, _alike) and chooser.chance(0.15):
        subject = chains.chain(walker, 1, ENTITIES).described(many=False)
        if len(subject.nodes) > 1:
            raise DeadEnd
    else:
        subject = walker.start(walker.any_source(ENTITIES)[0])
    text, moves = form(walker, subject, int(subject.nodes[0]))
    return text, (*subject.query, *moves, Exists())


def _ask(walker: Walker, subject: Found, clause: Clause) -> str:
    grammar, style = walker.grammar, walker.style
    phrase = grammar.phrase(subject.things)
    if clause.negated:
        raise DeadEnd
    if style.chance(0.08):
        return style.say("confirm", fact=f"{phrase.text} {grammar.predicate(clause, False)}")
    return f"{grammar.inverted(clause.verb, phrase)} {clause.tail}"


def _peer_value(walker: Walker, step: int) -> int:
    """What the step leads to from some other node."""
    other = walker.any_holder(step)
    return walker.chooser.node(walker.graph.ends(other, step))


def _tie(walker: Walker, subject: Found, node: int) -> tuple[str, Query]:
    chooser, style = walker.chooser, walker.style
    path, end = walker.hop(node, NAMED, avoid=subject.way_back)
    if walker.graph.kind(end) is Kind.ENTITY and chooser.chance(0.25):
        further = walker.hop(end, NAMED, avoid=path[-1] ^ 1)
        if walker.goes_unsaid(node, path + further.path):
            path, end = path + further.path, further.end
    if chooser.chance(0.55):
        end = _peer_value(walker, path[-1])
    if end in dict(walker.named) or not walker.is_askable(end, path[-1] ^ 1):
        raise DeadEnd
    name, wording = walker.name(end, path[-1] ^ 1), walker.wording(path)
    moves: Query = (*map(Follow, path), Linked((), (end,)))
    if wording.nouns and style.chance(0.15):
        owner = walker.grammar.phrase(subject.things)
        section = "is role" if owner.short else "is role of"
        return style.say(section, role=style.favour(wording.nouns), a=owner.text, b=name.text), moves
    if wording.inverse_nouns and style.chance(0.3):
        role = style.favour(wording.inverse_nouns)
        said = being(style.say("role of", role=role, a_role=indefinite(role), x=name.text))
        return _ask(walker, subject, Clause(said)), moves
    link = Link(wording.flipped(), name, loose=walker.survey.is_obvious(node, path))
    return _ask(walker, subject, walker.grammar.clause(link, subject.things.sort, as_subject=True)), moves


def _alike(walker: Walker, subject: Found, node: int) -> tuple[str, Query]:
    """Ask whether two things have something in common."""
    chooser, survey = walker.chooser, walker.survey
    path, end = walker.hop(node, NAMED)
    if len(path) > 1 or not survey.far_end(path[0] ^ 1).many:
        raise DeadEnd
    other = (
        chooser.node(walker.graph.ends(end, path[0] ^ 1))
        if chooser.chance(0.45)
        else _peer_value(walker, path[0] ^ 1)
    )
    if other == node:
        raise DeadEnd
    (said, noun), name = same(walker, path), walker.name(other).text
    moves = (Follow(path[0]), Follow(path[0] ^ 1), Linked((), (other,)))
    if walker.style.chance(0.4):
        return _ask(walker, subject, Clause(said.taking(f"the same {noun} as {name}"))), moves
    both = Phrase(f"{walker.grammar.phrase(subject.things).text} and {name}", many=True)
    return walker.grammar.inverted(said.taking(f"the same {noun}"), both), moves


def _there_are(walker: Walker) -> tuple[str, Query]:
    found = chains.several(walker, narrowed=0)
    if walker.chooser.chance(0.8) or len(found.query) < 2:
        found = conditions.narrow(walker, found, by_stranger=walker.chooser.chance(0.7))
    return walker.style.say("there are", things=walker.grammar.nominal(found.things)[0]), (
        *found.query,
        Exists(),
    )


def _measure(walker: Walker, subject: Found, node: int) -> tuple[str, Query]:
    path, value = measure_path(walker, node)
    if walker.chooser.chance(0.75):
        value = walker.graph.value(_peer_value(walker, path[0]))
    bound, clause = comparison(walker, path[0], value)
    moves = (Compare(path, bound.comparator, bound.low, bound.high),)
    if clause.whose and walker.style.chance(0.6):
        noun = walker.style.favour(walker.wording(path).nouns)
        return f"is the {noun} of {walker.grammar.phrase(subject.things).text} {bound.text}", moves
    return _ask(walker, subject, clause), moves


def _property(walker: Walker, subject: Found, node: int) -> tuple[str, Query]:
    has_flag = any(walker.book.kind(step) is Kind.BOOLEAN for step in walker.graph.steps(node))
    weights = {conditions.flagged: 6 * has_flag, conditions.rivalled: 3, conditions.counted: 1}
    condition = walker.chooser.weighted(weights)(walker, subject, node)
    return _ask(walker, subject, condition.clause), condition.moves


def _membership(walker: Walker, subject: Found, node: int) -> tuple[str, Query]:
    other = node if walker.chooser.chance(0.45) else walker.any_source(ENTITIES)[0]
    node_type = walker.chooser.pick(walker.survey.supertypes(walker.graph.type_of(other)))
    if not walker.graph.types[node_type].label or (subject.things.name and not subject.things.name.is_name):
        raise DeadEnd
    noun = walker.style.favour(walker.book.type_nouns(node_type))
    return _ask(walker, subject, Clause(being(indefinite(noun)))), (Members(node_type),)


def _any(walker: Walker, subject: Found, node: int) -> tuple[str, Query]:
    """Ask whether it has any of what others of its type have."""
    peer = walker.peer(node)
    path, _ = walker.hop(peer, ENTITIES)
    if path[0] in walker.graph.steps(node) and walker.chooser.chance(0.6):
        raise DeadEnd
    said, noun = conditions.possession(walker, peer, path)
    amount = walker.style.say("any", a_noun=indefinite(noun), nouns=plural(noun))
    return _ask(walker, subject, Clause(said.taking(amount))), tuple(map(Follow, path))
