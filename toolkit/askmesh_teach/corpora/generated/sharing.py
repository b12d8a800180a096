"""Other things that have something in common with a named one."""

from dataclasses import replace

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Follow, Path, reverse
from askmesh.english.nouns import indefinite, numbered, plural
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.description import Clause, Link
from askmesh_teach.corpora.generated.verbs import BE, Verb, having, verb
from askmesh_teach.corpora.generated.walking import Found, Walker
from askmesh_teach.corpora.generated.wording import Wording


def same(walker: Walker, path: Path) -> tuple[Verb, str]:
    """A verb, and a noun for the path's end, to go around "the same": "works in", "team"."""
    style, wording = walker.style, walker.wording(path)
    kinds = walker.book.type_nouns(walker.survey.far_end(path[-1]).type)
    verbs = [said for said in map(verb, wording.verbs) if said.rest or said.forms is not BE]
    if not verbs:
        verbs = [passive for phrase in wording.inverse_verbs[:2] if (passive := verb(phrase).passive())]
    if verbs and (kinds or wording.nouns) and (not wording.nouns or style.chance(0.45)):
        return style.favour(verbs), style.favour(
            kinds if kinds and style.chance(0.7) else wording.nouns or kinds
        )
    return having(""), style.favour(wording.nouns or kinds)


def sharing(walker: Walker, found: Found, node: int, path: Path) -> Found:
    """Go along a path from a named entity, and back to the others that reach the same place."""
    style, wording, name = walker.style, walker.wording(path), found.things.name
    if walker.graph.kind(node) is not Kind.ENTITY or name is None:
        raise DeadEnd
    back = reverse(path)
    reached = walker.run(found, *map(Follow, path + back))
    # Over two steps the executor leaves the start out. Over four it stays, so "other" would mislead.
    other = "other" if len(path) == 1 else ""
    reached = walker.arrive(reached, None, back[-1], True).described(many=style.chance(0.92))
    is_joint = walker.survey.far_end(path[0]).many and reached.things.sort in ("person", "group")
    form = style.weighted(
        {
            "same": 4,
            "shares": 2,
            "peers": 4 * bool(wording.peers or (is_joint and wording.inverse_nouns)),
            "with": 3 * (is_joint and bool(wording.verbs)),
            "also": 1.5 * bool(wording.nouns and wording.inverse_verbs),
        }
    )
    if form == "peers":
        peers = wording.peers or (style.say("fellow", role=style.favour(wording.inverse_nouns)),)
        return reached.described(link=Link(Wording(nouns=peers), name))
    if form == "also":
        source = walker.grammar.phrase(walker.follow(found, node, path).things)
        link = Link(Wording(verbs=wording.inverse_verbs), source, style.say("as well"))
        return reached.described(link=link, adjectives=other * (not link.tail))
    said, noun = same(walker, path)
    if form == "with":
        said, company = verb(style.favour(wording.verbs)), style.say("together", x=name.text)
        what = style.pick((indefinite(noun), plural(noun), ""))
        said = said.taking(f"{what} {company}") if what else said.bare().taking(company)
    elif form == "shares":
        shared = style.say("sharing", noun=noun, a_noun=indefinite(noun), nouns=plural(noun), x=name.text)
        said = verb("shares").taking(shared)
    else:
        said = said.taking(f"the same {numbered(noun, style.chance(0.12))} as {name.text}")
    things = replace(reached.things, clauses=(Clause(said),), adjectives=other * style.chance(0.35))
    return reached._replace(things=things)
