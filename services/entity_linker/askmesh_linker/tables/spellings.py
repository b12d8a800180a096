"""The ways in which a question may spell a stored value, and how good a match each is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

from askmesh.backends.values import Value
from askmesh.english.words import FUNCTION_WORDS

EXACT = 1.0
INFLECTED = 0.9  # Also another order of the words, or other spaces between them.
RELATED = 0.8  # "French" for France.
MISSPELT = 0.7
INITIALS = 0.6
SHORTENED = 0.5  # "Math" for Mathematics.
LENGTHENED = 0.45  # "Professor" for Prof.
FIRST_LETTER = 0.3


class Hit(NamedTuple):
    """A stored value, and the question's words first..last (inclusive) that spell it or a part of it."""

    first: int
    last: int
    value: Value
    quality: float
    is_whole: bool = True


class Run(NamedTuple):
    first: int
    last: int
    quality: float
    is_whole: bool


def spelt_run(
    parts: Sequence[str], keys: Sequence[str], forms: Sequence[Mapping[str, float]], place: int
) -> Run:
    """The words around one of the question's that spell some of a value's parts, in any order.

    `forms` has, for each word of the question, the stored words that it may stand for.
    """
    anchor = max(range(len(parts)), key=lambda position: forms[place].get(parts[position], 0))
    found = {anchor: (place, forms[place].get(parts[anchor], 0))}  # By position in the value.
    for step in (1, -1):
        at, expected = place + step, anchor + step
        while 0 <= at < len(keys):
            position, quality = _part_spelt(parts, keys[at], forms[at], expected, found)
            if quality:
                found[position], expected = (at, quality), position + step
            elif keys[at] not in ("and", "of", "the") or keys[at - step] in FUNCTION_WORDS:
                break
            at += step
    is_whole = all(position in found or part in FUNCTION_WORDS for position, part in enumerate(parts))
    # A part of a name neither starts nor ends with a word such as "of".
    places = [at for at, _ in found.values() if is_whole or keys[at] not in FUNCTION_WORDS]
    quality = min(INFLECTED, *(quality for _, quality in found.values()))
    if not is_whole:
        quality *= 0.3 + 0.5 * sum(len(parts[position]) for position in found) / sum(map(len, parts))
        # People cut a name short far more often than they take a word from its middle.
        if set(found) == set(range(len(found))) and all(each == EXACT for _, each in found.values()):
            quality = max(quality, INITIALS)
    return Run(min(places), max(places), quality, is_whole)


def _part_spelt(
    parts: Sequence[str], key: str, forms: Mapping[str, float], expected: int, taken: Mapping[int, object]
) -> tuple[int, float]:
    """The part that comes next may be spelt more loosely than the others."""
    if 0 <= expected < len(parts) and expected not in taken:
        part = parts[expected]
        if quality := EXACT if part == key else forms.get(part):
            return expected, quality
        if key not in FUNCTION_WORDS and part not in FUNCTION_WORDS and (key + part).isalpha():
            length = min(len(key), len(part))
            if length > 3 and OSA.distance(key, part) <= (1 if length < 6 else 2):
                return expected, MISSPELT
            if key.startswith(part) or part.startswith(key):
                return expected, INITIALS
    if key not in FUNCTION_WORDS:
        for position, part in enumerate(parts):
            if part in forms and position not in taken:
                return position, forms[part]
    return 0, 0
