"""Reads the rows below one header, as far as the next table."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass

from askmesh.english.nouns import singular_ending
from askmesh_ingest.layout.cells import REMARK, RULE, SUM_WORD, Look, filled, lone_text, look
from askmesh_ingest.layout.lines import Line, Lines, RawLine, trimmed
from askmesh_ingest.layout.places import Places, column_letters
from askmesh_ingest.layout.splitting import starts_a_table
from askmesh_ingest.readers.staging import Staging

NEARBY_ROWS = 30


@dataclass
class Header:
    left: int  # How many columns of the sheet come before a line's first cell.
    columns: range
    rows: list[list[str]]  # Cut to `columns`, like `headings`.
    headings: list[str]
    titles: list[str]
    fields: int  # How many a line of delimited text must have; 0 if any number will do.


def cut(cells: list[str], columns: range) -> list[str]:
    inside = cells[columns.start : columns.stop]
    return inside + [""] * (len(columns) - len(inside))


def caption_in(titles: list[str]) -> str:
    return next((title.rstrip(":") for title in reversed(titles) if title and not REMARK.match(title)), "")


def has_gaps_throughout(lines: list[Line]) -> bool:
    """Some programs write an empty line after every row."""
    return sum(line.is_apart for line in lines) > 0.6 * len(lines)


class TableRows:
    def __init__(
        self, staging: Staging, places: Places, header: Header, lines: Lines, sample: list[Line]
    ) -> None:
        self.staging, self.places, self.header, self.lines = staging, places, header, lines
        self.jumps = array("q")  # As in `StagedTable.lines`.
        self._first_rows = [line.cells for line in sample[:NEARBY_ROWS]]
        self._heeds_gaps = not has_gaps_throughout(sample)
        self._opens_with_label = bool(sample and lone_text(sample[0].cells))
        self._widths = (header.fields, header.columns.start + max(filled(header.headings), default=0) + 1)
        self._held: list[Line] = []  # Rows of one cell, which may turn out to be the next table's titles.
        self._indents: dict[int, int] = {}  # By line, until its row is staged.
        self._count = 0
        self._is_over = False

    def __iter__(self) -> Iterator[list[str]]:
        expected, indents, last_indent = -1, self._indents, 0
        for number, cells, is_apart in self._rows():
            indent = indents.pop(number, 0) if indents else 0
            if number != expected or indent != last_indent:
                self.jumps.extend((self._count, number, is_apart + 2 * indent))
                last_indent = indent
            self._count += 1
            expected = number + 1
            yield cells

    def _rows(self) -> Iterator[RawLine]:
        header, held, heeds_gaps = self.header, self._held, self._heeds_gaps
        width = len(header.columns)
        plain_width = width if header.columns.start == 0 and header.fields in (0, width) else -1
        header_starts = {(*cells, "")[:2] for cells in header.rows}
        start = header.columns.start
        for line in self.lines:
            cells = line[1]
            if len(cells) > start and cells[start].startswith((" ", "\xa0")):
                indented, cells[start] = cells[start], cells[start].lstrip()
                self._indents[line[0]] = len(indented) - len(cells[start])
            # Nearly every row is plainly a record, and this test must be quick.
            if (
                len(cells) == plain_width > 1
                and not (held or (line[2] and heeds_gaps))
                and cells[0] != cells[1]
                and cells.count("") < width - 1
                and (cells[0], cells[1]) not in header_starts
            ):
                yield line
            else:
                yield from self._weigh(line)
                if self._is_over:
                    return
        yield from self._release(is_last=True)

    def _weigh(self, raw: RawLine) -> list[Line]:
        """The rows that can be staged now that this line has been seen."""
        header, line, told = self.header, trimmed(raw), self.staging.options.tables
        cells = cut(line.cells, header.columns)
        if cells in header.rows and (cells == header.rows[0] or not lone_text(cells)):
            if told == "one" or not self._names_other_things():
                self.places.leave_out_line("a repeated header", line, header.left)
                return self._release_with_caption()
        elif (lone_text(line.cells) and len(cells) > 1) or self._is_remark(line):
            self._held.append(line)
            return []
        elif not (self._held or (line.is_apart and self._heeds_gaps)) or not starts_a_table(
            [""] * header.columns.start + header.headings,
            self._first_rows[: self._count],
            [line, *self.lines.peek(NEARBY_ROWS)],
            told,
        ):
            return self._release(is_last=False) + self._fitted(line)
        # The rows since the last gap are the new table's titles.
        gaps = [index for index, each in enumerate(self._held) if each.is_apart]
        first_title = gaps[-1] if gaps else len(self._held) - (not line.is_apart)
        for each in reversed([*self._held[first_title:], raw]):
            self.lines.put_back(each)
        del self._held[first_title:]
        self._is_over = True
        return self._release(is_last=True)

    def _names_other_things(self) -> bool:
        """Customers and suppliers are two tables even with one header, while North and South are sections."""
        captions = {
            caption_in(self.header.titles).lower(),
            *(lone_text(line.cells).lower() for line in self._held[-1:]),
        }
        return len(captions) == 2 and all(
            caption and singular_ending(caption) != caption for caption in captions
        )

    def _fits(self, line: Line) -> bool:
        return not self.header.fields or len(line.cells) in self._widths

    def _is_remark(self, line: Line) -> bool:
        """Whether this line has the wrong number of fields because it is a note, or a total."""
        first = next(filter(None, line.cells))
        return not self._fits(line) and bool(REMARK.match(first) or re.match(SUM_WORD, first))

    def _release(self, is_last: bool) -> list[Line]:
        """A line of text with too few fields is broken, unless it is plainly not meant as a record."""
        ready: list[Line] = []
        has_notes = False
        for line in self._held:
            text = next(filter(None, line.cells))
            is_note = REMARK.match(text) or RULE.fullmatch(text) or text in self.header.titles
            has_notes = is_last and bool(has_notes or is_note or line.is_apart or len(text.split()) > 3)
            is_label = (
                len(line.cells) == 1
                and not is_last
                and (
                    self._opens_with_label
                    or text.endswith(":")
                    or (line.is_apart and self._heeds_gaps and look(text) == Look.WORDS)
                )
            )
            if self._fits(line):
                ready += self._fitted(line)
            elif is_note or has_notes:
                self.places.leave_out_line("notes", line, self.header.left)
            elif is_last and re.match(SUM_WORD, text):
                self.places.leave_out_line("totals", line, self.header.left)
            else:
                ready += [self._as_label(line)] if is_label else self._fitted(line)
        self._held.clear()
        return ready

    def _as_label(self, line: Line) -> Line:
        """A section's name is staged as if it were merged across the table."""
        return line._replace(cells=[lone_text(line.cells)] * len(self.header.columns))

    def _release_with_caption(self) -> list[Line]:
        """A caption over a repeated header names a section, unless it is the title of each page."""
        held, titles = self._held, self.header.titles
        is_caption = held and caption_in(titles) and caption_in([lone_text(held[-1].cells)])
        captions = (
            [self._as_label(held.pop())] if is_caption and lone_text(held[-1].cells) not in titles else []
        )
        while held and lone_text(held[-1].cells) in titles:
            self.places.leave_out_line("a title", held.pop(), self.header.left)
        return self._release(is_last=True) + captions

    def _fitted(self, line: Line) -> list[Line]:
        columns, fields = self.header.columns, self.header.fields
        if not self._fits(line):
            hint = " (a value that holds the separator needs quotes)" if len(line.cells) > fields else ""
            self.staging.broken(line.number, f"{len(line.cells)} fields where the header has {fields}{hint}")
            return []
        cells = cut(line.cells, columns)
        if filled(line.cells) == [columns.start - 1]:
            return [self._as_label(line)]  # It stands in the margin.
        self.leave_out_strays(line)
        return [line._replace(cells=cells)] if any(cells) else []

    def leave_out_strays(self, line: Line) -> None:
        columns = self.header.columns
        if any(line.cells[: columns.start]) or any(line.cells[columns.stop :]):
            for index in filled(line.cells):
                if index not in columns:
                    place = f"cell {column_letters(self.header.left + index)}{line.number}"
                    self.places.leave_out("cells outside the table", place, line.cells[index])
