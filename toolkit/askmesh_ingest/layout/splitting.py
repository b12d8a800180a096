"""Tells where one table ends and another begins, below it or beside it."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, takewhile

from askmesh.english.words import identifier_words
from askmesh_ingest.english import CODE_WORDS
from askmesh_ingest.layout.cells import (
    REMARK,
    STATISTIC_WORD,
    SUM_WORD,
    VALUES,
    YEAR,
    Look,
    column_of,
    could_be_headings,
    filled,
    letter_style,
    lone_text,
    look,
    usual_look,
)
from askmesh_ingest.layout.lines import Line

HEADING_WORDS = CODE_WORDS | {"name", "title", "description", "date"}
_COMMON_HEADING = re.compile(
    r"(?i)product|item|customer|client|supplier|vendor|employee|person|contact|owner|company|store|project|task|"
    r"city|town|country|region|address|location|e-?mail|phone|category|type|status|colou?r|department|team|role"
)
_SUMMARY = re.compile(f"{SUM_WORD}|{STATISTIC_WORD.removeprefix('(?i)')}")


def is_heading_word(cell: str) -> bool:
    words = identifier_words(cell).split()
    return 0 < len(words) <= 2 and words[-1] in HEADING_WORDS


def starts_a_table(
    header: list[str], above: list[list[str]], lines: Sequence[Line], told: str | None
) -> bool:
    """Whether the first line, which follows a break, is a header and not one more record of those above."""
    above = [cells for cells in above if not lone_text(cells)]
    if told == "one" or not above or lone_text(lines[0].cells) or lines[0].cells == header:
        return False
    row, used = lines[0].cells, filled(lines[0].cells)
    attached = [*lines[1:2], *takewhile(lambda line: not line.is_apart, lines[2:])]
    below = [line.cells for line in attached if not lone_text(line.cells)]
    label = row[used[0]]
    if not below or not could_be_headings(row) or REMARK.match(label) or _SUMMARY.fullmatch(label):
        return False
    if told == "several" and lines[0].is_apart:
        return True
    pairs = [(i, column_of(above, i), column_of(below, i)) for i in used]
    if any(row[i] in before + after and look(row[i]) == Look.WORDS for i, before, after in pairs[1:]):
        return False
    if any(look(row[i]) == Look.NOTHING for i in used):
        return False
    if any(YEAR.fullmatch(row[i]) and any(map(YEAR.fullmatch, before + after)) for i, before, after in pairs):
        return False
    # A record has values where the rows around it do, and a header has words there.
    over_values = [
        row[i] for i, before, after in pairs if {usual_look(before), usual_look(after)} & {*VALUES}
    ]
    if any(look(cell) == Look.WORDS for cell in over_values):
        return sum(look(cell) == Look.WORDS for cell in over_values) * 2 >= len(over_values) or (
            row[used[0]] in header or is_heading_word(label)
        )
    if over_values:
        return all(map(YEAR.fullmatch, over_values)) and (label in header or len(over_values) > 1)
    # Among words alone, only the shape of the rows or the style of the words can tell.
    spans = {(cells[0], cells[-1]) for cells in map(filled, below)}
    earlier = {(cells[0], cells[-1]) for cells in map(filled, [header, *above]) if cells}
    return (
        (spans == {(used[0], used[-1])} and not spans & earlier and len(below) > 1)
        or used[-1] >= len(header)
        or sum(bool(_COMMON_HEADING.fullmatch(row[i])) or is_heading_word(row[i]) for i in used) * 2
        > len(used)
        or any(row[i] in header or row[i].lower() in HEADING_WORDS for i in used)
        or all(letter_style(row[i]) not in map(letter_style, before + after) for i, before, after in pairs)
    )


def column_runs(lines: Sequence[Line]) -> list[range]:
    """Neighbouring columns that are in use. Titles and notes, which may span several tables, do not count."""
    used = sorted({i for line in lines if not lone_text(line.cells) for i in filled(line.cells)})
    runs = [[column for _, column in run] for _, run in groupby(enumerate(used), lambda p: p[1] - p[0])]
    return [range(run[0], run[-1] + 1) for run in runs]


def tables_beside(lines: Sequence[Line], settle: Callable[[Line, int], bool], is_told: bool) -> list[int]:
    """The columns at which a further table starts. `settle` is asked about a cell that may start one."""
    runs = column_runs(lines)
    starts: list[int] = []
    for run in runs[1:]:
        left = _Side(lines, range(starts[-1] if starts else runs[0].start, run.start))
        right = _Side(lines, run)
        if left.is_table and right.is_table:
            is_separate = is_told or right.is_apart_from(left)
            if settle(lines[right.rows[0]], run.start) if is_separate is None else is_separate:
                starts.append(run.start)
    return starts


class _Side:
    """What lies on one side of an empty column."""

    def __init__(self, lines: Sequence[Line], columns: range) -> None:
        cut = [line.cells[columns.start : columns.stop] for line in lines]
        self.used = {index for index, cells in enumerate(cut) if any(cells)}
        self.rows = [index for index in sorted(self.used) if not lone_text(cut[index])]
        self.is_table = len(self.rows) > 1 and could_be_headings(cut[self.rows[0]])
        if self.is_table:
            self.header, *body = [cut[index] for index in self.rows]
            self.has_caption = self.rows[0] - 1 in self.used
            self.has_figures = any(
                usual_look(column_of(body, i)) == Look.FIGURE for i in range(1, len(columns))
            )
            names = column_of(body, 0)
            names_rows = usual_look(names) != Look.FIGURE or is_heading_word(self.header[0])
            self.has_names = names_rows and len(set(names)) == len(body)
            self.last_record = max(
                i for i in self.rows if i == self.rows[0] or not _SUMMARY.search(cut[i][0])
            )

    def is_apart_from(self, left: "_Side") -> bool | None:
        """Whether this is a table of its own, and not more columns of the left one; None if unclear."""
        if self.header[0] and self.header[0] == left.header[0]:
            return True
        if len(set(self.rows[1:]) - left.used) > (0 if self.has_names else 1):
            return True
        if not self.has_names or self.rows != list(range(self.rows[0], self.rows[-1] + 1)):
            return False
        if self.rows[0] > left.rows[0] + 1 or (self.has_caption and left.has_caption and self.has_figures):
            return True
        if self.last_record < left.last_record - (0 if self.has_figures else 1):
            return True
        return None if self.has_figures and left.has_figures else False
