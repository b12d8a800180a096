"""Puts a page's words in lines, and finds the columns and unruled tables that are drawn row by row."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean

from askmesh_ingest.documents.pdf_words import Grid, Word, joined

MARKER = re.compile(r"[•◦▪■●○‣∙·*–\uf0a7\uf0b7\x7f-]|(?:\d{1,2}|[a-z])[.)]|\(\w\)")
# In sizes of the font: the least space between columns, and the most between the rows of one table.
_GUTTER = 0.9
_ROW_GAP = 3
_FEWEST_ROWS = 3
# A column with this many words on its average line is prose.
_PROSE_WORDS = 4

Gutter = tuple[float, float]


@dataclass(frozen=True)
class Line:
    words: Sequence[Word]

    @cached_property
    def text(self) -> str:
        return joined(self.words)

    @property
    def middle(self) -> float:
        return self.words[0].middle

    @cached_property
    def size(self) -> float:
        return sorted(word.size for word in self.words)[len(self.words) // 2]

    @cached_property
    def runs(self) -> list[tuple[float, float]]:
        """The stretches that no wide space breaks. The space after a bullet breaks nothing."""
        runs = [(self.words[0].left, self.words[0].right)]
        is_marked = bool(MARKER.fullmatch(self.words[0].text))
        for place, word in enumerate(self.words[1:]):
            is_near = word.left - runs[-1][1] < _GUTTER * self.size or (is_marked and place == 0)
            runs.append((runs.pop()[0] if is_near else word.left, word.right))
        return runs


def _lines(words: Sequence[Word]) -> list[Line]:
    lines: list[list[Word]] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        if (
            not last
            or abs(word.middle - last.middle) > max(word.size, last.size) / 2
            or word.left < last.left
        ):
            lines.append([])
        lines[-1].append(word)
    return list(map(Line, lines))


def _narrowed(gutter: Gutter, line: Line) -> Gutter:
    """The widest part of the gutter that the line leaves free."""
    edges = [gutter[0], *(edge for run in line.runs for edge in run), gutter[1]]
    free = [
        (max(low, gutter[0]), min(high, gutter[1])) for low, high in zip(edges[::2], edges[1::2], strict=True)
    ]
    return max(free, key=lambda part: part[1] - part[0])


def _band(lines: Sequence[Line], first: int) -> list[list[list[Word]]]:
    """The lines from `first` on that keep all its gutters free, each split into its columns."""
    runs = lines[first].runs
    gutters = [(left[1], right[0]) for left, right in pairwise(runs)]
    end = first + 1
    while (
        gutters
        and end < len(lines)
        and 0 < lines[end].middle - lines[end - 1].middle < _ROW_GAP * lines[end].size
    ):
        narrowed = [_narrowed(gutter, lines[end]) for gutter in gutters]
        if any(high - low < lines[end].size / 2 for low, high in narrowed):
            break
        gutters, end = narrowed, end + 1
    if sum(len(line.runs) > 1 for line in lines[first:end]) < _FEWEST_ROWS:
        return []
    edges = [(low + high) / 2 for low, high in gutters]
    band = []
    for line in lines[first:end]:
        band.append(row := [list[Word]() for _ in runs])
        for word in line.words:
            row[bisect(edges, word.left)].append(word)
    return band


def _is_prose(band: list[list[list[Word]]]) -> bool:
    """Its lines are long, and go on in the middle of a sentence."""
    for column in zip(*band, strict=True):
        lines = [words for words in column if words]
        if fmean(map(len, lines)) < _PROSE_WORDS or not any(words[0].text[0].islower() for words in lines):
            return False
    return True


def _grid(band: list[list[list[Word]]]) -> Grid:
    rows: list[list[list[Word]]] = []
    for row in band:
        # A line with nothing in its first column holds the rest of the cells above.
        if rows and not row[0]:
            row = [above + cell for above, cell in zip(rows.pop(), row, strict=True)]
        rows.append(row)
    words = [word for row in rows for cell in row for word in cell]
    box = (
        min(word.left for word in words),
        words[0].middle,
        max(word.right for word in words),
        words[-1].middle,
    )
    return Grid([list(map(joined, row)) for row in rows], box)


def _untangled(lines: Sequence[Line]) -> Iterator[Line | Grid]:
    place = 0
    while place < len(lines):
        band = [] if lines[place].words[0].is_code else _band(lines, place)
        if not band:
            yield lines[place]
        elif _is_prose(band):
            yield from (Line(words) for column in zip(*band, strict=True) for words in column if words)
        else:
            while not any(band[-1][1:]):
                band.pop()
            yield _grid(band)
        place += len(band) or 1


def reading_order(words: Sequence[Word], ruled: Sequence[Grid]) -> list[Line | Grid]:
    """A ruled table comes before the first line that is below it."""
    outside = [word for word in words if not any(word.is_in(grid.box) for grid in ruled)]
    items = list(_untangled(_lines(outside)))
    for grid in ruled:
        left, top, right, _ = grid.box
        above = [
            place
            for place, item in enumerate(items, 1)
            if (
                item.box[1] <= top
                if isinstance(item, Grid)
                else item.middle < top and item.words[0].left < right and item.words[-1].right > left
            )
        ]
        items.insert(max(above, default=0), grid)
    return items
