"""Rows stay rows: what is stored gives the same counts and sums as the source."""

import csv
import io
import json
import random
import sqlite3
from contextlib import closing
from datetime import date, datetime, time

import pytest

from askmesh.backends.elements import Kind
from askmesh.backends.local.executor import execute
from askmesh.backends.local.moves import Measure, Members, Total

NAMES = ["Ann Lee", "Bo Ray", "Cy Marsh", "Di Holt"]
TOWNS = ["Leeds", "York", "Hull"]


def random_tables(rng):
    """Things with keys, records whose names repeat, details, and links, all with duplicates and blanks."""

    def blank_or(*choices):
        return None if rng.random() < 0.15 else rng.choice(choices)

    def rows(make):
        made = [make() for _ in range(rng.randint(2, 7))]
        return made + rng.choices(made, k=rng.randint(0, 4))

    def amount():
        return blank_or(10, 10, 25, 2.5, -4, 0)

    name = rng.choice(["name", "stall_name", "seller", "description"])
    return {
        "clubs": (
            ["club_id", "name", "town", "budget"],
            [(n, rng.choice(NAMES), blank_or(*TOWNS), amount()) for n in range(1, 5)],
        ),
        "halls": (["hall_id", "title", "capacity"], [(n, f"Hall {n}", amount()) for n in range(1, 4)]),
        "stalls": ([name, "town", "amount"], rows(lambda: (rng.choice(NAMES), blank_or(*TOWNS), amount()))),
        "grants": (["club_id", "amount"], rows(lambda: (rng.randint(1, 5), amount()))),
        "hires": (["club_id", "hall_id"], rows(lambda: (rng.randint(1, 4), blank_or(1, 2, 3)))),
        "lets": (
            ["club_id", "hall_id", "fee"],
            rows(lambda: (blank_or(1, 2, 3, 4), rng.randint(1, 3), amount())),
        ),
    }


def as_csv(header, rows):
    csv.writer(text := io.StringIO()).writerows([header, *rows])
    return text.getvalue()


def save(tables, form, folder):
    if form == "sqlite":
        with closing(sqlite3.connect(folder / "all.db")) as database, database:
            for name, (header, rows) in tables.items():
                database.execute(f"CREATE TABLE {name}({', '.join(header)})")
                database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(header))})", rows)
    for name, (header, rows) in tables.items():
        if form == "json":
            (folder / f"{name}.json").write_text(
                json.dumps([dict(zip(header, r, strict=True)) for r in rows])
            )
        elif form == "csv":
            for year, part in ((2023, rows[::2]), (2024, rows[1::2])):
                (folder / f"{name}-{year}.csv").write_text(as_csv(header, part))


@pytest.mark.parametrize("seed", range(9))
def test_random_tables_keep_their_counts_and_sums(load, tmp_path, seed):
    tables = random_tables(random.Random(seed))
    (folder := tmp_path / "in").mkdir()
    save(tables, ["csv", "sqlite", "json"][seed % 3], folder)
    data = load([folder])
    types = [each.id for each in data.graph.types]
    relations = [each.id for each in data.graph.relations]
    for name, (header, rows) in tables.items():
        table = data.table(name)
        assert data.sql(f"SELECT count(*) FROM {name}") == [(len(rows),)] == [(table.rows,)]
        members = (Members(types.index(table.type)),)
        assert execute(data.graph, members).size == len(rows)
        for heading, cells in zip(header, zip(*rows, strict=True), strict=True):
            values = [cell for cell in cells if cell is not None]
            [column] = [each for each in table.columns if each.heading == heading]
            assert data.sql(f"SELECT count({heading}) FROM {name}") == [(len(values),)]
            if values and not isinstance(values[0], str):
                assert data.sql(f"SELECT sum({heading}) FROM {name}") == [(sum(values),)]
            if column.kind == "number":
                total = Total(Measure.SUM, (2 * relations.index(column.relation),))
                assert float(execute(data.graph, (*members, total)).computed) == sum(values)


def test_columns_are_stored_typed_and_as_written(load):
    data = load(
        {
            "kits.csv": "kit_id,name,price,made,sent_at,opens,year,sold,sizes,zip\n"
            '7,Oak,"$1,250.50",14 March 2024,2024-03-14T23:30-05:00,9:30 pm,1998,yes,big|small,02134\n'
            "12,Elm,N/A,2024-01-02,2024-03-15 08:00,06:15,2001,no,big,80202\n"
        }
    )
    headings = "kit_id, price, made, sent_at, opens, year, sold, sizes, zip"
    assert data.sql(f"SELECT {headings} FROM kits ORDER BY kit_id") == [
        (
            7,
            1250.5,
            date(2024, 3, 14),
            datetime(2024, 3, 14, 23, 30),
            time(21, 30),
            1998,
            True,
            ["big", "small"],
            "02134",
        ),
        (12, None, date(2024, 1, 2), datetime(2024, 3, 15, 8), time(6, 15), 2001, False, ["big"], "80202"),
    ]
    columns = {column.heading: column for column in data.table("kits").columns}
    assert data.sql(f'SELECT "{columns["price"].written}", "{columns["sent_at"].utc}" FROM kits LIMIT 1') == [
        ("$1,250.50", datetime(2024, 3, 15, 4, 30))
    ]
    assert (columns["price"].relation, columns["price"].kind) == ("kits.price", "number")
    assert (data.table("kits").key, data.table("kits").names) == (["kit_id"], ["name"])


