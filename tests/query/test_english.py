from dataclasses import dataclass, fields, replace
from enum import Enum

import pytest

from askmesh.catalog.checking import resolve
from askmesh.query import nodes as n
from askmesh.query.english import in_english
from askmesh.query.nodes import Aggregate, Column, Comparator, Compare, Figure, Has, Order, Select, Term
from askmesh.query.tree import Node


def to(label, reaches="", many=False, kind="thing"):
    return n.Step(Term(label, label), reaches=reaches, kind=kind, many=many)


def back(label, reaches):
    return n.Step(Term(label, label), backward=True, reaches=reaches, kind="thing", many=True)


def column(label, kind="number", *before):
    return Column((*before, to(label, kind=kind)))


def every(noun):
    return n.Members(Term(noun, noun))


def things(*names):
    return n.Things(tuple(Term(name, name) for name in names))


def best(source, value, places=1, **rest):
    return Select(source, order=(Order(value, descending=True),), places=places, **rest)


ONA, ORDERS, CUSTOMERS, PEOPLE = things("Ona Quill"), every("order"), every("customer"), every("person")
CUSTOMER, ITS_ORDERS = Column((to("customer", "customer"),)), (back("customer", "order"),)
FREIGHT, AREA, PLACED = column("freight"), column("area km2"), column("placed on", "date")
DUE, SENT = column("due date", "date"), column("ship date", "date")
COUNT, TOTAL = Figure(Aggregate.COUNT), Figure(Aggregate.SUM, FREIGHT)
IN_1998 = Compare(Comparator.EQUAL, PLACED, n.Moment("1998"))
HEAVY = Compare(Comparator.ABOVE, FREIGHT, n.Number(50))
SPANISH = Compare(Comparator.EQUAL, column("country", "text"), n.Text("Spain"))
PER_CUSTOMER = Select(ORDERS, (CUSTOMER, COUNT), groups=(CUSTOMER,))
MONTH = n.Period(n.TimeUnit.MONTH, DUE)

