import io
import itertools
from dataclasses import dataclass

import duckdb
import openpyxl
import pytest

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.readers.formats import read_file
from askmesh_ingest.readers.staging import Options, Staging, no_progress
from askmesh_ingest.staged import Layout, Source
from askmesh_ingest.tables.pieces import whole
from askmesh_ingest.tables.tidy import records_only


@dataclass
class Read:
    tables: dict  # By name: the header, and then the records.
    notes: str

    @property
    def rows(self):
        [rows] = self.tables.values()
        return rows

    @property
    def text(self):
        return " / ".join(",".join(row) for row in self.rows)


@pytest.fixture(scope="package")
def database():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture
def read(tmp_path, database):
    """The records of a file, without building a graph. In a text, " / " parts the lines."""
    numbers = itertools.count()

    def run(content, name="shops.csv", **options):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        if isinstance(content, openpyxl.Workbook):
            content.save(saved := io.BytesIO())
            content, name = saved.getvalue(), "shops.xlsx"
        path = folder / name
        path.write_bytes(content.replace(" / ", "\n").encode() if isinstance(content, str) else content)
        source = Source(str(path), folder)
        read_file(Staging(path, source, Options(**options), no_progress))
        database.begin()
        try:
            facts, tables = Facts(database, [source]), {}
            for number, staged, file in facts.staged(Layout.TABLE):
                piece = records_only(facts, number, staged, whole(number, staged, file))
                rows = facts.run(
                    f"""SELECT [{", ".join(piece.cells.values())}]
                    FROM read_parquet(?, file_row_number = true) WHERE {piece.condition}""",
                    file,
                )
                tables[staged.name] = [list(piece.cells), *(row for (row,) in rows)]
        finally:
            database.rollback()
        return Read(tables, " ".join(facts.notes))

    return run


@pytest.fixture
def book():
    def make(rows, merged=()):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        for cells in merged:
            workbook.active.merge_cells(cells)
        return workbook

    return make
