"""The ways in which a JSON document holds a table, other than as a list of objects."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from askmesh_ingest.readers.nested import MANY_KEYS, Record, entries, look_like_ids

_HEADER_MEMBERS = ["columns", "headers", "header", "fields", "keys"]
_SAMPLE = 50


def with_lists_of_records(value: Any) -> Any:
    """The same data, with each table among its wrappers as a list of objects."""
    if not isinstance(value, dict):
        return value
    value = _with_headed_rows(value)
    if len(value) > 1 and (records := _from_columns(value) or _from_dictionary(value)):
        return records
    return {
        member: _from_grid(inner) if is_grid(inner) else with_lists_of_records(inner)
        for member, inner in value.items()
    }


def is_grid(value: object) -> bool:
    """Whether this is a list of rows, of which the first is all words and none is longer."""
    if not isinstance(value, list) or len(value) < 2 or not all(map(_is_flat_list, value)):
        return False
    return len(value[0]) == max(map(len, value)) > 0 and all(map(_has_letters, value[0]))


def _has_letters(cell: object) -> bool:
    return isinstance(cell, str) and bool(re.search(r"[^\W\d]", cell))


def _from_grid(grid: list[list[Any]]) -> list[Any]:
    """Words above numbers are headings. Without that sign, the first row is a row like the others."""
    header, *rows = grid
    if len(set(header)) < len(header) or all(_has_letters(cell) for cell in rows[0] if cell):
        return grid
    return [dict(zip(header, row, strict=False)) for row in rows]


def _is_flat_list(value: object) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _with_headed_rows(wrapper: Record) -> Record:
    """`{"columns": ["a", "b"], "rows": [[1, 2]]}`, where a column may also be `{"name": "a"}`."""
    named = next((member for member in _HEADER_MEMBERS if isinstance(wrapper.get(member), list)), "")
    if not named:
        return wrapper
    header: list[Any] = [each.get("name") if isinstance(each, dict) else each for each in wrapper[named]]
    if not all(isinstance(heading, str) for heading in header) or len(set(header)) < len(header):
        return wrapper
    for member, rows in wrapper.items():
        if isinstance(rows, list) and rows and all(type(r) is list and len(r) == len(header) for r in rows):
            rest = {other: value for other, value in wrapper.items() if other != named}
            records = [dict(zip(header, row, strict=True)) for row in rows]
            if _is_flat_list(index := rest.get("index")) and len(index or []) == len(rows):
                records = _with_index(rest.pop("index"), records)
            return rest | {member: records}
    return wrapper


def _from_columns(columns: Record) -> list[Record]:
    """`{"a": [1, 2], "b": [3, 4]}`, or as pandas writes it, `{"a": {"0": 1, "1": 2}, ...}`."""
    values = list(columns.values())
    if look_like_ids(columns):
        return []
    if all(map(_is_flat_list, values)) and len({len(each) for each in values}) == 1 and len(values[0]) > 1:
        return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
    if all(isinstance(each, dict) and each.keys() == values[0].keys() for each in values):
        index = list(values[0])
        are_years = all(re.fullmatch(r"(19|20)\d\d", key) for key in index)
        if all(key.isdigit() for key in index) and not are_years:
            return _with_index(
                index, [{name: cells[key] for name, cells in columns.items()} for key in index]
            )
    return []


def _with_index(index: list[Any], records: list[Record]) -> list[Record]:
    """An index that only counts the rows says nothing."""
    if index == [str(place) for place in range(len(records))]:
        return records
    return [{"row key": key} | record for key, record in zip(index, records, strict=True)]


def _from_dictionary(dictionary: Record) -> list[Record]:
    """`{"u1": {...}, "u2": {...}}`: the keys look like ids, or are very many, or lead to like records."""
    values = [value for value in dictionary.values() if value is not None]
    kinds = {type(value) if isinstance(value, dict | list) else str for value in values}
    if len(kinds) != 1:
        return []
    if kinds == {list} and not _are_alike(values):
        return []
    if look_like_ids(dictionary) or len(dictionary) > MANY_KEYS:
        return entries(dictionary)
    # Two wrappers of lists are two tables, however alike: `{"cats": {"data": []}, "dogs": {"data": []}}`.
    has_facts = kinds == {dict} and any(isinstance(each, str | bool) for each in values[0].values())
    return entries(dictionary) if has_facts and _are_alike(values) else []


def _are_alike(values: list[Any]) -> bool:
    shapes = [set(_paths(value)) for value in values[:_SAMPLE] if value]
    return sum(map(len, shapes)) * 2 > len(set().union(*shapes)) * len(shapes)


def _paths(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The members that lead to each plain value."""
    if isinstance(value, dict):
        for member, inner in islice(value.items(), _SAMPLE):
            yield from _paths(inner, path if look_like_ids([member]) else (*path, member))
    elif isinstance(value, list):
        for item in value[:_SAMPLE]:
            yield from _paths(item, path)
    else:
        yield path
