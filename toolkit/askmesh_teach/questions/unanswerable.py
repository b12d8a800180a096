"""Questions that the graph cannot answer, because it lacks the property or the whole subject."""

from askmesh.graph.snapshot import NO_TYPE, Kind
from askmesh_teach.questions import chains, conditions, extremes, lexicon
from askmesh_teach.questions.dice import DeadEnd
from askmesh_teach.questions.english import content_words, singular
from askmesh_teach.questions.grammar import Clause, Description, Link, Phrase
from askmesh_teach.questions.quantities import number_bound
from askmesh_teach.questions.verbs import verb
from askmesh_teach.questions.walking import FIRST_SLOT, MEASURES, Found, Walker
from askmesh_teach.questions.wording import Wording


def missing_property(walker: Walker) -> tuple[str, None]:
    dice, grammar = walker.dice, walker.grammar
    form = dice.weighted({"named": 7, "reached": 2, "set": 1.3})
    if form == "set":
        found = chains.several(walker, narrowed=0)
    elif form == "reached":
        found = chains.chain(walker, 1, chains.ENTITIES)
    else:
        found = walker.start(walker.any_source(chains.ENTITIES)[0])
    wording, kind, noun = _foreign(walker, dice.node(found.nodes), MEASURES if form == "set" else tuple(Kind))
    if form == "set":
        return _rank_or_filter(walker, found, wording, kind), None
    source = grammar.phrase(found.things)
    if kind is Kind.BOOLEAN:
        return grammar.inverted(verb(dice.favour(wording.verbs)), source), None
    things = Description(noun, sort=lexicon.sort_of(noun), kind=kind, link=Link(wording, source))
    if kind is Kind.ENTITY and dice.chance(0.12):
        return grammar.count_question(Description(**vars(things) | {"many": True})), None
    return grammar.question(things), None


def _rank_or_filter(walker: Walker, found: Found, wording: Wording, kind: Kind) -> str:
    dice, things = walker.dice, found.things
    clause: Clause
    if kind is Kind.NUMBER and dice.chance(0.4):
        bound = number_bound(dice.randrange(2, 500), dice, wording.units)
        clause = conditions.number_clause(walker, wording, bound)
        return walker.grammar.question(found.described(clauses=(*things.clauses, clause)).things)
    adjective, clause = extremes.by_value(walker, wording, kind is Kind.DATE, dice.chance(0.6), "")
    clauses = things.clauses if adjective else (*things.clauses, clause)
    return extremes.ask_ranked(
        walker, found.described(superlative=adjective, clauses=clauses, many=False).things
    )


def _foreign(walker: Walker, node: int, kinds: tuple[Kind, ...]) -> tuple[Wording, Kind, str]:
    """A property that nothing about this node could be taken for, with its kind and a noun for its values."""
    dice, book, survey = walker.dice, walker.book, walker.survey
    node_type = int(walker.graph.node_types[node])
    steps = list(dict.fromkeys(survey.steps(node) + survey.type_steps(node_type)[:40]))
    for step in steps[:20]:
        if book.kind(step) <= Kind.MEDIATOR and survey.profile(step).type != NO_TYPE:
            beyond = survey.type_steps(survey.profile(step).type)[:15]
            steps += [s for s in beyond if book.kind(step) is Kind.MEDIATOR or chains.is_inherited(walker, s)]
    known = frozenset().union(*map(walker.vocabulary, set(steps)))
    for _ in range(12):
        if dice.chance(0.3):
            step = walker.any_step() & ~1
            wording, kind, noun = walker.wording((step,)), book.kind(step), ""
            if kind is Kind.MEDIATOR:
                continue
        else:
            concept = dice.pick(lexicon.concepts())
            wording, kind, noun = concept.wording.with_passives(), concept.kind, concept.object
            suits = lexicon.fit(concept.subject, book.type_noun(node_type))
            is_link = any(noun.endswith(" link") for noun in wording.nouns)
            if is_link or not dice.chance(1 if suits > 0 else 0.5 if not concept.subject else 0.08):
                continue
        words = {singular(word) for word in wording.words()}
        if kind in kinds and not words & known:
            vague = {phrase for phrase in wording.verbs + wording.inverse_verbs if not content_words(phrase)}
            return wording.without(vague), kind, (*wording.nouns, noun)[0]
    raise DeadEnd


def off_topic(walker: Walker) -> tuple[str, None]:
    """Small talk, general knowledge, or a question about something of another world altogether."""
    dice = walker.dice
    if dice.chance(0.6):
        text = dice.say("off topic")
        vocabulary = {singular(word) for word in content_words(text.lower())}
        if any(vocabulary & set(relation.label.split()) for relation in walker.graph.relations[:400]):
            raise DeadEnd
        return text, None
    concept = dice.pick(lexicon.concepts())
    if concept.kind is Kind.BOOLEAN or any(noun.endswith(" link") for noun in concept.wording.nouns):
        raise DeadEnd
    node, _ = walker.any_source(chains.ENTITIES)
    walker.named.append((node, lexicon.sort_of(concept.subject)))
    link = Link(concept.wording, Phrase(chr(FIRST_SLOT), short=True, name=True))
    noun = (*concept.wording.nouns, concept.object)[0]
    things = Description(noun, sort=lexicon.sort_of(concept.object), kind=concept.kind, link=link)
    return walker.grammar.question(things), None
