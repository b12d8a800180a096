"""The extractive reader: the likeliest answer spans in each window."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding

from askmesh.models.pretrained import HubModel
from askmesh_web.network import Scores, shared_network
from askmesh_web.windows import Window

READER = HubModel("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")
_MOST_TOKENS = 24
_SPANS = 12
_LEAST_PROBABILITY = 0.003
_BODY = re.compile(r"[$€£#]?(?:(?<![\w.])[-−.](?=\d))?\w(?:.*\w)?(?:%|°|\+\+?|#)?", re.DOTALL)
# What a flag, a hidden file or a path begins with.
_CODE_OPENING = re.compile(r"(?<![^\s(\"'])(?:--?|\.|[~.]?/\.?|@)$")
_INITIALS = re.compile(r"\b[A-Za-z]\.[A-Za-z]$")
_PREPOSITION = re.compile(r"(?:in|on|at) (?=\w)|(?:In|On) (?=\d)")
_MEASURE = re.compile(r"(.*\d ?[a-z]+) (?:long|tall|high|wide|deep|thick)")
_CLOSERS = {"(": ")", "[": "]", "“": "”"}


class Span(NamedTuple):
    start: int
    end: int
    # Given that the window holds an answer.
    probability: float


@dataclass(frozen=True)
class Extraction:
    spans: list[Span]
    # Log of the total weight of all spans, and of "no answer"; comparable between windows.
    strength: float
    null: float


def _trimmed(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Without what only frames the answer: punctuation, the "in" of a year, the "long" of a length."""
    if not (body := _BODY.search(text, start, end)):
        return None
    start, end = body.span()
    if opening := _CODE_OPENING.search(text, max(start - 3, 0), start):
        start = opening.start()
    if preposition := _PREPOSITION.match(text, start, end):
        start = preposition.end()
    if measure := _MEASURE.fullmatch(text, start, end):
        end = measure.end(1)
    end += bool(_INITIALS.search(body[0])) and text.startswith(".", end)
    for opener, closer in _CLOSERS.items():
        end += body[0].count(opener) > body[0].count(closer) and text.startswith(closer, end)
    return start, end


def _splits_word(text: str, place: int) -> bool:
    return 0 < place < len(text) and text[place - 1].isalnum() and text[place].isalnum()


def _decode(encoding: Encoding, scores: Scores, window: Window, skipped: int) -> Extraction:
    text = window.text
    tokens = [
        (token, start - skipped, end - skipped)
        for token, (segment, (start, end)) in enumerate(
            zip(encoding.sequence_ids, encoding.offsets, strict=True)
        )
        if segment == 1 and end > start >= skipped
    ]
    opening = [token for token in tokens if not _splits_word(text, token[1])]
    closing = [token for token in tokens if not _splits_word(text, token[2])]
    firsts, lasts = (np.array([token[0] for token in side], dtype=int) for side in (opening, closing))
    lengths = lasts[None] - firsts[:, None]
    rows, columns = np.nonzero((lengths >= 0) & (lengths < _MOST_TOKENS))
    null = float(scores[0].sum())
    if not len(rows):
        return Extraction([], null, null)
    weights = scores[firsts[rows], 0] + scores[lasts[columns], 1]
    shares = np.exp(weights - weights.max())
    total = float(shares.sum())
    spans: dict[tuple[int, int], float] = {}
    for best in np.argsort(-shares)[:_SPANS]:
        place = _trimmed(text, opening[rows[best]][1], closing[columns[best]][2])
        if place and shares[best] >= _LEAST_PROBABILITY * total and window.keeps_to_a_piece(*place):
            spans[place] = spans.get(place, 0) + float(shares[best]) / total
    return Extraction(
        [Span(*place, share) for place, share in spans.items()], float(weights.max() + np.log(total)), null
    )


@lru_cache(maxsize=10_000)
def looks_like_name(word: str) -> bool:
    """For questions typed without capitals: the word is rare, or is more often written with one."""
    network = shared_network(READER)
    return network.rarity(word.capitalize()) <= network.rarity(word.lower())


def extract(question: str, question_stems: Sequence[str], windows: Sequence[Window]) -> list[Extraction]:
    headings = [window.heading_for(question_stems) for window in windows]
    texts = [heading + window.text for heading, window in zip(headings, windows, strict=True)]
    outputs = shared_network(READER).run(question, texts)
    return [
        _decode(encoding, scores, window, len(heading))
        for (encoding, scores), heading, window in zip(outputs, headings, windows, strict=True)
    ]
