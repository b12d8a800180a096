"""A verb phrase, and the shapes that it takes in statements, questions and relative clauses."""

from functools import cache
from typing import NamedTuple

from askmesh.english.verbs import Forms, conjugate, is_participle, verb_forms
from askmesh_teach.corpora.generated.wordlists import word_class

BE = Forms("be", "is", "was", "been", "being")
HAVE = conjugate("have")


class Verb(NamedTuple):
    forms: Forms
    past: bool
    rest: str  # What follows the verb. The object goes at `_`, or else at the end.

    @property
    def preposition(self) -> str:
        last = self.rest.rpartition(" ")[2]
        return last if last in word_class("prepositions") else ""

    @property
    def counts(self) -> str:
        """What its object is a number of: "goals" in "scored _ goals"."""
        things = self.rest.removeprefix("_ ")
        return (
            things
            if things != self.rest and self.forms is not BE and things.endswith(("s", "people"))
            else ""
        )

    def bare(self) -> "Verb":
        """Without its last preposition: "was born", to go with "where" or "before 1990"."""
        return self._replace(rest=self.rest.removesuffix(self.preposition).strip())

    def taking(self, complement: str) -> "Verb":
        before, _, after = self.rest.partition("_")
        return self._replace(rest=f"{before} {complement} {after}".strip())

    def passive(self) -> "Verb | None":
        if self.rest or self.forms.base in word_class("verbs without a passive"):
            return None
        return Verb(BE, self.past, f"{self.forms.participle} by")

    def auxiliary(self, many: bool) -> str:
        if self.forms is BE:
            return (("is", "are"), ("was", "were"))[self.past][many]
        return "did" if self.past else ("does", "do")[many]

    def after_auxiliary(self) -> str:
        return self.rest if self.forms is BE else f"{self.forms.base} {self.rest}"

    def finite(self, many: bool) -> str:
        if self.forms is BE:
            return f"{self.auxiliary(many)} {self.rest}"
        word = self.forms.past if self.past else self.forms.base if many else self.forms.present
        return f"{word} {self.rest}"

    def perfect(self) -> str:
        return f"{self.forms.participle} {self.rest}"

    def reduced(self) -> str | None:
        """As it follows a noun with no "that": "written by X", "containing X", "with X"."""
        if self.forms is BE:
            is_adjective = (
                self.rest.isascii() and self.rest.replace(" ", "").isalpha() and not self.rest.endswith("ed")
            )
            return None if is_adjective or self.rest.startswith(("a ", "an ", "the ")) else self.rest
        if self.forms == HAVE:
            return f"with {self.rest}"
        return None if self.past else f"{self.forms.gerund} {self.rest}"


@cache
def verb(phrase: str) -> Verb:
    """Read a phrase as it follows a singular subject: "was born in", "reports to", "wrote"."""
    first, _, rest = phrase.partition(" ")
    if first in ("is", "was"):
        return Verb(BE, first == "was", rest)
    forms = verb_forms(first)
    return Verb(forms, first == forms.past or is_participle(first), rest)


def being(complement: str) -> Verb:
    return Verb(BE, False, complement)


def having(complement: str) -> Verb:
    return Verb(HAVE, False, complement)
