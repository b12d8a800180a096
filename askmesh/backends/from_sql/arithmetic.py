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
    Moment,
    Number,
    Operation,
    Period,
    Query,
    Share,
    TimeUnit,
    Value,
)

Operand = Value | Query


def computed(operation: Operation, left: Operand, right: Operand) -> Operand:
    if operation is Operation.MINUS and _is_day(left) and _is_day(right):
        return Elapsed(TimeUnit.DAY, right, left)
    if operation is Operation.PLUS and (months := _whole_months(left, right)):
        return months
    if operation is Operation.MINUS and (elapsed := dates.difference(left, right)):
        return elapsed
    # SQL multiplies by 1.0 so that a division is not whole, which in a tree it never is.
    if operation is Operation.TIMES and left == Number(1):
        return right
    if operation in (Operation.TIMES, Operation.DIVIDED_BY) and right == Number(1):
        return left
    whole = Arithmetic(operation, left, right)
    match factors(whole):
        case (100, [Figure() as part], [Figure() as of]) if share := _share(part, of):
            return share
        case (100, [OrZero(Figure() as part)], [Figure() as of]) if share := _share(part, of):
            return share
        case (100, [Figure() as part], [AllGroups(of)]) if part == of:
            return Share(part)
        case (factor, [Elapsed() as elapsed], []) if rescaled := dates.rescaled(elapsed, factor):
            return rescaled
    return whole


class OrZero(Unfinished):
    """A sum that is 0 if there is nothing to add, as the part of a share is."""


class AllGroups(Unfinished):
    """A figure added up over all groups, as by `sum(count(*)) OVER ()`."""


def _is_day(value: Operand) -> bool:
    match value:
        case Period(TimeUnit.DAY):
            return True
        case Moment(text):
            return len(text) == len("2024-03-14")
    return kind_of(value) is ValueKind.DATE


def _whole_months(years: Operand, months: Operand) -> Elapsed | None:
    match years, months:
        case Arithmetic(Operation.TIMES, Number(12), Elapsed(TimeUnit.YEAR) as age), dates.MonthsOfAge(
            of
        ) if of == age:
            return replace(age, unit=TimeUnit.MONTH)
    return None


def factors(value: Operand) -> tuple[float, list[Operand], list[Operand]]:
    """A product as its constant, what it is multiplied by, and what it is divided by."""
    match value:
        case Number(number) if number:
            return number, [], []
        case Arithmetic(Operation.TIMES | Operation.DIVIDED_BY as operation, left, right):
            (one, above, below), (two, more, less) = factors(left), factors(right)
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
