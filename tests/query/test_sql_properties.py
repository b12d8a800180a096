"""Random queries give the same rows as a naive translation to SQLite that shares no code with ours."""

import re
import sqlite3
import statistics
from collections import Counter
from datetime import date, datetime, time, timedelta
from itertools import count, groupby

import pytest

from askmesh.backends.sql import readable_sql, run_query
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.canonical import canonical

SEEDS = range(300)
UNITS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second", "exact"]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
SIGNS = dict(
    zip([*n.Comparator, *n.Operation], ["=", "<>", "<", "<=", ">", ">=", *"+-*", "* 1.0 /"], strict=True)
)

# Here a number is itself. Any other value is a text that begins with its kind: `t` and lower-case text,
# `r` and a row's name and id, `b` and yes or no, or `d` (`c` for a clock), a unit's place and a moment.


def moment(start, unit, kind="d"):
    start = start.replace(**dict.fromkeys(["hour", "minute", "second"][max(0, unit - 4) :], 0))
    if unit < 3:
        start = start.replace(month=[1, (start.month - 1) // 3 * 3 + 1, start.month][unit], day=1)
    return f"{kind}{unit}{start - timedelta(start.weekday() * (unit == 3))}"


def start_of(value):
    return datetime.fromisoformat(value[2:])


def encoded(value, is_year=False):
    match value:
        case str():
            return "t" + value.lower().replace("\0", "\1")
        case bool():
            return "byes" if value else "bno"
        case datetime():
            return moment(value, 8)
        case date():
            return moment(datetime.combine(value, time()), 4)
        case time():
            return moment(datetime.combine(date(2000, 1, 1), value), 8, "c")
    return moment(datetime(value, 1, 1), 0) if is_year and value else value


def literal_moment(text):
    if text[2] == ":":
        return moment(datetime.fromisoformat(f"2000-01-01 {text}"), 6 + (len(text) > 5), "c")
    unit = {4: 0, 7: 2, 10: 4, 16: 6, 19: 7}[len(text)]
    return moment(datetime.fromisoformat(text + "2000-01-01"[len(text) :]), unit)


def text_of(value):
    if not isinstance(value, str):
        return f"{value:.9g}" if value else "0"
    if value[0] not in "cd":
        return value[1:].split("\2")[0]
    start, unit = start_of(value), int(value[1])
    if unit == 1:
        return f"{start.year}-q{start.month // 3 + 1}"
    return str(start)[11 * (value[0] == "c") : [4, 0, 7, 10, 10, *[19] * 4][unit]].removesuffix(":00")


def compare(a, b, against_literal):
    """-1, 0 or 1. `against_literal` is 1 for an equality with a number, and 2 for a key against a text."""
    if isinstance(a, str) != isinstance(b, str):
        text = (a if isinstance(a, str) else b)[1:]
        is_number = text.isdigit() and (not against_literal or text[0] != "0")
        if not is_number and not against_literal:
            return None
        a, b = (float(text_of(each)) if is_number else text_of(each) for each in (a, b))
    elif isinstance(a, str) and a[0] in "cd":
        unit, skipped = min(int(a[1]), int(b[1])), 13 if "c" in a[0] + b[0] else 2
        a, b = (moment(start_of(each), unit)[skipped:] for each in (a, b))
    return (a > b) - (a < b)


def elapsed(unit, a, b):
    exactness = min(int(a[1]), int(b[1]))
    a, b = (start_of(moment(start_of(each), 8 if exactness > 4 else 4)) for each in (a, b))
    if unit in UNITS[3:]:
        return (b - a) / timedelta(**{f"{unit}s": 1})
    early, late = sorted((a.date(), b.date()))
    months = (late.year - early.year) * 12 + late.month - early.month - (late.day < early.day)
    return months // {"year": 12, "quarter": 3, "month": 1}[unit] * (1 if a < b else -1)


def part(unit, value):
    start = start_of(value)
    parts = {
        "quarter": (start.month + 2) // 3,
        "week": start.isocalendar().week,
        "weekday": start.isoweekday(),
    }
    return parts.get(unit) or getattr(start, unit)


def sort_key(value):
    if not isinstance(value, str):
        return round(value, 9)
    return None if value.startswith("r\2") else value.split("\2")[0]


FUNCTIONS = {
    "compare": compare,
    "elapsed": elapsed,
    "part": part,
    "period": lambda unit, value: moment(start_of(value), UNITS.index(unit)),
    "sort_key": sort_key,
    "contains": lambda value, text: text[1:] in text_of(value),
    "starts": lambda value, text: text_of(value).startswith(text[1:]),
    "ends": lambda value, text: text_of(value).endswith(text[1:]),
}


class Median(list):
    step = list.append

    def finalize(self):
        return statistics.median(self) if self else None


class Deviation(Median):
    def finalize(self):
        return statistics.stdev(self) if len(self) > 1 else None


def quoted(value):
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else f"({value})"


class Naive:
    """All facts are in one table of edges. Each query becomes a table of `c0`, `c1`… and `place`."""

    def __init__(self, world):
        self.world, self.catalog, self.numbers = world, world.catalog, count()
        self.db = sqlite3.connect(":memory:")
        self.db.create_aggregate("median", 1, Median)
        self.db.create_aggregate("standard_deviation", 1, Deviation)
        for name, function in FUNCTIONS.items():
            self.db.create_function(name, -1, lambda *a, f=function: None if None in a else f(*a))
        self.db.execute("CREATE TABLE edge (step, a, b)")
        self.db.execute("CREATE INDEX by_start ON edge (step, a)")
        for key, relation in self.catalog.relations.items():
            for row in world.rows[relation.owner]:
                own = self.thing(f"{relation.owner}/{row['_row']}")
                for holder in (
                    [{"item": b} for a, b in world.pairs[key] if a == row["_row"]]
                    if relation.pairs
                    else [row]
                ):
                    for as_value, end in self.ends(relation, holder):
                        edges = [(f"{key} {as_value} False", own, end), (f"{key} {as_value} True", end, own)]
                        self.db.executemany(
                            "INSERT INTO edge VALUES (?, ?, ?)", edges[: 1 + (end is not None)]
                        )

    def ends(self, relation, row):
        if relation.value:
            yield bool(relation.target), encoded(row[relation.value.column], relation.kind == "date")
        if relation.target:
            found = [
                each
                for each in self.world.rows[relation.target]
                if all(row[a] == each[b] for a, b in relation.on)
            ]
            yield False, self.thing(f"{relation.target}/{found[0]['_row']}") if found else None

    def thing(self, key):
        return f"r{encoded(self.world.things[key].name)[1:]}\2{key}"

    def rows(self, query):
        return self.db.execute(f"SELECT * FROM {self.table(query)} ORDER BY place").fetchall()

    def stored(self, sql):
        name = f"t{next(self.numbers)}"
        self.db.execute(f"CREATE TABLE {name} AS {sql}")
        return name

    def table(self, node):
        match node:
            case n.Members(of):
                rows = self.world.rows[base := self.catalog.classes[of.id].base]
                kept = [row for row in rows if of.id != "adult" or (row["Age"] or 0) >= 3]
                return self.table(n.Things(tuple(n.Term(f"{base}/{row['_row']}") for row in kept)))
            case n.Things(things):
                listed = "".join(f" UNION SELECT {quoted(self.thing(each.id))}, 1" for each in things)
                return self.stored(f"SELECT NULL c0, 1 place WHERE 0 {listed}")
            case n.Stored(relation, texts):
                listed = ", ".join(quoted(encoded(text)) for text in texts)
                held = f"step = '{relation.id} False False' AND b IN ({listed})"
                return self.stored(f"SELECT DISTINCT b c0, 1 place FROM edge WHERE {held}")
            case n.Follow(start, path):
                reached = self.table(n.Select(start, (n.Column(path),)))
                return self.stored(f"SELECT DISTINCT c0, 1 place FROM {reached} WHERE c0 NOTNULL")
            case n.Combine(combination, left, right):
                left, right = self.table(left), self.table(right)
                word = {"both": "INTERSECT", "either": "UNION", "except": "EXCEPT"}[combination]
                return self.stored(f"SELECT c0, 1 place FROM {left} {word} SELECT c0, 1 FROM {right}")
            case n.Exists(query):
                return self.stored(
                    f"SELECT iif(count(*), 'byes', 'bno') c0, 1 place FROM {self.table(query)}"
                )
        return self.select(node)

    def select(self, select):
        source = self.table(select.source)
        used = [*select.columns, *select.groups, select.having, *(order.value for order in select.order)]

        def rows(used=used):
            alias = f"s{next(self.numbers)}"
            found = Rows(self, f"{alias}.c0", f"{alias}.rowid", f"{source} {alias}", alias)
            return found.widened(used, "LEFT" if select.with_empty else "").where(select.where)

        outer = rows()
        is_grouped = select.groups or any(
            isinstance(each, n.Figure) for v in used for each, _ in self.parts(v)
        )
        outer.group = (rows, select.groups)
        columns = [f"{outer.value(value)} c{k}" for k, value in enumerate(select.columns)]
        keys = [f"sort_key({outer.value(order.value)}) k{k}" for k, order in enumerate(select.order)]
        keys = keys or [f"{outer.alias}.place k0" if not is_grouped and not select.distinct else "1 k0"]
        sql = f"SELECT {', '.join(columns + keys)}"
        if select.groups:
            having = outer.condition(select.having) if select.having else 1
            sql += f" {outer.sql} AND {having} GROUP BY {', '.join(map(outer.value, select.groups))}"
        table = self.stored(sql if is_grouped else f"{sql} {outer.sql}")
        names = ", ".join(f"c{k}" for k in range(len(columns)))
        ways = [order.descending for order in select.order] or [False]
        if select.distinct:
            best = ", ".join(f"{'max' if way else 'min'}(k{k}) k{k}" for k, way in enumerate(ways))
            table = self.stored(f"SELECT {names}, {best} FROM {table} GROUP BY {names}")
        order = ", ".join(f"k{k} ISNULL, k{k} {'DESC' * way}" for k, way in enumerate(ways))
        ties = f"count(*) OVER (PARTITION BY {', '.join(f'k{k}' for k in range(len(ways)))})"
        ranked = f"SELECT *, rank() OVER (ORDER BY {order}) place, {ties} ties FROM {table}"
        end = select.rank + (select.places or 10**6)
        kept = f"k0 NOTNULL AND place + ties > {select.rank} AND place < {end}"
        return self.stored(
            f"SELECT {names}, place FROM ({ranked}) WHERE {kept if select.places or select.rank > 1 else 1}"
        )

    def parts(self, node, path=()):
        """The nodes that speak of the same rows, each with the path that its own paths start from."""
        if isinstance(node, n.Defined):
            body = self.catalog.definitions[node.definition.id].body
            yield from self.parts(
                n.Has((), body) if isinstance(body, n.Condition) else body, path + node.path
            )
        elif node and not isinstance(node, n.Query):
            yield node, path + (node.path if isinstance(node, n.Column) else ())
            if not isinstance(node, n.Column | n.Has | n.Only | n.Over):
                for child in [node.of] if isinstance(node, n.Figure | n.Share) else node.children():
                    yield from self.parts(child, path)

    def is_many(self, step):
        relation = self.catalog.relations[step.relation.id]
        return relation.is_many_back if step.backward else relation.is_many


def edge_name(step):
    return f"'{step.relation.id} {step.as_value} {step.backward}'"


class Rows:
    def __init__(self, naive, root, identity="1", tables="(SELECT 1)", alias=None, joined=()):
        self.naive, self.root, self.identity, self.alias = naive, root, identity, alias
        self.tables, self.tests, self.joined, self.group = tables, "1", dict(joined), None

    @property
    def sql(self):
        return f"FROM {self.tables} WHERE {self.tests}"

    def at(self, path):
        if not path or path in self.joined:
            return f"{self.joined[path]}.b" if path else self.root
        alias = f"e{next(self.naive.numbers)}"
        test = f"{alias}.step = {edge_name(path[-1])} AND {alias}.a = {self.at(path[:-1])}"
        return f"(SELECT {alias}.b FROM edge {alias} WHERE {test})"

    def widened(self, nodes, side, prefix=()):
        for path in [path for node in nodes for _, path in self.naive.parts(node, prefix)]:
            for branch in (path[: k + 1] for k, step in enumerate(path) if self.naive.is_many(step)):
                if branch not in self.joined:
                    e = self.joined[branch] = f"e{next(self.naive.numbers)}"
                    on = f"{e}.step = {edge_name(branch[-1])} AND {e}.a = {self.at(branch[:-1])}"
                    self.tables += f" {side} JOIN edge {e} ON {on} {'' if side else f'AND {e}.b NOTNULL'}"
        return self

    def where(self, condition):
        self.tests += f" AND {self.passes(condition)}"
        return self

    def passes(self, condition, prefix=()):
        if not condition:
            return "1"
        inner = Rows(self.naive, self.root, alias=self.alias, joined=self.joined).widened(
            [condition], "LEFT", prefix
        )
        test = inner.condition(condition, prefix)
        return f"EXISTS (SELECT 1 {inner.sql} AND {test})" if inner.joined != self.joined else test

    def holder(self, path):
        """What tells apart the rows that hold the value at the end of a path."""
        branch = next((path[:k] for k in range(len(path), 0, -1) if path[:k] in self.joined), None)
        if not branch:
            return self.identity
        return f"{self.joined[branch]}.{'b' if self.is_thing(branch[-1]) else 'rowid'}"

    def is_thing(self, step):
        return step.backward or (self.naive.catalog.relations[step.relation.id].target and not step.as_value)

    def neighbours(self, start, path):
        way = Rows(self.naive, start).widened([n.Column(path)], "")
        is_own = path and self.is_thing(path[-1])
        identity = way.at(path) if is_own else way.holder(path) if path in way.joined else way.at(path[:-1])
        rows = Rows(self.naive, way.at(path), identity, way.tables)
        rows.tests = f"{way.at(path)} NOTNULL"
        return rows

    def figure(self, figure, prefix, where=None, whole=False):
        make, groups = self.group
        rows = make([figure]) if whole else make()
        same = "".join(f" AND {rows.value(key)} IS {self.value(key)}" for key in ([] if whole else groups))
        test = n.And(tuple(filter(None, (figure.where, where)))) if figure.where or where else None
        of_rows = (n.Column, n.Output, n.Over)
        holders = [
            rows.holder(path)
            for node, path in self.naive.parts(figure.of, prefix)
            if isinstance(node, of_rows)
        ]
        value = 1 if (figure.aggregate, figure.of) == ("count", n.Column()) else rows.value(figure.of, prefix)
        once = f"SELECT DISTINCT {value} v, {', '.join(holders)} {rows.sql}"
        once += f" AND {rows.passes(test, prefix)} {same}"
        names = {"distinct_count": "count(DISTINCT ", "mean": "avg(", "least": "min(", "greatest": "max("}
        return (
            f"(SELECT {names.get(figure.aggregate, figure.aggregate + '(')}v) FROM ({once}) WHERE v NOTNULL)"
        )

    def value(self, node, prefix=()):
        def of(child):
            return self.value(child, prefix)

        match node:
            case n.Column(path):
                return self.at(prefix + path)
            case n.Output(place):
                return f"{self.alias}.c{place}"
            case n.Text(held) | n.Number(held) | n.Boolean(held):
                return quoted(encoded(held))
            case n.Moment(text):
                return quoted(literal_moment(text))
            case n.Arithmetic(operation, left, right):
                return f"({of(left)} {SIGNS[operation]} {of(right)})"
            case n.Elapsed(unit, start, end):
                return f"elapsed('{unit}', {of(start)}, {of(end)})"
            case n.DatePart(unit, value) | n.Period(unit, value):
                return f"{'period' if isinstance(node, n.Period) else 'part'}('{unit}', {of(value)})"
            case n.Convert(value, unit):
                return f"({of(value)} * {'60' if unit == 'hour' else '1.8 + 32'})"
            case n.Defined(term, path):
                return self.value(self.naive.catalog.definitions[term.id].body, prefix + path)
            case n.Figure():
                return self.figure(node, prefix)
            case n.Share(figure, where):
                whole = self.figure(figure, prefix, whole=not where)
                return f"(100.0 * coalesce({self.figure(figure, prefix, where)}, 0) / {whole})"
            case n.Over(path, figure, where):
                one = Rows(self.naive, None)
                one.group = (
                    lambda: self.neighbours(self.at(prefix), path).widened([figure], "LEFT").where(where),
                    (),
                )
                return one.value(figure)
        return f"(SELECT c0 FROM {self.naive.table(node)})"

    def compare(self, comparator, left, right, prefix):
        if isinstance(right, n.Query | n.Things) and comparator == "equal":
            test = f"compare({self.value(left, prefix)}, options.c0, 0) = 0"
            return f"EXISTS (SELECT 1 FROM {self.naive.table(right)} options WHERE {test})"
        kinds = {type(left), type(right)}
        as_text = n.Text in kinds or (n.Number in kinds and comparator in ("equal", "unequal"))
        sides = f"{self.value(left, prefix)}, {self.value(right, prefix)}"
        return f"ifnull(compare({sides}, {as_text}) {SIGNS[comparator]} 0, 0)"

    def condition(self, node, prefix=()):
        match node:
            case n.And(parts) | n.Or(parts):
                return f"({f' {type(node).__name__} '.join(self.condition(each, prefix) for each in parts)})"
            case n.Not(inner):
                return f"(NOT {self.condition(inner, prefix)})"
            case n.Compare(comparator, left, right):
                return self.compare(comparator, left, right, prefix)
            case n.Between(value, low, high):
                above = self.compare("at_least", value, low, prefix)
                return f"({above} AND {self.compare('at_most', value, high, prefix)})"
            case n.In(value, options):
                return f"({' OR '.join(self.compare('equal', value, each, prefix) for each in options)})"
            case n.Matches(matching, value, text):
                return f"ifnull({matching}({self.value(value, prefix)}, {quoted(encoded(text))}), 0)"
            case n.Missing(value):
                return f"({self.value(value, prefix)} ISNULL)"
            case n.Defined(term, path):
                return self.condition(n.Has((), self.naive.catalog.definitions[term.id].body), prefix + path)
            case n.Has(path, where):
                return f"EXISTS (SELECT 1 {self.neighbours(self.at(prefix), path).where(where).sql})"
        rows = self.neighbours(self.at(prefix), node.path)
        return f"ifnull((SELECT min(passes) FROM (SELECT {rows.passes(node.where)} passes {rows.sql})), 0)"


def plain(cell):
    """A cell without the spelling that its source gave it."""
    cell = cell.lower().replace("\0", "\1")
    if cell in WEEKDAYS:
        return str(WEEKDAYS.index(cell) + 1)
    for read in (
        lambda: text_of(float(cell.lstrip("$"))),
        lambda: str(datetime.strptime(cell, "%d %b %Y").date()),
    ):
        try:
            return read()
        except ValueError:
            continue
    return cell


def plain_rows(page):
    return [tuple(map(plain, row.cells)) for row in page.rows]


def assert_same(found, expected):
    """Rows with the same place may come in any order."""
    assert len(found) == len(expected)
    for _, tied in groupby(expected, lambda row: row[-1]):
        cells = [tuple("" if value is None else plain(text_of(value)) for value in row[:-1]) for row in tied]
        assert Counter(found[: len(cells)]) == Counter(cells)
        found = found[len(cells) :]


@pytest.fixture(scope="module")
def cases(worlds):
    """Each random query, with its database and its rows."""
    naives = [Naive(world) for world in worlds]
    found = []
    for seed in SEEDS:
        naive, query = naives[seed % len(naives)], worlds[0].query(seed)
        try:
            found.append((naive.world, query, naive.rows(query)))
        except sqlite3.OperationalError as error:
            assert "parser stack overflow" in str(error)  # Older versions of SQLite nest only so deep.
    assert len(found) > len(SEEDS) * 0.98
    return found


def test_random_queries_give_the_right_rows(cases):
    for world, query, expected in cases:
        page = world.run(query)
        assert_same(plain_rows(page), expected)
        assert page.total == len(expected)
    assert sum(bool(expected) for _, _, expected in cases) > len(cases) * 0.6


def test_the_readable_sql_gives_as_many_rows_and_only_the_asked_columns(cases):
    for world, query, expected in cases[::3]:
        rows = world.execute(readable_sql(query, world.catalog, world.things))
        gaps = Counter(tuple(value is None for value in row) for row in rows)
        named = Counter(
            tuple(value is None or str(value)[:2] == "r\2" for value in row[:-1]) for row in expected
        )
        assert gaps == named


def test_pages_join_up(cases):
    for world, query, _ in cases[::15]:
        whole = world.run(query)
        pages = [world.run(query, offset, limit) for offset, limit in ((0, 2), (2, 1), (3, None))]
        assert [row for page in pages for row in page.rows] == whole.rows
        assert {(page.total, page.covered) for page in pages} == {(whole.total, whole.covered)}


def test_the_canonical_form_keeps_the_rows_and_is_final(cases):
    for number, (world, query, expected) in enumerate(cases):
        simplest = canonical(query)
        assert canonical(simplest) == simplest
        if number % 2 and simplest != query:
            assert_same(plain_rows(world.run(simplest)), expected)


def test_the_sqlite_dialect_gives_the_same_rows_or_refuses(cases, worlds):
    databases = {}
    for world in worlds:
        database = databases[world] = sqlite3.connect(":memory:")
        database.create_function("lower", 1, lambda text: text and str(text).lower())
        for name, types, rows in world.tables():
            table = '"' + name.replace('"', '""') + '"'
            database.execute(f"""CREATE TABLE {table} ("{'", "'.join(types)}")""")
            stored = [[str(v) if isinstance(v, date | time) else v for v in row] for row in rows]
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(types))})", stored)
    refused = 0
    for world, query, expected in cases[::2]:
        try:
            execute = databases[world].execute
            page = run_query(
                lambda sql, run=execute: run(sql).fetchall(),
                query,
                world.catalog,
                world.things,
                dialect="sqlite",
            )
        except BadInputError as error:
            refused += 1
            assert re.search("`(median|standard_deviation|nul)`, which sqlite does not have", str(error))
        else:
            assert_same(plain_rows(page), expected)
    assert refused < len(cases[::2]) / 3
