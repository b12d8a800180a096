"""Adds arguments to the review: from a file, or from a reply that is logged."""

import sqlite3
from typing import NamedTuple

from askmesh.v1.gateway_pb2 import AskResponse
from askmesh_gateway.review.feedback import json_list
from askmesh_gateway.review.store import ReviewStore
from askmesh_gateway.warrants import premise


class NewArgument(NamedTuple):
    topic: str
    claim: str
    premise: str
    warrant: str = ""


def add_argument(
    database: sqlite3.Connection, argument: NewArgument, method: str, question_id: int | None = None
) -> tuple[int, int]:
    """Return how many arguments and how many warrants were new: 0 or 1 of each."""
    arguments = database.execute(
        "INSERT OR IGNORE INTO arguments (topic, claim, premise, question_id) VALUES (?, ?, ?, ?)",
        (argument.topic, argument.claim, argument.premise, question_id),
    ).rowcount
    warrants = database.execute(
        "INSERT OR IGNORE INTO warrants (argument_id, writer, method, text) "
        "SELECT id, '', :method, :warrant FROM arguments "
        "WHERE claim = :claim AND premise = :premise AND :warrant != ''",
        argument._asdict() | {"method": method},
    ).rowcount
    return arguments, warrants


def log_reply(store: ReviewStore, question: str, reply: AskResponse) -> None:
    """Keep the question. Its first answer stands for a whole list, whose warrants are all alike."""
    selected = [answer for answer in reply.answers if answer.selected]
    with store.writing() as database:
        question_id = database.execute(
            "INSERT INTO questions (question, answers, refusal) VALUES (?, ?, ?)",
            (question.strip(), json_list([answer.text for answer in selected]), reply.refusal.message),
        ).lastrowid
        if selected and (support := premise(selected[0])):
            first = selected[0]
            topic = "Answers from the graph" if first.HasField("reading") else "Answers from text"
            claim = first.warrant_parts.claim or f"{question.strip()} {first.text}"
            add_argument(
                database, NewArgument(topic, claim, support, first.warrant), "generated", question_id
            )
