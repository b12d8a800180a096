"""The forms of nouns. The `inflection` library does the work, with corrections where it is wrong."""

import re
from functools import lru_cache

from inflection import pluralize, singularize

_UNCHANGING = """
    aircraft spacecraft staff software headquarters premises personnel offspring prey stock music data media
    criteria"""
_IRREGULAR = """
    foot/feet medium/media criterion/criteria genus/genera alumnus/alumni hero/heroes volcano/volcanoes
    life/lives thief/thieves leaf/leaves leave/leaves monarch/monarchs epoch/epochs stomach/stomachs
    lens/lenses canvas/canvases campus/campuses bonus/bonuses virus/viruses pie/pies tie/ties base/bases
    cookie/cookies calorie/calories safe/safes cafe/cafes gulf/gulfs lie/lies quiz/quizzes"""
_PLURALS = {word: word for word in _UNCHANGING.split()} | dict(re.findall(r"(\w+)/(\w+)", _IRREGULAR))
_SINGULARS = {many: one for one, many in _PLURALS.items()} | {one: one for one in _PLURALS}
# The library misreads these endings, mostly as Latin: "quota", "campus", "slice", "waltz".
_ALREADY_SINGULAR = ("a", "i", "us", "is", "ics", "gas", "lice")
_REGULAR_IN_PLURAL = ("a", "um", "us", "lice", "z")
# It also takes every "-ves" for a plural like these, which spoils "drives" and "valves".
_FROM_F = ("shelves", "wolves", "halves", "calves", "knives", "wives")
# The noun to inflect is the one before any of these: "places of birth".
_AFTER_HEAD = re.compile(r"(?= (?:of|in|for|per|on|at|to|by) )")


def with_s(word: str) -> str:
    """The regular plural, which is also a verb's third person."""
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) or word in ("go", "do") else "s")


def head_word(noun: str) -> str:
    """Find "place" in "former place of birth"."""
    return _AFTER_HEAD.split(noun, maxsplit=1)[0].rpartition(" ")[2]


@lru_cache(maxsize=20_000)
def singular_ending(words: str) -> str:
    """The words, with the last one in the singular."""
    before, space, last = words.rpartition(" ")
    if last in _SINGULARS:
        return before + space + _SINGULARS[last]
    if last.endswith("ves") and not last.endswith(_FROM_F):
        return words[:-1]
    return words if len(last) < 3 or last.endswith(_ALREADY_SINGULAR) else before + space + singularize(last)


@lru_cache(maxsize=20_000)
def singular(noun: str) -> str:
    """Very short words in -s are left alone, since most are abbreviations or verbs: "gps", "has"."""
    front, *back = _AFTER_HEAD.split(noun, maxsplit=1)
    if len(head := head_word(noun)) < 4 and head.endswith("s"):
        return noun
    return singular_ending(front) + "".join(back)


@lru_cache(maxsize=20_000)
def plural(noun: str) -> str:
    """A noun that is plural already stays so. One that ends in no letter, such as "q1", gains "values"."""
    front, *back = _AFTER_HEAD.split(noun, maxsplit=1)
    if not front[-1:].isalpha():
        return f"{noun} values"
    before, space, head = singular(front).rpartition(" ")
    many = _PLURALS.get(head) or (with_s(head) if head.endswith(_REGULAR_IN_PLURAL) else pluralize(head))
    return before + space + many + "".join(back)


def numbered(noun: str, many: bool) -> str:
    return plural(noun) if many else noun


def is_plural(noun: str) -> bool:
    return singular(noun) != noun


def indefinite(noun: str) -> str:
    return f"{'an' if re.match('[aeio]|u(?!ni|s)|hour', noun) else 'a'} {noun}"
