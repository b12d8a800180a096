"""A query: a start, then moves that each transform the set of nodes reached so far.

Nodes, types and steps are numbers within one snapshot. Step 2r follows relation r from subject
to object, and step 2r + 1 follows it back.
"""

from dataclasses import dataclass
from enum import IntEnum

Path = tuple[int, ...]


def reverse(path: Path) -> Path:
    return tuple(step ^ 1 for step in reversed(path))


# Both enums share their numbers with the protos.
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
    """Keep the nodes from which `path` reaches one of `nodes`, or anything if none is given."""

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


@dataclass(frozen=True, slots=True)
class Extreme:
    """Keep the nodes in `places` places from `rank` on, by their measure. Ties share a place."""

    path: Path
    highest: bool
    measure: Measure = Measure.VALUE
    rank: int = 1
    places: int = 1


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