EXAMPLES = {
    "the five countries with the largest area": best(every("country"), AREA, 5),
    "the one with the largest area, among Spain and Peru": best(things("Spain", "Peru"), AREA),
    "the countries whose area is between 5 km2 and 20,000 km2": Select(
        every("country"), where=n.Between(AREA, n.Number(5), n.Number(20_000))
    ),
    "the customer with the second most orders, among those whose country is “Spain”": best(
        CUSTOMERS, n.Over(ITS_ORDERS, COUNT), rank=2, where=SPANISH
    ),
    "the orders whose freight is over 50, among the three orders with the latest due date": Select(
        n.Follow(best(ORDERS, DUE, 3)), where=HEAVY
    ),
    "the number of orders placed in 1998, for each customer": replace(PER_CUSTOMER, where=IN_1998),
    "the customers with more than five orders, counting only the orders placed in 1998": Select(
        ORDERS, (CUSTOMER,), IN_1998, (CUSTOMER,), Compare(Comparator.ABOVE, COUNT, n.Number(5))
    ),
    "the total freight of the orders, for each year and month of the due date": Select(
        ORDERS, (MONTH, TOTAL), groups=(MONTH,)
    ),
    "the average number of orders per customer": Select(PER_CUSTOMER, (Figure(Aggregate.MEAN, n.Output(1)),)),
    "the number of different customers of the rows of (the number of orders, for each customer)": Select(
        PER_CUSTOMER, (Figure(Aggregate.DISTINCT_COUNT, n.Output(0)),)
    ),
    "the customer with the highest total fee of its orders, counting only the orders placed in 1998": best(
        CUSTOMERS,
        Figure(Aggregate.SUM, column("fee", "number", *ITS_ORDERS)),
        where=replace(IN_1998, left=column("placed on", "date", *ITS_ORDERS)),
        groups=(Column(),),
    ),
    "the people whose age is more than the age of Ona Quill": Select(
        PEOPLE,
        where=Compare(
            Comparator.ABOVE, column("age"), Select(PEOPLE, (column("age"),), n.In(Column(), (ONA,)))
        ),
    ),
    "the orders whose freight is less than the freight of the order placed in 1998": Select(
        ORDERS, where=Compare(Comparator.BELOW, FREIGHT, Select(ORDERS, (FREIGHT,), IN_1998))
    ),
    "the combined total of the orders whose agent's name is “Ona”": Select(
        ORDERS,
        (Figure(Aggregate.SUM, column("total")),),
        Compare(Comparator.EQUAL, column("agent name", "text", to("agent", "agent")), n.Text("Ona")),
    ),
    "the name and area in km2 of each country, sorted by area (smallest first)": Select(
        every("country"), (column("name", "text"), column("area in km2")), order=(Order(AREA),)
    ),
    "the customers with no fax and with an order placed in 1998 and whose freight is over 50": Select(
        CUSTOMERS, where=n.And((Has(ITS_ORDERS, n.And((HEAVY, IN_1998))), n.Missing(column("fax", "text"))))
    ),
    "the customers with an order whose freight is over 50, and also with an order placed in 1998": Select(
        CUSTOMERS, where=n.And((Has(ITS_ORDERS, HEAVY), Has(ITS_ORDERS, IN_1998)))
    ),
    "the customers with only orders whose freight is over 50": Select(
        CUSTOMERS, where=n.Only(ITS_ORDERS, HEAVY)
    ),
    "the orders whose note does not start with “x” and either placed in 1998 or whose freight is over 50": (
        Select(
            ORDERS,
            where=n.And(
                (n.Or((HEAVY, IN_1998)), n.Not(n.Matches(n.Matching.STARTS, column("note", "text"), "x")))
            ),
        )
    ),
    "the orders whose freight is more than the total freight of all orders": Select(
        ORDERS, where=Compare(Comparator.ABOVE, FREIGHT, Select(ORDERS, (TOTAL,)))
    ),
    "the orders whose ship date is after their due date": Select(
        ORDERS, where=Compare(Comparator.ABOVE, SENT, DUE)
    ),
    "the orders whose due date's weekday is Saturday or Sunday": Select(
        ORDERS, where=n.In(n.DatePart(n.TimeUnit.WEEKDAY, DUE), (n.Number(6), n.Number(7)))
    ),
    "the orders that are not cancelled": Select(
        ORDERS, where=Compare(Comparator.EQUAL, column("cancelled", "boolean"), n.Boolean(False))
    ),
    "the percentage of orders whose freight is over 50, among the orders placed in 1998": Select(
        ORDERS, (n.Share(COUNT, HEAVY),), IN_1998
    ),
    "the total of (quantity times price) of all orders": Select(
        ORDERS, (Figure(Aggregate.SUM, n.Arithmetic(n.Operation.TIMES, column("quantity"), column("price"))),)
    ),
    "the number of days from due date to ship date, for each order": Select(
        ORDERS, (n.Elapsed(n.TimeUnit.DAY, DUE, SENT),)
    ),
    "the distance in metres (from miles), for each order": Select(
        ORDERS, (n.Convert(column("distance"), "mile", "metre"),)
    ),
    "the revenue of the orders that count as “late”": Select(
        ORDERS, (n.Defined(Term("revenue", "revenue")),), n.Defined(Term("late", "late"))
    ),
    "all customers, except for the customers whose country is “Spain”": n.Combine(
        n.Combination.EXCEPT, Select(CUSTOMERS), Select(CUSTOMERS, where=SPANISH)
    ),
    "whether the country of Ona Quill is “Spain”": n.Exists(Select(ONA, where=SPANISH)),
    "whether there is a customer whose country is “Spain”": n.Exists(Select(CUSTOMERS, where=SPANISH)),
    "the customers whose country is “Spain” or “Peru”": Select(
        n.Stored(Term("country", "country"), ("Spain", "Peru")), (Column((back("country", "customer"),)),)
    ),
    "the sites of the jobs whose worker is Ona Quill": Select(
        ONA, (Column((back("worker", "job"), to("site", "mill"))),)
    ),
    "the bands whose members include Ona Quill": Select(
        ONA, (Column((replace(back("member", "band"), many_back=True),)),)
    ),
    "the spouses of the marriages of Ona Quill": Select(
        ONA, (Column((to("spouse s", "marriage", many=True), to("spouse", "person"))),)
    ),
    "the languages spoken of Peru": Select(things("Peru"), (Column((to("languages spoken", many=True),)),)),
    "when Ona Quill was born": Select(ONA, (column("born", "date"),)),
}


