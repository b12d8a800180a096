"""The stretch of a document around a passage, as it is shown in an answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile
from typing import NamedTuple

from askmesh.documents import DocumentIndex
from askmesh.english.sentences import sentence_spans
from askmesh.passages import HEADING_JOINT, Entry, Piece, Role
from askmesh.v1.common_pb2 import Evidence

LONGEST_ANSWER = 1_000
_LONGEST_SENTENCE = 400
_REACH = 12
_MORE = "\n…"


class Line(NamedTuple):
    """A sentence, some code or a table's row: the least that an answer takes or leaves."""

    entry: Entry
    # The paragraph, item, code or row that it is part of.
    piece: Piece
    start: int
    end: int

    @property
    def role(self) -> Role:
        return self.piece.role

    @property
    def text(self) -> str:
        if self.role == Role.CELL:
            return "; ".join(f"{name}: {value}".removeprefix(": ") for name, value, _ in cells_of(self.entry))
        words = self.entry.passage.snippet.text[self.start : self.end]
        return words if self.role == Role.CODE else " ".join(words.split())

    @property
    def place(self) -> tuple[object, int]:
        return self.entry.id or self.entry, self.start


def cells_of(row: Entry) -> Iterator[tuple[str, str, Piece]]:
    """Each cell's column name, its words and its place."""
    for before, piece in zip([None, *row.pieces], row.pieces, strict=False):
        if piece.role == Role.CELL:
            yield (
                row.text_of(before) if before and before.role == Role.COLUMN else "",
                row.text_of(piece),
                piece,
            )


def lines_of(entry: Entry) -> list[Line]:
    length = len(entry.passage.snippet.text)
    if entry.is_row:
        return [Line(entry, Piece(Role.CELL, 0, length), 0, length)]
    lines = []
    for piece in entry.pieces or [Piece(Role.PARAGRAPH, 0, length)]:
        text = entry.text_of(piece)
        spans = [(0, len(text))] if piece.role == Role.CODE else sentence_spans(text, _LONGEST_SENTENCE)
        # A step's number is no sentence.
        if spans[1:] and text[slice(*spans[0])].rstrip(".").isdigit():
            spans[:2] = [(spans[0][0], spans[1][1])]
        lines += [Line(entry, piece, piece.start + start, piece.start + end) for start, end in spans]
    return lines


def evidence_of(entry: Entry, start: int, end: int) -> Evidence:
    evidence = Evidence(passage=entry.passage)
    evidence.passage.answer.start, evidence.passage.answer.end = start, end
    return evidence


def blocks_of(lines: Iterable[Line]) -> list[list[Line]]:
    """The sentences of each paragraph or item, together."""
    return [list(block) for _, block in groupby(lines, lambda line: (line.place[0], line.piece))]


@dataclass
class Section:
    # The passage that was found, and the lines that are shown for it.
    entry: Entry
    lines: list[Line]
    # Whether its steps go on after the last line.
    is_cut: bool = False

    @cached_property
    def text(self) -> str:
        shown, title = [], self.lines[0].entry.passage.snippet.title
        for block in blocks_of(self.lines):
            if title != (own := block[0].entry.passage.snippet.title) != self.entry.passage.snippet.title:
                shown.append(own.rpartition(HEADING_JOINT)[2])
            title = own
            shown.append(" ".join(line.text for line in block))
        return "\n".join(shown) + _MORE * self.is_cut

    @property
    def evidence(self) -> list[Evidence]:
        """The passage that was found comes first."""
        groups = [list(lines) for _, lines in groupby(self.lines, lambda line: line.place[0])]
        groups.sort(key=lambda lines: lines[0].entry.id != self.entry.id)
        return [evidence_of(lines[0].entry, lines[0].start, lines[-1].end) for lines in groups]

    def holds(self, other: "Section") -> bool:
        """Whether it shows most of the passage that the other was made for."""
        places = {line.place for line in self.lines}
        own = [
            line.place in places for line in other.lines if line.place[0] == (other.entry.id or other.entry)
        ]
        return 2 * sum(own) > len(own)


def surroundings(index: DocumentIndex | None, entry: Entry) -> tuple[list[Line], list[Line]]:
    """The lines before a passage under its heading, and those after it under that or a lower one."""
    near = index.around(entry, _REACH) if index and entry.id else []
    title = entry.passage.snippet.title
    before = takewhile(
        lambda each: each.passage.snippet.title == title and not each.is_row,
        (each for each in reversed(near) if each.id < entry.id),
    )
    after = takewhile(
        lambda each: f"{each.passage.snippet.title}{HEADING_JOINT}".startswith(title + HEADING_JOINT),
        (each for each in near if each.id > entry.id),
    )
    return (
        [line for each in reversed(list(before)) for line in lines_of(each)],
        [line for each in after for line in lines_of(each)],
    )


def _length(lines: Iterable[Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def _is_step(line: Line) -> bool:
    return line.role in (Role.ITEM, Role.CODE)


def section_around(index: DocumentIndex | None, entry: Entry, longest: int = LONGEST_ANSWER) -> Section:
    """The passage, with as much of its section as fits. Steps are shown from their start."""
    lines = lines_of(entry)
    if entry.is_row:
        return Section(entry, lines)
    title = entry.passage.snippet.title
    before, after = surroundings(index, entry)
    room = longest - len(_MORE) - len(Section(entry, lines).text)

    def take(side: list[Line], end: int) -> bool:
        nonlocal room
        if not side:
            return False
        title = side[end].entry.passage.snippet.title
        is_new = end == 0 and title != lines[-1].entry.passage.snippet.title
        cost = 1 + len(side[end].text) + is_new * (1 + len(title.rpartition(HEADING_JOINT)[2]))
        if cost > room:
            return False
        room -= cost
        lines.insert(0 if end else len(lines), side.pop(end))
        return True

    is_near_start = _length(before) <= room / 2
    while (is_near_start or _is_step(lines[0])) and take(before, -1):
        pass
    # The start of the section comes before the rest of a lower one.
    while (
        (after and after[0].entry.passage.snippet.title == title and take(after, 0))
        or take(before, -1)
        or take(after, 0)
    ):
        pass
    is_cut = (
        room >= 0
        and bool(after)
        and _is_step(after[0])
        and (_is_step(lines[-1]) or lines[-1].text[-1:] == ":")
    )
    return Section(entry, lines, is_cut)
