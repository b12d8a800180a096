"""Gathers an evaluation reply by reply: the figures, TREC's MRR and the misses."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from askmesh.questions import Question
from askmesh.v1.common_pb2 import Answer
from askmesh.v1.gateway_pb2 import AskResponse
from askmesh_teach.evaluation.scoring import (
    RANKS,
    Gold,
    Verdict,
    judge,
    reciprocal_rank,
    summarise,
    summarise_by_kind,
)

TREC_LIMITS = (50, 250)


def trec_string(answer: Answer, limit: int) -> str:
    """What a TREC run submits: the answer, or at the longer limit the text around it, in `limit` bytes."""
    submitted = answer.text.encode()
    passage = next((evidence.passage for evidence in answer.evidence if evidence.HasField("passage")), None)
    if passage and limit > min(TREC_LIMITS) and len(submitted) < limit:
        text, start, end = passage.snippet.text, passage.answer.start, passage.answer.end
        # A "yes" is not in its passage, and a baseline's sentence is already what it submits.
        if answer.confidence and answer.text.casefold() in text[start:end].casefold():
            before, after = text[:start].encode(), text[start:].encode()
            lead = max((limit - len(submitted)) // 2, limit - len(after))
            submitted = before[max(len(before) - lead, 0) :] + after
    return submitted[:limit].decode(errors="ignore")


def trec_reciprocal_rank(gold: Gold, answers: Sequence[Answer], refused: bool, limit: int) -> float:
    """A refusal is TREC-10's "no answer in the collection", and takes the first of the five places."""
    rights = [gold.occurs_in(trec_string(answer, limit)) for answer in answers[:RANKS]]
    return reciprocal_rank([not gold.answerable] * refused + rights)


class Report:
    def __init__(self, questions: Sequence[Question], is_baseline: bool = False) -> None:
        self._questions = questions
        self._is_baseline = is_baseline
        self.verdicts: list[Verdict] = []
        self.selections: list[list[str]] = []
        self._trec: dict[int, list[float]] = {limit: [] for limit in TREC_LIMITS}
        self.misses: list[dict[str, Any]] = []
        # For each partial reply, why a source failed.
        self.failures: list[str] = []

    def add(self, index: int, reply: AskResponse) -> None:
        """Call it for each question, in order."""
        question = self._questions[index]
        verdict = judge(question, reply.answers, reply.confidence)
        self.verdicts.append(verdict)
        self.selections.append([answer.text for answer in reply.answers if answer.selected])
        # A baseline never selects, so it refuses only by finding nothing.
        refused = not reply.answers if self._is_baseline else not verdict.replied
        gold = Gold(question)
        for limit, ranks in self._trec.items():
            ranks.append(trec_reciprocal_rank(gold, reply.answers, refused, limit))
        if verdict.missed:
            self.misses.append(_miss(question, reply, verdict, self.selections[-1]))
        self.failures += [failure.reason for failure in reply.unreachable[:1]]

    def figures(self) -> dict[str, Any]:
        return {**summarise(self.verdicts), "kinds": summarise_by_kind(self._questions, self.verdicts)}

    def trec_figures(self) -> dict[str, float]:
        return {f"mrr_{limit}_bytes": round(fmean(ranks), 3) for limit, ranks in self._trec.items()}


def _miss(question: Question, reply: AskResponse, verdict: Verdict, selected: list[str]) -> dict[str, Any]:
    first = reply.answers[0] if reply.answers else Answer()
    has_reading = first.HasField("reading") and first.reading < len(reply.readings)
    return {
        "id": question.id,
        "question": question.question,
        "answers": question.answers or (),
        "pattern": question.pattern,
        "rows": question.rows,
        "passage": question.passage,
        "selected": selected,
        "first": first.text,
        "confidence": round(first.confidence, 3),
        "f1": round(verdict.f1, 3),
        "reading": reply.readings[first.reading].words if has_reading else "",
        "refusal": reply.refusal.message,
    }
