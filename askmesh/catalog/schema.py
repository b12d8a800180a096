"""The classes, relations and definitions that a query may name, and where a database keeps each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

from askmesh.query.nodes import Condition, Value


class ValueKind(StrEnum):
    THING = auto()
    TEXT = auto()
    NUMBER = auto()
    DATE = auto()  # Its SQL type is DATE, TIMESTAMP, or an integer for years alone.
    TIME = auto()  # Of day, with no date.
    BOOLEAN = auto()


@dataclass(frozen=True)
class Table:
    """A table of the database, or a query that stands in for one."""

    name: str
    query: str = ""  # In DuckDB's SQL. `name` then only suggests an alias.


@dataclass(frozen=True)
class Class:
    id: str
    label: str  # Singular.
    table: Table
    size: int
    identity: str  # The column that tells its rows apart.
    names: tuple[str, ...]  # The columns whose texts, joined by spaces, name a row.
    # The classes of a graph overlap, so they have one base: the class of all its things. They have its
    # columns, and share its relations. A table's class is its own base.
    base: str
    synonyms: tuple[str, ...] = ()
    # The files that its rows came from, by number. If there are several, `file_column` has each row's.
    files: Mapping[int, str] = field(default_factory=dict, compare=False)
    file_column: str = ""
    is_of_graph: bool = False  # Whether it came as a graph, and not as a table.
    part_of: str = ""  # If its rows only add details to those of another table: the relation to them.


@dataclass(frozen=True)
class StoredValue:
    """The columns that hold a relation's values."""

    column: str
    type: str  # In SQL. Text that is all whole numbers, such as a key, may be stored as an integer.
    written: str = ""  # As the source wrote it, if that differs.
    utc: str = ""  # For sorting, and for comparing two times, if they name their zones.
    currency: str = ""  # If amounts differ in currency. They are then never added or compared across it.


@dataclass(frozen=True)
class Statistics:
    """What a column holds, so that a question can be read without a look at the rows."""

    distinct: int  # How many different values.
    least: float | None  # Of numbers; of dates, the year.
    greatest: float | None
    values: tuple[str, ...]  # As text, commonest first: all of them if there are at most 12, or else 3.


@dataclass(frozen=True)
class Relation:
    """Either columns of its owner's table, or a table of pairs."""

    id: str
    label: str
    owner: str  # The base class that it leads from.
    kind: ValueKind
    value: StoredValue | None = None  # A reference of one column has one too: the key that it holds.
    target: str = ""  # For a thing: the base class that it leads to.
    # For a thing: each column here, with the column of the target's table that equals it.
    on: tuple[tuple[str, str], ...] = ()
    # The same by the source's headings, as people's SQL joins them, if `on` names other columns.
    keys: tuple[tuple[str, str], ...] = ()
    # If set, `value` and the near side of `on` are in this table, whose `pair_owner` column equals the
    # owner's identity. A row may have any number of pairs, equal ones included.
    pairs: Table | None = None
    pair_owner: str = ""
    is_many: bool = False  # Whether a row can have several.
    is_many_back: bool = True  # Whether several rows can have the same one.
    is_total: bool = False  # Whether every row has one.
    # The labels of the classes usually at its two ends, which a base class does not tell in a graph.
    owner_label: str = ""
    target_label: str = ""
    heading: str = ""  # The source's own name for its column, if it has one.
    synonyms: tuple[str, ...] = ()
    statistics: Statistics | None = None  # Only a table's column has them.


@dataclass(frozen=True)
class Definition:
    """A user's name for a value, a figure or a condition of one class's rows."""

    id: str
    label: str
    owner: str
    body: Value | Condition
    synonyms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Catalog:
    """Each mapping is by id."""

    classes: Mapping[str, Class]
    relations: Mapping[str, Relation]
    definitions: Mapping[str, Definition] = field(default_factory=dict)

    @property
    def has_tables(self) -> bool:
        return not all(each.is_of_graph for each in self.classes.values())

    @property
    def has_graph(self) -> bool:
        """Whether some facts came as a graph."""
        return any(self.classes[each.owner].is_of_graph for each in self.relations.values())

    @property
    def has_only_tables(self) -> bool:
        """If so, nothing reads the networks and labels that serve a graph."""
        return self.has_tables and not self.has_graph
