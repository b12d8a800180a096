"""Builds noun phrases, clauses and questions from the description of a set of things."""

from dataclasses import dataclass
from typing import NamedTuple

from askmesh.graph.snapshot import Kind
from askmesh_teach.questions.dice import Dice
from askmesh_teach.questions.english import indefinite, numbered, plural
from askmesh_teach.questions.verbs import BE, HAVE, Verb, being, having, verb
from askmesh_teach.questions.wording import Wording


class Phrase(NamedTuple):
    text: str
    many: bool = False
    short: bool = False  # Whether it can take "'s".
    name: bool = False  # Whether it is a bare name, which can stand before a noun.


class Clause(NamedTuple):
    """Says something of the things sought. They are its subject, unless it has one of its own."""

    verb: Verb
    subject: Phrase | None = None
    negated: bool = False
    whose: str = ""  # Another way to say it after a noun: "whose price is over 5".
    tail: str = ""


class Link(NamedTuple):
    """How the things sought are reached from others."""

    wording: Wording
    source: Phrase
    tail: str = ""  # What narrows the mediators on the way: "in 2011".
    loose: bool = False  # Whether "X's things" would be understood.


@dataclass(frozen=True)
class Description:
    noun: str = ""
    needs_noun: bool = False  # Whether the question would mean something else without it.
    sort: str = ""
    kind: Kind = Kind.ENTITY
    many: bool = False
    name: Phrase | None = None
    link: Link | None = None
    clauses: tuple[Clause, ...] = ()
    adjectives: str = ""
    superlative: str = ""

    @property
    def head(self) -> str:
        return self.noun or ("person" if self.sort == "person" else "thing")

    @property
    def is_plain(self) -> bool:
        return not (self.clauses or self.adjectives or self.superlative or self.needs_noun)


