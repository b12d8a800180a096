"""The life of one call: limits, admission, its deadline, a worker, its status and its metrics."""

import asyncio
import contextvars
import inspect
import re
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from google.protobuf.message import DecodeError
from grpc import StatusCode

from askmesh.calls import REQUEST_ID_HEADER, Call, current_call
from askmesh.endpoints import Endpoint
from askmesh.errors import AskmeshError, BadInputError
from askmesh.limits import check_request
from askmesh.serving import metrics
from askmesh.serving.health import Health
from askmesh.serving.logs import log, log_crash
from askmesh.settings import Settings
from askmesh.status import CallError, status_of

_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
# The caller's clock starts first, so it hangs up just before the deadline passes here.
_CLOCK_SLACK_SECONDS = 0.05


class Method:
    """Serves `handler`: a coroutine function on the event loop, or a plain one on worker threads."""

    def __init__(
        self, endpoint: Endpoint[Any, Any], handler: Callable[[Any], Any], settings: Settings, health: Health
    ) -> None:
        self._endpoint = endpoint
        self._handler = handler
        self._settings = settings
        self._health = health
        # Not gRPC's own limit, which would refuse health checks too.
        self._places = threading.Semaphore(settings.max_calls)
        self._workers = ThreadPoolExecutor(settings.threads, endpoint.name)
        self._run = self._run_on_loop if inspect.iscoroutinefunction(handler) else self._run_on_thread
        self._labels = (endpoint.service, endpoint.method)
        self._started = metrics.STARTED.labels(*self._labels)
        self._handling = metrics.HANDLING.labels(*self._labels)

    async def handle(self, data: bytes, context: Any) -> bytes:
        arrived = time.monotonic()
        self._started.inc()
        call = Call(_request_id(context), arrived + self._allowance(context.time_remaining()))
        current_call.set(call)
        code = StatusCode.OK
        try:
            async with asyncio.timeout(call.deadline - arrived):
                return await self._reply(data, call)
        except AskmeshError as error:
            code, detail = status_of(error)
        except TimeoutError:
            code = StatusCode.DEADLINE_EXCEEDED
            detail = (
                f"No reply within {call.deadline - arrived:.3g} s. Try again, or allow a longer deadline."
            )
        except asyncio.CancelledError:
            # gRPC cancels the handler alike for a deadline and for a caller who left.
            is_late = time.monotonic() > call.deadline - _CLOCK_SLACK_SECONDS
            code = StatusCode.DEADLINE_EXCEEDED if is_late else StatusCode.CANCELLED
            raise
        finally:
            metrics.HANDLED.labels(*self._labels, code.name).inc()
            self._handling.observe(time.monotonic() - arrived)
        context.set_code(code)
        context.set_details(detail)
        return b""

    def _allowance(self, requested: float | None) -> float:
        seconds = self._settings.deadline_seconds if requested is None else requested
        return min(seconds, self._settings.max_deadline_seconds)

    async def _reply(self, data: bytes, call: Call) -> bytes:
        name = self._endpoint.name
        request = self._admit(data)
        try:
            response = await self._run(request)
            for timing in getattr(response, "timings", ()):
                # A dotted stage is another service's, which counts it itself.
                if "." not in timing.stage:
                    metrics.STAGES.labels(timing.stage).observe(timing.milliseconds / 1000)
            reply: bytes = response.SerializeToString()
        except AskmeshError:
            raise
        except Exception as error:
            private = (
                "" if self._settings.log_questions else f"{request.question} {getattr(request, 'form', '')}"
            )
            log_crash(name, error, private)
            message = f"Internal error. Look for request {call.request_id} in the {name}'s log."
            raise CallError(StatusCode.INTERNAL, message) from None
        return reply

    def _admit(self, data: bytes) -> Any:
        """Return the request, having taken a place for it."""
        name = self._endpoint.name
        try:
            request = self._endpoint.request.FromString(data)
        except DecodeError:
            raise BadInputError(f"Not a valid {self._endpoint.request.__name__}. Check the client.") from None
        check_request(request)
        if self._settings.log_questions:
            log(name, "question", question=request.question)
        if not self._health.ready:
            raise CallError(StatusCode.UNAVAILABLE, f"The {name} is still loading. Try again shortly.")
        if not self._places.acquire(blocking=False):
            message = f"The {name} is at its limit of {self._settings.max_calls} calls. Try again shortly."
            raise CallError(StatusCode.RESOURCE_EXHAUSTED, message)
        metrics.IN_PROGRESS.inc()
        return request

    def _release(self, _: object = None) -> None:
        metrics.IN_PROGRESS.dec()
        self._places.release()

    async def _run_on_loop(self, request: Any) -> Any:
        try:
            return await self._handler(request)
        finally:
            self._release()

    async def _run_on_thread(self, request: Any) -> Any:
        work = self._workers.submit(contextvars.copy_context().run, self._work, request, time.monotonic())
        # Cancelling drops queued work. A running thread cannot be stopped, so it keeps its place.
        work.add_done_callback(self._release)
        return await asyncio.wrap_future(work)

    def _work(self, request: Any, queued: float) -> Any:
        metrics.QUEUE.observe(time.monotonic() - queued)
        return self._handler(request)


def _request_id(context: Any) -> str:
    given = dict(context.invocation_metadata()).get(REQUEST_ID_HEADER, "")
    return given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex[:16]
