"""Which parts of a tree speak of the same rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from askmesh.query.nodes import (
    And,
    Column,
    Condition,
    Figure,
    Has,
    Only,
    Output,
    Over,
    Path,
    Query,
    Select,
    Share,
    Value,
)
from askmesh.query.tree import Node


@dataclass(frozen=True)
class At(Value, Condition):
    """A `Has`, `Only` or `Over` that starts from the end of a path. Only unfolded definitions hold it."""

    path: Path
    node: Has | Only | Over


# What is below these speaks of other rows, or is only a path.
_ENDS = (Column, At, Has, Only, Over, Query)
OF_ROW = (Column, Output, At, Has, Only, Over)


def own_nodes(nodes: Iterable[Node | None], filters: bool = True) -> Iterator[Node]:
    """These nodes and those below that speak of the same rows; a figure's `where` only with `filters`."""
    for node in nodes:
        if node is None:
            continue
        yield node
        if not filters and isinstance(node, Figure | Share):
            yield from own_nodes((node.of,), filters)
        elif not isinstance(node, _ENDS):
            yield from own_nodes(node.children(), filters)


def paths(nodes: Iterable[Node | None]) -> list[Path]:
    """The paths that these values or conditions read, but for those that only filter a figure."""
    found = (node for node in own_nodes(nodes, filters=False) if isinstance(node, OF_ROW))
    return [node.path if isinstance(node, Column | At) else () for node in found]


def branches(found: Iterable[Path]) -> list[Path]:
    """Each beginning of these paths that ends in a step to several, once."""
    ends = (path[: end + 1] for path in found for end, step in enumerate(path) if step.many)
    return list(dict.fromkeys(ends))


def conjuncts(condition: Condition | None) -> Iterator[Condition]:
    """The conditions that must all be true."""
    if isinstance(condition, And):
        for each in condition.conditions:
            yield from conjuncts(each)
    elif condition is not None:
        yield condition


def uses_row(node: Node) -> bool:
    return any(isinstance(each, OF_ROW) for each in own_nodes((node,)))


def figures(nodes: Iterable[Node | None]) -> list[Figure]:
    return [node for node in own_nodes(nodes, filters=False) if isinstance(node, Figure)]


def shown(select: Select) -> list[Node | None]:
    """All that is computed after `where` has chosen the rows."""
    return [*select.columns, *select.groups, select.having, *(order.value for order in select.order)]


def is_grouped(select: Select) -> bool:
    """Whether it gives a row for each group, or one in all."""
    if select.groups or select.having or figures(shown(select)):
        return True
    has_query = any(isinstance(node, Query) for node in own_nodes(select.columns))
    return has_query and not any(map(uses_row, select.columns))
