"""The rows of a study's CSV file or workbook, read as `askmesh import` would read it."""

import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from askmesh.errors import BadInputError
from askmesh_ingest.readers.formats import read_file
from askmesh_ingest.readers.staging import Options, Staging, no_progress
from askmesh_ingest.staged import Layout, Source


class _Strict(Staging):
    """A study has no option to skip lines."""

    def broken(self, line: int, problem: str) -> None:
        raise BadInputError(f"{self.path}, line {line}: {problem}. Fix that line.")


def read_tables(path: Path) -> list[list[dict[str, str]]]:
    """The rows of each sheet, by their headings in lower case. There is a sheet, and each has a row."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Source(str(path), Path(scratch))
        staging = _Strict(path, source, Options(layout=Layout.TABLE, tables="one"), no_progress)
        if staging.suffix not in (".csv", ".tsv", ".xlsx"):
            raise BadInputError(f"{path} is not a table. Give a CSV, TSV or xlsx file.")
        read_file(staging)
        if not source.tables:
            raise BadInputError(f"{path} has no rows. Put headings on its first line, and rows below them.")
        return [
            [
                dict(zip(map(str.lower, table.columns), row.values(), strict=True))
                for row in pq.read_table(source.folder / table.file).to_pylist()
            ]
            for table in source.tables
        ]
