"""Builds arithmetic from parts that have been read, and finds the shares and times that it spells out."""

from dataclasses import replace

from askmesh.backends.from_sql import dates
from askmesh.backends.from_sql.conditions import all_of, conjuncts, kind_of
from askmesh.backends.from_sql.scope import Unfinished
from askmesh.catalog.schema import ValueKind
from askmesh.query.nodes import (
    Aggregate,
    Arithmetic,
    Elapsed,
    Figure,
    Number,
    Operation,
    Query,
    Share,
    TimeUnit,
    Value,
)

Operand = Value | Query


def computed(operation: Operation, left: Operand, right: Operand) -> Operand:
    if operation is Operation.MINUS and kind_of(left) is kind_of(right) is ValueKind.DATE:
        return Elapsed(TimeUnit.DAY, right, left)
    if operation is Operation.MINUS and (elapsed := dates.difference(left, right)):
        return elapsed
    # SQL multiplies by 1.0 so that a division is not whole, which in a tree it never is.
    if operation is Operation.TIMES and left == Number(1):
        return right
    if operation in (Operation.TIMES, Operation.DIVIDED_BY) and right == Number(1):
        return left
    whole = Arithmetic(operation, left, right)
    match _factors(whole):
        case (100, [Figure() as part], [Figure() as of]) if share := _share(part, of):
            return share
        case (100, [Figure() as part], [AllGroups(of)]) if part == of:
            return Share(part)
        case (factor, [Elapsed() as elapsed], []) if rescaled := dates.rescaled(elapsed, factor):
            return rescaled
    return whole


class AllGroups(Unfinished):
    """A figure added up over all groups, as by `sum(count(*)) OVER ()`."""


def _factors(value: Operand) -> tuple[float, list[Operand], list[Operand]]:
    """A product as its constant, what it is multiplied by, and what it is divided by."""
    match value:
        case Number(number) if number:
            return number, [], []
        case Arithmetic(Operation.TIMES | Operation.DIVIDED_BY as operation, left, right):
            (one, above, below), (two, more, less) = _factors(left), _factors(right)
            if operation is Operation.TIMES:
                return one * two, above + more, below + less
            return one / two, above + less, below + more
    return 1, [value], []


def _share(part: Figure, whole: Figure) -> Share | None:
    is_additive = whole.aggregate in (Aggregate.COUNT, Aggregate.DISTINCT_COUNT, Aggregate.SUM)
    shared, narrower = conjuncts(whole.where), conjuncts(part.where)
    if is_additive and replace(part, where=whole.where) == whole and set(shared) < set(narrower):
        return Share(whole, all_of(each for each in narrower if each not in shared))
    return None
