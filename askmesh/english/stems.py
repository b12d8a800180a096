"""Words reduced so that their forms compare equal, by the Snowball stemmer."""

import re
from functools import lru_cache

from Stemmer import Stemmer

from askmesh.english.verbs import known_verbs

# Its own cache is off, since threads share it.
_snowball = Stemmer("english", 0)
_LEFT_OVER = re.compile(r"(?<=...)(?:er|or|e|i)$")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The same for "city" and "cities". The word is in lower case."""
    return str(_snowball.stemWord(word))


@lru_cache(maxsize=100_000)
def root(word: str) -> str:
    """Looser than `stem`: the same for "wrote", "writes" and "writer", and how most of the forms begin."""
    forms = known_verbs().get(word := word.lower())
    return _LEFT_OVER.sub("", stem(forms.base if forms else word))
