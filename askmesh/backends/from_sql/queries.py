"""Reads the clauses of a SELECT, set operations and subqueries."""

from contextlib import suppress
from dataclasses import replace

from sqlglot import exp

from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError, check_clauses
from askmesh.backends.from_sql.conditions import conjuncts, present_rows
from askmesh.backends.from_sql.correlated import exists, figure_of
from askmesh.backends.from_sql.expressions import Expressions
from askmesh.backends.from_sql.idioms import combined
from askmesh.backends.from_sql.joins import Joins
from askmesh.backends.from_sql.scope import AnyNeighbour, OfRow, Result, Row, Scope, cells, figures
from askmesh.backends.from_sql.shaping import UNCHOSEN, Shaping
from askmesh.backends.from_sql.tables import derived, read_table, renamed
from askmesh.query.nodes import (
    Combination,
    Comparator,
    Compare,
    Condition,
    Exists,
    Order,
    Query,
    Select,
    Value,
)
from askmesh.query.tree import Node

_COMBINATIONS: dict[type, Combination] = {
    exp.Union: Combination.EITHER,
    exp.Intersect: Combination.BOTH,
    exp.Except: Combination.EXCEPT,
}
_ORDERING = {"with_", "order", "limit", "offset"}
_FILTERING = {"with_", "expressions", "from_", "joins", "where"}
_CLAUSES = _ORDERING | _FILTERING | {"distinct", "group", "having"}


def read_query(sql: exp.Expr, outer: Scope, keeps_repeats: bool = False) -> Result:
    scope = outer.inner()
    if isinstance(sql, exp.Subquery):
        check_clauses(sql, {"this", "alias"})
        return read_query(sql.this, outer, keeps_repeats)
    if isinstance(sql, exp.Select):
        return _Select(sql, scope).result(keeps_repeats)
    if type(sql) not in _COMBINATIONS:
        raise SqlNotConvertedError(Cause.SYNTAX, sql, "Give one SELECT.")
    check_clauses(sql, _ORDERING | {"this", "expression", "distinct"})
    if not sql.args.get("distinct") and (keeps_repeats or not isinstance(sql, exp.Union)):
        raise SqlNotConvertedError(Cause.CLAUSE, f"{sql.key.upper()} ALL")
    _add_views(sql, scope)
    left, right = read_query(sql.this, scope), read_query(sql.expression, scope)
    query = combined(scope.names, _COMBINATIONS[type(sql)], left.query, right.query)
    if any(map(sql.args.get, ("order", "limit", "offset"))):
        scope.rows.append(row := derived(scope.names, "", Result(query, left.columns)))
        columns: list[tuple[str, Value | Query]] = list(row.outputs)
        draft = _ordered(Select(UNCHOSEN, tuple(each for _, each in columns)), sql, scope, columns)
        query = Shaping(scope.names, Joins(scope.names, [row], []), draft, False).select()
    return Result(query, left.columns)


def read_subquery(sql: exp.Expr, outer: Scope) -> Node:
    inner = (sql.this if isinstance(sql, exp.Exists) else sql).unnest()
    if isinstance(inner, exp.Select):
        select = _Select(inner, outer.inner())
        if joined := select.of_outer_row(is_test=isinstance(sql, exp.Exists)):
            return joined
        query = select.result().query
    else:
        query = read_query(inner, outer).query
    return Exists(query) if isinstance(sql, exp.Exists) else query


def _add_views(sql: exp.Expr, scope: Scope) -> None:
    if views := sql.args.get("with_"):
        check_clauses(views, {"expressions"})
        for view in views.expressions:
            result = read_query(view.this, scope, keeps_repeats=True)
            scope.views[view.alias] = renamed(result, view.alias_column_names)


def _ordered(draft: Select, sql: exp.Expr, scope: Scope, columns: list[tuple[str, Value | Query]]) -> Select:
    order = tuple(
        Order(_term(each.this, scope, columns, prefers_alias=True), bool(each.args.get("desc")))
        for each in (sql.args["order"].expressions if sql.args.get("order") else ())
    )
    places, skipped = _count(sql.args.get("limit")), _count(sql.args.get("offset"))
    if (skipped and not order) or (sql.args.get("limit") and not places):
        raise SqlNotConvertedError(Cause.CLAUSE, sql.args.get("limit") or sql.args["offset"])
    if not draft.groups and figures(*draft.columns) and not skipped:
        return draft  # It has one row.
    if places and not order:
        raise SqlNotConvertedError(Cause.UNORDERED, sql.args["limit"], "Say what to sort by.")
    return replace(draft, order=order, places=places, rank=skipped + 1)


