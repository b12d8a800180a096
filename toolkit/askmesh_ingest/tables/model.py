"""Tables and columns, with what has been measured and decided about them."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from askmesh_ingest.english import CODE_WORDS, heading_words, singular
from askmesh_ingest.mapping import TableMapping
from askmesh_ingest.staged import ForeignKey

_TABLE_FILLER = {"tbl", "table", "dim", "data", "dataset", "list", "export", "master", "info", "dbo", "final"}


class Shape(StrEnum):
    THINGS = "things"  # A row is an entity; rows with one key are one entity.
    SERIES = "series"  # An entity has many rows, which are mediators: a country in each year.
    DETAILS = "details"  # A row says more about a row of another table.
    LINKS = "links"  # A row is a mediator between the rows that it refers to.


@dataclass(eq=False)
class Column:
    number: int
    heading: str
    table: "Table" = field(repr=False)
    filled: int = 0  # Rows with a value.
    values: int = 0  # More than `filled` if cells hold lists.
    distinct: int = 0
    measured: float = 0.0  # The share of values that look like numbers or dates.
    integers: float = 0.0
    coded: float = 0.0  # The share that are one word, with a digit or in capitals.
    mean_words: float = 0.0
    lowest: float = 0.0
    is_ignored: bool = False
    is_list: bool = False
    varies: bool = False  # Between rows with the same name.
    target: "Column | None" = field(default=None, repr=False)

    @cached_property
    def words(self) -> str:
        return heading_words(self.heading)

    @cached_property
    def stem(self) -> str:
        """The heading without "id", "code" or "name": what it says of the thing that it stands for."""
        return " ".join(word for word in self.words.split() if word not in CODE_WORDS | {"name"})

    @property
    def has_code_heading(self) -> bool:
        words = self.words.split()
        return bool(words) and (words[-1] in CODE_WORDS or words[0] in ("id", "fk"))

    @property
    def is_unique(self) -> bool:
        return self.distinct == self.values == self.table.rows

    @property
    def is_text(self) -> bool:
        return self.measured < 0.5

    @property
    def relation(self) -> str:
        return f"{self.table.name}.{self.heading}"


@dataclass(eq=False)
class Table:
    number: int
    name: str
    title: str  # The name, before anything was added to tell it from another table's.
    source: int
    space: str  # What its nodes' ids begin with.
    rows: int = 0
    columns: list[Column] = field(default_factory=list)
    declared_key: list[str] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    corrections: TableMapping = field(default_factory=TableMapping)
    is_exported_graph: bool = False
    shape: Shape = Shape.THINGS
    key: Column | None = None
    names: list[Column] = field(default_factory=list)
    aliases: list[Column] = field(default_factory=list)
    owner: Column | None = None  # In a table of details, the reference to the row that they belong to.
    merges_namesakes: bool = False

    @cached_property
    def noun(self) -> str:
        """What a row is. A file called "export" does not say, but a heading such as "product id" does."""
        words = heading_words(self.title).split()
        told = " ".join(word for word in words if word not in _TABLE_FILLER and not word.isdigit())
        headed = (column.stem for column in self.columns[:2] if column.words.endswith((" id", " name")))
        return singular(told or next((s for s in headed if s not in ("first", "last", "full")), "item"))

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if not column.is_ignored]

    @property
    def references(self) -> list[Column]:
        return [column for column in self.used if column.target]

    def column(self, heading: str) -> Column | None:
        return next((column for column in self.used if column.heading.lower() == heading.lower()), None)

    def find(self, headings: list[str]) -> list[Column]:
        return [column for heading in headings if (column := self.column(heading))]

    def is_called(self, words: str) -> bool:
        """Whether these words are this table's noun, or the last part of it."""
        return bool(words) and f" {self.noun}".endswith(f" {singular(words)}")
