"""Does part of a call on a second core, while calls come one at a time."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Result = TypeVar("Result")
_CROWDED_SECONDS = 1


class Offloader:
    """When calls overlap, no core is spare and handing work over costs a sixth of the throughput."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="offloader")
        self._alone = threading.Lock()
        self._last_overlap = -math.inf

    @contextmanager
    def started(self, work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
        """Gives a function that returns the work's result: from the second thread, or by doing it then."""
        if not self._alone.acquire(blocking=False):
            self._last_overlap = time.monotonic()
            yield work
            return
        try:
            is_crowded = time.monotonic() < self._last_overlap + _CROWDED_SECONDS
            yield work if is_crowded else self._thread.submit(work).result
        finally:
            self._alone.release()
