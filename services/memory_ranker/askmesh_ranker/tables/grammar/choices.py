"""The choices of which a reading is made, and the state that the grammar keeps between them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from askmesh.query.nodes import Path, Step
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.schema import Field, Hop, Route, Schema


class Keyword(StrEnum):
    """The network knows each by its place here, so a new one goes at the end and needs training."""

    EXISTS = auto()
    SHOW = auto()
    UNIQUE = auto()
    WHERE = auto()
    OR = auto()
    ALSO = auto()
    WITHOUT = auto()
    ONLY = auto()
    ROW = auto()
    VALUE = auto()
    SORT = auto()
    UP = auto()
    DOWN = auto()
    FIRST = auto()
    TOP = auto()
    NTH = auto()
    BY = auto()
    UNION = auto()
    INTERSECT = auto()
    EXCEPT = auto()
    END = auto()
    IS = auto()
    ISNT = auto()
    ABOVE = auto()
    BELOW = auto()
    ATLEAST = auto()
    ATMOST = auto()
    CONTAINS = auto()
    STARTS = auto()
    ENDS = auto()
    LACKS = auto()
    COMPARE = auto()
    SUB = auto()
    MISSING = auto()
    PRESENT = auto()
    TRUE = auto()
    FALSE = auto()
    HAS = auto()
    TODAY = auto()
    EVERYTHING = auto()
    COUNT = auto()
    DISTINCT = auto()
    SUM = auto()
    MEAN = auto()
    MEDIAN = auto()
    LEAST = auto()
    GREATEST = auto()
    DEVIATION = auto()
    PER = auto()
    YEAR = auto()
    QUARTER = auto()
    MONTH = auto()
    WEEK = auto()
    DAY = auto()
    WEEKDAY = auto()
    HOUR = auto()
    PLUS = auto()
    MINUS = auto()
    TIMES = auto()
    DIVIDE = auto()
    YEARS = auto()
    MONTHS = auto()
    DAYS = auto()
    HOURS = auto()
    MINUTES = auto()
    SHARE = auto()
    SHARE_OF_ALL = auto()
    DIFFERENCE = auto()
    RATIO = auto()
    CONVERT = auto()
    ARRIVE = auto()


Option = Keyword | Field | Hop | Literal
_Option = TypeVar("_Option", bound=Option)


class Role(IntEnum):
    """What a choice is for."""

    SHOWN = 0
    NEXT = auto()  # The next clause, or the end.
    TEST = auto()
    TESTED = auto()
    OPERATOR = auto()
    OTHER_SIDE = auto()
    OPERAND = auto()
    COUNTED = auto()
    SORTED = auto()
    DIRECTION = auto()
    SUBJECT = auto()
    AMOUNT = auto()
    RELATED = auto()
    GROUP = auto()
    FLAG = auto()
    HOP = auto()
    FIRST = auto()


class Decision(NamedTuple):
    role: Role
    options: Sequence[Option]
    root: str  # The table that paths start from, once there is one.
    literal: Literal | None = None  # The one that is being tested.
    routes: Sequence[Route] = ()  # For a hop: what is left of each route that is still open.


class DeadEndError(Exception):
    """The choices so far lead to no query."""


@dataclass
class Context:
    """What one question's readings are made of."""

    schema: Schema
    fields: Sequence[Field]  # In a large schema, a shortlist.
    literals: Sequence[Literal]
    today: date
    _options: dict[Hashable, Sequence[Option]] = field(default_factory=dict)

    def remembered(self, key: Hashable, options: Callable[[], Sequence[_Option]]) -> Sequence[_Option]:
        """The search goes through the grammar again for each partial reading, and meets the same options."""
        if key not in self._options:
            self._options[key] = options()
        return cast(Sequence[_Option], self._options[key])

    def routes(self, start: str, end: str) -> Sequence[Route]:
        routes = self.schema.routes(start, end)
        if len(self.fields) == len(self.schema.fields):
            return routes
        tables, listed = self.schema.tables, self._listed
        return [each for each in routes if all({hop.reference, tables[hop.end]} <= listed for hop in each)]

    @cached_property
    def _listed(self) -> frozenset[Field]:
        return frozenset(self.fields)

    def reachable(self, root: str) -> Sequence[Field]:
        def fields() -> Sequence[Field]:
            tables = {table for table in {each.table for each in self.fields} if self.routes(root, table)}
            return [each for each in self.fields if each.table in tables]

        return self.remembered(root, fields) if root else self.fields


@dataclass
class Reader:
    """One query's place in the grammar. A subquery has a reader of its own."""

    context: Context
    chooser: Callable[[Decision], Option]
    depth: int = 0
    root: str = ""
    # The literals that were tested on a column which does not hold them.
    unknown: list[Literal] = field(default_factory=list)

    def choose(self, role: Role, options: Sequence[_Option], literal: Literal | None = None) -> _Option:
        if not options:
            raise DeadEndError(f"nothing can be chosen as {role.name.lower()}")
        return cast(_Option, self.chooser(Decision(role, options, self.root, literal)))

    def fields(self, wanted: Callable[[Field], object]) -> list[Field]:
        return [each for each in self.context.reachable(self.root) if wanted(each)]

    def path_to(self, table: str) -> Path:
        """The first table is the root. Where routes to a later one part, there is a choice."""
        if not self.root:
            self.root = table
            return ()
        routes, path = self.context.routes(self.root, table), list[Step]()
        while len(routes) > 1:
            options = list(dict.fromkeys(route[0] if route else Keyword.ARRIVE for route in routes))
            hop = options[0]
            if len(options) > 1:
                hop = cast(Hop | Keyword, self.chooser(Decision(Role.HOP, options, self.root, None, routes)))
            if not isinstance(hop, Hop):
                return tuple(path)
            path.append(hop.step)
            routes = [route[1:] for route in routes if route and route[0] is hop]
        return (*path, *(hop.step for hop in routes[0]))

    def nested(self) -> "Reader":
        return Reader(self.context, self.chooser, self.depth + 1, unknown=self.unknown)
