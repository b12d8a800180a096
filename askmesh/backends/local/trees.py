"""Turns the moves that the search probes with into the query tree that gives the same answers."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from askmesh.backends.ids import among
from askmesh.backends.local import moves
from askmesh.backends.local.paths import Paths
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.local.times import is_clock, written
from askmesh.catalog.schema import ValueKind
from askmesh.query.nodes import (
    Aggregate,
    And,
    Between,
    Boolean,
    Column,
    Comparator,
    Compare,
    Condition,
    Exists,
    Figure,
    Follow,
    Has,
    In,
    Members,
    Missing,
    Moment,
    Not,
    Number,
    Order,
    Over,
    Path,
    Query,
    Select,
    Stored,
    Term,
    Text,
    Things,
    Value,
)

_AGGREGATES = {moves.Measure.SUM: Aggregate.SUM, moves.Measure.MEAN: Aggregate.MEAN}
_COMPARATORS = {
    moves.Comparator.WITHIN: Comparator.EQUAL,
    moves.Comparator.ABOVE: Comparator.ABOVE,
    moves.Comparator.BELOW: Comparator.BELOW,
    moves.Comparator.AT_LEAST: Comparator.AT_LEAST,
    moves.Comparator.AT_MOST: Comparator.AT_MOST,
}
_AGAINST_THE_HIGH_END = (moves.Comparator.ABOVE, moves.Comparator.AT_MOST)


def as_tree(graph: Snapshot, paths: Paths, query: moves.Query) -> Query:
    builder = _Builder(graph, paths, query[0])
    for index, move in enumerate(query[1:], 1):
        match move:
            case moves.Follow():
                builder.follow(move.step)
                if excluded := _start_reached_again(graph, query[: index + 1]):
                    builder.keep(moves.Linked((), excluded, negated=True))
            case moves.Extreme():
                builder.rank(move)
            case moves.Total():
                return builder.total(move)
            case moves.Exists():
                return Exists(builder.result())
            case moves.Members() | moves.Linked() | moves.Compare():
                builder.keep(move)
            case moves.Start():
                raise ValueError("a query starts once")
    return builder.result()


def _start_reached_again(graph: Snapshot, query: moves.Query) -> tuple[int, ...]:
    """The start, if this path doubles back to it. It is left out, as nobody is their own colleague."""
    steps = [move.step for move in query if isinstance(move, moves.Follow)]
    if not isinstance(start := query[0], moves.Start) or len(steps) != 2:
        return ()
    nodes = np.array(start.nodes)
    middle = graph.neighbours(nodes, steps[0])
    is_back = steps[1] == steps[0] ^ 1 or graph.are_mediators(middle[:1]).any()
    return start.nodes if is_back and among(graph.neighbours(nodes, steps[1] ^ 1), middle).any() else ()


class _Builder:
    """The nodes reached so far are those at the end of `_path`, from the rows of `_select`."""

    def __init__(self, graph: Snapshot, paths: Paths, start: moves.Move) -> None:
        self._graph, self._paths = graph, paths
        self._path: Path = ()
        self._values: tuple[int, ...] = ()  # The start, while it is stored values and nothing has been done.
        if isinstance(start, moves.Members):
            self._class = paths.base_of(key := graph.types[start.type].id)
            self._select = Select(Members(Term(key)))
        elif isinstance(start, moves.Start) and (found := paths.as_texts(start.nodes)):
            self._class, self._values = "", start.nodes
            self._select = Select(Stored(Term(found[0]), found[1]))
        elif isinstance(start, moves.Start):
            self._class, things = paths.as_things(start.nodes)
            self._select = Select(things)
        else:
            raise ValueError("a query begins with Start or Members")

    def follow(self, step: int) -> None:
        path, reached = self._paths.steps(self._class, (step,))
        is_start = not self._path and self._select == Select(self._select.source)
        is_named = is_start and isinstance(self._select.source, Things | Stored)
        if is_named and path[0].backward and (owner := self._paths.table_owning(path[0])):
            # "The orders whose customer is X" is plainer than a step back from X, in English and in SQL.
            forward = (replace(path[0], backward=False),)
            if isinstance(source := self._select.source, Things):
                where = _along(self._paths, forward, lambda value: In(value, (source,)))
            else:
                where = self._is_one_of(forward, self._values)
            self._select, path = Select(Members(Term(owner)), where=where), path[1:]
        self._path += path
        self._class, self._values = reached, ()

    def keep(self, move: moves.Members | moves.Linked | moves.Compare) -> None:
        if isinstance(move, moves.Members) and self._path and not self._path[-1].backward:
            members = self._graph.members(move.type)
            # The rows that a table lacks are only the texts that refer to them.
            is_reference = self._paths.kind(self._path) is ValueKind.THING
            if is_reference and len(members) and self._paths.as_texts((int(members[0]),)):
                self._path, self._class = (*self._path[:-1], replace(self._path[-1], as_value=True)), ""
                move = moves.Linked((), tuple(members.tolist()))
        self._settle()
        self._select = replace(
            self._select, where=_both(self._select.where, self._condition(self._class, move))
        )

    def rank(self, move: moves.Extreme) -> None:
        self._settle()
        extreme = Aggregate.GREATEST if move.highest else Aggregate.LEAST
        order = Order(self._measure(self._class, move.path, move.measure, extreme, move.where), move.highest)
        self._select = replace(self._select, order=(order,), places=move.places, rank=move.rank)

    def total(self, move: moves.Total) -> Query:
        self._settle()
        path = self._paths.steps(self._class, move.path)[0]
        return replace(
            self._select, columns=(Figure(_AGGREGATES.get(move.measure, Aggregate.COUNT), Column(path)),)
        )

    def result(self) -> Query:
        self._path = self._paths.to_shown(self._path, self._class)
        if self._path and self._select.places and self._paths.last_many(self._path) is not None:
            self._settle()
        if not self._path:
            return self._select
        if self._select.places:
            return replace(self._select, columns=(Column(self._path),))
        is_one = isinstance(source := self._select.source, Things) and len(source.things) == 1
        is_single = is_one and self._paths.last_many(self._path[:-1]) is None
        return replace(self._select, columns=(Column(self._path),), distinct=not is_single)

    def _settle(self) -> None:
        """Make the nodes reached so far the rows of the query, so that they can be tested or added up."""
        if self._path or self._select.places:
            self._select, self._path = Select(Follow(self._select, self._path)), ()
        self._values = ()

    def _condition(self, owner: str, move: moves.Members | moves.Linked | moves.Compare) -> Condition:
        if isinstance(move, moves.Members):
            key = self._graph.types[move.type].id
            path = self._paths.between(owner, self._paths.base_of(key))
            return In(Column(path), (Select(Members(Term(key))),))
        if isinstance(move, moves.Compare):
            condition = self._comparison(owner, move)
        else:
            path, reached = self._paths.steps(owner, move.path)
            condition = self._is_one_of(path, move.nodes, reached) if move.nodes else self._has_any(path)
        return Not(condition) if move.negated else condition

    def _is_one_of(self, path: Path, nodes: tuple[int, ...], reached: str = "") -> Condition:
        if found := self._paths.as_texts(nodes):
            options = tuple(map(Text, found[1]))
            if path and self._paths.kind(path) is ValueKind.THING:  # A reference to a row that is missing.
                path = (*path[:-1], replace(path[-1], as_value=True))
            return _along(self._paths, path, lambda value: In(value, options))
        base, things = self._paths.as_things(nodes)
        return _along(
            self._paths, path + self._paths.between(reached, base), lambda value: In(value, (things,))
        )

    def _has_any(self, path: Path) -> Condition:
        match self._paths.kind(path):
            case ValueKind.NUMBER:
                return _along(self._paths, path, lambda value: Compare(Comparator.UNEQUAL, value, Number(0)))
            case ValueKind.BOOLEAN:
                return _along(
                    self._paths, path, lambda value: Compare(Comparator.EQUAL, value, Boolean(True))
                )
        return Not(Missing(Column(path))) if self._paths.last_many(path) is None else Has(path)

    def _comparison(self, owner: str, move: moves.Compare) -> Condition:
        path, comparator = self._paths.steps(owner, move.path)[0], _COMPARATORS[move.comparator]
        kind = self._paths.kind(path) if move.measure is moves.Measure.VALUE else ValueKind.NUMBER
        is_high = move.comparator in _AGAINST_THE_HIGH_END
        end = Aggregate.GREATEST if is_high else Aggregate.LEAST
        low, high = _bounds(kind, move.low, move.high)
        bound: Value | Query = high if is_high else low
        if move.rival is not None:
            base, rival = self._paths.as_things((move.rival,))
            bound = Select(rival, (self._measure(base, move.path, move.measure, end),))
        elif move.own is not None:
            bound = self._measure(owner, (move.own,), moves.Measure.VALUE, end)

        def test(value: Value) -> Condition:
            is_range = comparator is Comparator.EQUAL and low != high and bound is low
            return Between(value, low, high) if is_range else Compare(comparator, value, bound)

        if move.measure is moves.Measure.VALUE and move.own is None:
            return _along(self._paths, path, test)
        # If any of several values is above a bound, the greatest is.
        is_upward = move.comparator in (moves.Comparator.ABOVE, moves.Comparator.AT_LEAST)
        return test(
            self._measure(
                owner, move.path, move.measure, Aggregate.GREATEST if is_upward else Aggregate.LEAST
            )
        )

    def _measure(
        self,
        owner: str,
        steps: moves.Path,
        measure: moves.Measure,
        extreme: Aggregate,
        where: moves.Linked | moves.Compare | None = None,
    ) -> Value:
        """One value for each row. Of several plain values, that is the `extreme`."""
        head, middle = self._paths.steps(owner, steps[:1])
        tail, reached = self._paths.steps(middle, steps[1:])
        if measure is moves.Measure.VALUE and self._paths.last_many(head + tail) is None:
            return Column(head + tail)
        if where is None and (last := self._paths.last_many(head + tail)) is not None:
            head, tail = (head + tail)[: last + 1], (head + tail)[last + 1 :]
        aggregate = _AGGREGATES.get(measure, extreme)
        if measure is moves.Measure.COUNT:
            aggregate = Aggregate.COUNT if reached and not tail else Aggregate.DISTINCT_COUNT
        return Over(head, Figure(aggregate, Column(tail)), self._condition(middle, where) if where else None)


def _along(paths: Paths, path: Path, test: Callable[[Value], Condition]) -> Condition:
    """Whether anything at the path's end passes. Each such test has neighbours of its own."""
    if (last := paths.last_many(path)) is None:
        return test(Column(path))
    return Has(path[: last + 1], test(Column(path[last + 1 :])))


def _both(one: Condition | None, other: Condition) -> Condition:
    return And((*(one.conditions if isinstance(one, And) else (one,)), other)) if one else other


def _bounds(kind: ValueKind, low: float, high: float) -> tuple[Value, Value]:
    if kind is ValueKind.BOOLEAN:
        return Boolean(bool(low)), Boolean(bool(high))
    if kind not in (ValueKind.DATE, ValueKind.TIME):
        return Number(low), Number(high)
    if low == high or is_clock(low):
        return Moment(written(low)), Moment(written(high))
    # A range of a year ends on 31 December, and one of a month on its 31st, whether or not it has one.
    first = 1 if low % 10_000 == 0 else 2 if low % 100 == 0 else 3
    last = 1 if high % 10_000 == 1231 and first == 1 else 2 if high % 100 == 31 else 3
    return Moment(written(low, first)), Moment(written(high, last))
