"""Names the files that a command passed over."""

from collections.abc import Sequence
from pathlib import Path

_LISTED = 5


def listed(files: Sequence[Path]) -> str:
    more = f" and {len(files) - _LISTED:,} more" if len(files) > _LISTED else ""
    return ", ".join(file.name for file in files[:_LISTED]) + more
