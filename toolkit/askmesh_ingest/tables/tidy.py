"""Keeps the records of a table that a person laid out, and leaves out what is there for the eye."""

from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq

from askmesh.backends.quoting import sql_text
from askmesh.errors import BadInputError
from askmesh_ingest.layout.asides import Labels, are_units, footer, rules, stray_headers
from askmesh_ingest.layout.body import Body
from askmesh_ingest.layout.cells import filled
from askmesh_ingest.layout.outline import group_columns, indented_subtotals
from askmesh_ingest.layout.places import Places, gist, quoted
from askmesh_ingest.layout.totals import Totals
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.staged import StagedTable
from askmesh_ingest.tables.pieces import Piece

_DEEPEST_SECTION = 3


def records_only(facts: Facts, source: int, staged: StagedTable, piece: Piece) -> Piece:
    """The piece without the rows that are not records, which the account names. Sections become a column."""
    if not staged.is_grid or facts.sources[source].all_rows or staged.rows < 2:
        return piece
    rows = _Rows(facts, source, staged, piece.file)
    body = rows.body
    rows.leave_out("a line of dashes", rules(body))
    if len(body.columns) > 1 and rows.is_record.any():
        first = int(np.argmax(rows.is_record))
        rows.leave_out("units", [first] if are_units(body, first) else [])
        labels = Labels(body, rows.is_record, bool(staged.caption))
        rows.leave_out("notes", labels.notes)
        sections = labels.sections
        if labels.is_doubtful:
            sections = rows.settle(sections, "the name of a section")
        rows.is_record[sections] = False
        sections = sorted(sections + rows.take_indented_subtotals(can_be_sections=not sections))
        totals = Totals(body, rows.is_record.copy(), sections)
        rows.leave_out("totals", [*totals.found, *rows.settle(sorted(totals.doubtful), "a total")])
        rows.leave_out("notes", rows.settle(totals.afterthoughts(), "a note below the total"))
        rows.leave_out("notes", rows.settle(footer(body, rows.is_record), "a note below the table"))
        advice = " If it is a header, put an empty row above it."
        rows.leave_out("a header", rows.settle(stray_headers(body, rows.is_record), "a header", advice))
        for column in group_columns(body, rows.is_record, totals.found):
            piece = rows.filled_down(piece, column)
        if sections:
            piece = rows.with_sections(piece, {row: labels.text(row) for row in sections})
    facts.notes += rows.places.notes(" To keep every row, import with --all-rows.")
    if rows.is_record.all():
        return piece
    left_out = ", ".join(map(str, np.flatnonzero(~rows.is_record)))
    return replace(piece, condition=f"({piece.condition}) AND file_row_number NOT IN ({left_out})")


