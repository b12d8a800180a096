"""Finds the rows that hold no data at all: rules, units, notes and the names of sections."""

import re
from itertools import groupby

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from askmesh_ingest.layout.body import LONGEST_FOOTER, Body, Flags
from askmesh_ingest.layout.cells import EVERYTHING, REMARK, REPORT_KEY, RULE, SUM_WORD, VALUES, Look, look

_UNIT_LABEL = re.compile(r"(?i)units?:?|in|[(\[].*[)\]]|name|text|string")
_SUMMARY = re.compile(r"(?i)(summary|statistics|key figures|assumptions):?")
_COMPARISON = re.compile(r"(?i)\b(target|budget|goal|forecast|year|rate|vat|tax)\b")
_SCALE = re.compile(r"\D*000s?\D*")
_SUM = re.compile(SUM_WORD)


def rules(body: Body) -> list[int]:
    """Rows of nothing but dashes."""
    rows = np.flatnonzero(body.counts > 0)
    for column in body.columns:
        if len(rows):
            cells = column if len(rows) == body.size else column.take(rows)
            rows = rows[pc.match_substring_regex(cells, f"^({RULE.pattern})?$").to_numpy()]
    return [int(row) for row in rows]


def are_units(body: Body, row: int) -> bool:
    """Whether this row has only short words, and those only above numbers and dates."""
    cells = body.row(row)
    words = [i for i, cell in enumerate(cells) if look(cell) != Look.NOTHING]
    units = [cells[i] for i in words if body.looks[i] in VALUES]
    return (
        bool(units)
        and all(len(unit) < 20 and (look(unit) == Look.WORDS or _SCALE.fullmatch(unit)) for unit in units)
        and all(_UNIT_LABEL.fullmatch(cells[i]) for i in words if body.looks[i] not in VALUES)
        and (words != [0] or body.looks[0] == Look.WORDS)  # That would name a section.
        and not (len(units) > 2 and len(set(cells)) == 1)
        and not any(map(_SUM.search, units))
    )


def stray_headers(body: Body, is_record: Flags) -> list[int]:
    """A lone row with words in every column of figures may head another table."""
    if len(body.measures) < 2:
        return []
    rows = np.flatnonzero(is_record & body.filled[:, body.measures].all(axis=1) & ~body.says_sum)[1:-1]
    for index in body.measures:
        if len(rows):
            rows = rows[pc.match_substring_regex(body.columns[index].take(rows), r"^[^\d]{3,}$").to_numpy()]
    texts = [[cell for cell in body.row(row) if cell] for row in rows] if len(rows) == 1 else []
    return [
        int(row)
        for row, cells in zip(rows, texts, strict=False)
        if len(set(cells)) == len(cells) and all(look(cell) == Look.WORDS for cell in cells)
    ]


def footer(body: Body, is_record: Flags) -> list[int]:
    """A few last rows below the records' only gap, if they lack figures or one has a label such as Target."""
    rows = np.flatnonzero(is_record)
    gaps = np.flatnonzero(body.is_apart[rows[1:]]) + 1
    if len(gaps) != 1 or not body.measures or len(rows) - gaps[0] > min(gaps[0], LONGEST_FOOTER):
        return []

    def is_unusual(row: int) -> bool:
        label = next(filter(None, body.row(row)))
        return bool(REPORT_KEY.fullmatch(label) or _COMPARISON.search(label))

    above, block = rows[: gaps[0]], rows[gaps[0] :]
    has_figures = np.asarray(body.filled[:, body.measures].any(axis=1))
    lacks_figures = has_figures[above].all() and not has_figures[block].any()
    is_labelled = any(map(is_unusual, block)) and not any(map(is_unusual, above[-LONGEST_FOOTER:]))
    return [int(row) for row in block] if lacks_figures or is_labelled else []


