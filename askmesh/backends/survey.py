"""What the question generator asks of a graph: what are its steps and types usually like?"""

from typing import NamedTuple, Protocol

from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.ids import Ids
from askmesh.backends.local.moves import Path

# Above this many relations or types, searches of the whole schema cost more than they teach.
LARGE_SCHEMA = 400


class FarEnd(NamedTuple):
    """What a step usually leads to."""

    kind: Kind
    type: int
    many: bool  # Whether one node often has several.
    years: bool  # Whether they are numbers that could all be years.


class Survey(Protocol):
    """The counts are exact. The rest is judged by a few nodes."""

    @property
    def step_sizes(self) -> Ids:
        """How many nodes each step leaves from."""

    @property
    def type_sizes(self) -> Ids:
        """How many members each type has."""

    def holder(self, step: int, place: int) -> int:
        """One of the nodes that a step leaves from, by its place among them."""

    def some_holders(self, step: int) -> Ids:
        """A few of the nodes that a step leaves from."""

    def some_entities(self, count: int) -> Ids:
        """Entities from all over the graph, the same ones each time."""

    def far_end(self, step: int) -> FarEnd: ...

    def type_steps(self, node_type: int) -> list[int]:
        """The steps that leave the members of a type, commonest first."""

    def supertypes(self, node_type: int) -> list[int]:
        """This type and those that hold all its members, smallest first."""

    def common_type(self, nodes: Ids, guess: int, otherwise: int = NO_TYPE) -> int:
        """The smallest type that is or holds `guess`, and holds these nodes."""

    def is_obvious(self, start: int, path: Path) -> bool:
        """Whether no other way as short leads from `start` to things like those at the path's end."""
