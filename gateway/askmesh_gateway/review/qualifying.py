"""The optional test that a reviewer takes first: for each argument, pick the warrant out of two."""

import sqlite3
import zlib
from collections.abc import Sequence

from askmesh.errors import BadInputError
from askmesh.v1.review_pb2 import TestQuestion
from askmesh_gateway.review.store import ReviewStore


def set_test(store: ReviewStore, questions: Sequence[Sequence[str]]) -> None:
    """Each is a claim, a premise, the warrant and a distractor. Those who failed may try again."""
    with store.writing() as database:
        database.execute("DELETE FROM test_questions")
        database.execute("DELETE FROM test_results WHERE NOT passed")
        database.executemany(
            "INSERT INTO test_questions (claim, premise, warrant, distractor) VALUES (?, ?, ?, ?)", questions
        )


def is_qualified(database: sqlite3.Connection, reviewer: str) -> bool | None:
    """None if the reviewer has yet to take a test that is required."""
    if not _questions(database):
        return True
    result = database.execute("SELECT passed FROM test_results WHERE reviewer = ?", (reviewer,)).fetchone()
    return None if result is None else bool(result["passed"])


def questions_for(database: sqlite3.Connection, reviewer: str) -> list[TestQuestion]:
    def shuffled(*choices: str) -> list[str]:
        # The same after a reload, and no hint of which is right.
        return sorted(choices, key=lambda choice: zlib.crc32(f"{reviewer} {choice}".encode()))

    return [
        TestQuestion(
            claim=row["claim"], premise=row["premise"], choices=shuffled(row["warrant"], row["distractor"])
        )
        for row in _questions(database)
    ]


def mark_test(database: sqlite3.Connection, reviewer: str, choices: Sequence[str]) -> None:
    """As in the paper, every answer must be right. Only the first attempt counts."""
    questions = _questions(database)
    if not questions:
        return
    if len(choices) != len(questions) or any(
        choice not in (row["warrant"], row["distractor"])
        for choice, row in zip(choices, questions, strict=True)
    ):
        raise BadInputError("These choices do not fit the test. Fetch it again, and answer each question.")
    passed = list(choices) == [row["warrant"] for row in questions]
    database.execute("INSERT OR IGNORE INTO test_results VALUES (?, ?)", (reviewer, passed))


def _questions(database: sqlite3.Connection) -> list[sqlite3.Row]:
    return database.execute("SELECT * FROM test_questions ORDER BY id").fetchall()
