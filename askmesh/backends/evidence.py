"""What a reply asks of a graph: why are these the answers?"""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from askmesh.backends.local.moves import Query, Result
from askmesh.v1.common_pb2 import Coverage

IS_A = -1  # In place of a relation, where the object is a type.


class Statement(NamedTuple):
    subject: int
    relation: int
    object: int
    source: int

    @property
    def nodes(self) -> tuple[int, ...]:
        return (self.subject,) if self.relation == IS_A else (self.subject, self.object)


class Ranked(NamedTuple):
    node: int
    figure: str  # Empty if it is the answer itself.
    owner: str  # The type of what was ranked, if that is not the node itself.


class Evidence(Protocol):
    def chains(self, query: Query, result: Result, nodes: list[int]) -> list[list[Statement]]:
        """For each of these nodes of the result, the facts that lead to it and those that let it pass."""

    def deciding_facts(self, query: Query, result: Result, most: int) -> list[list[Statement]]:
        """The facts behind a computed answer. For "no" and "0", what the graph says instead."""

    def coverage(self, query: Query, result: Result, shown: list[list[Statement]]) -> Coverage | None:
        """How many things were counted, or values added up, and whether the facts shown leave some out."""

    def in_rank_order(self, query: Query, result: Result, most: int) -> list[Ranked]:
        """The first nodes of a query that ends by ranking, or by following steps from what it ranked."""

    def telling_apart(self, names: Mapping[int, str]) -> dict[int, tuple[str, str]]:
        """For each of these things that shares its name with another: a heading, and a value that differs."""
