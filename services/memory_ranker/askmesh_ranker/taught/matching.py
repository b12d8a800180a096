"""Finds the taught questions that a question repeats, with the same values or with others."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from askmesh.english.words import Word
from askmesh_ranker.taught.questions import Key, Taught, places_of, tokens_of

_BLANK = ""  # No token is empty.
_MOST_OF_A_WORDING = 7


class Match(NamedTuple):
    taught: Taught
    tokens: Sequence[Word]  # Of the question that was asked.
    fills: Sequence[range] = ()  # The tokens in each blank. There are none if the words are all the same.

    def moved(self, start: int, end: int) -> range:
        """The tokens of the asked question that stand for this stretch of the taught one."""
        own = tokens_of(self.taught.question)
        blanks = [places_of(own, blank.start, blank.end) for blank in self.taught.blanks]

        def move(place: int) -> int:
            pairs = zip(blanks, self.fills, strict=False)
            return place + sum(len(fill) - len(blank) for blank, fill in pairs if blank.stop <= place)

        places = places_of(own, start, end)
        return range(move(places.start), move(places.stop))


@dataclass
class _Branch:
    """A node of a trie of wordings."""

    following: dict[str, "_Branch"] = field(default_factory=dict)
    ending: list[Taught] = field(default_factory=list)


class TaughtIndex:
    def __init__(self, taught: Iterable[Taught]) -> None:
        self._same: dict[Key, Taught] = {}
        self._wordings = _Branch()
        for each in taught:
            tokens = tokens_of(each.question)
            keys = [token.key for token in tokens]
            self._same[tuple(keys)] = each
            blanks = [places_of(tokens, blank.start, blank.end) for blank in each.blanks]
            if blanks and all(blanks) and all(a.stop <= b.start for a, b in pairwise(blanks)):
                for blank in reversed(blanks):
                    keys[blank.start : blank.stop] = [_BLANK]
                branch = self._wordings
                for key in keys:
                    branch = branch.following.setdefault(key, _Branch())
                branch.ending.append(each)

    def __bool__(self) -> bool:
        return bool(self._same)

    def same(self, tokens: Sequence[Word]) -> Match | None:
        taught = self._same.get(tuple(each.key for each in tokens))
        return Match(taught, tokens) if taught else None

    def alike(self, tokens: Sequence[Word], values: Collection[range]) -> Iterator[Match]:
        """The latest few of each wording that fits, with one of the `values` in each of its blanks."""
        going: list[tuple[_Branch, int, tuple[range, ...]]] = [(self._wordings, 0, ())]
        while going:
            branch, place, fills = going.pop()
            if place == len(tokens):
                yield from (Match(each, tokens, fills) for each in branch.ending[-_MOST_OF_A_WORDING:])
                continue
            if after := branch.following.get(tokens[place].key):
                going.append((after, place + 1, fills))
            if after := branch.following.get(_BLANK):
                going += [
                    (after, each.stop, (*fills, each)) for each in values if each and each.start == place
                ]
