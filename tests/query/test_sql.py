"""What the random queries do not show: spellings, currencies, zones, counts, and the SQL that people read."""

import duckdb
import pytest

from askmesh.backends.sql import readable_sql, run_query
from askmesh.catalog.schema import Catalog, Class, Relation, StoredValue, Table, ValueKind
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.nodes import Aggregate, Comparator, Compare, Figure, Number, Order, Select, Term, Text

ROWS = """
    CREATE TABLE bills AS FROM (VALUES
        (1, 'a', 'Oslo', 10.0, '10.00 €', 'EUR', 0.1, '2024-01-01 09:00', '2024-01-01 14:00', 1),
        (2, 'b', 'OSLO', 30.0, '30 €', 'EUR', 0.2, '2024-01-01 12:00', '2024-01-01 11:00', 1),
        (3, 'c', 'Rome', 20.0, '$20', 'USD', 0.2, '2024-04-02 00:00', '2024-04-02 00:00', 2),
        (4, 'd', 'Bern', NULL, 'waived', 'CHF', NULL, NULL, NULL, 2)
    ) AS t(id, name, city, total, "total written", currency, weight, sent, "sent utc", payer);
    ALTER TABLE bills ALTER sent TYPE TIMESTAMP;
    ALTER TABLE bills ALTER "sent utc" TYPE TIMESTAMP;
    CREATE TABLE payers AS FROM (VALUES (1, 'Ann', 5), (2, 'Bo', 7), (3, 'Cy', 9)) AS t(id, name, age)
"""
RELATIONS = [
    Relation("city", "city", "bill", ValueKind.TEXT, StoredValue("city", "VARCHAR")),
    Relation("currency", "currency", "bill", ValueKind.TEXT, StoredValue("currency", "VARCHAR")),
    Relation("weight", "weight", "bill", ValueKind.NUMBER, StoredValue("weight", "DOUBLE")),
    Relation(
        "total",
        "total",
        "bill",
        ValueKind.NUMBER,
        StoredValue("total", "DOUBLE", "total written", "", "currency"),
    ),
    Relation("sent", "sent", "bill", ValueKind.DATE, StoredValue("sent", "TIMESTAMP", utc="sent utc")),
    Relation("payer", "payer", "bill", ValueKind.THING, target="payer", on=(("payer", "id"),), is_total=True),
    Relation("age", "age", "payer", ValueKind.NUMBER, StoredValue("age", "INTEGER")),
]
CATALOG = Catalog(
    {key: Class(key, key, Table(f"{key}s"), 4, "id", ("name",), key) for key in ("bill", "payer")},
    {relation.id: relation for relation in RELATIONS},
)


def column(*relations):
    return n.Column(tuple(n.Step(Term(each.lstrip("<")), each.startswith("<")) for each in relations))


def of_bills(*columns, **options):
    return Select(n.Members(Term("bill")), columns or (n.Column(),), **options)


def of_payers(*columns, **options):
    return Select(n.Members(Term("payer")), columns or (n.Column(),), **options)


CITY, CURRENCY, WEIGHT, TOTAL, SENT = map(column, ("city", "currency", "weight", "total", "sent"))
COUNT, SUM, BILLS = Figure(Aggregate.COUNT), Figure(Aggregate.SUM, TOTAL), column("<payer").path
IN_EUROS, OVER_15 = (
    Compare(Comparator.EQUAL, CURRENCY, Text("eur")),
    Compare(Comparator.ABOVE, TOTAL, Number(15)),
)


@pytest.fixture(scope="module")
def run():
    database = duckdb.connect(config={"threads": 1}).execute(ROWS)
    return lambda query, *page: run_query(
        lambda sql: database.execute(sql).fetchall(), query, CATALOG, {}, *page
    )


def cells(page):
    return [", ".join(row.cells) for row in page.rows]


