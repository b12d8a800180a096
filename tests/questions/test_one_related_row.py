"""Programs on a table that happens to refer to each row at most once."""

import sqlite3
from contextlib import closing
from datetime import date

from askmesh_ranker.tables.program import follow, parse_program
from askmesh_teach.corpora.tables.data_set import DataSet


def test_a_row_with_no_related_row_is_left_out_also_where_each_has_only_one(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "club.sqlite")) as database:
        database.executescript("""
            CREATE TABLE sailors (id INTEGER PRIMARY KEY, name TEXT);
            CREATE TABLE lockers (id INTEGER PRIMARY KEY, sailor INTEGER REFERENCES sailors, colour TEXT);
            INSERT INTO sailors VALUES (1, 'Ines'), (2, 'Olav'), (3, 'Mara');
            INSERT INTO lockers VALUES (7, 1, 'red'), (8, 3, 'blue');""")
    data = DataSet.of_database(file, tmp_path / "homes")

    def rows(program):
        built, _ = follow(parse_program(program), data.schema, [], date(2025, 1, 1))
        return sorted(row.cells for row in data.backend.run(built.query).rows)

    assert rows("sailors show lockers.colour") == [("Ines", "red"), ("Mara", "blue")]
    assert rows("sailors where missing lockers.colour") == [("Olav",)]
