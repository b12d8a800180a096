"""A query: a start, then moves that each transform the set of nodes reached so far.

Nodes, types and steps are numbers within one snapshot. Step 2r follows relation r from subject
to object, and step 2r + 1 follows it back.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

from askmesh.backends.ids import Ids

Path = tuple[int, ...]


def reverse(path: Path) -> Path:
    return tuple(step ^ 1 for step in reversed(path))


class Measure(IntEnum):
    VALUE = 1
    COUNT = 2
    SUM = 3
    MEAN = 4


class Comparator(IntEnum):
    WITHIN = 1
    ABOVE = 2
    BELOW = 3
    AT_LEAST = 4
    AT_MOST = 5


@dataclass(frozen=True, slots=True)
class Start:
    """Begin at an entity or stored value; at two for "which is older, A or B"."""

    nodes: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Members:
    """Begin at every node of a type; later in a query, keep the nodes of that type."""

    type: int


@dataclass(frozen=True, slots=True)
class Follow:
    step: int


@dataclass(frozen=True, slots=True)
class Linked:
    """Keep the nodes from which `path` reaches one of `nodes`, or if none is given anything but a zero."""

    path: Path
    nodes: tuple[int, ...] = ()
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Compare:
    """Keep the nodes whose measure compares so with low..high, or with that of the `rival` node."""

    path: Path
    comparator: Comparator
    low: float = 0.0
    high: float = 0.0
    rival: int | None = None
    measure: Measure = Measure.VALUE
    negated: bool = False
    # Or with the node's own value along this step: "finished after its deadline".
    own: int | None = None


@dataclass(frozen=True, slots=True)
class Extreme:
    """Keep the nodes in `places` places from `rank` on, by their measure. Ties share a place."""

    path: Path
    highest: bool
    measure: Measure = Measure.VALUE
    rank: int = 1
    places: int = 1
    # Only what passes this, after the path's first step, is measured: "the most orders in 1998".
    where: Linked | Compare | None = None


@dataclass(frozen=True, slots=True)
class Total:
    """End with the count of the nodes, or the sum or mean of the numbers along `path`."""

    measure: Measure
    path: Path = ()


@dataclass(frozen=True, slots=True)
class Exists:
    """End with yes if any node is left, else no."""


Move = Start | Members | Follow | Linked | Compare | Extreme | Total | Exists
Query = tuple[Move, ...]


@dataclass(frozen=True)
class Result:
    """The nodes left after each move, and the computed answer if the query ends in one."""

    sets: tuple[Ids, ...] = ()
    computed: str | None = None

    @property
    def nodes(self) -> Ids:
        return self.sets[-1]

    @property
    def size(self) -> int:
        return len(self.nodes) if self.computed is None else 1


def scoped(query: Query) -> Query:
    """Move a constraint on what a neighbouring extreme counts or sums into that extreme."""
    for index, pair in enumerate(pairwise(query) if Extreme in map(type, query) else ()):
        for extreme, constraint in (pair, pair[::-1]):
            if (
                isinstance(extreme, Extreme)
                and extreme.measure is not Measure.VALUE
                and isinstance(constraint, Linked | Compare)
                and len(constraint.path) > 1
                and constraint.path[0] == extreme.path[0]
            ):
                narrowed = replace(extreme, where=replace(constraint, path=constraint.path[1:]))
                return (*query[:index], narrowed, *query[index + 2 :])
    return query


def nodes_in(query: Query) -> list[int]:
    named: list[int] = []
    for move in query:
        if isinstance(move, Start | Linked):
            named += move.nodes
        elif isinstance(move, Compare) and move.rival is not None:
            named.append(move.rival)
        elif isinstance(move, Extreme) and move.where:
            named += nodes_in((move.where,))
    return named
