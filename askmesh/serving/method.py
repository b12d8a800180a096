"""The life of one call, over gRPC or HTTP: admission, limits, its deadline, its status and its metrics."""

import asyncio
import inspect
import random
import re
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf.message import DecodeError
from grpc import StatusCode

from askmesh.calls import REQUEST_ID_HEADER, Call, current_call
from askmesh.endpoints import Endpoint
from askmesh.errors import AskmeshError, BadInputError
from askmesh.limits import check_request, places_for
from askmesh.serving import metrics
from askmesh.serving.logs import internal_error, log
from askmesh.serving.workers import Workers
from askmesh.settings import Settings
from askmesh.status import CallError, status_of

# A coroutine function runs on the event loop. A plain one, or a `Batched`, runs on worker threads.
Handler = Callable[[Any], Any]

_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
# The caller's clock starts first, so it hangs up just before the deadline passes here.
_CLOCK_SLACK_SECONDS = 0.05
_stage_seconds = cache(metrics.STAGES.labels)


class Places:
    """The process's limit on calls. gRPC's own would refuse health checks too. Only the loop uses it."""

    def __init__(self, name: str, limit: int) -> None:
        self._name = name
        self._limit = limit
        self._taken = 0
        metrics.CALL_LIMIT.set(limit)
        metrics.IN_PROGRESS.set_function(lambda: self._taken)

    def take(self, count: int) -> None:
        if self._taken + count > self._limit:
            message = f"The {self._name} is at its limit of {self._limit} calls. Try again shortly."
            raise CallError(StatusCode.RESOURCE_EXHAUSTED, message)
        self._taken += count

    def give_back(self, count: int = 1) -> None:
        self._taken -= count


class Method:
    def __init__(self, endpoint: Endpoint[Any, Any], settings: Settings, places: Places) -> None:
        self.endpoint = endpoint
        self._settings = settings
        self._places = places
        self._handler: Handler | None = None
        self._workers: Workers | None = None
        labels = (endpoint.service, endpoint.method)
        self._started = metrics.STARTED.labels(*labels)
        self._handling = metrics.HANDLING.labels(*labels)
        self._handled = cache(lambda code: metrics.HANDLED.labels(*labels, code.name))

    def bind(self, handler: Handler | None) -> None:
        """Until then, calls are told that the service is still loading. None means that it has none."""
        if handler is None:
            handler = self._unimplemented
        self._handler = handler
        if not inspect.iscoroutinefunction(handler):
            self._workers = Workers(handler, self._settings.threads, self._places.give_back)

    async def _unimplemented(self, _: Any) -> None:
        message = f"The {self.endpoint.name} does not implement {self.endpoint.method}."
        raise CallError(StatusCode.UNIMPLEMENTED, message)

    async def handle_grpc(self, data: bytes, context: Any) -> bytes:
        request_id = dict(context.invocation_metadata()).get(REQUEST_ID_HEADER)
        try:
            response = await self.call(self.begin(request_id, context.time_remaining()), self._parse, data)
        except AskmeshError as error:
            code, detail = status_of(error)
            context.set_code(code)
            context.set_details(detail)
            return b""
        reply: bytes = response.SerializeToString()
        return reply

    def _parse(self, data: bytes) -> Any:
        try:
            return self.endpoint.request.FromString(data)
        except DecodeError as error:
            advice = "It is nested too deep" if "MaxDepth" in str(error) else "Check the client"
            raise BadInputError(f"Not a valid {self.endpoint.request.__name__}. {advice}.") from None

    def begin(self, request_id: str | None, seconds: float | None) -> Call:
        """A call with the id and the deadline that its caller asked for, as far as they are allowed."""
        if not (request_id and _REQUEST_ID.fullmatch(request_id)):
            request_id = f"{random.getrandbits(64):016x}"
        seconds = self._settings.deadline_seconds if seconds is None else seconds
        return Call(request_id, time.monotonic() + min(seconds, self._settings.max_deadline_seconds))

    async def call(self, call: Call, parse: Callable[[bytes], Any], data: bytes) -> Any:
        """Return the response, or raise an AskmeshError."""
        arrived = time.monotonic()
        self._started.inc()
        current_call.set(call)
        code, response = StatusCode.OK, None
        try:
            request = parse(data)
            places = self._admit(request)
            async with asyncio.timeout(call.deadline - arrived):
                response = await self._run(request, call, places)
            return response
        except AskmeshError as error:
            code = status_of(error)[0]
            raise
        except TimeoutError:
            code = StatusCode.DEADLINE_EXCEEDED
            message = (
                f"No reply within {call.deadline - arrived:.3g} s. Try again, or allow a longer deadline."
            )
            raise CallError(code, message) from None
        except asyncio.CancelledError:
            # gRPC cancels the handler alike for a deadline and for a caller who left.
            is_late = time.monotonic() > call.deadline - _CLOCK_SLACK_SECONDS
            code = StatusCode.DEADLINE_EXCEEDED if is_late else StatusCode.CANCELLED
            raise
        finally:
            seconds = time.monotonic() - arrived
            # Copied out, so that the response itself is not kept.
            stages = [(timing.stage, timing.milliseconds) for timing in getattr(response, "timings", ())]
            metrics.later(self._count, code, seconds, stages)
            if self._settings.log_calls:
                log(
                    self.endpoint.name,
                    "call",
                    method=self.endpoint.method,
                    code=code.name,
                    seconds=round(seconds, 5),
                )

    def _admit(self, request: Any) -> int:
        """Return the number of places taken for the request."""
        name = self.endpoint.name
        check_request(request)
        if self._handler is None:
            raise CallError(StatusCode.UNAVAILABLE, f"The {name} is still loading. Try again shortly.")
        places = min(places_for(request), self._settings.max_calls)
        self._places.take(places)
        if self._settings.log_questions:
            for each in getattr(request, "requests", [request]):
                if hasattr(each, "question"):
                    log(name, "question", question=each.question)
        return places

    async def _run(self, request: Any, call: Call, places: int) -> Any:
        assert self._handler
        try:
            return await (self._workers.run(request, call) if self._workers else self._handler(request))
        except AskmeshError:
            raise
        except Exception as error:
            raise internal_error(self.endpoint.name, error, request, self._settings.log_questions) from None
        finally:
            # The workers give back one place themselves, when the thread is done.
            self._places.give_back(places - bool(self._workers))

    def _count(self, code: StatusCode, seconds: float, stages: list[tuple[str, float]]) -> None:
        self._handled(code).inc()
        self._handling.observe(seconds)
        for stage, milliseconds in stages:
            # A dotted stage is another service's, which counts it itself.
            if "." not in stage:
                _stage_seconds(stage).observe(milliseconds / 1000)
