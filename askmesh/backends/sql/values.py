"""The values and conditions that are written alike for rows and for groups."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from askmesh.backends.base import Thing
from askmesh.backends.sql import syntax
from askmesh.backends.sql.cells import Cell, compared, number_cell
from askmesh.backends.sql.context import Context, CurrencyCheck
from askmesh.backends.sql.joins import Subquery
from askmesh.backends.sql.syntax import Sql, number, operand
from askmesh.catalog.kinds import BOOLEAN, NUMBER, Type, precision_of
from askmesh.catalog.schema import ValueKind
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.moments import Precision
from askmesh.query.scopes import At
from askmesh.query.units import conversion

_PATTERNS = {n.Matching.CONTAINS: "%{}%", n.Matching.STARTS: "{}%", n.Matching.ENDS: "%{}"}
_SECONDS = {
    n.TimeUnit.WEEK: 604_800,
    n.TimeUnit.DAY: 86_400,
    n.TimeUnit.HOUR: 3_600,
    n.TimeUnit.MINUTE: 60,
    n.TimeUnit.SECOND: 1,
}
_HARMLESS_NAME = re.compile(r"[\w .,'&()-]{1,80}")


class Level(ABC):
    """The rows, or the groups, of one SELECT."""

    def __init__(self, context: Context) -> None:
        self.context, self.sql, self.cells = context, context.sql, context.cells

    @abstractmethod
    def select(self, columns: Sequence[Sql]) -> exp.Select: ...

    @abstractmethod
    def select_unchecked(self, columns: Sequence[Sql]) -> exp.Select:
        """The same before any amounts are compared."""

    @abstractmethod
    def own_value(self, node: n.Value) -> Cell | None:
        """The value, if this level has a way of its own to write it."""

    @abstractmethod
    def neighbours(self, node: n.Has | n.Only | At) -> Sql: ...

    def check_currencies(self, currencies: Sql | None, across_rows: bool) -> None:
        if currencies:
            self.context.currency_checks.append(CurrencyCheck(self.select_unchecked, currencies, across_rows))

    def value(self, node: n.Value | n.Query) -> Cell:
        if isinstance(node, n.Query):
            return self.context.scalar(node)
        if own := self.own_value(node):
            return own
        match node:
            case n.Text():
                return self.cells.text(node.text)
            case n.Number():
                return number_cell(node.number)
            case n.Boolean():
                return Cell(BOOLEAN, exp.Boolean(this=node.truth))
            case n.Moment():
                return self.cells.moment(node.text)
            case n.Arithmetic():
                return self._arithmetic(node.operation, self.value(node.left), self.value(node.right))
            case n.Convert():
                factor, offset = conversion(node.unit, node.into)
                cell = self._arithmetic(n.Operation.TIMES, self.value(node.of), number_cell(factor))
                return self._arithmetic(n.Operation.PLUS, cell, number_cell(offset)) if offset else cell
            case n.Elapsed():
                return Cell(NUMBER, self._elapsed(node.unit, self.value(node.start), self.value(node.end)))
            case n.DatePart():
                of = self.value(node.of)
                part = of.value if of.type.is_years else self.sql(node.unit, of.value)
                return Cell(NUMBER, part, is_weekday=node.unit is n.TimeUnit.WEEKDAY)
            case n.Period():
                cell = self.cells.coarser(self.value(node.of), precision_of(node.unit))
                return Cell(cell.type, cell.value)
        raise BadInputError(f"A {type(node).__name__} has no SQL here.")

    def _arithmetic(self, operation: n.Operation, left: Cell, right: Cell) -> Cell:
        currency = self.cells.currencies(left, right)
        if left.currency and right.currency:
            self.check_currencies(currency, across_rows=False)
            currency = None if operation is n.Operation.DIVIDED_BY else currency
        if operation is n.Operation.DIVIDED_BY and right.literal:
            return Cell(NUMBER, self.sql("over a constant", left.value, right.value), currency=currency)
        # A product of integers or decimals can overflow, which stops the whole query.
        is_risky = operation is n.Operation.TIMES and self.context.is_executed
        value = self.sql(
            operation, self.sql("as double", left.value) if is_risky else left.value, right.value
        )
        return Cell(NUMBER, value, currency=currency)

    def _elapsed(self, unit: n.TimeUnit, start: Cell, end: Cell) -> Sql:
        precision = min(start.type.precision, end.type.precision)
        if unit in _SECONDS and precision > Precision.DAY:
            ends = (start.utc, end.utc) if start.utc and end.utc else (start.value, end.value)
            return self._scaled(self.sql("seconds between", *ends), 1, _SECONDS[unit])
        first, last = (self.cells.coarser(cell, min(precision, Precision.DAY)).value for cell in (start, end))
        if unit in _SECONDS:
            return self._scaled(
                self.sql("days between", first, last), _SECONDS[n.TimeUnit.DAY], _SECONDS[unit]
            )
        if precision is Precision.YEAR:
            return self.sql("minus", last, first)
        if unit is n.TimeUnit.YEAR:
            return self.sql("years between", first, last)
        months = self.sql("months between", first, last)
        return months if unit is n.TimeUnit.MONTH else self.sql("truncated", self._scaled(months, 1, 3))

    def _scaled(self, value: Sql, unit: int, into: int) -> Sql:
        if unit > into:
            return self.sql("times", self.sql("as double", value), number(unit // into))
        return value if unit == into else self.sql("over a constant", value, number(into // unit))

    def condition(self, node: n.Condition) -> Sql:
        """SQL's unknown stands for false."""
        match node:
            case n.And():
                return syntax.all_of([self.condition(each) for each in node.conditions])
            case n.Or():
                return syntax.any_of([self.condition(each) for each in node.conditions])
            case n.Not():
                return syntax.negated(self.condition(node.condition))
            case n.Compare(n.Comparator.EQUAL, n.Value() as value, n.Query() as query) | n.Compare(
                n.Comparator.EQUAL, n.Query() as query, n.Value() as value
            ):
                return self._among(self.value(value), query)
            case n.Compare():
                left, right = self.value(node.left), self.value(node.right)
                self._check_comparison(left, right)
                return self.cells.compare(node.comparator, left, right)
            case n.Between():
                return self._between(self.value(node.value), self.value(node.low), self.value(node.high))
            case n.In():
                return self.is_in(self.value(node.value), node.options)
            case n.Matches():
                return self._matches(node)
            case n.Missing():
                return syntax.is_null(self.value(node.value).value)
            case n.Has() | n.Only() | At():
                return self.neighbours(node)
        raise BadInputError(f"A {type(node).__name__} has no SQL here.")

    def _check_comparison(self, left: Cell, right: Cell) -> None:
        if 0 not in (left.literal, right.literal):  # Zero is the same in every currency.
            across_rows = not (left.currency and right.currency)
            self.check_currencies(self.cells.currencies(left, right), across_rows)

    def _between(self, cell: Cell, low: Cell, high: Cell) -> Sql:
        self._check_comparison(cell, low)
        self._check_comparison(cell, high)
        (above, start), (below, end) = self.cells.aligned(cell, low), self.cells.aligned(cell, high)
        key = self.cells.key
        if _form(above) == _form(below):
            return exp.Between(this=operand(key(above)), low=operand(key(start)), high=operand(key(end)))
        at_least = compared(n.Comparator.AT_LEAST, key(above), key(start))
        return syntax.all_of([at_least, compared(n.Comparator.AT_MOST, key(below), key(end))])

    def is_in(self, cell: Cell, options: Sequence[n.Value | n.Things | n.Query]) -> Sql:
        alternatives = []
        lists: dict[object, tuple[Sql, list[Sql]]] = {}
        is_checked = False
        for option in options:
            if isinstance(option, n.Query):
                alternatives.append(self._among(cell, option))
                continue
            if isinstance(option, n.Things):
                others = [self._thing(self.context.things[each.id]) for each in option.things]
            else:
                others = [self.value(option)]
            for other in others:
                if other.currency or (not is_checked and other.literal != 0):
                    self._check_comparison(cell, other)
                    is_checked |= not other.currency
                own, other = self.cells.aligned(cell, other, for_equality=True)
                lists.setdefault(_form(own), (self.cells.key(own), []))[1].append(self.cells.key(other))
        for key, listed in lists.values():
            if len(listed) == 1:
                alternatives.append(compared(n.Comparator.EQUAL, key, listed[0]))
            else:
                alternatives.append(exp.In(this=operand(key), expressions=listed))
        return syntax.any_of(alternatives)

    def _thing(self, thing: Thing) -> Cell:
        value = self.sql.literal(thing.identity)
        if not self.context.is_executed and _HARMLESS_NAME.fullmatch(thing.name):
            value.add_comments([thing.name])  # A row's number alone tells a reader nothing.
        return Cell(Type(ValueKind.THING, thing.of), value, self.sql.text(thing.name))

    def _among(self, cell: Cell, query: n.Query) -> Sql:
        result = self.context.query(query)
        option = result.cells[0]
        if option.currency:
            rows = Subquery(self.context, result.select)
            every = rows.block.select([self.sql("all of", rows.lift(option.currency))])
            option = replace(option, currency=exp.Subquery(this=every))
        self._check_comparison(cell, option)
        own, option = self.cells.aligned(cell, option)
        listed = exp.Subquery(this=result.select([self.cells.key(option)]))
        return exp.In(this=operand(self.cells.key(own)), query=listed)

    def _matches(self, node: n.Matches) -> Sql:
        escaped = re.sub(r"[%_\\!]", r"!\g<0>", node.text)
        pattern = self.cells.text(_PATTERNS[node.matching].format(escaped))
        text = self.cells.as_text(self.value(node.value))
        like = exp.Like(this=self.cells.key(text), expression=self.cells.key(pattern))
        return like if escaped == node.text else exp.Escape(this=like, expression=exp.Literal.string("!"))


def _form(cell: Cell) -> object:
    """It is equal if one cell was aligned in the same way with two others."""
    return cell.type, cell.is_integer, cell.utc is None
