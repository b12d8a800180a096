"""Sentence boundaries, by rule: a parser is too slow for text that may never be read."""

import re

_ABBREVIATIONS = "Mr Mrs Ms Dr Prof St Mt Ft Jr Sr Gen Gov Sen Rep Rev Col Lt Sgt Capt Inc Co Corp Ltd No vs "
_MONTHS = "Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec"
_ITALIAN = "[Ss]ig [Dd]ott [Aa]vv [Ii]ng pag "
_NOT_SHORTENED = "".join(
    rf"(?<!\b{word}\.)" for word in [*(_ABBREVIATIONS + _ITALIAN + _MONTHS).split(), "[A-Z]"]
)
_END = re.compile(
    rf"[.!?]{_NOT_SHORTENED}[\"'”’»)\]]*(?=\s++(?![a-z]))"
    r"|\n(?=[ \t\r]*+\n|[ \t]*+(?:[-*+•]|\d+[.)])\s)"
)


def sentence_spans(text: str, longest: int) -> list[tuple[int, int]]:
    """Start and end of each sentence, without the space around it. A longer one is cut between words."""
    piece = re.compile(rf"\S(?:.{{0,{longest - 2}}}\S)?(?!\S)|\S{{{longest}}}", re.DOTALL)
    ends = [match.end() for match in _END.finditer(text)]
    return [
        match.span()
        for start, end in zip([0, *ends], [*ends, len(text)], strict=True)
        for match in piece.finditer(text, start, end)
    ]


def packed_spans(text: str, longest: int) -> list[tuple[int, int]]:
    """Runs of whole sentences, none over `longest` characters, and about equal in length."""
    even = len(text) / -(-max(len(text), 1) // longest)
    runs: list[tuple[int, int]] = []
    for start, end in sentence_spans(text, longest):
        if runs and end - runs[-1][0] <= longest and start - runs[-1][0] < even:
            start = runs.pop()[0]
        runs.append((start, end))
    return runs
