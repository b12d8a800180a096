"""What a relation's label says by its own grammar."""

import re

from askmesh.backends.elements import Kind
from askmesh.english.nouns import head_word, indefinite, plural, singular
from askmesh.english.verbs import Forms, agent_noun, agent_verb, is_participle, known_verbs, verb_forms
from askmesh.english.words import identifier_words
from askmesh_teach.corpora.generated.wording import Wording
from askmesh_teach.corpora.generated.wordlists import content_words, word_class, word_table


def tidy(label: str, kind: Kind) -> tuple[str, tuple[str, ...]]:
    """Spell a label out, and take off its key suffix or its unit, which is returned too."""
    short = word_table("abbreviations")
    label = re.sub(r"(?<= )min$", "minutes", identifier_words(label)) if kind is Kind.NUMBER else label
    words = [full for word in identifier_words(label).split() for full in short.get(word, [word])]
    units: tuple[str, ...] = ()
    if words and words[-1].endswith("edby"):
        words[-1:] = words[-1].removesuffix("by"), "by"
    if len(words) > 1 and kind is Kind.NUMBER and words[-1] in word_class("units"):
        units = (words.pop(),)
        if len(words) > 1 and words[-1] == "in":
            words.pop()
    elif len(words) > 1 and kind <= Kind.MEDIATOR and words[-1] in word_class("key suffixes"):
        words.pop()
    return " ".join(words) or "link", units


def event_of(label: str) -> str:
    """Turn "date of birth" into "birth", and "hired on" into "hired"."""
    filler = word_class("time words") | {"of", "at", "on", "in"}
    return " ".join(word for word in label.split() if word not in filler)


def read_label(label: str, kind: Kind) -> Wording:
    """Word a tidy label. A relation that holds years counts as of kind DATE."""
    if kind is Kind.BOOLEAN:
        return _flag(label)
    if kind is Kind.DATE:
        return _date(label)
    return _number(label) if kind is Kind.NUMBER else _link(label)


def _flag(label: str) -> Wording:
    first, _, rest = label.removesuffix(" flag").partition(" ")
    if first in ("is", "was") and rest:
        return Wording(verbs=(f"{first} {rest}",), high=(rest,))
    if first == "can" and rest:
        return Wording(verbs=(f"is able to {rest}",))
    forms = known_verbs().get(first)
    if forms and first == forms.present:
        return Wording(verbs=(label,))
    quality = f"{first} {rest}".strip()
    return Wording(verbs=(f"is {quality}",), high=() if first in word_class("prepositions") else (quality,))


def _date(label: str) -> Wording:
    label = label.removeprefix("has ").removeprefix("was ")
    if label in word_table("period ends"):
        label = f"{word_table('period ends')[label][0]} date"
    event = event_of(label)
    *before, last = event.split() or [""]
    forms = known_verbs().get(last)
    is_phrasal = forms and last == forms.base and label.endswith(f"{last} in")  # As in "check in".
    if is_phrasal or (not forms and not is_participle(last)):
        return Wording(nouns=(label if content_words(label) else f"{label} date",))
    past = forms.participle if forms else last
    active = forms and forms.base in word_class("intransitive verbs")
    phrase = f"{forms.past} in" if forms and active else " ".join(["was", *before, past, "in"])
    is_noun = word_class("time words") & set(label.split())
    return Wording(nouns=(label if is_noun else f"date {event}",), verbs=(phrase,))


def _number(label: str) -> Wording:
    label = label.removeprefix("has ")
    counted = label.removeprefix("total ").removeprefix("number of ").removeprefix("number ")
    counted = counted.removesuffix(" count").removesuffix(" total")
    head = head_word(counted)
    if counted != label.removeprefix("total ") or singular(head) != head:
        things = plural(counted)
        nouns = (f"number of {things}", label if " " in things else f"{singular(things)} count")
        return Wording(nouns=nouns if label == things else (label, *nouns), counted=(things,))
    return Wording(nouns=(label,))


