"""Tests whether a row's figures are the sums or means of other rows, and how unlikely that is by chance.

Evidence is counted in digits: a match with an evidence of 3 happens by chance about once in a thousand.
"""

import numpy as np
from numpy.typing import NDArray

from askmesh_ingest.layout.body import Flags, Numbers

_POWERS = 10.0 ** np.arange(-6, 10)
_LONGEST_GROUP = 1_000


def steps(figures: Numbers) -> Numbers:
    """The place of each figure's last digit: 10 for 350, and 0.01 for 2.75."""
    ratios = np.nan_to_num(figures)[..., None] / _POWERS
    is_whole = np.abs(ratios - np.round(ratios)) <= 1e-12 * np.abs(ratios)
    return np.asarray(np.where(is_whole, _POWERS, _POWERS[0]).max(axis=-1))


class Arithmetic:
    def __init__(self, figures: Numbers) -> None:
        self.figures = figures
        # To what each column is rounded.
        self._units = np.minimum(steps(figures[:: len(figures) // 200 + 1]).min(axis=0), 1)

    def running(self, is_counted: Flags, order: slice) -> Numbers:
        """Before each row and after the last: the sum so far, and the number of figures in it."""
        figures = np.where(is_counted[:, None], self.figures, np.nan)[order]
        tallies = np.zeros((len(figures) + 1, 2, figures.shape[1]))
        tallies[1:, 0] = np.nancumsum(figures, axis=0)
        tallies[1:, 1] = np.cumsum(~np.isnan(figures), axis=0)
        return tallies

    def evidence(
        self, claimed: Numbers, tallies: Numbers, is_labelled: bool, is_mean: bool = False
    ) -> Numbers:
        """For each of several tallies. A row that is not labelled as a total must match in most columns."""
        sums, counts = tallies[:, 0], np.round(tallies[:, 1])
        size, step = np.abs(claimed), steps(claimed)
        rounding = np.minimum(step, 1) / 2
        if is_mean:
            sums = sums / np.maximum(counts, 1)
        else:
            rounding = np.minimum(rounding + self._units * np.sqrt(counts) / 1.5, size / 50)
        error = np.abs(sums - claimed)
        allowed = np.maximum(rounding * 1.001, size * (1e-3 if is_labelled else 1e-9))
        matches = (error <= allowed) & (size > 0) & (counts >= (1 if is_labelled and not is_mean else 2))
        with np.errstate(all="ignore"):
            digits = np.maximum(np.log10(size / np.maximum(step, 4 * error)), 0.01)
        # A record is seldom as large as three others together.
        digits = digits + (0 if is_mean else np.where(counts > 2, 0.8, 0.3))
        total = np.where(matches, np.where(counts > 1, digits, 0.01), 0).sum(axis=1)
        needed = 1 if is_labelled else (size > 0).sum(axis=-1) / (1 if is_mean else 2)
        return np.where(matches.sum(axis=1) >= needed, total, 0)

    def unmarked(self, rows: NDArray[np.intp]) -> tuple[list[int], float]:
        """The rows that each sum those since the last of them, if such groups make up the whole table."""
        figures = self.figures[rows]
        tallies = np.cumsum(np.stack([np.nan_to_num(figures), ~np.isnan(figures)], axis=1), axis=0)
        tallies = np.concatenate([np.zeros_like(tallies[:1]), tallies])
        if len(rows) > 2 and (whole := self.evidence(figures[-1], tallies[-2:-1], False)[0]):
            return [int(rows[-1])], float(whole)
        found, evidence, start = [], 0.0, 0
        while start < len(rows) - 1:
            end = min(len(rows), start + _LONGEST_GROUP)
            each = self.evidence(figures[start:end], tallies[start:end] - tallies[start], False)
            if not each.any():
                return [], 0.0
            found.append(start + int(np.argmax(each > 0)))
            evidence += each[found[-1] - start]
            start = found[-1] + 1
        if start < len(rows):
            subtotals = np.array([[np.nansum(figures[found], axis=0), np.full(figures.shape[1], len(found))]])
            if not (grand := self.evidence(figures[start], subtotals, False)[0]):
                return [], 0.0
            found.append(start)
            evidence += grand
        return [int(row) for row in rows[found]], evidence
