"""Finds a table's header below its titles, and makes one heading of several rows."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from askmesh_ingest.layout.cells import (
    PERIOD,
    REMARK,
    REPORT_KEY,
    RULE,
    VALUES,
    YEAR,
    Look,
    column_of,
    could_be_headings,
    filled,
    lone_text,
    look,
    usual_look,
)
from askmesh_ingest.layout.lines import Line

_MOST_ROWS = 4
_NEARBY_ROWS = 50
_EMPTY_GROUP = re.compile(
    r"(?i)(general|basic|main|other|more)? ?(details?|info(rmation)?|data|figures|values)?"
)


def first_full_row(lines: Sequence[Line]) -> int:
    """The first row that is about as full as the table that it starts."""
    counts = [1 if lone_text(line.cells) else len(filled(line.cells)) for line in lines]
    if sum(count > 1 for count in counts) < max(2, len(lines) // 10):
        return 0
    for index, count in enumerate(counts):
        below = lines[index + 1 : index + _NEARBY_ROWS]
        if count == 1:
            # A column of row numbers has no heading.
            is_header = filled(lines[index].cells) == [1] and below and counts[index + 1] == 2
            if is_header and look(below[0].cells[0]) in VALUES:
                return index
        elif not _is_preamble(lines[index : index + 12], counts[index : index + 12]):
            if below and counts[index + 1] > count and _heads_values(below):
                continue  # This row names groups of columns.
            attached = len(list(takewhile(lambda line: not line.is_apart, below)))
            nearby = sorted(n for n in counts[index : index + 1 + (attached or len(below))] if n > 1)
            if count * 2 > nearby[len(nearby) * 3 // 4]:
                return index
    return 0


def _heads_values(lines: Sequence[Line]) -> bool:
    first, *below = [line.cells for line in lines]
    return could_be_headings(first) and any(
        look(cell) == Look.WORDS and _is_unlike(cell, column_of(below, index))
        for index, cell in enumerate(first)
    )


def _is_preamble(lines: Sequence[Line], counts: list[int]) -> bool:
    """Whether the first of these rows, such as "Printed on | 2024-01-31", only leads up to a header."""
    first = [cell for cell in lines[0].cells if cell]
    if counts[0] == 2 and first[0].endswith(":") and not first[1].endswith(":"):
        return True
    wider = next((index for index, count in enumerate(counts) if count > counts[0]), 0)
    if not wider or not could_be_headings(lines[wider].cells):
        return False
    keys = [next(filter(None, line.cells)) for line in lines[:wider]]
    if counts[0] == 2 and sum(bool(REPORT_KEY.fullmatch(k) or REMARK.match(k)) for k in keys) * 2 >= wider:
        return wider > 1 or lines[1].is_apart or filled(lines[0].cells)[0] == filled(lines[1].cells)[0]
    return max(counts[1:wider], default=1) == 1 and (
        any(line.is_apart for line in lines[1 : wider + 1])
        or not could_be_headings(first)
        or filled(lines[0].cells)[-1] > filled(lines[wider].cells)[-1]
    )


def header_rows(lines: Sequence[Line], full: int) -> range:
    """The rows of the header around the full one. All lines have been cut to the table's columns."""
    start, end = full, full + 1
    while (
        0 < start > end - _MOST_ROWS
        and not lines[start].is_apart
        and _groups(lines[start - 1].cells, headings([line.cells for line in lines[start:end]]))
    ):
        start -= 1
    while end + 1 < len(lines) and end - start < _MOST_ROWS and not lines[end].is_apart:
        above = [line.cells for line in lines[start:end]]
        below = [line.cells for line in lines[end + 1 : end + _NEARBY_ROWS]]
        if not _divides(above, lines[end].cells, below):
            break
        end += 1
    return range(start, end)


def _groups(upper: list[str], lower: list[str]) -> bool:
    """Whether the upper row names groups of the headings below it, and is not a title."""
    used = filled(upper)
    if not used or any(look(upper[i]) == Look.FIGURE and not YEAR.fullmatch(upper[i]) for i in used):
        return False
    is_wanting = len(set(filter(None, lower))) < len(lower)
    has_period = any(PERIOD.fullmatch(lower[i]) for i in used) or PERIOD.fullmatch(upper[used[0]])
    if len({upper[i] for i in used}) > 1:
        # A title may have a date or a page number at the far right, where no group would start.
        are_spaced = len(used) < len(upper) and all(b - a > 1 for a, b in pairwise([*used, len(upper)]))
        return bool(is_wanting or has_period or are_spaced or upper[0] in ("", lower[0]))
    return used[0] > 0 and bool(is_wanting or has_period or 1 < len(used) < len(upper) - 1)


def _divides(above: list[list[str]], lower: list[str], below: list[list[str]]) -> bool:
    """Whether the lower row divides the headings above it, and is not the first record."""
    if lower in above or all(RULE.fullmatch(cell) for cell in lower if cell):
        return False
    upper, used = headings(above), filled(lower)
    gaps = {i for i in used if i and (not upper[i] or upper.count(upper[i]) > 1)}
    has_no_label = bool(upper[0]) and lower[0] in ("", upper[0])
    unlike = {i for i in used if _is_unlike(lower[i], column_of(below, i))}
    values = [lower[i] for i in used if look(lower[i]) in VALUES and i not in unlike]
    if values:  # As a record would have.
        return bool(gaps) and has_no_label and (bool(lower[0]) or all(map(YEAR.fullmatch, values)))
    if gaps and has_no_label:
        return bool(unlike) or len(used) > 1
    if gaps:
        years = [int(lower[i]) for i in unlike if YEAR.fullmatch(lower[i])]
        are_in_sequence = not years or max(years) - min(years) < len(years)
        return len(unlike) > 1 and bool(gaps & unlike) and are_in_sequence
    are_periods = all(PERIOD.fullmatch(lower[i]) for i in used if i)
    return has_no_label and bool(unlike) and (are_periods or bool(lower[0]))


def _is_unlike(cell: str, column: list[str]) -> bool:
    usual = usual_look(column)
    if YEAR.fullmatch(cell):
        return usual == Look.FIGURE and not all(map(YEAR.fullmatch, column))
    return usual in VALUES and look(cell) not in (usual, Look.NOTHING)


def headings(rows: list[list[str]]) -> list[str]:
    """For each column, the labels above it. A label that was not merged runs on over empty cells."""
    spread = [list(cells) for cells in rows]
    repeats = len(set(filter(None, rows[-1]))) < len(filled(rows[-1]))
    for level, cells in enumerate(spread[:-1]):
        if any(left and left == right for left, right in pairwise(cells)):
            continue
        for index in range(1, len(cells)):
            has_parts = all(any(row[i] for row in rows[level + 1 :]) for i in (index - 1, index))
            is_new = any(row[index] != row[index - 1] for row in spread[:level])
            stands_alone = repeats and rows[-1].count(rows[-1][index]) == 1
            if not cells[index] and has_parts and not is_new and not stands_alone:
                cells[index] = cells[index - 1]
    # Such a group says nothing of its columns, and would only hide a heading such as "name".
    if not repeats:
        for cells in spread[:-1]:
            cells[:] = [
                "" if own and _EMPTY_GROUP.fullmatch(cell) else cell
                for cell, own in zip(cells, rows[-1], strict=True)
            ]
    return [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*spread, strict=True)]
