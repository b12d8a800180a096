"""A small random database with its catalog, and random well-typed queries to ask of it."""

import random
from datetime import date, datetime, time, timedelta

import duckdb
import pytest

from askmesh.backends.base import Thing
from askmesh.backends.sql import run_query
from askmesh.catalog.schema import Catalog, Class, Definition, Relation, StoredValue, Table, ValueKind
from askmesh.query import nodes as n

TEXTS = [
    "Oslo",
    "OSLO",
    "oslo",
    "Rome",
    "o'Hare",
    '5% "off"',
    "a_b",
    "axb",
    "c:\\d",
    "x\0y",
    "Zürich",
    "7",
    "10",
]
CODES = ["a1", "b2", "c3", "d4", "e5"]
TABLES = {"team": "teams", "person": 'the "people"; --', "sale": "order"}
# Each relation of a value, with its column, its SQL type and the sort of value that it gives.
VALUES = {
    "team.name": ("name", "VARCHAR", "text"),
    "team.code": ("code", "VARCHAR", "text"),
    "team.founded": ("from", "BIGINT", "year"),
    "team.budget": ("budget (€)", "DOUBLE", "number"),
    "person.id": ("id", "BIGINT", "key"),
    "person.city": ("it's a city", "VARCHAR", "text"),
    "person.age": ("Age", "BIGINT", "number"),
    "person.born": ("born", "DATE", "date"),
    "person.active": ("select", "BOOLEAN", "boolean"),
    "sale.city": ("city", "VARCHAR", "text"),
    "sale.amount": ("amount", "DOUBLE", "number"),
    "sale.placed": ("at", "TIMESTAMP", "timestamp"),
    "sale.slot": ("a.b", "TIME", "time"),
}
WRITTEN = {"team.budget": "${:.2f}", "person.born": "{:%d %b %Y}"}
# Each reference, with its target and the columns that must be equal.
REFERENCES = {
    "person.team": ("team", (("team", "code"),)),
    "person.boss": ("person", (("boss", "id"),)),
    "sale.buyer": ("person", (("buyer", "id"),)),
    "sale.seller": ("person", (("seller", "_row"),)),
    "sale.team": ("team", (("team", "code"), ("team row", "_row"))),
}
KEYS = {"person.team": ("VARCHAR", "text"), "person.boss": ("BIGINT", "key"), "sale.buyer": ("BIGINT", "key")}
# Each table of pairs, with its SQL type, what it gives, and whether a row can have several.
PAIRS = {
    "person.tags": ("VARCHAR", "text", True),
    "person.scores": ("BIGINT", "number", True),
    "person.friends": ("BIGINT", "person", True),
    "team.motto": ("VARCHAR", "text", False),
}
NAMES = {"team": ("name",), "person": ("first", "last"), "sale": ("_row",)}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def step(relation, backward=False, as_value=False):
    return n.Step(n.Term(relation), backward, as_value)


def column(*relations):
    return n.Column(tuple(step(each.lstrip("<"), each.startswith("<")) for each in relations))


DEFINITIONS = {
    "doubled": ("sale", n.Arithmetic(n.Operation.TIMES, column("sale.amount"), n.Number(2))),
    "sales": ("person", n.Over(column("<sale.buyer").path, n.Figure(n.Aggregate.COUNT))),
    "revenue": ("sale", n.Figure(n.Aggregate.SUM, n.Defined(n.Term("doubled")))),
    "good": ("person", n.Compare(n.Comparator.ABOVE, column("person.scores"), n.Number(2))),
}


