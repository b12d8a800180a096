"""SQL becomes the plainest tree that gives SQLite's rows."""

import random
import sqlite3
from contextlib import closing

import pytest

from askmesh.backends.from_sql import Cause, SqlNotConvertedError, from_sql
from askmesh.backends.local.backend import LocalBackend
from askmesh.home import Home
from askmesh.query import nodes as n
from askmesh.query.canonical import canonical
from askmesh_ingest.account import graph_folder
from askmesh_ingest.sources import add_sources

SCHEMA = """
CREATE TABLE ports(id INTEGER PRIMARY KEY, name TEXT, coast TEXT);
CREATE TABLE ships(id INTEGER PRIMARY KEY, name TEXT, "Gross Tons" INTEGER, flag TEXT, home REFERENCES ports);
CREATE TABLE trips(
    id INTEGER PRIMARY KEY, ship_id REFERENCES ships, port_id REFERENCES ports, cargo TEXT, fee INTEGER,
    sailed TEXT, docked TEXT);
"""
TRIPS = "FROM ships s JOIN trips t ON t.ship_id = s.id"


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    """A database with missing values and things without neighbours, and its import."""
    folder, pick = tmp_path_factory.mktemp("harbour"), random.Random(3).choice
    with closing(sqlite3.connect(folder / "harbour.sqlite")) as database:
        database.executescript(SCHEMA)
        for number, name in enumerate(["Ayr", "Bude", "Cobh", "Deal", "Esk"], 1):
            database.execute("INSERT INTO ports VALUES (?, ?, ?)", [number, name, pick(["east", "west"])])
        for number in range(1, 13):
            tons, flag = pick([None, *range(100, 900, 7)]), pick(["red", "blue", "50%_off", None])
            row = [number, f"Gull {'ABCDEFGHIJKLM'[number]}", tons, flag, pick([None, 1, 2, 3, 4])]
            database.execute("INSERT INTO ships VALUES (?, ?, ?, ?, ?)", row)
        for number in range(1, 51):
            day = f"{pick([2023, 2024])}-0{pick(range(1, 4))}-{pick(range(10, 20))}"
            row = [
                number,
                pick([1, 1, 1, *range(1, 10)]),
                pick(range(1, 5)),
                pick(["coal", "tea", "wool", None]),
            ]
            row += [pick([None, *range(5, 400)]), f"{day} 0{pick(range(5, 10))}:30:00", f"{day} 21:00:00"]
            database.execute("INSERT INTO trips VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        database.commit()
        with (home := Home(folder / "home")).draft() as draft:
            add_sources(draft, [folder / "harbour.sqlite"])
        yield database, LocalBackend(graph_folder(home.current()))


@pytest.fixture(scope="module")
def tree(harbour):
    return lambda sql, dialect="sqlite": from_sql(sql, harbour[1].catalog, dialect)


def plain(cell):
    try:
        return f"{float(cell):.9g}"
    except (TypeError, ValueError):
        return cell or ""


def assert_same_rows(harbour, sql):
    database, backend = harbour
    got = [tuple(map(plain, row.cells)) for row in backend.run(from_sql(sql, backend.catalog)).rows]
    wanted = [tuple(map(plain, row)) for row in database.execute(sql)]
    assert set(got) == set(wanted), sql
    return wanted


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM ports",
        "SELECT name FROM ships WHERE NOT (flag = 'red' OR \"Gross Tons\" BETWEEN 200 AND 500)",
        "SELECT name FROM ships WHERE flag NOT LIKE 'r%' AND flag NOT IN ('blue')",
        "SELECT name FROM ships WHERE flag LIKE '%!%!_%' ESCAPE '!'",
        "SELECT s.name, coast FROM ships s JOIN ports p ON home = p.id",
        "SELECT s.name, coast FROM ships s LEFT JOIN ports p ON home = p.id",
        f'SELECT avg("Gross Tons"), count(*), count(DISTINCT s.id) {TRIPS}',
        f"SELECT s.name {TRIPS} WHERE flag = 'red' OR fee > 350",
        f"SELECT s.name {TRIPS} JOIN trips u ON u.ship_id = s.id WHERE t.cargo = 'tea' AND u.cargo = 'coal'",
        f"SELECT s.name {TRIPS} WHERE cargo = 'tea' GROUP BY s.id HAVING count(*) < 2",
        f"SELECT s.name {TRIPS} GROUP BY s.id HAVING sum(fee) < 600",
        f"SELECT count(*) FROM (SELECT s.name {TRIPS} WHERE fee > 100)",
        "SELECT s.name, count(t.id) FROM ships s LEFT JOIN trips t ON ship_id = s.id GROUP BY s.id",
        "SELECT s.name FROM ships s LEFT JOIN trips ON ship_id = s.id JOIN ports p ON port_id = p.id",
        "SELECT a.name, b.name FROM ships a JOIN ships b ON a.flag = b.flag WHERE a.id < b.id",
        "SELECT t.id FROM trips t JOIN ships s ON ship_id = s.id AND port_id = home",
        "SELECT name, (SELECT max(fee) FROM trips WHERE ship_id = s.id AND cargo = 'tea') FROM ships s",
        "SELECT name FROM ships WHERE home NOT IN (SELECT id FROM ports WHERE name = 'Ayr')",
        "SELECT flag FROM ships WHERE id < 6 INTERSECT SELECT flag FROM ships WHERE id > 6",
        "SELECT name FROM ships UNION SELECT name FROM ports ORDER BY 1 LIMIT 3",
        "SELECT fee FROM trips ORDER BY fee DESC LIMIT 2 OFFSET 1",
        "WITH t(n) AS (SELECT count(*) FROM trips GROUP BY ship_id) SELECT avg(n) FROM t WHERE n > 1",
        "SELECT cargo, sum(fee) AS total FROM trips GROUP BY 1 HAVING total > 10",
        "SELECT 100.0 * sum(cargo = 'tea') / count(*), avg(CASE cargo WHEN 'tea' THEN fee END) FROM trips",
        "SELECT sum(iif(cargo = 'tea', 0, fee)), avg(iif(fee > 99, 1, 0)) FROM trips",
        "SELECT name FROM ships JOIN (SELECT ship_id s FROM trips GROUP BY 1 HAVING count(*) > 4) ON s = id",
        "SELECT max(fee) FROM (SELECT id s FROM ships ORDER BY 1 LIMIT 3) JOIN trips ON ship_id = s",
        "SELECT s.name, t.fee FROM (SELECT x.id, x.name FROM ships x) s JOIN trips t ON t.ship_id = s.id",
        "SELECT name FROM ships s WHERE EXISTS (SELECT 1 FROM trips WHERE ship_id = s.id AND port_id = home)",
        "SELECT id FROM ships s WHERE NOT EXISTS (SELECT 1 FROM trips WHERE ship_id = s.id AND id > home)",
        "SELECT s.id FROM ships s LEFT JOIN ports p ON home = p.id"
        " WHERE (SELECT count(*) FROM trips WHERE port_id = p.id) = 0",
        "SELECT cargo, 100.0 * count(*) / (SELECT count(*) FROM trips) FROM trips GROUP BY 1",
        "SELECT (SELECT max(fee) FROM trips) - (SELECT count(*) FROM ships)",
        "SELECT strftime('%Y-%m', sailed), count(*) FROM trips WHERE sailed LIKE '2024%' GROUP BY 1",
        "SELECT id FROM trips WHERE strftime('%w', sailed) IN ('0', '6') AND time(sailed) < '08:00:00'",
        "SELECT id FROM trips WHERE sailed BETWEEN '2024-01-01' AND '2024-02-15'",
        "SELECT id FROM trips WHERE date(docked) > '2024-02-15'",
        "SELECT min(strftime('%s', docked) - strftime('%s', sailed)) / 60.0 FROM trips",
        "SELECT count(*) FROM trips WHERE (julianday(docked) - julianday(sailed)) * 24 > 13",
    ],
)
def test_it_gives_the_rows_that_sqlite_does(harbour, sql):
    assert assert_same_rows(harbour, sql)


