"""A passage of a document, with the layout that says which of its words are a step, a command or a cell."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from askmesh.v1.common_pb2 import Passage

# Between the headings in a passage's title, from the outermost to its own.
HEADING_JOINT = " / "
_WORDS_OF_PROSE = 4
_GIST_OF_TITLE, _GIST_OF_TEXT = 100, 600


class Role(StrEnum):
    PARAGRAPH = "p"
    ITEM = "i"
    # An item that is only a link, as in a table of contents.
    LINK = "l"
    CODE = "c"
    # In a table's row, a column's name comes before its cell.
    COLUMN = "n"
    CELL = "v"


class Piece(NamedTuple):
    role: Role
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Entry:
    """What the index holds of a passage."""

    passage: Passage
    # Empty for plain prose under no heading.
    pieces: tuple[Piece, ...] = ()
    # A document's passages are numbered in order. 0 for one that is in no index.
    id: int = 0
    # From a search by keywords; higher is better.
    score: float = 0

    @property
    def is_row(self) -> bool:
        return any(piece.role == Role.CELL for piece in self.pieces)

    @property
    def is_prose(self) -> bool:
        """False for a row that has only names and figures."""
        cells = (self.text_of(piece) for piece in self.pieces if piece.role == Role.CELL)
        return not self.is_row or any(len(cell.split()) >= _WORDS_OF_PROSE for cell in cells)

    @property
    def gist(self) -> str:
        """What its vector is made from. The cost grows with the length, and the start says most."""
        snippet = self.passage.snippet
        return f"{snippet.title[-_GIST_OF_TITLE:]}: {' '.join(snippet.text.split())[:_GIST_OF_TEXT]}"

    def text_of(self, piece: Piece) -> str:
        return self.passage.snippet.text[piece.start : piece.end]


def write_layout(pieces: Iterable[Piece]) -> str:
    return ",".join(f"{role} {start} {end}" for role, start, end in pieces)


def read_layout(layout: str) -> tuple[Piece, ...]:
    fields = map(str.split, filter(None, layout.split(",")))
    return tuple(Piece(Role(role), int(start), int(end)) for role, start, end in fields)
