"""Says in one SELECT what SQL says with a subquery or a set operation."""

from dataclasses import replace

from askmesh.backends.from_sql.arithmetic import OrZero, factors
from askmesh.backends.from_sql.conditions import all_of, any_of, conjuncts, fails
from askmesh.backends.from_sql.joins import path_by_reference
from askmesh.backends.from_sql.names import Names, is_many
from askmesh.backends.from_sql.scope import OfRow, Row, cell, placed, rewritten
from askmesh.catalog.schema import Relation
from askmesh.query.nodes import (
    Aggregate,
    Arithmetic,
    Column,
    Combination,
    Combine,
    Comparator,
    Compare,
    Condition,
    Figure,
    Has,
    Members,
    Order,
    Query,
    Select,
    Share,
    Value,
)
from askmesh.query.scopes import own_nodes
from askmesh.query.tree import Node


def is_one_row(names: Names, query: Query) -> bool:
    return isinstance(query, Select) and not query.groups and _has_figure(names, query)


def _has_figure(names: Names, query: Select) -> bool:
    return any(map(names.holds_figure, query.columns))


def _is_filter(names: Names, query: Query) -> bool:
    """Whether it only picks rows of a class, and shows one value of each for a column."""
    if not isinstance(query, Select) or not isinstance(query.source, Members) or _has_figure(names, query):
        return False
    paths = [each.path for each in own_nodes([*query.columns, query.where]) if isinstance(each, Column)]
    return not (query.groups or query.having or query.places or any(map(is_many, paths)))


def _own_column(names: Names, value: Value | Query) -> Relation | None:
    if isinstance(value, Column) and len(value.path) == 1 and not value.path[0].backward:
        return names.catalog.relations[value.path[0].relation.id]
    return None


def membership(names: Names, column: OfRow, options: Query) -> Condition | None:
    """`id IN (SELECT customer_id FROM orders WHERE ...)` as "has an order that ..."."""
    if not (
        column.relation
        and column.is_own_column
        and isinstance(options, Select)
        and _is_filter(names, options)
    ):
        return None
    listed = _own_column(names, options.columns[0]) if len(options.columns) == 1 else None
    if listed is column.relation and names.identifies(listed):
        return OfRow(column.row, options.where) if options.where and not column.row.is_optional else None
    path = path_by_reference(names, column.relation, listed) if listed else ()
    if path and isinstance(options.where, Has):
        return OfRow(column.row, Has(path + options.where.path, options.where.where))
    return OfRow(column.row, Has(path, options.where)) if path else None


def combined(names: Names, combination: Combination, left: Query, right: Query) -> Query:
    """Two sets of one class's rows are one set with two conditions."""
    whole = Combine(combination, left, right)
    if not (
        isinstance(left, Select)
        and isinstance(right, Select)
        and _is_filter(names, left)
        and _is_filter(names, right)
    ):
        return whole
    owns = [_own_column(names, each) for each in left.columns]
    are_things = any(each and names.identifies(each) for each in owns)
    other: Condition | None = None
    if (left.source, left.columns) == (right.source, right.columns):
        other = right.where
    elif are_things and len(owns) == 1 and owns[0]:
        row = Row("")
        found = membership(names, cell(row, owns[0]), right)
        other = placed(found, {row: ()}) if found and combination is not Combination.EITHER else None
    if other and left.where and combination is Combination.EITHER:
        return replace(left, where=any_of(left.where, other), distinct=not are_things)
    if other and are_things and combination is not Combination.EITHER:
        test = other if combination is Combination.BOTH else fails(other)
        return replace(left, where=all_of([left.where, test]), distinct=False)
    return whole


def with_shares(query: Select) -> Select:
    """`100 * count(*) / (SELECT count(*) ...)` over the same rows as each group's share."""

    def share(node: Node) -> Node | None:
        match factors(node) if isinstance(node, Arithmetic) and query.groups else None:
            case (100, [OrZero(Figure() as part) | (Figure(Aggregate.COUNT) as part)], [Select() as whole]):
                if whole == Select(query.source, (part,), query.where, with_empty=query.with_empty):
                    return Share(part)
        return None

    return query.map_children(lambda clause: rewritten(clause, share))


def with_first_place(names: Names, query: Select) -> Select:
    """`WHERE age = (SELECT max(age) ...)` over the same rows as the first place by age."""
    if query.order or not _is_filter(names, query):
        return query
    for condition in conjuncts(query.where):
        others = [each for each in conjuncts(query.where) if each != condition]
        match condition:
            case Compare(Comparator.EQUAL, Value() as value, Select(columns=(Figure(aggregate),)) as best):
                is_extreme = aggregate in (Aggregate.LEAST, Aggregate.GREATEST)
                plain = Select(query.source, (Figure(aggregate, value),), best.where)
                if is_extreme and best == plain and set(conjuncts(best.where)) == set(others):
                    order = Order(value, descending=aggregate is Aggregate.GREATEST)
                    return replace(query, where=all_of(others), order=(order,), places=1)
    return query
