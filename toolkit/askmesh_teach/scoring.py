"""Judges replies against a question file's answers, and sums the verdicts up."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from askmesh.answers import answer_key
from askmesh.questions import Question
from askmesh.v1.common_pb2 import Answer

RANKS = 5
TREC_BYTES = 50
_BINS = 10


class Gold:
    """What a question accepts as right."""

    def __init__(self, question: Question) -> None:
        self.answers = {frozenset(map(answer_key, spellings)) for spellings in question.answers or ()}
        self.keys = {key for spellings in self.answers for key in spellings}
        # Digits may not run on, or the pattern 19 would accept 1990.
        self.pattern = question.pattern and re.compile(rf"(?<!\d)(?:{question.pattern})(?!\d)", re.IGNORECASE)
        self.answerable = bool(self.answers or self.pattern)

    def accepts(self, text: str) -> bool:
        if self.pattern:
            return len(text.encode()) <= TREC_BYTES and self.occurs_in(text)
        return answer_key(text) in self.keys

    def occurs_in(self, text: str) -> bool:
        """TREC's lenient test: the text holds an answer somewhere."""
        if self.pattern:
            return self.pattern.search(text) is not None
        padded = f" {answer_key(text)} "
        return any(f" {key} " in padded for key in self.keys)

    def precision_and_f1(self, texts: Iterable[str]) -> tuple[float, float]:
        """Of a set of answers, in which spellings of one answer count once."""
        given = {answer_key(text): text for text in texts}
        right = sum(map(self.accepts, given.values()))
        if not right:
            return 0.0, 0.0
        precision = right / len(given)
        found = [any(key in given for key in spellings) for spellings in self.answers]
        recall = fmean(found) if found else 1.0
        return precision, 2 * precision * recall / (precision + recall)


def reciprocal_rank(rights: Sequence[bool]) -> float:
    return next((1 / rank for rank, right in enumerate(rights[:RANKS], 1) if right), 0.0)


@dataclass(frozen=True)
class Verdict:
    answerable: bool
    replied: bool
    reciprocal_rank: float
    precision: float
    f1: float
    # Of the first answer, if there is one.
    confidence: float | None

    @property
    def hit(self) -> bool:
        return self.reciprocal_rank == 1

    @property
    def missed(self) -> bool:
        return self.f1 < 1 if self.answerable else self.replied

    @property
    def scores(self) -> dict[str, float]:
        """Its part in each figure that is a mean over questions which the file alone decides."""
        if not self.answerable:
            return {"refused": float(not self.replied)}
        return {
            "hits1": float(self.hit),
            "mrr5": self.reciprocal_rank,
            "f1": self.f1,
            "exact": float(self.f1 == 1),
            "replied": float(self.replied),
        }


def judge(question: Question, answers: Sequence[Answer]) -> Verdict:
    gold = Gold(question)
    selected = [answer.text for answer in answers if answer.selected]
    return Verdict(
        gold.answerable,
        bool(selected),
        reciprocal_rank([gold.accepts(answer.text) for answer in answers[:RANKS]]),
        *gold.precision_and_f1(selected),
        # The shortest decimal of a 32-bit float, so that 0.7 falls in the same bin as it does in JSON.
        float(f"{answers[0].confidence:.7g}") if answers else None,
    )


def calibration_error(predictions: Sequence[tuple[float, bool]]) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence."""
    gaps = [0.0] * _BINS
    for confidence, right in predictions:
        gaps[min(int(confidence * _BINS), _BINS - 1)] += confidence - right
    return sum(map(abs, gaps)) / len(predictions)


def _mean_scores(verdicts: Sequence[Verdict]) -> dict[str, float]:
    scores = [verdict.scores for verdict in verdicts]
    return {name: fmean(each[name] for each in scores) for name in scores[0]} if scores else {}


def summarise(verdicts: Sequence[Verdict]) -> dict[str, float]:
    """Each figure that has at least one question to be measured on."""
    figures = _mean_scores([verdict for verdict in verdicts if verdict.answerable])
    if precisions := [verdict.precision for verdict in verdicts if verdict.replied]:
        figures["precision_when_replied"] = fmean(precisions)
    figures |= _mean_scores([verdict for verdict in verdicts if not verdict.answerable])
    if firsts := [
        (verdict.confidence, verdict.hit) for verdict in verdicts if verdict.confidence is not None
    ]:
        figures["calibration_error"] = calibration_error(firsts)
    return {"n": len(verdicts)} | {name: round(value, 3) for name, value in figures.items()}


def summarise_by_kind(
    questions: Sequence[Question], verdicts: Sequence[Verdict]
) -> dict[str, dict[str, float]]:
    kinds: dict[str, list[Verdict]] = {}
    for question, verdict in zip(questions, verdicts, strict=True):
        if question.kind is not None:
            kinds.setdefault(question.kind, []).append(verdict)
    return {kind: summarise(members) for kind, members in kinds.items()}
