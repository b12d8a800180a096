"""Judges replies against a question file's answers, and sums the verdicts up."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from askmesh.answers import answer_key
from askmesh.questions import Question
from askmesh.v1.common_pb2 import Answer
from askmesh_teach.evaluation.long_answers import f1_of, gives_passage, table_precision_and_f1

RANKS = 5
TREC_BYTES = 50
_BINS = 10
# In the order in which they are shown.
_MEANS = (
    *("hits1", "mrr5", "f1", "exact", "replied"),
    *("precision_when_replied", "right_when_replied", "wrong", "refused"),
)


class Gold:
    """What a question accepts as right."""

    def __init__(self, question: Question) -> None:
        self.answers = {frozenset(map(answer_key, spellings)) for spellings in question.answers or ()}
        self.keys = {key for spellings in self.answers for key in spellings}
        # Digits may not run on, or the pattern 19 would accept 1990.
        self.pattern = question.pattern and re.compile(rf"(?<!\d)(?:{question.pattern})(?!\d)", re.IGNORECASE)
        self.passage = question.passage
        self.answerable = bool(self.answers or self.pattern or self.passage or question.rows)

    def accepts(self, text: str) -> bool:
        if self.passage:
            return gives_passage(text, self.passage)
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
        if self.passage and given:
            # The steps of a list give a passage together.
            given = {"": " ".join(given.values())}
        right = sum(map(self.accepts, given.values()))
        if not right:
            return 0.0, 0.0
        precision = right / len(given)
        found = [any(key in given for key in spellings) for spellings in self.answers]
        recall = fmean(found) if found else 1.0
        return precision, f1_of(precision, recall)


def reciprocal_rank(rights: Sequence[bool]) -> float:
    return next((1 / rank for rank, right in enumerate(rights[:RANKS], 1) if right), 0.0)


@dataclass(frozen=True)
class Verdict:
    answerable: bool
    replied: bool
    reciprocal_rank: float
    precision: float
    f1: float
    # Of the first answer, or of a whole table. None if there is neither.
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
        wrong = {"wrong": float(self.replied and self.f1 < 1)}
        if not self.answerable:
            return wrong | {"refused": float(not self.replied)}
        return {
            "hits1": float(self.hit),
            "mrr5": self.reciprocal_rank,
            "f1": self.f1,
            "exact": float(self.f1 == 1),
            "replied": float(self.replied),
        } | wrong

    @property
    def reply_scores(self) -> dict[str, float]:
        """Its part in each figure that is a mean over the questions with a reply."""
        if not self.replied:
            return {}
        return {"precision_when_replied": self.precision, "right_when_replied": float(self.f1 == 1)}


def judge(question: Question, answers: Sequence[Answer], confidence: float = 0) -> Verdict:
    """A table is judged with the whole reply's `confidence`, or if that is 0, with its first row's."""
    if question.rows:
        return _judge_table(question.rows, question.places, answers, confidence)
    gold = Gold(question)
    texts = [_supporting_text(answer) if gold.passage else answer.text for answer in answers]
    selected = [text for text, answer in zip(texts, answers, strict=True) if answer.selected]
    return Verdict(
        gold.answerable,
        bool(selected),
        reciprocal_rank([gold.accepts(text) for text in texts[:RANKS]]),
        *gold.precision_and_f1(selected),
        _as_in_json(answers[0].confidence) if answers else None,
    )


def _judge_table(
    rows: Sequence[Sequence[str]], places: Sequence[int] | None, answers: Sequence[Answer], confidence: float
) -> Verdict:
    """A table has no runners-up, so it is a hit only if all of it is right."""
    selected = [answer.cells or [answer.text] for answer in answers if answer.selected]
    precision, f1 = table_precision_and_f1(rows, places, selected)
    stated = _as_in_json(confidence or answers[0].confidence) if selected else None
    return Verdict(True, bool(selected), float(f1 == 1), precision, f1, stated)


def _supporting_text(answer: Answer) -> str:
    """What is compared with a passage. A yes or no is judged by the sentences that decide it."""
    return " ".join(each.value for each in answer.beside) if answer.text in ("yes", "no") else answer.text


def _as_in_json(confidence: float) -> float:
    """The shortest decimal of a 32-bit float, so that 0.7 falls in the same bin as it does in JSON."""
    return float(f"{confidence:.7g}")


def calibration_error(predictions: Sequence[tuple[float, bool]]) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence."""
    gaps = [0.0] * _BINS
    for confidence, right in predictions:
        gaps[min(int(confidence * _BINS), _BINS - 1)] += confidence - right
    return sum(map(abs, gaps)) / len(predictions)


def summarise(verdicts: Sequence[Verdict]) -> dict[str, float]:
    """Each figure that has at least one question to be measured on."""
    scores = [verdict.scores | verdict.reply_scores for verdict in verdicts]
    columns = {name: [each[name] for each in scores if name in each] for name in _MEANS}
    figures = {name: fmean(column) for name, column in columns.items() if column}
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
