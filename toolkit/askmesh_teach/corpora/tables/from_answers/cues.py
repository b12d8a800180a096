"""The words that ask for an operator. A program that ignores one of them gives its answer by chance."""

import re
from functools import cache

from askmesh.english.words import Word
from askmesh_ranker.tables.grammar.choices import Keyword
from askmesh_ranker.tables.literals import Literal

Spans = tuple[tuple[int, int], ...]

COUNT = r"how many|number of|amount of|count|total|how often"
SUM = r"total|sum|combined?|altogether|together|overall|in all|how many|how much"
MEAN = r"average|mean"
DISTINCT = r"different|distinct|unique"
DIFFERENCE = r"difference|how (?:many|much) (?:\w+ )?(?:more|less|fewer|\w+er(?=.* than ))"
SAME = r"same|equal|tied?|as many|as much"
OTHER = r"other th[ae]n|besides?|aside from|apart from|except|excluding|other|another|else"
NOT = r"not|\w+n't|never|no|without|non"
HIGH = r"(?<!at )most(?! recent)|more|(?:high|larg|bigg|great|long|tall|heavi|wid|deep)e(?:st|r)|max(?:imum)?"
LOW = r"(?<!at )least|less|(?:low|small|few|short|light)e(?:st|r)|min(?:imum)?"
# Whether these mean a high value or a low one depends on the column.
EITHER_END = r"top|best|better|worst|worse|bottom|(?:old|young|fast|slow|quick)e(?:st|r)"
EARLY = r"first|earlie(?:st|r)|oldest"
LATE = r"last|late(?:st|r)|(?:most|more) recent(?:ly)?|newest|final"
AFTER = r"after|next|follow(?:s|ed|ing)?|below|behind|succeed(?:s|ed)?"
BEFORE = r"before|previous(?:ly)?|prior|preced(?:es|ed|ing)|above|ahead"
COMMON = r"(?:most|least) (?:common|often|frequent)\w*|majority"
OFTEN = r"most|more|least|less|fewe(?:st|r)|majority|number|amount"
RUN = r"consecutive(?:ly)?|in a row|streak"
_BINDING = (MEAN, DIFFERENCE, SAME, NOT, HIGH, LOW, EITHER_END, EARLY, LATE, AFTER, BEFORE, COMMON, RUN)
BINDING = "|".join((*_BINDING, "over|under|between|at least|at most|since|percent(?:age)?|each|both"))

# What stands before a literal, and what stands after it.
_OPERATORS = {
    Keyword.ATLEAST: (r"at least|no less than|since|minimum of", r"(?:or|and) (?:more|above|over|\w+er)"),
    Keyword.ATMOST: (r"at most|no more than|up to|top", r"(?:or|and) (?:less|under|below|before|\w+er)"),
    Keyword.ABOVE: (
        rf"(?:{HIGH}|later|older|worse)(?: \w+){{0,2}} th[ae][nt]|over|above|after|exceed\w*",
        "",
    ),
    Keyword.BELOW: (
        rf"(?:{LOW}|earlier|younger|better)(?: \w+){{0,2}} th[ae][nt]|under|below|before|prior to",
        "",
    ),
    Keyword.ISNT: (rf"(?:{NOT}|{OTHER})(?: \w+){{0,2}}", ""),
}


@cache
def _compiled(cue: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{cue})\b", re.IGNORECASE)


def spans(cue: str, question: str) -> Spans:
    return tuple(found.span() for found in _compiled(cue).finditer(question))


def within(words: list[Word], stretches: Spans) -> frozenset[Word]:
    return frozenset(w for w in words if any(w.start < end and start < w.end for start, end in stretches))


def operators(literal: Literal, question: str) -> list[tuple[Keyword, Spans]]:
    """Those that the words around the literal ask for, with those words; or else equality."""
    found: list[tuple[Keyword, Spans]] = []
    for operator, (before, after) in _OPERATORS.items():
        near = [each for each in spans(before, question) if _is_gap(question, each[1], literal.start, 0)]
        near += [
            each for each in spans(after, question) if after and _is_gap(question, literal.end, each[0], 1)
        ]
        found += [(operator, tuple(near))] * bool(near)
    return found or [(Keyword.IS, spans("between", question[: literal.start]))]


def _is_gap(question: str, start: int, end: int, most_words: int) -> bool:
    words = [each for each in re.findall(r"\w+", question[start:end]) if each not in ("the", "a", "year")]
    return start <= end and len(words) <= most_words
