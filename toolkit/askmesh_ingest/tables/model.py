"""Tables and columns, with what has been measured and decided about them."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import pyarrow as pa

from askmesh.english.nouns import singular_ending
from askmesh_ingest.english import CODE_WORDS, heading_words
from askmesh_ingest.mapping import TableMapping
from askmesh_ingest.staged import ForeignKey
from askmesh_ingest.tables.pieces import Piece

_TABLE_FILLER = {"tbl", "table", "dim", "data", "dataset", "list", "export", "master", "info", "dbo", "final"}


class Shape(StrEnum):
    """How the graph shows a table. In each shape, no two rows share a node."""

    THINGS = "things"  # A row is an entity.
    SERIES = "series"  # A row is a mediator, and rows with one name share an entity: a country in each year.
    DETAILS = "details"  # A row says more about one row of another table, and shares its node.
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
    highest: float = 0.0
    are_plain_integers: bool = False  # Every value is written just as an integer prints.
    are_currencies: bool = False  # Every value is a currency's sign or code.
    are_percentages: bool = False
    is_unique_in_each_file: bool = False
    is_left_out: bool = False  # By the mapping, or as a secret or binary data.
    is_list: bool = False
    is_of_name: bool = False  # In a series: it is a fact about the named thing, and not about the row.
    computed: "pa.Array | None" = field(default=None, repr=False)  # Its texts, if a definition gives them.
    target: "Column | None" = field(default=None, repr=False)

    @cached_property
    def words(self) -> str:
        return heading_words(self.heading)

    @cached_property
    def stem(self) -> str:
        """The heading without "id", "code" or "name": what it says of the thing that it stands for."""
        return " ".join(word for word in self.words.split() if word not in CODE_WORDS | {"name"})

    @property
    def is_ignored(self) -> bool:
        return self.is_left_out or not self.filled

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
class Join:
    """A reference that no one column holds: a key of several columns, or none, from a nested list's item."""

    table: "Table" = field(repr=False)
    target: "Table" = field(repr=False)
    columns: list[Column] = field(default_factory=list)
    targets: list[Column] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return ", ".join(column.heading for column in self.columns) or f"in {self.target.name}"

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
    pieces: list[Piece]
    rows: int = 0
    # Its name as it would be if fewer files had been imported, such as "sales-2023" for "sales".
    other_names: list[str] = field(default_factory=list)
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
    joins: list[Join] = field(default_factory=list)
    # Where each row only pairs two things, the graph also leads straight from the first to the second.
    pair: tuple[Column, Column] | None = None
    series_noun: str = ""  # What the names of a series are names of.

    @cached_property
    def noun(self) -> str:
        """What a row is. A file called "export" does not say, but a heading such as "product id" does."""
        words = heading_words(self.title).split()
        told = " ".join(word for word in words if word not in _TABLE_FILLER and not word.isdigit())
        headed = (column.stem for column in self.columns[:2] if column.words.endswith((" id", " name")))
        return singular_ending(
            told or next((s for s in headed if s not in ("first", "last", "full")), "item")
        )

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if not column.is_ignored]

    @property
    def references(self) -> list[Column]:
        return [column for column in self.used if column.target]

    def column(self, heading: str) -> Column | None:
        return next((column for column in self.used if column.heading.lower() == heading.lower()), None)

    @property
    def compound_key(self) -> list[Column]:
        """The declared key, if it has several columns."""
        found = self.find(self.declared_key)
        return found if len(found) == len(self.declared_key) > 1 and not self.key else []

    def find(self, headings: list[str]) -> list[Column]:
        return [column for heading in headings if (column := self.column(heading))]

    def is_called(self, words: str) -> bool:
        """Whether these words are this table's noun, or the last part of it."""
        return bool(words) and f" {self.noun}".endswith(f" {singular_ending(words)}")