def test_random_joins_give_the_rows_that_sqlite_does(harbour):
    generator = random.Random(0)
    tests = [
        "flag <> 'red'",
        "fee > 200",
        "NOT cargo IN ('tea')",
        "coast = 'east'",
        "cargo IS NULL",
        "home > 1",
    ]
    values = ["s.name", "flag", "cargo", "p.name", "ship_id", "home", "t.id"]
    figures = [
        "count(*)",
        "sum(fee)",
        'avg("Gross Tons")',
        "count(DISTINCT cargo)",
        "max(fee)",
        "count(flag)",
    ]
    for _ in range(40):
        joined = f"{TRIPS} JOIN ports p ON p.id = {generator.choice(['home', 'port_id'])}"
        where = generator.choice([" AND ", " OR "]).join(generator.sample(tests, generator.randint(1, 2)))
        shown, figure = (
            ", ".join(generator.sample(values, generator.randint(1, 2))),
            generator.choice(figures),
        )
        shapes = [
            f"SELECT {shown} {joined} WHERE {where}",
            f"SELECT {figure} {joined} WHERE {where}",
            f"SELECT {shown}, {figure} {joined} WHERE {where} GROUP BY {shown}",
            f"SELECT {shown} {joined} WHERE {where} GROUP BY {shown} "
            f"HAVING {figure} {generator.choice('<>')} 3",
        ]
        assert_same_rows(harbour, generator.choice(shapes))