def _count(clause: exp.Expr | None) -> int:
    if clause is None:
        return 0
    number, options = clause.args.get("count") or clause.expression, clause.args.get("limit_options")
    if not (number and number.is_int and number.name.isdecimal()) or (
        options and options.args.get("percent")
    ):
        raise SqlNotConvertedError(Cause.CLAUSE, clause)
    return int(number.name)


def _term(
    sql: exp.Expr, scope: Scope, columns: list[tuple[str, Value | Query]], prefers_alias: bool = False
) -> Value:
    """A term of GROUP BY or ORDER BY, which may be the place or name of a column."""
    found: Value | Query | None = None
    if sql.is_int:
        if not 1 <= int(sql.to_py()) <= len(columns):
            raise SqlNotConvertedError(Cause.UNKNOWN_COLUMN, sql)
        found = columns[int(sql.to_py()) - 1][1]
    elif prefers_alias and isinstance(sql, exp.Column) and not sql.table:
        found = next((each for name, each in columns if name.casefold() == sql.name.casefold()), None)
    return found if isinstance(found, Value) else Expressions(scope, read_subquery).value(sql)


class _Select:
    def __init__(self, sql: exp.Select, scope: Scope) -> None:
        check_clauses(sql, _CLAUSES)
        _add_views(sql, scope)
        self._sql, self._scope, self._read = sql, scope, Expressions(scope, read_subquery)
        self._conditions: list[Condition] = []
        first = sql.args["from_"].this if sql.args.get("from_") else None
        # LEFT JOINs from `(SELECT 1)` give a row though they find none.
        self._is_from_nothing = bool(first and first.this == exp.select("1") and sql.args.get("joins"))
        if first and not self._is_from_nothing:
            self._add_table(first)
        joins = [(join, *self._add_join(join)) for join in sql.args.get("joins") or ()]
        scope.aliases = {each.alias: each.this for each in sql.expressions if isinstance(each, exp.Alias)}
        self._outer_joins: list[Condition] = []
        self._require(self._conjuncts(sql.args["where"].this) if sql.args.get("where") else [])
        for join, row, using in reversed(joins):
            on = using + self._conjuncts(join.args.get("on"))
            if row.is_optional:
                self._conditions[:0] = on
                self._outer_joins += on
            else:
                self._require(on)

    def _conjuncts(self, sql: exp.Expr | None) -> list[Condition]:
        return [] if sql is None or sql == exp.true() else conjuncts(self._read.condition(sql))

    def _require(self, conditions: list[Condition]) -> None:
        """Add conditions that every row must pass. They may drop all the rows that a LEFT JOIN adds."""
        self._conditions[:0] = conditions
        for row in {row for each in conditions for row in present_rows(each)}.intersection(self._scope.rows):
            row.is_optional = False

    def _add_table(self, sql: exp.Expr) -> Row:
        self._scope.rows.append(read_table(sql, self._scope, read_query))
        return self._scope.rows[-1]

    def _add_join(self, join: exp.Join) -> tuple[Row, list[Condition]]:
        """The joined table, and the equalities of its USING."""
        if join.side not in ("", "LEFT") or join.kind not in ("", "INNER", "OUTER", "CROSS") or join.method:
            raise SqlNotConvertedError(Cause.JOIN, join)
        using = [exp.column(each.name) for each in join.args.get("using") or ()]
        earlier = [self._read.value(each) for each in using]
        row = self._add_table(join.this)
        row.is_optional = bool(join.side)
        equalities: list[Condition] = []
        for name, left in zip(using, earlier, strict=True):
            if not (right := self._scope.in_row(row, name.name)):
                raise self._scope.unknown(name)
            self._scope.merged.add(right)
            equalities.append(Compare(Comparator.EQUAL, left, right))
        return row, equalities

    def _joins(self, rows: list[Row], outer: Row | None = None) -> Joins:
        joins = Joins(self._scope.names, rows, self._conditions, outer)
        if any(each in joins.conditions for each in self._outer_joins):
            raise SqlNotConvertedError(Cause.JOIN, "LEFT JOIN", "Keep only the equal keys in its ON.")
        return joins

    def _columns(self) -> list[tuple[str, Value | Query]]:
        columns: list[tuple[str, Value | Query]] = []
        for each in self._sql.expressions:
            if not each.is_star or isinstance(each, exp.Subquery):
                columns.append((each.output_name, self._read.operand(each)))
                continue
            check_clauses(each if isinstance(each, exp.Star) else each.this, set())
            table = each.text("table")
            rows = [row for row in self._scope.rows if not table or row.is_called(table)]
            if not rows:
                raise SqlNotConvertedError(Cause.UNKNOWN_TABLE, each)
            columns += [
                c for row in rows for c in self._scope.columns(row) if table or c[1] not in self._scope.merged
            ]
        return columns

    def result(self, keeps_repeats: bool = False) -> Result:
        sql, scope, columns = self._sql, self._scope, self._columns()
        described = [(name, each.relation if isinstance(each, OfRow) else None) for name, each in columns]
        values = tuple(each for _, each in columns)
        if self._is_from_nothing:
            raise SqlNotConvertedError(Cause.JOIN, sql.args["from_"])
        if not scope.rows:
            return Result(_without_table(sql, values), described)
        groups: list[Value] = []
        if group := sql.args.get("group"):
            check_clauses(group, {"expressions", "all"})
            groups = [_term(each, scope, columns) for each in group.expressions]
            groups = groups or [each for each in values if isinstance(each, Value) and not figures(each)]
        if distinct := sql.args.get("distinct"):
            check_clauses(distinct, set())
        is_nested = scope.outer and scope.outer.outer
        _check_names([*groups, *(values if distinct or is_nested else ())], sql)
        having = self._read.condition(sql.args["having"].this) if sql.args.get("having") else None
        draft = Select(
            UNCHOSEN, values, groups=tuple(dict.fromkeys(groups)), having=having, distinct=bool(distinct)
        )
        draft = _ordered(draft, sql, scope, columns)
        keeps_repeats = (keeps_repeats or draft.places + draft.rank > 2) and not distinct
        return Result(Shaping(scope.names, self._joins(scope.rows), draft, keeps_repeats).select(), described)

    def of_outer_row(self, is_test: bool) -> Node | None:
        """EXISTS, or a figure, of the outer row's neighbours. None, if no condition joins that row."""
        rows = self._scope.rows
        used = cells(*(row.copied for row in rows), *self._conditions)
        outer = dict.fromkeys(each.row for each in used if each.row not in rows)
        if not outer:
            return None
        check_clauses(self._sql, _FILTERING | ({"distinct"} if is_test else set()))
        values = [value for _, value in self._columns()]
        if is_test != bool(figures(*values)):
            for start in outer:
                with suppress(SqlNotConvertedError):
                    joins = self._joins([start, *rows], start)
                    if node := exists(joins, start) if is_test else figure_of(joins, start, values):
                        defined = self._scope.names.as_defined(start.of, node)
                        return node if isinstance(node, AnyNeighbour) else OfRow(start, node, defined=defined)
        raise SqlNotConvertedError(Cause.CORRELATION, self._sql)


def _check_names(compared: list[Value | Query], sql: exp.Select) -> None:
    """Rows that are compared by their names alone would be told apart by a tree."""
    own = [each for each in compared if isinstance(each, OfRow)]
    if {each.row for each in own if each.is_name} - {
        each.row for each in own if each.is_identity or each.is_stored_identity
    }:
        raise SqlNotConvertedError(Cause.EXPRESSION, sql, "Use the row's key beside its name.")


def _without_table(sql: exp.Select, values: tuple[Value | Query, ...]) -> Query:
    """`SELECT EXISTS (...)`, or arithmetic on subqueries, which gives one row whatever its source."""
    check_clauses(sql, {"expressions", "with_"})
    if len(values) == 1 and isinstance(values[0], Query):
        return values[0]
    first = next((node for each in values for node in each.walk() if isinstance(node, Query)), None)
    if not isinstance(first, Select):
        raise SqlNotConvertedError(Cause.EXPRESSION, sql, "Name a table with FROM.")
    return Select(first.source, values)
