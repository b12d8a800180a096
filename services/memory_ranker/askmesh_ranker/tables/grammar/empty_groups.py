"""Keeps the groups that have nothing to count, where a test such as "fewer than two" lets them pass."""

from dataclasses import replace
from typing import cast

from askmesh.query import nodes as n
from askmesh.query.scopes import paths
from askmesh.query.tree import Node
from askmesh_ranker.tables.grammar.comparisons import all_of

_COUNTS = (n.Aggregate.COUNT, n.Aggregate.DISTINCT_COUNT)


def with_empty_groups(select: n.Select) -> n.Select:
    if not (select.having and _admits_none(select.having)):
        return select
    counted = {_to_several(path) for path in paths([select.having])} - {()}

    def is_of_counted(node: Node) -> bool:
        return any(_to_several(path) in counted for path in paths([node]))

    tests = select.where.conditions if isinstance(select.where, n.And) else [*filter(None, [select.where])]
    of_counted = [each for each in tests if is_of_counted(each)]
    if not of_counted:
        return replace(select, with_empty=True)
    if any(map(is_of_counted, (*select.columns, *select.order))):
        return select

    # As a test of rows it would drop the groups in which no neighbour passes, so it narrows the count.
    def narrowed(node: Node) -> Node:
        if isinstance(node, n.Figure) and is_of_counted(node):
            return replace(node, where=all_of([*filter(None, [node.where]), *of_counted]))
        return node if isinstance(node, n.Query) else node.map_children(narrowed)

    others = all_of([each for each in tests if each not in of_counted])
    return replace(select, where=others, having=cast(n.Condition, narrowed(select.having)), with_empty=True)


def _to_several(path: n.Path) -> n.Path:
    """The path as far as its first step to several, if it has one."""
    return path[: next((place + 1 for place, step in enumerate(path) if step.many), 0)]


def _admits_none(having: n.Condition) -> bool:
    """Whether a group with no neighbours to count passes, as it does "fewer than two"."""
    match having:
        case n.And(conditions):
            return all(map(_admits_none, conditions))
        case n.Or(conditions):
            return any(map(_admits_none, conditions))
        case n.Between(value, n.Number(low), _):
            return _counts_neighbours(value) and low <= 0
        case n.Compare(comparator, value, n.Number(number)) if _counts_neighbours(value):
            if number > 0:
                return comparator in (n.Comparator.BELOW, n.Comparator.AT_MOST, n.Comparator.UNEQUAL)
            return comparator in (n.Comparator.EQUAL, n.Comparator.AT_MOST, n.Comparator.AT_LEAST)
    return False


def _counts_neighbours(value: Node) -> bool:
    is_count = isinstance(value, n.Figure) and value.aggregate in _COUNTS
    return is_count and any(step.many for path in paths([value]) for step in path)