def column(*relations):
    return n.Column(tuple(n.Step(n.Term(each)) for each in relations))


SHIPS, NAME = n.Members(n.Term("ships")), (column("ships.name"),)
ITS_TRIPS = (n.Step(n.Term("trips.ship_id"), backward=True),)
TEA = n.Compare(n.Comparator.EQUAL, column("trips.cargo"), n.Text("tea"))
COUNT = n.Figure(n.Aggregate.COUNT)


@pytest.mark.parametrize(
    ("wanted", "spellings"),
    [
        (
            n.Select(SHIPS, NAME, n.Has(ITS_TRIPS, TEA)),
            [
                f"SELECT name {TRIPS} WHERE cargo = 'tea'",
                "SELECT name FROM ships WHERE id IN (SELECT ship_id FROM trips WHERE 'tea' = cargo)",
                "SELECT name FROM ships s WHERE EXISTS "
                "(SELECT * FROM trips WHERE ship_id = s.id AND cargo = 'tea')",
            ],
        ),
        (
            n.Select(SHIPS, NAME, n.Not(n.Has(ITS_TRIPS))),
            [
                "SELECT name FROM ships WHERE id NOT IN (SELECT ship_id FROM trips)",
                f"SELECT name FROM ships EXCEPT SELECT name {TRIPS}",
                "SELECT name FROM ships s LEFT JOIN trips t ON s.id = ship_id WHERE t.id IS NULL",
            ],
        ),
        (
            n.Select(SHIPS, NAME, order=(n.Order(n.Over(ITS_TRIPS, COUNT), True),), places=1),
            [
                f"SELECT name {TRIPS} GROUP BY name ORDER BY count(*) DESC LIMIT 1",
                f"SELECT name {TRIPS} GROUP BY ship_id ORDER BY count(t.id) DESC LIMIT 1",
                "SELECT name FROM ships s "
                "ORDER BY (SELECT count(*) FROM trips WHERE ship_id = s.id) DESC LIMIT 1",
            ],
        ),
        (
            n.Select(SHIPS, NAME, order=(n.Order(column("ships.Gross Tons")),), places=1),
            [
                "SELECT NAME FROM Ships ORDER BY gross_tons LIMIT 1",
                "SELECT name FROM ships WHERE grossTons = (SELECT min(gross_tons) FROM ships)",
            ],
        ),
        (
            n.Select(
                n.Members(n.Term("trips")),
                (column("trips.ship_id", "ships.name"), COUNT),
                groups=(column("trips.ship_id"),),
            ),
            [f"SELECT name, count(*) {TRIPS} GROUP BY s.id", f"SELECT name, count(1) {TRIPS} GROUP BY name"],
        ),
        (
            n.Select(n.Members(n.Term("trips")), (n.Share(COUNT, TEA),)),
            [
                "SELECT 100.0 * sum(cargo = 'tea') / count(*) FROM trips",
                "SELECT count(*) FILTER (WHERE cargo = 'tea') * 1.0 / count(*) * 100 FROM trips",
                "SELECT 100 * avg(CASE WHEN cargo = 'tea' THEN 1 ELSE 0 END) FROM trips",
            ],
        ),
    ],
)
def test_each_spelling_of_an_idiom_gives_its_one_tree(tree, wanted, spellings):
    assert {canonical(tree(sql)) for sql in spellings} == {canonical(wanted)}


