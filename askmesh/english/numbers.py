"""Numbers in words. The `text2num` library reads them, and only small ones are ever written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inflection import ordinalize
from text_to_num import find_numbers

SMALL_NUMBERS = tuple(
    re.findall(r"\w+", "zero one two three four five six seven eight nine ten eleven twelve")
)
_SMALL_ORDINALS = re.findall(
    r"\w+", "zeroth first second third fourth fifth sixth seventh eighth ninth tenth"
)
SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9}
# Each mark and number is a token too, so that no number in words runs across one.
_TOKEN = re.compile(r"\w+|[^\w\s-]")


class SpeltNumber(NamedTuple):
    start: int
    end: int
    value: float
    is_ordinal: bool


class _Word:
    """A token, as the library wants it."""

    def __init__(self, word: str, is_excluded: bool) -> None:
        self._word, self._is_excluded = word, is_excluded

    def text(self) -> str:
        return self._word

    def nt_separated(self, previous: "_Word") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self._is_excluded


def number_word(number: int) -> str:
    return SMALL_NUMBERS[number] if 0 <= number <= 10 else f"{number:,}"


def ordinal_word(number: int) -> str:
    return _SMALL_ORDINALS[number] if 0 <= number < len(_SMALL_ORDINALS) else ordinalize(number)


def spelt_numbers(text: str) -> Iterator[SpeltNumber]:
    """Such as "twenty-five", "a thousand" and "third", but not "millions", "per thousand" or "thirds"."""
    tokens = list(_TOKEN.finditer(text))
    words = [token[0].lower() for token in tokens]
    # In "between one hundred and two hundred", "and" parts two numbers.
    excluded = {"o", "and"} if "between" in words else {"o"}
    for found in find_numbers(
        [_Word(word, word in excluded or word.endswith("s")) for word in words], "en", 0
    ):
        first = found.start
        if words[first] in SCALES:
            if words[first - 1 : first] != ["a"]:
                continue
            first -= 1
        yield SpeltNumber(tokens[first].start(), tokens[found.end - 1].end(), found.value, found.is_ordinal)
