import shutil
import sqlite3
import uuid
from contextlib import closing

import pytest

from askmesh_ingest.staged import ForeignKey, Layout


@pytest.fixture
def database(tmp_path):
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data/shop.db", isolation_level=None)) as connection:
        yield connection


def test_keys_of_several_columns_keep_their_declared_order(database, stage):
    database.executescript("""
        CREATE TABLE Berth(number, quay, depth, PRIMARY KEY (quay, number));
        CREATE TABLE boat(id INTEGER PRIMARY KEY, name);
        CREATE TABLE visit(boat REFERENCES boat, at_quay, at_number,
            FOREIGN KEY (AT_QUAY, at_number) REFERENCES berth(QUAY, number));
        INSERT INTO Berth VALUES (1, 'north', 4.5); INSERT INTO visit VALUES (7, 'north', 1)""")
    staged = stage("data")
    assert staged.tables["Berth"].key == ["quay", "number"]
    assert staged.tables["visit"].foreign_keys == [
        ForeignKey(["boat"], "boat", []),
        ForeignKey(["at_quay", "at_number"], "Berth", ["quay", "number"]),
    ]
    assert (staged.tables["boat"].rows, staged.tables["boat"].columns) == (0, ["id", "name"])


def test_binary_ids_are_text_and_other_binary_data_is_named(database, stage):
    key = uuid.UUID(int=2**100 + 5)
    database.executescript(f"""
        CREATE TABLE boat(tag BLOB PRIMARY KEY, hull BLOB UNIQUE, photo BLOB, remark);
        CREATE TABLE visit(boat BLOB REFERENCES boat, hull REFERENCES boat(hull), pilot_id BLOB);
        INSERT INTO boat VALUES (x'{key.hex}', x'00ff', x'89504e47', 'leaks'), (x'01', NULL, NULL, x'02');
        INSERT INTO visit VALUES (x'{key.hex}', x'00ff', x'ab')""")
    staged = stage("data")
    assert staged.rows["boat"] == [{"tag": str(key), "hull": "00ff", "remark": "leaks"}, {"tag": "01"}]
    assert staged.rows["visit"] == [{"boat": str(key), "hull": "00ff", "pilot_id": "ab"}]
    assert "photo" not in staged.tables["boat"].columns
    assert "binary data was left out: boat.photo, boat.remark." in staged.notes


def test_a_closed_wal_database_is_read_without_writing_to_its_folder(database, stage, tmp_path):
    database.executescript("PRAGMA journal_mode = wal; CREATE TABLE t(a); INSERT INTO t VALUES (1)")
    database.close()
    folder = tmp_path / "data"
    folder.chmod(0o555)
    changed_at = folder.stat().st_mtime_ns
    assert stage("data").rows == {"t": [{"a": "1"}]}
    assert ([file.name for file in folder.iterdir()], folder.stat().st_mtime_ns) == (["shop.db"], changed_at)
    folder.chmod(0o755)


def test_rows_that_are_only_in_the_log_are_read(database, stage, tmp_path):
    database.executescript("""
        PRAGMA journal_mode = wal; CREATE TABLE t(a); INSERT INTO t VALUES (1); PRAGMA wal_checkpoint;
        INSERT INTO t VALUES (2); BEGIN; INSERT INTO t VALUES (3)""")
    shutil.copytree(tmp_path / "data", tmp_path / "backup", ignore=shutil.ignore_patterns("*-shm"))
    assert stage("data").rows == stage("backup").rows == {"t": [{"a": "1"}, {"a": "2"}]}
    assert sorted(file.name for file in (tmp_path / "backup").iterdir()) == ["shop.db", "shop.db-wal"]


def test_text_that_is_not_utf8_is_read(database, stage):
    database.executescript("CREATE TABLE t(a); INSERT INTO t VALUES (CAST(x'4dfc6c6c6572' AS TEXT)), ('€5')")
    staged = stage("data")
    assert staged.rows["t"] == [{"a": "Müller"}, {"a": "€5"}]
    assert "Windows-1252 in: t." in staged.notes


def test_every_row_is_kept_in_its_order(database, stage):
    database.executescript("""
        CREATE TABLE t(a, b); CREATE INDEX both ON t(a, b); CREATE VIEW recent AS SELECT a FROM t;
        INSERT INTO t VALUES (9007199254740993, 0.1), (NULL, NULL), (2, 'x'), (2, 'x')""")
    staged = stage("data")
    assert staged.rows == {"t": [{"a": "9007199254740993", "b": "0.1"}, {}, *[{"a": "2", "b": "x"}] * 2]}
    assert "left out: recent." in staged.notes


@pytest.mark.parametrize(
    ("columns", "layout"),
    [
        ("source, relation, target", Layout.TABLE),
        ("start, property, end", Layout.TABLE),
        ("subject, predicate, object, weight DEFAULT 2", Layout.TABLE),
        ("Subject, Predicate, Object", Layout.TRIPLES),
    ],
)
def test_only_a_table_of_subjects_predicates_and_objects_is_triples(database, stage, columns, layout):
    named = ", ".join(columns.split(", ")[:3])
    database.executescript(f"CREATE TABLE t({columns}); INSERT INTO t({named}) VALUES ('a', 'b', 'c')")
    assert stage("data").tables["t"].layout == layout


def test_generated_columns(database, stage):
    database.create_function("secret", 1, abs, deterministic=True)
    database.executescript("""
        CREATE TABLE t(twice AS (n * 2), n PRIMARY KEY, half AS (n / 2.0) STORED, own AS (secret(n)));
        INSERT INTO t VALUES (3)""")
    staged = stage("data")
    assert staged.rows["t"] == [{"twice": "6", "n": "3", "half": "1.5"}]
    assert staged.tables["t"].key == ["n"]
    assert "t.own" in staged.notes
