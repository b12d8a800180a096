"""The forms of nouns and numbers that the describer needs."""

import re
from functools import lru_cache

from inflection import ordinalize, pluralize, singularize

_NUMBERS = "zero one two three four five six seven eight nine ten"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
# The noun to inflect is the one before any of these: "places of birth".
_AFTER_HEAD = re.compile(r"(?= (?:of|in|for|per|on|at|to|by) )")


@lru_cache(maxsize=4096)
def plural(noun: str) -> str:
    head, *rest = _AFTER_HEAD.split(noun, maxsplit=1)
    return pluralize(head) + "".join(rest) if head[-1:].isalpha() else f"{noun} values"


@lru_cache(maxsize=4096)
def singular(noun: str) -> str:
    head, *rest = _AFTER_HEAD.split(noun, maxsplit=1)
    return noun if head.endswith(("a", "i", "us", "is", "ics")) else singularize(head) + "".join(rest)


def indefinite(noun: str) -> str:
    return f"{'an' if re.match('[aeio]|u(?!ni|s)|hour', noun) else 'a'} {noun}"


def number_word(number: int) -> str:
    return dict(enumerate(_NUMBERS.split())).get(number) or f"{number:,}"


def ordinal_word(number: int) -> str:
    return dict(enumerate(_ORDINALS.split())).get(number) or ordinalize(number)
