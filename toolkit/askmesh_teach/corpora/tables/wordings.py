"""Picks from wordings.txt, and from the choices in a written question."""

import re
from functools import cache
from pathlib import Path

from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.wordlists import items, sections, weighted_lines

_FILE = Path(__file__).with_suffix(".txt")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")


@cache
def wordings(*names: str) -> list[str]:
    return [line for name in names for line in weighted_lines(_FILE, name)]


@cache
def words_in(name: str) -> tuple[str, ...]:
    return items(",".join(sections(_FILE)[name]))


def chosen(text: str, chooser: Chooser) -> str:
    """Chooses among each `(this|that|)`, from the inside out. Other brackets stay."""
    count = 1
    while count:
        text, count = _CHOICE.subn(lambda choice: chooser.pick(choice[1].split("|")), text)
    return text


def say(name: str, chooser: Chooser) -> str:
    return chosen(chooser.pick(wordings(name)), chooser)
