"""What tells a query's rows apart, so that the rows behind each can be found later."""

from dataclasses import replace

from askmesh.query.nodes import Column, Combine, Query, Select, Value
from askmesh.query.scopes import branches, figures, is_grouped, paths, shown, uses_row


def row_keys(select: Select) -> tuple[Value, ...]:
    """Values of the source's rows. Those that agree in all of them give the same row of the query."""
    is_of_several = isinstance(select.source, Query) and width(select.source) > 1
    if is_grouped(select) and not select.distinct:
        return select.groups
    if select.distinct or is_of_several:
        return tuple(each for each in select.columns if isinstance(each, Value) and is_plain(each))
    return Column(), *map(Column, branches(paths(shown(select))))


def is_plain(value: Value | Query) -> bool:
    """Whether each row of the source has one of its own."""
    return uses_row(value) and not figures([value])


def keyed(query: Query) -> Query:
    """The same rows, with their keys after the asked columns."""
    if not isinstance(query, Select):
        return query
    hidden = (key for key in dict.fromkeys(row_keys(query)) if key not in query.columns)
    return replace(query, columns=(*query.columns, *hidden))


def width(query: Query) -> int:
    """Its number of columns."""
    match query:
        case Select():
            return len(query.columns)
        case Combine():
            return width(query.left)
    return 1
