"""Checks that a tree from any client is well formed, and small enough to work on."""

import math
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from askmesh.errors import BadInputError
from askmesh.query import nodes
from askmesh.query.nodes import Has, Moment, Number, Only, Over, Query, Step, Term, Text
from askmesh.query.tree import Node

MAX_DEPTH = 32
MAX_TEXT = 10_000
# The most of each kind of node. Long lists of values are cheap, but a database plans subqueries slowly.
LIMITS = {"values and names": 5_000, "operators": 1_000, "steps": 1_000, "subqueries": 40}
_COUNTED_AS: dict[type, str] = {
    **dict.fromkeys((Text, Number, Moment, Term), "values and names"),
    **dict.fromkeys((*Query.__subclasses__(), Has, Only, Over), "subqueries"),
    Step: "steps",
}
_MAX_INTEGER = 2**31


def check_form(node: object, wanted: tuple[type, ...] = (Query,), internal: tuple[type, ...] = ()) -> None:
    """`internal` names the kinds of node that are allowed besides the public ones."""
    _Form(internal).check(node, wanted, "The query", 0)


@cache
def _fields(kind: type) -> list[tuple[str, str, bool, tuple[type, ...]]]:
    """Each field's name, its name in messages, whether it is a tuple, and the types that it may hold."""
    found = []
    for name, hint in get_type_hints(kind).items():
        is_tuple = get_origin(hint) is tuple
        item = get_args(hint)[0] if is_tuple else hint
        allowed = (
            get_args(item) if isinstance(item, UnionType) else (float, int) if item is float else (item,)
        )
        found.append((name, f"{kind.__name__}.{name}", is_tuple, allowed))
    return found


class _Form:
    def __init__(self, internal: tuple[type, ...]) -> None:
        self._internal = internal
        self._left = dict(LIMITS)

    def check(self, value: Any, allowed: tuple[type, ...], place: str, depth: int) -> None:
        kind = type(value)
        if not isinstance(value, allowed) or (kind is bool and bool not in allowed):
            wanted = " or ".join(each.__name__ for each in allowed if each is not type(None))
            raise BadInputError(f"{place} must be {wanted}, not {kind.__name__}.")
        if isinstance(value, Node):
            self._node(value, depth + 1)
        elif isinstance(value, str):
            _check_text(value, place)
        elif isinstance(value, int | float):
            _check_number(value, place, is_count=float not in allowed)

    def _node(self, node: Node, depth: int) -> None:
        kind: type = type(node)
        fields = _fields(kind)
        if not fields or (kind.__module__ != nodes.__name__ and kind not in self._internal):
            raise BadInputError(f"{kind.__name__} is not a node that a query can hold.")
        if depth > MAX_DEPTH:
            raise BadInputError(f"The query is too deep: over {MAX_DEPTH} levels. Make it simpler.")
        counted = _COUNTED_AS.get(kind, "operators")
        self._left[counted] -= 1
        if self._left[counted] < 0:
            raise BadInputError(f"The query is too large: over {LIMITS[counted]:,} {counted}. Split it up.")
        for name, place, is_tuple, allowed in fields:
            value = getattr(node, name)
            if is_tuple and type(value) is not tuple:
                raise BadInputError(f"{place} must be a tuple, not {type(value).__name__}.")
            if is_tuple and len(value) > LIMITS["values and names"]:
                raise BadInputError(f"The query is too large: {place} has {len(value):,} items. Split it up.")
            for each in value if is_tuple else (value,):
                self.check(each, allowed, place, depth)


def _check_text(text: str, place: str) -> None:
    if len(text) > MAX_TEXT:
        raise BadInputError(f"{place} is too long: over {MAX_TEXT:,} characters.")
    try:
        text.encode()
    except UnicodeError:
        raise BadInputError(f"{place} is not valid Unicode.") from None


def _check_number(number: float, place: str, is_count: bool) -> None:
    if is_count and not 0 <= number <= _MAX_INTEGER:
        raise BadInputError(f"{place} must be from 0 to {_MAX_INTEGER:,}.")
    if not abs(number) <= math.nextafter(math.inf, 0):
        raise BadInputError(f"{place} must be a finite number.")
