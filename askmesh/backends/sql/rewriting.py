"""Says some parts of a query with others, so that the compiler has fewer to write."""

from dataclasses import replace

from askmesh.catalog.schema import Catalog, ValueKind
from askmesh.query import nodes as n
from askmesh.query.scopes import branches, figures, is_grouped, own_nodes, paths, shown, uses_row


def values_at(start: n.Query, path: n.Path) -> n.Select:
    """Each thing or value that the path leads to from a query's one column, once."""
    match start:
        case n.Select(columns=(n.Column(own),), order=()) if not is_grouped(start):
            # The start can take the path itself, unless its condition would then speak of those neighbours.
            further = set(branches([own + path])) - set(branches([own]))
            if further.isdisjoint(branches(paths([start.where]))):
                end = n.Column(own + path)
                is_present = n.Not(n.Missing(end))
                where = n.And((start.where, is_present)) if start.where else is_present
                return replace(start, columns=(end,), where=where, distinct=True)
    return n.Select(start, (n.Column(path),), n.Not(n.Missing(n.Column(path))), distinct=True)


def stored_values(stored: n.Stored, catalog: Catalog) -> n.Select:
    relation = catalog.relations[stored.relation.id]
    step = n.Step(stored.relation, as_value=relation.kind is ValueKind.THING, many=relation.is_many)
    column = n.Column((step,))
    where = n.In(column, tuple(map(n.Text, stored.texts)))
    return n.Select(n.Members(n.Term(relation.owner)), (column,), where, distinct=True)


def grouped_if_distinct(select: n.Select) -> n.Select:
    """Equal rows are one group, which takes its best place in the order."""
    if not select.distinct or (is_grouped(select) and not select.groups):
        return select
    if select.groups or not all(map(uses_row, select.columns)):
        columns = (*select.columns, *(order.value for order in select.order))
        inner = replace(select, columns=columns, order=(), places=0, rank=1, distinct=False)
        outputs = tuple(n.Output(columns.index(column)) for column in select.columns)
        order = tuple(replace(each, value=n.Output(columns.index(each.value))) for each in select.order)
        select = n.Select(inner, outputs, order=order, places=select.places, rank=select.rank)
    order = tuple(
        each if each.value in select.columns else replace(each, value=n.Figure(_best(each), each.value))
        for each in select.order
    )
    groups = tuple(column for column in dict.fromkeys(select.columns) if isinstance(column, n.Value))
    return replace(select, groups=groups, order=order, distinct=False)


def _best(order: n.Order) -> n.Aggregate:
    return n.Aggregate.GREATEST if order.descending else n.Aggregate.LEAST


def covering(select: n.Select) -> n.Figure:
    """Counts the rows behind the figures. If all are of one value, a row that lacks it is left out."""
    used = {(figure.of, figure.where) for figure in figures(shown(select))}
    if len(used) > 1:
        return n.Figure(n.Aggregate.COUNT)
    value, where = used.pop()
    if not branches(paths([value])) and all(isinstance(node, n.Column) for node in own_nodes([value])):
        return n.Figure(n.Aggregate.COUNT, value, where)
    has_value = n.Not(n.Missing(value))
    return n.Figure(n.Aggregate.COUNT, where=n.And((has_value, where)) if where else has_value)
