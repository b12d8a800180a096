"""Invents names that look real."""

import re

from askmesh_teach.corpora.generated.dice import Dice
from askmesh_teach.corpora.generated.wordlists import listed

_PART = re.compile(r"<([a-z ]+)>")


def invent(pattern: str, dice: Dice) -> str:
    """Fill each `<section>` from names.txt, each `#` with a digit and each `@` with a capital."""
    filled = _PART.sub(lambda part: invent(dice.pick(listed("names", part[1])), dice), pattern)
    filled = re.sub("#", lambda _: dice.pick("1234567890"), filled)
    return re.sub("@", lambda _: dice.pick("ABCDEFGHJKLMNPRSTVWXZ"), filled)
