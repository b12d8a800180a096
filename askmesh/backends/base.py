"""What every back end offers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from askmesh.backends.values import Values
from askmesh.catalog.schema import Catalog, ValueKind
from askmesh.query.nodes import Query, Select, Term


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
    # For each column of `askmesh.query.keys.keyed(query)`: a Thing, the database's own value, or None.
    values: tuple[Hashable, ...] = ()
    covered: int | None = None  # For figures: how many of the source's rows this row's were computed from.


@dataclass(frozen=True)
class Page:
    """Some of a query's rows, in its order."""

    columns: tuple[Heading, ...]
    rows: list[Row]
    total: int  # The rows on all pages.
    covered: int | None = None  # For figures: how many of the source's rows they were computed from.


class Sample(NamedTuple):
    """Asks for a few rows of a query that has no figures. Its first columns are the rows' keys."""

    query: Select  # Made from the parts of a checked query, with its definitions unfolded.
    keys: int
    each: int  # The most rows with the same keys: the first in the query's order.
    among: Sequence[Sequence[Hashable]]  # The keys that are wanted, as `Row.values` has them.


class Sampled(NamedTuple):
    """A cell of a sample."""

    text: str
    value: Hashable  # As in `Row.values`.
    file: str = ""  # For a row of a table: the file that holds it.
    whole: Thing | None = None  # For a row that only adds details to another: that other.


class Backend(Protocol):
    """Threads may share it. A query that cannot be run raises BadInputError, which says why."""

    @property
    def catalog(self) -> Catalog: ...

    @property
    def values(self) -> Values: ...

    def things(self, ids: Sequence[str]) -> dict[str, Thing]:
        """Those of these ids that exist."""

    def terms(self, things: Sequence[Thing]) -> list[Term]:
        """The id of each, and a name that can stand alone, such as "order 7001"."""

    def resolve(self, query: Query) -> Query:
        """The query checked against the catalog, with the names that its English needs."""

    def sql(self, query: Query) -> str:
        """The query for people to check and reuse."""

    def sources(self, query: Query) -> list[str]:
        """The files or databases that a resolved query reads."""

    def run(self, query: Query, offset: int = 0, limit: int | None = None) -> Page:
        """It stops at the deadline of the call in progress, if there is one."""

    def sample(self, samples: Sequence[Sample]) -> list[list[tuple[Sampled, ...]]]:
        """The rows of each, for the cost of one statement. A few with other keys may come too."""
