"""Finds foreign keys: declared, named alike, or evident from their values alone."""

import re
from typing import NamedTuple

from askmesh_ingest.english import ends_in_preposition, holds_quantities, singular
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.identity import has_person_names
from askmesh_ingest.tables.model import Column, Table

_HIERARCHY = re.compile(r"\b(reports?|manager|supervisor|boss|parent|mentor|successor|predecessor|spouse)\b")
_PERSON = re.compile(
    r"\b(employee|staff|person|user|member|author|owner|manager|supervisor|boss|lead|leader|head|chair|captain"
    r"|rep|agent|assignee|assigned|advisor|coach|teacher|doctor|driver|buyer|seller|reviewer|reporter)\b"
)
_CALENDAR = re.compile(r"\b(year|month|day|week|date)\b")
_LIKELY = 2


class _Overlap(NamedTuple):
    column: Column
    target: Column
    shared: int

    @property
    def contained(self) -> float:
        return self.shared / self.column.distinct

    @property
    def covered(self) -> float:
        return self.shared / self.target.distinct


def _targets(table: Table) -> list[Column]:
    return [*filter(None, [table.key]), *table.names[: len(table.names) == 1], *table.aliases]


def find_references(cells: Cells, tables: list[Table]) -> None:
    settled = {column for table in tables for column in table.used if _follow_declared(column, cells.tables)}
    overlaps = [
        overlap
        for overlap in _overlaps(cells)
        if overlap.column.table in tables and overlap.column not in settled and not overlap.column.is_ignored
    ]
    for overlap in sorted(overlaps, key=lambda o: (_likeness(o), o.contained, o.covered), reverse=True):
        if not overlap.column.target and _likeness(overlap) and _is_plausible(overlap):
            overlap.column.target = overlap.target
    # Judged only now, because a table that nothing refers to yet is the likelier target.
    referred = {column.target.table for table in tables for column in table.references if column.target}
    merits = {overlap: _evidence(overlap, referred) for overlap in overlaps if not overlap.column.target}
    for overlap in sorted(merits, key=lambda o: (merits[o], o.target.is_unique), reverse=True):
        if not overlap.column.target and not overlap.target.target and merits[overlap]:
            overlap.column.target = overlap.target
    for overlap in overlaps:
        if not overlap.column.target and _is_mutual(cells, overlap):
            overlap.column.target = overlap.target


def _is_mutual(cells: Cells, overlap: _Overlap) -> bool:
    """Whether the rows that these numbers would mean refer back, as a country's capital does to it."""
    column, target = overlap.column, overlap.target
    key = column.table.key
    back = next((each for each in target.table.references if key and each.target is key), None)
    if not key or not back or column is key or target is not target.table.key:
        return False
    if overlap.shared < 5 or overlap.contained < 0.95:
        return False
    [(agreement,)] = cells.facts.run(
        """WITH own AS (SELECT a.text AS key, b.text AS pointer FROM cells a JOIN cells b USING (row)
            WHERE a.col = ? AND b.col = ?),
        other AS (SELECT a.text AS key, b.text AS pointer FROM cells a JOIN cells b USING (row)
            WHERE a.col = ? AND b.col = ?)
        SELECT avg((own.key = other.pointer)::INTEGER) FROM own JOIN other ON own.pointer = other.key""",
        *(each.number for each in (key, column, target, back)),
    )
    return bool(agreement and agreement >= 0.8)


def _follow_declared(column: Column, tables: list[Table]) -> bool:
    own = column.table
    declared = {key.columns[0].lower(): (key.table, "".join(key.targets)) for key in own.foreign_keys}
    if column.heading in own.corrections.references:
        name, heading = own.corrections.references[column.heading], ""
        found = [table for table in tables if table.name == name]
    elif column.heading.lower() in declared:
        name, heading = declared[column.heading.lower()]
        found = [table for table in tables if table.title.lower() == name.lower()]
    else:
        return False
    if found:
        table = min(found, key=lambda table: table.source != own.source)
        column.target = table.column(heading) or next(iter(_targets(table)), None)
    return True


def _overlaps(cells: Cells) -> list[_Overlap]:
    cells.facts.put("targets", "col INTEGER", [(c.number,) for t in cells.tables for c in _targets(t)])
    rows = cells.facts.run("""
        WITH keyed AS (SELECT col, match_key(text) AS key FROM column_values WHERE strlen(text) <= 200)
        SELECT a.col, b.col, count(*)
        FROM keyed a JOIN (SELECT DISTINCT col, key FROM keyed SEMI JOIN targets USING (col)) b USING (key)
        WHERE a.col <> b.col GROUP BY ALL ORDER BY ALL""")
    return [_Overlap(cells.columns[column], cells.columns[target], shared) for column, target, shared in rows]


