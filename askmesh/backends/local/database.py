"""Runs SQL on the stored rows, read-only, and within the deadline of the call in progress."""

import threading
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb
from grpc import StatusCode

from askmesh.backends.quoting import sql_text
from askmesh.calls import remaining_seconds
from askmesh.errors import BadInputError, StorageError
from askmesh.status import CallError

# With no folder to spill to, a query that outgrows memory fails, and leaves nothing on the disk.
_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
_INTERRUPT_SECONDS = 0.02


class Database:
    def __init__(self, file: Path) -> None:
        self._connection = duckdb.connect(config=_SETTINGS)
        try:
            self._connection.execute(f"ATTACH {sql_text(str(file))} AS stored (READ_ONLY)")
        except duckdb.IOException as error:
            raise StorageError(f"Cannot open {file}. Try again, or run `askmesh repair`.") from error
        self._connection.execute("SET enable_progress_bar = false; SET enable_external_access = false")

    def execute(self, sql: str) -> list[tuple[Any, ...]]:
        seconds, is_done = remaining_seconds(), threading.Event()
        with closing(self._connection.cursor()) as cursor:
            watch = threading.Thread(target=_interrupt, args=(cursor, seconds, is_done), daemon=True)
            watch.start()
            try:
                return cursor.execute("USE stored").execute(sql).fetchall()
            except duckdb.InterruptException:
                message = "The query did not end in time. Narrow it, or allow a longer deadline."
                raise CallError(StatusCode.DEADLINE_EXCEEDED, message) from None
            except duckdb.OutOfMemoryException:
                raise BadInputError("The query needs more memory than there is. Narrow it.") from None
            except duckdb.DataError as error:
                raise BadInputError(f"The query cannot be computed: {str(error).splitlines()[0]}") from None
            finally:
                is_done.set()
                watch.join()


def _interrupt(cursor: duckdb.DuckDBPyConnection, seconds: float | None, is_done: threading.Event) -> None:
    # More than once, since an interrupt that comes before its query has begun is forgotten.
    while not is_done.wait(seconds):
        cursor.interrupt()
        seconds = _INTERRUPT_SECONDS
