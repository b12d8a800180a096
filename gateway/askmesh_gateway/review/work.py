"""Checks and stores what a reviewer sends: a judgement with its warrant, or a score."""

import re
import sqlite3
from typing import NamedTuple

from askmesh.errors import BadInputError
from askmesh.v1 import review_pb2
from askmesh.v1.review_pb2 import Argument, SubmitWorkRequest
from askmesh_gateway.review.tasks import find_argument

METHODS = {
    review_pb2.WARRANT_METHOD_FREE_TEXT: "free text",
    review_pb2.WARRANT_METHOD_OWN_KEYWORDS: "own keywords",
    review_pb2.WARRANT_METHOD_PRESELECTED_KEYWORDS: "pre-selected keywords",
}
_SHORTEST, _LONGEST = 60, 200
# A keyword may be inflected to fit its sentence, as in "abolishing" for "abolish".
_STEM = re.compile(r"\b\w{1,4}")


class _Warrant(NamedTuple):
    method: str
    text: str
    claim_keyword: str
    premise_keyword: str


def store_judgement(
    database: sqlite3.Connection, reviewer: str, judgement: SubmitWorkRequest.Judgement
) -> None:
    argument = find_argument(database, judgement.argument_id)
    if argument is None:
        raise BadInputError(f"There is no argument {judgement.argument_id}. Fetch the next task.")
    warrant = _warrant(argument, judgement) if judgement.warrant_needed else None
    key = (argument.id, reviewer)
    if database.execute(
        "INSERT OR IGNORE INTO judgements (argument_id, reviewer, needed) VALUES (?, ?, ?)",
        (*key, judgement.warrant_needed),
    ).rowcount:
        if warrant:
            database.execute(
                "INSERT INTO warrants (argument_id, writer, method, text, claim_keyword, premise_keyword) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                (*key, *warrant),
            )
        return
    # Others may have scored the earlier warrant, so it stays. A call that is merely repeated is no error.
    earlier = database.execute(
        "SELECT text FROM warrants WHERE argument_id = ? AND writer = ?", key
    ).fetchone()
    if (earlier and earlier["text"]) != (warrant and warrant.text):
        raise BadInputError("You have judged this argument already. Go on to the next.")


def store_score(database: sqlite3.Connection, reviewer: str, score: SubmitWorkRequest.Score) -> None:
    if not score.HasField("points") or score.points > 2:
        raise BadInputError("A score has 0, 1 or 2 points. Choose one of them.")
    warrant = database.execute("SELECT writer FROM warrants WHERE id = ?", (score.warrant_id,)).fetchone()
    if warrant is None:
        raise BadInputError(f"There is no warrant {score.warrant_id}. Fetch the next task.")
    if warrant["writer"] == reviewer:
        raise BadInputError("You wrote this warrant. Leave it for others to score.")
    database.execute(
        "INSERT OR REPLACE INTO scores (warrant_id, reviewer, points) VALUES (?, ?, ?)",
        (score.warrant_id, reviewer, score.points),
    )


def _warrant(argument: Argument, judgement: SubmitWorkRequest.Judgement) -> _Warrant:
    if judgement.method not in METHODS:
        raise BadInputError("The warrant has no method. Choose free text, own or pre-selected keywords.")
    opening, closing = _keywords(argument, judgement)
    if not judgement.step.strip():
        raise BadInputError("The unstated step is empty. Write what links the premise to the claim.")
    text = " ".join(f"{opening} {judgement.step} {closing}".split())
    if not _SHORTEST <= len(text) <= _LONGEST:
        advice = "Say more." if len(text) < _SHORTEST else "Shorten it."
        raise BadInputError(
            f"The warrant has {len(text):,} characters, and needs {_SHORTEST} to {_LONGEST}. {advice}"
        )
    return _Warrant(METHODS[judgement.method], text, opening, closing)


def _keywords(argument: Argument, judgement: SubmitWorkRequest.Judgement) -> tuple[str, str]:
    if judgement.method == review_pb2.WARRANT_METHOD_FREE_TEXT:
        return "", ""
    if judgement.method == review_pb2.WARRANT_METHOD_OWN_KEYWORDS:
        return (
            _taken_from(argument.claim, "claim", judgement.claim_keyword),
            _taken_from(argument.premise, "premise", judgement.premise_keyword),
        )
    if not argument.claim_keyword:
        raise BadInputError(
            "No keywords are pre-selected here yet. Run `askmesh review keywords`, or use another method."
        )
    return argument.claim_keyword, argument.premise_keyword


def _taken_from(text: str, role: str, keyword: str) -> str:
    if not set(_STEM.findall(keyword.casefold())) & set(_STEM.findall(text.casefold())):
        raise BadInputError(f"The {role}'s keyword shares no word with the {role}. Take a phrase from it.")
    return " ".join(keyword.split())
