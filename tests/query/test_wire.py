"""Trees as messages, and back."""

import json
import random
from dataclasses import fields
from enum import StrEnum
from types import NoneType, UnionType
from typing import get_args, get_origin, get_type_hints

import pytest

from askmesh.catalog.checking import resolve
from askmesh.errors import BadInputError
from askmesh.messages import as_fields, from_json
from askmesh.query import nodes
from askmesh.query.english import in_english
from askmesh.query.nodes import Aggregate, Column, Figure, Members, Query, Select, Step, Term
from askmesh.query.tree import Node
from askmesh.query.wire import from_message, to_message
from askmesh.v1 import query_pb2

KINDS = [
    kind
    for kind in vars(nodes).values()
    if isinstance(kind, type) and issubclass(kind, Node) and fields(kind)
]
PLAIN = {
    str: ["orders.amount", 'O\'Neil "x"', "東京\n", "1998-03"],
    int: [1, 2, 2**31],
    float: [0.0, -2.5, 1e300],
    bool: [False, True],
}
SHIPS = {"members": {"of": "ships"}}


def made(hint, chance, depth=0):
    """Any value of a field's type, whether or not it makes sense. So a new node is tested unasked."""
    if hint in PLAIN or hint is NoneType:
        return chance.choice(PLAIN.get(hint, [None]))
    if isinstance(hint, UnionType):
        return made(chance.choice(get_args(hint)), chance, depth)
    if get_origin(hint) is tuple:
        return tuple(made(get_args(hint)[0], chance, depth) for _ in range(chance.randint(1, 2)))
    if issubclass(hint, StrEnum):
        return chance.choice(list(hint))
    kinds = [kind for kind in KINDS if issubclass(kind, hint)]
    if depth > 2:
        leaves = [Select(Members(Term("ships"))), Members(Term("ships")), Column(), nodes.Missing(Column())]
        if found := [leaf for leaf in leaves if isinstance(leaf, hint)]:
            return found[0]
    kind = chance.choice(kinds)
    return kind(**{name: made(each, chance, depth + 1) for name, each in get_type_hints(kind).items()})


def test_any_tree_comes_back_the_same_from_bytes_and_from_json():
    seen = set()
    for seed in range(100):
        query = made(Query, random.Random(seed))
        seen.update(map(type, query.walk()))
        message = to_message(query)
        for sent in (
            query_pb2.Node.FromString(message.SerializeToString()),
            from_json(query_pb2.Node, json.dumps(as_fields(message)).encode(), "It"),
        ):
            # Equality leaves out the names that are for people.
            assert repr(from_message(sent)) == repr(query)
    assert seen == set(KINDS)


def test_a_checked_query_comes_back_with_its_names(world):
    for seed in range(300):
        query = resolve(world.query(seed), world.catalog, world.things)
        again = from_message(to_message(query))
        assert again == query and in_english(again) == in_english(query)


def test_what_a_hand_written_tree_leaves_out_has_its_default():
    tons = {"column": {"path": [{"relation": "ships.tons", "asValue": True}]}}
    figures = [{"figure": {"aggregate": "count"}}, {"figure": {"aggregate": "distinct_count", "of": tons}}]
    written = {"select": {"source": {"select": {"source": SHIPS}}, "columns": figures}}
    assert from_message(from_json(query_pb2.Node, written, "It")) == Select(
        Select(Members(Term("ships"))),
        (
            Figure(Aggregate.COUNT),
            Figure(Aggregate.DISTINCT_COUNT, Column((Step(Term("ships.tons"), False, True),))),
        ),
    )


@pytest.mark.parametrize(
    ("select", "cause"),
    [
        ({"source": {}}, "query.select.source is empty. Give a source"),
        ({"source": {"members": {}}}, "query.select.source.members.of is empty. Give an id"),
        ({"where": {"number": 1}}, 'query.select.where is "number", which is a value. Give a condition'),
        ({"columns": [{"text": ""}, SHIPS]}, r'columns\[1\] is "members", which is a source. Give a value'),
        ({"where": {"not": {}}}, "query.select.where.not is empty"),
        ({"columns": [{"figure": {}}]}, "aggregate is empty. Give one of: count, distinct_count"),
        ({"columns": [{"figure": {"aggregate": 99}}]}, "aggregate is unknown"),
        ({"columns": [{"figure": {"aggregate": "total"}}]}, "total"),
        ({"colums": []}, 'no field named "colums"'),
        ({"where": json.loads('{"not":' * 50 + "{}" + "}" * 50)}, "nodes deep"),
        ({"where": json.loads('{"not":' * 400 + "{}" + "}" * 400)}, "too deep"),
    ],
)
def test_a_broken_tree_is_refused_with_its_place(select, cause):
    with pytest.raises(BadInputError, match=cause):
        from_message(from_json(query_pb2.Node, {"select": {"source": SHIPS} | select}, "It"))


def test_a_field_from_a_later_release_is_not_passed_over():
    message = query_pb2.Node(select={"source": SHIPS})
    field_99 = b"\x98\x06\x01"
    message.select.MergeFromString(field_99)
    with pytest.raises(BadInputError, match="does not know"):
        from_message(message)
