"""Turns a clause into questions, each for one of its names, dates, places or amounts."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from spacy.tokens import Token

from askmesh_teach.suggest.clause import Clause, date_in, object_of, phrase, written

_PLACES = ("GPE", "LOC", "FAC")
_THINGS = ("EVENT", "LAW", "WORK_OF_ART")
_MEASURES = ("MONEY", "QUANTITY", "PERCENT", "TIME", "DATE")
_DIMENSIONS = ("long", "tall", "high", "wide", "deep", "thick", "old")
_PERIODS = ("second", "minute", "hour", "day", "week", "month", "year", "decade", "century")
_ROUGHLY = ("about", "around", "approximately", "roughly", "nearly", "almost", "only", "just")
_FRACTIONS = ("thirds", "quarters", "fourths", "fifths", "tenths")
_LASTING = ("last", "take")
_DOES = {"VBD": "did", "VBZ": "does", "VBP": "do"}
_SAME_AS_PAST = ("built", "made", "led", "won", "found", "held", "sold", "bought", "taught", "sent")
# After these, "in" and "at" say where; after "specialise" or "result" they do not.
_PLACING = frozenset(
    """locate situate base headquarter bear bury hold build found establish open die live settle work study
    meet play sign make produce manufacture store keep film record discover invent develop originate
    teach stand lie land""".split()  # noqa: SIM905
)

Words = list[Token]


class Rewrite(NamedTuple):
    kind: str
    # Tokens of the sentence, and words of our own.
    words: Sequence[Token | str]
    # The first is as the sentence has it.
    spellings: list[Words]


def is_person(words: Words) -> bool:
    named = [word for word in words if word.lower_ not in ("and", ",", "-")]
    return len(named) > 1 and all(
        word.ent_type_ == "PERSON" and word.is_title and word.pos_ != "DET" for word in named
    )


def is_name(words: Words) -> bool:
    named = [word for word in words if word.lower_ not in ("the", "of", "-", '"')]
    return bool(named) and all(word.pos_ == "PROPN" and not word.is_lower for word in named)


def _person_in(words: Words) -> Words:
    """The name that ends a phrase such as "the Danish architect Ada Berg"."""
    name = list(takewhile(lambda word: word.ent_type_ == "PERSON", reversed(words)))[::-1]
    is_titled = all(word.tag_ in ("DT", "JJ", "NN", "NNP") for word in words[: len(words) - len(name)])
    return words if is_person(words) else name if is_titled and is_person(name) else []


def _amount(noun: Token) -> Words:
    """The number before a noun, with its "about" or "more than"."""
    numbers = [child for child in noun.lefts if child.dep_ == "nummod" and child.ent_type_ != "ORDINAL"]
    words = phrase(numbers[0]) if len(numbers) == 1 else []
    is_count = (
        bool(words) and words[0] == noun.left_edge and noun.tag_ == "NNS" and noun.lower_ not in _FRACTIONS
    )
    return words if is_count and all(child.dep_ in ("prep", "npadvmod") for child in noun.rights) else []


def _bare(amount: Words) -> Words:
    return list(dropwhile(lambda word: word.lower_ in _ROUGHLY, amount)) or amount


class Rewriter:
    def __init__(self, clause: Clause, subject: Words) -> None:
        """`subject` is the clause's own, or the name that its pronoun stands for."""
        self._clause, self._subject = clause, subject
        self._verb, self._helpers = clause.verb, clause.helpers
        self._is_passive = clause.subject.dep_ == "nsubjpass"

    def rewrites(self) -> Iterator[Rewrite]:
        yield from self._for_subject()
        for part in self._clause.parts:
            if part.dep_ == "prep":
                yield from self._for_preposition(part)
            elif part.dep_ == "agent":
                yield from self._for_agent(part)
            elif part.dep_ in ("dobj", "npadvmod", "oprd"):
                yield from self._for_object(part)
            elif part.dep_ == "attr":
                yield from self._for_value(part)
            elif part.lower_ in _DIMENSIONS and (size := phrase(part)[:-1]) and _bare(size)[0].like_num:
                words = ["how", part, *self._inverted(), *self._rest(part)]
                yield Rewrite("amount", words, [size, _bare(size)])

    def _rest(self, asked: Token | None = None) -> Words:
        return [word for part in self._clause.parts if part != asked for word in phrase(part)]

    def _inverted(self) -> list[Token | str]:
        """Subject and verb in the order of a question."""
        helpers, verb = self._helpers, self._verb
        if first := next((helper for helper in helpers if helper.dep_ != "advmod"), None):
            return [first, *self._subject, *(helper for helper in helpers if helper != first), verb]
        if verb.lemma_ == "be":
            return [verb, *self._subject, *helpers]
        # The lemmatiser makes "readie" of "readied".
        base = re.sub(r"(?<=\w\w)ie$", "y", verb.lemma_)
        return [_DOES[verb.tag_], *self._subject, *helpers, base]

    def _for_subject(self) -> Iterator[Rewrite]:
        subject, said = self._subject, [*self._helpers, self._verb, *self._rest()]
        attribute = next((part for part in self._clause.parts if part.dep_ == "attr"), None)
        # Many are "a painter", and only one is "the first painter".
        is_unique = self._verb.lemma_ != "be" or (
            attribute is not None and attribute.left_edge.lower_ == "the"
        )
        has_object = any(part.dep_ in ("dobj", "attr", "oprd") for part in self._clause.parts)
        if (person := _person_in(subject)) and is_unique and has_object:
            if "and" not in written(person).split() or self._verb.tag_ == "VBD":
                yield Rewrite("person", ["who", *said], [person])
        elif is_name(subject) and attribute is not None and is_unique and self._verb.lemma_ == "be":
            # A capital marks an office, whose holder is no "what".
            if self._clause.subject.ent_type_ in (*_PLACES, "ORG") and attribute.is_lower:
                yield Rewrite("name", ["what", *said], [subject])
        elif (amount := _amount(self._clause.subject)) and subject[: len(amount)] == amount:
            if "Number=Sing" in said[0].morph:
                return
            yield Rewrite("amount", ["how many", *subject[len(amount) :], *said], [amount, _bare(amount)])

    def _for_preposition(self, part: Token) -> Iterator[Rewrite]:
        target = object_of(part)
        if target is None:
            return
        words, rest = phrase(target), self._rest(part)
        finite = next((helper for helper in self._helpers if helper.dep_ != "advmod"), self._verb)
        is_event = finite.tag_ in ("VBD", "MD") and finite.lemma_ != "have" and self._verb.lemma_ != "be"
        if (date := date_in(part)) and is_event:
            yield Rewrite("date", ["when", *self._inverted(), *rest], [date, _bare(date)])
        elif part.lower_ in ("in", "at") and self._verb.lemma_ in _PLACING and _is_place(words):
            first = words[: next((place for place, word in enumerate(words) if word.text == ","), None)]
            yield Rewrite("place", ["where", *self._inverted(), *rest], [words, first])
        elif (
            part.lower_ in ("as", "after")
            and self._clause.parts == [part]
            and self._is_passive
            and is_name(words)
        ):
            asking = "who" if is_person(words) and part.lower_ == "after" else "what"
            yield Rewrite("name", [asking, *self._inverted(), part], [words])

    def _for_value(self, part: Token) -> Iterator[Rewrite]:
        """As in "the default port is 8080"."""
        words = phrase(part)
        is_described = self._subject[0].lower_ == "the" and self._clause.subject.pos_ == "NOUN"
        if is_described and self._verb.lemma_ == "be":
            after = [*self._inverted(), *self._rest(part)]
            if is_name(words):
                yield Rewrite("name", ["who" if is_person(words) else "what", *after], [words])
            elif len(words) <= 4 and all(
                word.like_num or word.is_currency or word.ent_type_ in _MEASURES for word in words
            ):
                yield Rewrite("amount", ["what", *after], [words, _bare(words)])

    def _for_agent(self, part: Token) -> Iterator[Rewrite]:
        words = phrase(target) if (target := object_of(part)) else []
        doer = _person_in(words) or (words if target and target.ent_type_ == "ORG" and is_name(words) else [])
        auxiliaries = [helper.lower_ for helper in self._helpers if helper.dep_ != "advmod"]
        if not doer or not self._is_passive:
            return
        is_regular = self._verb.lower_.endswith("ed") or self._verb.lower_ in _SAME_AS_PAST
        if auxiliaries in (["was"], ["were"]) and is_regular:
            adverbs = [helper for helper in self._helpers if helper.dep_ == "advmod"]
            yield Rewrite("person", ["who", *adverbs, self._verb, *self._subject, *self._rest(part)], [doer])
        elif len(self._clause.parts) == 1:
            yield Rewrite("person", ["who", *self._inverted(), part], [doer])

    def _for_object(self, part: Token) -> Iterator[Rewrite]:
        words, amount, after = phrase(part), _amount(part), [*self._inverted(), *self._rest(part)]
        if amount and part.lemma_ in _PERIODS and self._verb.lemma_ in _LASTING and words[-1] == part:
            yield Rewrite("amount", ["how long", *after], [words, _bare(words)])
        elif amount and part.dep_ == "dobj":
            # "How many days of leave ...", but "how many seats did it take from them".
            of = next((object_of(child) for child in part.rights if child.lower_ == "of"), None)
            end = words.index(of if of is not None and of in words else part) + 1
            counted = [*_bare(amount), *words[len(amount) : words.index(part) + 1]]
            question = [
                "how many",
                *words[len(amount) : end],
                *self._inverted(),
                *words[end:],
                *self._rest(part),
            ]
            yield Rewrite("amount", question, [amount, _bare(amount), counted])
        elif part.dep_ == "dobj" and part.ent_type_ == "MONEY" and words[-1] == part:
            yield Rewrite("amount", ["how much", *after], [words])
        elif part.dep_ != "npadvmod" and is_name(words):
            is_called = part.dep_ == "oprd" and self._verb.lemma_ in ("call", "name", "rename", "nickname")
            # Whether an object is "who" or "what" is too often misjudged, so only sure things are asked.
            if is_called or (part.dep_ == "dobj" and part.ent_type_ in _THINGS and self._rest(part)):
                yield Rewrite("name", ["what", *after], [words])


def _is_place(words: Words) -> bool:
    return is_name([word for word in words if word.text != ","]) and words[-1].ent_type_ in _PLACES