class Labels:
    """Rows with one text and no more. Each is a note, the name of a section, or a record with empty cells."""

    def __init__(self, body: Body, is_record: Flags, has_caption: bool) -> None:
        self.body = body
        self.notes: list[int] = []
        self.sections: list[int] = []
        self.is_doubtful = False  # The sections could as well be records.
        self._is_spanning = self._spanning()
        lone = is_record & ((body.counts == 1) | self._is_spanning)
        full = np.flatnonzero(is_record & ~lone)
        if not len(full):
            return
        self.notes = self._closing_block(is_record, lone)
        is_record = is_record.copy()
        is_record[self.notes] = False
        self._find_closing_notes(is_record, lone)
        is_label = lone.copy()
        is_label[self.notes] = False
        # Where most rows have one cell, they are records.
        if len(full) > 1 and len(full) * 2 >= is_label.sum() > 0:
            self._find_sections([int(row) for row in np.flatnonzero(is_label[: full[-1]])], full, has_caption)

    def _spanning(self) -> Flags:
        """Rows in which one text is merged across the columns."""
        body = self.body
        spanning: Flags = np.asarray(body.filled[:, :3].all(axis=1))
        if len(body.columns) == 2 and body.looks[0] == body.looks[1]:
            return spanning & False
        for index, column in enumerate(body.columns[1:], 1):
            if spanning.any():
                spanning &= pc.equal(column, body.columns[0]).to_numpy() | ~body.filled[:, index]
        for row in map(int, np.flatnonzero(spanning)):
            spanning[row] = look(body.row(row)[0]) not in (*body.looks[1:], Look.NOTHING) or (
                len(body.columns) > 2 and look(body.row(row)[0]) == Look.WORDS
            )
        return spanning

    def text(self, row: int) -> tuple[int, str]:
        column = int(np.argmax(self.body.filled[row]))
        return column, self.body.columns[column][row].as_py()

    def _is_out_of_place(self, row: int, heeds_use: bool = True) -> bool:
        """Whether this row's text could not be a value of the column that it is in."""
        column, text = self.text(row)
        is_unused = self.body.shares[column] == 0 and (heeds_use or not self.body.headings[column])
        if self._is_spanning[row] or is_unused or text.endswith(":"):
            return True
        return look(text) == Look.WORDS and self.body.looks[column] in VALUES

    def _is_sentence(self, row: int) -> bool:
        column, text = self.text(row)
        return len(text.split()) > max(3, *(len(cell.split()) + 1 for cell in self.body.sample[column]))

    def _closing_block(self, is_record: Flags, lone: Flags) -> list[int]:
        """A few last rows that are set off, and are headed "Summary" or do not suit the columns."""
        rows = [int(row) for row in np.flatnonzero(is_record)[1:][-LONGEST_FOOTER:]]
        for start, row in enumerate(rows):
            is_set_off = self.body.is_apart[row] or lone.sum() == 1
            if lone[row] and is_set_off and _SUMMARY.fullmatch(self.text(row)[1]):
                return rows[start:]
        gaps = [start for start, row in enumerate(rows) if self.body.is_apart[row]]
        block = rows[gaps[-1] :] if gaps else []
        return block if all(self._is_misfit(row, block[0]) for row in block) else []

    def _is_misfit(self, row: int, end: int) -> bool:
        """Whether the row has a figure of a kind that its column has nowhere before the row `end`."""
        body = self.body
        for cell, sample in zip(body.row(row), body.sample, strict=True):
            above = {
                (look(c), c.endswith("%"))
                for c, each in zip(sample, body.sampled, strict=True)
                if c and each < end
            }
            if look(cell) == Look.FIGURE and above and (Look.FIGURE, cell.endswith("%")) not in above:
                return not body.says_sum[row] and end > 1
        return False

    def _find_closing_notes(self, is_record: Flags, lone: Flags) -> None:
        body = self.body
        usual = np.median(body.counts[body.sampled])
        closing = []
        for row in map(int, np.flatnonzero(is_record)[:0:-1][:1_000]):
            cells = body.row(row)
            has_figures = any(look(cells[i]) == Look.FIGURE for i in body.measures)
            is_remark = REMARK.match(self.text(row)[1]) or self.text(row)[1].endswith(":")
            is_keyed = is_remark or REPORT_KEY.fullmatch(self.text(row)[1])
            is_short = body.counts[row] < usual and (is_keyed or body.counts[row] * 2 <= usual)
            if not (lone[row] or ((is_short or (is_remark and body.measures)) and not has_figures)):
                break
            closing.append(row)
        # Whatever follows a note, a gap or the last total is a note too.
        has_begun = False
        are_gaps_rare = body.is_apart.mean() < 0.6
        for row in reversed(closing):
            text = self.text(row)[1]
            follows_total = body.says_sum[row - 1] and any(map(_SUM.fullmatch, body.row(row - 1)))
            is_set_off = (body.is_apart[row] and are_gaps_rare) or follows_total
            is_note = REMARK.match(text) or (
                lone[row] and (self._is_out_of_place(row, heeds_use=False) or self._is_sentence(row))
            )
            has_begun = bool(has_begun or is_set_off or is_note)
            if has_begun:
                self.notes.append(row)

    def _find_sections(self, rows: list[int], full: NDArray[np.intp], has_caption: bool) -> None:
        body = self.body
        first_column = int(np.argmax(body.shares > 0))
        labels = []
        for row in rows:
            column, text = self.text(row)
            if REMARK.match(text) and not text.lower().startswith("date"):
                self.notes.append(row)
            elif column <= first_column and look(text) != Look.NOTHING and not _is_total(text):
                labels.append(row)
        clear = [row for row in labels if self._is_out_of_place(row) or self._is_unlike_its_column(row)]
        opens = bool(labels) and labels[0] < full[0]
        if not opens:
            # Names of sections start at the top, where a caption may stand for the first.
            is_apart = has_caption and all(body.is_apart[labels])
            self.sections = labels if is_apart else [row for row in clear if self._is_out_of_place(row)]
        elif len(clear) * 2 > len(labels) or self._are_set_off(labels):
            self.sections = labels
        elif len(labels) > 1 and not any(map(self._is_like_its_column, labels)):
            others = np.delete(np.flatnonzero(body.shares > 0), 0)
            is_complete = body.shares[others] >= 0.9
            runs = [len(list(run)) for _, run in groupby(enumerate(labels), lambda pair: pair[1] - pair[0])]
            if is_complete.any() and len(runs) > 1 and max(runs) == runs[0]:
                # With one other column, a row that lacks its value looks the same as a section's name.
                self.is_doubtful = is_complete.sum() < 2
                has_other_gaps = (body.counts[~body.says_sum] == 1).sum() > len(labels) + len(self.notes)
                if not self.is_doubtful or (len(full) >= 1.5 * len(runs) and not has_other_gaps):
                    self.sections = labels

    def _are_set_off(self, labels: list[int]) -> bool:
        """Whether an empty row or a total comes before each label but the first."""
        body = self.body
        later = np.array([row for row in labels[1:] if row - 1 not in labels[:1]], int)
        is_apart = body.is_apart[later] & (body.is_apart.mean() < 0.6)
        follows_label = np.isin(later - 1, labels)
        return bool(
            len(later)
            and (is_apart | body.says_sum[later - 1] | follows_label).all()
            and not follows_label.all()
        )

    def _is_unlike_its_column(self, row: int) -> bool:
        column, text = self.text(row)
        cells = self.body.sample[column]
        is_capitals = text.isupper() and len(text) > 3 and not any(cell.isupper() for cell in cells)
        return is_capitals or look(text) != self.body.looks[column]

    def _is_like_its_column(self, row: int) -> bool:
        """Whether this is one more code, date or number like those around it."""
        column, text = self.text(row)
        shape = re.sub(r"\d+", "0", text)
        return look(text) == self.body.looks[column] != Look.WORDS or any(
            re.sub(r"\d+", "0", cell) == shape for cell in self.body.sample[column]
        )


def _is_total(text: str) -> bool:
    match = _SUM.search(text)
    return bool(match and match[0].lower() not in (*EVERYTHING, "overall", "combined"))
