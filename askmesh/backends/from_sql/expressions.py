"""Reads SQL's values, figures and conditions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sqlglot import exp

from askmesh.backends.from_sql import conditions, dates
from askmesh.backends.from_sql.aggregates import Aggregates
from askmesh.backends.from_sql.arithmetic import OrZero, computed
from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError, refuse
from askmesh.backends.from_sql.conditions import any_of, fails, kind_of, negated
from askmesh.backends.from_sql.date_functions import read_date
from askmesh.backends.from_sql.idioms import is_one_row, membership
from askmesh.backends.from_sql.names import named
from askmesh.backends.from_sql.scope import OfRow, Scope
from askmesh.catalog.schema import ValueKind
from askmesh.query.nodes import (
    And,
    Boolean,
    Column,
    Comparator,
    Condition,
    In,
    Matches,
    Matching,
    Missing,
    Number,
    Operation,
    Query,
    Text,
    Things,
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
        if sql == exp.true():
            return conditions.ALWAYS
        return conditions.as_condition(self.read(sql)) or refuse(sql)

    def operand(self, sql: exp.Expr) -> Value | Query:
        node = self.read(sql)
        return node if isinstance(node, Value | Query) else refuse(sql)

    def value(self, sql: exp.Expr) -> Value:
        node = self.read(sql)
        return node if isinstance(node, Value) else refuse(sql)

    def read(self, sql: exp.Expr) -> Node:
        while isinstance(sql, _TRANSPARENT):
            sql = sql.this
        if isinstance(sql, exp.Query | exp.Exists):
            return self.subquery(sql, self.scope)
        node = (
            self._plain(sql)
            or self._test(sql)
            or Aggregates(self.scope, self.read, self.value, self.condition).figure(sql)
            or read_date(sql, self.value)
            or refuse(sql)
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
            case exp.Chr(expressions=[exp.Literal(this="0")]):
                return Text("\0")
            case exp.Concat():
                return Text("".join(map(self._text, sql.expressions)))
            case exp.Coalesce(this=exp.Sum(), expressions=[exp.Literal(this="0")]):
                return OrZero(self.value(sql.this))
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
                return OfRow(row, Column(), is_name=True)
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
                value, options = self.value(sql.this), list(map(self.operand, sql.expressions))
                return self._things(value, options) or conditions.among(value, options)
            case exp.Like() | exp.ILike():
                return conditions.like(self.value(sql.this), self._text(sql.expression))
            case exp.Escape():
                escape = self._text(sql.expression)
                return conditions.like(self.value(sql.this.this), self._text(sql.this.expression), escape)
            case _ if type(sql) in _MATCHINGS:
                return Matches(_MATCHINGS[type(sql)], self.value(sql.this), self._text(sql.expression))
            case _ if type(sql) in _COMPARATORS:
                left, right = self.operand(sql.this), self.operand(sql.expression)
                if all(isinstance(each, OfRow) and each.is_name for each in (left, right)):
                    return None
                if isinstance(sql, exp.EQ) and (things := self._things(left, [right])):
                    return things
                # The first place may be shared, and then each of those that share it counts.
                if isinstance(sql, exp.EQ) and isinstance(left, Value) and isinstance(right, Query):
                    return (
                        conditions.compared(Comparator.EQUAL, left, right)
                        if is_one_row(self.scope.names, right)
                        else self._among(left, right)
                    )
                return conditions.compared(_COMPARATORS[type(sql)], left, right)
        return None

    def _things(self, value: Value | Query, options: list[Value | Query]) -> Condition | None:
        """That a row is one of those with these stored numbers."""
        if not (
            isinstance(value, OfRow) and value.is_identity and all(isinstance(n, Number) for n in options)
        ):
            return None
        of, known = value.row.of or value.row.thing, self.scope.names.things
        base = of.base if of else ""
        found = [known.get((base, f"{n.number:.15g}")) for n in options if isinstance(n, Number)]
        if not all(found):
            raise SqlNotConvertedError(
                Cause.EXPRESSION, value.heading, "Pick the row by its key or its name."
            )
        return In(value, (Things(tuple(dict.fromkeys(filter(None, found)))),))

    def _among(self, value: Value, options: Value | Query) -> Condition:
        if isinstance(value, OfRow) and isinstance(options, Query):
            return membership(self.scope.names, value, options) or In(value, (options,))
        return In(value, (options,))

    def _text(self, sql: exp.Expr) -> str:
        node = self.read(sql)
        return node.text if isinstance(node, Text) else refuse(sql)


def _is_two_valued(sql: exp.Expr) -> bool:
    """Whether it is `x IS TRUE` or `coalesce(x, FALSE)`, which are false where x is unknown."""
    if isinstance(sql, exp.Coalesce):
        return sql.expressions == [exp.false()]
    return isinstance(sql, exp.Is) and sql.expression == exp.true()
