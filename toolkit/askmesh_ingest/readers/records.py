"""Formats whose cells have types: SQLite, Parquet and JSON."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime, time
from typing import Any

import pyarrow.parquet as pq
from sqlite_utils import Database

from askmesh_ingest import limits
from askmesh_ingest.readers.grid import stage_records
from askmesh_ingest.readers.staging import Staging, lines_of
from askmesh_ingest.staged import ITEM_SEPARATOR, ForeignKey

# Numbers stay text, as they were written.
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def cell_text(value: object) -> str:
    match value:
        case str():
            return value
        case None | bytes():
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if value != value else repr(value).removesuffix(".0")
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)


def read_sqlite(staging: Staging) -> None:
    with closing(sqlite3.connect(f"{staging.path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        database = Database(connection)
        # Leaves out views, full-text indexes and the tables behind them.
        listed = (
            "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY 1"
        )
        for (name,) in database.execute(listed).fetchall():
            cursor = database.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
            header = [column[0] for column in cursor.description]
            table = stage_records(staging, name, header, ([cell_text(c) for c in row] for row in cursor))
            table.key = [column.name for column in database.table(name).columns if column.is_pk]
            references = database.execute(
                """SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)
                GROUP BY id HAVING count(*) = 1""",
                [name],
            )
            table.foreign_keys = [
                ForeignKey([column], target, [key] if key else []) for column, target, key in references
            ]


def read_parquet(staging: Staging) -> None:
    with staging.open() as file:
        batches = pq.ParquetFile(file).iter_batches()
        _stage_objects(staging, staging.stem, (row for batch in batches for row in batch.to_pylist()))


def read_json_lines(staging: Staging) -> None:
    def objects(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip() and isinstance(record := _JSON.decode(line), dict):
                    yield record
                elif line.strip():
                    staging.broken(number, "expected a JSON object")
            except json.JSONDecodeError as error:
                staging.broken(number, f"not valid JSON ({error.msg})")

    with staging.open_text() as text:
        _stage_objects(staging, staging.stem, objects(lines_of(text)))


def read_json(staging: Staging) -> None:
    """A list of records, or an object whose members are such lists."""
    with staging.open_text() as text:
        content = text.read().strip()
    document, end = _JSON.raw_decode(content)
    if end < len(content):  # Database tools write JSON Lines under this ending too.
        read_json_lines(staging)
        return
    lists = document if isinstance(document, dict) else {staging.stem: document}
    for name, records in lists.items():
        if isinstance(records, list) and all(isinstance(record, dict) for record in records):
            _stage_objects(staging, name, records)


def _stage_objects(staging: Staging, name: str, objects: Iterable[dict[str, Any]]) -> None:
    """Nested members become columns such as `address.city`, and a list becomes several values."""
    columns: dict[str, int] = {}

    def flatten(value: object, heading: str, depth: int, row: list[str]) -> None:
        if isinstance(value, dict | list | tuple):
            limits.check_limit(staging.path, depth, limits.NESTING, "or more levels of nesting")
            if isinstance(value, dict):
                for member, item in value.items():
                    flatten(item, f"{heading}.{member}" if heading else member, depth + 1, row)
            else:
                for item in value:
                    flatten(item, heading, depth + 1, row)
        elif text := cell_text(value):
            index = columns.setdefault(heading, len(columns))
            if index >= len(row):
                limits.check_limit(staging.path, index + 1, limits.COLUMNS, "or more columns")
                row.extend([""] * (index + 1 - len(row)))
            row[index] = row[index] + ITEM_SEPARATOR + text if row[index] else text

    rows = []
    for record in objects:
        rows.append([""] * len(columns))
        flatten(record, "", 1, rows[-1])
    if columns:
        stage_records(staging, name, list(columns), (row + [""] * (len(columns) - len(row)) for row in rows))
