"""Invents names that look real."""

import re

from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.wordlists import listed

_PART = re.compile(r"<([a-z ]+)>")


def invent(pattern: str, chooser: Chooser) -> str:
    """Fill each `<section>` from names.txt, each `#` with a digit and each `@` with a capital."""
    filled = _PART.sub(lambda part: invent(chooser.pick(listed("names", part[1])), chooser), pattern)
    filled = re.sub("#", lambda _: chooser.pick("1234567890"), filled)
    return re.sub("@", lambda _: chooser.pick("ABCDEFGHJKLMNPRSTVWXZ"), filled)
