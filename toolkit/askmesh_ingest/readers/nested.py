"""Turns nested records into flat tables, a column at a time.

An object's members become columns such as `address.city`. A list of plain values becomes several values
in one cell. A list of objects becomes a table of its own, whose rows know which row held them.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from askmesh_ingest import limits
from askmesh_ingest.readers.records import (
    BATCH_ROWS,
    append_column,
    cell_text,
    note_names,
    stage_batches,
    text_array,
)
from askmesh_ingest.readers.staging import Staging
from askmesh_ingest.staged import ITEM_SEPARATOR, PARENT_ROW, Layout, StagedTable

Record = dict[str, Any]

# Names of lists that do not say what is listed.
WRAPPER = re.compile(
    r"(?i)[_@]?(data|rows|results?|items|records|values?|entries|list|docs|hits|edges|nodes)"
)
MANY_KEYS = 100  # More members than this, and an object is more likely a dictionary than a record.
_LONGEST_TUPLE = 12


@dataclass(eq=False)
class FlatTable:
    name: str
    rows: int
    heading: str = ""  # Of the member that held its rows.
    parent_rows: list[int] = field(default_factory=list)
    columns: list[tuple[str, pa.Array]] = field(default_factory=list)
    children: list["FlatTable"] = field(default_factory=list)

    def descendants(self) -> Iterator[tuple["FlatTable", "FlatTable"]]:
        """Each table below this one, after its parent and with it."""
        for child in self.children:
            yield self, child
            yield from child.descendants()

    def batches(self) -> Iterator[list[pa.Array]]:
        for start in range(0, self.rows, BATCH_ROWS):
            yield [cells.slice(start, BATCH_ROWS) for _, cells in self.columns]


def look_like_ids(keys: Iterable[str]) -> bool:
    return all(re.search(r"\d|.@.|^-", key) for key in keys)


def entries(dictionary: Record) -> list[Record]:
    """The records of an object that is keyed by id or by name, each with its key as a member."""
    pairs = [
        (key, item if isinstance(item, dict) else {"value": item})
        for key, value in dictionary.items()
        for item in (value if isinstance(value, list) and value and isinstance(value[0], dict) else [value])
    ]
    taken = {member.lower() for _, record in pairs for member in record}
    headings = ["key", "entry key"] if look_like_ids(dictionary) else ["name", "key", "entry key"]
    heading = next((each for each in headings if each not in taken), ":key")
    return [{heading: key} | record for key, record in pairs]


class Flattener:
    def __init__(self, staging: Staging) -> None:
        self.staging = staging
        self.empty: list[str] = []

    def table(self, name: str, records: Sequence[Any], depth: int = 1) -> FlatTable:
        table = FlatTable(name, len(records))
        self.spread(table, "", _as_records(records), depth)
        return table

    def spread(self, table: FlatTable, heading: str, values: Sequence[Any], depth: int = 2) -> None:
        """Give the table the columns and children that come of one member's value in each row."""
        types = set(map(type, values))
        if not types & {dict, list}:
            self._add_column(table, heading, values)
            return
        limits.check_limit(self.staging.path, depth, limits.NESTING, "or more levels of nesting")
        if heading and all(value in (None, [], {}) for value in values):
            self.empty.append(f"{table.name}.{heading}")
        elif list in types and any(isinstance(item, dict | list) for item in _list_items(values)):
            # Converters from XML write a list of one object as that object.
            lists = [value if isinstance(value, list) else [value] for value in values]
            self._add_child(table, heading, lists, depth)
        elif dict not in types:
            self._add_column(table, heading, list(map(_joined, values)))
        elif types == {dict}:
            self._spread_objects(table, heading, values, depth)
        else:
            others = [None if isinstance(value, dict) else value for value in values]
            if any(value not in (None, "", []) for value in others):
                self.spread(table, heading, others, depth)
            objects = [value if isinstance(value, dict) else {} for value in values]
            self._spread_objects(table, heading, objects, depth)

    def _spread_objects(self, table: FlatTable, heading: str, objects: Sequence[Record], depth: int) -> None:
        uses = Counter(member for each in objects for member in each)
        if heading and _are_dictionaries(objects, uses):
            self._add_child(table, heading, list(map(entries, objects)), depth)
            return
        limits.check_limit(self.staging.path, len(uses), limits.COLUMNS, "or more columns")
        for member in uses:
            inner = f"{heading}.{member}" if heading else member or "value"
            self.spread(table, inner, [each.get(member) for each in objects], depth + 1)

    def _add_column(self, table: FlatTable, heading: str, values: Sequence[Any]) -> None:
        table.columns.append((heading, text_array(values)))
        limits.check_limit(self.staging.path, len(table.columns), limits.COLUMNS, "or more columns")

    def _add_child(self, table: FlatTable, heading: str, lists: list[list[Any]], depth: int) -> None:
        held = [(row, item) for row, items in enumerate(lists) for item in items if item not in (None, "")]
        members = heading.split(".")
        name = next((each for each in reversed(members) if not WRAPPER.fullmatch(each)), members[-1])
        child = self.table(name, [item for _, item in held], depth + 1)
        child.heading, child.parent_rows = heading, [row for row, _ in held]
        table.children.append(child)

    def stage(self, table: FlatTable) -> None:
        if not table.columns and table.children:
            _number_rows(table)
        if table.columns:
            headings = [heading for heading, _ in table.columns]
            may_be_triples = len(headings) == 3 and not table.children
            staged = stage_batches(self.staging, table.name, headings, table.batches(), may_be_triples)
            self.stage_children(table, staged)

    def stage_children(self, root: FlatTable, staged: StagedTable) -> None:
        """Stage the tables below one that is staged."""
        files = {root: staged.file if staged.layout == Layout.TABLE else ""}
        for parent, child in root.descendants():
            if not child.columns:
                _number_rows(child)
            headings = [heading for heading, _ in child.columns]
            table = self.staging.add_columns(child.name, Layout.TABLE, headings, child.batches())
            files[child] = table.file
            if files[parent]:
                table.parent = files[parent]
                append_column(self.staging, table, PARENT_ROW, pa.array(child.parent_rows, pa.int64()))

    def note_empty_members(self) -> None:
        note_names(self.staging, "lists and objects that are always empty were left out", self.empty)


