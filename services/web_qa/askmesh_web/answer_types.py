"""What kind of thing a question asks for, and what kind of thing a stretch of text looks like."""

import re
import zlib
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from askmesh.english.words import split_words
from askmesh_web.terms import FUNCTION_WORDS, stem

WEIGHTS = Path(__file__).parent / "weights"
TYPES = ("person", "group", "place", "date", "count", "quantity", "thing", "description")
BUCKETS = 2**14

MONTH = (
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
)
YEAR = r"(?<![\d,.$])(?:1\d|20)\d\d(?![\d]|[,.]\d)"
_DAY = r"\b[0-3]?\d(?:st|nd|rd|th)?\b"
DATE = re.compile(
    rf"(?:{MONTH} {_DAY},? |{_DAY} (?:of )?{MONTH},? |{MONTH},? (?:of )?)?{YEAR}|{MONTH} {_DAY}"
)
NUMBER = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty"
    r"|sixty|seventy|eighty|ninety|hundred|thousand|million|billion|dozen|half)s?\b",
    re.IGNORECASE,
)
CAUSE = re.compile(
    r"(?i)\b(?:because|since|so|due to|reasons?|why|cause[sd]?|ensures?|otherwise|therefore|thus"
    r"|to (?:prevent|avoid|protect))\b"
)
_ASKS_WHO = re.compile(r"(?i)\s*who\b")
_ASKS_WHEN = re.compile(r"(?i)\s*(?:when|where|(?:in )?(?:what|which) year)\b")
_ASKS_HOW_MANY = re.compile(r"(?i)\s*how many\b")
_REASON = re.compile(r"(?i)(?:because|due to|owing to|so that|in order)\b")
_AMOUNT = re.compile(
    r"(?i)\b(?:no|none|zero|all|any|few|several|many|most|once|twice|single|both|unlimited)\b"
)
_ASKING = frozenset({"who", "whom", "whose", "what", "which", "when", "where", "why", "how", "name"})
_VAGUE = frozenset({"name", "kind", "type", "sort", "first", "last", "most", "main"})


def focus_words(question: str) -> list[str]:
    """The question word, and the first words of substance after it: "which", "river", "flows"."""
    keys = [word.key for word in split_words(question)]
    place = next((place for place, key in enumerate(keys) if key in _ASKING), 0)
    rest = [key for key in keys[place + 1 :] if key not in FUNCTION_WORDS and key not in _VAGUE]
    return [*keys[place : place + 1], *rest[:2]]


def question_features(question: str) -> list[int]:
    keys = [word.key for word in split_words(question)]
    asking, *focus = focus_words(question) or [""]
    opening = keys[keys.index(asking) :] if keys else []
    features = {
        "",
        *map(stem, keys),
        *(f"{first} {second}" for first, second in zip(["^", *keys], [*keys, "$"], strict=True)),
        *(f"opens {opening[:length]}" for length in (1, 2, 3)),
        *(f"focus {stem(word)}" for word in focus),
        *(f"{asking} asks {stem(word)}" for word in focus[:1]),
    }
    return sorted(zlib.crc32(feature.encode()) % BUCKETS for feature in features)


@cache
def _weights() -> NDArray[np.float32]:
    return load_file(WEIGHTS / "answer-types.safetensors")["weight"].astype(np.float32)


@lru_cache(maxsize=256)
def expected_types(question: str) -> dict[str, float]:
    """The probability of each of TYPES."""
    scores = _weights()[question_features(question)].sum(axis=0)
    return dict(zip(TYPES, np.exp(scores - np.logaddexp.reduce(scores)).tolist(), strict=True))


def can_answer(question: str, text: str) -> bool:
    """False for what is plainly of another kind than was asked for: a reason for "when", a date for "who"."""
    if _ASKS_WHO.match(question):
        return any(map(str.isalpha, text))
    if _ASKS_WHEN.match(question):
        return not _REASON.match(text)
    return not _ASKS_HOW_MANY.match(question) or bool(NUMBER.search(text) or _AMOUNT.search(text))


@lru_cache(maxsize=256)
def date_parts(text: str) -> frozenset[str]:
    """The year, month and day that a text spells, if it is a date and nothing else."""
    if not DATE.fullmatch(text):
        return frozenset()
    return frozenset(part.lstrip("0") for part in re.findall(r"\d+|\b[A-Z][a-z]{2}", text))
