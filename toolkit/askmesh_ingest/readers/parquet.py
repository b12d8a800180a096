"""Parquet. Flat columns stream through Arrow; lists and maps are flattened as JSON's are."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import types

from askmesh_ingest.readers.nested import FlatTable, Flattener, tell_namesakes_apart
from askmesh_ingest.readers.records import (
    BATCH_ROWS,
    cell_text,
    id_text,
    names_an_id,
    note_names,
    stage_batches,
)
from askmesh_ingest.readers.staging import Staging

_LONGEST_WRITTEN_SCALE = 6  # More decimal places are a database's default, such as Spark's 18.


def read_parquet(staging: Staging) -> None:
    with staging.open() as file:
        # In nanoseconds, the default, Spark's and Hive's times would overflow after the year 2262.
        _Reader(staging, pq.ParquetFile(file, coerce_int96_timestamp_unit="us")).read()


class _Reader:
    def __init__(self, staging: Staging, file: pq.ParquetFile) -> None:
        self.staging = staging
        self.file = file
        self.binary: list[str] = []

    def read(self) -> None:
        fields = _flattened(pa.Table.from_batches([], self.file.schema_arrow)).schema
        flattener = Flattener(self.staging)
        root = FlatTable(self.staging.stem, self.file.metadata.num_rows)
        # For each column of the staged table: its heading, and its place in the file or all its cells.
        columns: list[tuple[str, int | pa.Array]] = []
        nested = self._nested_values([i for i, field in enumerate(fields) if types.is_nested(field.type)])
        for place, field in enumerate(fields):
            if place in nested:
                before = len(root.columns)
                flattener.spread(root, field.name, nested.pop(place))
                columns += root.columns[before:]
            elif not self._is_left_out(field.name, field.type):
                columns.append((field.name, place))
        tell_namesakes_apart(root)
        if len(columns) == len(root.columns):
            flattener.stage(root)
        else:
            headings = [heading for heading, _ in columns]
            may_be_triples = len(headings) == 3 and not root.children
            batches = self._batches([cells for _, cells in columns])
            staged = stage_batches(self.staging, root.name, headings, batches, may_be_triples)
            flattener.stage_children(root, staged)
        flattener.note_empty_members()
        note_names(self.staging, "binary data was left out", self.binary)

    def _tables(self) -> Iterator[pa.Table]:
        return (_flattened(pa.table(batch)) for batch in self.file.iter_batches(BATCH_ROWS))

    def _nested_values(self, places: list[int]) -> dict[int, list[Any]]:
        values: dict[int, list[Any]] = {place: [] for place in places}
        for table in self._tables() if places else []:
            for place in places:
                values[place] += self._values(table.column_names[place], table[place].combine_chunks())
        return values

    def _batches(self, columns: list[int | pa.Array]) -> Iterator[list[pa.Array]]:
        start = 0
        for table in self._tables():
            yield [
                _texts(table[each].combine_chunks())
                if isinstance(each, int)
                else each.slice(start, len(table))
                for each in columns
            ]
            start += len(table)

    def _is_left_out(self, heading: str, kind: pa.DataType) -> bool:
        if _is_binary(kind) and not names_an_id(heading):
            self.binary.append(heading)
            return True
        return False

    def _values(self, heading: str, array: pa.Array) -> list[Any]:
        """Lists, dictionaries and texts, as if the column had been read from JSON."""
        kind = array.type
        values: list[Any]
        if types.is_struct(kind):
            members = {
                field.name: self._values(f"{heading}.{field.name}", cells)
                for field, cells in zip(kind, array.flatten(), strict=True)
                if not self._is_left_out(f"{heading}.{field.name}", field.type)
            }
            values = [{name: cells[row] for name, cells in members.items()} for row in range(len(array))]
        elif types.is_map(kind):
            pairs = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
            keys, items = pairs.flatten().flatten()
            entries = zip(_texts(keys).to_pylist(), self._values(heading, items), strict=True)
            values = [dict(islice(entries, length)) for length in _lengths(pairs)]
        elif types.is_nested(kind):
            listed = iter(self._values(heading, array.flatten()))
            values = [list(islice(listed, length)) for length in _lengths(array)]
        else:
            return (
                [None] * len(array) if self._is_left_out(heading, kind) else list(_texts(array).to_pylist())
            )
        is_there = array.is_valid().to_pylist()
        return [value if valid else None for value, valid in zip(values, is_there, strict=True)]


def _flattened(table: pa.Table) -> pa.Table:
    while any(types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _lengths(lists: pa.Array) -> list[int]:
    return list(pc.list_value_length(lists).fill_null(0).to_pylist())


def _is_binary(kind: pa.DataType) -> bool:
    if types.is_dictionary(kind):
        return _is_binary(kind.value_type)
    if isinstance(kind, pa.BaseExtensionType):
        return kind != pa.uuid() and _is_binary(kind.storage_type)
    tests = (types.is_binary, types.is_large_binary, types.is_fixed_size_binary, types.is_binary_view)
    return any(test(kind) for test in tests)


def _texts(array: pa.Array) -> pa.Array:
    """Each value as a person would have written it."""
    kind = array.type
    if types.is_dictionary(kind):
        return _texts(array.dictionary_decode())
    if isinstance(kind, pa.BaseExtensionType):
        return _texts(array.storage)
    if _is_binary(kind):
        return pa.array([id_text(value or b"") for value in array.to_pylist()], pa.string())
    if types.is_duration(kind):
        spans = array.cast(pa.duration("us"), safe=False).to_pylist()
        return pa.array(list(map(cell_text, spans)), pa.string())
    texts = array.cast(pa.string())
    if types.is_floating(kind):  # Arrow writes ten billion as 1e+10.
        return _rewritten(texts, "e|nan", lambda text: cell_text(float(text)))
    if types.is_decimal(kind):
        texts = _rewritten(texts, "E", lambda text: f"{Decimal(text):f}")
        return _without_trailing_zeros(texts) if kind.scale > _LONGEST_WRITTEN_SCALE else texts
    if types.is_time(kind) or types.is_timestamp(kind):
        texts = _without_trailing_zeros(texts)
        if getattr(kind, "tz", None):
            with_offset = pc.replace_substring(texts, "Z", "+0000")
            return pc.utf8_replace_slice(with_offset, -2, -2, ":")
        return pc.replace_substring_regex(
            texts, " 00:00:00$", ""
        )  # Data frames store a date as its midnight.
    return texts


def _rewritten(texts: pa.Array, pattern: str, rewrite: Callable[[str], str]) -> pa.Array:
    matches = pc.match_substring_regex(texts, pattern).fill_null(False)
    rewritten = pa.array(map(rewrite, texts.filter(matches).to_pylist()), pa.string())
    return pc.replace_with_mask(texts, matches, rewritten)


def _without_trailing_zeros(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, r"(?:\.0+|(\.\d*[1-9])0+)($|[-+Z])", r"\1\2")
