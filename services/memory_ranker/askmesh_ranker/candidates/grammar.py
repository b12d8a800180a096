"""What English says outright, and so need not be left to the network."""

import re
from collections.abc import Sequence

from askmesh.backends.local.moves import Comparator
from askmesh.english.words import FUNCTION_WORDS

_NEGATING = re.compile(
    r"not?|never|neither|nor|non|none|without|except|excluding|outside|cannot"
    r"|(?:do|does|did|is|are|was|were|has|have|had|ca|wo)nt"
)
# These negate only sometimes: "other than", "lacks a fax".
_MAYBE_NEGATING = re.compile(r"other|besides|apart|aside|but|exclud\w+|lack\w*|missing|zero|(?:un|non)\w{3,}")
_MORE = "(?:more|greater|higher|later) than|over|above|after|exceeds?|exceeding"
_LESS = "(?:less|fewer|lower|earlier) than|under|below|before|prior to"
_BOUNDS = [
    (re.compile(pattern), comparator)
    for pattern, comparator in (
        (
            rf"\b(?:not? (?:{_LESS})|at least|since) #|# (?:\w+ )?or (?:more|later|after|above|over)\b",
            Comparator.AT_LEAST,
        ),
        (
            rf"\b(?:not? (?:{_MORE})|at most|up to) #|# (?:\w+ )?or (?:less|fewer|earlier|before|below)\b",
            Comparator.AT_MOST,
        ),
        (r"\bor (?:after|above|over) #", Comparator.AT_LEAST),
        (r"\bor (?:before|below|under) #", Comparator.AT_MOST),
        (rf"\b(?:{_MORE}) #", Comparator.ABOVE),
        (rf"\b(?:{_LESS}) #", Comparator.BELOW),
        (r"\b(?:exactly|in|during|on) #", Comparator.WITHIN),
    )
]
_COMPLEMENTS = {
    Comparator.ABOVE: Comparator.AT_MOST,
    Comparator.BELOW: Comparator.AT_LEAST,
    Comparator.AT_LEAST: Comparator.BELOW,
    Comparator.AT_MOST: Comparator.ABOVE,
    Comparator.WITHIN: Comparator.WITHIN,
}
_OPENING = re.compile(r"(?:which|what|how many|list(?: all)?(?: the)?)((?: \w+)?)")


def negations(keys: Sequence[str]) -> list[int]:
    """The places of the words that negate, other than in a bound such as "no more than", or "not out of"."""
    return [
        place
        for place, key in enumerate(keys)
        if _NEGATING.fullmatch(key)
        and not re.match(rf"(?:{_MORE}|{_LESS}|out of)\b", " ".join(keys[place + 1 : place + 3]))
    ]


def double_negations(keys: Sequence[str]) -> list[int]:
    """The places of the words that negate a negation, and so affirm: "not without", "not out of"."""
    return [
        place
        for place, key in enumerate(keys)
        if _NEGATING.fullmatch(key)
        and re.match(r"(?:without|out of)\b", " ".join(keys[place + 1 : place + 3]))
    ]


def most_negations(keys: Sequence[str]) -> int:
    return (
        len(negations(keys))
        + sum(bool(_MAYBE_NEGATING.fullmatch(key)) for key in keys)
        + keys.count("neither")
    )


def may_deny(keys: Sequence[str], place: int) -> bool:
    """Whether the word at `place` can be denied: a negation stands before what it denies."""
    return any(_NEGATING.fullmatch(key) or _MAYBE_NEGATING.fullmatch(key) for key in keys[:place])


def is_agent(keys: Sequence[str], verb: int, name: int, is_possessive: bool) -> bool:
    """Whether the name acts: it does in "X hired" and "hired by X", but not in "hired X" or "X's boss"."""
    is_passive = list(keys[verb + 1 : verb + 2]) == ["by"]
    return (name < verb and not is_possessive) != is_passive


def comparators(keys: Sequence[str], first: int, last: int) -> tuple[Comparator, ...]:
    """How the number or date at first..last may be compared, given the words around it."""
    around = " ".join([*keys[max(first - 3, 0) : first], "#", *keys[last + 1 : last + 4]])
    for pattern, comparator in _BOUNDS:
        if pattern.search(around):
            may_be_negated = any(place < first for place in negations(keys))
            return tuple({comparator, _COMPLEMENTS[comparator]}) if may_be_negated else (comparator,)
    return tuple(Comparator)


def is_asked_for(keys: Sequence[str], first: int, last: int) -> bool:
    """Whether the noun at first..last heads the opening phrase, as in "which red chairs are"."""
    opening = _OPENING.fullmatch(" ".join(keys[:first]))
    ends_phrase = keys[last].endswith("s") or last + 1 == len(keys) or keys[last + 1] in FUNCTION_WORDS
    return opening is not None and ends_phrase and FUNCTION_WORDS.isdisjoint(opening[1].split())