class _Rows:
    def __init__(self, facts: Facts, source: int, staged: StagedTable, file: str) -> None:
        self.facts, self.staged, self.source = facts, staged, facts.sources[source]
        self.places = Places(facts.source_names[source], staged.sheet)
        self.is_record = np.ones(staged.rows, bool)
        self._jumps = np.load(self.source.folder / staged.lines) if staged.lines else np.zeros((0, 3), int)
        is_apart = np.zeros(staged.rows, bool)
        is_apart[self._jumps[:, 0]] = self._jumps[:, 2] % 2
        table = pq.ParquetFile(file).read([f"c{index}" for index in range(len(staged.columns))])
        self.body = Body(table, staged.columns, is_apart, self.source.decimal_comma)

    def _describe(self, row: int) -> tuple[str, str]:
        """Where a row is, and how it starts."""
        cells = self.body.row(row)
        column, text = filled(cells)[0], gist(cells)
        if not len(self._jumps):
            return f"row {row + 1} below the header", text
        start, line, _ = self._jumps[np.searchsorted(self._jumps[:, 0], row, "right") - 1]
        return self.places.name(int(line + row - start), self.staged.first_column + column), text

    def leave_out(self, reason: str, rows: list[int]) -> None:
        self.is_record[rows] = False
        for row in sorted(rows):
            self.places.leave_out(reason, *self._describe(row))

    def settle(self, rows: list[int], otherwise: str, advice: str = "") -> list[int]:
        """Of rows that may be records, those that the user wants taken for something else."""
        if not rows or self.source.doubtful_rows == "drop":
            return rows
        place, text = self._describe(rows[0])
        doubt = f"{self.places.title}, {place}: {quoted(text)} could be a record or {otherwise}"
        doubt += f", like {len(rows) - 1:,} more." if len(rows) > 1 else "."
        if not self.source.doubtful_rows:
            raise BadInputError(
                f"{doubt}{advice} Import it with --doubtful-rows keep or --doubtful-rows drop."
            )
        self.facts.notes.append(f"{doubt} It was kept; to leave it out, import with --doubtful-rows drop.")
        return []

    def take_indented_subtotals(self, can_be_sections: bool) -> list[int]:
        """Those that head all the records are returned, to name sections. Others are left out as totals."""
        if not (self._jumps[:, 2] > 1).any():
            return []
        indents = np.repeat(self._jumps[:, 2] // 2, np.diff([*self._jumps[:, 0], self.body.size]))
        heads, are_certain = indented_subtotals(self.body, self.is_record, indents)
        heads = heads if are_certain else self.settle(heads, "a total")
        self.leave_out("totals", heads)
        records = np.flatnonzero(self.is_record & ~self.body.says_sum)
        head_all = heads and heads[0] < records[0] and indents[records].min() > indents[heads].max()
        return heads if can_be_sections and head_all else []

    def filled_down(self, piece: Piece, column: int) -> Piece:
        starts = [int(row) for row in np.flatnonzero(self.is_record & self.body.filled[:, column])]
        heading = list(piece.cells)[column]
        self.facts.notes.append(
            f"In {self.places.title}, {heading} is given once for each group, and was filled down."
        )
        names = self.body.columns[column].take(starts).to_pylist()
        return replace(piece, cells=piece.cells | {heading: _choice(starts, names)})

    def with_sections(self, piece: Piece, labels: dict[int, tuple[int, str]]) -> Piece:
        """Names that follow one another are those of a section and of its parts."""
        runs: list[list[int]] = []
        for row in labels:
            if row - 1 not in labels:
                runs.append([])
            runs[-1].append(row)
        opens = not self.is_record[: runs[0][0]].any()
        cells = dict(piece.cells)
        added: list[str] = []
        for level in range(min(len(runs[0]) if opens else 1, _DEEPEST_SECTION), 0, -1):
            rows = [run[-level] for run in runs if len(run) >= level]
            names = ["" if opens else self.staged.caption, *(labels[row][1].rstrip(": ") for row in rows)]
            column, heading = labels[rows[0]][0], "subsection" if added else "section"
            keys = {name.partition(": ")[0] for name in names if name}
            if len(keys) == 1 and all(": " in name for name in names if name):  # As in "Region: North".
                heading, names = keys.pop(), [name.partition(": ")[2] for name in names]
            if not self.body.filled[self.is_record, column].any() and self.staged.columns[column]:
                heading = list(piece.cells)[column]  # The column is there for these names alone.
            else:
                while heading.lower() in map(str.lower, cells):
                    heading += " name"
            cells[heading] = _choice([0, *rows], names)
            added.append(heading)
        place, text = self._describe(runs[0][0])
        self.facts.notes.append(
            f"In {self.places.title}, {len(labels):,} row{'s' * (len(labels) > 1)} such as {place} "
            f"({quoted(text)}) became the column {' and '.join(added)}."
        )
        return replace(piece, cells=cells)


def _choice(starts: list[int], names: list[str]) -> str:
    """SQL for the name that goes with the last start at or before a row. It halves the list at each step."""
    if len(names) == 1:
        return sql_text(names[0])
    half = len(names) // 2
    before, after = _choice(starts[:half], names[:half]), _choice(starts[half:], names[half:])
    return f"CASE WHEN file_row_number < {starts[half]} THEN {before} ELSE {after} END"
