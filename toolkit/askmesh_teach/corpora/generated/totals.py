"""Counts, sums and averages."""

from askmesh.backends.elements import Kind
from askmesh.backends.ids import among
from askmesh.backends.local.moves import Extreme, Follow, Measure, Query, Start, Total
from askmesh.english.nouns import plural
from askmesh_teach.corpora.generated import chains, conditions
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.comparisons import measure_path
from askmesh_teach.corpora.generated.description import Clause, Phrase
from askmesh_teach.corpora.generated.mediators import mediator_condition
from askmesh_teach.corpora.generated.verbs import BE, Verb, verb
from askmesh_teach.corpora.generated.walking import ENTITIES, NAMED, Found, Walker
from askmesh_teach.corpora.generated.wording import Wording
from askmesh_teach.corpora.generated.wordlists import word_class

COUNT = Total(Measure.COUNT)


def count(walker: Walker) -> tuple[str, Query]:
    chooser = walker.chooser
    form = chooser.weighted(
        {"set": 8, "hop": 2.5, "lacking": 0.8, "stranger": 0.4, "values": 0.7, "mediators": 0.9}
    )
    if form == "mediators":
        return _count_mediators(walker)
    if form == "lacking":
        found = _lacking(walker)
    elif form == "stranger":
        found = conditions.narrow(walker, chains.several(walker, narrowed=0), by_stranger=True)
    elif form == "values":
        found = chains.shared_values(walker)
    elif form == "hop":
        found = chains.chain(walker, chooser.pick((1, 1, 2)), NAMED)
        if not any(walker.survey.far_end(move.step).many for move in found.query if isinstance(move, Follow)):
            raise DeadEnd
    else:
        found = chains.several(walker, narrowed=0.42)
    return walker.grammar.count_question(found.things), (*found.query, COUNT)


def _lacking(walker: Walker) -> Found:
    """A hop that others of its type have, from an entity that lacks it."""
    node, step = walker.any_source(ENTITIES)
    if not walker.survey.far_end(step).many:
        raise DeadEnd
    path, _ = walker.hop(node, ENTITIES, step)
    peers = (walker.peer(node) for _ in range(8))
    start = walker.start(
        walker.chooser.pick([peer for peer in peers if step not in walker.graph.steps(peer)])
    )
    model = walker.follow(walker.run(None, Start((node,)))._replace(things=start.things), node, path)
    return walker.run(start, *model.query[1:])._replace(things=model.things)


def _mediators(walker: Walker) -> tuple[Found, int, Phrase, str]:
    """The mediators of an entity or a set; the step to them; their owner in words; and what narrows them."""
    chooser = walker.chooser
    owners = (
        chains.chain(walker, 1, ENTITIES)
        if chooser.chance(0.25)
        else walker.start(walker.any_source(ENTITIES)[0])
    )
    steps = walker.graph.steps(chooser.node(owners.nodes))
    step = chooser.pick([step for step in steps if walker.book.kind(step) is Kind.MEDIATOR])
    found, tail = walker.run(owners, Follow(step)), ""
    if chooser.chance(0.25):
        moves, tail = mediator_condition(walker, chooser.node(found.nodes), (step,), by_name=False)
        if any(isinstance(move, Extreme) for move in moves):
            raise DeadEnd
        found = walker.run(found, *moves)
    return found, step, walker.grammar.phrase(owners.things), tail


def _mediator_noun(walker: Walker, step: int) -> str:
    nouns = walker.book.type_nouns(walker.survey.far_end(step).type)
    return plural(walker.noun(nouns or walker.wording((step,)).nouns))


