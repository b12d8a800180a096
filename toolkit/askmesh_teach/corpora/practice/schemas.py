"""Reads schemas.txt, whose opening comment gives the notation."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from askmesh_teach.corpora.generated.wording import Wording, read_wording
from askmesh_teach.corpora.generated.wordlists import items, sections

MEDIATOR = ("-",)
NUMBERED = ("#",)


class Property(NamedTuple):
    label: str
    range: str
    phrasings: Wording


@dataclass
class Class:
    name: str
    size: int
    names: tuple[str, ...]
    parent: str = ""
    properties: list[Property] = field(default_factory=list)


class Schema(NamedTuple):
    name: str
    format: str
    classes: dict[str, Class]


@cache
def schemas() -> dict[str, Schema]:
    found = {}
    for heading, lines in sections(Path(__file__).with_name("schemas.txt")).items():
        name, file_format = heading.split()
        classes: list[Class] = []
        for line in lines:
            left, right = (side.strip() for side in line.split(":", 1))
            if line.startswith(" "):
                value_range, _, phrasings = right.partition(" | ")
                classes[-1].properties.append(Property(left, value_range, read_wording(phrasings)))
            else:
                own, _, parent = left.partition(" < ")
                size, _, names = right.partition(" ")
                classes.append(Class(own, int(size), items(names), parent))
        found[name] = Schema(name, file_format, {each.name: each for each in classes})
    return found
