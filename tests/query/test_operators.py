"""An operator is a kind of node, or a member of one of the nodes' enums. None may lack any of its parts."""

import ast
import inspect
from dataclasses import fields
from enum import Enum

import pytest

from askmesh.backends.local import paths, trees
from askmesh.backends.sql import readable_sql
from askmesh.catalog.checking import resolve
from askmesh.query import nodes as n
from askmesh.query.english import in_english
from askmesh.query.wire import from_message, to_message
from askmesh_ranker.tables.grammar import clauses, comparisons, conditions, queries, values
from askmesh_ranker.tables.grammar.choices import Keyword

DECLARED = [kind for kind in vars(n).values() if isinstance(kind, type) and kind.__module__ == n.__name__]
ENUMS = [kind for kind in DECLARED if issubclass(kind, Enum)]
NODES = [kind for kind in DECLARED if kind not in ENUMS and fields(kind)]

# The ranker has no candidates with these, so only a tree given to `Run` can use them.
NOT_SEARCHED_YET = "TimeUnit.SECOND"

SALES = n.Members(n.Term("sale"))
AMOUNT, PLACED, CITY = (n.Column((n.Step(n.Term(f"sale.{key}")),)) for key in ("amount", "placed", "city"))
WITH_MEMBER = {
    n.Operation: lambda member: n.Select(SALES, (n.Arithmetic(member, AMOUNT, n.Number(3)),)),
    n.TimeUnit: lambda member: n.Select(SALES, (n.DatePart(member, PLACED),)),
    n.Aggregate: lambda member: n.Select(SALES, (n.Figure(member, AMOUNT),)),
    n.Comparator: lambda member: n.Select(SALES, where=n.Compare(member, AMOUNT, n.Number(3))),
    n.Matching: lambda member: n.Select(SALES, where=n.Matches(member, CITY, "o")),
    n.Combination: lambda member: n.Combine(member, n.Select(SALES), n.Select(SALES, where=n.Missing(CITY))),
}


def forms(query, world):
    """Its SQL and its English, once it has been checked, run, and sent as a message."""
    resolved = resolve(query, world.catalog, world.things)
    assert world.run(query).columns
    assert from_message(to_message(resolved)) == resolved
    return readable_sql(query, world.catalog, world.things), in_english(resolved)


@pytest.fixture(scope="module")
def examples(world):
    """For each kind of node, one of the random queries that the property tests use."""
    return {type(node): query for query in map(world.query, range(300)) for node in query.walk()}


@pytest.mark.parametrize("kind", NODES, ids=lambda kind: kind.__name__)
def test_a_node_has_its_check_sql_english_and_message(kind, examples, world):
    assert kind in examples, "Teach the generator in conftest.py to write it."
    assert all(forms(examples[kind], world))


@pytest.mark.parametrize("kind", ENUMS, ids=lambda kind: kind.__name__)
def test_each_member_has_a_check_a_message_and_its_own_sql_and_english(kind, world):
    statements, sentences = zip(*(forms(WITH_MEMBER[kind](member), world) for member in kind), strict=True)
    assert len({sql.partition(' AS "')[0] for sql in statements}) == len(kind)
    assert len(set(sentences)) == len(kind)


def test_an_operator_has_candidates_or_is_listed_as_lacking_them():
    operators = {kind.__name__ for kind in NODES}
    operators |= {f"{kind.__name__}.{member.name}" for kind in ENUMS for member in kind}
    modules = (trees, paths, clauses, comparisons, conditions, queries, values)
    code = [node for module in modules for node in ast.walk(ast.parse(inspect.getsource(module)))]
    built = {
        ast.unparse(node).removeprefix("n.") for node in code if isinstance(node, ast.Name | ast.Attribute)
    }
    # The grammar for tables finds a unit of time by its keyword, as in "month" or "minutes".
    built |= {f"TimeUnit.{unit.name}" for unit in n.TimeUnit if {unit.value, f"{unit.value}s"} & set(Keyword)}
    assert operators - built == set(NOT_SEARCHED_YET.split())
