"""Tells English from Italian."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Literal

Language = Literal["en", "it"]
LANGUAGES: tuple[Language, ...] = ("en", "it")
_ENGLISH = re.compile(r"\b(?:the|of|and|to|is|was|are|that|with|for|it|he|she|they|by|on|has)\b", re.I)
_ITALIAN = re.compile(
    r"\b(?:il|lo|la|le|gli|di|del|della|dei|nel|nella|al|alla|da|che|e|è|un|una|con|si|sono|ha|era)\b", re.I
)
_SAMPLE = 500


def language_of(sentences: Iterable[str]) -> Language:
    text = " ".join(islice(sentences, _SAMPLE))
    return "it" if len(_ITALIAN.findall(text)) > len(_ENGLISH.findall(text)) else "en"
