"""Chooses what a reviewer does next."""

import json
import sqlite3
from collections.abc import Sequence

from askmesh.v1.review_pb2 import Argument, NextTaskResponse

# The least judged first, so that the work spreads over all arguments.
_TO_JUDGE = """
    SELECT id FROM arguments LEFT JOIN judgements ON argument_id = id
    WHERE id NOT IN (SELECT argument_id FROM judgements WHERE reviewer = :reviewer)
        AND id NOT IN (SELECT value FROM json_each(:skip))
    GROUP BY id ORDER BY count(reviewer), id LIMIT 1
"""
# Agreement needs two scores of a warrant, so those with one come first. The rest are
# scattered, or the order would give a warrant's method away.
_TO_SCORE = """
    SELECT id, argument_id, text FROM warrants LEFT JOIN scores ON warrant_id = id
    WHERE writer != :reviewer AND id NOT IN (SELECT warrant_id FROM scores WHERE reviewer = :reviewer)
        AND id NOT IN (SELECT value FROM json_each(:skip))
    GROUP BY id ORDER BY count(reviewer) != 1, count(reviewer), id * 2654435761 % 4294967296 LIMIT 1
"""


def writing_task(database: sqlite3.Connection, reviewer: str, skip: Sequence[int]) -> NextTaskResponse:
    done, total = database.execute(
        "SELECT count(*), (SELECT count(*) FROM arguments) FROM judgements WHERE reviewer = ?", (reviewer,)
    ).fetchone()
    row = database.execute(_TO_JUDGE, {"reviewer": reviewer, "skip": json.dumps(list(skip))}).fetchone()
    return NextTaskResponse(argument=row and find_argument(database, row["id"]), done=done, left=total - done)


def scoring_task(database: sqlite3.Connection, reviewer: str, skip: Sequence[int]) -> NextTaskResponse:
    done, total = database.execute(
        "SELECT count(*), (SELECT count(*) FROM warrants WHERE writer != :reviewer) "
        "FROM scores WHERE reviewer = :reviewer",
        {"reviewer": reviewer},
    ).fetchone()
    row = database.execute(_TO_SCORE, {"reviewer": reviewer, "skip": json.dumps(list(skip))}).fetchone()
    if row is None:
        return NextTaskResponse(done=done, left=total - done)
    argument = find_argument(database, row["argument_id"])
    return NextTaskResponse(
        argument=argument, warrant_id=row["id"], warrant=row["text"], done=done, left=total - done
    )


def find_argument(database: sqlite3.Connection, argument_id: int) -> Argument | None:
    row = database.execute(
        "SELECT arguments.id, topic, claim, premise, claim_keyword, premise_keyword, question, answers "
        "FROM arguments LEFT JOIN questions ON questions.id = question_id WHERE arguments.id = ?",
        (argument_id,),
    ).fetchone()
    return None if row is None else Argument(**dict(row) | {"answers": json.loads(row["answers"] or "[]")})
