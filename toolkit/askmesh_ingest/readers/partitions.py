"""Tables that Spark, Hive, DuckDB and Arrow write as folders of parts."""

import re
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from askmesh.errors import BadInputError
from askmesh_ingest.readers.records import append_column
from askmesh_ingest.readers.staging import Staging
from askmesh_ingest.staged import Layout

_PART = re.compile(
    r"""(part(-[mr])?-\d{5}                      # Spark and Hadoop
    | data_\d{1,3}(?=\.)                         # DuckDB
    | 0\d{5}_\d+ | 0{4}\d{4} | \d{4}_part_\d+    # Hive, Polars and Redshift
    | (data_)?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}(?=.*\.parquet)  # Arrow, with a random name
    | part[-.]\d+(?=.*\.parquet)                 # Arrow and Dask
    )[-_.]""",
    re.VERBOSE,
)
_PARTITION = re.compile(r"([\w% -]+)=(.*)")
_MISSING = {"__HIVE_DEFAULT_PARTITION__", "NULL"}
_BOOKKEEPING = re.compile(
    r"_(SUCCESS|(common_)?metadata|temporary|delta_log|spark_metadata|(started|committed)_\w+)"
)


def is_part(file: Path) -> bool:
    is_in_partition = _PARTITION.fullmatch(file.parent.name)
    return bool(_PART.match(file.name) or (is_in_partition and re.match(r"(data|part)?[-_\d]*\.", file.name)))


def is_bookkeeping(name: str) -> bool:
    """Whether this is a file or folder that the writer keeps for itself, beside the parts."""
    return bool(_BOOKKEEPING.fullmatch(name))


def check_no_deleted_parts(folder: Path) -> None:
    for log in folder.rglob("_delta_log/*.json"):
        if b'{"remove"' in log.read_bytes():
            raise BadInputError(
                f"{log.parent.parent} is a Delta table, whose files also hold the rows that were deleted "
                "or changed. Export its current rows as Parquet."
            )


def _partitions(file: Path) -> list[re.Match[str]]:
    """The `country=Spain` folders around the file, from the inside out."""
    folders = reversed(file.parent.resolve().parts)
    return list(filter(None, takewhile(bool, map(_PARTITION.fullmatch, folders))))


def table_name(file: Path) -> str:
    """The name of the table that a part belongs to: that of the folder above its partitions."""
    folder = (file.parent.resolve() / file.name).parents[len(_partitions(file))]
    return re.sub(r"(?i)\.(parquet|csv|json)$", "", folder.name)


def add_partition_columns(staging: Staging) -> None:
    """A writer leaves out of each part the columns that its folders' names give."""
    for table in staging.source.tables:
        if table.layout != Layout.TABLE or table.parent:
            continue
        table.is_grid &= not is_part(staging.path)  # A program wrote it, so every row is a record.
        for partition in reversed(_partitions(staging.path)):
            heading, value = map(unquote, partition.groups())
            if heading.lower() not in map(str.lower, table.columns):
                cells = pa.repeat("" if value in _MISSING else value, table.rows)
                append_column(staging, table, f"c{len(table.columns)}", cells)
                table.columns.append(heading)
