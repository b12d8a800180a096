"""Superlatives: by a value, a date, a count or a sum."""

from dataclasses import replace

from askmesh.graph.query import Extreme, Follow, Measure, Path, Query, Start
from askmesh.graph.snapshot import Kind
from askmesh_teach.questions import chains, conditions
from askmesh_teach.questions.dice import DeadEnd
from askmesh_teach.questions.english import graded, plural
from askmesh_teach.questions.grammar import Clause, Description
from askmesh_teach.questions.quantities import number_text
from askmesh_teach.questions.verbs import being, having, verb
from askmesh_teach.questions.walking import Found, Walker
from askmesh_teach.questions.wording import Wording
from askmesh_teach.questions.wordlists import listed


def superlative(walker: Walker) -> tuple[str, Query]:
    dice = walker.dice
    if dice.chance(0.08):
        return _either(walker)
    found = chains.several(walker, narrowed=0.12)
    if len(found.nodes) < 2:
        raise DeadEnd
    if dice.chance(0.09):
        return _extreme_value(walker, found)
    ranked = rank(walker, found)
    if dice.chance(0.2) and not ranked.things.many:
        ranked = chains.onward(walker, ranked)
        return walker.grammar.question(ranked.things), ranked.query
    return ask_ranked(walker, ranked.things), ranked.query


def ask_ranked(walker: Walker, things: Description) -> str:
    style, grammar = walker.style, walker.grammar
    if things.superlative and not things.many and style.chance(0.35):
        rest = grammar.nominal(replace(things, superlative=""), may_own=False)[0]
        every = grammar.phrase(replace(things, superlative="", many=True)).text
        return style.say("which is most", things=rest, all=every, most=things.superlative)
    if not things.superlative and not things.many:
        if (
            things.sort in ("person", "group")
            and not things.link
            and len(things.clauses) == 1
            and style.chance(0.2)
        ):
            return grammar.fronted("who", things.clauses[0], False)
        if style.chance(0.6):
            others = replace(things, clauses=things.clauses[:-1])
            if style.chance(0.2) and things.link:
                every = grammar.phrase(replace(others, many=True)).text
                return style.say("among", all=every, does=grammar.predicate(things.clauses[-1], False))
            nominal = grammar.nominal(others, may_own=False)[0]
            return grammar.fronted(f"{style.say('which')} {nominal}", things.clauses[-1], False)
    return grammar.request(things)


def rank(walker: Walker, found: Found) -> Found:
    dice = walker.dice
    witness, highest = dice.node(found.nodes), dice.chance(0.65)
    place = dice.weighted({1: 20, 2: 1.3, 3: 0.5, 4: 0.1, 5: 0.1})
    places = dice.pick((2, 3, 3, 3, 5, 5, 10)) if place == 1 and dice.chance(0.08) else 1
    if max(place, places) >= len(found.nodes):
        place = places = 1
    nth = listed("english", "ordinals")[place] if place > 1 else ""
    has_measure = any(walker.book.kind(s) in (Kind.NUMBER, Kind.DATE) for s in walker.survey.steps(witness))
    measure = dice.weighted(
        {Measure.VALUE: 6 * has_measure, Measure.COUNT: 3, Measure.SUM: 0.6, Measure.MEAN: 0.2}
    )
    if measure is Measure.VALUE:
        path, _ = conditions.measure_path(walker, witness)
        highest = dice.chance(0.55)
        is_date = walker.book.kind(path[0]) is Kind.DATE
        adjective, clause = by_value(walker, walker.wording(path), is_date, highest, nth)
    elif measure is Measure.COUNT:
        highest = dice.chance(0.85)
        path, said, noun = conditions.tally(walker, witness, conditions.way_back(found))
        most = walker.style.say("most" if highest else "fewest", nth=nth)
        adjective, clause = "", Clause(said.taking(f"{most} {plural(noun)}"))
    else:
        path, clause = _by_total(walker, witness, measure, highest, nth)
        adjective = ""
    ranked = walker.run(found, Extreme(path, highest, measure, place, places))
    if not len(ranked.nodes):
        raise DeadEnd
    count = walker.style.say("top", n=number_text(places, walker.style)) if places > 1 else ""
    if adjective:
        return ranked.described(superlative=f"{count} {adjective}".strip(), many=places > 1)
    adjectives = f"{count} {found.things.adjectives}".strip()
    return ranked.described(clauses=(*found.things.clauses, clause), many=places > 1, adjectives=adjectives)


