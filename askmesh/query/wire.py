"""Queries as the messages of `query.proto`, and back.

Both ways go by reflection, so a new node needs only its message, whose fields have the node's own names.
Two shortcuts keep the JSON short. A node of one field may be that field alone, as in `{"number": 5}`. And
a field that holds a `Term` is its id, with the term's name in the field `name` beside it.
"""

import re
from dataclasses import MISSING, fields
from enum import StrEnum
from functools import cache
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from askmesh.errors import BadInputError
from askmesh.query import nodes
from askmesh.query.nodes import Query, Term
from askmesh.query.tree import Node
from askmesh.v1 import query_pb2

# A node takes up to two levels of messages, and protobuf reads no more than 100.
MAX_DEPTH = 45


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


_KINDS: dict[str, type[Node]] = {
    choice.name: getattr(nodes, choice.name.title().replace("_", ""))
    for choice in query_pb2.Node.DESCRIPTOR.fields
}
_CHOICES = {kind: name for name, kind in _KINDS.items()}


class _Field(NamedTuple):
    name: str
    types: tuple[Any, ...]  # What it may hold; for a list, what each item may be.
    is_list: bool
    has_default: bool


def _fields_of(kind: type[Node]) -> tuple[_Field, ...]:
    hints = get_type_hints(kind)
    found = []
    for field in fields(kind):
        hint = hints[field.name]
        is_list = get_origin(hint) is tuple
        item = get_args(hint)[0] if is_list else hint
        types = get_args(item) if isinstance(item, UnionType) else (item,)
        has_default = field.default is not MISSING or field.default_factory is not MISSING
        found.append(_Field(field.name, tuple(t for t in types if t is not type(None)), is_list, has_default))
    return tuple(found)


_FIELDS = {
    kind: _fields_of(kind)
    for kind in vars(nodes).values()
    if isinstance(kind, type) and issubclass(kind, Node)
}


@cache
def _is_bare(choice: str) -> bool:
    """Whether this choice of `Node` holds the node's only field, and not a message of its own."""
    held = query_pb2.Node.DESCRIPTOR.fields_by_name[choice].message_type
    return held is None or held.name != _KINDS[choice].__name__


def to_message(query: Node) -> query_pb2.Node:
    message = query_pb2.Node()
    _write(query, message)
    return message


def _write(node: Node, message: Any) -> None:
    message.SetInParent()
    if not isinstance(message, query_pb2.Node):
        for field in _FIELDS[type(node)]:
            _write_field(getattr(node, field.name), message, field.name)
        return
    choice = _CHOICES[type(node)]
    _write_field(getattr(node, _FIELDS[type(node)][0].name) if _is_bare(choice) else node, message, choice)


def _write_field(value: Any, message: Any, name: str) -> None:
    if isinstance(value, tuple):
        for item in value:
            if isinstance(item, Node):
                _write(item, getattr(message, name).add())
            else:
                getattr(message, name).append(item)
    elif isinstance(value, Term):
        setattr(message, name, value.id)
        message.name = value.name
    elif isinstance(value, Node):
        _write(value, getattr(message, name))
    elif isinstance(value, StrEnum) and (enum := message.DESCRIPTOR.fields_by_name[name].enum_type):
        setattr(message, name, enum.values_by_name[f"{_snake_case(enum.name)}_{value}".upper()].number)
    elif value is not None:
        setattr(message, name, value)


def from_message(message: query_pb2.Node) -> Query:
    """The tree of a message. Only its shape is checked: a back end checks what it names."""
    query: Query = node_from_message(message, (Query,))
    # A field from a later release would be passed over, and the query would then mean something else.
    known = query_pb2.Node()
    known.CopyFrom(message)
    known.DiscardUnknownFields()
    if known.ByteSize() != message.ByteSize():
        raise BadInputError("The query has a field that this release does not know. Upgrade askmesh.")
    return query


def node_from_message(message: query_pb2.Node, allowed: tuple[type[Node], ...]) -> Any:
    return _read(message, allowed, "query", 1)


def _read(message: Any, allowed: tuple[Any, ...], place: str, depth: int) -> Any:
    """The node in a message, which stands at `place` in the tree and must be of an allowed sort."""
    if depth > MAX_DEPTH:
        raise BadInputError(f"The query is more than {MAX_DEPTH} nodes deep. Write it more simply.")
    if not isinstance(message, query_pb2.Node):
        kind = allowed[0]
        return _build(kind, message, {field.name: field for field in _FIELDS[kind]}, place, depth)
    choice = message.WhichOneof("node")
    if choice is None:
        raise BadInputError(f"{place} is empty. Give {_sorts(allowed)}.")
    kind = _KINDS[choice]
    if not issubclass(kind, allowed):
        sort = _snake_case(kind.__bases__[0].__name__)
        raise BadInputError(f'{place} is "{choice}", which is a {sort}. Give {_sorts(allowed)}.')
    if _is_bare(choice):
        return _build(kind, message, {choice: _FIELDS[kind][0]}, place, depth)
    return _read(getattr(message, choice), (kind,), f"{place}.{choice}", depth)


def _build(kind: type[Node], message: Any, held: dict[str, _Field], place: str, depth: int) -> Node:
    """`held` gives the node's field for each field of the message."""
    values = {}
    for name, field in held.items():
        if _is_set(message, name) or not field.has_default:
            values[field.name] = _read_field(message, name, field, f"{place}.{name}", depth + 1)
    return kind(**values)


def _is_set(message: Message, name: str) -> bool:
    if message.DESCRIPTOR.fields_by_name[name].has_presence:
        return message.HasField(name)
    return bool(getattr(message, name))


def _read_field(message: Any, name: str, field: _Field, place: str, depth: int) -> Any:
    value, described = getattr(message, name), message.DESCRIPTOR.fields_by_name[name]
    if described.message_type and field.is_list:
        return tuple(_read(item, field.types, f"{place}[{n}]", depth) for n, item in enumerate(value))
    if described.message_type:
        return _read(value, field.types, place, depth)
    if described.enum_type:
        return _read_enum(value, described, field.types[0], place)
    if field.types == (Term,):
        if not value:
            raise BadInputError(f"{place} is empty. Give an id.")
        return Term(value, message.name)
    return tuple(value) if field.is_list else value


def _read_enum(number: int, described: FieldDescriptor, kind: type[StrEnum], place: str) -> StrEnum:
    assert described.enum_type is not None
    chosen = described.enum_type.values_by_number.get(number)
    if chosen is None or not number:
        raise BadInputError(f"{place} is {'unknown' if number else 'empty'}. Give one of: {', '.join(kind)}.")
    return kind(chosen.name.lower().removeprefix(f"{_snake_case(described.enum_type.name)}_"))


def _sorts(allowed: tuple[Any, ...]) -> str:
    """Such as: a value, such as "column", or a query, such as "select"."""
    words = []
    for sort in allowed:
        example = next(name for name, kind in _KINDS.items() if issubclass(kind, sort))
        words.append(
            f'"{example}"' if sort in _CHOICES else f'a {sort.__name__.lower()}, such as "{example}"'
        )
    return ", or ".join(words)
