"""Worker threads, which take whatever is queued and never wait for a batch to fill."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue
from typing import Any, NamedTuple

from grpc import StatusCode

from askmesh.calls import Call, current_call
from askmesh.serving import metrics
from askmesh.status import CallError

# The usual time is a moving average over about this many batches.
_SMOOTHING = 8


@dataclass(frozen=True)
class Batched:
    """A handler of several requests. It returns or yields a response or an exception for each, in order."""

    handle_all: Callable[[Sequence[Any]], Iterable[Any]]
    size: int = 16
    # Batches form only while every thread is busy. With two, one slow question does not hold up the rest.
    threads: int = 2

    def __call__(self, request: Any) -> Any:
        (result,) = self.handle_all([request])
        if isinstance(result, Exception):
            raise result
        return result


class _Job(NamedTuple):
    request: Any
    call: Call
    queued: float
    result: asyncio.Future[Any]


class Workers:
    """Runs `handler` off the event loop. The loop calls `on_done` once a request takes no more room."""

    def __init__(self, handler: Callable[[Any], Any], threads: int, on_done: Callable[[], None]) -> None:
        if not isinstance(handler, Batched):
            handle = handler
            handler = Batched(lambda requests: map(handle, requests), 1, threads)
        self._handler = handler
        self._on_done = on_done
        self._loop = asyncio.get_running_loop()
        # In order of arrival, and keyed so that the job of a caller who has gone can be dropped.
        self._waiting: dict[asyncio.Future[Any], _Job] = {}
        self._idle: list[SimpleQueue[None]] = []
        self._lock = threading.Lock()
        self._usual_seconds = 0.0
        self._unstarted = min(handler.threads, threads)

    async def run(self, request: Any, call: Call) -> Any:
        result = self._loop.create_future()
        with self._lock:
            self._waiting[result] = _Job(request, call, time.monotonic(), result)
            # The thread that worked last has the warmest caches, and its memory is already allocated.
            bell = self._idle.pop() if self._idle else None
        if bell:
            bell.put(None)
        elif self._unstarted:
            self._unstarted -= 1
            threading.Thread(target=self._work, daemon=True).start()
        try:
            outcome = await result
        except asyncio.CancelledError:
            # Queued work is dropped. A running thread cannot be stopped, so it keeps its place.
            with self._lock:
                was_queued = self._waiting.pop(result, None)
            if was_queued:
                self._on_done()
            raise
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _work(self) -> None:
        bell: SimpleQueue[None] = SimpleQueue()
        while True:
            with self._lock:
                jobs = [self._waiting.pop(key) for key in list(islice(self._waiting, self._handler.size))]
                if not jobs:
                    self._idle.append(bell)
            if not jobs:
                bell.get()
                continue
            started = time.monotonic()
            if hopeful := [job for job in jobs if not self._shed(job, started)]:
                self._handle(hopeful)
                self._usual_seconds += (time.monotonic() - started - self._usual_seconds) / _SMOOTHING

    def _shed(self, job: _Job, now: float) -> bool:
        """Refuse a job that has queued too long to finish, or every job in a full queue would end late."""
        if job.call.deadline - now >= min(now - job.queued, 2 * self._usual_seconds):
            return False
        message = "Too many calls were queued to answer this one in time. Try again shortly."
        self._finish(job, CallError(StatusCode.RESOURCE_EXHAUSTED, message), now, 0)
        return True

    def _handle(self, jobs: list[_Job]) -> None:
        # The latest deadline, so that one hurried caller cuts short nobody else's answer.
        current_call.set(max((job.call for job in jobs), key=lambda call: call.deadline))
        started, done = time.monotonic(), 0
        try:
            outcomes = self._handler.handle_all([job.request for job in jobs])
            for job, outcome in zip(jobs, outcomes, strict=True):
                self._finish(job, outcome, started, len(jobs) if job is jobs[-1] else 0)
                done += 1
        # A panic in a Rust library is no Exception, and must not end the thread with its places taken.
        except BaseException as error:
            for job in jobs[done:]:
                if len(jobs) == 1:
                    failure = error if isinstance(error, Exception) else RuntimeError(error)
                    self._finish(job, failure, started, 1)
                else:
                    # Alone, a request that breaks its batch fails nobody else.
                    self._handle([job])

    def _finish(self, job: _Job, outcome: Any, started: float, batch_size: int) -> None:
        """Only a batch's last job has a `batch_size`."""
        figures = (started - job.queued, time.monotonic() - started, batch_size)
        # The loop is closed when the server has stopped in the meantime.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._deliver, job.result, outcome, figures)

    def _deliver(self, result: asyncio.Future[Any], outcome: Any, figures: tuple[float, float, int]) -> None:
        self._on_done()
        if not result.done():
            result.set_result(outcome)
        metrics.later(_count, *figures)


def _count(queued: float, computed: float, batch_size: int) -> None:
    metrics.QUEUE.observe(queued)
    if batch_size:
        metrics.COMPUTE.observe(computed)
        metrics.BATCH_SIZE.observe(batch_size)
