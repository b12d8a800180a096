"""Passages as the readers see them: tidied, cut to length, with copies marked."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from askmesh.english.sentences import packed_spans
from askmesh.english.words import Word, split_words
from askmesh.passages import Piece, Role
from askmesh.v1.common_pb2 import Evidence, Passage, Snippet
from askmesh_web.terms import FUNCTION_WORDS, stem, stems

_LONGEST = 1_000
_MOST_WINDOWS = 100
_SAME_TEXT = 0.8
_FEWEST_PAIRS = 10
_DAY = (
    r"[A-Z][a-z]{2,8}\.? \d\d?, \d{4}|\d\d? [A-Z][a-z]{2,8}\.? \d{4}|\d{4}-\d\d-\d\d"
    r"|\d+ (?:minute|hour|day|week)s? ago"
)
# Search engines open a snippet with the day of its page, which answers nothing.
_OWN_DATE = re.compile(rf"\s*(?:{_DAY})\s*(?:\.\.\.|[·•…—]|[–-](?=\s+\D))\s*")
_CUT = re.compile(r"(?:\.\.\.|…)\s*$")
_NOISE = re.compile(r"(?P<space>\s{2,}|[^\S ])|\*\*|`|\[\d+\]|!?\[(?=[^\[\]]*+\]\()|\]\([^()\s]*+\)")
_SPACE = re.compile(r"(?P<space>\s{2,}|[^\S ])")
_PAGE = re.compile(r"https?://(?:www\.|m\.)?([^/]+/[^#]+?)/?(?:#.*)?")
_INSIDE_SENTENCE = re.compile(r"(?<=[\w,] )[\"(“]?(\w+)")


@dataclass(eq=False)
class Window:
    passage: Passage
    # The passage's place among the search results, from 0.
    rank: int
    start: int
    end: int
    # Equal for windows that are copies of one page, which have one vote between them.
    source: int = 0
    is_copy: bool = False
    # Of a rendered document. It has no markup left, so what looks like some is code.
    pieces: Sequence[Piece] = ()

    @cached_property
    def _tidied(self) -> tuple[str, list[int]]:
        raw = self.passage.snippet.text
        places: list[int] = []
        pieces = []
        done = self.start
        for noise in (_SPACE if self.pieces else _NOISE).finditer(raw, self.start, self.end):
            space = " " if noise["space"] else ""
            pieces += [raw[done : noise.start()], space]
            places += range(done, noise.start() + len(space))
            done = noise.end()
        return "".join(pieces) + raw[done : self.end], [*places, *range(done, self.end)]

    @cached_property
    def text(self) -> str:
        return self._tidied[0]

    @cached_property
    def words(self) -> list[Word]:
        return split_words(self.text)

    @cached_property
    def word_stems(self) -> list[str]:
        return [stem(word.key) for word in self.words]

    @cached_property
    def title_stems(self) -> frozenset[str]:
        return frozenset(stems(self.passage.snippet.title))

    @cached_property
    def all_stems(self) -> frozenset[str]:
        return self.title_stems.union(self.word_stems)

    def heading_for(self, question_stems: Sequence[str]) -> str:
        """The title, to be read before the text, if it names something asked about that the text does not."""
        is_needed = self.title_stems.intersection(question_stems).difference(self.word_stems)
        return f"{self.passage.snippet.title[-120:]}: " if is_needed else ""

    def keeps_to_a_piece(self, start: int, end: int) -> bool:
        """Whether a stretch lies within one paragraph, item or cell. A column's name is never an answer."""
        if not self.pieces:
            return True
        first, last = self._tidied[1][start], self._tidied[1][end - 1]
        return any(
            each.start <= first and last < each.end and each.role != Role.COLUMN for each in self.pieces
        )

    def alone(self) -> Passage:
        """As a passage of its own. Its offset counts in the snippet that it was cut from."""
        passage = Passage(offset=self.start)
        given = self.passage.snippet
        passage.snippet.CopyFrom(
            Snippet(text=given.text[self.start : self.end], title=given.title, url=given.url)
        )
        return passage

    def evidence(self, start: int, end: int) -> Evidence:
        """Cites a stretch of the tidied text by its place in the snippet as it was given."""
        places = self._tidied[1]
        evidence = Evidence(passage=self.passage)
        evidence.passage.answer.start, evidence.passage.answer.end = places[start], places[end - 1] + 1
        return evidence


def make_windows(
    passages: Sequence[Passage], question_stems: Sequence[str], layouts: Sequence[Sequence[Piece]] = ()
) -> list[Window]:
    windows = []
    for rank, passage in enumerate(passages):
        pieces = layouts[rank] if layouts else ()
        text = passage.snippet.text
        first = match.end() if (match := _OWN_DATE.match(text)) else 0
        last = match.start() if (match := _CUT.search(text, first)) else len(text)
        spans = packed_spans(text[first:last], _LONGEST)
        windows += [Window(passage, rank, first + start, first + end, pieces=pieces) for start, end in spans]
    if len(windows) > _MOST_WINDOWS:
        windows = _most_promising(windows, question_stems)
    windows = [window for window in windows if window.words]
    _mark_copies(windows)
    return windows


def _most_promising(windows: list[Window], question_stems: Sequence[str]) -> list[Window]:
    """A substring search, since splitting megabytes into words would take seconds."""
    texts = [window.passage.snippet.text[window.start : window.end].casefold() for window in windows]
    scores = [0.0] * len(windows)
    for term in set(question_stems):
        holders = [place for place, text in enumerate(texts) if term in text]
        for place in holders:
            scores[place] += len(holders) ** -0.5
    best = sorted(range(len(windows)), key=lambda place: -scores[place])[:_MOST_WINDOWS]
    return [windows[place] for place in sorted(best)]


def _mark_copies(windows: list[Window]) -> None:
    pages: dict[str | int, int] = {}
    originals: list[tuple[set[tuple[str, str]], Window]] = []
    for window in windows:
        # A bare site name says nothing about the page.
        address = _PAGE.fullmatch(window.passage.snippet.url)
        window.source = pages.setdefault(address[1] if address else window.rank, len(pages))
        keys = [word.key for word in window.words]
        pairs = set(zip(["", *keys], keys, strict=False))
        for other_pairs, other in originals:
            if len(pairs & other_pairs) >= _SAME_TEXT * min(len(pairs), len(other_pairs)) > _FEWEST_PAIRS:
                window.source = other.source
            # One that differs at all may differ in the answer, so it is still read.
            if pairs == other_pairs:
                window.source, window.is_copy = other.source, window.title_stems <= other.title_stems
                break
        else:
            originals.append((pairs, window))


def true_case(question: str, windows: Sequence[Window]) -> str:
    """Capitalise the question's names as the texts do, for the reader tells names by their capitals."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for window in windows:
        for word in _INSIDE_SENTENCE.findall(window.text):
            spellings[word.lower()][word] += 1

    def respell(match: re.Match[str]) -> str:
        known = match[0] in spellings and match[0] not in FUNCTION_WORDS
        return spellings[match[0]].most_common(1)[0][0] if known else match[0]

    cased = re.sub(r"\w+", respell, " ".join((question.lower() if question.isupper() else question).split()))
    return cased[:1].upper() + cased[1:] + ("" if cased.endswith(("?", ".")) else "?")
