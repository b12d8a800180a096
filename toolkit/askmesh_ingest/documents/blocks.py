"""What every format is read into, and how that is cut into passages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from askmesh.sentences import packed_spans
from askmesh.v1.common_pb2 import Passage, Snippet

LONGEST_PASSAGE = 1_000
# A paragraph shorter than this seldom stands alone, and is joined to the next.
_FEW_WORDS = 25


class UnreadableError(Exception):
    """A document that cannot be indexed. The message continues its name: cause, then next step."""


@dataclass(frozen=True)
class Block:
    """A heading, a paragraph or a table's row."""

    start: int
    end: int
    # A heading's words, or a row with its column names; None for a paragraph.
    words: str | None = None
    level: int = 0


@dataclass
class Document:
    text: str = ""
    blocks: list[Block] = field(default_factory=list)
    title: str = ""
    url: str = ""
    page: int = 0
    line: int = 0

    def passages(self) -> Iterator[Passage]:
        headings = {0: self.title}
        for block in self._joined():
            if block.level:
                headings = {level: words for level, words in headings.items() if level < block.level}
                headings[block.level] = block.words or ""
                continue
            title = " / ".join(dict.fromkeys(filter(None, headings.values())))
            text = block.words or self.text[block.start : block.end]
            for start, end in packed_spans(text, LONGEST_PASSAGE):
                snippet = Snippet(text=text[start:end], title=title, url=self.url)
                yield Passage(snippet=snippet, offset=block.start + start, page=self.page, line=self.line)

    def _joined(self) -> list[Block]:
        joined: list[Block] = []
        for block in self.blocks:
            if joined and block.words is joined[-1].words is None and self._is_short(joined[-1]):
                block = Block(joined.pop().start, block.end)
            joined.append(block)
        # A heading with nothing under it is all that its section says.
        for place, (block, following) in enumerate(zip_longest(joined, joined[1:])):
            if block.level and (following is None or 0 < following.level <= block.level):
                joined[place] = Block(block.start, block.end)
        return joined

    def _is_short(self, block: Block) -> bool:
        return len(self.text[block.start : block.end].split()) < _FEW_WORDS


class Extract:
    """Builds the text of a format that has none of its own: its blocks, with a blank line after each."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._blocks: list[Block] = []

    def add(self, text: str, level: int = 0, alone: bool = False) -> None:
        if text := " ".join(text.split()):
            start = self._blocks[-1].end + 2 if self._blocks else 0
            self._blocks.append(Block(start, start + len(text), text if level or alone else None, level))
            self._texts.append(text)

    def add_table(self, rows: Iterable[Sequence[str]]) -> None:
        filled = [row for row in rows if any(cell.strip() for cell in row)]
        # A title above the header fills one cell, or is merged across them all.
        while filled and len(title := {cell.strip() for cell in filled[0]} - {""}) == 1:
            self.add(title.pop())
            del filled[0]
        # Two columns whose first cell ends in a colon are labels and values, with no header.
        if len(filled) == 1 or (filled and len(filled[0]) == 2 and filled[0][0].strip().endswith(":")):
            for row in filled:
                self.add(" ".join(row), alone=True)
            return
        for row in filled[1:]:
            self.add(row_words(filled[0], row), alone=True)

    def document(self, title: str = "", page: int = 0) -> Document:
        return Document("\n\n".join(self._texts), self._blocks, " ".join(title.split()), page=page)


def row_words(header: Sequence[str], row: Sequence[str]) -> str:
    """A row that can be read without its table: "Bridge is Marl, Length is 412 m."."""
    cells = [(name.strip(), cell.strip()) for name, cell in zip_longest(header, row, fillvalue="")]
    words = ", ".join(f"{name} is {cell}" if name else cell for name, cell in cells if cell)
    return words and f"{words.removesuffix('.')}."
