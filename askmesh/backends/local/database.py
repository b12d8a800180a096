"""Runs SQL on the stored rows, read-only, and within the deadline of the call in progress."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from grpc import StatusCode

from askmesh.backends.quoting import sql_text
from askmesh.calls import remaining_seconds, statement_seconds
from askmesh.errors import BadInputError, StorageError
from askmesh.status import CallError

# With no folder to spill to, a query that outgrows memory fails, and leaves nothing on the disk.
_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
_INTERRUPT_SECONDS = 0.02
_IDLE_SECONDS = 1


class Database:
    def __init__(self, file: Path) -> None:
        self._connection = duckdb.connect(config=_SETTINGS)
        try:
            self._connection.execute(f"ATTACH {sql_text(str(file))} AS stored (READ_ONLY)")
        except duckdb.IOException as error:
            raise StorageError(f"Cannot open {file}. Try again, or run `askmesh repair`.") from error
        self._connection.execute("SET enable_progress_bar = false; SET enable_external_access = false")
        self._idle: list[duckdb.DuckDBPyConnection] = []  # A new cursor costs as much as a small query.

    def execute(self, sql: str) -> list[tuple[Any, ...]]:
        try:
            cursor = self._idle.pop()
        except IndexError:
            cursor = self._connection.cursor().execute("USE stored")
        try:
            with _WATCH.until_deadline(cursor):
                rows = cursor.execute(sql).fetchall()
        except duckdb.InterruptException:
            message = "The query did not end in time. Narrow it, or allow a longer deadline."
            raise CallError(StatusCode.DEADLINE_EXCEEDED, message) from None
        except duckdb.OutOfMemoryException:
            raise BadInputError("The query needs more memory than there is. Narrow it.") from None
        except duckdb.DataError as error:
            raise BadInputError(f"The query cannot be computed: {str(error).splitlines()[0]}") from None
        self._idle.append(cursor)
        return rows


class _Watch:
    """Interrupts queries at their deadlines. One thread serves all, and ends after a quiet spell."""

    def __init__(self) -> None:
        self._deadlines: dict[duckdb.DuckDBPyConnection, float] = {}
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._last_used = 0.0

    @contextmanager
    def until_deadline(self, cursor: duckdb.DuckDBPyConnection) -> Iterator[None]:
        if limits := [each for each in (remaining_seconds(), statement_seconds.get()) if each is not None]:
            with self._lock:
                self._last_used = time.monotonic()
                self._deadlines[cursor] = self._last_used + min(limits)
                if not (self._thread and self._thread.is_alive()):
                    self._thread = threading.Thread(target=self._watch, daemon=True)
                    self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._deadlines.pop(cursor, None)

    def _watch(self) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                if not self._deadlines and now > self._last_used + _IDLE_SECONDS:
                    self._thread = None
                    return
                self._interrupt_late(now)
            time.sleep(_INTERRUPT_SECONDS)

    def _interrupt_late(self, now: float) -> None:
        """Again and again, since an interrupt that comes before its query has begun is forgotten."""
        for cursor, deadline in self._deadlines.items():
            if deadline <= now:
                cursor.interrupt()


_WATCH = _Watch()
