"""A slot is a query, whole or begun, described to the network as a sequence of parts."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag, auto
from functools import lru_cache
from typing import NamedTuple

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import (
    Compare,
    Exists,
    Extreme,
    Linked,
    Measure,
    Move,
    Path,
    Query,
    Result,
    Start,
    Total,
)
from askmesh.backends.routes import End, Neighbourhood
from askmesh.models.labels import BLANK, LabelRows
from askmesh_ranker.question import Anchor


class Role(IntEnum):
    """The shipped weights know these by number: add new ones at the end."""

    NOTHING = 0
    # Four each: forward and backward, then the same into a mediator.
    STEP = 1
    BRANCH = 5
    START = 9
    NAME = auto()
    START_AT_VALUE = auto()
    OR_START = auto()
    MEMBERS = auto()
    NARROW = auto()
    REACHES = auto()
    IS = auto()
    ANY = auto()
    NOT = auto()
    WITHIN = auto()
    ABOVE = auto()
    BELOW = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    UP_TO = auto()
    FLAG = auto()
    DURING = auto()
    RIVAL = auto()
    BY_COUNT = auto()
    BY_SUM = auto()
    BY_MEAN = auto()
    HIGHEST = auto()
    LOWEST = auto()
    RANK = auto()
    PLACES = auto()
    COUNT = auto()
    SUM = auto()
    MEAN = auto()
    EXISTS = auto()
    # One for each Kind, in its order, then the two computed answers.
    ANSWER = auto()
    ANSWER_MEDIATOR = auto()
    ANSWER_TEXT = auto()
    ANSWER_NUMBER = auto()
    ANSWER_DATE = auto()
    ANSWER_BOOLEAN = auto()
    ANSWER_TOTAL = auto()
    ANSWER_YES_NO = auto()


_FIRST_ANSWER = int(Role.ANSWER)


class Part(NamedTuple):
    role: int
    relation: int = BLANK
    type: int = BLANK
    anchor: Anchor | None = None


@lru_cache(maxsize=50_000)
def steps_as_parts(labels: LabelRows, path: Path, ends: tuple[End, ...], role: Role) -> tuple[Part, ...]:
    return tuple(
        Part(
            role + (step & 1) + 2 * (end.kind == Kind.MEDIATOR),
            labels.relation_row(step),
            labels.type_row(end.type),
        )
        for step, end in zip(path, ends, strict=True)
    )


class Need(IntFlag):
    """Kinds of move that are tried only where the question seems to call for them."""

    EXTREME = auto()
    TOTAL = auto()
    COUNT = auto()
    YES_NO = auto()
    NEGATION = auto()
    BY_COUNT = auto()
    BY_SUM = auto()
    RIVAL = auto()
    ANY = auto()
    EITHER = auto()


_MEASURE_NEEDS = {
    Measure.VALUE: Need(0),
    Measure.COUNT: Need.BY_COUNT,
    Measure.SUM: Need.BY_SUM,
    Measure.MEAN: Need.BY_SUM,
}


def needs_of(query: Query) -> Need:
    needs = Need(0)
    for move in query:
        needs |= _need_of(move)
        if isinstance(move, Compare | Extreme):
            needs |= _MEASURE_NEEDS[move.measure]
        if isinstance(move, Compare | Linked) and move.negated:
            needs |= Need.NEGATION
    return needs


def _need_of(move: Move) -> Need:
    match move:
        case Extreme():
            return Need.EXTREME
        case Total():
            return Need.COUNT if move.measure is Measure.COUNT else Need.TOTAL
        case Exists():
            return Need.YES_NO
        case Compare(rival=int()) | Compare(own=int()):
            return Need.RIVAL
        case Linked(nodes=()):
            return Need.ANY
        case Start(nodes=(_, _)):
            return Need.EITHER
    return Need(0)


@dataclass(slots=True, eq=False)
class Slot:
    query: Query
    parts: tuple[Part, ...]
    answer: Part
    size: float  # How many candidates it stands for; estimated until it is executed.
    parent: "Slot | None" = None
    depth: int = 0  # The round of the search that made it.
    hops: int = 0
    used: int = 0  # A bit for each word whose mention it uses.
    share: float = 1.0  # How usual its steps are, for nodes like these.
    single: bool = False  # The schema allows it one node at most.
    path: Path = ()  # The steps that it follows.
    neighbourhood: Neighbourhood | None = None
    result: Result | None = None

    @property
    def kind(self) -> int:
        return self.answer.role - _FIRST_ANSWER

    @property
    def closed(self) -> bool:
        return self.answer.role >= Role.ANSWER_TOTAL

    @property
    def answerable(self) -> bool:
        """Whether it could be the whole question."""
        if len(self.query) > 1 and isinstance(last := self.query[-1], Linked) and not last.path:
            return last.negated
        return self.kind != Kind.MEDIATOR


def no_reading() -> Slot:
    """The slot that wins when the graph cannot answer."""
    return Slot((), (Part(Role.NOTHING),), Part(Role.NOTHING), 1.0)
