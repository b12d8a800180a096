"""What every format is read into, and how that is cut into passages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest

from askmesh.english.sentences import packed_spans
from askmesh.passages import HEADING_JOINT, Entry, Piece, Role
from askmesh.v1.common_pb2 import Passage, Snippet

LONGEST_PASSAGE = 1_000
# Below the six levels of real headings: a line in bold, or a term that is being defined.
MINOR_HEADING = 7
# A paragraph shorter than this seldom stands alone, and is joined to the next.
_FEW_WORDS = 25
_BLANK_LINE = "\n\n"
_CONTENTS = re.compile(r"(?i)(?:(?:table of )?contents|topics|(?:on|in) this \w+):?")


class UnreadableError(Exception):
    """A document that cannot be indexed. The message continues its name: cause, then next step."""


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph, a list's item, some code or a table's row, as it is rendered."""

    text: str
    role: Role = Role.PARAGRAPH
    # Above 0 for a heading. One without words only ends the section of its level.
    level: int = 0
    # For a row: where its columns' names and its cells are.
    cells: tuple[Piece, ...] = ()
    # Where it starts in the document's text, or in its page's.
    start: int = 0
    page: int = 0

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return self.cells or (Piece(self.role, 0, len(self.text)),)


# It has no words, since they only repeat one of the page's headings.
LINK_WITHIN_PAGE = Block("", Role.LINK)


def tidy(text: str) -> str:
    return " ".join(text.split())


def heading(text: str, level: int) -> Block:
    return Block(tidy(text), level=level)


def code(text: str) -> Block:
    return Block(text.strip("\r\n").rstrip(), Role.CODE)


def laid_out(blocks: Iterable[Block]) -> list[Block]:
    """Place the blocks of a format that has no text of its own, with a blank line after each."""
    placed: list[Block] = []
    start = 0
    for block in blocks:
        if placed and placed[-1].page != block.page:
            start = 0
        placed.append(replace(block, start=start))
        start += len(block.text) + len(_BLANK_LINE) if block.text else 0
    return placed


@dataclass
class Document:
    blocks: list[Block] = field(default_factory=list)
    title: str = ""
    url: str = ""
    line: int = 0
    # The text that the blocks' offsets count in, if it is the file's own.
    source: str = ""

    def entries(self) -> Iterator[Entry]:
        headings: dict[int, str] = {}
        run: list[Block] = []
        for block in _with_lone_headings(self.blocks):
            if run and not _goes_on(run, block):
                yield from self._cut(run, headings)
                run = []
            if block.level:
                headings = {level: words for level, words in headings.items() if level < block.level}
                headings |= {block.level: block.text} if block.text else {}
            else:
                run.append(block)
        if run:
            yield from self._cut(run, headings)

    def _title(self, headings: dict[int, str]) -> str:
        first = next(iter(headings.values()), "")
        # A web page's title mostly repeats its first heading.
        title = "" if first and self.title in first else tidy(self.title)
        path = [title, *(words for words in headings.values() if words != first or first not in title)]
        return HEADING_JOINT.join(dict.fromkeys(filter(None, path)))

    def _cut(self, run: list[Block], headings: dict[int, str]) -> Iterator[Entry]:
        text = ""
        pieces: list[Piece] = []
        for before, block in zip([None, *run], run, strict=False):
            if before:
                gap = self.source[before.start + len(before.text) : block.start]
                # The file's own line ends are kept, so that offsets into plain text stay exact.
                text += gap if gap.isspace() and ("\n" in gap or "\r" in gap) else _BLANK_LINE
            pieces += [Piece(role, len(text) + start, len(text) + end) for role, start, end in block.pieces]
            text += block.text
        is_plain = not headings and all(piece.role == Role.PARAGRAPH for piece in pieces)
        for low, high in packed_spans(text, LONGEST_PASSAGE):
            snippet = Snippet(text=text[low:high], title=self._title(headings), url=self.url)
            passage = Passage(snippet=snippet, offset=run[0].start + low, page=run[0].page, line=self.line)
            inside = (
                Piece(role, max(start, low) - low, min(end, high) - low)
                for role, start, end in pieces
                if start < high and end > low
            )
            yield Entry(passage, () if is_plain else tuple(inside))


def _goes_on(run: list[Block], block: Block) -> bool:
    """Steps and code stay with the words that lead up to them. A row stands alone."""
    if block.level or block.cells or run[-1].cells or block.page != run[-1].page:
        return False
    if sum(len(each.text.split()) for each in run) < _FEW_WORDS:
        return True
    length = sum(len(each.text) + len(_BLANK_LINE) for each in run) + len(block.text)
    return block.role != Role.PARAGRAPH and length <= LONGEST_PASSAGE


def _with_lone_headings(blocks: list[Block]) -> Iterator[Block]:
    """A heading with nothing under it is all that its section says."""
    kept = [
        block
        for block, following in pairwise([*blocks, Block("")])
        if (block.level or block.text.strip())
        and not (following.role == Role.LINK and not following.text and _CONTENTS.fullmatch(block.text))
    ]
    for block, following in zip_longest(kept, kept[1:]):
        if block.level and block.text and (following is None or 0 < following.level <= block.level):
            yield replace(block, text="")
            yield replace(block, level=0)
        else:
            yield block
