"""Tells from a relation's label alone whether it is a noun ("mentor") or a verb ("works for", "made by")."""

import re
from functools import lru_cache
from typing import NamedTuple

from askmesh.english.nouns import singular
from askmesh.english.verbs import conjugate, is_participle, known_verbs

_PREPOSITION = re.compile(
    "of|in|on|at|to|for|from|by|with|as|into|under|after|before|about|against|through|via|near|within|over|upon"
)
_NOUN_ENDS = re.compile(rf"\w+(?=$| (?:{_PREPOSITION.pattern}) )")
_UNIT = re.compile(r"(.+?)(?: in)? (k?m2|sq ?(?:km|mi|m|ft)|[kcm]?m|mi|ft|ha|[km]g|lbs?|[km]wh?|usd|eur|gbp)")
# In a label these verbs are seldom verbs: "awards", "records".
_USUALLY_NOUNS = re.compile(
    "award|book|call|change|claim|cost|credit|date|design|export|feature|file|film|import|issue|link|name|order"
    "|place|plant|post|print|product|race|rank|record|release|report|review|score|service|ship|stage|star"
    "|station|stop|store|tag|test|trade|view|vote|work"
)
# After these a past form is active: "acted in" is not "is acted in".
_INTRANSITIVE = re.compile(
    "act|appear|arrive|attend|begin|compete|debut|depart|die|end|expire|finish|graduate|happen|join|leave|live"
    "|occur|participate|perform|play|reside|resign|retire|serve|star|start|stay|study|teach|work"
)
# These go on, so the reverse of "owned by" is "owns", where that of "written by" is "wrote".
_LASTING = re.compile(
    "administer|border|coach|contain|control|cover|employ|govern|head|hold|host|lead|maintain|manage|mentor"
    "|operate|own|represent|require|run|sell|serve|speak|sponsor|supervise|supply|support|teach|use"
)
_BE = {"is": "are", "was": "were"}


class Label(NamedTuple):
    noun: str  # In quotes, if the label is no noun.
    verb: str = ""  # In the singular, if the label is one: "reports to", "is located in".
    reverse: str = ""  # The verb from the object's side, if there is one: "wrote" for "written by".
    target: str = ""  # What the verb's object is called, if the label says: "plays instrument".
    unit: str = ""


@lru_cache(maxsize=4096)
def read_label(label: str, kind: str, reaches: str = "") -> Label:
    """`kind` and `reaches` are those of the relation's objects."""
    label = re.sub(r"(?<=ed)by$", " by", label).removesuffix(" s")  # "containedby", "spouse(s)"
    first, _, rest = label.partition(" ")
    if label in ("is a", "is an", "a", "isa"):
        return Label("type")
    if kind == "boolean":
        return _flag(label)
    if first in ("has", "have", "had") and rest and not _ends_in_preposition(label):
        return Label(re.sub("^an? ", "", rest))
    if kind == "number":
        measured = _UNIT.fullmatch(label)
        return Label(measured[1], unit=measured[2]) if measured else _noun(label)
    if kind in ("date", "time"):
        return _event(label)
    if first in _BE and rest:
        return _linking(rest, first)
    if _ends_in_preposition(label):
        return _linking(label)
    return _noun(label) if kind == "text" else _transitive(label, reaches)


def conjugated(verb: str, many: bool, negated: bool = False) -> str:
    first, space, rest = verb.partition(" ")
    if first in _BE or first == "can":
        first = _BE.get(first, first) if many else first
        return f"{first}{' not' * negated}{space}{rest}"
    forms = known_verbs().get(first)
    is_past = first in (forms.past, forms.participle) if forms else first.endswith("ed")
    if is_past:
        return (f"did not {forms.base}" if forms else f"never {first}") + space + rest if negated else verb
    base = forms.base if forms else singular(first)
    if negated:
        return f"{'do' if many else 'does'} not {base}{space}{rest}"
    return base + space + rest if many else verb


