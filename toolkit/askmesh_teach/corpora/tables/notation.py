"""Reads a file of the written corpus: its tables, and its questions with their programs."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from askmesh_teach.corpora.generated.wordlists import items

_TABLE = re.compile(r"(?P<name>.+?):?(?: +(?P<size>\d+))?")
_REMARK = re.compile(r"\s+<-\s.*")


class Dropped(Exception):
    """A line gives no example. The first argument is the cause, and the second what shows it."""


@dataclass(frozen=True)
class WrittenColumn:
    heading: str
    holds: str  # Such as "key", "> riders" or "date 1950..2005".
    is_sparse: bool
    other_names: tuple[str, ...]

    @property
    def target(self) -> str:
        """The table that it refers to, if any."""
        return self.holds[1:].strip().partition(".")[0] if self.holds.startswith(">") else ""


@dataclass(frozen=True)
class WrittenTable:
    name: str
    size: int
    other_names: tuple[str, ...]
    columns: list[WrittenColumn] = field(default_factory=list)

    @property
    def key(self) -> WrittenColumn | None:
        return next((column for column in self.columns if column.holds.split()[0] == "key"), None)


@dataclass(frozen=True)
class Line:
    number: int
    question: str
    program: str


@dataclass(frozen=True)
class WrittenFile:
    name: str
    tables: dict[str, WrittenTable]
    lines: list[Line]


def read_written(file: Path) -> WrittenFile:
    tables: dict[str, WrittenTable] = {}
    lines: list[Line] = []
    columns: list[WrittenColumn] = []
    is_schema = True
    for number, text in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if not text.strip() or text.strip().startswith("# "):
            continue
        if text.startswith("---"):
            is_schema = False
        elif not is_schema:
            question, _, program = text.partition("=>")
            lines.append(Line(number, question.strip(), program.strip()))
        else:
            declared, _, others = (part.strip() for part in _REMARK.sub("", text).partition("~"))
            if text[0].isspace():
                columns.append(_column(declared, items(others)))
            elif found := _TABLE.fullmatch(declared):
                table = WrittenTable(found["name"], int(found["size"] or 30), items(others))
                tables[table.name], columns = table, table.columns
    return WrittenFile(file.stem, tables, lines)


def _column(declared: str, other_names: tuple[str, ...]) -> WrittenColumn:
    heading, _, holds = declared.partition(":")
    if not holds.strip(" ?"):
        raise Dropped("a column does not say what it holds", declared)
    return WrittenColumn(heading.strip(), holds.strip(" ?"), holds.endswith("?"), other_names)