def test_odd_names_stay_names(load):
    data = load({"o'dd\".csv": '_row,"a""; DROP TABLE cells; --",name\n5,6,it\'s\n7,8,x\n'})
    table = data.table("o'dd\"")
    assert [column.name for column in table.columns] == ["_row_", 'a"; DROP TABLE cells; --', "name"]
    assert data.sql('SELECT _row, _row_, name FROM "o\'dd"""') == [(1, 5, "it's"), (2, 7, "x")]


def test_a_key_of_several_columns_is_followed(load, tmp_path):
    with closing(sqlite3.connect(tmp_path / "school.db")) as database:
        database.executescript("""
            CREATE TABLE room (wing, number, seats, PRIMARY KEY (wing, number));
            CREATE TABLE lesson (k INTEGER PRIMARY KEY, title, a, b, FOREIGN KEY (a, b) REFERENCES room);
            CREATE TABLE spare (k, v);
            INSERT INTO room VALUES ('East', 1, 30), ('West', 1, 12), ('West', 2, 20);
            INSERT INTO lesson VALUES (1, 'Latin', 'West', 1), (2, 'Art', 'East', 2),
                (3, 'Maths', NULL, 1)""")
    data = load([tmp_path / "school.db"])
    assert [fact for fact in data.facts if fact[1] == "room"] == [("Latin", "room", "room West 1")]
    assert ("room West 1", "seats", "12") in data.facts
    assert 'lesson.a, b has values that room lacks: 1, such as "East 2".' in data.account.notes
    [reference] = data.table("lesson").references
    assert (reference.columns, reference.table, reference.targets) == (["a", "b"], "room", ["wing", "number"])
    assert data.sql(f'SELECT title, seats FROM lesson JOIN room ON room._row = "{reference.row}"') == [
        ("Latin", 12)
    ]
    assert data.sql("SELECT count(*) FROM spare") == [(0,)]


def test_a_mapping_can_name_a_key_of_several_columns(load, tmp_path):
    (tmp_path / "m.toml").write_text('[tables.lessons.references]\n"wing, door" = "rooms"')
    files = {
        "rooms.csv": "wing,door,name\nEast,1,Lab\nWest,1,Gym\n",
        "lessons.csv": "title,wing,door\nArt,West,1\n",
    }
    assert ("Art", "room", "Gym") in load(files, mapping=tmp_path / "m.toml").facts


def test_the_objects_of_a_list_are_rows_of_their_own(load):
    def order(key, *items):
        return json.dumps({"id": key, "scores": [5, 5], "lines": [{"part": p, "qty": n} for p, n in items]})

    data = load(
        {"orders-1.jsonl": order("A1", ("Bolt", 2), ("Nut", 2)), "orders-2.jsonl": order("A2", ("Cog", 7))}
    )
    [reference] = data.table("lines").references
    assert data.sql(
        f'SELECT id, sum(qty) FROM lines JOIN orders o ON o._row = "{reference.row}" GROUP BY id ORDER BY id'
    ) == [
        ("A1", 4),
        ("A2", 7),
    ]
    assert ("Cog", "order", "order A2") in data.facts
    assert data.sql("SELECT sum(list_sum(scores)) FROM orders") == [(20,)]
    assert sum(label == "scores" for _, label, _ in data.edges) == 4


def test_files_of_one_table_may_differ_a_little(load):
    data = load(
        {
            "sales_jan.csv": "id,town,net_amount\n1,Leeds,100\n2,York,20\n",
            "Sales_Feb.csv": "ID,Town,Net Amount,Note\n1,Leeds,100,late\n2,Hull,5,\n",
        }
    )
    [table] = data.catalog.tables
    assert (table.rows, len(table.key), len(table.columns), table.sources) == (4, 1, 4, [0, 1])
    assert len(data.members("sale")) == 4


def test_every_column_can_be_asked_for(load):
    data = load(
        {
            "cooks.csv": "cook_id,first_name,last_name\n1,Ann,Lee\n2,Bo,Ray\n",
            "pies.csv": "pie_id,name\n1,Leek\n2,Plum\n",
            "bakes.csv": "id,cook_id,pie_id,updated_at\n71,1,2,2024-01-05\n72,2,2,2024-01-06\n",
            "takings.csv": "pounds,stall\n120,North\n340,South\n",
        }
    )
    assert {"id": "71", "cook": "Ann Lee", "pie": "Plum", "updated at": "2024-01-05"} in data.records()
    assert data.facts >= {
        ("Ann Lee", "id", "1"),
        ("Ann Lee", "last name", "Lee"),
        ("Ann Lee", "bake pie", "Plum"),
    }
    assert data.values("pounds") == {(Kind.NUMBER, 120), (Kind.NUMBER, 340)}


def test_a_row_is_not_found_by_its_place(load):
    data = load({"flights.csv": "delay,flight\n2.5,2\n2.5,1\n7.5,1\n"})
    assert len(data.members("flight")) == 3
    assert data.called("flight 2") == []


@pytest.mark.parametrize("heading", ["extension", "room_no", "desk", "store_id", "pin"])
def test_overlapping_numbers_are_no_reference(load, heading):
    invoices = "".join(f"{n:05},Firm {n},{3 * n}\n" for n in range(1001, 1021))
    staff = "".join(f"E{n},Clerk {'ABCDE'[n]},{1001 + 4 * n:05}\n" for n in range(5))
    files = {
        "invoices.csv": "invoice_id,firm,amount\n" + invoices,
        "staff.csv": f"id,name,{heading}\n" + staff,
    }
    if heading != "pin":
        files = {name: text.replace("\n0", "\n").replace(",0", ",") for name, text in files.items()}
    assert load(files).account.mapping.tables["staff"].references == {}
