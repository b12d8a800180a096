"""The marks by which a row may be a total: its words and its empty cells."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from askmesh_ingest.layout.body import Body
from askmesh_ingest.layout.cells import STATISTIC_WORD, SUM_WORD, VALUES, Look, filled, look

_SUM, _STATISTIC = re.compile(SUM_WORD), re.compile(STATISTIC_WORD)
_NEVER_A_NAME = re.compile(r"(?i)(grand total|sub-? ?total|totals|\w*summe)s?:?|\w+:")
_SPARSE, _UNLABELLED = 4, 8


class Wording(IntEnum):
    NONE = 0
    PARTLY = 1  # "Total Recall"
    ONLY = 2  # "Total"
    PLAINLY = 3  # "Grand total", or "Total revenue" where there is such a column.


@dataclass
class Suspect:
    row: int
    kind: int  # Rows of one kind are marked alike.
    label: str
    wording: Wording
    is_statistic: bool
    is_sparse: bool
    is_bare: bool  # It has figures and nothing else.
    names_group: bool  # Its text is what the row above has in a column that it leaves empty.
    has_own_text: bool  # As a record has: words that no other row shares.
    has_own_value: bool  # A key or a date.

    @property
    def is_never_a_name(self) -> bool:
        return bool(_NEVER_A_NAME.fullmatch(self.label))


class Marks:
    def __init__(self, body: Body, sections: list[int]) -> None:
        self.body = body
        self.usual = [
            int(index) for index in np.flatnonzero(body.shares >= 0.6)
        ]  # Columns that records fill.
        self._sections = sections
        self._count = cache(body.count)

    def kinds(self) -> NDArray[np.int64]:
        """For each row, a bit for each mark that it has."""
        body = self.body
        labels = [i for i in self.usual if i not in body.measures or i == self.usual[0]]
        blanks = (~body.filled[:, labels]).sum(axis=1)
        is_sparse = (blanks > 0) & (blanks * 2 >= len(labels) - 1)
        is_unlabelled = ~body.filled[:, labels[0]]
        return np.asarray(
            body.says_sum + 2 * body.says_statistic + _SPARSE * is_sparse + _UNLABELLED * is_unlabelled
        )

    def suspect(self, row: int, kind: int) -> Suspect:
        body, cells = self.body, self.body.row(row)
        words = [i for i, cell in enumerate(cells) if cell and look(cell) == Look.WORDS]
        worded = [
            i for i in words if len(cells[i]) < 60 and (_SUM.search(cells[i]) or _STATISTIC.search(cells[i]))
        ]
        label, wording = "", Wording.NONE
        for index in worded:
            if (each := self._wording(cells[index])) > wording:
                label, wording = cells[index], each
        if sum(cells[i] == label for i in worded) > 1:  # It was merged across the columns.
            wording = Wording.PLAINLY
        empty = [
            i for i in self.usual if not cells[i] or (look(cells[i]) == Look.NOTHING and self._is_full[i])
        ]
        is_among_values = any(body.looks[i] in VALUES for i in worded)
        is_sparse = bool(kind & _SPARSE) or len(empty) * 2 >= len(self.usual) or is_among_values
        # A count of the rows may stand under their names.
        is_sparse |= any(look(cells[i]) == Look.FIGURE and body.looks[i] == Look.WORDS for i in self.usual)
        own = (
            i
            for i in words
            if body.looks[i] not in VALUES and cells[i] != label
            if i not in worded or not _SUM.match(cells[i])
            if not self._is_shared(i, cells[i], row)
        )
        has_own_text = not _NEVER_A_NAME.fullmatch(label) and next(own, None) is not None
        # A total has no key, and a date or a year only if that is what its group shares.
        has_own_value = not wording and any(
            look(cell) == body.looks[i] in VALUES and i not in body.measures and not self._is_beside(i, row)
            for i, cell in enumerate(cells)
        )
        return Suspect(
            row,
            kind,
            label,
            wording,
            is_statistic=bool(_STATISTIC.search(label)),
            is_sparse=is_sparse,
            is_bare=bool(kind & _UNLABELLED) and all(i in body.measures for i in filled(cells)),
            names_group=bool(row and words)
            and any(not cells[i] and body.row(row - 1)[i] == cells[words[0]] for i in self.usual),
            has_own_text=has_own_text,
            has_own_value=has_own_value,
        )

    @cached_property
    def _is_full(self) -> list[bool]:
        """For each column, whether its records do without marks such as a dash."""
        return [
            sum(look(cell) == Look.NOTHING for cell in cells) * 10 <= len(cells) for cells in self.body.sample
        ]

    def _is_beside(self, column: int, row: int) -> bool:
        cells = self.body.columns[column]
        return any(0 <= other < len(cells) and cells[other] == cells[row] for other in (row - 1, row + 1))

    def _is_shared(self, column: int, text: str, row: int) -> bool:
        """A subtotal has its group's name, so the rows next to it nearly always save a longer search."""
        nearby = (self.body.row(other) for other in (row - 1, row + 1) if 0 <= other < self.body.size)
        return any(text in cells for cells in nearby) or self._count(column, text) > 1

    @cached_property
    def _known_texts(self) -> set[str]:
        texts = [*self.body.headings, *(cell for cells in self.body.sample for cell in cells)]
        return {text.lower() for text in [*texts, *(max(self.body.row(row)) for row in self._sections)]}

    def _wording(self, cell: str) -> Wording:
        rest = (
            re.sub(r"\(.*\)|\b(for|of)\b", "", _STATISTIC.sub("", _SUM.sub("", cell)))
            .strip(" :-–.*=")
            .lower()
        )
        if not rest:
            return Wording.PLAINLY if _NEVER_A_NAME.fullmatch(cell) else Wording.ONLY
        is_known = rest in self._known_texts or rest.removesuffix("s") in self._known_texts
        is_plain = is_known or re.search(r"(?i)grand total|sub-?total|totals$|total.*:", cell)
        return Wording.PLAINLY if is_plain else Wording.PARTLY
