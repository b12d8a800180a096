"""Turns the description of a set of things into a question for them, or for their number."""

from dataclasses import replace

from askmesh.backends.elements import Kind
from askmesh.english.nouns import plural
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.description import Clause, Description, Link
from askmesh_teach.corpora.generated.grammar import AGENTS, Grammar
from askmesh_teach.corpora.generated.lexicon import sort_of
from askmesh_teach.corpora.generated.verbs import BE, having, verb
from askmesh_teach.corpora.generated.wording import Wording


class Asking(Grammar):
    def question(self, things: Description) -> str:
        chooser, link = self.chooser, things.link
        if link and things.kind > Kind.TEXT:
            return self._value_question(things, link)
        wording = link.wording if link else Wording()
        has_verbs = bool(wording.verbs or wording.inverse_verbs or things.clauses)
        has_clause = bool(link or things.clauses) and not things.superlative
        is_plain = bool(link) and things.is_plain
        is_role = things.noun in wording.nouns and not things.clauses
        is_easy = things.sort in ("person", "place") or bool(wording.nouns)
        is_whole_class = not (link or things.adjectives or things.superlative) and len(things.clauses) == 1
        form = chooser.weighted(
            {
                "who": is_whole_class * {"person": 2.5, "group": 0.5}.get(things.sort, 0),
                "phrase": 4 if wording.nouns or not has_clause else 2.2,
                "which": has_clause * bool(things.noun) * (4.5 if has_verbs else 0.7 if is_role else 2.5),
                "pronoun": (is_plain and has_verbs and not things.names_answer)
                * (5 if things.sort in AGENTS else 3 if is_easy else 1.5),
                "idiom": 2.5 * (is_plain and bool(wording.idioms)),
                "terse": 0.5 * (is_plain and bool(wording.nouns)),
            }
        )
        if link and form in ("idiom", "terse"):
            return self._set_phrase(form, link)
        if link and form == "pronoun":
            return self._pronoun_question(things, self.clause(link._replace(loose=False), things.sort))
        if form == "who":
            return self.fronted("who", things.clauses[0], False)
        if form == "which":
            if things.link and things.clauses and things.many and chooser.chance(0.12):
                every = self.phrase(replace(things, clauses=things.clauses[:-1])).text
                return chooser.say("which of", all=every, do=self.predicate(things.clauses[-1], True))
            nominal, main = self._split(things)
            return self.fronted(f"{chooser.say('which')} {nominal}", main, things.many)
        return self.request(things)

    def count_question(self, things: Description) -> str:
        chooser, link = self.chooser, things.link
        things = replace(things, many=True)
        if (link or things.clauses) and chooser.chance(0.72):
            if link and things.is_plain and link.source.sort != "value" and chooser.chance(0.35):
                nouns = link.wording.nouns or ((things.noun,) if link.loose and things.noun else ())
                if nouns:
                    main = Clause(having(""), link.source, tail=link.tail)
                    return self.fronted(f"how many {plural(chooser.favour(nouns))}", main, True)
            nominal, main = self._split(things)
            if (
                main.verb.forms is BE
                and not main.subject
                and main.verb.rest.startswith(("in ", "on ", "at "))
            ):
                main = main._replace(verb=main.verb._replace(rest=chooser.say("there", rest=main.verb.rest)))
            return self.fronted(f"how many {chooser.say('different')} {nominal}", main, True)
        return chooser.say("count" if link or things.clauses else "count all", things=self.nominal(things)[0])

    def request(self, things: Description) -> str:
        """Ask with a noun phrase: "what is ...", "list ..."."""
        is_who = things.sort == "person" or (things.sort == "group" and self.chooser.chance(0.5))
        text = self.phrase(things).text
        is_definite = text.startswith(("the ", "our ")) or "'" in text
        section = "ask one" if not things.many else "ask many" if is_definite else "ask bare"
        if things.kind is Kind.ENTITY and not things.many and self.chooser.chance(0.06):
            section = "ask name"
        return self.chooser.say(section, what="who" if is_who else "what", x=text)

    def fronted(self, asking: str, main: Clause, many: bool) -> str:
        """Put a wh-phrase before a clause."""
        if not main.subject:
            return f"{asking} {self.predicate(main, many)}"
        said = main.verb
        is_movable = said.preposition == "in" or (
            said.preposition not in ("", "of", "as") and said.rest != "by"
        )
        if is_movable and asking.startswith("wh") and self.chooser.chance(0.17):
            asking, said = f"{said.preposition} {'whom' if asking == 'who' else asking}", said.bare()
        elif self.chooser.chance(0.07):
            return f"{main.subject.text} {said.taking(asking).finite(main.subject.many)} {main.tail}"
        inverted = self.inverted(said.taking(""), main.subject, perfect=0 if main.tail else 0.18)
        return f"{asking} {inverted} {main.tail}"

    def _split(self, things: Description) -> tuple[str, Clause]:
        """A bare nominal, and what is left over to be the question's main clause."""
        chooser, link, clauses = self.chooser, things.link, things.clauses
        if link and not clauses:
            has_verbs = link.wording.verbs or link.wording.inverse_verbs
            if things.noun in link.wording.nouns and chooser.chance(0.08 if has_verbs else 1):
                return self.nominal(replace(things, link=None))[0], Clause(
                    having(""), link.source, tail=link.tail
                )
            return self.nominal(replace(things, link=None))[0], self.clause(link, things.sort)
        if chooser.chance(0.25 if link else 0.5) and len(clauses) + bool(link) == 2:
            first = self.clause(link, things.sort, as_subject=True) if link else clauses[0]
            joint = "but" if clauses[-1].negated and chooser.chance(0.6) else "and"
            both = first._replace(tail=f"{first.tail} {joint} {self.predicate(clauses[-1], things.many)}")
            return self.nominal(replace(things, link=None, clauses=()))[0], both
        if link and chooser.chance(0.3):
            return self.nominal(replace(things, link=None))[0], self.clause(link, things.sort)
        return self.nominal(replace(things, clauses=clauses[:-1]))[0], clauses[-1]

    def _set_phrase(self, form: str, link: Link) -> str:
        if form == "idiom":
            idiom = self.chooser.expand(self.chooser.favour(link.wording.idioms))
            if link.source.many:
                idiom = idiom.replace("is _", "are _").replace("does _", "do _").replace("was _", "were _")
            return f"{idiom.replace('_', link.source.text)} {link.tail}"
        noun = self.chooser.favour(link.wording.nouns)
        what = "who" if sort_of(noun) in AGENTS else "what"
        section = "terse" if link.source.short else "terse phrase"
        return f"{self.chooser.say(section, noun=noun, x=link.source.text, what=what)} {link.tail}"

    def _pronoun_question(self, things: Description, main: Clause) -> str:
        preposition = main.verb.preposition
        if main.verb.forms is BE and not main.verb.rest:
            raise DeadEnd
        if main.whose and things.sort in AGENTS and self.chooser.chance(0.5):
            return f"{main.whose} {main.tail}"
        if things.sort == "place" and main.subject and preposition in ("in", "at", "from", "to"):
            said = main.verb if preposition in ("from", "to") else main.verb.bare()
            return f"where {self.inverted(said, main.subject)} {main.tail}"
        is_unsure = not things.sort and things.kind is Kind.ENTITY
        is_who = things.sort in AGENTS or (is_unsure and self.chooser.chance(0.2))
        return self.fronted("who" if is_who else "what", main, False)

    def _value_question(self, things: Description, link: Link) -> str:
        chooser, wording, source = self.chooser, link.wording, link.source
        is_date = things.kind is Kind.DATE
        verbs = [
            said
            for said in map(verb, wording.verbs)
            if is_date or said.forms.base not in ("seat", "hold", "live")
        ]
        form = chooser.weighted(
            {
                "noun": (2 if wording.counted or is_date else 5) * bool(wording.nouns),
                "verb": (7 if is_date else 1.7) * bool(verbs),
                "counted": 5 * bool(wording.counted),
                "idiom": (1.5 if is_date else 4) * bool(wording.idioms),
                "terse": 0.6 * bool(wording.nouns),
            }
        )
        if form in ("idiom", "terse"):
            return self._set_phrase(form, link)
        if form == "noun":
            role = Link(Wording(nouns=wording.nouns), source, link.tail)
            phrase = self.phrase(
                Description(kind=things.kind, link=role, many=source.many and chooser.chance(0.6))
            )
            section = "ask many" if phrase.many else "ask date" if is_date else "ask one"
            return chooser.say(section, what="what", x=phrase.text)
        if form == "counted":
            does = having("").auxiliary(source.many)
            asked = chooser.say(
                "stored count", things=chooser.favour(wording.counted), does=does, x=source.text
            )
            return f"{asked} {link.tail}"
        said = chooser.favour(verbs)
        if is_date:
            return f"{chooser.say('when')} {self.inverted(said.bare(), source, perfect=0)} {link.tail}"
        before, placeholder, after = said.rest.partition("_")
        asking = chooser.say("how much")
        if placeholder and after.strip() in ("long", "tall", "high", "wide", "deep", "thick"):
            asking = f"how {after}"
        elif said.counts:
            asking = f"how many {after}"
        else:
            before += after
        return f"{asking} {self.inverted(said._replace(rest=before), source, perfect=0)} {link.tail}"
