"""Words as the graph's names and the questions are both reduced to them."""

import re
import unicodedata
from typing import NamedTuple

# Letters that Unicode does not decompose into a base and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ı": "i"}
    | dict.fromkeys([*range(0x300, 0x370), "'", "’", "."])
)
_LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
# Initials with dots; a grade such as "A-"; or letters and digits, as in "Miller's", "C++" and "C#".
_WORD = re.compile(
    rf"(?:[^\W\d_]\.){{2,}}|[^\W\d_]{{1,2}}[+-](?![\w+-])|{_LETTER}+(?:['’]{_LETTER}+)*(?:\+\+|#(?!\w))?"
)
_POSSESSIVE = re.compile(r"['’]s$", re.IGNORECASE)
_BRACKETED_SUFFIX = re.compile(r"(?<=\S)[\s_]*\([^()]*\)\s*$")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class Word(NamedTuple):
    key: str
    start: int
    end: int


def fold(word: str) -> str:
    """Drop one word's case, accents and possessive."""
    if word.isascii() and word.isalnum():
        return word.lower()
    bare = _POSSESSIVE.sub("", word).casefold()
    return unicodedata.normalize("NFKD", bare).translate(_PLAIN_LETTERS)


def split_words(text: str) -> list[Word]:
    return [Word(fold(match[0]), match.start(), match.end()) for match in _WORD.finditer(text)]


def name_key(name: str) -> str:
    """The form in which a name is stored and looked up."""
    if name.isascii() and name.replace(" ", "").isalnum():
        return " ".join(name.lower().split())
    return " ".join(map(fold, _WORD.findall(name.lower())))


def without_suffix(name: str) -> str:
    """Turn "Mercury (planet)" into "Mercury"."""
    return _BRACKETED_SUFFIX.sub("", name)


def identifier_words(identifier: str) -> str:
    """Turn `headOffice`, `head_office` or `HEAD-OFFICE` into "head office"."""
    return " ".join(re.findall(r"[^\W_]+", _CAMEL_BOUNDARY.sub(" ", identifier))).lower()


FUNCTION_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being between both but by can could
    did do does each for from give had has have he her him his how i if in into is it its list many me
    more most much my name no not of on or other our over please same she should show so some tell than
    that the their them then there these they this those to under up was we were what when where which
    who whom whose why will with would you your""".split()  # noqa: SIM905
)
