"""Merges a subquery in FROM into the SELECT that reads it, if it only picks rows and computes columns."""

from sqlglot import exp

from askmesh.backends.from_sql.names import Names

_PLAIN = {"expressions", "from_", "joins", "where"}


def merged(sql: exp.Expr, names: Names) -> exp.Expr:
    for select in list(sql.find_all(exp.Select))[::-1]:
        table = select.args["from_"].this if select.args.get("from_") else None
        if isinstance(table, exp.Subquery) and _can_merge(select, table, names):
            _merge(select, table)
    return sql


def _aliases(nodes: list[exp.Expr]) -> list[str]:
    return [each.alias_or_name.casefold() for each in nodes if isinstance(each, exp.Table | exp.Subquery)]


def _can_merge(select: exp.Select, table: exp.Subquery, names: Names) -> bool:
    def is_closed(node: exp.Expr) -> bool:
        return node is table or (isinstance(node, exp.Subquery) and bool(node.alias and names.stored(node)))

    inner, outside = table.this, list(select.walk(prune=is_closed))
    if not isinstance(inner, exp.Select) or not inner.args.get("from_") or table.alias_column_names:
        return False
    inside = list(inner.walk(prune=is_closed))
    own = [each for each in inside if isinstance(each, exp.AggFunc) and each.parent_select is inner]
    windows = [each for each in inside if isinstance(each, exp.Window) and each.parent_select is inner]
    return (
        _PLAIN.issuperset(name for name, clause in inner.args.items() if clause)
        and all(isinstance(each, exp.RowNumber) for each in own)
        and not (windows and (select.args.get("joins") or select.args.get("where")))
        and not select.is_star
        and not inner.is_star
        # With a table's name before every column, and no name used twice, no column changes its meaning.
        and all(each.table for each in (*outside, *inside) if isinstance(each, exp.Column))
        and set(_aliases(outside)) & set(_aliases(inside)) <= {""}
        and _aliases(outside).count(table.alias.casefold()) == 1
        and len(set(inner.named_selects)) == len(inner.named_selects)
        and all(each.name in inner.named_selects for each in _uses(select, table))
    )


def _uses(select: exp.Select, table: exp.Subquery) -> list[exp.Column]:
    columns = (each for each in select.walk(prune=lambda node: node is table) if isinstance(each, exp.Column))
    return [each for each in columns if each.table.casefold() == table.alias.casefold()]


def _merge(select: exp.Select, table: exp.Subquery) -> None:
    inner = table.this
    values = {each.output_name: each.unalias() for each in inner.expressions}
    for column in _uses(select, table):
        value = values[column.name].copy()
        is_selected = column.parent is select and column.arg_key == "expressions"
        column.replace(exp.Alias(this=value, alias=column.this) if is_selected else value)
    select.set("from_", inner.args["from_"])
    select.set("joins", [*(inner.args.get("joins") or ()), *(select.args.get("joins") or ())])
    if inner.args.get("where"):
        select.where(inner.args["where"].this, copy=False)
