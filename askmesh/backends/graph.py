"""A back end's data as a graph, which the linker, the ranker's search and teaching probe.

Nodes, types and steps are numbers within one version of the data. Step 2r follows relation r from subject
to object, and step 2r + 1 follows it back.
"""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from askmesh.backends.base import Backend
from askmesh.backends.elements import Kind, Node, NodeType, Relation
from askmesh.backends.evidence import Evidence
from askmesh.backends.ids import Ids
from askmesh.backends.local.moves import Measure, Path, Query, Result
from askmesh.backends.local.times import Numbers
from askmesh.backends.names import Names
from askmesh.backends.routes import Explorer
from askmesh.backends.survey import Survey
from askmesh.profiles import Profile
from askmesh.query import nodes as trees


class Graph(Protocol):
    """Threads may share it."""

    relations: Sequence[Relation]
    types: Sequence[NodeType]
    sources: Sequence[str]  # The imported files.
    profile: Profile
    node_count: int
    has_facts: bool
    names: Names
    explorer: Explorer
    survey: Survey
    evidence: Evidence

    @property
    def backend(self) -> Backend:
        """The same data, for checking and running trees."""

    # Nodes

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        """The nodes of those of these ids that exist."""

    def describe(self, nodes: Iterable[int]) -> dict[int, Node]: ...

    def answer_text(self, node: int, described: Node) -> str:
        """As the data has it: a row that we named "order 7001", for want of a name, is answered as 7001."""

    def kind(self, node: int) -> Kind: ...

    def type_of(self, node: int) -> int:
        """Its most telling type, or NO_TYPE."""

    def value(self, node: int) -> float:
        """A number itself, a flag as 0 or 1, or a date as `times` writes it. Else NaN."""

    def are_mediators(self, nodes: Ids) -> NDArray[np.bool_]: ...

    def degrees(self, nodes: Ids) -> Ids:
        """How many facts each node has."""

    # Types

    def members(self, node_type: int) -> Ids:
        """In order, and with the members of its subclasses."""

    def broader_types(self, node_type: int) -> list[int]:
        """The other types that all of this one's members have, narrowest first."""

    # Facts

    def steps(self, node: int) -> list[int]:
        """The steps that leave a node, in order."""

    def steps_of_each(self, nodes: Ids) -> tuple[Ids, Ids]:
        """The steps that leave all these nodes, and for each the place of its node in `nodes`."""

    def ends(self, node: int, step: int) -> Ids:
        """Where a step leads from a node."""

    def adjacent(self, nodes: Ids) -> Ids:
        """The nodes one step away, in order. Of a hub's, only some."""

    def sources_about(self, nodes: Ids) -> set[int]:
        """The imported files, by number, that state a fact about one of these nodes."""

    def sources_using(self, step: int) -> set[int]:
        """The imported files, by number, that state a fact with this step's relation."""

    # Queries

    def execute(self, query: Query, done: Result | None = None) -> Result:
        """Run a query exactly, going on from the result of a prefix of it if one is given."""

    def as_tree(self, query: Query) -> trees.Query:
        """The tree that gives the answers of these moves."""

    def measures(self, nodes: Ids, path: Path, measure: Measure) -> Numbers:
        """The values along a path from these nodes, or their count, sum or mean for each."""

    def mixed_currencies(self, query: Query, result: Result) -> dict[str, float]:
        """The total in each currency, if the query would add or compare several. Else empty."""