def _deeds(walker: Walker, found: Found, step: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Verbs for what the mediators' owner does through them, and for what is done to it."""
    exits = [
        s for s in walker.graph.steps(walker.chooser.node(found.nodes)) if walker.book.kind(s) is Kind.ENTITY
    ]
    wording = next((walker.book.through((step, s)) for s in exits if s != step ^ 1), Wording())
    return wording.verbs, wording.inverse_verbs


def _done_to(phrases: tuple[str, ...]) -> list[Verb]:
    """Past participles with no agent: "was borrowed"."""
    said = map(verb, phrases)
    passives = [each if each.forms is BE else each.passive() for each in said if each.past]
    return [each.bare() for each in passives if each and each.preposition]


def _count_mediators(walker: Walker) -> tuple[str, Query]:
    found, step, owner, tail = _mediators(walker)
    does, suffers = _deeds(walker, found, step)
    passives = _done_to(suffers + tuple(phrase for phrase in does if phrase.startswith("was ")))
    if passives and walker.style.chance(0.5):
        text = (
            f"{walker.style.say('how often')} {walker.grammar.inverted(walker.style.favour(passives), owner)}"
        )
    else:
        text = walker.style.say("count mediators", things=_mediator_noun(walker, step), x=owner.text)
    return f"{text} {tail}", (*found.query, COUNT)


def total(walker: Walker) -> tuple[str, Query]:
    chooser, style, tail = walker.chooser, walker.style, ""
    passives: list[Verb] = []
    if chooser.chance(0.35):
        found, step, whole, tail = _mediators(walker)
        passives = _done_to(sum(_deeds(walker, found, step), ()))
        if style.chance(0.3):
            text = style.say("all of", things=_mediator_noun(walker, step), x=whole.text)
            whole = Phrase(text, many=True)
    else:
        found = chains.several(walker, narrowed=0.22)
        whole = walker.grammar.phrase(found.things)
        if not whole.text.startswith(("the ", "our ")) and "'" not in whole.text and style.chance(0.4):
            whole = whole._replace(text=f"all {whole.text}")
    path, _ = measure_path(walker, chooser.node(found.nodes))
    if walker.book.kind(path[0]) is not Kind.NUMBER:
        raise DeadEnd
    wording = walker.wording(path)
    adds_up = wording.counted or not word_class("additive units").isdisjoint(wording.units)
    measure = Measure.SUM if chooser.chance(0.55 if adds_up else 0.2) else Measure.MEAN
    return f"{_ask_total(walker, wording, measure, whole, passives)} {tail}", (
        *found.query,
        Total(measure, path),
    )


def overall(walker: Walker) -> tuple[str, Query]:
    """A figure over a class that goes unsaid, since no other has that number: "what is the average price"."""
    chooser, survey, found = walker.chooser, walker.survey, walker.members()
    path, _ = measure_path(walker, chooser.node(found.nodes))
    owners = survey.some_holders(path[0])
    if walker.book.kind(path[0]) is not Kind.NUMBER or not among(owners, found.nodes).all():
        raise DeadEnd
    text, degree = ask_overall(walker, walker.wording(path))
    if degree in ("sum", "mean"):
        return text, (*found.query, Total(Measure[degree.upper()], path))
    return text, (*found.query, Extreme(path, degree == "highest"), Follow(path[0]))


def ask_overall(walker: Walker, wording: Wording) -> tuple[str, str]:
    style, degree = walker.style, walker.chooser.pick(("sum", "mean", "mean", "highest", "lowest"))
    return style.say("overall", degree=style.say(degree), noun=style.favour(wording.nouns)), degree


def _ask_total(
    walker: Walker, wording: Wording, measure: Measure, whole: Phrase, passives: list[Verb]
) -> str:
    style, name = walker.style, measure.name.lower()
    verbs = [said for said in map(verb, wording.verbs) if not said.rest or said.counts]
    in_all = style.say("in total" if measure is Measure.SUM else "on average")
    form = style.weighted(
        {
            "noun": 2 if wording.counted else 5,
            "counted": 4 * bool(wording.counted),
            "verb": 2 * bool(verbs),
            "done": 3 * bool(passives and wording.counted and measure is Measure.SUM),
        }
    )
    if form == "noun":
        noun = style.favour(wording.nouns)
        return style.say(f"{name} noun", total=style.say(name), noun=noun, nouns=plural(noun), x=whole.text)
    if form == "verb":
        said = style.favour(verbs)
        asking = f"how many {said.counts}" if said.rest else "how much"
        return walker.grammar.fronted(asking, Clause(said._replace(rest=""), whole, tail=in_all), True)
    things = style.favour(wording.counted)
    if form == "done":
        done = Clause(style.favour(passives), tail=in_all * style.chance(0.7))
        return walker.grammar.fronted(f"how many {things} of {whole.text}", done, True)
    return style.say(f"{name} counted", things=things, do="do" if whole.many else "does", x=whole.text)
