"""Reads a review's arguments, and its qualifying test, from tables."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

from askmesh.errors import BadInputError
from askmesh_gateway.review.arguments import NewArgument
from askmesh_study.csv_rows import read_tables

BUILT_IN_TEST = Path(__file__).with_name("qualifying-test.csv")
_CELL_CHARACTERS = 2_000
_OPPOSING = ("-1", "con", "against")


class Intake(NamedTuple):
    arguments: list[NewArgument]
    # Counts of the rows that were left out.
    incomplete: int
    opposing: int


def read_arguments(path: Path) -> Intake:
    # In a debate, the topic is the claim.
    tables = [
        [{"claim": row["topic"]} | row if "topic" in row else row for row in rows]
        for rows in read_tables(path)
    ]
    rows = _rows_with(path, tables, ("claim", "premise"))
    complete = [row for row in rows if row["claim"] and row["premise"]]
    arguments = [
        NewArgument(row.get("topic") or row["claim"], row["claim"], row["premise"], row.get("warrant", ""))
        for row in complete
        if row.get("stance", "").lower() not in _OPPOSING
    ]
    return Intake(arguments, len(rows) - len(complete), len(complete) - len(arguments))


def read_test(path: Path) -> list[list[str]]:
    columns = ("claim", "premise", "warrant", "distractor")
    rows = _rows_with(path, read_tables(path), columns)
    if not all(row[column] for row in rows for column in columns):
        raise BadInputError(f"{path} has empty cells. Fill in {', '.join(columns)} on every row.")
    return [[row[column] for column in columns] for row in rows]


def _rows_with(
    path: Path, tables: list[list[dict[str, str]]], columns: tuple[str, ...]
) -> list[dict[str, str]]:
    """The rows of every sheet that has these columns."""
    fitting = [rows for rows in tables if rows[0].keys() >= {*columns}]
    if not fitting:
        nearest = max((rows[0].keys() for rows in tables), key=lambda headings: len(headings & {*columns}))
        missing = next(column for column in columns if column not in nearest)
        raise BadInputError(f"{path} has no column {missing}. Give it the headings {', '.join(columns)}.")
    for rows, column in product(fitting, columns):
        for number, row in enumerate(rows, 1):
            if len(row[column]) > _CELL_CHARACTERS:
                raise BadInputError(
                    f"{path}, row {number} below the headings: the {column} has {len(row[column]):,} "
                    f"characters, and the limit is {_CELL_CHARACTERS:,}. Shorten it."
                )
    return [row for rows in fitting for row in rows]
