"""People's verdicts on replies."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from askmesh import limits
from askmesh.errors import BadInputError
from askmesh.v1.gateway_pb2 import SendFeedbackRequest
from askmesh_gateway.review.store import ReviewStore

_VERDICTS = {
    SendFeedbackRequest.VERDICT_RIGHT: "right",
    SendFeedbackRequest.VERDICT_WRONG: "wrong",
    SendFeedbackRequest.VERDICT_CORRECTED: "corrected",
    SendFeedbackRequest.VERDICT_UNANSWERABLE: "unanswerable",
}


class Feedback(NamedTuple):
    question: str
    answers: list[str]
    verdict: str
    corrections: list[str]

    @property
    def right_answers(self) -> list[str] | None:
        """Empty if there is no answer to give; None if it is known only that `answers` are wrong."""
        return {"right": self.answers, "corrected": self.corrections, "unanswerable": []}.get(self.verdict)


def store_feedback(store: ReviewStore, request: SendFeedbackRequest) -> None:
    verdict = _VERDICTS.get(request.verdict)
    answers, corrections = _texts(request.answers), _texts(request.corrections)
    if verdict is None:
        raise BadInputError("The feedback has no verdict. Choose right, wrong, corrected or unanswerable.")
    if verdict in ("right", "wrong") and not answers:
        raise BadInputError(f"No answer is marked {verdict}. Send the selected ones as `answers`.")
    if verdict == "corrected" and not corrections:
        raise BadInputError("The correction is empty. Give the right answer.")
    if verdict != "corrected" and corrections:
        raise BadInputError(f"The verdict is {verdict}, yet there are corrections. Make it corrected.")
    size = sum(map(len, answers + corrections))
    if size > limits.FEEDBACK_CHARACTERS:
        raise BadInputError(
            f"The feedback has {size:,} characters, and the limit is {limits.FEEDBACK_CHARACTERS:,}. "
            "Send fewer answers."
        )
    with store.writing() as database:
        database.execute(
            "INSERT INTO feedback (question, answers, verdict, corrections) VALUES (?, ?, ?, ?)",
            (request.question.strip(), json_list(answers), verdict, json_list(corrections)),
        )


def stored_feedback(store: ReviewStore) -> list[Feedback]:
    """The oldest first."""
    with store.reading() as database:
        rows = database.execute("SELECT question, answers, verdict, corrections FROM feedback ORDER BY id")
        return [
            Feedback(question, json.loads(answers), verdict, json.loads(corrections))
            for question, answers, verdict, corrections in rows
        ]


def json_list(texts: list[str]) -> str:
    return json.dumps(texts, ensure_ascii=False)


def _texts(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, texts))))
