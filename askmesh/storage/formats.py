"""The format of what is stored. A newer one is refused, and left as it is."""

import json
from contextlib import suppress
from pathlib import Path

from askmesh.errors import StorageError

FORMAT_VERSION = 2


def check_format(path: Path, stored: int, newest: int = FORMAT_VERSION) -> None:
    if stored > newest:
        raise StorageError(
            f"{path} has format {stored}, and this askmesh reads up to {newest}. Upgrade askmesh."
        )


def check_format_in(file: Path) -> None:
    """Refuse a JSON file whose `format_version` is too new. Finding damage is left to the checksums."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        check_format(file.parent, json.loads(file.read_bytes())["format_version"])
