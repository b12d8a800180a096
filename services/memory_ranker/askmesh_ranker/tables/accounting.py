"""Which words a reading uses, for what, and which it leaves out."""

import re
from typing import NamedTuple

import numpy as np

from askmesh.english.units import MEASURES, unit_of
from askmesh.english.words import FUNCTION_WORDS, name_key
from askmesh.models.signatures import Array
from askmesh_ranker.candidates.grammar import negations
from askmesh_ranker.tables.grammar.choices import Keyword, Option, Role
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.schema import Field, Hop, Kind
from askmesh_ranker.tables.search import Found, Reading

# Keywords that only join the others say nothing to people.
_IN_WORDS = {
    Keyword.EXISTS: "yes or no",
    Keyword.UNIQUE: "each once",
    Keyword.ISNT: "is not",
    Keyword.ATLEAST: "at least",
    Keyword.ATMOST: "at most",
    Keyword.UP: "lowest first",
    Keyword.DOWN: "highest first",
    Keyword.FIRST: "only the first",
    Keyword.NTH: "place",
    Keyword.DISTINCT: "how many different",
    Keyword.COUNT: "how many",
    Keyword.SUM: "total",
    Keyword.MEAN: "average",
    Keyword.DEVIATION: "standard deviation",
    Keyword.SHARE_OF_ALL: "share",
    Keyword.EVERYTHING: "every column",
    Keyword.TRUE: "yes",
    Keyword.FALSE: "no",
} | dict.fromkeys(
    map(Keyword, ("show", "where", "row", "value", "end", "is", "compare", "sub", "arrive", "sort", "by")), ""
)
_PURPOSES = {Role.TESTED: "test {}", Role.FLAG: "test {}", Role.SORTED: "sort by {}", Role.GROUP: "per {}"}
_PURPOSES |= {Role.FIRST: "show {}", Role.SHOWN: "show {}", Role.HOP: "through {}"}
_CLEAR_SHARE = 0.3
# A bound or a flag may say a negation by its opposite: "not over 5" is "at most 5".
_NEGATIVE = frozenset(
    map(Keyword, "isnt without false missing lacks except only unique above below atleast atmost".split())  # noqa: SIM905
)
_DOUBLE_NEGATION = re.compile(r"\b(not|never|\w+n['’]t) (?:out of|without|missing|lacking)\b", re.IGNORECASE)


class WordUse(NamedTuple):
    weight: float
    part: str


class Leftovers(NamedTuple):
    """What one reading leaves of the question, as `left_out` and `unexplained` give it."""

    literals: list[tuple[Literal, float]]
    words: Array


def leftovers(found: Found, reading: Reading) -> Leftovers:
    return Leftovers(left_out(found, reading), unexplained(found, reading))


def word_uses(found: Found, reading: Reading) -> list[WordUse]:
    """For each word, its share in all the choices, and the parts of the query that it clearly led to."""
    words = found.question.words
    weights, parts = np.full(len(words), 1e-6), [list[str]() for _ in words]
    for choice in reading.choices:
        if not (name := _name(choice.option)):
            continue
        shares = choice.words
        if isinstance(literal := choice.option, Literal):
            shares = np.array([literal.overlaps(word.start, word.end) for word in words], float)
        weights += shares / max(shares.sum(), 1)
        part = _PURPOSES.get(choice.decision.role, "{}") if not isinstance(choice.option, Keyword) else "{}"
        for place in np.flatnonzero(shares >= _CLEAR_SHARE).tolist():
            parts[place].append(part.format(name))
    return [
        WordUse(weight, ", ".join(dict.fromkeys(own)))
        for weight, own in zip((weights / weights.sum()).tolist(), parts, strict=True)
    ]


def _name(option: Option) -> str:
    if isinstance(option, Keyword):
        return _IN_WORDS.get(option, option)
    if isinstance(option, Literal):
        return f"the value “{option.text}”"
    return (option.reference if isinstance(option, Hop) else option).labels[0]


def left_out(found: Found, reading: Reading) -> list[tuple[Literal, float]]:
    """The literals that the reading does not use, each with the probability that the right one does."""
    used = [each.option for each in reading.choices if isinstance(each.option, Literal)]
    return [
        (literal, float(found.priors[found.question.places[literal]]))
        for literal in found.question.context.literals
        if not any(literal.overlaps(each.start, each.end) for each in used)
    ]


def unconverted(found: Found, reading: Reading, left: list[tuple[Literal, float]]) -> list[Literal]:
    """The units that are asked for, as by "in pounds", if the reading gives a column in another."""
    given = {
        unit_of(each.option.labels[0]) or ""
        for each in reading.choices
        if isinstance(each.option, Field) and each.decision.role in (Role.FIRST, Role.SHOWN, Role.OPERAND)
    }
    return [
        literal
        for literal, _ in left
        if found.question.text.lower().endswith(" in ", 0, literal.start)
        and not literal.number
        and literal.unit not in given
        and MEASURES.get(literal.unit) in {MEASURES[unit] for unit in given if unit}
    ]


def dropped_negations(found: Found, reading: Reading) -> list[str]:
    """The negating words that the reading leaves out, so that it answers the opposite question."""
    question, chosen = found.question, {each.option for each in reading.choices}
    if not _NEGATIVE.isdisjoint(chosen):
        # Two negations cancel, so a reading that denies something has used only one of them.
        twice = _DOUBLE_NEGATION.search(question.text)
        return [twice[1]] if twice and not {Keyword.FALSE, Keyword.MISSING}.isdisjoint(chosen) else []
    keys = ["", *(word.key for word in question.words), ""]
    labels = {word for each in chosen if isinstance(each, Field) for word in name_key(each.labels[0]).split()}
    literals = [each for each in chosen if isinstance(each, Literal)]
    words = (
        question.words[place - 1]
        for place in negations(keys)
        # "Whether or not" negates nothing, and "no" also stands for "number".
        if keys[place - 1] != "or"
        and (keys[place] != "no" or not (keys[place + 1] in ("of", "") or keys[place + 1].isdigit()))
    )
    return [
        question.text[word.start : word.end]
        for word in words
        if word.key not in labels and not any(each.overlaps(word.start, word.end) for each in literals)
    ]


def unexplained(found: Found, reading: Reading) -> Array:
    """For each word, from 0 to 1: how far it is in no literal, and like no label, that the reading uses."""
    question, chosen = found.question, [each.option for each in reading.choices]
    places = {field.id: place for place, field in enumerate(question.context.fields)}
    fields = [each for each in chosen if isinstance(each, Field)]
    tables = {each.table for each in fields} | {each.end for each in chosen if isinstance(each, Hop)}
    columns = [places[key] for key in (*tables, *(each.id for each in fields if each.kind is not Kind.TABLE))]
    said = [each for each in chosen if isinstance(each, Literal) and each not in reading.built.unknown]
    explained: Array = question.likeness[:, columns].max(1, initial=0)
    for place, word in enumerate(question.words):
        is_said = any(each.overlaps(word.start, word.end) for each in said)
        # A small word such as "those" or "why" can be to blame too.
        is_small = word.key in FUNCTION_WORDS and found.blame[place] < _CLEAR_SHARE
        explained[place] = 1 if is_said or is_small else explained[place]
    left: Array = 1 - explained.clip(max=1)
    return left
