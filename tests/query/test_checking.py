import random
from dataclasses import dataclass, replace

import pytest

from askmesh.backends.base import Heading
from askmesh.catalog.checking import check_definition, headings, resolve
from askmesh.catalog.schema import Definition
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.canonical import canonical
from askmesh.query.nodes import Aggregate, Comparator, Compare, Figure, Number, Select, Term, Text


def column(*relations):
    return n.Column(tuple(n.Step(Term(each.lstrip("<")), each.startswith("<")) for each in relations))


def of_sales(*columns, **options):
    return Select(n.Members(Term("sale")), columns or (n.Column(),), **options)


def nested(wrap, node, times):
    for _ in range(times):
        node = wrap(node)
    return node


@dataclass(frozen=True)
class Odd(n.Value):
    size: int = 0


CITY, AMOUNT, PLACED = column("sale.city"), column("sale.amount"), column("sale.placed")
COUNT, LACKS_CITY = Figure(Aggregate.COUNT), n.Missing(CITY)
REFUSED = {
    "no class 'sales'. The nearest is 'sale'": Select(n.Members(Term("sales"))),
    "no relation 'sale.amout'. The nearest is 'sale.amount'": of_sales(column("sale.amout")),
    "no definition 'profit'": of_sales(n.Defined(Term("profit"))),
    "no thing with the id 'sale/99'": Select(n.Things((Term("sale/99"),))),
    "all of one class": Select(n.Things((Term("sale/1"), Term("team/1")))),
    "leads from a row of team, not from a row of sale": of_sales(column("team.name")),
    "'sales' is of a row of person, not of a row of sale": of_sales(n.Defined(Term("sales"))),
    "sum needs numbers, but 'sale.city' is text": of_sales(Figure(Aggregate.SUM, CITY)),
    "figure cannot stand in a condition on rows": of_sales(where=Compare(Comparator.ABOVE, COUNT, Number(1))),
    "or in another figure": of_sales(Figure(Aggregate.MEAN, n.Arithmetic(n.Operation.PLUS, AMOUNT, COUNT))),
    "groups do not determine 'sale.amount'": of_sales(AMOUNT, COUNT, groups=(CITY,)),
    "groups do not determine 'sale.city'": of_sales(CITY, COUNT),
    "Select.where must be Condition, not Column": of_sales(where=CITY),
    "Select.columns must be a tuple": Select(n.Members(Term("sale")), [CITY]),
    "Figure.aggregate must be Aggregate": of_sales(Figure("mode", AMOUNT)),
    "Odd is not a node": of_sales(Odd()),
    "Value is not a node": of_sales(n.Value()),
    "'2023-02-29' is not a date": of_sales(n.Moment("2023-02-29")),
    "'March' is not a date": of_sales(n.Moment("March")),
    "Write a date as a Moment": of_sales(where=n.In(PLACED, (Text("2024"),))),
    "compares a number with the text 'ten'": of_sales(where=n.In(AMOUNT, (Text("ten"),))),
    "finite number": of_sales(Number(float("nan"))),
    "not valid Unicode": of_sales(Text("\ud800")),
    "months needs dates that exact": of_sales(
        n.DatePart(n.TimeUnit.MONTH, column("sale.team", "team.founded"))
    ),
    "'furlongish' is unknown": of_sales(n.Convert(AMOUNT, "furlongish", "metre")),
    "'9\\*\\*9\\*\\*9' is unknown": of_sales(n.Convert(AMOUNT, "9**9**9", "metre")),
    "kg cannot be converted into mile": of_sales(n.Convert(AMOUNT, "kg", "mile")),
    "dBm cannot be converted into watt": of_sales(n.Convert(AMOUNT, "dBm", "watt")),
    "needs an order": of_sales(places=3),
    "places must be from 0": of_sales(places=-1),
    "Output 1 needs a query": Select(of_sales(), (n.Output(1),)),
    "one column, not 2": of_sales(where=n.In(CITY, (of_sales(CITY, CITY),))),
    "of 1 and of 2 columns": n.Combine(n.Combination.BOTH, of_sales(), of_sales(CITY, CITY)),
    "share is of a count or a sum": of_sales(n.Share(Figure(Aggregate.MEAN, AMOUNT), LACKS_CITY)),
    "too deep": of_sales(where=nested(n.Not, LACKS_CITY, 5_000)),
    "too large": of_sales(where=nested(lambda each: n.And((each,) * 10), LACKS_CITY, 20)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_tree_is_refused_with_its_cause(cause, world):
    with pytest.raises(BadInputError, match=cause):
        resolve(REFUSED[cause], world.catalog, world.things)


def test_joins_that_multiply_a_large_table_are_refused_unless_they_start_from_few_rows(world):
    sizes = {"sale": 10_000_000, "person": 10_000}
    classes = {key: replace(each, size=sizes.get(key, 5)) for key, each in world.catalog.classes.items()}
    catalog = replace(world.catalog, classes=classes)
    siblings = column("sale.buyer", "<sale.buyer")
    with pytest.raises(BadInputError, match=r"too costly: following 'sale\.buyer'"):
        resolve(of_sales(siblings), catalog)
    of_one = of_sales(siblings, where=n.In(column("sale.buyer"), (n.Things((Term("person/1"),)),)))
    for query in (of_one, of_sales(n.Over(siblings.path, COUNT))):
        assert resolve(query, catalog) == query


def test_what_a_client_says_of_a_step_is_replaced(world):
    claimed = n.Step(Term("sale.buyer", "pet"), True, reaches="cat", kind="text", many=False)
    resolved = resolve(
        Select(n.Things((Term("person/1"),)), (n.Column((claimed,)),)), world.catalog, world.things
    )
    (step,) = resolved.columns[0].path
    assert (step.relation.name, step.reaches, step.kind, step.many) == ("buyer", "sale", "thing", True)
    assert resolved.source.things[0].name == world.things["person/1"].name


def test_headings(world):
    buyers = column("sale.buyer", "person.city")
    query = of_sales(CITY, buyers, COUNT, Figure(Aggregate.GREATEST, PLACED), groups=(CITY, buyers))
    assert headings(query, world.catalog) == (
        Heading("city", "text"),
        Heading("buyer city", "text"),
        Heading("number of sales", "number"),
        Heading("highest placed", "date"),
    )


def test_a_definition_is_checked(world):
    for definition in world.catalog.definitions.values():
        check_definition(definition, world.catalog)
    for cause, body in {
        "depends on itself": n.Defined(Term("x")),
        "is text": Figure(Aggregate.SUM, CITY),
    }.items():
        with pytest.raises(BadInputError, match=cause):
            check_definition(Definition("x", "x", "sale", body), world.catalog)


def test_a_tree_with_a_part_swapped_is_refused_or_runs(world):
    chooser, ran = random.Random(0), 0
    for seed in range(200):
        query, donors = world.query(seed), list(world.query(seed + 1).walk())
        old = chooser.choice(list(query.walk()))
        family = next(kind for kind in type(old).__mro__ if kind.__base__.__name__ == "Node")
        new = chooser.choice([each for each in donors if isinstance(each, family)] or donors)
        try:
            ran += bool(
                world.run(query.transform(lambda node, a=old, b=new: b if node == a else node)).columns
            )
        except BadInputError as error:
            assert "\n" not in str(error)
    assert 20 < ran < 180


ABOVE_TWO, IN_OSLO = (
    Compare(Comparator.ABOVE, AMOUNT, Number(2)),
    Compare(Comparator.EQUAL, CITY, Text("Oslo")),
)
IN_ROME = Compare(Comparator.EQUAL, Text("rome"), CITY)
BOUNDS = Compare(Comparator.AT_LEAST, Number(5), AMOUNT), Compare(Comparator.AT_LEAST, AMOUNT, Number(1.0))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (n.And((ABOVE_TWO, n.And((LACKS_CITY, ABOVE_TWO)))), n.And((LACKS_CITY, ABOVE_TWO))),
        (n.Not(n.Not(ABOVE_TWO)), Compare(Comparator.BELOW, Number(2), AMOUNT)),
        (n.Or((IN_ROME, IN_OSLO)), n.In(CITY, (Text("OSLO"), Text("Rome")))),
        (n.And((n.Not(IN_ROME), n.Not(IN_OSLO))), n.Not(n.In(CITY, (Text("Oslo"), Text("Rome"))))),
        (n.Not(n.And((ABOVE_TWO, LACKS_CITY))), n.Or((n.Not(LACKS_CITY), n.Not(ABOVE_TWO)))),
        (n.In(CITY, (Text("Oslo"),)), IN_OSLO),
        (n.And(BOUNDS), n.Between(AMOUNT, Number(1), Number(5))),
        (of_sales(CITY, groups=(CITY,)), of_sales(CITY, distinct=True)),
    ],
)
def test_queries_that_say_the_same_have_one_canonical_form(one, other):
    assert canonical(one) == canonical(other)


def test_a_negated_comparison_differs_from_its_opposite():
    assert canonical(n.Not(ABOVE_TWO)) != canonical(Compare(Comparator.AT_MOST, AMOUNT, Number(2)))
