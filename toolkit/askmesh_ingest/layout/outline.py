"""Reads the groups of a pivot table, whose subtotals have no label and whose groups are named only once."""

from itertools import product
from math import isclose

import numpy as np
from numpy.typing import NDArray

from askmesh_ingest.layout.body import Body, Flags
from askmesh_ingest.layout.cells import Look
from askmesh_ingest.layout.sums import DOWN, UP, Arithmetic


def indented_subtotals(body: Body, is_record: Flags, indents: NDArray[np.int64]) -> tuple[list[int], bool]:
    """The rows that add up the indented rows next to them, and whether all rows in such a place do."""
    rows = np.flatnonzero(is_record & ~body.says_sum & ~body.says_statistic)
    if body.looks[0] != Look.WORDS or not body.measures or len(np.unique(indents[rows])) < 2:
        return [], False
    arithmetic = Arithmetic(body.figures)
    best: tuple[list[int], bool] = [], False
    for order, towards_head in ((DOWN, UP), (UP, DOWN)):
        groups = _groups(rows[order].tolist(), indents)
        found = []
        for head, members in groups.items():
            figures = body.figures[members]
            tally = np.array([[np.nansum(figures, axis=0), (~np.isnan(figures)).sum(axis=0)]])
            if arithmetic.evidence(head, towards_head, tally, is_labelled=True)[0]:
                found.append(head)
        # A stray space before one name makes no group.
        if len(found) * 2 >= len(groups) and any(len(groups[head]) > 1 for head in found):
            if len(found) == len(groups):
                return sorted(found), True
            best = max(best, (sorted(groups), False), key=lambda each: len(each[0]))
    return best


def _groups(rows: list[int], indents: NDArray[np.int64]) -> dict[int, list[int]]:
    """For each row that indented rows follow, those of the next level."""
    groups: dict[int, list[int]] = {}
    heads: list[int] = []
    for row in rows:
        while heads and indents[heads[-1]] >= indents[row]:
            heads.pop()
        if heads:
            groups.setdefault(heads[-1], []).append(row)
        heads.append(row)
    return groups


def doubled_by_subtotals(body: Body, is_record: Flags, total: int) -> list[int]:
    """If a row called Total is half of the others' sum: that row, and the subtotals that double the sum."""
    rows = np.setdiff1d(np.flatnonzero(is_record), [total])
    for figures in body.figures.T if len(rows) > 3 else ():
        if figures[total] and isclose(np.nansum(figures[rows]), 2 * figures[total]):
            for order, fewest in product((DOWN, UP), (2, 1)):
                found, running, count = [], 0.0, 0
                for row in rows[order].tolist():
                    if count >= fewest and isclose(figures[row], running):
                        found.append(row)
                        running, count = 0.0, 0
                    else:
                        running, count = running + np.nan_to_num(figures[row]), count + 1
                if not count and len(rows) > 2 * len(found):
                    return [total, *found]
    return []


def group_columns(body: Body, is_record: Flags, totals: set[int]) -> list[int]:
    """The first columns, if they name each group only once. Totals tell this from missing values."""
    rows = np.flatnonzero(is_record)
    if not totals or len(rows) < 2:
        return []
    follows_total = np.isin(rows - 1, list(totals))
    last_total = " ".join(body.row(max(totals))).lower()
    columns: list[int] = []
    for column in range(len(body.columns)):
        is_named = body.filled[rows, column]
        if column in body.measures or not is_named[0]:
            break
        if is_named.all():
            return columns
        has_subtotals = follows_total[1:].any() and follows_total[1:][is_named[1:]].all()
        # Spreadsheets end a pivot table with these words, even one that has no subtotals.
        is_pivot = "grand total" in last_total and (bool(columns) or is_named.mean() <= 0.5)
        if is_named.sum() < 2 or not (has_subtotals or is_pivot):
            break
        columns.append(column)
    return []
