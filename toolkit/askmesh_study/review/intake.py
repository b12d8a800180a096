"""Reads a review's arguments, and its qualifying test, from tables."""

from pathlib import Path
from typing import NamedTuple

from askmesh.errors import BadInputError
from askmesh_gateway.review.arguments import NewArgument
from askmesh_study.csv_rows import read_rows

BUILT_IN_TEST = Path(__file__).with_name("qualifying-test.csv")
_CELL_CHARACTERS = 2_000
_OPPOSING = ("-1", "con", "against")


class Intake(NamedTuple):
    arguments: list[NewArgument]
    # Counts of the rows that were left out.
    incomplete: int
    opposing: int


def read_arguments(path: Path) -> Intake:
    rows = read_rows(path)
    # In a debate, the topic is the claim.
    claim = "topic" if "claim" not in rows[0] and "topic" in rows[0] else "claim"
    complete = _complete_rows(path, rows, (claim, "premise"))
    arguments = [
        NewArgument(row.get("topic") or row[claim], row[claim], row["premise"], row.get("warrant", ""))
        for row in complete
        if row.get("stance", "").lower() not in _OPPOSING
    ]
    return Intake(arguments, len(rows) - len(complete), len(complete) - len(arguments))


def read_test(path: Path) -> list[list[str]]:
    columns = ("claim", "premise", "warrant", "distractor")
    rows = read_rows(path)
    if _complete_rows(path, rows, columns) != rows:
        raise BadInputError(f"{path} has empty cells. Fill in {', '.join(columns)} on every row.")
    return [[row[column] for column in columns] for row in rows]


def _complete_rows(path: Path, rows: list[dict[str, str]], columns: tuple[str, ...]) -> list[dict[str, str]]:
    for column in columns:
        if column not in rows[0]:
            raise BadInputError(f"{path} has no column {column}. Give it the headings {', '.join(columns)}.")
        for number, row in enumerate(rows, 1):
            if len(row[column]) > _CELL_CHARACTERS:
                raise BadInputError(
                    f"{path}, row {number} below the headings: the {column} has {len(row[column]):,} "
                    f"characters, and the limit is {_CELL_CHARACTERS:,}. Shorten it."
                )
    return [row for row in rows if all(row[column] for column in columns)]
