"""Compares replies with a table of right rows, or with a right passage."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from askmesh.answers import NUMERAL, answer_key

RowKey = tuple[str, ...]

_DATE_AND_TIME = re.compile(r"(?P<date>\d{4}(?:-\d\d){1,2})(?:[ T](?P<time>\d\d:\d\d:\d\d))?(?:\.0+)?")
_THOUSANDS_MARK = re.compile(r"(?<=\d),(?=\d{3})")
_NUMBER_OR_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
# A passage of so few different words is a short fact, such as "up to 40 GB".
_FACT_WORDS = 6
_FACT_CHARACTERS = 200
_FACT_EXTRA_NUMBERS = 3
_PASSAGE_CHARACTERS = 1000


def f1_of(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def row_key(cells: Iterable[str]) -> RowKey:
    """A row's words in sorted order, so that it does not matter how they are spread over columns."""
    return tuple(sorted(word for cell in cells for word in _cell_words(cell.strip())))


def _cell_words(cell: str) -> list[str]:
    if when := _DATE_AND_TIME.fullmatch(cell):
        return [when["date"] + ("" if when["time"] in (None, "00:00:00") else when["time"])]
    if "." in cell and NUMERAL.fullmatch(cell.lower()):
        # Twelve digits first, so that a sum which should be whole, and nearly is, keeps all its digits.
        number = float(format(float(cell.replace(",", "")), ".12g"))
        return [str(int(number)) if number.is_integer() else format(number, ".5g")]
    return answer_key(cell).split()


def table_precision_and_f1(
    rows: Iterable[Iterable[str]], places: Sequence[int] | None, replied: Iterable[Iterable[str]]
) -> tuple[float, float]:
    """Rows compare as sets, without the blank ones. The wrong order halves F1."""
    right, given = list(map(row_key, rows)), list(map(row_key, replied))
    right_set, given_set = set(filter(None, right)), set(filter(None, given))
    shared = len(right_set & given_set)
    if not shared:
        return 0.0, 0.0
    precision = shared / len(given_set)
    f1 = f1_of(precision, shared / len(right_set))
    return precision, f1 if places is None or _is_in_order(given, right, places) else f1 / 2


def _is_in_order(given: list[RowKey], right: list[RowKey], places: Sequence[int]) -> bool:
    # A row that occurs twice has no one place.
    times = Counter(right)
    place_of = {row: place for row, place in zip(right, places, strict=True) if times[row] == 1}
    return all(first <= second for first, second in pairwise(place_of[r] for r in given if r in place_of))


def gives_passage(text: str, passage: str) -> bool:
    """Whether the text says most of what the passage says, and not much more."""
    right, given = _words(passage), _words(text)
    if len(set(right)) <= _FACT_WORDS:
        return len(text) <= _FACT_CHARACTERS and _gives_fact(set(given), set(right))
    if len(text) > max(_PASSAGE_CHARACTERS, 3 * len(passage)):
        return False
    telling = {word for word in right if len(word) > 3} | _numbers(right)
    pairs = set(pairwise(right))
    return len(telling.intersection(given)) >= len(telling) / 2 and (
        len(pairs.intersection(pairwise(given))) >= len(pairs) / 3
    )


def _gives_fact(given: set[str], right: set[str]) -> bool:
    numbers = _numbers(right)
    if numbers and given == numbers:
        return True
    has_most_words = len(right & given) > len(right) / 2
    return has_most_words and numbers <= given and len(_numbers(given) - numbers) <= _FACT_EXTRA_NUMBERS


def _words(text: str) -> list[str]:
    return _NUMBER_OR_WORD.findall(_THOUSANDS_MARK.sub("", text.casefold()))


def _numbers(words: Iterable[str]) -> set[str]:
    return {word for word in words if word[0].isdigit()}