@pytest.mark.parametrize("words", EXAMPLES)
def test_a_query_reads_as_plain_english(words):
    assert in_english(EXAMPLES[words]) == words


@pytest.mark.parametrize(
    ("label", "forward", "backward"),
    [
        ("mentor", "the mentor of Ona Quill", "the people whose mentor is Ona Quill"),
        ("has mentor", "the mentor of Ona Quill", "the people whose mentor is Ona Quill"),
        ("works for", "the person that Ona Quill works for", "the people that work for Ona Quill"),
        ("knows", "the person that Ona Quill knows", "the people that know Ona Quill"),
        ("taught", "the person that Ona Quill taught", "the people that taught Ona Quill"),
        ("hired by", "the person that hired Ona Quill", "the people hired by Ona Quill"),
        ("married to", "the person that Ona Quill is married to", "the people married to Ona Quill"),
        ("heir of", "the person that Ona Quill is heir of", "the people that are heir of Ona Quill"),
        ("near", "the person that Ona Quill is near", "the people near Ona Quill"),
    ],
)
def test_a_label_may_be_a_noun_a_verb_a_participle_or_a_preposition(label, forward, backward):
    steps = to(label, "person"), back(label, "person")
    assert [in_english(Select(ONA, (Column((step,)),))) for step in steps] == [forward, backward]


@pytest.mark.parametrize("label", ["mentor", "works for", "hired by", "taught", "heir of"])
def test_direction_and_negation_always_show(label):
    said = [
        in_english(query)
        for path in ((to(label, "person", many=True),), (back(label, "person"),))
        for has in (Has(path), Has(path, n.In(Column(), (ONA,))))
        for query in (Select(PEOPLE, where=has), Select(PEOPLE, where=n.Not(has)))
    ]
    assert len(set(said)) == len(said)


def test_tests_along_one_step_are_said_of_one_neighbour():
    tests = (
        Compare(Comparator.ABOVE, column("freight", "number", *ITS_ORDERS), n.Number(50)),
        Compare(Comparator.EQUAL, column("placed on", "date", *ITS_ORDERS), n.Moment("1998-03-04")),
    )
    assert in_english(Select(CUSTOMERS, where=n.And(tests))) == (
        "the customers with an order placed on 4 March 1998 and whose freight is over 50"
    )


def near_misses(node):
    """The tree with one choice, number or part changed or left out."""
    for field in fields(node):
        value = getattr(node, field.name)
        if isinstance(value, Enum):
            others = [other for other in type(value) if other is not value]
        elif isinstance(value, Node):
            others = [*near_misses(value), *([None] if field.default is None else [])]
        elif isinstance(value, tuple):
            others = [
                (*value[:place], other, *value[place + 1 :])
                for place, item in enumerate(value)
                for other in (near_misses(item) if isinstance(item, Node) else ())
            ]
        elif field.name in ("descending", "truth"):
            others = [not value]
        else:
            others = [value + 1] if field.name in ("number", "places") and value else []
        yield from (replace(node, **{field.name: other}) for other in others)


@pytest.mark.parametrize("words", EXAMPLES)
def test_a_near_miss_reads_differently(words):
    def is_the_same(query):
        # Rows all differ, so counting the different ones changes nothing.
        return any(
            node == Figure(Aggregate.DISTINCT_COUNT) for node in query.walk() if isinstance(node, Figure)
        )

    assert words not in [in_english(each) for each in near_misses(EXAMPLES[words]) if not is_the_same(each)]


def test_any_query_has_words(world):
    said = {}
    for seed in range(150):
        query = resolve(world.query(seed), world.catalog, world.things)
        assert said.setdefault(in_english(query), query) == query


def test_the_examples_hold_every_node():
    used = {type(node) for query in EXAMPLES.values() for node in query.walk()}
    declared = [kind for kind in vars(n).values() if isinstance(kind, type) and issubclass(kind, Node)]
    assert {kind for kind in declared if fields(kind)} == used


def test_an_unknown_node_is_an_error():
    @dataclass(frozen=True)
    class Odd(n.Value, n.Condition, n.Source):
        pass

    for query in (Select(Odd()), Select(ORDERS, (Odd(),)), Select(ORDERS, where=Odd())):
        with pytest.raises(NotImplementedError, match="Odd"):
            in_english(query)
