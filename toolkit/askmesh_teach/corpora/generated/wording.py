"""The ways to say one link, from a known thing A to a sought thing B."""

from typing import NamedTuple

from askmesh.english.adjectives import graded
from askmesh_teach.corpora.generated.wordlists import content_words, items

Phrases = tuple[str, ...]
# The tag of each field in the data files, in the fields' order.
TAGS = ("n", "N", "v", "V", "q", "Q", "p", "P", "hi", "lo", "c", "u")
_PAIRED_FIELDS = 8


class Wording(NamedTuple):
    """Each field lists its likeliest phrases first."""

    nouns: Phrases = ()  # B is the ... of A.
    inverse_nouns: Phrases = ()  # A is the ... of B.
    verbs: Phrases = ()  # A ... B.
    inverse_verbs: Phrases = ()  # B ... A.
    idioms: Phrases = ()  # Whole questions for B, with `_` for A.
    inverse_idioms: Phrases = ()
    peers: Phrases = ()  # What A calls the others that share its B.
    inverse_peers: Phrases = ()
    high: Phrases = ()  # Adjectives for A when B is high, late or true.
    low: Phrases = ()
    counted: Phrases = ()  # B is how many ... A has.
    units: Phrases = ()

    def flipped(self) -> "Wording":
        return Wording(*(self[index ^ 1] for index in range(_PAIRED_FIELDS)))

    def merged(self, *others: "Wording") -> "Wording":
        fields = zip(self, *others, strict=True)
        return Wording(*(tuple(dict.fromkeys(sum(field, ()))) for field in fields))

    def mixed(self, other: "Wording") -> "Wording":
        """Merge, with the other's phrases second only to the first of these."""
        return Wording(*(field[:1] for field in self)).merged(other, self)

    def without(self, phrases: set[str]) -> "Wording":
        return Wording(*(tuple(phrase for phrase in field if phrase not in phrases) for field in self))

    def words(self) -> list[str]:
        """Content words, taking the fields in turns so that each one's best come first."""
        ranked = sorted((place, phrase) for field in self[:-1] for place, phrase in enumerate(field))
        return list(dict.fromkeys(word for _, phrase in ranked for word in content_words(phrase)))


def read_wording(text: str) -> Wording:
    """Read `n author, writer; V wrote`."""
    fields = dict(field.strip().split(" ", 1) for field in text.split(";") if field.strip())
    if unknown := fields.keys() - set(TAGS):
        raise ValueError(f"unknown tags {sorted(unknown)} in {text!r}")
    return Wording(*(items(fields.get(tag, "")) for tag in TAGS))


def role_words(wording: Wording) -> list[str]:
    """The words that cast B as the one who acts or holds a role: B "hired" A, or A's "boss" is B."""
    active = [phrase for phrase in wording.inverse_verbs if not phrase.endswith(" by")]
    passive = [phrase for phrase in wording.verbs if phrase.endswith(" by")]
    return Wording(wording.nouns, verbs=tuple(passive), inverse_verbs=tuple(active)).words()


def pole_words(adjectives: Phrases) -> list[str]:
    forms = (form for adjective in adjectives for form in (*reversed(graded(adjective)), adjective))
    return list(dict.fromkeys(form.rpartition(" ")[2] for form in forms))
