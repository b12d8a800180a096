"""Builds clauses and noun phrases from the description of a set of things."""

from askmesh.backends.elements import Kind
from askmesh.english.nouns import head_word, indefinite, numbered
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.description import (
    Clause,
    Description,
    Inflection,
    Link,
    Phrase,
    inflected,
)
from askmesh_teach.corpora.generated.verbs import BE, HAVE, Verb, being, having, verb
from askmesh_teach.corpora.generated.wordlists import word_class

AGENTS = ("person", "group")


def _passives(phrases: tuple[str, ...]) -> list[Verb]:
    return [passive for phrase in phrases[:4] if (passive := verb(phrase).passive())]


class Grammar:
    def __init__(self, chooser: Chooser) -> None:
        self.chooser = chooser

    def clause(self, link: Link, sort: str, as_subject: bool = False) -> Clause:
        """Say a link to things of this sort with a verb, if need be "is" or "has"."""
        chooser, wording, source = self.chooser, link.wording, link.source
        has_verbs = bool(wording.inverse_verbs or (wording.verbs and not as_subject))
        # A long phrase is easier to follow at the end than between a noun and its verb.
        gap = 0 if as_subject else 0.4 if source.is_long else 1
        done_by, done_to = _passives(wording.verbs), _passives(wording.inverse_verbs)
        form = chooser.weighted(
            {
                "inverse verb": 5 * bool(wording.inverse_verbs),
                "verb": 4 * gap * bool(wording.verbs),
                "done by": bool(done_by) * (3 if source.sort in AGENTS and sort not in AGENTS else 0.5),
                "done to": gap * bool(done_to) * (0.6 if sort in AGENTS else 0.1),
                "inverse noun": (0.7 if has_verbs else 3) * bool(wording.inverse_nouns),
                "noun": (0.05 if has_verbs else 0.7) * bool(wording.nouns),
                "loose": (0.6 if has_verbs else 3) * link.loose,
            }
        )
        if form == "inverse noun":
            return self._role_clause(link, as_subject)._replace(tail=link.tail)
        if form in ("verb", "done to"):
            said = verb(chooser.favour(wording.verbs)) if form == "verb" else chooser.favour(done_to)
            return Clause(said, source, tail=link.tail)
        if form == "noun":
            said = being(f"{indefinite(chooser.favour(wording.nouns))} of")
        elif form == "loose":
            if gap and source.sort != "value" and sort != "place" and chooser.chance(0.3):
                return Clause(having(""), source, tail=link.tail)
            said = self._loose_verb(link, sort)
        else:
            said = (
                chooser.favour(done_by) if form == "done by" else verb(chooser.favour(wording.inverse_verbs))
            )
        return Clause(said.taking(source.text), tail=link.tail)

    def _role_clause(self, link: Link, as_subject: bool) -> Clause:
        chooser, source = self.chooser, link.source
        role = chooser.favour(link.wording.inverse_nouns)
        fields = {"role": role, "a_role": indefinite(role), "x": source.text}
        if not as_subject and not source.is_long and chooser.chance(0.3 if source.sort in AGENTS else 0.08):
            return Clause(being(f"the {role} of"), source)
        is_label = source.is_name and source.sort not in AGENTS
        if is_label and chooser.chance(0.6 if head_word(role) in word_class("containers") else 0.05):
            return Clause(being(chooser.say("is in role", **fields)))
        has = chooser.say("has name as role" if is_label else "has as role", **fields)
        return Clause(having(has), whose=f"whose {role} is {source.text}")

    def _loose_verb(self, link: Link, sort: str) -> Verb:
        if sort in AGENTS and link.source.sort in AGENTS and self.chooser.chance(0.4):
            return verb(self.chooser.say("dealings"))
        if self.chooser.chance(0.25):
            return verb(self.chooser.say("loose verb"))
        preposition = self.preposition(link, sort)
        return (
            verb("belongs to")
            if preposition == "of"
            else having("")
            if preposition == "with"
            else being(preposition)
        )

    def preposition(self, link: Link, sort: str) -> str:
        """One word for a whole link: "books by X", "shops in Y"."""
        source = link.source.sort or "thing"
        if "is in" in link.wording.verbs:
            return self.chooser.say("role preposition")
        own = [
            said.rest
            for said in map(verb, link.wording.inverse_verbs)
            if said.rest == said.preposition and said.forms is BE
        ]
        if any(own) and self.chooser.chance(0.6):
            return self.chooser.favour([word for word in own if word])
        return self.chooser.say(f"{'agent' if sort in AGENTS else 'thing'} of {source}")

    def predicate(self, clause: Clause, many: bool) -> str:
        """The clause as it follows its subject."""
        chooser, said = self.chooser, self._tensed(clause.verb)
        if said.past and not clause.tail and chooser.chance(0.35 if clause.negated else 0.06):
            denial = chooser.pick((" never", " not", "n't")) if clause.negated else ""
            text = f"{'have' if many else 'has'}{denial} {said.perfect()}"
        elif clause.negated:
            text = f"{said.auxiliary(many)}{chooser.say('not')} {said.after_auxiliary()}"
        else:
            text = said.finite(many)
        return f"{text} {clause.tail}"

    def inverted(self, said: Verb, subject: Phrase, perfect: float = 0.15) -> str:
        """As in a question: "did X write"."""
        if said.past and said.forms is not BE and self.chooser.chance(perfect):
            ever = "ever" if self.chooser.chance(0.15) else ""
            return f"{'have' if subject.many else 'has'} {subject.text} {ever} {said.perfect()}"
        said = self._tensed(said)
        adverb = self.chooser.say("idle adverb") if self.chooser.chance(0.025) else ""
        return f"{said.auxiliary(subject.many)} {subject.text} {adverb} {said.after_auxiliary()}"

    def _tensed(self, said: Verb) -> Verb:
        """A graph has no tense, so people ask of what is so as of what was."""
        return said._replace(past=True) if self.chooser.chance(0.1) else said

    def relative(self, clause: Clause, things: Description) -> str:
        chooser, said = self.chooser, clause.verb
        pronoun = chooser.pick(
            ("who", "who", "that") if things.sort == "person" else ("that", "that", "that", "which")
        )
        if clause.subject:
            if said.preposition in ("in", "at") and things.sort == "place" and chooser.chance(0.6):
                pronoun, said = "where", said.bare()
            elif said.preposition and said.bare().rest and chooser.chance(0.1):
                pronoun = f"{said.preposition} {'whom' if things.sort == 'person' else 'which'}"
                said = said.bare()
            elif chooser.chance(0.4):
                pronoun = ""
            told = self.predicate(clause._replace(verb=said.taking("")), clause.subject.many)
            return f"{pronoun} {clause.subject.text} {told}"
        if clause.whose and not clause.negated and chooser.chance(0.25):
            return f"{clause.whose} {clause.tail}"
        reduced = said.reduced()
        if reduced and chooser.chance(0.8 if said.forms in (BE, HAVE) else 0.2):
            if clause.negated:
                reduced = (
                    f"without {said.rest}" if said.forms == HAVE else f"{chooser.say('excluding')} {reduced}"
                )
            return f"{reduced} {clause.tail}"
        return f"{pronoun} {self.predicate(clause, things.many)}"

    def _linked_noun(self, things: Description, link: Link, may_own: bool) -> tuple[str, str, str]:
        """The owner ("X's"), the noun with what stands before it, and what follows it."""
        chooser, wording, source = self.chooser, link.wording, link.source
        has_verbs = bool(wording.verbs or wording.inverse_verbs)
        is_kind = source.is_name and not word_class("kinds").isdisjoint(wording.inverse_nouns[:2])
        is_value = things.kind > Kind.TEXT
        form = chooser.weighted(
            {
                "role": (0 if things.needs_noun else 1.5 if source.sort in ("place", "value") else 6)
                * bool(wording.nouns),
                "loose": (3 if things.is_plain else 6) * link.loose * bool(things.noun),
                "clause": 0.001 if is_value else 3 if has_verbs else 0.1 if wording.nouns else 1.5,
                "kind": 5 * (is_kind and not things.needs_noun and (things.many or not things.is_plain)),
            }
        )
        if form == "kind":
            return "", inflected(source.text, Inflection.PLURAL) if things.many else source.text, link.tail
        noun = numbered(chooser.favour(wording.nouns) if form == "role" else things.head, things.many)
        if form == "clause":
            return "", noun, self.relative(self.clause(link, things.sort), things)
        owning = {"person": 0.45, "group": 0.35, "place": 0.12, "value": 0.0}.get(source.sort, 0.22)
        if may_own and source.short and chooser.chance(owning):
            return source.text + ("'" if source.text.endswith("s") else "'s"), noun, link.tail
        compounding = 0.5 if is_kind or source.sort == "value" else 0.1 if source.sort == "person" else 0.25
        if source.is_name and chooser.chance(compounding if form == "loose" else 0.04):
            return "", f"{inflected(source.text, Inflection.ADJECTIVE)} {noun}", link.tail
        preposition = (
            self.preposition(link, things.sort) if form == "loose" else chooser.say("role preposition")
        )
        return "", noun, f"{preposition} {source.text} {link.tail}"

    def nominal(self, things: Description, may_own: bool = False) -> tuple[str, str]:
        """A noun with all that describes it, and apart from that its owner, if it may have one."""
        owner, noun, linked = "", numbered(things.head, things.many), ""
        if things.link:
            owner, noun, linked = self._linked_noun(things, things.link, may_own)
        after = [linked]
        for clause in things.clauses:
            told = self.relative(clause, things)
            opening = after[-1].split()[:1], told.split()[:1]
            is_second_relative = opening[0] == opening[1] == ["with"] or all(
                first in (["that"], ["who"], ["which"]) for first in opening
            )
            after.append(
                f"and {told.partition(' ')[2]}" if is_second_relative and not clause.subject else told
            )
        words = (things.superlative, things.adjectives, noun, *after, things.by)
        return " ".join(" ".join(words).split()), owner

    def phrase(self, things: Description) -> Phrase:
        if things.name:
            return things.name
        nominal, owner = self.nominal(things, may_own=True)
        is_bare = things.many and not things.superlative and self.chooser.chance(0.4)
        is_ours = (things.many or things.superlative) and self.chooser.chance(0.02 if things.link else 0.07)
        text = f"{owner or ('our' if is_ours else '' if is_bare else 'the')} {nominal}".strip()
        is_short = (
            bool(owner)
            and not (things.link and things.link.tail)
            and text.count(" ") < 3
            and text.count("'") < 2
        )
        # A space keeps a lone inflected name from passing for a bare one.
        return Phrase(text.ljust(2), things.sort, things.many, is_short)
