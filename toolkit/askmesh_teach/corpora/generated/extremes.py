"""Superlatives: by a value, a date, a count or a sum."""

from dataclasses import replace

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Extreme, Follow, Measure, Members, Path, Query, Start
from askmesh.english.adjectives import graded
from askmesh.english.nouns import plural
from askmesh.english.numbers import ordinal_word
from askmesh_teach.corpora.generated import chains, conditions
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.comparisons import exceeding, measure_path
from askmesh_teach.corpora.generated.description import Clause, Description
from askmesh_teach.corpora.generated.quantities import number_text
from askmesh_teach.corpora.generated.verbs import BE, being, having, verb
from askmesh_teach.corpora.generated.walking import ENTITIES, Found, Walker
from askmesh_teach.corpora.generated.wording import Wording


def superlative(walker: Walker) -> tuple[str, Query]:
    chooser = walker.chooser
    if chooser.chance(0.08):
        return _either(walker)
    if chooser.chance(0.08):
        return _commonest(walker)
    found = chains.several(walker, narrowed=0.14)
    if len(found.nodes) < 2:
        raise DeadEnd
    if chooser.chance(0.09):
        return _extreme_value(walker, found)
    ranked = rank(walker, found)
    if chooser.chance(0.22) and not ranked.things.many:
        move = ranked.query[-1]
        if isinstance(move, Extreme) and move.measure is Measure.VALUE and chooser.chance(0.3):
            ranked = walker.follow(ranked, chooser.node(ranked.nodes), move.path)
        else:
            ranked = chains.onward(walker, ranked)
        return walker.grammar.question(ranked.things), ranked.query
    scope = walker.style.say("scope") if not found.things.link and walker.style.chance(0.15) else ""
    return f"{ask_ranked(walker, ranked.things)} {scope}", ranked.query


def ask_ranked(walker: Walker, things: Description) -> str:
    style, grammar = walker.style, walker.grammar
    if things.superlative and not things.many and style.chance(0.35):
        rest = replace(things, superlative="", by="")
        every, most = grammar.phrase(replace(rest, many=True)).text, f"{things.superlative} {things.by}"
        return style.say("which is most", things=grammar.nominal(rest)[0], all=every, most=most)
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
            nominal = grammar.nominal(others)[0]
            return grammar.fronted(f"{style.say('which')} {nominal}", things.clauses[-1], False)
    return grammar.request(things)


def rank(walker: Walker, found: Found, placings: bool = True) -> Found:
    """Keep the best of a set or, with `placings`, sometimes the second best or the top few."""
    chooser = walker.chooser
    witness, highest = chooser.node(found.nodes), chooser.chance(0.65)
    place = chooser.weighted({1: 20, 2: 1.3, 3: 0.5, 4: 0.1, 5: 0.1})
    places = chooser.pick((2, 3, 3, 3, 5, 5, 10)) if place == 1 and chooser.chance(0.08) else 1
    if not placings or max(place, places) >= len(found.nodes):
        place = places = 1
    nth = ordinal_word(place) if place > 1 else ""
    has_measure = any(walker.book.kind(s) in (Kind.NUMBER, Kind.DATE) for s in walker.graph.steps(witness))
    measure = chooser.weighted(
        {Measure.VALUE: 6 * has_measure, Measure.COUNT: 3, Measure.SUM: 0.6, Measure.MEAN: 0.2}
    )
    scope: Query = ()
    if measure is Measure.VALUE:
        path, _ = measure_path(walker, witness)
        highest = chooser.chance(0.55)
        is_date = walker.book.kind(path[0]) is Kind.DATE
        adjective, clause = by_value(walker, walker.wording(path), is_date, highest, nth)
        is_main = path[0] == walker.book.main_date(walker.graph.type_of(witness))
        if adjective and (
            (not is_main and adjective.endswith(("earliest", "latest", "first", "last", "recent")))
            or walker.style.chance(0.1)
        ):
            found = found.described(by=f"by {walker.style.favour(walker.wording(path).nouns)}")
    elif measure is Measure.COUNT:
        highest = chooser.chance(0.85)
        path, said, noun = conditions.tally(walker, witness, found.way_back)
        most = walker.style.say("most" if highest else "fewest", nth=nth)
        adjective, clause = "", Clause(said.taking(f"{most} {plural(noun)}"))
        if len(path) == 1 and walker.book.kind(path[0]) <= Kind.MEDIATOR and chooser.chance(0.3):
            move, counted = conditions.on_neighbours(walker, witness, path[0], noun, many=True)
            scope, clause = (move,), Clause(said.taking(f"{most} {counted}"))
        elif highest and walker.style.chance(0.1):
            adjective = f"{nth} {walker.style.say('top by')}".strip()
            found = found.described(by=f"by number of {plural(noun)}")
        elif highest and _is_only_crowd(walker, witness, path) and walker.style.chance(0.15):
            adjective = f"{nth} {walker.style.say('popular')}".strip()
    else:
        path, clause = _by_total(walker, witness, measure, highest, nth)
        adjective = ""
    ranked = walker.run(found, Extreme(path, highest, measure, place, places), *scope)
    if not len(ranked.nodes):
        raise DeadEnd
    count = walker.style.say("top", n=number_text(places, walker.style)) if places > 1 else ""
    if adjective:
        return ranked.described(superlative=f"{count} {adjective}".strip(), many=places > 1)
    adjectives = f"{count} {found.things.adjectives}".strip()
    return ranked.described(clauses=(*found.things.clauses, clause), many=places > 1, adjectives=adjectives)


