"""Every public training and development database imports with no option, and keeps its counts and sums."""

import re
import sqlite3
import tarfile
from contextlib import closing

import pytest

from askmesh.backends.quoting import sql_name


@pytest.mark.parametrize("split", ["dev", "train"])
def test_databases_keep_their_counts_and_sums(load, shared, tmp_path, split):
    with tarfile.open(shared / "data" / "spider" / f"{split}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    files, checked, differences = sorted(tmp_path.glob("*/*.sqlite")), [], []
    for file in files:
        data = load([file])
        with closing(sqlite3.connect(file)) as source:
            for (name,) in source.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
                for place, wanted, stored in figures(source, data, name):
                    checked.append(place)
                    if stored != pytest.approx(wanted):
                        differences.append((file.stem, name, place, wanted, stored))
    left_out = sum(place.endswith("left out") for place in checked)
    print(f"{split}: {len(files)} databases, {len(checked) - left_out} figures, {left_out} columns left out")
    assert checked and not differences


def figures(source, data, name):
    """What is measured, its value in the source, and its value in the store."""
    table, notes = sql_name(name), " ".join(data.account.notes + data.account.tables)
    yield (
        "rows",
        *source.execute(f"SELECT count(*) FROM {table}").fetchone(),
        *data.sql(f"SELECT count(*) FROM {table}")[0],
    )
    columns = {column.heading: column for column in data.table(name).columns}
    for (heading,) in source.execute("SELECT name FROM pragma_table_info(?)", [name]).fetchall():
        if not (column := columns.get(" ".join(heading.split()))):
            yield f"{heading} left out", True, heading in notes
            continue
        cells = [cell for (cell,) in source.execute(f"SELECT {sql_name(heading)} FROM {table}")]
        filled = [cell for cell in cells if cell is not None and str(cell).strip()]
        marked = re.search(
            rf"Cells of {re.escape(name)} that [^.]*?\b{re.escape(heading)} \(([\d,]+), ", notes
        )
        written = sql_name(column.written or column.name)
        [(count,)] = data.sql(f"SELECT count({written}) FROM {table}")
        yield f"count of {heading}", len(filled) - (int(marked[1].replace(",", "")) if marked else 0), count
        if filled and not any(isinstance(cell, str) for cell in filled):
            # A number that was read as a date or a code is added up as it was written.
            value = (
                sql_name(column.name)
                if column.type in ("BIGINT", "DOUBLE", "BOOLEAN")
                else f"{written}::DOUBLE"
            )
            yield f"sum of {heading}", sum(filled), *data.sql(f"SELECT sum({value}) FROM {table}")[0]
