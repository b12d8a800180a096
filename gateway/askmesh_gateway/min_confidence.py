"""The caller's own line between a reply and a refusal."""

from askmesh.rows import confidence_of, selected_in
from askmesh.v1.common_pb2 import Refusal
from askmesh.v1.gateway_pb2 import AskResponse


def apply_min_confidence(reply: AskResponse, least: float) -> None:
    if selected_in(reply):
        if (confidence := confidence_of(reply)) < least:
            _withdraw(reply, confidence, least)
    elif reply.refusal.reason == Refusal.REASON_LOW_CONFIDENCE and reply.answers:
        # Only the ranker knows a reading's whole reply, so it is given the line and selects for itself.
        best = reply.answers[0]
        if not best.HasField("reading") and best.confidence >= least and best.confidence > 0:
            best.selected, best.rival = True, False
            reply.ClearField("refusal")
            reply.confidence = best.confidence


def _withdraw(reply: AskResponse, confidence: float, least: float) -> None:
    for answer in reply.answers:
        answer.selected = answer.rival = False
    reply.answers.sort(key=lambda answer: -answer.confidence)
    message = f"The best reply has a confidence of {confidence:.3g}, and at least {least:.3g} was asked for."
    reply.refusal.CopyFrom(Refusal(reason=Refusal.REASON_LOW_CONFIDENCE, message=message))
