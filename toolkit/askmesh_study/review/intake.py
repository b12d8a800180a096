"""Reads a review's arguments, and its qualifying test, from tables."""

from pathlib import Path

from askmesh.errors import BadInputError
from askmesh_gateway.review.arguments import NewArgument
from askmesh_study.csv_rows import read_rows

BUILT_IN_TEST = Path(__file__).with_name("qualifying-test.csv")
_CELL_CHARACTERS = 2_000
_OPPOSING = ("-1", "con", "against")


def read_arguments(path: Path) -> tuple[list[NewArgument], int]:
    """The premises that support their claims, and how many were left out for opposing them."""
    rows = read_rows(path)
    # In a debate, the topic is the claim.
    claim = "topic" if "claim" not in rows[0] and "topic" in rows[0] else "claim"
    _check(path, rows, (claim, "premise"))
    arguments = [
        NewArgument(row.get("topic") or row[claim], row[claim], row["premise"], row.get("warrant", ""))
        for row in rows
        if row.get("stance", "").lower() not in _OPPOSING
    ]
    return arguments, len(rows) - len(arguments)


def read_test(path: Path) -> list[list[str]]:
    columns = ("claim", "premise", "warrant", "distractor")
    rows = read_rows(path)
    _check(path, rows, columns)
    return [[row[column] for column in columns] for row in rows]


def _check(path: Path, rows: list[dict[str, str]], columns: tuple[str, ...]) -> None:
    for column in columns:
        if column not in rows[0]:
            raise BadInputError(f"{path} has no column {column}. Give it the headings {', '.join(columns)}.")
        for number, row in enumerate(rows, 1):
            if not 0 < len(row[column]) <= _CELL_CHARACTERS:
                raise BadInputError(
                    f"{path}, row {number} below the headings: the {column} has {len(row[column]):,} "
                    f"characters. Give it 1 to {_CELL_CHARACTERS:,}."
                )
