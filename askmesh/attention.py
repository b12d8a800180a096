"""Which words of a question led to which part of its query."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from askmesh.v1.memory_ranker_pb2 import WordAttention


class Use(NamedTuple):
    words: str
    part: str
    weight: float


def uses_of(question: str, attention: Iterable[WordAttention]) -> list[Use]:
    """In the question's order. Neighbouring words that led to the same part are one phrase."""
    runs = ((part, list(run)) for part, run in groupby(attention, lambda word: word.part) if part)
    return [
        Use(question[run[0].span.start : run[-1].span.end], part, sum(word.weight for word in run))
        for part, run in runs
    ]
