"""The rows below a header, as arrays, so that a long table is searched without a loop over its rows."""

import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from askmesh.english.words import identifier_words
from askmesh_ingest.english import KEY_WORDS
from askmesh_ingest.layout.cells import DURATION, FIGURE, STATISTIC_WORD, SUM_WORD, YEAR, Look, usual_look

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]
SAMPLE_ROWS = 200
LONGEST_FOOTER = 12
# A mark that is followed by three digits, and has no other kind before it, may part thousands.
_DECIMAL_MARK = re.compile(r"([.,])(?:\d\d?|\d{4,})\D*$|\.\d{3}(,)|,\d{3}(\.)|^\D*0([.,])")


class Body:
    def __init__(
        self, table: pa.Table, headings: list[str], apart: Flags, decimal_comma: bool | None
    ) -> None:
        self.columns: list[pa.ChunkedArray] = table.columns
        self.headings = headings
        self.size: int = table.num_rows
        self.is_apart = apart  # An empty row comes before it.
        self._decimal_comma = decimal_comma
        self.filled: Flags = np.column_stack([pc.binary_length(c).to_numpy() > 0 for c in self.columns])
        self.counts = self.filled.sum(axis=1)
        self.says_sum, self.says_statistic = np.zeros((2, self.size), bool)
        start = 0
        for batch in table.to_batches(50_000):
            texts = pc.binary_join_element_wise(*batch.columns, "\t")
            for flags, words in ((self.says_sum, SUM_WORD), (self.says_statistic, STATISTIC_WORD)):
                flags[start : start + len(texts)] = np.asarray(pc.match_substring_regex(texts, words))
            start += len(texts)
        ordinary = np.flatnonzero((self.counts > 1) & ~self.says_sum & ~self.says_statistic)
        ordinary = ordinary if len(ordinary) * 5 > self.size else np.arange(self.size)
        self.sampled = ordinary[:: -(-len(ordinary) // SAMPLE_ROWS)]
        self.sample: list[list[str]] = [c.to_pylist() for c in table.take(self.sampled).columns]
        self.looks = [usual_look(filter(None, cells)) for cells in self.sample]
        self.measures = [index for index in range(len(self.columns)) if self._can_be_added(index)]
        self.shares = self.filled[ordinary].mean(axis=0)  # Of the ordinary rows that fill each column.

    def _can_be_added(self, column: int) -> bool:
        cells = [cell for cell in self.sample[column] if cell]
        if self.looks[column] == Look.DATE:
            return all(re.fullmatch(DURATION, cell) for cell in cells)
        is_key = identifier_words(self.headings[column]).rpartition(" ")[2] in KEY_WORDS
        return self.looks[column] == Look.FIGURE and not is_key and not all(map(YEAR.fullmatch, cells))

    def row(self, index: int) -> list[str]:
        return [column[int(index)].as_py() for column in self.columns]

    def count(self, column: int, text: str) -> int:
        return int(pc.sum(pc.equal(self.columns[column], text)).as_py())

    def repeats_above(self, column: int) -> Flags:
        cells = self.columns[column]
        return np.append(False, pc.equal(cells[1:], cells[:-1]).to_numpy())

    @cached_property
    def figures(self) -> Numbers:
        """A column for each of `measures`, with NaN for a cell that is no figure."""
        return self.figures_in(None)

    def figures_in(self, rows: NDArray[np.intp] | None) -> Numbers:
        figures = np.empty((self.size if rows is None else len(rows), len(self.measures)))
        for place, index in enumerate(self.measures):
            cells = self.columns[index] if rows is None else self.columns[index].take(rows)
            is_time = self.looks[index] == Look.DATE
            figures[:, place] = _minutes(cells) if is_time else _figures(cells, self._decimal_mark(cells))
        return np.where(np.abs(figures) < 1e100, figures, np.nan)

    def _decimal_mark(self, cells: pa.ChunkedArray) -> str:
        telling = cells.filter(pc.match_substring_regex(cells, _DECIMAL_MARK.pattern))[:SAMPLE_ROWS]
        marks = [m[m.lastindex or 0] for cell in telling.to_pylist() if (m := _DECIMAL_MARK.search(cell))]
        if marks:
            return max(".,", key=marks.count)
        return {None: "", False: ".", True: ","}[self._decimal_comma]


def _minutes(cells: pa.ChunkedArray) -> Numbers:
    hours, minutes, seconds = (
        _figures(part.fill_null(""), "") for part in pc.extract_regex(cells, f"^{DURATION}$").flatten()
    )
    return hours * 60 + minutes + np.nan_to_num(seconds) / 60


def _figures(cells: pa.ChunkedArray, mark: str) -> Numbers:
    is_negative = pc.match_substring_regex(cells, r"^\D*[-−(]|-$")
    digits = pc.if_else(pc.match_substring_regex(cells, f"^({FIGURE})$"), cells, "")
    digits = pc.replace_substring_regex(digits, rf"(\d[eE][-+]?\d+)|[^\d{mark}]", r"\1")
    digits = pc.replace_substring(digits, ",", ".")
    is_valid = pc.match_substring_regex(digits, r"^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
    values = pc.cast(pc.if_else(is_valid, digits, "nan"), pa.float64())
    return np.asarray(pc.if_else(is_negative, pc.negate(values), values))
