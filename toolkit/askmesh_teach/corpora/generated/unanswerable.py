"""Questions that the graph cannot answer, because it lacks the property or the whole subject."""

from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.survey import LARGE_SCHEMA
from askmesh.english.nouns import singular
from askmesh_teach.corpora.generated import chains, comparisons, extremes, lexicon, totals
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.description import Clause, Description, Link, Phrase, placeholder
from askmesh_teach.corpora.generated.quantities import date_bound, number_bound
from askmesh_teach.corpora.generated.verbs import verb
from askmesh_teach.corpora.generated.walking import ENTITIES, MEASURES, Found, Walker
from askmesh_teach.corpora.generated.wording import Wording
from askmesh_teach.corpora.generated.wordlists import content_words, listed, word_class


def missing_property(walker: Walker) -> tuple[str, None]:
    chooser = walker.chooser
    form = chooser.weighted({"named": 7, "reached": 1.5, "set": 1.3})
    if form == "set":
        found = chains.several(walker, narrowed=0)
        return _rank_or_filter(
            walker, found, *_foreign(walker, chooser.node(found.nodes), MEASURES)[:2]
        ), None
    found = (
        chains.chain(walker, 1, ENTITIES)
        if form == "reached"
        else walker.start(walker.any_source(ENTITIES)[0])
    )
    wording, kind, noun = _foreign(walker, chooser.node(found.nodes), tuple(Kind))
    return _ask(walker, walker.grammar.phrase(found.things), wording, kind, noun), None


def missing_condition(walker: Walker) -> tuple[str, None]:
    """Things narrowed by a quality that the graph does not record, such as "cancelled" flights."""
    chooser = walker.chooser
    found = chains.several(walker, narrowed=0)
    wording = _foreign(walker, chooser.node(found.nodes), (Kind.BOOLEAN,))[0]
    if wording.high and chooser.chance(0.5):
        things = found.described(adjectives=chooser.favour(wording.high), needs_noun=True).things
    else:
        clause = Clause(verb(chooser.favour(wording.verbs)))
        things = found.described(clauses=(*found.things.clauses, clause)).things
    ask = walker.grammar.count_question if chooser.chance(0.5) else walker.grammar.question
    return ask(things), None


def missing_figure(walker: Walker) -> tuple[str, None]:
    """With no class named, the number must be foreign to them all."""
    wording = _foreign(walker, walker.chooser.node(walker.members().nodes), (Kind.NUMBER,))[0]
    if _touches_a_relation(walker, " ".join(wording.nouns)):
        raise DeadEnd
    return totals.ask_overall(walker, wording)[0], None


def _ask(walker: Walker, source: Phrase, wording: Wording, kind: Kind, noun: str) -> str:
    grammar = walker.grammar
    if kind is Kind.BOOLEAN:
        return grammar.inverted(verb(walker.chooser.favour(wording.verbs)), source)
    head = (*wording.nouns, noun)[0]
    wording = wording.without({idiom for idiom in wording.idioms if "@" in idiom})
    things = Description(head, sort=lexicon.sort_of(noun or head), kind=kind, link=Link(wording, source))
    is_count = kind is Kind.ENTITY and bool(noun) and walker.chooser.chance(0.15)
    return grammar.count_question(things) if is_count else grammar.question(things)


def _rank_or_filter(walker: Walker, found: Found, wording: Wording, kind: Kind) -> str:
    chooser, clauses = walker.chooser, found.things.clauses
    if chooser.chance(0.6):
        adjective, clause = extremes.by_value(walker, wording, kind is Kind.DATE, chooser.chance(0.6), "")
        ranked = found.described(
            superlative=adjective, clauses=clauses if adjective else (*clauses, clause), many=False
        )
        return extremes.ask_ranked(walker, ranked.things)
    if kind is Kind.DATE:
        clause = comparisons.date_clause(
            walker, wording, date_bound(chooser.randrange(1950, 2025), True, chooser)
        )
    else:
        clause = comparisons.number_clause(
            walker, wording, number_bound(chooser.randrange(2, 500), chooser, wording.units)
        )
    return walker.grammar.question(found.described(clauses=(*clauses, clause)).things)


