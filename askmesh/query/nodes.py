"""The nodes of a query.

A `Select` reads the rows of its source, and every path in it starts from such a row. Paths that begin alike
share those steps, so they speak of the same neighbour. `Has`, `Only` and `Over` start afresh at the end of
their own path. Conditions are true or false: one that tests a missing value is false.
"""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from askmesh.query.tree import Node


@dataclass(frozen=True)
class Query(Node):
    """Gives rows. With one column it can also stand for a value, or for the options of `In`."""


@dataclass(frozen=True)
class Source(Node):
    """Gives things or values, each once."""


@dataclass(frozen=True)
class Value(Node):
    """Gives one cell for each row, or for each group if it holds a figure."""


@dataclass(frozen=True)
class Condition(Node):
    """True or false of each row, or of each group if it holds a figure."""


@dataclass(frozen=True)
class Term(Node):
    """A class, relation, definition or thing. Only the id counts; the name is for people."""

    id: str
    name: str = field(default="", compare=False)


@dataclass(frozen=True)
class Step(Node):
    """One move along a relation.

    A step back from a value leads to the rows that have that value. So a step to one column, and a step
    back along another, join two tables that no reference joins.
    """

    relation: Term
    backward: bool = False
    as_value: bool = False  # Take a reference as the key that it holds, and do not follow it.
    # These come from the catalog, so that a tree can be put into words without one.
    reaches: str = field(default="", compare=False)  # The label of the class that it leads to, if any.
    kind: str = field(default="", compare=False)  # What it leads to: "thing", "text", "number" and so on.
    many: bool = field(default=False, compare=False)  # Whether it can lead to several.
    many_back: bool = field(default=False, compare=False)  # Whether the step the other way can.


Path = tuple[Step, ...]


# Sources.


@dataclass(frozen=True)
class Members(Source):
    """Every thing of a class, or every row of a table."""

    of: Term


@dataclass(frozen=True)
class Things(Source):
    """Things by their ids. Among the options of `In`, it stands for each of them."""

    things: tuple[Term, ...]


@dataclass(frozen=True)
class Stored(Source):
    """Those of these texts that a relation holds."""

    relation: Term
    texts: tuple[str, ...]


@dataclass(frozen=True)
class Follow(Source):
    """Whatever the path leads to from what a query of one column gives."""

    start: Query
    path: Path = ()


# Values.


class Operation(StrEnum):
    PLUS = auto()
    MINUS = auto()
    TIMES = auto()
    DIVIDED_BY = auto()  # Never whole. Dividing by zero gives a missing value.


class TimeUnit(StrEnum):
    YEAR = auto()
    QUARTER = auto()
    MONTH = auto()
    WEEK = auto()  # Weeks start on Monday.
    DAY = auto()
    WEEKDAY = auto()
    HOUR = auto()
    MINUTE = auto()
    SECOND = auto()


class Aggregate(StrEnum):
    COUNT = auto()
    DISTINCT_COUNT = auto()
    SUM = auto()
    MEAN = auto()
    MEDIAN = auto()
    LEAST = auto()
    GREATEST = auto()
    STANDARD_DEVIATION = auto()  # Of a sample, so it needs two values.


@dataclass(frozen=True)
class Column(Value):
    """The thing or value at the end of a path; with no path, the row itself. A thing is shown by its name."""

    path: Path = ()


@dataclass(frozen=True)
class Output(Value):
    """A column of the query that is this one's source, by its place from 0."""

    place: int


@dataclass(frozen=True)
class Text(Value):
    """Text compares and sorts without case."""

    text: str


@dataclass(frozen=True)
class Number(Value):
    number: float


@dataclass(frozen=True)
class Boolean(Value):
    truth: bool


@dataclass(frozen=True)
class Moment(Value):
    """`1998`, `1998-03`, `1998-03-14`, `1998-03-14 09:30[:15]` or `09:30[:15]`.

    A date is compared with it only as exactly as it is written, so "after 1998" means from 1999 on.
    """

    text: str


@dataclass(frozen=True)
class Arithmetic(Value):
    """Of two values, or of two figures."""

    operation: Operation
    left: Value | Query
    right: Value | Query


@dataclass(frozen=True)
class Elapsed(Value):
    """The time from one date to another. Years, quarters and months are whole ones, as in an age."""

    unit: TimeUnit
    start: Value | Query
    end: Value | Query


