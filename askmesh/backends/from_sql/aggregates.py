"""Reads SQL's aggregates as figures."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlglot import exp

from askmesh.backends.from_sql import conditions
from askmesh.backends.from_sql.arithmetic import AllGroups, computed
from askmesh.backends.from_sql.causes import refuse
from askmesh.backends.from_sql.conditions import all_of, fails, kind_of
from askmesh.backends.from_sql.scope import OfRow, Once, Scope, rewritten
from askmesh.backends.from_sql.spellings import first_of_alike
from askmesh.catalog.schema import ValueKind
from askmesh.query.nodes import (
    Aggregate,
    Column,
    Condition,
    Defined,
    Figure,
    Number,
    Operation,
    Query,
    Text,
    Value,
)
from askmesh.query.tree import Node

_AGGREGATES: dict[type, Aggregate] = {
    exp.Count: Aggregate.COUNT,
    exp.Sum: Aggregate.SUM,
    exp.Avg: Aggregate.MEAN,
    exp.Median: Aggregate.MEDIAN,
    exp.Stddev: Aggregate.STANDARD_DEVIATION,
    exp.StddevSamp: Aggregate.STANDARD_DEVIATION,
    exp.Min: Aggregate.LEAST,
    exp.Max: Aggregate.GREATEST,
}


@dataclass
class Aggregates:
    scope: Scope
    # These read the expressions inside an aggregate.
    read: Callable[[exp.Expr], Node]
    value: Callable[[exp.Expr], Value]
    condition: Callable[[exp.Expr], Condition]

    def figure(self, sql: exp.Expr) -> Value | Query | None:
        match sql:
            case exp.Filter():
                figure, passing = self.read(sql.this), self.condition(sql.expression.this)
                return (
                    replace(figure, where=all_of([figure.where, passing]))
                    if isinstance(figure, Figure)
                    else None
                )
            case exp.ArgMin() | exp.ArgMax() if sql.expression == exp.Lower(this=sql.this.copy()):
                aggregate = Aggregate.LEAST if isinstance(sql, exp.ArgMin) else Aggregate.GREATEST
                return self._aggregated(aggregate, sql.this)
            case exp.CountIf():
                return Figure(Aggregate.COUNT, where=self.condition(sql.this))
            case exp.Window() if isinstance(sql.this, exp.Sum) and sql.sql().endswith(" OVER ()"):
                return AllGroups(self.value(sql.this.this))
            case _ if type(sql) in _AGGREGATES and not sql.expressions:
                return self._aggregated(_AGGREGATES[type(sql)], sql.this)
        return None

    def _aggregated(self, aggregate: Aggregate, sql: exp.Expr | None) -> Value | Query | None:
        if isinstance(sql, exp.Distinct):
            if len(sql.expressions) != 1 or aggregate not in (
                Aggregate.COUNT,
                Aggregate.LEAST,
                Aggregate.GREATEST,
            ):
                return None
            aggregate = Aggregate.DISTINCT_COUNT if aggregate is Aggregate.COUNT else aggregate
            sql = sql.expressions[0]
        if sql is None or isinstance(sql, exp.Star):
            return Figure(aggregate) if aggregate is Aggregate.COUNT else None
        if isinstance(sql, exp.Lower):
            sql = sql.this
        if first := first_of_alike(sql):
            figure = self._aggregated(aggregate, first.value)
            return Once(figure, tuple(map(self.value, first.alike))) if isinstance(figure, Figure) else None
        node, where, otherwise = self._choice(sql.unnest())
        if aggregate is Aggregate.DISTINCT_COUNT and isinstance(node, OfRow) and node.is_name:
            return None
        if (
            aggregate is Aggregate.DISTINCT_COUNT
            and isinstance(node, OfRow)
            and node.is_numbering
            and not otherwise
        ):
            counted = Column() if node.row.query else OfRow(node.row, Column())
            return Once(Figure(Aggregate.COUNT, counted, where), (node,))
        node = rewritten(
            node, lambda each: each.addend if isinstance(each, OfRow) and each.is_figure else None
        )
        is_test = not isinstance(node, Value | Query) or self._is_truth(node)
        if is_test and not where and aggregate in (Aggregate.SUM, Aggregate.MEAN):
            node, where, otherwise = Number(1), conditions.as_condition(node), Number(0)
        if aggregate is Aggregate.MEAN and isinstance(node, Number) and otherwise == Number(0):
            passing = computed(Operation.TIMES, node, Figure(Aggregate.COUNT, where=where))
            return computed(Operation.DIVIDED_BY, passing, Figure(Aggregate.COUNT))
        if not isinstance(node, Value) or (
            otherwise and (aggregate, otherwise) != (Aggregate.SUM, Number(0))
        ):
            return None
        if (aggregate, node) == (Aggregate.SUM, Number(1)) or (
            aggregate is Aggregate.COUNT and isinstance(node, Number | Text)
        ):
            return Figure(Aggregate.COUNT, where=where)
        return Figure(aggregate, node, where)

    def _is_truth(self, node: Value | Query) -> bool:
        if isinstance(node, OfRow) and isinstance(node.node, Defined):
            return self.scope.names.is_condition(node.node)
        return kind_of(node) is ValueKind.BOOLEAN

    def _choice(self, sql: exp.Expr) -> tuple[Node, Condition | None, Node | None]:
        """What a CASE of one branch gives, when it does, and what it gives otherwise."""
        if isinstance(sql, exp.Case) and len(sql.args["ifs"]) == 1:
            branch, default = sql.args["ifs"][0], sql.args.get("default")
            test = exp.EQ(this=sql.this.copy(), expression=branch.this.copy()) if sql.this else branch.this
        elif isinstance(sql, exp.If):
            branch, default, test = sql, sql.args.get("false"), sql.this
        else:
            return self.read(sql), None, None
        then, otherwise = (
            None if each is None or isinstance(each, exp.Null) else self.read(each)
            for each in (branch.args["true"], default)
        )
        if otherwise and then in (None, Number(0)):
            return otherwise, fails(self.condition(test)), then
        return then or refuse(sql), self.condition(test), otherwise
