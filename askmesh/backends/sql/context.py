"""What the parts of the compiler share while they write one statement."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from askmesh.backends.base import Thing
from askmesh.backends.sql.cells import Cell, Cells
from askmesh.backends.sql.syntax import TOO_LARGE, Sql, Syntax
from askmesh.catalog.schema import Catalog
from askmesh.errors import BadInputError
from askmesh.query.nodes import Query

MAX_TABLES = 200  # With subqueries. A share reads its source again, so nested ones multiply them.
Selector = Callable[[Sequence[Sql]], exp.Select]


class Sorted(NamedTuple):
    cell: Cell
    descending: bool


@dataclass
class Result:
    """A compiled query. Its user chooses which parts of its cells to select."""

    selector: Selector
    cells: list[Cell]
    order: list[Sorted] = field(default_factory=list)
    ties: list[Sql] = field(default_factory=list)  # They put the rows that tie in one order, for paging.
    keep: Sql | None = None  # A condition on a row's place in the order.
    covered: Sql | None = None  # How many rows its figures were computed from.
    covered_each: Sql | None = None  # The same for one row's figures.
    is_grouped: bool = False

    def select(self, columns: Sequence[Sql]) -> exp.Select:
        select = self.selector(columns)
        if self.keep:
            select.set("qualify", exp.Qualify(this=self.keep))
        return select


class CurrencyCheck(NamedTuple):
    """The currencies of amounts that are added or compared, which only the data can show to agree."""

    selector: Selector
    currencies: Sql
    across_rows: bool  # Whether different rows must agree too.


class Context(ABC):
    def __init__(
        self, catalog: Catalog, things: Mapping[str, Thing], dialect: str, is_executed: bool
    ) -> None:
        self.catalog, self.things, self.is_executed = catalog, things, is_executed
        self.sql = Syntax(dialect)
        self.cells = Cells(self.sql)
        self.with_written = is_executed
        self.currency_checks: list[CurrencyCheck] = []
        self.currency_totals: list[exp.Select] = []  # Each gives a sum of all the rows for each currency.
        self.single_values: list[Result] = []  # Queries that stand for one value, and could give several.
        self._aliases: Counter[str] = Counter()

    def alias(self, name: str) -> str:
        """The name's initial, with a number if that is taken."""
        letter = name[:1].lower()
        letter = letter if "a" <= letter <= "z" and letter.isascii() else "t"
        self._aliases[letter] += 1
        if self._aliases.total() > MAX_TABLES:
            raise BadInputError(TOO_LARGE)
        return f"{letter}{self._aliases[letter]}" if self._aliases[letter] > 1 else letter

    @abstractmethod
    def query(self, query: Query) -> Result: ...

    @abstractmethod
    def scalar(self, query: Query) -> Cell:
        """The one value that a query of one column gives."""
