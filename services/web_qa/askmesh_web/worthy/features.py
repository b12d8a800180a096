"""What the scorer sees of a sentence. Nothing here needs a parser, or belongs to one language."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import fmean

Features = dict[str, float]
# Starts the name of each feature that is a word, a mark, or the word that opens the sentence.
WORD = "word "
_TOKEN = re.compile(r"\w+|[^\w\s]")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_PLAIN_QUOTES = str.maketrans("“”«»‘’", '""""\'\'')
# A sentence competes with its neighbours for the questions, so theirs count too.
_COMPARED = ("words", "names", "has name", "numbers", "has number", "has year", "commas")


class Sentence:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = _TOKEN.findall(text.translate(_PLAIN_QUOTES))
        self.words = [token for token in self.tokens if token[0].isalnum()]
        self.size = sum(map(len, self.tokens)) + len(self.words) + 1

    @cached_property
    def stems(self) -> set[str]:
        return {_stem(word) for word in self.words if len(word) > 3 or word.isdigit()}

    @cached_property
    def form(self) -> Features:
        words, total = self.words, len(self.words) + 1
        capitals = [word[0].isupper() for word in words[1:]]
        names = sum(this and not last for last, this in pairwise([False, *capitals]))
        numbers = sum(word[0].isdigit() for word in words)
        return {
            "words": math.log(total),
            "characters": math.log(self.size),
            "is short": len(words) < 8,
            "is fragment": len(words) < 4,
            "is finished": self.tokens[-1:] in (["."], ['"']),
            "share of long words": sum(len(word) > 7 for word in words) / total,
            "capitals": math.log1p(sum(capitals)),
            "share of capitals": sum(capitals) / total,
            "names": math.log1p(names),
            "has name": names > 0,
            "has acronym": any(len(word) > 1 and word.isupper() for word in words),
            "numbers": math.log1p(numbers),
            "share of numbers": numbers / total,
            "has number": numbers > 0,
            "has year": any(map(_YEAR.fullmatch, words)),
            "commas": math.log1p(self.tokens.count(",")),
        }

    def alone(self) -> Features:
        lowered = [token.lower() for token in self.tokens]
        keys = [*lowered, *(f"^{first}" for first in lowered[:1])]
        return self.form | {WORD + key: 1 for key in keys}


def _stem(word: str) -> str:
    return word[:5].lower()


def in_paragraph(sentences: Sequence[Sentence]) -> list[Features]:
    """Each sentence's own features, with its place and what it adds to those before it."""
    count, size = len(sentences), sum(sentence.size for sentence in sentences)
    holders = Counter(stem for sentence in sentences for stem in sentence.stems)
    shared = {f"mean {name}": fmean(sentence.form[name] for sentence in sentences) for name in _COMPARED}
    shared |= {"sentences": math.log(count), "even share": 1 / count, "paragraph size": math.log(size)}
    lengths = [0, *(sentence.form["words"] for sentence in sentences), 0]
    seen: set[str] = set()
    rows, offset = [], 0
    for place, sentence in enumerate(sentences):
        stems, new = sentence.stems, sentence.stems - seen
        names = {_stem(word) for word in sentence.words[1:] if word[0].isupper()}
        context = {
            "is first": place == 0,
            "is second": place == 1,
            "is third": place == 2,
            "is last but one": place == count - 2,
            "is last": place == count - 1,
            "sentences before": math.log1p(place),
            "sentences after": math.log(count - place),
            "lateness": math.log1p(place) * math.log(count),
            "share of sentences before": place / count,
            "text before": math.log1p(offset / 100),
            "share of text before": offset / size,
            "share of text": sentence.size / size,
            "words before": lengths[place],
            "words after": lengths[place + 2],
            "new words": math.log1p(len(new)),
            "share of new words": len(new) / (len(stems) + 1),
            "new names": math.log1p(len(names & new)),
            "new words taken up": math.log1p(sum(holders[stem] > 1 for stem in new)),
            "share of words found elsewhere": sum(holders[stem] > 1 for stem in stems) / (len(stems) + 1),
        }
        rows.append(sentence.alone() | shared | context)
        seen |= stems
        offset += sentence.size
    return rows
