"""Noun phrases, and the clauses that narrow them.

A clause belongs to the nearest noun before it. Phrases are put together so that this always holds.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from askmesh.english.nouns import indefinite, plural
from askmesh.query.english.labels import conjugated, is_countable, is_state
from askmesh.query.nodes import Step

OTHER_THAN = "other than "
_JOINING_WORDS = ("whose ", "that ", "with ")


class Clause(NamedTuple):
    """One statement, as it follows a singular noun, as it follows a plural, and as a sentence."""

    one: str
    many: str
    sentence: tuple[str, ...]  # The subject goes between each two pieces.
    is_open: bool = False  # Whether it ends in a clause about another noun, which more words would join.
    opener: str = ""  # "both" or "either", which shows where it begins when it is joined to others.

    def about(self, subject: str) -> str:
        return subject.join(self.sentence)


def whose(attribute: str, verb: str, rest: str, is_open: bool = False) -> Clause:
    relative = f"whose {attribute} {verb} {rest}"
    return Clause(relative, relative, (f"the {attribute} of ", f" {verb} {rest}"), is_open)


def that(verb: str, rest: str, negated: bool = False, is_open: bool = False) -> Clause:
    """A clause whose subject is the noun. The verb is in the singular: "reports to", "is located in"."""
    one, many = (f"{conjugated(verb, number, negated)} {rest}".rstrip() for number in (False, True))
    if verb == "has" and not negated:
        short = f"with {rest}"
    elif rest and is_state(verb):
        short = one.partition(" ")[2]  # "The orders placed in 1998" needs no "that were".
    else:
        return Clause(f"that {one}", f"that {many}", ("", f" {one}"), is_open)
    return Clause(short, short, ("", f" {one}"), is_open)


def object_of(subject: str, verb: str) -> Clause:
    """A clause whose object is the noun: "that Ona reports to"."""
    relative = f"that ({subject}) {verb}" if " that " in subject else f"that {subject} {verb}"
    return Clause(relative, relative, (f"{subject} {verb} ", ""))


def joined(clauses: Sequence[Clause], word: str = "and") -> Clause:
    """The shortest forms come first and the open ones last. A comma closes an open one that is not last."""
    if len(clauses) == 1:
        return clauses[0]
    ordered = sorted(clauses, key=lambda each: (each.is_open, each.one.startswith(_JOINING_WORDS)))
    first, *others = ordered = list(map(_opened, ordered))
    for other in others:
        joint = f", {word} {'also' if word == 'and' else 'else'} " if first.is_open else f" {word} "
        middle = first.sentence[-1] + joint + other.sentence[0]
        if word == "and" and first is ordered[0] and first.one.startswith(OTHER_THAN) and not first.is_open:
            joint = " "
        first = Clause(
            first.one + joint + other.one,
            first.many + joint + other.many,
            (*first.sentence[:-1], middle, *other.sentence[1:]),
            other.is_open,
        )
    return first._replace(is_open=True, opener="both" if word == "and" else "either")


def _opened(clause: Clause) -> Clause:
    one, many, start = (
        f"{clause.opener} {words}" if clause.opener else words
        for words in (clause.one, clause.many, clause.sentence[0])
    )
    return Clause(one, many, (start, *clause.sentence[1:]), clause.is_open)


def listed(items: Iterable[str], word: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def _spaced(*words: str) -> str:
    return " ".join(filter(None, words))


@dataclass(frozen=True)
class Phrase:
    """Some things or values: "the" `amount` `noun` `tail` `clauses` "among" `among`, or else `names`."""

    noun: str = "thing"
    many: bool = False
    kind: str = "thing"  # As on a step.
    names: tuple[str, ...] = ()  # Or any words that stand as they are.
    amount: str = ""
    tail: str = ""
    clauses: tuple[Clause, ...] = ()
    among: str = ""
    unit: str = ""
    is_nested: bool = False  # Whether the names or the tail hold a phrase that a further clause would join.
    is_row: bool = False  # Whether it is the row that a value or a condition speaks of.
    determiner: str = "the"
    columns: tuple["Phrase", ...] = ()  # What a query's columns are called.
    joins: frozenset[Step] = frozenset()  # First steps whose neighbours each have a row of their own.

    @property
    def is_plain(self) -> bool:
        return not (self.names or self.tail or self.clauses or self.among or self.amount)

    @property
    def is_open(self) -> bool:
        return bool(self.is_nested or self.clauses or self.among)

    def head(self, many: bool) -> str:
        return plural(self.noun) if many and is_countable(self.noun) else self.noun

    def after_noun(self, many: bool) -> str:
        if self.names:
            return f"among {listed(self.names)}"
        clause = joined(self.clauses) if self.clauses else None
        words = _spaced(self.tail, (clause.many if many else clause.one) if clause else "")
        return f"{words}, among {self.among}".removeprefix(", ") if self.among else words

    def bare(self, many: bool = False) -> str:
        """With no article."""
        if self.amount:
            return f"{self.head(many)} among {self.definite()}"
        return _spaced(self.head(many), self.after_noun(many))

    def definite(self) -> str:
        if self.names:
            return listed(self.names)
        determiner = "all" if self.many and self.is_plain and self.determiner == "the" else self.determiner
        return _spaced(determiner, self.amount, self.head(self.many), self.after_noun(self.many))

    def each(self) -> str:
        if not self.many:
            return self.definite()
        if self.names or self.amount or self.determiner != "the":
            return f"each of {self.definite()}"
        return f"each {self.bare()}"

    def any(self) -> str:
        if self.names and not (self.many and self.is_nested):
            return listed(self.names, "or")
        if not self.many:
            return self.definite()
        return indefinite(self.noun) if self.is_plain else f"one of {self.definite()}"

    def narrowed(self, clauses: Sequence[Clause]) -> "Phrase":
        if not clauses:
            return self
        if self.is_nested and len(clauses) == 1 and clauses[0].one.startswith(OTHER_THAN):
            return replace(self.emptied(), names=(f"{self.definite()}, {clauses[0].one}",), is_nested=True)
        if not self.many and (self.names or self.among or self.is_nested):
            condition = joined(clauses).about("it" if self.kind != "thing" else f"that {self.noun}")
            return replace(self.emptied(), names=(f"{self.definite()}, if {condition}",), is_nested=True)
        if self.names or self.amount or self.among or self.is_nested:
            return replace(self.emptied(), clauses=tuple(clauses), among=self.definite())
        return replace(self, clauses=(*self.clauses, *clauses))

    def picked(self, clause: Clause, amount: str) -> "Phrase":
        """The best one, or so many: what passes the earlier clauses is ranked, and not the reverse."""
        if self.names or self.amount or self.determiner != "the" or self.tail:
            among = self.definite()
        else:
            among = "" if self.is_plain else f"those {self.after_noun(many=True)}"
        noun = "one" if self.names and self.noun == "thing" and not amount else self.noun
        return replace(
            self.emptied(), noun=noun, many=bool(amount), amount=amount, clauses=(clause,), among=among
        )

    def emptied(self) -> "Phrase":
        """The same sort of thing, with nothing said of it."""
        return Phrase(self.noun, self.many, self.kind, unit=self.unit, columns=self.columns)