def _is_only_crowd(walker: Walker, node: int, path: Path) -> bool:
    """Whether this is all that "most popular" could count."""
    crowds = [step for step in walker.graph.steps(node) if walker.survey.far_end(step).many]
    return crowds == [path[0]] and bool(path[0] & 1)


def by_value(walker: Walker, wording: Wording, is_date: bool, highest: bool, nth: str) -> tuple[str, Clause]:
    """A superlative adjective, or if that is '', a clause."""
    style = walker.style
    adjectives = wording.high if highest else wording.low
    verbs = [phrase for phrase in wording.verbs if "_" not in phrase]
    form = style.weighted(
        {
            "adjective": (3 if is_date and verbs else 6) * bool(adjectives),
            "noun": (1.2 if is_date else 3.5) * bool(wording.nouns),
            "verb": (4 if is_date else 1.5) * bool(verbs),
            "counted": 5 * bool(wording.counted),
        }
    )
    if form == "adjective":
        best = graded(style.favour(adjectives))[1]
        if best in ("earliest", "latest") and style.chance(0.4):
            best = "last" if highest else "" if nth else style.say("first hop")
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
    if is_date and said.forms is BE and " " not in said.bare().rest and not nth and style.chance(0.2):
        return f"{'most recently' if highest else 'earliest'} {said.bare().rest}", Clause(said)
    if is_date:
        when = nth if nth and not highest else f"{nth} {style.say('last' if highest else 'first')}"
        return "", Clause(said.bare().taking(when))
    return "", Clause(said.taking(f"the {nth} {'most' if highest else 'least'}"))


def _degree(walker: Walker, is_date: bool, highest: bool) -> str:
    return walker.style.say((("lowest", "highest"), ("earliest", "latest"))[is_date][highest])


def _by_total(walker: Walker, witness: int, measure: Measure, highest: bool, nth: str) -> tuple[Path, Clause]:
    survey, style = walker.survey, walker.style
    first = walker.chooser.pick([step for step in walker.graph.steps(witness) if survey.far_end(step).many])
    (second,), _ = measure_path(walker, walker.chooser.node(walker.graph.ends(witness, first)))
    wording = walker.wording((second,))
    if walker.book.kind(second) is not Kind.NUMBER:
        raise DeadEnd
    if measure is Measure.SUM and (wording.counted or wording.verbs) and style.chance(0.6):
        most = style.say("most" if highest else "fewest", nth=nth)
        overall = style.say("in total") if style.chance(0.6) else ""
        verbs = [said for said in map(verb, wording.verbs) if said.counts]
        if verbs:
            return (first, second), Clause(style.favour(verbs).taking(most), tail=overall)
        if wording.counted:
            return (first, second), Clause(having(f"{most} {style.favour(wording.counted)}"), tail=overall)
    parts = walker.book.type_nouns(survey.far_end(first).type)
    amount = f"{style.say(measure.name.lower())} {style.favour(wording.nouns)}"
    if parts and walker.book.kind(first) is Kind.ENTITY and style.chance(0.5):
        amount += " " + style.say("over parts", parts=plural(parts[0]))
    return (first, second), Clause(having(f"the {nth} {_degree(walker, False, highest)} {amount}"))


def _commonest(walker: Walker) -> tuple[str, Query]:
    """Ask which stored value the most things have: "which country has the most shops"."""
    style, values, highest = walker.style, chains.shared_values(walker), walker.chooser.chance(0.85)
    if not isinstance(values.query[0], Members):
        raise DeadEnd
    things = plural(walker.noun(walker.book.type_nouns(values.query[0].type)))
    text = style.say(
        "commonest",
        noun=values.things.head,
        things=things,
        most=style.say("most" if highest else "fewest", nth=""),
        degree="most" if highest else "least",
    )
    return text, (*values.query, Extreme((values.way_back,), highest, Measure.COUNT))


def _extreme_value(walker: Walker, found: Found) -> tuple[str, Query]:
    """Ask for the highest price itself."""
    path, _ = measure_path(walker, walker.chooser.node(found.nodes))
    highest = walker.chooser.chance(0.6)
    degree = _degree(walker, walker.book.kind(path[0]) is Kind.DATE, highest)
    noun = walker.style.favour(walker.wording(path).nouns)
    text = walker.style.say(
        "extreme value", most=degree, noun=noun, x=walker.grammar.phrase(found.things).text
    )
    return text, (*found.query, Extreme(path, highest), Follow(path[0]))


def _either(walker: Walker) -> tuple[str, Query]:
    """Ask which of two named things is the older."""
    chooser, style = walker.chooser, walker.style
    one, _ = walker.any_source(ENTITIES)
    highest = chooser.chance(0.65)
    if chooser.chance(0.25):
        path, said, noun = conditions.tally(walker, one)
        said, measure = said.taking(f"{'more' if highest else 'fewer'} {plural(noun)}"), Measure.COUNT
    else:
        path, _ = measure_path(walker, one)
        said, measure = exceeding(walker, path[0], highest, ""), Measure.VALUE
    other = walker.any_holder(path[0])
    node_type = walker.graph.type_of(one)
    if other == one or walker.graph.type_of(other) != node_type:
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