def _catalog(sizes):
    classes = {
        key: Class(key, key, Table(TABLES[key]), sizes[key], "_row", NAMES[key], key) for key in TABLES
    }
    adults = Table("adults", f'SELECT * FROM {quoted(TABLES["person"])} WHERE "Age" >= 3')
    classes["adult"] = Class("adult", "adult", adults, 5, "_row", NAMES["person"], "person")
    relations = {}

    def add(key, gives, **fields):
        owner, label = key.split(".")
        kind = {"key": "text", "year": "date", "timestamp": "date"}.get(gives, gives)
        if gives in TABLES:
            kind, fields["target"] = "thing", gives
        relations[key] = Relation(key, label, owner, ValueKind(kind), **fields)

    for key, (name, sql_type, gives) in VALUES.items():
        is_key = key in ("team.code", "person.id")
        value = StoredValue(name, sql_type, f"{name} written" if key in WRITTEN else "")
        add(key, gives, value=value, is_many_back=not is_key, is_total=is_key, heading=name)
    for key, (target, on) in REFERENCES.items():
        held = {"value": StoredValue(on[0][0], KEYS[key][0]), "heading": on[0][0]} if key in KEYS else {}
        add(key, target, on=on, is_total=key == "sale.seller", **held)
    for key, (sql_type, gives, is_many) in PAIRS.items():
        held = {"on": (("item", "_row"),)} if gives in TABLES else {"value": StoredValue("item", sql_type)}
        add(key, gives, pairs=Table(key.replace(".", " ")), pair_owner="owner", is_many=is_many, **held)
    definitions = {key: Definition(key, key, owner, body) for key, (owner, body) in DEFINITIONS.items()}
    return Catalog(classes, relations, definitions)


class World:
    """Its rows have gaps, repeats, ties, variants in case, and references that lead nowhere."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        sizes = {"team": 4, "person": 9, "sale": 14}
        self.catalog = _catalog(sizes)
        self.rows = {key: [self._row(key, row) for row in range(1, size + 1)] for key, size in sizes.items()}
        self.pairs = {
            key: [
                (row["_row"], self._value(gives))
                for row in self.rows[key.split(".")[0]]
                for _ in range(self._random.choice([0, 1, 2, 3] if is_many else [0, 1, 1]))
            ]
            for key, (_, gives, is_many) in PAIRS.items()
        }
        self.things = {
            f"{key}/{row['_row']}": Thing(
                " ".join(str(row[name]) for name in NAMES[key] if row[name] is not None), key, row["_row"]
            )
            for key, rows in self.rows.items()
            for row in rows
        }
        self.database = duckdb.connect(config={"threads": 1})
        for name, types, rows in self.tables():
            columns = ", ".join(f"{quoted(each)} {sql_type}" for each, sql_type in types.items())
            self.database.execute(f"CREATE TABLE {quoted(name)} ({columns})")
            marks = ", ".join([f"({', '.join('?' * len(types))})"] * len(rows))
            self.database.execute(
                f"INSERT INTO {quoted(name)} VALUES {marks}", [v for row in rows for v in row]
            )

    def tables(self):
        """Each table's name, the types of its columns, and its rows."""
        types = {name: sql_type for name, sql_type, _ in VALUES.values()}
        types |= dict.fromkeys(("_row", "boss", "buyer", "seller", "team row"), "BIGINT")
        for key, rows in self.rows.items():
            yield (
                TABLES[key],
                {name: types.get(name, "VARCHAR") for name in rows[0]},
                [[*r.values()] for r in rows],
            )
        for key, pairs in self.pairs.items():
            yield key.replace(".", " "), {"owner": "BIGINT", "item": PAIRS[key][0]}, pairs

    def _value(self, gives):
        pick = self._random.choice
        day = date(2023, 12, 25) + timedelta(pick([0, 6, 7, 37, 66, 97, 372, 431]))
        clock = time(pick([0, 9, 23]), pick([0, 30, 59]), pick([0, 0, 15]))
        options = {
            "text": TEXTS + TEXTS[:4] * 2 + CODES[:2],
            "number": range(-1, 6),
            "year": range(2022, 2026),
            "person": range(1, 12),
        }
        options |= {"boolean": [True, False], "date": [day], "time": [clock], "key": range(5, 17)}
        return pick({**options, "timestamp": [datetime.combine(day, clock)]}[gives])

    def _row(self, key, number):
        def sometimes(value):
            return value if self._random.random() < 0.85 else None

        row = {"_row": number}
        for relation, (name, sql_type, gives) in VALUES.items():
            if relation.startswith(key):
                value = self._value(gives)
                row[name] = value = sometimes(value * 1.25 if sql_type == "DOUBLE" else value)
                if relation in WRITTEN:
                    row[f"{name} written"] = None if value is None else WRITTEN[relation].format(value)
        team = self._random.randrange(len(CODES))
        if key == "team":
            return row | {"code": CODES[number - 1]}
        row["team"] = sometimes(CODES[team])
        if key == "sale":
            row["seller"] = number % 4 + 1
            return row | {"buyer": sometimes(self._value("key")), "team row": sometimes(team + 1)}
        names = {
            "first": self._random.choice(["Ann", "ann", "Bo"]),
            "last": sometimes(self._random.choice("XY")),
        }
        return row | names | {"id": number + 4, "boss": sometimes(self._value("key"))}

    def execute(self, sql):
        return self.database.execute(sql).fetchall()

    def run(self, query, offset=0, limit=None):
        return run_query(self.execute, query, self.catalog, self.things, offset, limit)

    def query(self, seed):
        """A random query that `resolve` accepts. Between them, the first 300 use every node."""
        return _Generator(seed).query(2)[0]