@dataclass(frozen=True)
class DatePart(Value):
    """A number that comes round again, such as the month 3. A weekday is 1 to 7, and shown as "Monday"."""

    unit: TimeUnit
    of: Value


@dataclass(frozen=True)
class Period(Value):
    """The year, quarter, month, week, day or hour that a date falls in, shown as `2024-Q1` or `2024-03`."""

    unit: TimeUnit
    of: Value


@dataclass(frozen=True)
class Convert(Value):
    """A number in one unit, such as "mile", as a number in another."""

    of: Value
    unit: str
    into: str


@dataclass(frozen=True)
class Defined(Value, Condition):
    """A value, figure or condition that the user has named, of the rows at the end of the path."""

    definition: Term
    path: Path = ()


@dataclass(frozen=True)
class Figure(Value):
    """One value for a group, or for all the rows, from those that pass `where`. Missing values are left out.

    Each row that holds a value counts once, however many times a path to several neighbours repeats it.
    """

    aggregate: Aggregate
    of: Value = field(default_factory=Column)
    where: Condition | None = None


@dataclass(frozen=True)
class Share(Value):
    """A count or sum from 0 to 100: the part that passes `where`, or without one, a group's part of all."""

    of: Figure
    where: Condition | None = None


@dataclass(frozen=True)
class Over(Value):
    """For each row, a figure of its own neighbours at the end of the path: a customer's number of orders."""

    path: Path
    figure: Value
    where: Condition | None = None


# Conditions.


class Comparator(StrEnum):
    EQUAL = auto()
    UNEQUAL = auto()
    BELOW = auto()
    AT_MOST = auto()
    ABOVE = auto()
    AT_LEAST = auto()


class Matching(StrEnum):
    CONTAINS = auto()
    STARTS = auto()
    ENDS = auto()


@dataclass(frozen=True)
class And(Condition):
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Or(Condition):
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Not(Condition):
    condition: Condition


@dataclass(frozen=True)
class Compare(Condition):
    """Two dates are compared by their days, unless both have times."""

    comparator: Comparator
    left: Value | Query
    right: Value | Query


@dataclass(frozen=True)
class Between(Condition):
    """Both ends are inside."""

    value: Value
    low: Value | Query
    high: Value | Query


@dataclass(frozen=True)
class In(Condition):
    value: Value
    options: tuple[Value | Things | Query, ...]


@dataclass(frozen=True)
class Matches(Condition):
    """The text is taken as it is: it has no wildcards."""

    matching: Matching
    value: Value
    text: str


@dataclass(frozen=True)
class Missing(Condition):
    value: Value


@dataclass(frozen=True)
class Has(Condition):
    """The path leads to something, which passes `where`."""

    path: Path
    where: Condition | None = None


@dataclass(frozen=True)
class Only(Condition):
    """The path leads to something, and to nothing that fails `where`."""

    path: Path
    where: Condition


# Queries.


class Combination(StrEnum):
    BOTH = auto()
    EITHER = auto()
    EXCEPT = auto()


@dataclass(frozen=True)
class Order(Node):
    """Missing values come last, whichever way it goes."""

    value: Value
    descending: bool = False


@dataclass(frozen=True)
class Select(Query):
    """Rows of the source, one for each group, or one in all if the columns are figures.

    A path to several neighbours gives a row for each, if a column, a group or the order uses it. Where
    only `where` does, any neighbour may pass, and the row is given once.
    """

    source: Source | Query
    columns: tuple[Value | Query, ...] = (Column(),)
    where: Condition | None = None
    groups: tuple[Value, ...] = ()
    having: Condition | None = None
    order: tuple[Order, ...] = ()
    # Keep this many places of the order, from `rank` on; 0 keeps all. Rows that tie with a kept one are kept,
    # and a row whose first ordering value is missing has no place.
    places: int = 0
    rank: int = 1
    distinct: bool = False  # Give equal rows once.
    with_empty: bool = False  # Keep the rows and groups whose paths to several neighbours lead to none.


@dataclass(frozen=True)
class Combine(Query):
    """The rows of two queries as sets."""

    combination: Combination
    left: Query
    right: Query


@dataclass(frozen=True)
class Exists(Query):
    """One cell: "yes" if the query has a row, and "no" if not."""

    query: Query
