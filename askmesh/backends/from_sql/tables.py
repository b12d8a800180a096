"""Reads one table of FROM: a class, a relation's pairs, or a subquery."""

from collections.abc import Callable

from sqlglot import exp

from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError, check_clauses
from askmesh.backends.from_sql.names import Names, named
from askmesh.backends.from_sql.scope import OfRow, Result, Row, Scope, Unfinished
from askmesh.catalog.schema import Class, Relation
from askmesh.query.nodes import Column, Output, Text


def read_table(sql: exp.Expr, scope: Scope, read_query: Callable[[exp.Expr, Scope, bool], Result]) -> Row:
    alias, is_table = sql.alias_or_name, isinstance(sql, exp.Table) and isinstance(sql.this, exp.Identifier)
    if not isinstance(sql, exp.Subquery) and (not is_table or sql.alias_column_names):
        raise SqlNotConvertedError(Cause.UNKNOWN_TABLE, sql)
    check_clauses(sql, {"this", "alias", "db"})
    if is_table and (view := named(sql.name, scope.views.items())):
        return derived(scope.names, alias, view)
    if not sql.alias_column_names and (stored := scope.names.stored(sql)):
        return Row(alias, stored) if isinstance(stored, Class) else _pairs(alias, stored)
    if is_table:
        return Row(alias, scope.names.table(sql.name))
    clauses = {name for name, clause in sql.this.args.items() if clause}
    match [] if sql.alias_column_names else sql.this.expressions:
        case [exp.Star() as star, exp.Alias(this=exp.Window() as window) as number] if clauses == {
            "expressions",
            "from_",
        } and (star.sql(), window.sql()) == ("*", "ROW_NUMBER() OVER ()"):
            row = read_table(sql.this.args["from_"].this, scope, read_query)
            row.alias, row.numbering = alias, number.alias
            return row
        case [one, *_] if clauses == {"expressions"} and isinstance(one.unalias(), exp.Column):
            if scope.outer and (copied := scope.outer.find(one.unalias())):
                thing = (copied.row.of or copied.row.thing) if copied.is_identity else None
                row = Row(alias, copied=copied, thing=thing and scope.names.catalog.classes[thing.base])
                heading = copied.heading or one.output_name
                row.outputs = [(one.output_name, OfRow(row, Column(), copied.relation, heading))]
                return row
    return derived(scope.names, alias, renamed(read_query(sql, scope, True), sql.alias_column_names))


def _pairs(alias: str, relation: Relation) -> Row:
    row = Row(alias, pairs=relation)
    for name in (relation.pair_owner, *(near for near, _ in relation.on)):
        row.outputs.append((name, OfRow(row, Unfinished(Text(name)), heading=name)))
    if relation.value and not relation.on:
        for name in filter(None, (relation.value.column, relation.value.written)):
            row.outputs.append((name, OfRow(row, Column(), relation, name)))
    return row


def renamed(result: Result, names: list[str]) -> Result:
    first = [(name, held) for name, (_, held) in zip(names, result.columns, strict=False)]
    return Result(result.query, first + result.columns[len(first) :])


def derived(names: Names, alias: str, result: Result) -> Row:
    """Only its first column can be joined, since a tree's paths start from that."""
    row = Row(alias, query=result.query, thing=names.class_at(result.query))
    heading = row.thing.identity if row.thing else result.columns[0][0]
    row.outputs = [
        (name, OfRow(row, Output(place), held, "" if place else heading))
        for place, (name, held) in enumerate(result.columns)
    ]
    return row