def by_value(walker: Walker, wording: Wording, is_date: bool, highest: bool, nth: str) -> tuple[str, Clause]:
    """A superlative adjective, or if that is '', a clause."""
    style = walker.style
    adjectives = wording.high if highest else wording.low
    verbs = [phrase for phrase in wording.verbs if "_" not in phrase]
    form = style.weighted(
        {
            "adjective": 6 * bool(adjectives),
            "noun": (1.2 if is_date else 3.5) * bool(wording.nouns),
            "verb": (4 if is_date else 1.5) * bool(verbs),
            "counted": 5 * bool(wording.counted),
        }
    )
    if form == "adjective":
        best = graded(style.favour(adjectives))[1]
        if best in ("earliest", "latest") and style.chance(0.4):
            best = "last" if highest else "" if nth else "first"
        return f"{nth} {best}".strip(), Clause(being(f"the {nth} {best}"))
    if form == "noun":
        return "", Clause(
            having(f"the {nth} {_degree(walker, is_date, highest)} {style.favour(wording.nouns)}")
        )
    if form == "counted":
        return "", Clause(
            having(f"{style.say('most' if highest else 'fewest', nth=nth)} {style.favour(wording.counted)}")
        )
    said = verb(style.favour(verbs))
    if is_date:
        return "", Clause(
            said.bare().taking(
                f"{nth} {style.say('last' if highest else 'first') if highest or not nth else ''}"
            )
        )
    return "", Clause(said.taking(f"the {nth} {'most' if highest else 'least'}"))


def _degree(walker: Walker, is_date: bool, highest: bool) -> str:
    return walker.style.say((("lowest", "highest"), ("earliest", "latest"))[is_date][highest])


def _by_total(walker: Walker, witness: int, measure: Measure, highest: bool, nth: str) -> tuple[Path, Clause]:
    survey, style = walker.survey, walker.style
    first = walker.dice.pick([step for step in survey.steps(witness) if survey.profile(step).many])
    (second,), _ = conditions.measure_path(walker, walker.dice.node(survey.targets(witness, first)))
    wording = walker.wording((second,))
    if walker.book.kind(second) is not Kind.NUMBER:
        raise DeadEnd
    if wording.counted and measure is Measure.SUM and style.chance(0.6):
        most = style.say("most" if highest else "fewest", nth=nth)
        return (first, second), Clause(
            having(f"{most} {style.favour(wording.counted)} {style.say('in total')}")
        )
    parts = walker.book.type_nouns(survey.profile(first).type)
    amount = f"{style.say(measure.name.lower())} {style.favour(wording.nouns)}"
    if parts and walker.book.kind(first) is Kind.ENTITY and style.chance(0.5):
        amount += f" {style.pick(('of', 'across', 'over'))} {style.pick(('its', 'their', 'all'))} {plural(parts[0])}"
    return (first, second), Clause(having(f"the {nth} {_degree(walker, False, highest)} {amount}"))


def _extreme_value(walker: Walker, found: Found) -> tuple[str, Query]:
    """Ask for the highest price itself."""
    path, _ = conditions.measure_path(walker, walker.dice.node(found.nodes))
    highest = walker.dice.chance(0.6)
    degree = _degree(walker, walker.book.kind(path[0]) is Kind.DATE, highest)
    noun = walker.style.favour(walker.wording(path).nouns)
    text = walker.style.say(
        "extreme value", most=degree, noun=noun, x=walker.grammar.phrase(found.things).text
    )
    return text, (*found.query, Extreme(path, highest), Follow(path[0]))


def _either(walker: Walker) -> tuple[str, Query]:
    """Ask which of two named things is the older."""
    dice, style = walker.dice, walker.style
    one, _ = walker.any_source(chains.ENTITIES)
    highest = dice.chance(0.65)
    if dice.chance(0.25):
        path, said, noun = conditions.tally(walker, one)
        said, measure = said.taking(f"{'more' if highest else 'fewer'} {plural(noun)}"), Measure.COUNT
    else:
        path, _ = conditions.measure_path(walker, one)
        said, measure = conditions.exceeding(walker, path[0], highest, ""), Measure.VALUE
    other = walker.survey.owner(dice.node(walker.survey.groups(path[0])))
    node_type = int(walker.graph.node_types[one])
    if other == one or walker.graph.node_types[other] != node_type:
        raise DeadEnd
    which = (
        "who"
        if walker.book.type_sort(node_type) == "person"
        else style.pick(("which", "which", f"which {walker.book.type_noun(node_type)}"))
    )
    text = style.say(
        "either", which=which, does=said.finite(False), a=walker.name(one).text, b=walker.name(other).text
    )
    return text, (Start((one, other)), Extreme(path, highest, measure))
