"""When two answers count as the same one."""

import re
import unicodedata
from decimal import Decimal

from askmesh.english.numbers import SMALL_NUMBERS

_NUMBER_WORDS = {word: str(value) for value, word in enumerate(SMALL_NUMBERS)}
# A leading zero makes a code, such as "007", and not a number.
NUMERAL = re.compile(r"-?(?:0|[1-9](?:\d*|\d{0,2}(?:,\d{3})+))(?:\.\d+)?(?:e[+-]?\d\d?)?")
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_DOT_BETWEEN_INITIALS = re.compile(r"(?<=\b[a-z])\.(?=[a-z]\b)")
_MINUS_SIGN = re.compile(r"^-(?=\d)")
# "C", "C++" and "C#" are three answers.
_PERHAPS_NO_LETTER = re.compile(r"[^a-z0-9 +#]")
_ARTICLES = ("a", "an", "the")


def answer_key(text: str) -> str:
    """Drop case, Latin accents, punctuation and a leading article, and write a number by its value."""
    folded = text.strip().lstrip("$€£").casefold()
    return _number_key(folded) or _words_key(folded) or text


def _number_key(folded: str) -> str | None:
    if not NUMERAL.fullmatch(folded):
        return _NUMBER_WORDS.get(folded)
    number = Decimal(folded.replace(",", ""))
    if number != number.to_integral_value():
        return format(float(number), ".7g")
    return format(number.to_integral_value(), "f") if number else "0"


def _words_key(folded: str) -> str:
    letters = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", folded))
    letters = _MINUS_SIGN.sub("minus ", _DOT_BETWEEN_INITIALS.sub("", letters))
    words = _PERHAPS_NO_LETTER.sub(_kept_if_in_word, letters).split()
    if len(words) > 1 and words[0] in _ARTICLES:
        del words[0]
    return " ".join(words)


def _kept_if_in_word(character: re.Match[str]) -> str:
    return character[0] if unicodedata.category(character[0]).startswith(("L", "N", "M")) else " "