def test_a_long_key_keeps_its_digits(tree):
    assert tree("SELECT name FROM ships WHERE id = 9007199254740993").where.right == n.Text(
        "9007199254740993"
    )


def test_dialects_agree(tree):
    sqlite = tree("SELECT strftime('%Y-%m', sailed) FROM trips WHERE weekday(docked) = 'Monday'")
    duckdb = tree("SELECT date_trunc('month', sailed) FROM trips WHERE dayname(docked) = 'Monday'", "duckdb")
    postgres = "SELECT to_char(sailed, 'YYYY-MM') FROM trips WHERE extract(isodow FROM docked) = 1"
    assert sqlite == duckdb == tree(postgres, "postgres")


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("", Cause.SYNTAX),
        ("SELECT 'a", Cause.SYNTAX),
        ("DELETE FROM ships", Cause.SYNTAX),
        ("SELECT name FROM ships; SELECT 1", Cause.SYNTAX),
        ("SELECT " + "(" * 2000 + "1" + ")" * 2000, Cause.SYNTAX),
        ("SELECT * FROM boats", Cause.UNKNOWN_TABLE),
        ("SELECT * FROM read_csv('ships.csv')", Cause.UNKNOWN_TABLE),
        ("SELECT colour FROM ships", Cause.UNKNOWN_COLUMN),
        ("SELECT name FROM ships ORDER BY 2", Cause.UNKNOWN_COLUMN),
        (f"SELECT id {TRIPS}", Cause.AMBIGUOUS),
        ("SELECT cargo FROM trips GROUP BY cargo WINDOW w AS ()", Cause.CLAUSE),
        ("SELECT upper(name) || flag FROM ships", Cause.EXPRESSION),
        ("SELECT julianday(sailed) FROM trips", Cause.EXPRESSION),
        ("SELECT date(sailed, '+1 day') FROM trips", Cause.EXPRESSION),
        ("SELECT sum(DISTINCT fee) FROM trips", Cause.EXPRESSION),
        ("SELECT name FROM ships WHERE name LIKE 'G_ll%'", Cause.PATTERN),
        ("SELECT id FROM trips WHERE sailed > '3 May'", Cause.DATE),
        ("SELECT coast FROM ships, ports", Cause.UNJOINED),
        (
            f"SELECT t.fee, u.fee, v.fee {TRIPS} JOIN trips u USING (ship_id) JOIN trips v USING (ship_id)",
            Cause.JOIN,
        ),
        ("SELECT name FROM ships s LEFT JOIN trips ON ship_id = s.id AND fee > 9", Cause.JOIN),
        ("SELECT name FROM ships s WHERE EXISTS (SELECT 1 FROM trips WHERE fee > s.id)", Cause.CORRELATION),
        ("SELECT count(*) FROM ships s LEFT JOIN trips ON ship_id = s.id", Cause.JOIN),
        ("SELECT count(DISTINCT) FROM trips", Cause.EXPRESSION),
        ("SELECT cargo, max(fee) FROM trips", Cause.UNGROUPED),
        (
            "SELECT sum(s.id) FROM (SELECT id FROM ships GROUP BY id) s JOIN trips ON ship_id = s.id",
            Cause.JOIN,
        ),
        (
            "SELECT n FROM ships JOIN (SELECT ship_id s, count(*) n FROM trips GROUP BY 1) ON s = id",
            Cause.JOIN,
        ),
        ("SELECT name FROM ships LIMIT 3", Cause.UNORDERED),
    ],
    ids=lambda each: each[:50],
)
def test_what_has_no_tree_is_refused_with_its_cause(tree, sql, cause):
    with pytest.raises(SqlNotConvertedError) as raised:
        tree(sql)
    assert raised.value.cause is cause and len(str(raised.value)) < 250
