"""What the ranker's search asks of a graph: where can one go from these nodes?"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from askmesh.backends.ids import Ids
from askmesh.backends.local.moves import Path

# Given the steps that could be taken, the places of those that are worth trying.
StepFilter = Callable[[Ids], Ids]


class End(NamedTuple):
    """What a step usually leads to."""

    type: int
    kind: int


class Route(NamedTuple):
    """A path that some of a set's nodes can take."""

    path: Path
    ends: tuple[End, ...]
    fan_out: float  # Ends for each start that has any.
    share: float  # Of the starts that have any.

    @property
    def kind(self) -> int:
        return self.ends[-1].kind

    def then(self, other: "Route") -> "Route":
        return Route(
            self.path + other.path,
            self.ends + other.ends,
            self.fan_out * other.fan_out,
            self.share * other.share,
        )


class Neighbourhood(Protocol):
    """The routes from a set of nodes, judged by a sample of them."""

    @property
    def steps(self) -> dict[int, Route]:
        """The routes of one step that pass the filter, by step."""

    @property
    def unfiltered_steps(self) -> Ids:
        """Every step that some node has, in order."""

    @property
    def hops(self) -> list[Route]:
        """What a user feels as one hop: a step, or two through a mediator."""

    @property
    def measurable(self) -> list[Route]:
        """Routes of up to two steps, along which something may be compared or counted."""

    @property
    def narrower_types(self) -> list[int]:
        """The commonest types that some of the nodes have, and some lack."""

    @property
    def periods(self) -> list[tuple[Route, Route]]:
        """Pairs of dates or years of which the first is, as a rule, no later than the second."""

    def routes_to_peers(self, node: int) -> list[Route]:
        """The shortest routes, of up to three steps, to things like `node`."""

    def routes_to(self, starts: Ids, ends: Ids) -> list[tuple[int, Route]]:
        """Each of `ends` with each single step that leads to it from one of `starts`, filtered or not.

        `starts` are the nodes of this neighbourhood, and `ends` are sorted.
        """


class Explorer(Protocol):
    """Neighbourhoods that do not depend on a question are cached."""

    def around(self, nodes: Ids, step_filter: StepFilter | None = None) -> Neighbourhood: ...

    def around_node(self, node: int) -> Neighbourhood:
        """If the profile explores by type, that of its peers, so that a fact it lacks can be asked for."""

    def around_type(self, node_type: int) -> Neighbourhood: ...

    def after(self, step: int) -> Neighbourhood:
        """That of everything that `step` leads to."""

    def warm(self) -> None:
        """Do now what would otherwise hold up a first question."""

    def can_compare(self, step: int, date: float) -> bool:
        """Whether the dates that `step` leads to have what this one gives: a day, a time of day, or both."""
