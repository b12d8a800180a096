"""The three things that can be said of a node. A node that has registered none of them is an error.

`row` is the phrase for the rows that the node's paths start from.
"""

from functools import singledispatch
from typing import NoReturn

from askmesh.query.english.phrases import Clause, Phrase
from askmesh.query.nodes import Condition, Query, Source, Value
from askmesh.query.tree import Node


@singledispatch
def phrase_for(source: Source | Query) -> Phrase:
    """What a source or a query gives: "the countries whose continent is Europe"."""
    _unknown(source)


@singledispatch
def value_of(value: Value | Query, row: Phrase) -> Phrase:
    """What a value is called, without its owner: "area", "number of orders"."""
    _unknown(value)


@singledispatch
def clause_for(condition: Condition, row: Phrase, negated: bool = False) -> Clause:
    """What a condition says of the rows that pass: "whose area is over 500"."""
    _unknown(condition)


def _unknown(node: Node) -> NoReturn:
    raise NotImplementedError(f"There is no English for the node {type(node).__name__} in this place.")
