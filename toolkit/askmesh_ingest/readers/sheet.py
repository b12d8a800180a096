"""Stages each table of a sheet or a file of delimited text, with the lines that its rows came from."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from askmesh.errors import BadInputError
from askmesh_ingest.layout.cells import YEAR, column_of, filled, lone_text
from askmesh_ingest.layout.header import first_full_row, header_rows, headings
from askmesh_ingest.layout.lines import Line, Lines, columns_of
from askmesh_ingest.layout.places import Places, quoted
from askmesh_ingest.layout.splitting import column_runs, is_heading_word, starts_a_table, tables_beside
from askmesh_ingest.readers.staging import Row, Staging
from askmesh_ingest.readers.table_rows import (
    NEARBY_ROWS,
    Header,
    TableRows,
    caption_in,
    cut,
    has_gaps_throughout,
)
from askmesh_ingest.staged import Layout, StagedTable

SAMPLE_ROWS = 2_000
NUMERIC = re.compile(r"[-+(]?\d[\d\W]*")
_CAPTION_NUMBER = re.compile(r"(?i)^table \w{1,4}\W+(?=\w)")


class Sheet:
    def __init__(
        self, staging: Staging, places: Places, stage: Callable[[list[str], Iterator[Row]], StagedTable]
    ) -> None:
        self.staging, self.places, self._stage = staging, places, stage
        self.tables: list[StagedTable] = []
        self._starts: list[str] = []

    def read(self, name: str, lines: Lines, left: int) -> None:
        self._read(lines, left, is_ragged=bool(self.places.sheet))
        if len(self.tables) > 1:
            has_captions = any(table.caption for table in self.tables[1:])
            for number, table in enumerate(self.tables, 1):
                heading = table.columns[0]
                by_heading = f"{name} {number}" if not heading or is_heading_word(heading) else heading
                caption = _CAPTION_NUMBER.sub("", table.caption) if has_captions else ""
                table.name = caption if 0 < len(caption) <= 60 else name if number == 1 else by_heading
            found = ", ".join(
                f"{t.name} at {start}" for t, start in zip(self.tables, self._starts, strict=True)
            )
            self.staging.source.notes.append(f"{self.places.title} holds several tables: {found}.")

    def _read(self, lines: Lines, left: int, is_ragged: bool) -> None:
        """`left` is the number of columns that lie to the left of these lines."""
        told = self.staging.options.tables

        def settle(line: Line, column: int) -> bool:
            raise BadInputError(
                f"{self.places.title}, {self.places.name(line.number, left + column)}: "
                f"{quoted(line.cells[column])} could start another table, or belong to the one beside it. "
                "Import it with --tables several or --tables one."
            )

        while sample := lines.peek(SAMPLE_ROWS):
            full = first_full_row(sample)
            end = self._next_table(sample, full)
            for block in [] if told == "one" else [sample] if end == len(sample) else [sample, sample[:end]]:
                if starts := tables_beside(block, settle, told == "several"):
                    taken = list(lines) if block is sample else lines.take(end)
                    for start, stop in pairwise([0, *starts, None]):
                        self._read(columns_of(taken, start or 0, stop), left + (start or 0), is_ragged=True)
                    break
            else:
                self._read_table(lines, sample[:end], full, left, is_ragged)

    def _next_table(self, sample: list[Line], full: int) -> int:
        """About where the first table of the sample ends."""
        above = [line.cells for line in sample[full + 1 : full + NEARBY_ROWS]]
        if not has_gaps_throughout(sample):
            for index in range(full + 2, len(sample)):
                is_break = sample[index].is_apart or lone_text(sample[index - 1].cells)
                ahead = sample[index : index + NEARBY_ROWS]
                if is_break and starts_a_table(
                    sample[full].cells, above[: index - full - 1], ahead, self.staging.options.tables
                ):
                    return index
        return len(sample)

    def _read_table(self, lines: Lines, sample: list[Line], full: int, left: int, is_ragged: bool) -> None:
        columns = _columns(sample, full, is_ragged)
        inside = [line._replace(cells=cut(line.cells, columns)) for line in sample[: full + 60]]
        rows = range(full, full + 1) if self.staging.options.all_rows else header_rows(inside, full)
        titles = [lone_text(line.cells) for line in sample[: rows.start]]
        cells = [inside[index].cells for index in rows]
        fields = 0 if is_ragged else len(sample[full].cells)
        header = Header(left, columns, cells, headings(cells), titles, fields)
        start = self.places.name(sample[rows.start].number, left + columns.start)
        self._check_header(start, header.headings, [line.cells for line in inside[rows.stop :]])
        below = TableRows(self.staging, self.places, header, lines, sample[rows.stop :])
        for line in sample[: rows.start]:
            self.places.leave_out_line("a title", line, left)
        for line in sample[rows.start : rows.stop]:
            below.leave_out_strays(line)
        lines.take(rows.stop)
        table = self._stage(header.headings, iter(below))
        table.is_grid, table.sheet, table.first_column = True, self.places.sheet, left + columns.start
        table.caption = caption_in(titles)
        if table.rows and table.layout == Layout.TABLE:
            table.lines = table.file.replace(".parquet", ".lines.npy")
            np.save(self.staging.source.folder / table.lines, np.reshape(below.jumps, (-1, 3)))
            self.tables.append(table)
            self._starts.append(start)
        elif not table.rows:
            self.places.leave_out_line("a header with no rows", sample[full], left)

    def _check_header(self, place: str, header: list[str], below: list[list[str]]) -> None:
        numbers = [
            cell
            for index, cell in enumerate(header)
            if NUMERIC.fullmatch(cell) and any(map(NUMERIC.fullmatch, column_of(below, index) or [cell]))
        ]
        # Years and months are fair headings, but not of the first column.
        if header[0] in numbers or (len(numbers) == 1 and not YEAR.fullmatch(numbers[0])):
            raise BadInputError(
                f"{self.places.title}, {place}: {quoted(numbers[0])} is a value where a heading should be. "
                "Add a first line that names the columns."
            )


def _columns(sample: list[Line], full: int, is_ragged: bool) -> range:
    """Those with a heading and those that touch them, but not cells that lie far off."""
    headed = filled(sample[full].cells)
    below = [line.cells for line in sample[full + 1 :]]
    runs = [run for run in column_runs(sample[full:]) if any(index in run for index in headed)]
    if is_ragged or len(sample) < SAMPLE_ROWS:
        runs = [run for run in runs if any(column_of(below, i) for i in headed if i in run)] or runs
    start, stop = (runs[0].start, runs[-1].stop) if runs else (headed[0], headed[-1] + 1)
    if is_ragged:
        return range(start, stop)
    fields = len(sample[full].cells)
    # A column of a long file may stay empty for longer than the sample lasts.
    return range(start, min(stop, fields)) if len(sample) < SAMPLE_ROWS else range(start, fields)