def test_a_stored_value_is_shown_as_written_and_a_computed_one_plainly(run):
    assert cells(run(of_bills(TOTAL))) == ["10.00 €", "30 €", "$20", "waived"]
    assert cells(run(of_bills(Figure(Aggregate.LEAST, TOTAL), SUM, where=IN_EUROS))) == ["10.00 €, 40"]
    assert cells(run(of_bills(CITY, COUNT, groups=(CITY,)))) == ["Bern, 1", "OSLO, 2", "Rome, 1"]
    shown = of_bills(
        n.Period(n.TimeUnit.QUARTER, SENT),
        n.Period(n.TimeUnit.MONTH, SENT),
        n.DatePart(n.TimeUnit.WEEKDAY, SENT),
        n.Arithmetic(n.Operation.DIVIDED_BY, WEIGHT, Number(1e6)),
        n.Convert(column("payer", "age"), "mile", "km"),
    )
    assert cells(run(shown, 2, 2)) == ["2024-Q2, 2024-04, Tuesday, 0.0000002, 11.265408", ", , , , 11.265408"]
    assert cells(run(of_bills(n.Share(COUNT, IN_EUROS)))) == ["50"]
    assert cells(run(n.Exists(of_bills(where=n.Missing(CITY))))) == ["no"]


def test_the_first_places_keep_ties_and_say_what_they_were_ranked_by(run):
    page = run(of_bills(order=(Order(WEIGHT, descending=True),), places=1), 0, 1)
    assert ([row[:2] for row in page.rows], page.total) == ([(("b",), (("weight", "0.2"),))], 2)
    assert cells(run(of_bills(order=(Order(WEIGHT),), places=9))) == ["a", "b", "c"]
    assert run(of_bills(WEIGHT, order=(Order(WEIGHT),))).rows[0].beside == ()


def test_a_figure_says_how_many_rows_it_covers(run):
    mean, city = Figure(Aggregate.MEAN, WEIGHT), column("<payer", "city")
    assert run(of_bills(mean)).covered == run(of_bills(CITY, mean, groups=(CITY,)), 1, 1).covered == 3
    assert run(of_payers(city, COUNT, groups=(city,))).covered == 2
    assert run(of_bills(CITY, distinct=True)).covered is None


def test_a_row_counts_once_across_a_join_to_several(run):
    figures = Figure(Aggregate.SUM, column("age")), Figure(Aggregate.SUM, column("<payer", "weight"))
    assert cells(run(of_payers(*figures))) == ["12, 0.5"]
    assert cells(run(of_payers(*figures, with_empty=True))) == ["21, 0.5"]


def test_a_row_counts_once_though_equal_values_lead_to_it(run):
    query = Select(of_bills(CITY), (Figure(Aggregate.SUM, column("<city", "weight")),))
    assert cells(run(query)) == ["0.5"]


def test_times_with_zones_sort_by_utc_and_keep_their_own_clock(run):
    assert cells(run(of_bills(order=(Order(SENT),)))) == ["b", "a", "c", "d"]
    first = of_bills(Figure(Aggregate.LEAST, SENT))
    assert cells(run(first)) == ["2024-01-01 12:00"]
    assert cells(run(of_bills(n.Elapsed(n.TimeUnit.HOUR, first, SENT)), 0, 1)) == ["3"]
    assert cells(run(of_bills(where=Compare(Comparator.BELOW, SENT, n.Moment("10:00"))))) == ["a", "c"]


@pytest.mark.parametrize(
    "query",
    [
        of_bills(SUM),
        of_bills(Figure(Aggregate.GREATEST, TOTAL)),
        of_bills(where=OVER_15),
        of_bills(order=(Order(TOTAL),), places=1),
        of_bills(CURRENCY, groups=(CURRENCY,), order=(Order(SUM),)),
        of_bills(CURRENCY, n.Share(SUM), groups=(CURRENCY,)),
        of_bills(where=Compare(Comparator.ABOVE, TOTAL, of_bills(SUM, where=IN_EUROS))),
        of_bills(where=n.In(TOTAL, (of_bills(TOTAL, where=IN_EUROS),))),
        of_payers(where=n.Has(BILLS, OVER_15)),
        of_payers(order=(Order(n.Over(BILLS, SUM)),)),
        of_bills(n.Over(column("payer", "age", "<age", "<payer").path, SUM), order=(Order(TOTAL),)),
        Select(of_bills(SUM, groups=(CURRENCY,)), (Figure(Aggregate.MEAN, n.Output(0)),)),
        n.Combine(n.Combination.EITHER, of_bills(TOTAL, where=IN_EUROS), of_bills(TOTAL)),
    ],
)
def test_amounts_in_different_currencies_are_neither_added_nor_compared(query, run):
    with pytest.raises(BadInputError, match="in EUR and USD, so they cannot"):
        run(query)


