"""Builds sqlglot's nodes and writes them out. Names and values only ever enter as identifiers and literals.

A node may be used in several places of a statement, so none is changed once it is built.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, reduce
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from askmesh.backends.sql.dialects import DUCKDB, OVERRIDES
from askmesh.catalog.schema import Table
from askmesh.errors import BadInputError

Sql = exp.Expr
MAX_NODES = 25_000
TOO_LARGE = "The query is too large once it is written as SQL. Make it simpler."
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# DuckDB's keywords that cannot be names, and that sqlglot does not list.
_MORE_KEYWORDS = "at by"
_OPERATORS = (exp.Binary, exp.Not, exp.In, exp.Between)


class Syntax:
    def __init__(self, dialect: str) -> None:
        if dialect not in OVERRIDES:
            raise BadInputError(f"There is no SQL dialect {dialect!r}. Use one of {', '.join(OVERRIDES)}.")
        self.dialect = dialect
        self.is_duckdb = dialect == "duckdb"

    def can(self, operation: str) -> bool:
        return OVERRIDES[self.dialect].get(operation, "") is not None

    def __call__(self, operation: str, a: Sql | None = None, b: Sql | None = None) -> Sql:
        """The SQL of one of the operations in `dialects`."""
        if not self.can(operation):
            raise BadInputError(f"The query needs `{operation}`, which {self.dialect} does not have.")
        filled: Sql = _filled(_template(operation, self.dialect), {"a": a, "b": b}, None)
        return filled

    def name(self, name: str) -> exp.Identifier:
        is_plain = self.is_duckdb and _PLAIN_NAME.fullmatch(name) and name.lower() not in _keywords()
        return exp.Identifier(this=name, quoted=not is_plain)

    def column(self, alias: str, name: str) -> Sql:
        return exp.Column(this=self.name(name), table=exp.Identifier(this=alias, quoted=False))

    def named(self, value: Sql, name: str) -> Sql:
        is_named = isinstance(value, exp.Column) and value.name == name
        return value if is_named else exp.Alias(this=value, alias=self.name(name))

    def table(self, table: Table) -> Sql:
        if not table.query:
            return exp.Table(this=self.name(table.name))
        return exp.Subquery(this=exp.Var(this=table.query) if self.is_duckdb else _parsed(table.query))

    def text(self, text: str) -> Sql:
        """A statement cannot hold the character NUL, so a function gives it."""
        first, *others = map(exp.Literal.string, text.split("\0"))
        parts = [each for other in others for each in (self("nul"), other)]
        return exp.Anonymous(this="CONCAT", expressions=[first, *parts]) if parts else first

    def literal(self, value: str | int) -> Sql:
        return self.text(value) if isinstance(value, str) else number(value)

    def write(self, statement: Sql) -> str:
        if _is_too_large(statement):
            raise BadInputError(TOO_LARGE)
        try:
            # Writing starts with a copy, in which no node is shared.
            return _dialect(self.dialect).generate(statement, copy=True, unsupported_level=ErrorLevel.RAISE)
        except RecursionError:
            raise BadInputError(TOO_LARGE) from None
        except SqlglotError as error:
            raise BadInputError(f"The query cannot be written for {self.dialect}: {error}") from error


def _is_too_large(statement: Sql) -> bool:
    """A shared node counts each time that it is used."""
    waiting = [statement]
    for _ in range(MAX_NODES):
        if not waiting:
            return False
        node = waiting.pop()
        waiting += node.iter_expressions()
        if isinstance(node, exp.Nullif):
            waiting.append(node.this)  # DuckDB writes it out twice, so nested divisions double each time.
    return True


@cache
def _dialect(name: str) -> sqlglot.Dialect:
    return sqlglot.Dialect.get_or_raise(name)


@cache
def _keywords() -> frozenset[str]:
    duckdb = _dialect("duckdb")
    words = " ".join([*duckdb.tokenizer_class.KEYWORDS, *duckdb.generator_class.RESERVED_KEYWORDS])
    return frozenset(f"{words} {_MORE_KEYWORDS}".lower().split())


@cache
def _template(operation: str, dialect: str) -> Sql:
    own = OVERRIDES[dialect].get(operation)
    # In DuckDB's SQL a colon can also give an alias, so the operands are read as columns.
    text = re.sub(r":([ab])\b", r"\1", own or DUCKDB[operation])
    return sqlglot.parse_one(text, read=dialect if own else "duckdb")


@lru_cache(maxsize=1024)
def _parsed(query: str) -> Sql:
    return sqlglot.parse_one(query, read="duckdb")


def _filled(part: Any, operands: dict[str, Any], parent: Sql | None) -> Any:
    if isinstance(part, exp.Column):
        return operand(operands[part.name]) if isinstance(parent, _OPERATORS) else operands[part.name]
    if isinstance(part, list):
        return [_filled(each, operands, parent) for each in part]
    if isinstance(part, Sql) and not isinstance(part, exp.Literal | exp.DataType | exp.Var):
        return type(part)(**{key: _filled(each, operands, part) for key, each in part.args.items()})
    return part


def operand(value: Sql) -> Sql:
    return exp.Paren(this=value) if isinstance(value, _OPERATORS) else value


def number_text(value: float) -> str:
    return str(int(value)) if abs(value) < 2**63 and value == int(value) else repr(float(value))


def number(value: float) -> Sql:
    text = number_text(value)
    # SQL reads a fraction as a decimal, and a long decimal does not become the nearest double.
    is_long = len(text) > 16 and "." in text and "e" not in text
    return exp.Literal(this=text + "e0" * is_long, is_string=False)


def _chained(kind: type[Sql], parts: Iterable[Sql]) -> Sql:
    return reduce(lambda left, right: kind(this=left, expression=right), parts)


def all_of(conditions: Sequence[Sql]) -> Sql:
    if len(conditions) <= 1:
        return conditions[0] if conditions else exp.true()
    return _chained(exp.And, (exp.Paren(this=c) if isinstance(c, exp.Or) else c for c in conditions))


def any_of(conditions: Sequence[Sql]) -> Sql:
    if len(conditions) == 1:
        return conditions[0]
    return _chained(exp.Or, (exp.Paren(this=c) if isinstance(c, exp.And) else c for c in conditions))


def is_null(value: Sql) -> Sql:
    return exp.Is(this=operand(value), expression=exp.Null())


def is_present(value: Sql) -> Sql:
    return exp.Is(this=operand(value), expression=exp.Null(), negate=True)


def negated(condition: Sql) -> Sql:
    """True wherever the condition is not, even where SQL would say that it is unknown."""
    if isinstance(condition, exp.Is):
        return is_null(condition.this) if condition.args.get("negate") else is_present(condition.this)
    if isinstance(condition, exp.Exists):
        return exp.Not(this=condition)
    return exp.Not(this=or_else(condition, exp.false()))


def or_else(value: Sql, otherwise: Sql) -> Sql:
    return exp.Coalesce(this=value, expressions=[otherwise])


def when(condition: Sql | None, value: Sql) -> Sql:
    return value if condition is None else exp.Case(ifs=[exp.If(this=condition, true=value)])


def ordered(value: Sql, descending: bool = False) -> Sql:
    return exp.Ordered(this=value, desc=descending or None, nulls_first=False)


def window(function: Sql, partition: Sequence[Sql] = (), order: Sequence[Sql] = ()) -> Sql:
    ordering = exp.Order(expressions=list(order)) if order else None
    return exp.Window(this=function, partition_by=list(partition), order=ordering, over="OVER")


def count_rows() -> Sql:
    return exp.Count(this=exp.Star())
