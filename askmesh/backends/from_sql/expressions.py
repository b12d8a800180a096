"""Reads SQL's values, figures and conditions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from askmesh.backends.from_sql import conditions, dates
from askmesh.backends.from_sql.arithmetic import AllGroups, computed
from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.conditions import all_of, any_of, fails, kind_of, negated
from askmesh.backends.from_sql.date_functions import read_date
from askmesh.backends.from_sql.idioms import is_one_row, membership
from askmesh.backends.from_sql.names import named
from askmesh.backends.from_sql.scope import OfRow, Scope, rewritten
from askmesh.catalog.schema import ValueKind
from askmesh.query.nodes import (
    Aggregate,
    And,
    Boolean,
    Column,
    Comparator,
    Condition,
    Defined,
    Figure,
    In,
    Matches,
    Matching,
    Missing,
    Number,
    Operation,
    Query,
    Text,
    Value,
)
from askmesh.query.tree import Node

_COMPARATORS: dict[type, Comparator] = {
    exp.EQ: Comparator.EQUAL,
    exp.NEQ: Comparator.UNEQUAL,
    exp.LT: Comparator.BELOW,
    exp.LTE: Comparator.AT_MOST,
    exp.GT: Comparator.ABOVE,
    exp.GTE: Comparator.AT_LEAST,
}
_OPERATIONS: dict[type, Operation] = {
    exp.Add: Operation.PLUS,
    exp.Sub: Operation.MINUS,
    exp.Mul: Operation.TIMES,
    exp.Div: Operation.DIVIDED_BY,
}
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
_MATCHINGS: dict[type, Matching] = {
    exp.Contains: Matching.CONTAINS,
    exp.StartsWith: Matching.STARTS,
    exp.EndsWith: Matching.ENDS,
}
_FLOAT_DIGITS = 15  # A longer whole number would be rounded, and might then equal another key.
# These change nothing in a tree, where text has no case.
_TRANSPARENT = (exp.Paren, exp.Alias, exp.Lower, exp.Upper, exp.Collate, exp.TsOrDsToTimestamp)


@dataclass
class Expressions:
    scope: Scope
    # Reads a subquery, or EXISTS. One that is joined to the outer row becomes a value or condition of it.
    subquery: Callable[[exp.Expr, Scope], Node]

    def condition(self, sql: exp.Expr) -> Condition:
        return conditions.as_condition(self.read(sql)) or _refuse(sql)

    def operand(self, sql: exp.Expr) -> Value | Query:
        node = self.read(sql)
        return node if isinstance(node, Value | Query) else _refuse(sql)

    def value(self, sql: exp.Expr) -> Value:
        node = self.read(sql)
        return node if isinstance(node, Value) else _refuse(sql)

    def read(self, sql: exp.Expr) -> Node:
        while isinstance(sql, _TRANSPARENT):
            sql = sql.this
        if isinstance(sql, exp.Query | exp.Exists):
            return self.subquery(sql, self.scope)
        node = (
            self._plain(sql)
            or self._test(sql)
            or self._figure(sql)
            or read_date(sql, self.value)
            or _refuse(sql)
        )
        is_negated = (sql.this if isinstance(sql, exp.Escape) else sql).args.get("negate")
        return negated(node) if is_negated and isinstance(node, Condition) else node

    def _plain(self, sql: exp.Expr) -> Node | None:
        match sql:
            case exp.Column():
                return self._column(sql)
            case exp.Literal():
                is_long_key = sql.name.isdecimal() and len(sql.name) > _FLOAT_DIGITS
                return Text(sql.name) if sql.is_string or is_long_key else Number(float(sql.name))
            case exp.Boolean():
                return Boolean(sql.this)
            case exp.Neg():
                value = self.value(sql.this)
                return (
                    Number(-value.number)
                    if isinstance(value, Number)
                    else computed(Operation.MINUS, Number(0), value)
                )
            case exp.Nullif(this=exp.ConcatWs() as joined, expression=blank) if blank == exp.Literal.string(
                ""
            ):
                return self._thing_named(joined)
            case exp.ConcatWs():
                return self._thing_named(sql)
            case exp.Cast():
                return self._cast(sql)
            case _ if type(sql) in _OPERATIONS:
                divisor = sql.expression.unnest()
                # Dividing by zero gives a missing value anyway.
                if (
                    isinstance(sql, exp.Div)
                    and isinstance(divisor, exp.Nullif)
                    and divisor.expression.name == "0"
                ):
                    return computed(Operation.DIVIDED_BY, self.operand(sql.this), self.operand(divisor.this))
                return computed(_OPERATIONS[type(sql)], self.operand(sql.this), self.operand(sql.expression))
        return None

    def _column(self, sql: exp.Column) -> Node:
        if found := self.scope.find(sql):
            return found
        if sql.table or not (meant := named(sql.name, self.scope.aliases.items())):
            raise self.scope.unknown(sql)
        others = {name: each for name, each in self.scope.aliases.items() if each is not meant}
        return replace(self, scope=replace(self.scope, aliases=others)).read(meant)

    def _thing_named(self, sql: exp.ConcatWs) -> OfRow | None:
        """A row's name columns with spaces between them are the row itself, which is shown by its name."""
        separator, *parts = map(self.read, sql.expressions)
        for row in self.scope.rows:
            names = [self.scope.in_row(row, name) for name in row.of.names] if row.of else []
            if separator == Text(" ") and parts == names:
                return OfRow(row, Column())
        return None

    def _cast(self, sql: exp.Cast) -> Node | None:
        node = self.read(sql.this)
        if not isinstance(node, Value | Query):
            return node if sql.to.is_type(*exp.DataType.NUMERIC_TYPES) else None  # To be added up.
        if isinstance(node, Text) and sql.to.is_type(*exp.DataType.TEMPORAL_TYPES):
            return dates.literal(node.text)
        if isinstance(node, Value) and sql.to.is_type("date", "time"):
            return dates.day_of(node) if sql.to.is_type("date") else dates.TimeOfDay(node)
        is_kept = (
            (sql.to.is_type(*exp.DataType.REAL_TYPES) and kind_of(node) in (ValueKind.NUMBER, None))
            or (sql.to.is_type(*exp.DataType.INTEGER_TYPES) and dates.is_of_date(node))
            or (sql.to.is_type(*exp.DataType.TEXT_TYPES) and kind_of(node) in (ValueKind.TEXT, None))
            or (sql.to.is_type(*exp.DataType.TEMPORAL_TYPES) and kind_of(node) is ValueKind.DATE)
        )
        return node if is_kept else None

    def _test(self, sql: exp.Expr) -> Condition | None:
        match sql:
            case exp.And():
                return And(tuple(map(self.condition, sql.flatten())))
            case exp.Or():
                return any_of(*map(self.condition, sql.flatten()))
            case exp.Not() if isinstance(inner := sql.this.unnest(), exp.In) and inner.args.get("query"):
                return conditions.lacking(self.condition(inner), self.value(inner.this))
            case exp.Not() if _is_two_valued(inner := sql.this.unnest()):
                return fails(self.condition(inner))
            case exp.Not():
                return negated(self.condition(sql.this))
            case exp.Is() if isinstance(sql.expression, exp.Null):
                return Missing(self.value(sql.this))
            case _ if _is_two_valued(sql):
                return self.condition(sql.this)
            case exp.Between():
                low, high = (self.operand(sql.args[end]) for end in ("low", "high"))
                return conditions.between(self.value(sql.this), low, high)
            case exp.In() if query := sql.args.get("query"):
                return self._among(self.value(sql.this), self.operand(query))
            case exp.In() if sql.expressions:
                return conditions.among(self.value(sql.this), map(self.operand, sql.expressions))
            case exp.Like() | exp.ILike():
                return conditions.like(self.value(sql.this), self._text(sql.expression))
            case exp.Escape():
                escape = self._text(sql.expression)
                return conditions.like(self.value(sql.this.this), self._text(sql.this.expression), escape)
            case _ if type(sql) in _MATCHINGS:
                return Matches(_MATCHINGS[type(sql)], self.value(sql.this), self._text(sql.expression))
            case _ if type(sql) in _COMPARATORS:
                left, right = self.operand(sql.this), self.operand(sql.expression)
                # The first place may be shared, and then each of those that share it counts.
                if isinstance(sql, exp.EQ) and isinstance(left, Value) and isinstance(right, Query):
                    return (
                        conditions.compared(Comparator.EQUAL, left, right)
                        if is_one_row(self.scope.names, right)
                        else self._among(left, right)
                    )
                return conditions.compared(_COMPARATORS[type(sql)], left, right)
        return None

    def _among(self, value: Value, options: Value | Query) -> Condition:
        if isinstance(value, OfRow) and isinstance(options, Query):
            return membership(self.scope.names, value, options) or In(value, (options,))
        return In(value, (options,))

    def _text(self, sql: exp.Expr) -> str:
        node = self.read(sql)
        return node.text if isinstance(node, Text) else _refuse(sql)

    def _figure(self, sql: exp.Expr) -> Value | Query | None:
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
        node, where, otherwise = self._choice(sql.unnest())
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
        return then or _refuse(sql), self.condition(test), otherwise


def _is_two_valued(sql: exp.Expr) -> bool:
    """Whether it is `x IS TRUE` or `coalesce(x, FALSE)`, which are false where x is unknown."""
    if isinstance(sql, exp.Coalesce):
        return sql.expressions == [exp.false()]
    return isinstance(sql, exp.Is) and sql.expression == exp.true()


def _refuse(sql: exp.Expr) -> Any:
    raise SqlNotConvertedError(Cause.EXPRESSION, sql)
