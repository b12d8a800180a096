"""A staged table, or some of its rows, as SQL over its Parquet file."""

from collections import Counter
from dataclasses import dataclass, field

from askmesh_ingest.staged import StagedTable


@dataclass
class Piece:
    """Rows of one staged table: for each heading, the SQL for its cells.

    The SQL may use the file's columns, and `file_row_number`.
    """

    source: int
    file: str
    cells: dict[str, str]
    condition: str = "true"
    parameters: list[str] = field(default_factory=list)


def whole(source: int, staged: StagedTable, file: str) -> Piece:
    seen: Counter[str] = Counter()
    cells = {}
    for index, heading in enumerate(staged.columns):
        heading = " ".join(heading.split()) or f"column {index + 1}"
        seen[heading.lower()] += 1
        cells[heading if seen[heading.lower()] == 1 else f"{heading} {seen[heading.lower()]}"] = f"c{index}"
    return Piece(source, file, cells)
