"""Which reader takes which file, and what each library's errors mean to the user."""

import lzma
import sqlite3
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow as pa
from python_calamine import CalamineError

from askmesh.errors import BadInputError
from askmesh_ingest import limits
from askmesh_ingest.readers import partitions
from askmesh_ingest.readers.delimited import read_delimited
from askmesh_ingest.readers.header_files import header_of, read_headed
from askmesh_ingest.readers.json_records import read_json
from askmesh_ingest.readers.parquet import read_parquet
from askmesh_ingest.readers.rdf import SYNTAXES, read_rdf
from askmesh_ingest.readers.sqlite import read_sqlite
from askmesh_ingest.readers.staging import Staging, uncompressed_name
from askmesh_ingest.readers.workbook import read_workbook

_READERS: dict[str, Callable[[Staging], None]] = (
    dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt"], read_delimited)
    | dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook)
    | dict.fromkeys([".sqlite", ".sqlite3", ".db", ".db3"], read_sqlite)
    | dict.fromkeys([".jsonl", ".ndjson"], read_json)
    | dict.fromkeys(SYNTAXES, read_rdf)
    | {".parquet": read_parquet, ".json": read_json}
)
_OFTEN_NOT_DATA = {".txt", ".json", ".xml"}
_DAMAGE = (
    ValueError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    sqlite3.DatabaseError,
    CalamineError,
    pa.ArrowException,
    duckdb.InvalidInputException,
    OSError,
)
_FORMATS = "CSV, TSV, Excel, Parquet, JSON Lines, SQLite or RDF files"


class NoFilesError(BadInputError):
    """A folder has nothing to import."""


def _suffix(path: Path) -> str:
    return uncompressed_name(path).suffix.lower()


def find_files(path: Path) -> tuple[list[Path], list[Path]]:
    """The files to import for this path, and those in a folder that are passed over."""
    if path.is_file():
        if _suffix(path) not in _READERS:
            raise BadInputError(
                f"{path} is not a kind of file that can be imported. Give {_FORMATS}; "
                "add documents with `askmesh index`."
            )
        return [path], []
    if not path.is_dir():
        raise BadInputError(f"{path} is not a file or a folder. Check the path.")
    partitions.check_no_deleted_parts(path)
    visible = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(map(_is_hidden, file.relative_to(path).parts))
    ]
    readable = [file for file in visible if _suffix(file) in _READERS and not _is_about_the_data(file)]
    likely = [file for file in readable if _suffix(file) not in _OFTEN_NOT_DATA or partitions.is_part(file)]
    chosen = likely or readable
    if not chosen:
        raise NoFilesError(f"{path} holds no {_FORMATS}. Add documents with `askmesh index`.")
    return chosen, sorted(set(visible) - set(chosen))


def _is_hidden(name: str) -> bool:
    """Whether a program keeps this file or folder for itself, as SQLite does its log."""
    database, _, ending = name.rpartition("-")
    is_log = ending in ("wal", "shm", "journal") and _READERS.get(_suffix(Path(database))) is read_sqlite
    return is_log or name.startswith((".", "~$", "__MACOSX")) or partitions.is_bookkeeping(name)


def _is_about_the_data(file: Path) -> bool:
    return file.name.lower() in {"readme.txt", "license.txt", "licence.txt", "thumbs.db"}


def read_file(staging: Staging) -> None:
    path = staging.path
    limits.check_limit(path, path.stat().st_size, limits.FILE_BYTES, "bytes")
    reader = _READERS[staging.suffix]
    if reader is not read_delimited and staging.source.decimal_comma is None:
        staging.source.decimal_comma = False  # The other formats write numbers one way everywhere.
    if partitions.is_part(path):
        staging.stem = partitions.table_name(path) or staging.stem
    try:
        if reader is read_delimited and (header := header_of(path)):
            read_headed(staging, header)
        else:
            reader(staging)
        partitions.add_partition_columns(staging)
    except UnicodeError as error:
        raise BadInputError(f"{path} holds invalid text ({error}). Save it as UTF-8.") from error
    except RecursionError as error:
        raise BadInputError(
            f"{path} is nested more than {limits.NESTING} levels deep. Flatten it."
        ) from error
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:  # The disk's fault, not the file's.
            raise
        reason = str(error).partition("\n")[0][:200].rstrip(".")
        raise BadInputError(
            f"Cannot read {path} ({reason}). Export it again, or correct its ending."
        ) from error