def _link(label: str) -> Wording:
    first, _, rest = label.partition(" ")
    if first in ("has", "have", "had") and rest:
        return _link(rest) if is_participle(rest.split()[0]) else _noun(rest)
    copula = first if first in ("is", "was") and rest else ""
    if copula:
        label = rest.removeprefix("a ").removeprefix("an ")
        first, _, rest = label.partition(" ")
    forms = known_verbs().get(first)
    last = label.rpartition(" ")[2]
    prepositions = word_class("prepositions")
    if last in prepositions and label not in word_table("journey ends"):
        return _prepositional(label, copula)
    things = label.removesuffix(f" {last}")
    if rest and is_participle(last) and singular(things) != things:
        return Wording(nouns=(singular(things), label), verbs=(verb_forms(last).past,))
    if forms and not rest and first == forms.base and first in word_class("never nouns"):
        return Wording(verbs=(forms.present,))
    if ends := word_table("journey ends").get(first):
        return Wording(nouns=(*(f"{end} {rest}".strip() for end in ends), ends[0]), verbs=(f"is {first}",))
    if first in prepositions:
        return Wording(nouns=(label if first == "by" else rest,), verbs=(f"is {first}",))
    if forms and first == forms.gerund and not rest:
        return Wording(verbs=(forms.present,))
    is_verb = (
        forms and first != forms.base and first != forms.gerund and first not in word_class("plural nouns")
    )
    if not is_verb and not (is_participle(first) and first.endswith("ed")):
        return _noun(label)
    if not rest:
        return Wording(verbs=(label,))
    particle, _, noun = rest.partition(" ")
    if particle in prepositions:
        return _prepositional(f"{first} {particle}", copula).merged(_noun(noun))
    if forms and first == forms.present:
        return Wording(nouns=(singular(rest),), verbs=(first,))
    return Wording(nouns=(singular(label), singular(rest)))


def _prepositional(label: str, copula: str) -> Wording:
    body, _, preposition = label.rpartition(" ")
    first = label.partition(" ")[0]
    forms = known_verbs().get(first)
    if preposition == "by" and is_participle(body):
        doing = verb_forms(body)
        return Wording(
            nouns=(agent_noun(doing.base),),
            verbs=(f"{copula or _copula(body)} {label}",),
            inverse_verbs=_doing(doing),
        )
    if preposition == "of" and body and not is_participle(first) and not first.endswith("s"):
        return Wording(inverse_nouns=(body,), verbs=(f"is {indefinite(label)}",))
    if not forms and not copula and singular(first) != first and preposition != "of":
        return Wording(verbs=(label,))
    if forms and not copula and first != "found":  # In a label, that is from "find".
        if first == forms.present or (first == forms.past and forms.base in word_class("intransitive verbs")):
            return Wording(verbs=(label,))
        if first == forms.base != forms.participle:
            rest = label.removeprefix(first)
            return Wording(verbs=(forms.present + rest, f"was {forms.participle}{rest}"))
    if (is_participle(first) or first == "found") and not copula:
        return Wording(verbs=(f"{_copula(first)} {label}",))
    return Wording(verbs=(f"{copula or 'is'} {label}",))


def _copula(participle: str) -> str:
    return "is" if verb_forms(participle).base in word_class("lasting verbs") else "was"


def _doing(forms: Forms) -> tuple[str, ...]:
    return (forms.present,) if forms.base in word_class("lasting verbs") else (forms.past,)


def _noun(label: str) -> Wording:
    noun = singular(label)
    doing = agent_verb(noun)
    first, _, rest = noun.partition(" ")
    if rest == "name" and first not in word_class("sorts of name"):
        return _noun(first).mixed(Wording(nouns=(noun,)))
    sending = known_verbs().get(first)
    if sending and sending.base in word_class("sending verbs") and rest in word_class("address parts"):
        return Wording(
            nouns=(noun, f"{sending.gerund} {rest}", f"destination {rest}"),
            verbs=(f"was {sending.participle} to",),
        )
    return Wording(nouns=(noun,), inverse_verbs=_doing(doing) if doing else ())
