"""The store's tables as CSV that is safe to open in a spreadsheet."""

from typing import TextIO

from askmesh.spreadsheets import write_csv
from askmesh_gateway.review.store import ReviewStore

_ARGUMENT = "JOIN arguments ON arguments.id = argument_id"
_QUERIES = {
    "warrants": f"""
        SELECT warrants.id, topic, claim, premise, writer, method, text AS warrant,
            warrants.claim_keyword, warrants.premise_keyword, count(points) AS scores, avg(points) AS mean
        FROM warrants {_ARGUMENT} LEFT JOIN scores ON warrant_id = warrants.id GROUP BY warrants.id""",
    "scores": f"""
        SELECT time, warrant_id, topic, method, text AS warrant, reviewer, points
        FROM scores JOIN warrants ON warrants.id = warrant_id {_ARGUMENT} ORDER BY warrant_id, reviewer""",
    "judgements": f"""
        SELECT time, topic, claim, premise, reviewer, needed
        FROM judgements {_ARGUMENT} ORDER BY argument_id, reviewer""",
    "feedback": "SELECT time, question, answers, verdict, corrections FROM feedback ORDER BY id",
    "questions": "SELECT time, question, answers, refusal FROM questions ORDER BY id",
}


def export_table(store: ReviewStore, table: str, output: TextIO) -> None:
    # Fetched whole, since a slow reader of the output would otherwise hold reviewers up.
    with store.reading() as database:
        cursor = database.execute(_QUERIES[table])
        rows = [[column[0] for column in cursor.description], *cursor]
    write_csv(rows, output)