def _steps():
    """Each step, with the sorts that it leads from and to, and whether it leads to several."""
    ends = [(key, gives, False, False) for key, (_, _, gives) in VALUES.items()]
    ends += [(key, target, False, False) for key, (target, _) in REFERENCES.items()]
    ends += [(key, gives, False, True) for key, (_, gives) in KEYS.items()]
    ends += [(key, gives, is_many, False) for key, (_, gives, is_many) in PAIRS.items()]
    for key, gives, is_many, as_value in ends:
        owner = key.split(".")[0]
        yield step(key, False, as_value), owner, gives, is_many
        if gives in ("text", "key", *TABLES):
            yield step(key, True, as_value), gives, owner, key not in ("team.code", "person.id")


STEPS = list(_steps())
SORTS = ["text", "text", "number", "number", "key", "year", "date", "timestamp", "time", "boolean", *TABLES]
ORDERED = ["text", "number", "number", "key", "year", "date", "timestamp", "time"]
MOMENTS = [
    "2024",
    "2024-01",
    "2024-03",
    "2024-01-01",
    "2024-02-29",
    "2023-12-31 09:30",
    "2024-01-31 23:59:15",
]
UNITS = list(n.TimeUnit)


class _Generator:
    """`at` is the sort of the rows, or a list of the sorts of a source query's columns."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def maybe(self, chance):
        return self.random.random() < chance

    def path(self, at, gives=None, many=True):
        """A path and the sort at its end. It is None if none was found to that sort."""
        for _ in range(60):
            path, end = (), at
            for _ in range(self.pick([0, 1, 1, 1, 1, 2, 2, 3])):
                if path and end not in TABLES and self.maybe(0.7):
                    break  # Most joins on values find nothing.
                if options := [each for each in STEPS if each[1] == end and (many or not each[3])]:
                    chosen, _, end, _ = self.pick(options)
                    path += (chosen,)
            if gives in (None, end):
                return path, end
        return None, None

    def column(self, at, gives=None):
        if isinstance(at, list):
            places = [place for place, sort in enumerate(at) if gives in (None, sort)]
            return (n.Output(place := self.pick(places)), at[place]) if places else (None, None)
        path, end = self.path(at, gives, self.maybe(0.6))
        return (None, None) if path is None else (n.Column(path), end)

    def value(self, at, depth, gives=None):
        """A value that depends on the row, and its sort."""
        if (
            depth
            and gives in (None, "number")
            and self.maybe(0.3)
            and (computed := self.number(at, depth - 1))
        ):
            return computed, "number"
        value, sort = self.column(at, gives)
        if gives is None and sort in ("date", "timestamp") and self.maybe(0.6):
            return n.Period(self.pick(UNITS[:5] + UNITS[6:] * (sort == "timestamp")), value), "period"
        return value, sort

    def number(self, at, depth):
        number, sort = self.value(at, depth, "number")[0], self.pick(["date", "timestamp"])
        dated, other = self.column(at, sort)[0], self.column(at, "date")[0] or n.Moment("2024-02-29")
        match self.random.randrange(8):
            case 0 | 1 if number:
                return n.Arithmetic(self.pick(list(n.Operation)), number, self.operand(at, depth, "number"))
            case 2 if number:
                return n.Convert(number, *self.pick([("hour", "minute"), ("degC", "degF")]))
            case 3 if dated:
                return n.DatePart(self.pick(UNITS if sort == "timestamp" else UNITS[:6]), dated)
            case 4 if dated:
                end = self.pick([other, n.Moment("2024-03-31 09:30:15")])
                return n.Elapsed(self.pick(UNITS[:5] + UNITS[6:]), dated, end)
            case 5 if isinstance(at, str):
                key = self.pick(["doubled", "sales"])
                path = self.path(at, DEFINITIONS[key][0])[0]
                return None if path is None else n.Defined(n.Term(key), path)
            case _ if isinstance(at, str):
                path, end = self.path(at)
                where = self.condition(end, depth) if self.maybe(0.3) else None
                return n.Over(path, self.figure(end, depth, "number")[0], where) if path else None

    def literal(self, sort):
        if sort in TABLES:
            return n.Things(
                tuple(n.Term(f"{sort}/{k}") for k in self.random.sample(range(1, 5), self.pick([1, 3])))
            )
        options = {
            "text": [*map(n.Text, TEXTS + CODES[:2]), n.Number(7)],
            "key": [n.Text("7"), n.Text("10"), n.Number(9), n.Text("07")],
            "number": [n.Number(0), n.Number(2), n.Number(2.5), n.Number(-1)],
            "boolean": [n.Boolean(True), n.Boolean(False)],
            "time": [n.Moment("09:30"), n.Moment("23:59:15")],
            "timestamp": [*map(n.Moment, MOMENTS), n.Moment("09:30")],
        }
        return self.pick(options.get(sort) or [*map(n.Moment, MOMENTS)])

    def operand(self, at, depth, sort):
        if depth and sort == "number" and self.maybe(0.2):
            source = self.pick(list(TABLES))
            return n.Select(n.Members(n.Term(source)), (self.figure(source, 0, sort)[0],))
        value = self.value(at, depth, sort)[0] if self.maybe(0.3) else None
        return value or (n.Number(2) if sort == "number" and self.maybe(0.5) else self.literal(sort))

    def condition(self, at, depth):
        value, sort = self.value(at, depth)
        match self.random.randrange(14 if depth else 7):
            case 0:
                return n.Missing(value)
            case 1 if sort in ("text", "key", *TABLES):
                return n.Matches(
                    self.pick(list(n.Matching)), value, self.pick([*"Oo%_\\'1\0", "A_B", "ÜRICH"])
                )
            case 2 | 3 | 4 if sort in ORDERED or sort == "period":
                sides = [value, self.operand(at, depth, sort)]
                return n.Compare(self.pick(list(n.Comparator)), *self.random.sample(sides, 2))
            case 5 if sort in ORDERED:
                return n.Between(value, self.operand(at, depth, sort), self.operand(at, depth, sort))
            case 7 | 8:
                parts = (self.condition(at, depth - 1) for _ in range(self.pick([1, 2, 2, 3])))
                return self.pick([n.And, n.Or])(tuple(parts))
            case 9 | 10:
                return n.Not(self.condition(at, depth - self.pick([0, 1])))
            case 11 | 12 if isinstance(at, str):
                if self.maybe(0.2) and (path := self.path(at, "person")[0]) is not None:
                    return n.Defined(n.Term("good"), path)
                path, end = self.path(at)
                where = self.condition(end, depth - 1)
                return self.pick([n.Has(path), n.Has(path, where), n.Only(path, where)])
            case 13 if sort != "period":
                return n.In(value, (self.listing(sort, depth - 1),))
        return n.In(value, tuple(self.literal(sort) for _ in range(self.pick([1, 2, 3]))))

    def figure(self, at, depth, gives=None, is_grouped=False):
        aggregate = self.pick(list(n.Aggregate))
        where = self.condition(at, min(depth, 1)) if self.maybe(0.2) else None
        is_count = aggregate in (n.Aggregate.COUNT, n.Aggregate.DISTINCT_COUNT)
        is_extreme = aggregate in (n.Aggregate.LEAST, n.Aggregate.GREATEST)
        value, sort = self.value(
            at, depth, None if is_count else gives or self.pick(ORDERED) if is_extreme else "number"
        )
        figure = n.Figure(aggregate, value, where) if value else n.Figure(n.Aggregate.COUNT, where=where)
        if at == "sale" and self.maybe(0.1):
            return n.Defined(n.Term("revenue")), "number"
        if (is_count or aggregate is n.Aggregate.SUM) and self.maybe(0.3):
            return n.Share(
                figure, None if is_grouped and self.maybe(0.5) else self.condition(at, 0)
            ), "number"
        if value and is_extreme:
            return figure, sort
        if self.maybe(0.1):
            return n.Arithmetic(
                self.pick(list(n.Operation)), figure, self.figure(at, 0, "number")[0]
            ), "number"
        return figure, "number"

    def source(self, depth):
        sort = self.pick(list(TABLES))
        match self.random.randrange(12 if depth else 8):
            case 0:
                return self.literal(sort), sort
            case 1:
                return n.Members(n.Term("adult")), "person"
            case 2 if self.maybe(0.5):
                return n.Stored(n.Term(self.pick(["person.city", "person.tags"])), tuple(TEXTS[2:7])), "text"
            case 8 | 9:
                path, end = self.path(sort)
                return n.Follow(self.listing(sort, depth - 1), path), end
            case 10 | 11:
                query, sorts = self.query(depth - 1)
                return query, sorts[0] if len(sorts) == 1 else sorts
        return n.Members(n.Term(sort)), sort

    def listing(self, sort, depth):
        """A query of one column of this sort."""
        while True:
            source, at = self.source(depth)
            if value := self.value(at, depth, sort)[0]:
                where = self.condition(at, depth) if self.maybe(0.6) else None
                top = {"order": (n.Order(self.value(at, 0)[0]),), "places": 3} if self.maybe(0.2) else {}
                return n.Select(source, (value,), where, **top)

    def query(self, depth):
        if depth and self.maybe(0.1):
            sort = self.pick(SORTS)
            sides = self.listing(sort, depth - 1), self.listing(sort, depth - 1)
            return n.Combine(self.pick(list(n.Combination)), *sides), [sort]
        if depth and self.maybe(0.04):
            return n.Exists(self.query(depth - 1)[0]), ["boolean"]
        source, at = self.source(depth)
        options = {"where": self.condition(at, depth) if self.maybe(0.55) else None}
        values = [self.value(at, depth) for _ in range(self.pick([1, 1, 2, 3]))]
        if self.maybe(0.5):
            keys = values[: self.pick([0, 1, 1, 2])]
            options["groups"] = tuple(value for value, _ in keys)
            values = keys + [
                self.figure(at, depth - bool(depth), None, bool(keys)) for _ in range(self.pick([1, 2]))
            ]
            if keys and keys[0][1] in TABLES and isinstance(keys[0][0], n.Column):
                path, end = self.path(keys[0][1], many=False)
                values.append((n.Column(keys[0][0].path + path), end))
            if keys and self.maybe(0.3):
                options["having"] = n.Compare(
                    n.Comparator.AT_LEAST, self.figure(at, 0, "number")[0], n.Number(2)
                )
        columns = self.random.sample(values, self.random.randint(1, len(values)))
        options["distinct"], options["with_empty"] = self.maybe(0.2), self.maybe(0.25)
        if options.get("groups") != () and self.maybe(0.45):
            sortable = [
                each for each in values if not options["distinct"] or each in columns or each[1] in ORDERED
            ]
            options["order"] = tuple(
                n.Order(self.pick(sortable)[0], self.maybe(0.5)) for _ in range(self.pick([1, 2]))
            )
            options["places"], options["rank"] = self.pick([0, 0, 1, 3]), self.pick([1, 1, 1, 2])
        return n.Select(source, tuple(value for value, _ in columns), **options), [
            sort for _, sort in columns
        ]


@pytest.fixture(scope="session")
def worlds():
    """The same catalog with different rows."""
    return [World(seed) for seed in range(3)]


@pytest.fixture(scope="session")
def world(worlds):
    """It has `catalog`, `things`, `execute(sql)`, `run(query)` and `query(seed)`."""
    return worlds[0]
