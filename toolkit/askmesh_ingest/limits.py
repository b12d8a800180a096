"""The stated limits on an imported file."""

from pathlib import Path

from askmesh.errors import BadInputError

FILE_BYTES = 64 * 10**9
WORKBOOK_BYTES = 4 * 10**9  # Unpacked. A workbook, like a JSON document, is read whole.
LINE_CHARACTERS = 16_000_000
COLUMNS = 2_000
NESTING = 400
ENTITY_CHARACTERS = 10_000


def check_limit(path: Path, value: int, limit: int, unit: str) -> None:
    if value > limit:
        raise BadInputError(f"{path} has {value:,} {unit}, and the limit is {limit:,}. Split or simplify it.")
