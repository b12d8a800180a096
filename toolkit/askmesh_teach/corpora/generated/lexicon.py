"""General English: concepts that relations stand for, and nouns for classes of things."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from askmesh.backends.elements import Kind
from askmesh.english.nouns import head_word, singular
from askmesh_teach.corpora.generated.morphology import event_of
from askmesh_teach.corpora.generated.wording import Wording, read_wording
from askmesh_teach.corpora.generated.wordlists import DATA, content_words, items, sections, word_class

_VALUE_KINDS = {"number": Kind.NUMBER, "date": Kind.DATE, "flag": Kind.BOOLEAN}


class NounClass(NamedTuple):
    sort: str  # person, group, place or thing.
    synonyms: tuple[str, ...]


class Concept(NamedTuple):
    subject: str  # A noun for what usually stands at this end, or '' for anything.
    object: str
    wording: Wording

    @property
    def kind(self) -> Kind:
        return _VALUE_KINDS.get(self.object, Kind.ENTITY)

    def flipped(self) -> "Concept":
        return Concept(self.object, self.subject, self.wording.flipped())


@cache
def _noun_classes() -> dict[str, NounClass]:
    """A noun belongs to the line that it heads, or else to the first that lists it."""
    lines = [
        (sort, items(line)) for sort, entries in sections(DATA / "classes.txt").items() for line in entries
    ]
    listed = {noun: NounClass(sort, nouns) for sort, nouns in reversed(lines) for noun in nouns}
    return listed | {nouns[0]: NounClass(sort, nouns) for sort, nouns in reversed(lines)}


def noun_class(noun: str) -> NounClass | None:
    classes = _noun_classes()
    return classes.get(noun) or classes.get(singular(head_word(noun)))


def sort_of(noun: str) -> str:
    found = noun_class(noun)
    return found.sort if found else ""


def _key(phrase: str, kind: Kind) -> str:
    bare = phrase.removeprefix("is ").removeprefix("was ").removeprefix("has ").removeprefix("a ")
    return (event_of(bare) or bare) if kind is Kind.DATE else singular(bare)


@cache
def _entries() -> list[tuple[Concept, Wording]]:
    """Each concept, and the phrases by which a label may name it: those with no `~`."""
    entries = []
    for lines in sections(DATA / "concepts.txt").values():
        for line in lines:
            ends, _, text = line.partition(":")
            subject, _, target = ends.partition(">")
            marked = read_wording(text)
            keys = marked.without({phrase for field in marked for phrase in field if phrase[0] == "~"})
            links = {noun for noun in marked.nouns if noun.endswith(" link")}
            entries.append(
                (Concept(subject, target, read_wording(text.replace("~", "")).without(links)), keys)
            )
    return entries


@cache
def concepts() -> list[Concept]:
    return [concept for concept, _ in _entries()]


@cache
def _index() -> dict[tuple[str, Kind], list[tuple[float, Concept]]]:
    """The concepts that a phrase may name, each with a penalty for how far down it lists the phrase."""
    index = defaultdict(list)
    for concept, keys in _entries():
        kind = concept.kind
        qualities = keys.high if kind is Kind.BOOLEAN else ()
        fields = [(keys.nouns, concept), (keys.verbs, concept), (keys.counted + qualities, concept)]
        fields += [(keys.inverse_nouns, concept.flipped()), (keys.inverse_verbs, concept.flipped())]
        for order, (phrases, meant) in enumerate(fields):
            for place, phrase in enumerate(phrases):
                if content_words(phrase):
                    index[_key(phrase, kind), kind].append((min(place, 3) * 0.5 + order * 0.1, meant))
    return dict(index)


def fit(usual: str, actual: str) -> float:
    """How well a type's label suits what a concept usually has at that end. Below 0 is a clash."""
    expected, found = noun_class(usual), noun_class(actual)
    if not expected or not found:
        return -0.05 if expected and usual != expected.sort else 0
    if head_word(actual) in expected.synonyms or usual in found.synonyms:
        return 1.5
    if usual == "person" and found.synonyms[0] in word_class("creatures"):
        return 0.3
    if usual == "work" and found.synonyms[0] in word_class("works"):
        return 1
    if expected.sort == found.sort:
        return 0.7 if usual == found.sort else -0.1 if found.sort == "thing" else 0.3
    return -0.2 if {expected.sort, found.sort} == {"person", "group"} else -1.2


def match(phrases: tuple[str, ...], kind: Kind, subject: str, target: str) -> Concept | None:
    """The concept that one of these phrases best names, between types with these labels."""
    kind = kind if kind in _VALUE_KINDS.values() else Kind.ENTITY
    scored = [
        (fit(concept.subject, subject) + fit(concept.object, target) - penalty, concept)
        for phrase in phrases
        for penalty, concept in _index().get((_key(phrase, kind), kind), ())
    ]
    score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    if not best or score < -1.9:
        return None
    if kind is Kind.ENTITY and min(fit(best.subject, subject), fit(best.object, target)) < -1:
        # A driver has a depot, but is not stored in it.
        return best._replace(
            wording=Wording(nouns=best.wording.nouns[:2], high=best.wording.high, low=best.wording.low)
        )
    return best
