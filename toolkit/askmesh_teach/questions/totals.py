"""Counts, sums and averages."""

from askmesh.graph.query import Follow, Measure, Query, Start, Total
from askmesh.graph.snapshot import Kind
from askmesh_teach.questions import chains, conditions
from askmesh_teach.questions.dice import DeadEnd
from askmesh_teach.questions.english import plural
from askmesh_teach.questions.verbs import verb
from askmesh_teach.questions.walking import NAMED, Found, Walker

COUNT = Total(Measure.COUNT)


def count(walker: Walker) -> tuple[str, Query]:
    form = walker.dice.weighted({"set": 8, "hop": 2.5, "none": 0.6, "mediators": 0.5})
    if form == "mediators":
        found, things, tail = _mediators(walker)
        return walker.style.say("count mediators", things=things, x=tail), (*found.query, COUNT)
    if form == "none":
        found = _nothing(walker)
    elif form == "hop":
        found = chains.chain(walker, walker.dice.pick((1, 1, 2)), NAMED)
        steps = [move.step for move in found.query if isinstance(move, Follow)]
        if not any(walker.survey.profile(step).many for step in steps):
            raise DeadEnd
    else:
        found = chains.several(walker, narrowed=0.42)
    return walker.grammar.count_question(found.described(many=True).things), (*found.query, COUNT)


def _nothing(walker: Walker) -> Found:
    """A hop that others of its type have, from an entity that lacks it."""
    node, step = walker.any_source(chains.ENTITIES)
    node_type = int(walker.graph.node_types[node])
    if node_type < 0 or not walker.survey.profile(step).many:
        raise DeadEnd
    path, _ = walker.hop(node, chains.ENTITIES, step)
    peers = (walker.dice.node(walker.graph.members(node_type)) for _ in range(8))
    lacking = walker.dice.pick([peer for peer in peers if step not in walker.survey.steps(peer)])
    start = walker.start(lacking)
    model = walker.follow(walker.run(None, Start((node,)))._replace(things=start.things), node, path)
    return walker.run(start, *model.query[1:])._replace(things=model.things)


def _mediators(walker: Walker) -> tuple[Found, str, str]:
    """The mediators of one entity, a plural noun for them, and the entity in words."""
    node, _ = walker.any_source(chains.ENTITIES)
    step = walker.dice.pick([s for s in walker.survey.steps(node) if walker.book.kind(s) is Kind.MEDIATOR])
    start = walker.start(node)
    nouns = walker.book.type_nouns(walker.survey.profile(step).type) or walker.wording((step,)).nouns
    things = plural(walker.style.favour(nouns))
    return walker.run(start, Follow(step)), things, walker.grammar.phrase(start.things).text


def total(walker: Walker) -> tuple[str, Query]:
    dice, style = walker.dice, walker.style
    if dice.chance(0.25):
        found, things, owner = _mediators(walker)
        whole = style.pick((owner, owner, f"all {things} of {owner}", f"{owner} across all {things}"))
    else:
        found = chains.several(walker, narrowed=0.2)
        whole = walker.grammar.phrase(found.things).text
        if not whole.startswith("the") and "'" not in whole and style.chance(0.4):
            whole = f"all {whole}"
    path, _ = conditions.measure_path(walker, dice.node(found.nodes))
    if walker.book.kind(path[0]) is not Kind.NUMBER:
        raise DeadEnd
    wording, measure = walker.wording(path), dice.pick((Measure.SUM, Measure.MEAN))
    name = measure.name.lower()
    verbs = [said for said in map(verb, wording.verbs) if not said.rest]
    form = style.weighted({"noun": 5, "counted": 4 * bool(wording.counted), "verb": 1.5 * bool(verbs)})
    if form == "counted":
        text = style.say(f"{name} counted", things=style.favour(wording.counted), x=whole)
    elif form == "verb":
        text = style.say(f"{name} verb", do=style.favour(verbs).forms.base, x=whole)
    else:
        noun = style.favour(wording.nouns)
        text = style.say(f"{name} noun", total=style.say(name), noun=noun, nouns=plural(noun), x=whole)
    return text, (*found.query, Total(measure, path))
