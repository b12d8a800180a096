"""Says a subquery that is joined to an outer row as a condition or figure of that row's neighbours."""

from contextlib import suppress

from askmesh.backends.from_sql.causes import SqlNotConvertedError
from askmesh.backends.from_sql.conditions import ALWAYS, all_of, present_rows
from askmesh.backends.from_sql.counting import Counting
from askmesh.backends.from_sql.joins import Joins
from askmesh.backends.from_sql.scope import (
    AnyNeighbour,
    OfRow,
    Once,
    Row,
    figures,
    parts,
    placed,
    rewritten,
    rows_of,
)
from askmesh.backends.from_sql.shaping import finest, neighbours, over
from askmesh.query.nodes import Column, Condition, Has, Missing, Not, Over, Query, Value
from askmesh.query.tree import Node


def exists(joins: Joins, start: Row) -> Condition | None:
    tested = rows_of(*joins.conditions)
    if any(row.copied for row in joins.rows if row is not start):
        return None
    if tested <= set(joins.rows):
        if _is_one_way(joins, start):
            return joins.neighbours(joins.onward(start)[0], joins.conditions)
        if start.of and not start.is_optional:
            return Has((), joins.where(start, joins.conditions))
    paths = joins.paths(start)
    if len(set(paths.values())) < len(paths):
        return None

    def from_start(node: Node) -> Node | None:
        is_inner = isinstance(node, OfRow) and node.row in paths and node.row is not start
        return OfRow(start, placed(node, paths)) if is_inner else None

    reached = {row: OfRow(start, Column(paths[row])) for row in joins.rows if row is not start}
    found = [Not(Missing(each)) for row, each in reached.items() if not row.is_optional]
    passing = all_of([*(rewritten(each, from_start) for each in joins.conditions), *found])
    return AnyNeighbour(passing or ALWAYS, tuple(reached.values()))


def _is_one_way(joins: Joins, start: Row) -> bool:
    """Whether the outer row serves only to find the rows of one table."""
    first, *others = joins.onward(start)
    return not (others or first.end.is_optional or start in rows_of(*joins.conditions))


def figure_of(joins: Joins, start: Row, values: list[Value | Query]) -> Over | None:
    found = figures(*values)
    inner = [row for row in joins.rows if row is not start and not row.is_optional]
    if len(values) > 1 or not _is_one_way(joins, start):
        return None
    # `(SELECT o.amount)` has a row though the amount is missing, but a path then leads nowhere.
    if inner[0].copied and len(inner) == 1 and not any(map(present_rows, joins.conditions)):
        return None
    if not joins.is_directed() and not any(isinstance(each, Once) for each in parts(values)):
        end = finest(joins, inner, rows_of(*found))
        reached = neighbours(joins, start, end, found)
        return reached and over(joins, start, end, reached[0], values[0])
    for end in inner:
        with suppress(SqlNotConvertedError):
            if reached := neighbours(joins, start, end, found):
                return over(
                    joins, start, end, reached[0], Counting(joins, end, (), [], start).checked(values[0])
                )
    return None
