"""One question to learn from, as every corpus of tables gives it."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from pydantic import BaseModel


class TableExample(BaseModel):
    home: Path  # The data folder that it is asked of.
    question: str
    program: str = ""  # As `write_program` gives it. It is empty if the data cannot answer.
    blamed: tuple[tuple[int, int], ...] = ()  # If it cannot: the stretches of the question that are why.
    today: date = date(2025, 6, 18)
    renamed: dict[str, str] = {}  # Other labels for fields, by their ids.
    hidden: tuple[str, ...] = ()  # Columns to treat as if the schema lacked them.


def write_examples(examples: Iterable[TableExample], path: Path) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text("".join(each.model_dump_json(exclude_defaults=True) + "\n" for each in examples))
    partial.replace(path)


def read_examples(path: Path) -> list[TableExample]:
    return [TableExample.model_validate_json(line) for line in path.read_bytes().splitlines()]
