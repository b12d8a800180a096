"""From the search's readings to a decision: which to give, how surely, or why none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from askmesh.backends.base import Backend, Page
from askmesh.english.words import FUNCTION_WORDS, name_key
from askmesh.errors import BadInputError, MixedCurrenciesError
from askmesh.query.nodes import Query
from askmesh.v1.common_pb2 import Refusal
from askmesh_ranker.tables.accounting import Leftovers, dropped_negations, leftovers, unconverted
from askmesh_ranker.tables.confidence import Signals, confidence, signals
from askmesh_ranker.tables.grammar.choices import Role
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.reply import answer_rows, try_reading
from askmesh_ranker.tables.search import Found, Reading

# A reply is likelier to be right than wrong.
LEAST_CONFIDENCE = 0.5
_MOST_RUN = 3
_NEGLIGIBLE = 0.01  # Beside the probability of a reading that has rows.
_LIKELY = 0.5
_MOST_ECHOED = 0.5  # A network that mostly echoes has not understood, and its other guesses gain no more.
_USED = 0.05  # A word that is less unexplained than this is in a literal, or spells a label.


@dataclass
class Candidate:
    """A reading that has been run, standing for all that give its rows."""

    reading: Reading
    query: Query  # Resolved.
    page: Page
    probability: float
    signals: Signals = field(default_factory=dict)
    confidence: float = 0
    unused: list[str] = field(default_factory=list)


class Decision(NamedTuple):
    candidates: list[Candidate]  # The likeliest first.
    refusal: Refusal | None  # If None, the first is the reply.


def candidates_of(found: Found, backend: Backend, limit: int) -> list[Candidate]:
    """Runs the best few readings. Raises MixedCurrenciesError if the best adds unlike amounts."""
    candidates = _run(found.readings, backend, limit)
    for each in candidates:
        rival = max((other.probability for other in candidates if other is not each), default=0)
        left = leftovers(found, each.reading)
        each.unused = _unused(found, each.reading, left)
        each.signals = signals(found, each.reading, left, each.page, each.probability, rival)
        each.signals["has unused words"] = bool(each.unused)
    return candidates


def decide(
    found: Found, candidates: list[Candidate], weights: Mapping[str, float], least: float = LEAST_CONFIDENCE
) -> Decision:
    chances = [confidence(each.signals, weights) for each in candidates]
    for each, chance in zip(candidates, chances, strict=True):
        each.confidence = chance / max(sum(chances), 1)
    ranked = sorted(candidates, key=lambda each: -each.confidence)
    for each in ranked:
        # A word is listed as unused only if it is likelier than not to matter.
        each.confidence *= 1 - _LIKELY * bool(each.unused)
    refusal = _refusal(found, ranked, least)
    return Decision(sorted(ranked, key=lambda each: -each.confidence), refusal)


def _run(readings: list[Reading], backend: Backend, limit: int) -> list[Candidate]:
    probabilities: dict[Query, float] = {}
    first: dict[Query, Reading] = {}
    for each in readings:
        first.setdefault(each.built.query, each)
        probabilities[each.built.query] = probabilities.get(each.built.query, 0) + math.exp(
            each.log_probability
        )
    pooled: dict[object, Candidate] = {}
    runs, echoed = 0, 0.0
    for query, probability in sorted(probabilities.items(), key=lambda pair: -pair[1]):
        best = max((each.probability for each in pooled.values() if each.page.rows), default=0)
        if runs == _MOST_RUN or probability < _NEGLIGIBLE * best:
            break
        try:
            resolved, page = try_reading(backend, query, limit)
        except MixedCurrenciesError:
            if not runs:
                raise
            continue
        except BadInputError:
            continue  # The grammar allows a few trees that the catalog's check does not.
        runs += 1
        if _only_echoes(first[query], page):
            echoed += probability
            continue
        # Readings that find nothing agree by accident.
        is_telling = answer_rows(page) and page.rows[0].cells != ("0",)
        same = frozenset(tuple(sorted(row.cells)) for row in page.rows) if is_telling else query
        pooled.setdefault(same, Candidate(first[query], resolved, page, 0)).probability += probability
    for candidate in pooled.values():
        candidate.probability /= 1 - min(echoed, _MOST_ECHOED)
    return list(pooled.values())


def _only_echoes(reading: Reading, page: Page) -> bool:
    """Whether it answers with nothing but the one name that it was given. Nobody asks for that."""
    tests = [each.option for each in reading.choices if each.decision.role is Role.TEST]
    if len(tests) != 1 or not isinstance(said := tests[0], Literal) or page.total != 1:
        return False
    return [name_key(cell) for cell in page.rows[0].cells] == [name_key(said.text)] and not said.number


def _blamed(found: Found, left: Leftovers | None) -> list[str]:
    """The stretches of the question for which the data most likely has nothing, and the reading no use."""
    blame = found.blame * (left.words > _USED) if left else found.blame
    if blame.sum() < _LIKELY:
        return []
    words, spans = found.question.words, list[list[int]]()
    places = np.flatnonzero(blame >= blame.max() / 4).tolist()
    for place in [each for each in places if words[each].key not in FUNCTION_WORDS] or places:
        if spans and words[place - 1].end == spans[-1][1]:
            spans[-1][1] = words[place].end
        else:
            spans.append([words[place].start, words[place].end])
    return [found.question.text[start:end] for start, end in spans]


def _unused(found: Found, reading: Reading, left: Leftovers) -> list[str]:
    loose = list(compress(found.question.words, left.words > _USED))

    def is_loose_date(literal: Literal) -> bool:
        """A year or a date in digits narrows a question, unless it is part of a heading that is used."""
        digits = (word for word in loose if word.key.isdigit())
        return bool(literal.dates) and any(literal.overlaps(word.start, word.end) for word in digits)

    needed = [each for each, chance in left.literals if chance > _LIKELY or is_loose_date(each)]
    needed = list(dict.fromkeys([*needed, *unconverted(found, reading, left.literals)]))
    widest = [
        each.text
        for each in needed
        if not any(
            other.start <= each.start and each.end <= other.end for other in needed if other is not each
        )
    ]
    blamed = _blamed(found, left)
    others = [text for text in widest if not any(text in each or each in text for each in blamed)]
    return list(dict.fromkeys([*blamed, *others, *dropped_negations(found, reading)]))


def _refusal(found: Found, candidates: list[Candidate], least: float) -> Refusal | None:
    best = candidates[0] if candidates else None
    unused = best.unused if best else _blamed(found, None)
    # A value that is stored in some other column is a known name, and the test on it just fails.
    unknown = [each.text for each in best.reading.built.unknown if not each.stored] if best else []
    text, literals = found.question.text, found.question.context.literals
    names = [
        each.text
        for each in literals
        if each.start
        and text[each.start].isupper()
        and each.is_bare
        and any(one in each.text for one in unused)
    ]
    if names:
        return unknown_names([max(names, key=len)])
    if unknown and not unused:
        return unknown_names(unknown)
    if unused or best is None:
        message = (
            f"No reading of the question uses {_listed(unused)}." if unused else "No query fits the question."
        )
        return Refusal(reason=Refusal.REASON_NOT_UNDERSTOOD, message=message, words=unused)
    if not answer_rows(best.page) and best.probability > _LIKELY:
        return Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="Nothing in the data matches.")
    if best.confidence < least or not answer_rows(best.page):
        message = "No reading of the question is likely enough."
        return Refusal(reason=Refusal.REASON_LOW_CONFIDENCE, message=message)
    return None


def unknown_names(names: list[str]) -> Refusal:
    message = f"The data has nothing named {_listed(names)}."
    return Refusal(reason=Refusal.REASON_UNKNOWN_NAME, message=message, words=names)


def _listed(texts: list[str]) -> str:
    return " or ".join(f"“{text}”" for text in texts)
