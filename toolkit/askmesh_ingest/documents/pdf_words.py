"""The words of a PDF's page, where they stand, and the ruled tables that they fill."""

import ctypes
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2
from pypdfium2 import raw

from askmesh_ingest.documents.tables import FIGURE

if TYPE_CHECKING:
    from pdfplumber.page import Page

# What PDFium leaves where a word was split at the end of a line.
_SOFT_HYPHEN = "\x02"
_WORD = re.compile(r"[^\s\x00-\x1f\ufffe]+[\x02\ufffe]?")
_OPEN_COMPOUND = re.compile(r"\w[-–]$")
_BOLD = re.compile(rb"(?i)bold|black|heavy|CMBX")
_FIXED_WIDTH = re.compile(rb"(?i)courier|mono(?!type)|consol|CMTT")

# Left, top, right and bottom, from the top left corner of the page as it is shown.
Box = tuple[float, float, float, float]


class Word(NamedTuple):
    text: str
    left: float
    right: float
    middle: float
    size: float
    is_bold: bool
    is_code: bool

    def is_in(self, box: Box) -> bool:
        return box[0] <= (self.left + self.right) / 2 < box[2] and box[1] <= self.middle < box[3]


@dataclass
class Grid:
    """A table, or the part of one that is on a page."""

    rows: list[list[str]]
    box: Box


def page_words(page: pypdfium2.PdfPage) -> list[Word]:
    """In the order in which they are drawn, which is mostly the order to read them in."""
    text_page = page.get_textpage()
    codes = (raw.FPDFText_GetUnicode(text_page.raw, place) for place in range(text_page.count_chars()))
    text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    left, bottom, right, top = page.get_mediabox()
    turns = page.get_rotation() // 90
    rectangle, matrix, font = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(128)

    def corners(place: int) -> Iterator[tuple[float, float]]:
        raw.FPDFText_GetLooseCharBox(text_page.raw, place, rectangle)
        for x, y in ((rectangle.left, rectangle.top), (rectangle.right, rectangle.bottom)):
            edges = (x - left, top - y, right - x, y - bottom)
            yield edges[-turns], edges[1 - turns]

    words = []
    for match in _WORD.finditer(text):
        first = match.start()
        xs, ys = zip(*corners(first), *corners(match.end() - 1), strict=True)
        raw.FPDFText_GetMatrix(text_page.raw, first, matrix)
        raw.FPDFText_GetFontInfo(text_page.raw, first, font, len(font), None)
        size = abs(raw.FPDFText_GetFontSize(text_page.raw, first)) * math.hypot(matrix.c, matrix.d)
        # PDFium gives a character beyond the first 65,536 in two halves.
        whole = match[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        style = bool(_BOLD.search(font.value)), bool(_FIXED_WIDTH.search(font.value))
        place = min(xs), max(xs), (ys[0] + ys[1]) / 2
        words.append(Word(whole.replace("\ufffe", _SOFT_HYPHEN), *place, round(size, 1) or 1, *style))
    return words


def joined(words: Sequence[Word]) -> str:
    """A word that is split at the end of a line is made whole. Before a capital, its hyphen is real."""
    text = ""
    for before, word in zip([None, *words], words, strict=False):
        if text.endswith(_SOFT_HYPHEN):
            text = text[:-1] + ("" if word.text[0].islower() else "-")
        elif before and not (word.left < before.left and _OPEN_COMPOUND.search(before.text)):
            text += " "
        text += word.text
    return text.replace(_SOFT_HYPHEN, "-")


def _cell_lines(words: Sequence[Word]) -> list[str]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.middle):
        if not lines or word.middle - lines[-1][0].middle > word.size / 2:
            lines.append([])
        lines[-1].append(word)
    return [joined(sorted(line, key=lambda word: word.left)) for line in lines]


def _unstacked(row: list[list[str]]) -> list[list[str]]:
    """A table that is ruled only every few rows has a figure on each line of its cells."""
    filled = [lines for lines in row if lines]
    figures = sum(all(map(FIGURE.fullmatch, lines)) for lines in filled)
    if len({len(lines) for lines in filled}) == 1 and 2 * figures > len(filled):
        return [[lines[place] if lines else "" for lines in row] for place in range(len(filled[0]))]
    return [[" ".join(lines) for lines in row]]


def _keep_to_columns(words: Sequence[Word], edges: Sequence[float]) -> bool:
    """Whether a cell that spans columns only lacks their rules: each has words, and no word crosses over."""
    counts = [
        sum(low - 1 <= word.left and word.right <= high + 1 for word in words)
        for low, high in pairwise(edges)
    ]
    return all(counts) and sum(counts) == len(words)


def ruled_grids(layout: "Page", words: Sequence[Word]) -> Iterator[Grid]:
    """A word belongs where its centre is, so one that touches a rule stays whole."""
    x, y = layout.bbox[:2]
    for table in layout.find_tables():
        cells = [(left - x, top - y, right - x, bottom - y) for left, top, right, bottom in table.cells]
        xs = sorted({edge for cell in cells for edge in cell[::2]})
        ys = sorted({edge for cell in cells for edge in cell[1::2]})
        box = xs[0], ys[0], xs[-1], ys[-1]
        inside = [word for word in words if word.is_in(box)]
        if len(xs) < 3 or len(ys) < 3 or not inside:
            continue
        rows = []
        for top, bottom in pairwise(ys):
            across = [cell for cell in cells if cell[1] <= top and bottom <= cell[3]]
            low, high = (
                edge([top, *(each for cell in across for each in cell[1::2])]) for edge in (min, max)
            )
            near = [word for word in inside if low <= word.middle <= max(high, bottom)]
            row = []
            for left, right in pairwise(xs):
                merged = (cell for cell in across if cell[0] <= left and right <= cell[2])
                cell = next(merged, (left, top, right, bottom))
                own = [word for word in near if word.is_in(cell)]
                if _keep_to_columns(own, [edge for edge in xs if cell[0] <= edge <= cell[2]]):
                    own = [word for word in own if word.is_in((left, cell[1], right, cell[3]))]
                row.append(_cell_lines(own))
            rows += _unstacked(row)
        yield Grid(_without_repeats(rows), box)
    layout.close()


def _without_repeats(rows: list[list[str]]) -> list[list[str]]:
    """Stray rules and shading make rows and columns that are empty, or that repeat their neighbour."""
    for _ in ("rows", "columns"):
        kept = [row for before, row in pairwise([[], *rows]) if any(row) and row != before]
        rows = [list(column) for column in zip(*kept, strict=True)]
    return rows
