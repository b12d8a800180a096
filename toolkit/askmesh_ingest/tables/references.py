"""Finds foreign keys: declared, named alike, or evident from their values alone."""

import re
from typing import NamedTuple

from askmesh.english.nouns import singular_ending
from askmesh_ingest.english import KEY_WORDS, ends_in_preposition, holds_quantities, is_person
from askmesh_ingest.staged import ForeignKey
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.identity import has_person_names
from askmesh_ingest.tables.model import Column, Join, Table

_HIERARCHY = re.compile(r"\b(reports?|manager|supervisor|boss|parent|mentor|successor|predecessor|spouse)\b")
_CALENDAR = re.compile(r"\b(year|month|day|week|date)\b")
_LIKELY = 2
_NO_CHANCE = 1e-6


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
    settled = {column for table in tables for column in _follow_declared(table, cells.tables)}
    overlaps = [
        overlap
        for overlap in _overlaps(cells)
        if overlap.column.table in tables and overlap.column not in settled and not overlap.column.is_ignored
    ]
    for overlap in sorted(overlaps, key=lambda o: (_likeness(o), o.contained, o.covered), reverse=True):
        if not overlap.column.target and _likeness(overlap) and _is_plausible(overlap):
            overlap.column.target = overlap.target
    joined = {column for table in tables for join in table.joins for column in join.columns}
    overlaps = [overlap for overlap in overlaps if overlap.column not in joined]
    merits = {overlap: _evidence(overlap) for overlap in overlaps if not overlap.column.target}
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


def _follow_declared(own: Table, tables: list[Table]) -> list[Column]:
    """Follow the mapping's references and then the source's, and return the columns that they settle."""
    corrected = [
        ForeignKey([heading] if own.column(heading) else heading.split(", "), name, [])
        for heading, name in own.corrections.references.items()
    ]
    keys = {tuple(own.find(key.columns)): key for key in own.foreign_keys + corrected}
    settled: list[Column] = []
    for columns, key in keys.items():
        is_corrected = any(key is each for each in corrected)
        found = [table for table in tables if table.name == key.table] if is_corrected else []
        found = found or [t for t in tables if key.table.lower() in map(str.lower, [t.title, *t.other_names])]
        if len(columns) == len(key.columns) == 1:
            settled += columns
        if not found or len(columns) < len(key.columns):
            continue
        table = min(found, key=lambda table: table.source != own.source)
        if len(columns) == 1:
            targets = [*table.find(key.targets), *_targets(table)]
            columns[0].target = next((each for each in targets[:1] if each is not columns[0]), None)
        elif len(targets := table.find(key.targets or table.declared_key or key.columns)) == len(columns):
            own.joins.append(Join(own, table, list(columns), targets))
    return settled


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
    stem, noun = singular_ending(column.stem), target.table.noun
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
        if holds_quantities(column.words) or singular_ending(column.words) != column.words:
            return False
        # Many a word has its letters in order in a longer one, as "line" has in "licence".
        is_cut_short = likeness == _LIKELY and (
            target.table.noun.startswith(column.stem) or not re.search("[aeiou].*[aeiou]", column.stem)
        )
        if likeness <= _LIKELY and not is_cut_short and not ends_in_preposition(column.words):
            return False
    if likeness >= 3:
        return overlap.contained >= (0.2 if column.has_code_heading else 0.5)
    return overlap.contained >= 0.95


def _evidence(overlap: _Overlap) -> float:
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
    if column.is_text and column.integers < 1:
        return 1 + overlap.covered if overlap.shared > 1 or column.mean_words == 1 else 0
    if column.integers < 1 or holds_quantities(column.words) or _CALENDAR.search(column.words):
        return 0
    return _number_evidence(overlap)


def _name_evidence(overlap: _Overlap) -> float:
    """Names are shared by chance less than numbers are, but lists of them are less often complete."""
    column, target = overlap.column, overlap.target
    own, other = column.table, target.table
    # A copy of a name, beside a key to the same table, adds nothing.
    is_copy = other.key is not None and any(each.target is other.key for each in own.references)
    if (
        not column.is_text
        or column.integers == 1
        or overlap.shared < 2
        or (is_copy and target is not other.key)
    ):
        return 0
    enough = 0.6 if overlap.shared >= 10 and other is not own else 0.9
    return overlap.contained if overlap.contained >= enough else 0


def _number_evidence(overlap: _Overlap) -> float:
    """Numbers fall among a table's keys by chance, so the heading must say that they point to its rows."""
    column, target = overlap.column, overlap.target
    own, other = column.table, target.table
    is_people = has_person_names(other) or is_person(other.noun)
    # "Staff" and "crew" are as often a head count.
    role = re.sub(r" (to|by)$", "", column.stem)
    is_role = is_person(role) and column.words not in ("staff", "crew", "people")
    if _HIERARCHY.search(column.words) and other is own and (is_people or not is_role):
        return 4
    if is_role and is_people:
        return 3 + overlap.covered / 2
    if other is own:
        return 0
    if column.words.endswith(" by") and is_people:
        return 2 + overlap.covered / 2
    if not column.stem or not (
        KEY_WORDS.intersection(column.words.split()) or ends_in_preposition(column.words)
    ):
        return 0
    # The heading says that it is a key, but not to what. Only scattered keys are not hit by chance.
    density = target.distinct / (target.highest - target.lowest + 1)
    return 2 * (min(density, 1) ** overlap.shared < _NO_CHANCE)
