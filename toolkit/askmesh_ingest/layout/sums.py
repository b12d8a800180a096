"""Tests whether a row's figures are the sums or means of other rows, and how unlikely that is by chance.

Evidence is counted in digits: a match with an evidence of 3 happens by chance about once in a thousand.
"""

import numpy as np

from askmesh_ingest.layout.body import Flags, Numbers

DOWN, UP = slice(None), slice(None, None, -1)
_POWERS = 10.0 ** np.arange(-6, 10)
_QUANTITIES = np.arange(1, 21)[:, None]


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
        self, row: int, order: slice, tallies: Numbers, is_labelled: bool, is_mean: bool = False
    ) -> Numbers:
        """For each of several tallies of the rows that come before this one in the given order."""
        claimed = self.figures[row]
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
            step = step if is_labelled else np.maximum(step, self._prices(row, order, step))
            digits = np.maximum(np.log10(size / np.maximum(step, 4 * error)), 0.01)
        # A record is seldom as large as three others together.
        digits = digits + (0 if is_mean else np.where(counts > 2, 0.8, 0.3))
        each = np.where(matches, np.where(counts > 1, digits, 0.01), 0)
        if is_labelled:
            return np.asarray(each.sum(axis=1))
        # Columns such as quantity and amount rise together, so only the best counts, less any misses.
        return np.asarray(np.maximum(each.max(axis=1) - ((size > 0) & ~matches).sum(axis=1), 0))

    def _prices(self, row: int, order: slice, step: Numbers) -> Numbers:
        """What this row and the one before it are both a few of, as 39.98 and 59.97 are of 19.99; else 0."""
        before = self.figures[:row][::-1] if order is DOWN else self.figures[row + 1 :]
        nearest = np.full(len(step), np.nan)
        for figures in before[:5]:
            nearest = np.where(np.isnan(nearest) | (nearest == 0), figures, nearest)
        size = np.abs(self.figures[row])
        bought = nearest * _QUANTITIES / size
        # Round figures have common factors anyway.
        is_telling = (_QUANTITIES <= 6) | (size > 1_000 * step)
        is_whole = np.abs(bought - np.round(bought)) < 1e-9
        return np.asarray(np.where(is_whole & is_telling, size / _QUANTITIES, 0).max(axis=0))
