"""The parts of a graph, as the importer and every back end name them."""

from enum import IntEnum
from typing import NamedTuple

NO_TYPE = -1


class Kind(IntEnum):
    ENTITY = 0
    MEDIATOR = 1
    TEXT = 2
    NUMBER = 3
    DATE = 4
    BOOLEAN = 5


class Form(IntEnum):
    """How an entry of the name table relates to its node."""

    NAME = 0
    ALIAS = 1
    SHORTENED = 2
    CODE = 3


class Relation(NamedTuple):
    id: str
    label: str
    owner: str  # What the id says of its subjects ("person" in people.person.spouse), or ''.
    synonyms: tuple[str, ...]


class NodeType(NamedTuple):
    id: str
    label: str  # Singular; '' for an inferred type that nothing names.
    synonyms: tuple[str, ...]


class Node(NamedTuple):
    id: str
    name: str