def _words_around(walker: Walker, node: int) -> frozenset[str]:
    """The words for all that could be asked of a node's type, neighbours' unsaid hops included."""
    book, survey = walker.book, walker.survey
    steps = list(dict.fromkeys(walker.graph.steps(node) + survey.type_steps(walker.graph.type_of(node))[:30]))
    is_small = max(len(walker.graph.relations), len(walker.graph.types)) <= LARGE_SCHEMA
    for step in steps[:15] if is_small else ():
        if book.kind(step) <= Kind.MEDIATOR and survey.far_end(step).type != NO_TYPE:
            beyond = survey.type_steps(survey.far_end(step).type)
            steps += [s for s in beyond if book.kind(step) is Kind.MEDIATOR or walker.is_inherited(s)]
    # Any class of the graph may be a vague link away.
    classes = (book.type_nouns(each) for each in range(len(walker.graph.types))) if is_small else ()
    return frozenset().union(*map(walker.vocabulary, set(steps)), *classes)


def _candidate(walker: Walker, noun: str) -> tuple[Wording, Kind, str] | None:
    """Some property, from elsewhere in the graph or from the lexicon, likelier if it suits this noun."""
    chooser = walker.chooser
    origin = chooser.weighted({"graph": 1.2, "oddity": 0.5, "lexicon": 6})
    if origin == "graph":
        step = walker.any_step() & ~1
        return walker.wording((step,)), walker.book.kind(step), ""
    if origin == "oddity":
        return Wording(nouns=(chooser.pick(listed("english", "odd properties")),)), Kind.TEXT, ""
    concept = chooser.pick(lexicon.concepts())
    suits = lexicon.fit(concept.subject, noun)
    if chooser.chance(1 if suits > 0 else 0.3 if not concept.subject else 0.04):
        return concept.wording, concept.kind, concept.object
    return None


def _foreign(walker: Walker, node: int, kinds: tuple[Kind, ...]) -> tuple[Wording, Kind, str]:
    """A property that nothing about this node could be taken for, with its kind and a noun for its values."""
    known, common = _words_around(walker, node), word_class("common property words")
    noun = walker.book.type_noun(walker.graph.type_of(node))

    def telling(phrase: str) -> set[str]:
        return {singular(word) for word in content_words(phrase)} - common

    for _ in range(30):
        candidate = _candidate(walker, noun)
        if not candidate or candidate[1] not in kinds or candidate[1] is Kind.MEDIATOR:
            continue
        wording = candidate[0]
        if "old" in known and "old" in wording.low + wording.high:
            continue  # A thing has one age, whether it is counted from its launch, its making or its birth.
        if known.isdisjoint(telling(" ".join(wording.nouns + wording.counted + wording.verbs[:1]))):
            # "Date of death" is foreign beside a date of birth, though "when" and "how old" are not.
            phrases = (phrase for field in wording[:-1] for phrase in field)
            unclear = {phrase for phrase in phrases if not telling(phrase) or telling(phrase) & known}
            return wording.without(unclear), candidate[1], candidate[2]
    raise DeadEnd


def _touches_a_relation(walker: Walker, text: str) -> bool:
    words = {singular(word) for word in content_words(text.lower())}
    return any(words & set(relation.label.split()) for relation in walker.graph.relations[:LARGE_SCHEMA])


def off_topic(walker: Walker) -> tuple[str, None]:
    """Small talk, general knowledge, or any question about a name that the graph lacks."""
    chooser = walker.chooser
    if chooser.chance(0.5):
        text = chooser.say("off topic")
        if _touches_a_relation(walker, text):
            raise DeadEnd
        return text, None
    concept = chooser.pick(lexicon.concepts())
    sort = lexicon.sort_of(concept.subject)
    walker.named.append((walker.any_source(ENTITIES)[0], sort))
    return _ask(
        walker, Phrase(placeholder(0), sort, short=True), concept.wording, concept.kind, concept.object
    ), None
