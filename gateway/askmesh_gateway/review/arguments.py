"""Adds arguments to the review: from a file, or from a reply that is logged."""

import sqlite3
from typing import NamedTuple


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
