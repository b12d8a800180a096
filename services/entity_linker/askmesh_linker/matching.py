"""Finds the names that a question may hold, and where."""

import math
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise, product

from askmesh.backends.elements import Form
from askmesh.backends.names import Name, Names
from askmesh.english.name_forms import related_forms
from askmesh.english.nouns import is_plural, singular
from askmesh.english.words import FUNCTION_WORDS, Word
from askmesh.models.encoder import shared_encoder

_LONGEST_NAME = 14
_MOST_MATCHES = 32
_WORDS_AROUND_SPLIT = 3


class Spelling(IntEnum):
    EXACT = 0
    INFLECTED = 1
    MISSPELT = 2
    INITIALS = 3


@dataclass(slots=True)
class Match:
    """A name, and the question's words first..last (inclusive) that spell some of it."""

    name: Name
    first: int
    last: int
    found: tuple[int, ...]  # Positions, within the name, of the words that were spelt.
    spelling: Spelling
    letters: int
    length: int

    @property
    def whole(self) -> bool:
        return len(self.found) == self.length

    @property
    def share(self) -> float:
        return self.letters / (len(self.name.key) - self.length + 1)

    @property
    def promise(self) -> float:
        return (
            math.log(self.letters)
            + 2 * self.share
            - 0.2 * self.spelling
            - 0.4 * math.log(self.name.rank + 1000)
        )


def find_matches(index: Names, question: str, words: tuple[Word, ...]) -> list[Match]:
    keys = [word.key for word in words]
    content = [place for place, key in enumerate(keys) if key and key not in FUNCTION_WORDS]
    spelt: dict[str, dict[int, Spelling]] = {}
    for place in content:
        for spelling, others in (
            (Spelling.MISSPELT, index.corrections(keys[place])),
            (Spelling.INFLECTED, related_forms(keys[place])),
        ):
            for other in others:
                spelt.setdefault(other, {})[place] = spelling
    for place, key in enumerate(keys):
        spelt.setdefault(key, {})[place] = Spelling.EXACT

    matches = _whole_names(index, keys)
    names = dict.fromkeys(
        index.exact([word for place in content for word in index.corrections(keys[place])])
        + _partial_names(index, [keys[place] for place in content])
    )
    known = {match.name for match in matches}
    matches += filter(None, (_align(name, spelt, keys) for name in names if name not in known))
    for place in content:
        for name in index.with_initials(keys[place]):
            length = name.key.count(" ") + 1
            matches.append(Match(name, place, place, (0,), Spelling.INITIALS, len(keys[place]), length))

    best: dict[tuple[int, int], Match] = {}
    for match in sorted(matches, key=lambda match: (-match.promise, match.name.form)):
        if not _is_ordinary_word(match, question, words):
            best.setdefault((match.name.node, match.last), match)
    return list(best.values())[:_MOST_MATCHES]


def _whole_names(index: Names, keys: list[str]) -> list[Match]:
    spans: dict[str, list[tuple[int, int, Spelling]]] = {}
    for first, key in enumerate(keys):
        for last in range(first, min(first + _LONGEST_NAME, len(keys))):
            phrase = " ".join(keys[first : last + 1])
            spans.setdefault(phrase, []).append((first, last, Spelling.EXACT))
            if last - first < 2 and FUNCTION_WORDS.isdisjoint((key, keys[last])):
                for other in related_forms(phrase):
                    spans.setdefault(other, []).append((first, last, Spelling.INFLECTED))
    for first, (left, right) in enumerate(pairwise(keys)):
        # A word of a name may have been typed as two: "Birch Iron Works".
        reach = _WORDS_AROUND_SPLIT if index.containing(left + right) else 0
        for start, end in product(
            range(max(first - reach, 0), first + 1), range(first + 2, min(first + 2 + reach, len(keys)) + 1)
        ):
            phrase = " ".join([*keys[start:first], left + right, *keys[first + 2 : end]])
            spans.setdefault(phrase, []).append((start, end - 1, Spelling.MISSPELT))
    matches = []
    for name in index.exact(list(spans)):
        length = name.key.count(" ") + 1
        for first, last, spelling in spans[name.key]:
            letters = len(name.key) - length + 1
            matches.append(Match(name, first, last, tuple(range(length)), spelling, letters, length))
    return [match for match in matches if match.letters]


def _partial_names(index: Names, content: list[str]) -> list[Name]:
    variants = [[key, *index.corrections(key), *_singulars(key)] for key in content]
    terms: list[tuple[str, ...]] = [(word,) for words in variants for word in words]
    for left, right in pairwise(variants):
        terms += [(one, right[0]) for one in left] + [(left[0], other) for other in right[1:]]
    terms += zip(content, content[2:], strict=False)
    return [
        name
        for term in terms
        if all(index.containing(word) for word in term)
        for name in index.containing(*term)
    ]


def _singulars(word: str) -> list[str]:
    return [singular(word)] if len(word) > 3 and word.endswith("s") and is_plural(word) else []


def _align(name: Name, spelt: dict[str, dict[int, Spelling]], keys: list[str]) -> Match | None:
    """The run of question words that spells most of the name, in any order."""
    parts = name.key.split()
    hits = sorted(
        (place, spelling, position)
        for position, part in enumerate(parts)
        for place, spelling in spelt.get(part, {}).items()
    )
    runs: list[dict[int, tuple[int, Spelling]]] = []
    previous = -9
    for place, spelling, position in hits:
        if place == previous:
            continue
        if place - previous > 2 or (position in runs[-1] and parts.count(parts[position]) == 1):
            runs.append({})
        if position not in runs[-1]:
            runs[-1][position] = (place, spelling)
            previous = place
    candidates = []
    for run in runs:
        anchors = [place for place, _ in run.values() if keys[place] not in FUNCTION_WORDS]
        if not anchors:
            continue
        # A function word belongs to the name only where the name has it.
        shifts = {place - position for position, (place, _) in run.items() if place in anchors}
        kept = {
            position: hit
            for position, hit in run.items()
            if min(anchors) <= hit[0] <= max(anchors) or hit[0] - position in shifts
        }
        places, spellings = zip(*kept.values(), strict=True)
        letters = sum(len(parts[position]) for position in kept)
        found = tuple(sorted(kept))
        candidates.append(Match(name, min(places), max(places), found, max(spellings), letters, len(parts)))
    return max(candidates, key=lambda match: match.promise, default=None)


def _is_ordinary_word(match: Match, question: str, words: tuple[Word, ...]) -> bool:
    """Whether a name such as THE or CAN only coincides with a word of the sentence."""
    word = words[match.first]
    # A single real word is never taken for a misspelling: "Iceland" does not mean Ireland.
    if match.first == match.last and match.spelling == Spelling.MISSPELT and shared_encoder().knows(word.key):
        return True
    if match.first != match.last or word.key not in FUNCTION_WORDS:
        return False
    typed = question[word.start : word.end]
    if question.isupper() or (match.first == 0 and typed.istitle()):
        return True
    return not (typed.isupper() if match.name.form == Form.CODE else typed[0].isupper())
