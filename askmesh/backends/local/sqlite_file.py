"""A SQLite file that never changes, which threads may share."""

import json
import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any


class SqliteFile:
    def __init__(self, file: Path) -> None:
        self.database = sqlite3.connect(
            f"{file.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False
        )
        self._lock = threading.Lock()
        self.rows("PRAGMA mmap_size = 17179869184")

    def rows(self, sql: str, *parameters: str | int) -> list[Any]:
        with self._lock:
            return self.database.execute(sql, parameters).fetchall()

    def select(self, sql: str, values: Sequence[str | int]) -> list[Any]:
        """Run a query whose one parameter is a list, written `IN {}`."""
        return self.rows(sql.format("(SELECT value FROM json_each(?))"), json.dumps(values))
