"""Respells the longer forms in the SQL of askmesh's own replies, so that people can hand that SQL back.

They spell out what a tree does anyway: it keeps ties, and groups and combines text without case.
"""

from typing import NamedTuple

from sqlglot import exp

# By the least and the greatest side that a row must be found on.
_SET_OPERATIONS: dict[tuple[str, ...], type[exp.SetOperation]] = {
    (): exp.Union,
    ("min 1", "max 2"): exp.Intersect,
    ("min 1", "max 1"): exp.Except,
}


def respelt(sql: exp.Expr) -> exp.Expr:
    whole = exp.Paren(this=sql)
    for select in list(sql.find_all(exp.Select))[::-1]:
        _drop_representatives(select)
        _limit_places(select)
        if combined := _set_operation(select):
            select.replace(combined)
    result: exp.Expr = whole.this.pop()
    return result


class First(NamedTuple):
    value: exp.Expr
    alike: list[exp.Expr]


def first_of_alike(sql: exp.Expr) -> First | None:
    """`CASE WHEN ROW_NUMBER() OVER (PARTITION BY id ORDER BY x) = 1 THEN x END` gives x once for each id."""
    window = sql.find(exp.Window) if isinstance(sql, exp.Case) else None
    if not window or not isinstance(window.this, exp.RowNumber) or not window.args.get("order"):
        return None
    order = window.args["order"].expressions[0]
    first = exp.If(this=exp.EQ(this=window.copy(), expression=exp.Literal.number(1)), true=order.this.copy())
    is_first = sql == exp.Case(ifs=[first]) and not order.args.get("nulls_first")
    return First(order.this, window.args.get("partition_by") or []) if is_first else None


def _conjuncts(clause: exp.Expr | None) -> list[exp.Expr]:
    return (
        []
        if clause is None
        else list(clause.this.flatten())
        if isinstance(clause.this, exp.And)
        else [clause.this]
    )


def _groups(select: exp.Select) -> list[exp.Expr]:
    return select.args["group"].expressions if select.args.get("group") else []


def _drop_representatives(select: exp.Select) -> None:
    """`MIN(city) ... GROUP BY LOWER(city)` only picks one spelling of each city."""
    caseless = [each.this for each in _groups(select) if isinstance(each, exp.Lower)]
    for least in list(select.find_all(exp.Min)):
        if least.this in caseless and least.parent_select is select:
            least.replace(least.this)


def _limit_places(select: exp.Select) -> None:
    """`QUALIFY RANK() OVER (ORDER BY x) <= 3` is `ORDER BY x LIMIT 3` with its ties."""
    order, first, last = select.args.get("order"), 1, 0
    tests = _conjuncts(select.args.get("qualify"))
    for test in tests[:]:
        window = test.this
        if isinstance(window, exp.Window) and isinstance(test, exp.LTE | exp.GTE) and test.expression.is_int:
            order = order or window.args.get("order")
            if not order or window != exp.Window(this=window.this.copy(), order=order.copy(), over="OVER"):
                return
            if (
                isinstance(test, exp.LTE)
                and isinstance(window.this, exp.Rank)
                and test.expression.to_py() > 0
            ):
                last = test.expression.to_py()
            elif (
                isinstance(test, exp.GTE)
                and isinstance(window.this, exp.Count)
                and window.this.this == exp.Star()
            ):
                first = test.expression.to_py()
            else:
                return
            tests.remove(test)
    if (
        not order
        or first < 1
        or 0 < last < first
        or (first, last) == (1, 0)
        or select.args.get("limit")
        or select.args.get("offset")
    ):
        return
    sorted_by = list(order.expressions[0].walk())
    if all(
        isinstance(t, exp.Not) and t.this.expression == exp.null() and t.this.this.unnest() in sorted_by
        for t in tests
    ):
        select.set("qualify", None)
        select.set("order", order.copy())
        select.offset(first - 1, copy=False)
        if last:
            select.limit(last - first + 1, copy=False)


def _set_operation(select: exp.Select) -> exp.Expr | None:
    """Two queries under UNION ALL, each marked with its side, and grouped by all their other columns."""
    table = select.args["from_"].this if select.args.get("from_") else None
    if not isinstance(table, exp.Subquery) or not isinstance(union := table.this, exp.Union):
        return None
    sides = [union.this.unnest().copy(), union.expression.unnest().copy()]
    if not all(isinstance(side, exp.Select) for side in sides):
        return None
    *names, marker = sides[0].named_selects
    marks = [side.expressions.pop().unalias().sql() for side in sides]
    keys = _groups(select) or (select.expressions if select.args.get("distinct") else [])
    grouped = {column.name for each in keys for column in each.find_all(exp.Column)}
    tests = tuple(
        f"{test.this.key} {test.expression.sql()}"
        if isinstance(test, exp.EQ) and [each.name for each in test.find_all(exp.Column)] == [marker]
        else "?"
        for test in _conjuncts(select.args.get("having"))
    )
    if (
        marks != ["1", "2"]
        or grouped != set(names)
        or tests not in _SET_OPERATIONS
        or any(each.find(exp.AggFunc) for each in select.expressions)
    ):
        return None
    combined = _SET_OPERATIONS[tests](this=sides[0].subquery(), expression=sides[1].subquery(), distinct=True)
    outer = select.copy()
    for clause in ("group", "having") if _groups(select) else ("distinct",):
        outer.set(clause, None)
    outer.args["from_"].this.set("this", combined)
    return outer