class Grammar:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice

    def clause(self, link: Link, as_subject: bool = False) -> Clause:
        """Say a link with a verb, if need be "is" or "has"."""
        dice, wording, source = self.dice, link.wording, link.source
        has_verbs = bool(wording.verbs or wording.inverse_verbs)
        form = dice.weighted(
            {
                "inverse verb": 5 * bool(wording.inverse_verbs),
                "verb": 0 if as_subject else 4 * bool(wording.verbs),
                "inverse noun": (1 if has_verbs else 4) * bool(wording.inverse_nouns),
                "noun": (0.1 if has_verbs else 0.5) * bool(wording.nouns),
                "loose": (0.7 if has_verbs else 3) * link.loose,
            }
        )
        if form == "inverse verb":
            return Clause(verb(dice.favour(wording.inverse_verbs)).taking(source.text), tail=link.tail)
        if form == "verb":
            return Clause(verb(dice.favour(wording.verbs)), source, tail=link.tail)
        if form == "noun":
            role = indefinite(dice.favour(wording.nouns))
            return Clause(being(f"{role} of {source.text}"), tail=link.tail)
        if form == "loose":
            if not as_subject and dice.chance(0.35):
                return Clause(having(""), source, tail=link.tail)
            return Clause(verb(dice.say("loose verb")).taking(source.text), tail=link.tail)
        role = dice.favour(wording.inverse_nouns)
        slots = {"role": role, "a_role": indefinite(role), "x": source.text}
        if not as_subject and dice.chance(0.15):
            return Clause(being(f"the {role} of"), source, tail=link.tail)
        if source.name and dice.chance(0.2):
            return Clause(being(dice.say("is in role", **slots)), tail=link.tail)
        has = dice.say("has name as role" if source.name else "has as role", **slots)
        return Clause(having(has), whose=f"whose {role} is {source.text}", tail=link.tail)

    def predicate(self, clause: Clause, many: bool) -> str:
        """The clause as it follows its subject."""
        dice, said = self.dice, clause.verb
        perfect = said.past and dice.chance(0.25 if clause.negated else 0.08)
        if perfect:
            denial = dice.pick((" never", " not", "n't")) if clause.negated else ""
            text = f"{'have' if many else 'has'}{denial} {said.perfect()}"
        elif clause.negated:
            text = f"{said.auxiliary(many)}{dice.say('not')} {said.after_auxiliary()}"
        else:
            text = said.finite(many)
        return f"{text} {clause.tail}"

    def inverted(self, said: Verb, subject: Phrase) -> str:
        """As in a question: "did X write"."""
        if said.past and said.forms is not BE and self.dice.chance(0.15):
            return f"{'have' if subject.many else 'has'} {subject.text} {said.perfect()}"
        return f"{said.auxiliary(subject.many)} {subject.text} {said.after_auxiliary()}"

    def relative(self, clause: Clause, things: Description) -> str:
        dice, said = self.dice, clause.verb
        pronoun = dice.pick(("who", "who", "that") if things.sort == "person" else ("that", "that", "which"))
        if clause.subject:
            if said.preposition in ("in", "at") and things.sort == "place" and dice.chance(0.6):
                pronoun, said = "where", said.bare()
            elif said.preposition and dice.chance(0.15):
                pronoun = f"{said.preposition} {'whom' if things.sort == 'person' else 'which'}"
                said = said.bare()
            elif dice.chance(0.4):
                pronoun = ""
            told = self.predicate(clause._replace(verb=said.taking("")), clause.subject.many)
            return f"{pronoun} {clause.subject.text} {told}"
        if clause.whose and not clause.negated and dice.chance(0.3):
            return f"{clause.whose} {clause.tail}"
        reduced = said.reduced()
        if reduced and dice.chance(0.75 if said.forms in (BE, HAVE) else 0.25):
            if clause.negated:
                reduced = f"without {said.rest}" if said.forms == HAVE else f"not {reduced}"
            return f"{reduced} {clause.tail}"
        return f"{pronoun} {self.predicate(clause, things.many)}"

    def nominal(self, things: Description, may_own: bool = True) -> tuple[str, str]:
        """A noun with all that describes it, and apart from that its owner ("X's"), if it has one."""
        dice, link = self.dice, things.link
        noun, owner, before, after = things.head, "", "", []
        if link:
            source, roles = link.source, () if things.needs_noun and not link.loose else link.wording.nouns
            has_verbs = bool(link.wording.verbs or link.wording.inverse_verbs)
            form = dice.weighted(
                {
                    "role": 5 * bool(roles) * (not things.needs_noun),
                    "loose": 2.5 * link.loose * bool(things.noun),
                    "clause": (3 if has_verbs else 0.2 if roles else 2)
                    * (1 if things.kind <= Kind.TEXT else 0.01),
                }
            )
            if form == "clause":
                after.append(self.relative(self.clause(link), things))
            else:
                noun = dice.favour(roles) if form == "role" else noun
                if may_own and source.short and dice.chance(0.33):
                    owner = source.text + ("'" if source.text.endswith("s") else "'s")
                    after.append(link.tail)
                elif source.name and dice.chance(0.25 if form == "loose" else 0.04):
                    before = source.text
                    after.append(link.tail)
                else:
                    after.append(f"{dice.say(f'{form} preposition')} {source.text} {link.tail}")
        for index, clause in enumerate(things.clauses):
            told = self.relative(clause, things)
            joined = (index or link) and told.startswith(("that", "who", "which")) and dice.chance(0.25)
            after.append(f"and {told}" if joined and len(after) > 1 else told)
        words = (things.superlative, things.adjectives, before, numbered(noun, things.many), *after)
        return " ".join(" ".join(words).split()), owner

    def phrase(self, things: Description) -> Phrase:
        if things.name:
            return things.name
        nominal, owner = self.nominal(things)
        bare = things.many and not things.superlative and self.dice.chance(0.45)
        text = f"{owner or ('' if bare else 'the')} {nominal}".strip()
        return Phrase(text, things.many, short=bool(owner) and nominal.count(" ") < 2 and text.count("'") < 2)

    def split(self, things: Description) -> tuple[str, Clause]:
        """A bare nominal and one clause left over to be the question's main verb."""
        if things.link and (not things.clauses or self.dice.chance(0.35)):
            main, rest = self.clause(things.link), {"link": None}
            return self.nominal(Description(**vars(things) | rest), may_own=False)[0], main
        main = self.dice.pick(things.clauses[-1:])
        others = Description(**vars(things) | {"clauses": things.clauses[:-1]})
        return self.nominal(others, may_own=False)[0], main

    def fronted(self, asking: str, main: Clause, many: bool) -> str:
        """Put a wh-phrase before a clause."""
        if not main.subject:
            return f"{asking} {self.predicate(main, many)}"
        said = main.verb
        if said.preposition and asking.startswith("wh") and self.dice.chance(0.2):
            asking, said = f"{said.preposition} {'whom' if asking == 'who' else asking}", said.bare()
        elif self.dice.chance(0.06):
            return f"{main.subject.text} {said.taking(asking).finite(main.subject.many)} {main.tail}"
        return f"{asking} {self.inverted(said.taking(''), main.subject)} {main.tail}"

    def question(self, things: Description) -> str:
        """Ask for the things themselves."""
        dice, link = self.dice, things.link
        if link and things.kind > Kind.TEXT:
            return self._value_question(things, link)
        wording = link.wording if link else Wording()
        has_verbs = bool(wording.verbs or wording.inverse_verbs or things.clauses)
        has_clause = bool(link or things.clauses) and not things.superlative
        is_plain = bool(link) and things.is_plain
        is_role = things.noun in wording.nouns and not things.clauses
        form = dice.weighted(
            {
                "phrase": 4 if wording.nouns or not has_clause else 2.5,
                "which": has_clause * bool(things.noun) * (4.5 if has_verbs else 0.2 if is_role else 2),
                "pronoun": (is_plain and has_verbs) * (5 if things.sort in ("person", "place") else 2.5),
                "idiom": 3 * (is_plain and bool(wording.idioms)),
                "terse": 0.5 * (is_plain and bool(wording.nouns)),
            }
        )
        if link and form in ("idiom", "terse"):
            return self._set_phrase(form, link)
        if link and form == "pronoun":
            return self._pronoun_question(things, self.clause(link._replace(loose=False)))
        if form == "which":
            nominal, main = self.split(things)
            return self.fronted(f"{dice.say('which')} {nominal}", main, things.many)
        return self.request(things)

    def count_question(self, things: Description) -> str:
        if (things.link or things.clauses) and self.dice.chance(0.65):
            link = things.link
            if link and link.wording.nouns and things.is_plain and self.dice.chance(0.4):
                nominal = plural(self.dice.favour(link.wording.nouns))
                main = Clause(having(""), link.source, tail=link.tail)
            else:
                nominal, main = self.split(things)
            return self.fronted(f"{self.dice.say('how many')} {nominal}", main, True)
        section = "count" if things.link or things.clauses else "count all"
        return self.dice.say(section, things=self.nominal(things, may_own=False)[0])

    def request(self, things: Description) -> str:
        is_who = things.sort == "person" or (things.sort == "group" and self.dice.chance(0.4))
        phrase = self.phrase(things)
        is_definite = phrase.text.startswith("the ") or "'" in phrase.text
        section = "ask one" if not things.many else "ask many" if is_definite else "ask bare"
        if things.kind is Kind.ENTITY and not things.many and self.dice.chance(0.06):
            section = "ask name"
        return self.dice.say(section, what="who" if is_who else "what", x=phrase.text)

    def _set_phrase(self, form: str, link: Link) -> str:
        if form == "idiom":
            idiom = self.dice.expand(self.dice.favour(link.wording.idioms))
            if link.source.many:
                idiom = idiom.replace("is _", "are _").replace("does _", "do _").replace("was _", "were _")
            return f"{idiom.replace('_', link.source.text)} {link.tail}"
        noun = self.dice.favour(link.wording.nouns)
        section = "terse" if link.source.short else "terse phrase"
        return f"{self.dice.say(section, noun=noun, x=link.source.text)} {link.tail}"

    def _pronoun_question(self, things: Description, main: Clause) -> str:
        preposition = main.verb.preposition
        if things.sort == "place" and main.subject and preposition in ("in", "at", "from", "to"):
            said = main.verb if preposition in ("from", "to") else main.verb.bare()
            return f"where {self.inverted(said, main.subject)} {main.tail}"
        is_who = things.sort in ("person", "group") or (not things.sort and self.dice.chance(0.3))
        return self.fronted("who" if is_who else "what", main, False)

    def _value_question(self, things: Description, link: Link) -> str:
        dice, wording, source = self.dice, link.wording, link.source
        is_date = things.kind is Kind.DATE
        form = dice.weighted(
            {
                "noun": 4 * bool(wording.nouns),
                "verb": (7 if is_date else 2) * bool(wording.verbs),
                "counted": 5 * bool(wording.counted),
                "idiom": 4 * bool(wording.idioms),
                "terse": 0.6 * bool(wording.nouns),
            }
        )
        if form in ("idiom", "terse"):
            return self._set_phrase(form, link)
        if form == "noun":
            role = Link(Wording(nouns=wording.nouns), source, link.tail)
            phrase = self.phrase(
                Description(kind=things.kind, link=role, many=source.many and dice.chance(0.6))
            )
            section = "ask many" if phrase.many else "ask date" if is_date else "ask one"
            return dice.say(section, what="what", x=phrase.text)
        if form == "counted":
            return (
                f"{dice.say('stored count', things=dice.favour(wording.counted), x=source.text)} {link.tail}"
            )
        said = verb(dice.favour(wording.verbs))
        if is_date:
            return f"{dice.say('when')} {self.inverted(said.bare(), source)} {link.tail}"
        before, slot, after = said.rest.partition("_")
        asking = f"how {'' if said.forms is BE else 'many'} {after}" if slot else dice.say("how much")
        return f"{asking} {self.inverted(said._replace(rest=before), source)} {link.tail}"
