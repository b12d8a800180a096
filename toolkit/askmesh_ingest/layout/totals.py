"""Finds the rows that sum up other rows, from their words, their empty cells and their figures.

Only a row that a word or an empty cell marks is tried, since the figures of records often add up by chance.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from askmesh_ingest.layout.body import LONGEST_FOOTER, Body, Flags, Numbers
from askmesh_ingest.layout.cells import EVERYTHING, MEAN_WORD, STATISTIC_WORD
from askmesh_ingest.layout.outline import doubled_by_subtotals
from askmesh_ingest.layout.sums import DOWN, UP, Arithmetic
from askmesh_ingest.layout.suspects import Marks, Suspect, Wording

# Evidence, as `sums` counts it.
_SLIGHT, _FAIR, _NOTABLE, _CONVINCING = 0.7, 1.5, 2.2, 3.5
_TRIAL_ROWS = 100
_STATISTICS: dict[str, Callable[[Numbers], object]] = {
    "med": np.median,
    "min": np.min,
    "max": np.max,
    "cou": len,
}


class Totals:
    """`found` are the totals, and `doubtful` the rows that could as well be records."""

    def __init__(self, body: Body, is_record: Flags, sections: list[int]) -> None:
        self.body = body
        self.found: set[int] = set()
        self.doubtful: set[int] = set()
        self._rows = is_record
        self._sections = sections
        self._marks = Marks(body, sections)
        self._weak_kinds: set[int] = set()
        self._closing: set[int] = set()  # The totals of all the rows above them.
        self._has_gaps = False  # Some records lack their labels.
        self._evidence: dict[int, float] = {}
        if not self._marks.usual or is_record.sum() < 2:
            return
        suspects = self._find_marked()
        for each in suspects:
            if each.row in self._span and each.wording > Wording.PARTLY and each.row not in self.found:
                self.found.update(doubled_by_subtotals(body, self._records(), each.row))
        self._judge_by_wording(suspects)
        self.doubtful -= self.found

    def afterthoughts(self) -> list[int]:
        """A few rows, such as a target or a tax, that follow the total of all rows and have no subtotal."""
        records = np.flatnonzero(self._records())
        totals = sorted(self.found)
        closing = self._closing if len(totals) > 1 else self.found
        rows: list[int] = []
        is_closed = False
        for total, following in pairwise([*totals, self.body.size]):
            start, end = np.searchsorted(records, [total, following])
            is_closed = start > 0 and (is_closed or total in closing)
            if start < end:
                is_loose = following in closing or following == self.body.size
                if is_closed and is_loose and end - start <= LONGEST_FOOTER:
                    has_section = any(total < row < records[end - 1] for row in self._sections)
                    rows += [] if has_section else records[start:end].tolist()
                is_closed = False
        return rows

    @cached_property
    def _arithmetic(self) -> Arithmetic:
        return Arithmetic(self.body.figures)

    def _records(self) -> Flags:
        records = self._rows.copy()
        records[list(self.found)] = False
        return records

    def _find_marked(self) -> list[Suspect]:
        """A mark that is mostly on rows that do not add up, such as an empty cell, counts for little."""
        kinds = self._marks.kinds() * self._rows
        ends = np.flatnonzero(self._rows)[[0, 1, -2, -1]]
        members = {int(kind): np.flatnonzero(kinds == kind) for kind in np.unique(kinds[kinds > 0])}
        tried = {int(row) for rows in members.values() for row in [*rows[:_TRIAL_ROWS], *ends] if kinds[row]}
        suspects = [self._marks.suspect(row, int(kinds[row])) for row in sorted(tried)]
        self._add_up(suspects)
        for kind in members:
            rows = [each.row for each in suspects if each.kind == kind]
            if len(rows) > 2 and len(self.found.intersection(rows)) * 2 < len(rows):
                self._weak_kinds.add(kind)
        others = [
            self._marks.suspect(int(row), kind)
            for kind, rows in members.items()
            for row in (rows if kind not in self._weak_kinds else [])
            if row not in tried
        ]
        if others or self._weak_kinds:
            self.found.clear()
            self._add_up(suspects := suspects + others)
        self._drop_coincidences([each for each in suspects if not each.wording])
        return suspects

    def _drop_coincidences(self, wordless: list[Suspect]) -> None:
        """Rows that no word marks need more evidence, above all if they have names or records have gaps."""
        found = [each for each in wordless if each.row in self.found]
        rows = {each.row for each in found}
        self._has_gaps = len(wordless) > max(len(found), 1)
        marked = sorted(each.row for each in wordless)
        is_footer = self._has_gaps and marked == np.flatnonzero(self._rows)[-len(marked) :].tolist()
        if is_footer and self._evidence.get(marked[0], 0) >= _FAIR:  # A sum, and figures to compare it with.
            self.doubtful.update(marked)
        is_outer = not rows.isdisjoint(self._span)
        is_in_place = not self._has_gaps and (len(self.found) > 1 or is_outer)
        if is_in_place:  # A sum with no label at all stands below its rows.
            is_usual = all(each.is_bare or each.names_group for each in found) and self._span[0] not in rows
            needed = _SLIGHT * len(found) if is_usual else _NOTABLE
        elif is_outer or len(rows) > 2 or not self._has_gaps:
            needed = _CONVINCING * len(found) ** 0.5
        else:
            needed = np.inf
        evidence = sum(self._evidence[row] for row in rows)
        if evidence < needed:
            self.found -= rows
            if is_in_place and evidence >= _FAIR * len(rows) ** 0.5:
                self.doubtful |= rows

    def _needed(self, suspect: Suspect) -> float:
        """The evidence that makes this row a total."""
        is_weak = suspect.kind in self._weak_kinds
        if suspect.wording > Wording.PARTLY and suspect.is_sparse and not suspect.has_own_text:
            return 0.01
        if suspect.has_own_value:
            return np.inf
        if is_weak and not suspect.wording:
            return _CONVINCING if suspect.row not in self._margins([]) else _NOTABLE
        if is_weak or (suspect.wording and suspect.has_own_text):
            return _NOTABLE if suspect.row in self._margins([]) else _CONVINCING
        return 0.01 if suspect.wording > Wording.PARTLY else 0.3

    @cached_property
    def _span(self) -> tuple[int, int]:
        rows = np.flatnonzero(self._rows)
        return int(rows[0]), int(rows[-1])

    def _margins(self, marked: list[int]) -> set[int]:
        """The first and last rows, and those that only totals and marked rows part from them."""
        margins, passed = set(), set(marked)
        for row, step in zip(self._span, (1, -1), strict=True):
            while 0 <= row < self.body.size:
                margins.add(row)
                if self._rows[row] and row not in self.found and row not in passed:
                    break
                row += step
        return margins

    def _add_up(self, suspects: list[Suspect]) -> None:
        # Totals below their rows are commonest. A third pass finds one below subtotals that stand above.
        for order in (DOWN, UP, DOWN):
            before = len(self.found)
            if self.body.measures and (waiting := [each for each in suspects if each.row not in self.found]):
                self._pass(waiting, order)
            if order is UP and len(self.found) == before:
                return

    @cached_property
    def _breaks(self) -> list[Flags]:
        """Ways to part the rows into groups: True where a group starts."""
        body = self.body
        by_layout = body.is_apart.copy()
        by_layout[self._sections] = True
        texts = [i for i in self._marks.usual if i not in body.measures][:3]
        changes = [~body.repeats_above(i) for i in texts]
        return [by_layout, *(change for change in changes if change.mean() < 0.9)]

    def _pass(self, suspects: list[Suspect], order: slice) -> None:
        """Try each suspect as the total of the rows since an earlier total, or since its group began."""
        size, arithmetic = self.body.size, self._arithmetic
        running = arithmetic.running(self._records(), order)
        group_starts = [np.flatnonzero(np.append(True, breaks[1:][order])) for breaks in self._breaks]
        # Each start has the tally of the records before it; totals that this pass finds are taken off.
        starts, removed = [running[0]], np.zeros_like(running[0])
        last_total = -1
        for suspect in sorted(suspects, key=lambda each: each.row)[order]:
            place = suspect.row if order is DOWN else size - 1 - suspect.row
            here = running[place] - removed
            groups = [int(rows[max(0, int(np.searchsorted(rows, place)) - 1)]) for rows in group_starts]
            local = [running[group] - removed for group in groups if group > last_total]
            for tried in (starts[-1:] + local, starts[-1_000:][::-1] + starts[:1]):
                evidence = self._weigh(suspect, order, here - np.array(tried))
                best = int(np.argmax(evidence))
                self._evidence[suspect.row] = max(evidence[best], self._evidence.get(suspect.row, 0))
                if evidence[best] >= self._needed(suspect):
                    self.found.add(suspect.row)
                    if order is DOWN and not tried[best][1].any():
                        self._closing.add(suspect.row)
                    removed = removed + running[place + 1] - running[place]
                    last_total = place
                    while len(starts) > 1 and starts[-1][1].sum() > tried[best][1].sum():
                        starts.pop()
                    break
            if suspect.row in self.found or suspect.kind not in self._weak_kinds:
                starts.append(running[place + 1] - removed)

    def _weigh(self, suspect: Suspect, order: slice, tallies: Numbers) -> Numbers:
        is_labelled = suspect.wording > Wording.PARTLY or (bool(suspect.wording) and suspect.is_sparse)
        evidence = partial(self._arithmetic.evidence, suspect.row, order, tallies, is_labelled)
        if suspect.is_statistic:
            return evidence(is_mean=True) * bool(MEAN_WORD.search(suspect.label))
        if suspect.is_bare and suspect.row == self._span[1]:  # Many a record is near the mean.
            return np.maximum(evidence(), evidence(is_mean=True) / 3)
        return evidence()

    def _judge_by_wording(self, suspects: list[Suspect]) -> None:
        """What to make of the marked rows whose figures are missing, or do not add up."""
        waiting = [each for each in suspects if each.row not in self.found]
        if not waiting:
            return
        worded = [each.row for each in waiting if each.wording > Wording.PARTLY]
        margins = self._margins(worded)
        others = self._records()
        others[worded] = False
        labels_found = Counter(each.label.lower() for each in suspects if each.row in self.found)
        for suspect in waiting:
            is_outer = suspect.row in margins
            if (
                suspect.kind in self._weak_kinds
                and not is_outer
                and not (suspect.wording and suspect.is_sparse)
            ):
                continue
            if suspect.has_own_text:
                adds_up = self._evidence.get(suspect.row, 0) > 0.3 and not suspect.is_statistic
                verdict = None if adds_up and is_outer and suspect.wording > Wording.PARTLY else False
            elif (suspect.is_never_a_name and not suspect.is_statistic) or (
                suspect.wording > Wording.PARTLY and labels_found[suspect.label.lower()] > 1
            ):
                verdict = True
            else:
                was_counted, others[suspect.row] = others[suspect.row], False
                verdict = self._verdict(suspect, is_outer, others, len(margins) > 3)
                others[suspect.row] = was_counted
            if verdict is not False:
                (self.found if verdict else self.doubtful).add(suspect.row)

    def _verdict(self, suspect: Suspect, is_outer: bool, others: Flags, is_in_summary: bool) -> bool | None:
        """Whether a row with no words of its own is a total; None if it is unclear."""
        wording, claimed = suspect.wording, self.body.figures[suspect.row]
        if not is_outer and wording < Wording.ONLY:
            return False
        columns = [(claimed[i], self.body.figures[others, i]) for i in np.flatnonzero(~np.isnan(claimed))]
        columns = [(figure, rest[~np.isnan(rest)]) for figure, rest in columns if not np.isnan(rest).all()]
        if not columns:  # A formula that was never computed leaves no figure.
            is_name = wording < Wording.ONLY or suspect.label.lower() in ("max", "min", *EVERYTHING)
            return not is_name and (suspect.is_sparse or bool(self.body.measures))
        if suspect.is_statistic:
            return is_outer and _is_statistic(suspect, columns, is_in_summary)
        if wording >= Wording.ONLY and is_outer and not any(figure or rest.any() for figure, rest in columns):
            return True
        tops = any(abs(figure) > np.abs(rest).max() for figure, rest in columns)
        if wording == Wording.PLAINLY and (suspect.is_sparse or tops):
            return True
        near = sum(
            len(rest) > 1 and abs(figure) > np.abs(rest).max() and abs(figure - rest.sum()) < abs(figure) / 10
            for figure, rest in columns
        )
        if not wording:  # It may be a sum whose range misses a row.
            is_largest = all(
                len(rest) > 3 and abs(figure) > 2 * np.abs(rest).max() for figure, rest in columns
            )
            is_last = suspect.is_bare and suspect.row == self._span[1] and not self._has_gaps
            return None if near and is_largest and is_last else False
        if near > 1 and is_outer:
            return True
        stands_out = near or any(
            abs(figure) > np.abs(rest).max() * (1.5 if wording >= Wording.ONLY else len(rest) / 2 + 1)
            for figure, rest in columns
        )
        if wording == Wording.ONLY and suspect.is_sparse and suspect.label.lower() not in EVERYTHING:
            return True if tops or not is_outer else None
        if suspect.is_sparse and stands_out:
            return True
        return None if is_outer and stands_out else False


def _is_statistic(suspect: Suspect, columns: list[tuple[float, Numbers]], is_in_summary: bool) -> bool:
    match = re.search(STATISTIC_WORD, suspect.label)
    word = match[0].lower() if match else ""
    is_set_off = suspect.is_sparse or is_in_summary
    if suspect.wording == Wording.PARTLY and not suspect.is_sparse:
        return False
    if statistic := _STATISTICS.get(word[:3]):
        matches = any(np.isclose(figure, np.asarray(statistic(rest)), rtol=0.005) for figure, rest in columns)
        return matches and (is_set_off or len(word) > 3)
    return is_set_off and suspect.wording > Wording.PARTLY  # A weighted mean cannot be checked.