def is_countable(noun: str) -> bool:
    """Whether a noun has a singular and a plural. "Languages spoken" stays as it is."""
    return not noun.endswith("”") and not any(map(_cannot_end_a_noun, _NOUN_ENDS.findall(noun)))


def _cannot_end_a_noun(word: str) -> bool:
    is_bare_verb = word in known_verbs() and word == known_verbs()[word].base  # As "cast" and "set" are.
    return word in ("how", "here") or (is_participle(word) and not is_bare_verb)


def is_state(verb: str) -> bool:
    """Whether the verb can follow a noun without its "is": "located in", but not "is part of"."""
    first, second, *_ = (*verb.split(), "")
    return first in _BE and (is_participle(second) or bool(_PREPOSITION.fullmatch(second)))


def _ends_in_preposition(label: str) -> bool:
    return bool(_PREPOSITION.fullmatch(label.rpartition(" ")[2]))


def _noun(label: str) -> Label:
    is_odd = _ends_in_preposition(label) or (" " not in label and _cannot_end_a_noun(label))
    return Label(f"“{label}”" if is_odd else label)


def _is_present(word: str) -> bool:
    return word in known_verbs() and word == known_verbs()[word].present


def _is_active_past(word: str) -> bool:
    if not (forms := known_verbs().get(word)) or word != forms.past or word == forms.base:
        return False
    return word != forms.participle or bool(_INTRANSITIVE.fullmatch(forms.base))


def _flag(label: str) -> Label:
    first, _, rest = label.partition(" ")
    if rest and (first in (*_BE, "can") or _is_present(first)):
        return Label(f"“{label}” flag", label)
    return Label(f"“{label}” flag", f"is {label}" if is_participle(label) else f"is marked “{label}”")


def _event(label: str) -> Label:
    """A date. Its verb has no preposition, since that depends on the date: "placed in 1998"."""
    event = re.sub("^(?:was|is) | (?:on|at|in)$", "", label)
    first, last = event.partition(" ")[0], event.rpartition(" ")[2]
    if _is_active_past(event) or (_is_present(event) and event != label):
        return Label(f"“{label}” date", event)
    if is_participle(last) and first not in ("date", "year", "day", "time", "month"):
        return Label(f"date {event}", f"was {event}")
    return Label(f"“{label}” date") if _PREPOSITION.fullmatch(label) else Label(label)


def _linking(label: str, copula: str = "") -> Label:
    """A label with a preposition at its end, or with "is" before it."""
    noun, (first, _, rest) = f"“{label}”", label.partition(" ")
    forms = known_verbs().get(first)
    second = rest.partition(" ")[0]
    if not copula and is_participle(second) and not (first.endswith("ly") or first in ("has", "have", "had")):
        return Label(noun)  # "places exported to"
    if rest == "by" and forms and first == forms.participle:
        is_lasting = _LASTING.fullmatch(forms.base)
        verb = f"{copula or ('is' if is_lasting else 'was')} {label}"
        return Label(noun, verb, reverse=forms.present if is_lasting else forms.past)
    if not copula and (_is_present(first) or _is_active_past(first)):
        return Label(noun, label)
    if not copula and forms and first == forms.base != forms.participle and _PREPOSITION.fullmatch(rest):
        return Label(noun, f"is {label}" if rest in ("of", "by") else f"{conjugate(first).present} {rest}")
    return Label(noun, f"{copula or ('was' if first == 'born' else 'is')} {label}")


def _transitive(label: str, reaches: str) -> Label:
    first, _, rest = label.partition(" ")
    forms = known_verbs().get(first)
    is_plural_noun = forms and (forms.base == reaches or _USUALLY_NOUNS.fullmatch(forms.base))
    if _is_present(first) and not is_plural_noun:
        if _PREPOSITION.fullmatch(particle := rest.partition(" ")[0]):
            first, rest = f"{first} {particle}", rest.partition(" ")[2]
        return Label(f"“{label}”", first, target=singular(rest) if rest else "")
    is_past = first == forms.past != forms.base if forms else is_participle(first) and first != "born"
    return Label(f"“{label}”", label) if is_past and not rest else _noun(label)
