"""Builds conditions from parts that have been read, keeping SQL's treatment of missing values."""

import re
from collections.abc import Iterable
from dataclasses import replace

from askmesh.backends.from_sql import dates
from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.scope import OfRow, Row, cells
from askmesh.catalog.schema import ValueKind
from askmesh.query.nodes import (
    And,
    Between,
    Boolean,
    Comparator,
    Compare,
    Condition,
    DatePart,
    Defined,
    Figure,
    In,
    Matches,
    Matching,
    Missing,
    Moment,
    Not,
    Number,
    Or,
    Over,
    Query,
    Text,
    Value,
)
from askmesh.query.tree import Node

_OPPOSITES = {
    Comparator.EQUAL: Comparator.UNEQUAL,
    Comparator.BELOW: Comparator.AT_LEAST,
    Comparator.ABOVE: Comparator.AT_MOST,
}
_OPPOSITES |= {two: one for one, two in _OPPOSITES.items()}
_MIRRORED = {Comparator.BELOW: Comparator.ABOVE, Comparator.AT_MOST: Comparator.AT_LEAST}
_MIRRORED |= {two: one for one, two in _MIRRORED.items()}
_TRUTHS = dict.fromkeys(("1", "t", "true", "y", "yes"), True) | dict.fromkeys(
    ("0", "f", "false", "n", "no"), False
)
ALWAYS = Compare(Comparator.EQUAL, Number(1), Number(1))
_LITERALS = (Text, Number, Boolean, Moment)


def conjuncts(condition: Condition | None) -> list[Condition]:
    if isinstance(condition, And):
        return [part for each in condition.conditions for part in conjuncts(each)]
    return [condition] if condition and condition != ALWAYS else []


def all_of(conditions: Iterable[Condition | None]) -> Condition | None:
    found = tuple(dict.fromkeys(part for each in conditions for part in conjuncts(each)))
    return And(found) if len(found) > 1 else next(iter(found), None)


def any_of(*conditions: Condition) -> Condition:
    return Or(tuple(part for c in conditions for part in (c.conditions if isinstance(c, Or) else (c,))))


def fails(condition: Condition) -> Condition:
    """True of every row that does not pass, those with missing values included."""
    return condition.condition if isinstance(condition, Not) else Not(condition)


def negated(condition: Condition) -> Condition:
    """SQL's NOT, which a missing value passes no more than it passes the condition."""
    match condition:
        case And(parts):
            return any_of(*map(negated, parts))
        case Or(parts):
            return And(tuple(map(negated, parts)))
        case Compare(comparator):
            return replace(condition, comparator=_OPPOSITES[comparator])
        case In(value) | Between(value) | Matches(value=value):
            return lacking(condition, value)
    return fails(condition)


def lacking(condition: Condition, value: Value) -> Condition:
    """That the value is there, and fails the condition."""
    is_there = isinstance(value, OfRow) and value.is_always_there
    return fails(condition) if is_there else And((fails(condition), Not(Missing(value))))


def present_rows(condition: Condition) -> set[Row]:
    """The tables that must have a row for the condition to hold."""
    match condition:
        case And(parts):
            return set().union(*map(present_rows, parts))
        case Or(parts):
            return set.intersection(*map(present_rows, parts))
        case Compare() | Between() | Matches() | Not(Missing()):
            return _needed(condition)
        case In(value):
            return _needed(value)
    return set()


def _needed(node: Node) -> set[Row]:
    """A count of a missing row's neighbours is 0, and so is there though the row is not."""
    return {each.row for each in cells(node) if not isinstance(each.node, Over | Defined)}


def kind_of(value: Value | Query) -> ValueKind | None:
    """What a stored column holds. For a reference, that is its key."""
    if isinstance(value, Figure):
        return kind_of(value.of) if value.aggregate in ("least", "greatest") else ValueKind.NUMBER
    if not isinstance(value, OfRow) or not value.relation:
        return None
    return None if value.relation.kind is ValueKind.THING else value.relation.kind


def fitted(literal: Value | Query, value: Value | Query) -> Value | Query:
    """A literal as the kind of the value that it is compared with, since SQL writes '7' and 7 alike."""
    if not isinstance(literal, Text | Number) or (
        isinstance(literal, Number) and isinstance(value, DatePart)
    ):
        return literal
    text = literal.text if isinstance(literal, Text) else f"{literal.number:.15g}"
    kind = kind_of(value)
    if kind in (ValueKind.DATE, ValueKind.TIME) or dates.is_of_date(value):
        return dates.literal(text, value)
    if kind is ValueKind.NUMBER and re.fullmatch(r"-?\d+(\.\d+)?", text):
        return Number(float(text))
    if kind is ValueKind.BOOLEAN and text.lower() in _TRUTHS:
        return Boolean(_TRUTHS[text.lower()])
    return literal


def compared(comparator: Comparator, left: Value | Query, right: Value | Query) -> Condition:
    if isinstance(left, _LITERALS) and not isinstance(right, _LITERALS):
        return compared(_MIRRORED.get(comparator, comparator), right, left)
    right = fitted(right, left)
    if comparator not in (Comparator.AT_LEAST, Comparator.BELOW):
        right = dates.at_midnight(right, left)
    is_ordered = comparator not in (Comparator.EQUAL, Comparator.UNEQUAL)
    return Compare(comparator, dates.as_compared(left, [right], is_ordered), right)


def between(value: Value, low: Value | Query, high: Value | Query) -> Condition:
    low, high = fitted(low, value), dates.at_midnight(fitted(high, value), value)
    return Between(dates.as_compared(value, [low, high], is_ordered=True), low, high)


def among(value: Value, options: Iterable[Value | Query]) -> Condition:
    found = tuple(dates.at_midnight(fitted(each, value), value) for each in options)
    return In(dates.as_compared(value, found, is_ordered=False), found)


def like(value: Value, pattern: str, escape: str = "") -> Condition:
    tokens = re.findall(f"{re.escape(escape)}.|." if escape else ".", pattern, re.DOTALL)
    is_open_before, is_open_after = tokens[:1] == ["%"], tokens[-1:] == ["%"]
    inner = tokens[is_open_before : len(tokens) - is_open_after]
    if "%" in inner or "_" in inner:
        raise SqlNotConvertedError(Cause.PATTERN, pattern)
    text = "".join(token[-1] for token in inner)
    is_period = is_open_after and not is_open_before and re.fullmatch(r"\d{4}(-\d\d){0,2}[- ]?", text)
    if is_period and kind_of(value) is ValueKind.DATE:
        return Compare(Comparator.EQUAL, value, Moment(text.rstrip("- ")))
    if is_open_before:
        return Matches(Matching.CONTAINS if is_open_after else Matching.ENDS, value, text)
    return (
        Matches(Matching.STARTS, value, text)
        if is_open_after
        else compared(Comparator.EQUAL, value, Text(text))
    )


def as_condition(node: object) -> Condition | None:
    """A condition as it is, or that a column of true and false is true."""
    if isinstance(node, OfRow) and node.relation:
        return Compare(Comparator.EQUAL, node, Boolean(True)) if kind_of(node) is ValueKind.BOOLEAN else None
    return node if isinstance(node, Condition) else None
