"""What a question says of a set of things, before any word order is chosen."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from askmesh.backends.elements import Kind
from askmesh_teach.corpora.generated.verbs import Verb
from askmesh_teach.corpora.generated.wording import Wording

# A private-use code point stands for each name until the question is whole.
FIRST_PLACEHOLDER = 0xE000
PLACEHOLDERS = 64


class Inflection(IntEnum):
    NONE = 0
    PLURAL = 1
    ADJECTIVE = 2  # Before a noun, as "Spain" becomes "Spanish".


def placeholder(index: int) -> str:
    return chr(FIRST_PLACEHOLDER + index)


def inflected(name_placeholder: str, inflection: Inflection) -> str:
    return chr(ord(name_placeholder) + PLACEHOLDERS * inflection)


def read_placeholder(name_placeholder: str) -> tuple[int, Inflection]:
    inflection, index = divmod(ord(name_placeholder) - FIRST_PLACEHOLDER, PLACEHOLDERS)
    return index, Inflection(inflection)


class Phrase(NamedTuple):
    text: str
    sort: str = ""  # person, group, place, thing, value or ''.
    many: bool = False
    short: bool = False  # Whether it can take "'s".

    @property
    def is_name(self) -> bool:
        return len(self.text) == 1

    @property
    def is_long(self) -> bool:
        return self.text.count(" ") > 4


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
    tail: str = ""  # Ends the link's words: "in 2011".
    loose: bool = False  # Whether "X's things" would be understood.


@dataclass(frozen=True)
class Description:
    noun: str = ""
    needs_noun: bool = False  # Whether the question would mean something else without it.
    names_answer: bool = False  # Whether a bare "where" or "what" would point somewhere nearer.
    sort: str = ""
    kind: Kind = Kind.ENTITY
    many: bool = False
    name: Phrase | None = None
    link: Link | None = None
    clauses: tuple[Clause, ...] = ()
    adjectives: str = ""
    superlative: str = ""
    by: str = ""  # What the superlative goes by: "by population".

    @property
    def head(self) -> str:
        return self.noun or ("person" if self.sort == "person" else "thing")

    @property
    def is_plain(self) -> bool:
        return not (self.clauses or self.adjectives or self.superlative or self.needs_noun)
