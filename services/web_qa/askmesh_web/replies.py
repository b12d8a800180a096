"""What is selected of some answers, and why nothing is."""

from collections.abc import Sequence

from askmesh.v1.common_pb2 import Answer, Refusal
from askmesh.v1.web_qa_pb2 import ReadResponse


def refused(reason: "Refusal.Reason.ValueType", message: str, answers: Sequence[Answer] = ()) -> ReadResponse:
    return ReadResponse(answers=answers, refusal=Refusal(reason=reason, message=message))


def selecting(answers: Sequence[Answer], eligible: Sequence[Answer], least: float) -> ReadResponse:
    for answer in eligible:
        answer.selected |= answer.confidence >= least
    if any(answer.selected for answer in answers):
        return ReadResponse(answers=answers)
    if not answers:
        return refused(Refusal.REASON_NO_SUCH_FACT, "No text answers this.")
    return refused(Refusal.REASON_LOW_CONFIDENCE, "No answer in the texts is likely enough.", answers)
