"""What the headings of Neo4j's, APOC's and Gremlin's CSV files say about their columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    ID = auto()
    LABEL = auto()  # Of a node or an edge, whichever the file holds.
    EDGE_LABEL = auto()  # APOC has nodes and edges in one file.
    START = auto()
    END = auto()
    IGNORED = auto()
    PROPERTY = auto()


_BY_NAME = {"~id": Role.ID, "~label": Role.LABEL, "~from": Role.START, "~to": Role.END}
_BY_NAME |= {"_id": Role.ID, "_labels": Role.LABEL, "_start": Role.START, "_end": Role.END}
_BY_NAME |= {"_type": Role.EDGE_LABEL}
_BY_TYPE = {"id": Role.ID, "label": Role.LABEL, "type": Role.LABEL, "ignore": Role.IGNORED}
_BY_TYPE |= {"start_id": Role.START, "end_id": Role.END}
# `name:type(space)[]{options}`, and the number that is added to a repeated heading.
_HEADING = re.compile(
    r"(?P<name>.*?)(?:(?<!\\):(?P<type>\w+)(?P<extras>(?:\[\]|\([^)]*\)| ?\{.*\})*)(?P<copy> \d+)?)?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Heading:
    text: str
    role: Role
    name: str  # Of the property that it gives, if any.
    space: str  # Ids are unique only within their space.
    label: str  # From `:ID{label:Person}`.
    is_array: bool


def parse_heading(text: str) -> Heading:
    match = _HEADING.fullmatch(text)
    assert match
    name, extras = match["name"].replace("\\:", ":"), match["extras"] or ""
    role = _BY_TYPE.get((match["type"] or "").lower(), Role.PROPERTY)
    if name.lower() in _BY_NAME and (name[0] == "~" or name.islower()):
        name, role = "", _BY_NAME[name.lower()]
    space = re.search(r"\((.*?)\)", extras)
    label = re.search(r"""\blabel\s*:\s*['"]?([^,}'"]+)""", extras)
    return Heading(
        text,
        role,
        name + (match["copy"] or "") if name else "",
        space[1] if space else "",
        label[1].strip() if label else "",
        "[]" in extras,
    )


def are_graph_headings(texts: Iterable[str]) -> bool:
    headings = [parse_heading(text) for text in texts]
    roles = {heading.role for heading in headings}
    # A lone `_id` is what document stores call their key.
    has_id = any(each.role == Role.ID and (each.text != "_id" or Role.LABEL in roles) for each in headings)
    return has_id or {Role.START, Role.END} <= roles
