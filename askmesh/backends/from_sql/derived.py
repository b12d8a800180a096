"""Paths from the rows of a subquery, which a tree has only if the subquery has one column."""

from dataclasses import replace

from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.names import NO_WAY, Names, is_many
from askmesh.backends.from_sql.scope import rewritten
from askmesh.query.nodes import (
    Column,
    Combine,
    Defined,
    Has,
    Members,
    Only,
    Order,
    Output,
    Over,
    Query,
    Select,
    Step,
)
from askmesh.query.scopes import branches, is_grouped, own_nodes, paths, shown
from askmesh.query.tree import Node


def with_one_column(names: Names, select: Select) -> Select:
    """If paths start from its source's first column, the other columns are said as paths too."""
    source = select.source
    if not isinstance(source, Query):
        return select
    if select == Select(source, _outputs(source)) and isinstance(source, Select):
        return source
    own = [each for each in own_nodes([*shown(select), select.where]) if each != Column()]
    if _width(source) == 1 or not any(isinstance(each, Column | Defined | Has | Only | Over) for each in own):
        return select
    if isinstance(source, Select) and not (select.places or select.rank > 1 or select.distinct):
        inherited = tuple(
            Order(Output(source.columns.index(each.value)), each.descending)
            for each in source.order
            if each.value in source.columns
        )
        if select.order == inherited and len(inherited) == len(source.order) and not is_grouped(select):
            select = replace(select, order=())
    if found := _by_things(names, source):
        source, key = found
        select = select.map_children(lambda clause: _through_key(clause, key))
    first, others = _first_column(source)

    def change(node: Node) -> Node | None:
        if isinstance(node, Output) and node.place not in others:
            raise SqlNotConvertedError(Cause.JOIN, "FROM (SELECT ...)", "Give that subquery one column.")
        return others[node.place] if isinstance(node, Output) else None

    return replace(select.map_children(lambda clause: rewritten(clause, change)), source=first)


def _by_things(names: Names, query: Query) -> tuple[Query, Step] | None:
    """The query with things in its first column where it has their keys, and the step to such a key."""
    match query:
        case Select(Members(), (Column((*path, key)), *others)) if (
            not key.backward and key.relation != NO_WAY
        ):
            relation = names.catalog.relations[key.relation.id]
            if names.identifies(relation) and not (relation.target and not key.as_value):
                return replace(query, columns=(Column(tuple(path)), *others)), key
    return None


def _through_key(clause: Node, key: Step) -> Node:
    """A clause about keys, as said of their things."""
    there_and_back = (key, replace(key, backward=True))

    def change(node: Node) -> Node | None:
        if node == Output(0):
            return Column((key,))
        if isinstance(node, Column | Defined | Has | Only | Over):
            path = (key, *node.path)
            return replace(node, path=path[2:] if path[:2] == there_and_back else path)
        return None

    return rewritten(clause, change)


def _outputs(query: Query) -> tuple[Output, ...]:
    return tuple(map(Output, range(_width(query))))


def _width(query: Query) -> int:
    if isinstance(query, Combine):
        return _width(query.left)
    return len(query.columns) if isinstance(query, Select) else 1


def _first_column(query: Query) -> tuple[Query, dict[int, Column]]:
    """The same rows with only that column, and by their places the columns that it determines."""
    if isinstance(query, Combine):
        (left, others), (right, same) = _first_column(query.left), _first_column(query.right)
        if others == same and len(others) == _width(query):
            return replace(query, left=left, right=right), others
    elif isinstance(query, Select):
        first, others = query.columns[0], {0: Column()}
        if isinstance(query.source, Query) and query == Select(query.source, _outputs(query)):
            return _first_column(query.source)
        for place, column in enumerate(query.columns):
            if isinstance(first, Column) and isinstance(column, Column):
                start, rest = column.path[: len(first.path)], column.path[len(first.path) :]
                if start == first.path and not is_many(rest):
                    others[place] = Column(rest)
        narrow = replace(query, columns=(first,))
        has_same_rows = (
            set(branches(paths(shown(narrow)))) == set(branches(paths(shown(query))))
            and is_grouped(narrow) == is_grouped(query)
            and not query.distinct
        )
        if has_same_rows or len(others) == len(query.columns):
            return narrow, others
    raise SqlNotConvertedError(Cause.JOIN, "FROM (SELECT ...)", "Give that subquery one column.")