def tell_namesakes_apart(root: FlatTable) -> None:
    """The `items` of orders and those of returns are two tables, though their headings may be the same."""
    uses = Counter([root.name, *(child.name for _, child in root.descendants())])
    for parent, child in root.descendants():
        if uses[child.name] > 1:
            child.name = f"{parent.name}.{child.heading}"


def _number_rows(table: FlatTable) -> None:
    """Rows that hold nothing but lists are rows all the same, and a table needs a column."""
    table.columns.append(("row number", text_array(range(1, table.rows + 1))))


def _list_items(values: Sequence[Any]) -> Iterator[Any]:
    return (item for value in values if isinstance(value, list) for item in value)


def _joined(value: object) -> object:
    return ITEM_SEPARATOR.join(filter(None, map(cell_text, value))) if isinstance(value, list) else value


def _as_records(items: Sequence[Any]) -> Sequence[Record]:
    """Short lists of one length, such as coordinates, have a column for each place."""
    if set(map(type, items)) == {dict}:
        return items
    lengths = {len(item) if isinstance(item, list) else -1 for item in items}
    is_flat = not any(isinstance(item, dict | list) for item in _list_items(items))
    if len(lengths) == 1 and 1 < min(lengths) <= _LONGEST_TUPLE and is_flat:
        return [{f"value {place}": value for place, value in enumerate(item, 1)} for item in items]
    return [item if isinstance(item, dict) else {"value": item} for item in items]


def _are_dictionaries(objects: Sequence[Record], uses: Counter[str]) -> bool:
    """Whether the keys are data, as in a basket of `{"sku7": 2}`: most objects lack most of them."""
    is_sparse = uses.total() * 2 <= len(uses) * sum(map(bool, objects))
    if len(uses) > MANY_KEYS:
        return is_sparse or look_like_ids(uses)
    holds_records = all(isinstance(value, dict) for each in objects for value in each.values())
    return (is_sparse or holds_records) and look_like_ids(uses)
