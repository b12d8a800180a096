"""Decides which staged tables are one table, as files for each year are."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from askmesh_ingest.english import currency_in, heading_key
from askmesh_ingest.readers import partitions
from askmesh_ingest.staged import Source, StagedTable
from askmesh_ingest.tables.pieces import Piece

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
# A word that says when, or which part: 2024, Q1, March, FY24, part-2.
_PERIOD = re.compile(
    rf"(?i)(?<![^\W_])(?:(?:q|h|fy|w|wk|week|part)[\W_]?)?\d+|\d+$|(?<![^\W_])(?:{_MONTH})(?![^\W\d_])"
)


def shared_name(name: str) -> str:
    """A table's name without the period or the part that it covers: "sales" for `sales-2024-Q1`."""
    return " ".join(filter(None, (part.strip(" _-.()") for part in _PERIOD.split(name))))


def periods(name: str) -> list[str]:
    return _PERIOD.findall(name.lower())


@dataclass(eq=False)
class Group:
    staged: list[StagedTable] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    headings: dict[str, str] = field(default_factory=dict)  # As first spelt, by their keys.
    # For each heading, the currency that each piece names in it.
    currencies: defaultdict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    parent: "Group | None" = None
    has_parts: bool = False  # A program wrote it in parts, each of which may lack any of its columns.

    def add(self, staged: StagedTable, piece: Piece) -> None:
        cells = {
            self.headings.setdefault(key, heading): piece.cells[heading]
            for key, heading in _keys(piece).items()
        }
        for key, heading in _keys(piece).items():
            self.currencies[self.headings[key]][len(self.pieces)] = currency_in(heading)
        self.staged.append(staged)
        self.pieces.append(replace(piece, cells=cells))

    def carry_currencies_down(self) -> None:
        """Where files head one column with different currencies, each amount gets that of its own file."""
        for heading, by_piece in self.currencies.items():
            for place, currency in by_piece.items() if len(set(by_piece.values()) - {""}) > 1 else ():
                cells = self.pieces[place].cells
                cells[heading] = f"regexp_replace({cells[heading]}, '^[-+(]?[\\d.,]+\\)?$', '\\0 {currency}')"

    def takes(self, piece: Piece, is_beside: bool) -> bool:
        """A later file may have gained or lost a few columns, if it lies beside the first."""
        keys, known = _keys(piece).keys(), self.headings.keys()
        return keys == known or (is_beside and 3 * len(keys & known) >= 2 * len(keys | known))


def _keys(piece: Piece) -> dict[str, str]:
    keys: dict[str, str] = {}
    for heading in piece.cells:
        keys[heading if heading_key(heading) in keys else heading_key(heading)] = heading
    return keys


def group_tables(sources: list[Source], tables: list[tuple[StagedTable, Piece]]) -> list[Group]:
    """Tables alike in headings and, periods aside, in name. A nested list's table follows its parent's."""
    by_file = {(piece.source, staged.file): (staged, piece) for staged, piece in tables}
    referred = {(piece.source, key.table.lower()) for staged, piece in tables for key in staged.foreign_keys}
    by_name: defaultdict[tuple[str, Group | None], list[Group]] = defaultdict(list)
    placed: dict[tuple[int, str], Group] = {}

    def place(staged: StagedTable, piece: Piece) -> Group:
        if (piece.source, staged.file) not in placed:
            parent = place(*held) if (held := by_file.get((piece.source, staged.parent))) else None
            # What a database's keys tell apart stays apart.
            is_referred = (piece.source, staged.name.lower()) in referred
            groups = by_name[(staged.name if is_referred else shared_name(staged.name)).lower(), parent]
            is_part = partitions.is_part(Path(sources[piece.source].path))
            fitting = (
                each
                for each in groups
                if (is_part and each.has_parts) or each.takes(piece, _is_beside(sources, each, staged, piece))
            )
            if not (group := next(fitting, None)):
                groups.append(group := Group(parent=parent, has_parts=is_part))
            group.add(staged, piece)
            placed[piece.source, staged.file] = group
        return placed[piece.source, staged.file]

    groups = list(dict.fromkeys(place(staged, piece) for staged, piece in tables))
    for group in groups:
        group.carry_currencies_down()
    return groups


def _is_beside(sources: list[Source], group: Group, staged: StagedTable, piece: Piece) -> bool:
    first, own = (Path(sources[each.source].path) for each in (group.pieces[0], piece))
    if group.parent:
        return True
    if first == own:  # Only a workbook has a table for each period.
        return staged.is_grid and staged.name != group.staged[0].name
    return bool(shared_name(staged.name)) and first.parent == own.parent and first.suffix == own.suffix
