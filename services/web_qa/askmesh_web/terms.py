"""The words that carry a question's meaning, in a form that ignores inflection."""

import re
from functools import lru_cache
from itertools import pairwise

from askmesh.english.words import split_words

FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those there here of in on at to by for from with as into onto about over
        under between during and or but if than then so not no nor is are was were be been being am do does
        did done doing has have had having can could will would shall should may might must i me my we our you
        your he him his she her it its they them their who whom whose what which when where why how many much
        also any some such s whats doesnt didnt isnt wasnt""",
    )
)
_ENDING = re.compile(r"(?:(?<=[a-z]{3})(?:ies|ied|ing|ers?|ors?|es|y|(?<!s)s)|(?<=[a-z]{2})ed?)$")


@lru_cache(maxsize=100_000)
def stem(key: str) -> str:
    return _ENDING.sub("", key)[:7] if key.isalpha() else key


def content_words(text: str) -> list[str]:
    """As they are written, for a search engine to fold in its own way."""
    return [text[word.start : word.end] for word in split_words(text) if word.key not in FUNCTION_WORDS]


def search_words(question: str) -> list[str]:
    """Its content words, and the small words that are part of a name: "The Who", "US"."""
    words = [question[word.start : word.end] for word in split_words(question)]
    capitals_tell = any(map(str.islower, words))
    return [
        word
        for before, word in pairwise(["", *words])
        if word.lower() not in FUNCTION_WORDS
        or (before and capitals_tell and word[0].isupper() and word != "I")
        or (before.lower(), word) == ("the", "who")
    ]


def stems(text: str) -> list[str]:
    return [stem(word.key) for word in split_words(text) if word.key not in FUNCTION_WORDS]