def test_a_sum_across_currencies_is_refused_with_the_total_in_each(run):
    with pytest.raises(BadInputError, match=r"The totals are EUR 40, USD 20\.$"):
        run(of_bills(SUM))


def test_amounts_of_one_currency_are(run):
    assert cells(run(of_bills(CURRENCY, SUM, groups=(CURRENCY,)))) == ["CHF, ", "EUR, 40", "USD, 20"]
    assert cells(run(of_bills(where=n.And((OVER_15, IN_EUROS))))) == ["b"]
    assert cells(run(of_payers(n.Over(BILLS, SUM)))) == ["40", "20", ""]
    assert cells(run(of_bills(COUNT, where=Compare(Comparator.ABOVE, TOTAL, Number(0))))) == ["3"]


def test_a_query_stands_for_a_value_only_if_it_gives_one(run):
    def heavier_than(*cities):
        rival = of_bills(WEIGHT, where=n.In(CITY, tuple(map(Text, cities))))
        return of_bills(where=Compare(Comparator.BELOW, WEIGHT, rival))

    assert cells(run(heavier_than("Rome", "Bern"))) == ["a"]
    with pytest.raises(BadInputError, match="one value gives several"):
        run(heavier_than("Oslo"))
    assert cells(run(of_bills(n.Arithmetic(n.Operation.MINUS, of_bills(COUNT), of_payers(COUNT))))) == ["1"]


@pytest.mark.parametrize(
    ("query", "sql"),
    [
        (of_bills(WEIGHT, distinct=True), "SELECT DISTINCT b.weight FROM bills AS b"),
        (
            of_bills(COUNT, where=Compare(Comparator.ABOVE, column("payer", "age"), Number(5))),
            'SELECT COUNT(*) AS "number of bills" FROM bills AS b '
            "JOIN payers AS p ON b.payer = p.id WHERE p.age > 5",
        ),
        (
            of_payers(where=n.Not(n.Has(BILLS, n.Matches(n.Matching.STARTS, CITY, "O'")))),
            "SELECT p.name FROM payers AS p WHERE NOT EXISTS(SELECT 1 FROM bills AS b "
            "WHERE b.payer = p.id AND LOWER(b.city) LIKE 'o''%')",
        ),
    ],
)
def test_the_readable_sql_is_plain(query, sql):
    assert readable_sql(query, CATALOG, {}) == sql


def test_a_small_tree_whose_sql_would_be_huge_is_refused(run):
    value, query = WEIGHT, of_bills(WEIGHT)
    for _ in range(20):
        value = n.Arithmetic(n.Operation.DIVIDED_BY, WEIGHT, value)
        query = Select(query, (n.Share(Figure(Aggregate.SUM, n.Output(0))),), groups=(n.Output(0),))
    for each in (of_bills(value), query):
        with pytest.raises(BadInputError, match="too large once it is written as SQL"):
            run(each)


def test_any_keyword_can_name_a_table_and_a_column():
    database = duckdb.connect(config={"threads": 1})
    keywords = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'"
    for (word,) in database.execute(keywords).fetchall():
        catalog = Catalog({"c": Class("c", "c", Table(word), 1, word, (word,), "c")}, {})
        sql = readable_sql(Select(n.Members(Term("c"))), catalog, {})
        assert database.execute(f'WITH "{word}" AS (SELECT 7 AS "{word}") {sql}').fetchall() == [(7,)]