def abbreviates(short: str, word: str) -> bool:
    """As "dept" does "department", or "ship" "shipper"."""
    return len(short) > 1 and bool(re.match(".*".join(map(re.escape, short)), word))


def _likeness(overlap: _Overlap) -> int:
    """How clearly the column's heading names the target's table."""
    column, target = overlap.column, overlap.target
    stem, noun = singular(column.stem), target.table.noun
    if not stem or (column.table.is_called(stem) and noun != stem):
        return 0
    if stem == noun:
        return 5
    if f" {stem}".endswith(f" {noun}") or target.table.is_called(stem):
        return 4
    if target is target.table.key and f" {column.words}".endswith(f" {target.words}") and target.stem:
        return 3
    head = noun.rpartition(" ")[2]
    if abbreviates(stem, head):
        return _LIKELY
    return int(any(len(word) >= 4 and word[:4] == head[:4] for word in stem.split()))


def _is_plausible(overlap: _Overlap) -> bool:
    column, target, likeness = overlap.column, overlap.target, _likeness(overlap)
    if column in _targets(column.table):
        # Two tables keyed alike: the one that the key is named after holds the things.
        is_same_kind = target.table.noun == column.table.noun
        if is_same_kind and target.table.number >= column.table.number:
            return False
        if likeness < 4 or target.table is column.table or target.target:
            return False
    if not column.is_text and not column.has_code_heading:
        # "orders" and "shipping days" hold numbers about a table, not keys to it.
        if holds_quantities(column.words) or singular(column.words) != column.words:
            return False
        if likeness < _LIKELY and not ends_in_preposition(column.words):
            return False
    if likeness >= 3:
        return overlap.contained >= (0.2 if column.has_code_heading else 0.5)
    return overlap.contained >= 0.95


def _evidence(overlap: _Overlap, referred: set[Table]) -> float:
    """How well values alone show a reference; 0 if they do not."""
    column, target = overlap.column, overlap.target
    own, other = column.table, target.table
    # What seemed to name a keyless table's rows, but repeats, may be another table's names after all.
    is_doubtful = not own.key and not column.is_unique and column.stem == column.words and target.is_unique
    if target.target or (column in [*_targets(own), *own.names] and not is_doubtful):
        return 0
    if target is not other.key or not target.coded:
        return _name_evidence(overlap)
    if overlap.contained < 0.95:
        return 0
    if column.is_text:
        return 1 + overlap.covered if overlap.shared > 1 or column.mean_words == 1 else 0
    if column.integers < 1 or holds_quantities(column.words) or _CALENDAR.search(column.words):
        return 0
    return _number_evidence(overlap, other not in referred)


def _name_evidence(overlap: _Overlap) -> float:
    """Names are shared by chance less than numbers are, but lists of them are less often complete."""
    column, target = overlap.column, overlap.target
    own, other = column.table, target.table
    # A copy of a name, beside a key to the same table, adds nothing.
    is_copy = other.key is not None and any(each.target is other.key for each in own.references)
    if not column.is_text or overlap.shared < 2 or (is_copy and target is not other.key):
        return 0
    enough = 0.6 if overlap.shared >= 10 and other is not own else 0.9
    return overlap.contained if overlap.contained >= enough else 0


def _number_evidence(overlap: _Overlap, is_unreferred: bool) -> float:
    """Small numbers fall among any table's keys, so they need the heading's support."""
    column, target = overlap.column, overlap.target
    own, other = column.table, target.table
    is_people = has_person_names(other) or bool(_PERSON.search(other.noun))
    is_role = bool(_PERSON.search(column.words))
    if _HIERARCHY.search(column.words) and other is own and (is_people or not is_role):
        return 4
    if is_role and is_people:
        return 3 + overlap.covered / 2
    is_pointer = (column.has_code_heading and bool(column.stem)) or ends_in_preposition(column.words)
    is_chance = overlap.shared < 3 or overlap.covered < 0.1 or column.words.endswith("ed")
    if target.lowest >= 100 and (is_pointer or not is_chance):
        return 2 + overlap.covered / 2
    if other is own or not other.names or singular(column.words) != column.words:
        return 0
    if column.words.endswith(" by") and has_person_names(other):
        return 1.5 + overlap.covered / 2
    if is_pointer and overlap.covered >= (0.5 if is_unreferred else 0.9):
        return overlap.covered + is_unreferred
    return overlap.covered if is_unreferred and overlap.covered >= 0.9 and overlap.shared >= 8 else 0
