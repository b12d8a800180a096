"""What every back end offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from askmesh.backends.values import Values
from askmesh.catalog.schema import Catalog, ValueKind
from askmesh.query.nodes import Query


class Thing(NamedTuple):
    """A row or a node, found by the id that queries and replies know it by."""

    name: str
    of: str  # Its base class.
    identity: int | str  # Its value in that class's identity column.


class Heading(NamedTuple):
    name: str
    kind: ValueKind


class Row(NamedTuple):
    cells: tuple[str, ...]  # As the source wrote them, or unrounded if computed. Empty if missing.
    beside: tuple[tuple[str, str], ...] = ()  # The name and value of what it was sorted by, if not asked for.


@dataclass(frozen=True)
class Page:
    """Some of a query's rows, in its order."""

    columns: tuple[Heading, ...]
    rows: list[Row]
    total: int  # The rows on all pages.
    covered: int | None = None  # For figures: how many of the source's rows they were computed from.


class Backend(Protocol):
    """Threads may share it. A query that cannot be run raises BadInputError, which says why."""

    @property
    def catalog(self) -> Catalog: ...

    @property
    def values(self) -> Values: ...

    def things(self, ids: Sequence[str]) -> dict[str, Thing]:
        """Those of these ids that exist."""

    def resolve(self, query: Query) -> Query:
        """The query checked against the catalog, with the names that its English needs."""

    def sql(self, query: Query) -> str:
        """The query for people to check and reuse."""

    def sources(self, query: Query) -> list[str]:
        """The files or databases that a resolved query reads."""

    def run(self, query: Query, offset: int = 0, limit: int | None = None) -> Page:
        """It stops at the deadline of the call in progress, if there is one."""
