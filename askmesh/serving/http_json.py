"""An endpoint as HTTP JSON: `Ask` is POST /v1/ask, with the same messages."""

import asyncio
import math
import re
import time
from functools import partial
from typing import Any

from grpc import StatusCode
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from askmesh.calls import REQUEST_ID_HEADER
from askmesh.errors import AskmeshError, BadInputError
from askmesh.limits import MESSAGE_BYTES
from askmesh.messages import as_fields, from_json
from askmesh.serving.http_guard import API_PREFIX, failure
from askmesh.serving.method import Method
from askmesh.status import CallError, status_of

TIMEOUT_HEADER = "x-timeout-seconds"
_HTTP_STATUS = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.FAILED_PRECONDITION: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNIMPLEMENTED: 501,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}


def json_route(method: Method) -> Route:
    name = re.sub("(?<=.)([A-Z])", r"_\1", method.endpoint.method).lower()
    return Route(API_PREFIX + name, partial(_respond, method), methods=["POST"], name=name)


async def _respond(method: Method, request: Request) -> Response:
    # A form on another site can post other types without the browser asking us first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return failure(415, "INVALID_ARGUMENT", "Send the header `Content-Type: application/json`.")
    headers = {"cache-control": "no-store"}
    response: Response
    try:
        call = method.begin(request.headers.get(REQUEST_ID_HEADER), _timeout(request))
        headers[REQUEST_ID_HEADER] = call.request_id
        body = await _body(request, call.deadline - time.monotonic())
        if body is None:
            return failure(413, "INVALID_ARGUMENT", f"The body is over {MESSAGE_BYTES:,} bytes. Send less.")
        work = asyncio.ensure_future(method.call(call, partial(_parse, method.endpoint.request), body))
        # With the body read, the next event can only be that the caller has gone.
        gone = asyncio.ensure_future(request.receive())
        gone.add_done_callback(lambda _: work.cancel())
        try:
            reply = await work
        finally:
            gone.cancel()
        response = JSONResponse(as_fields(reply))
    except AskmeshError as error:
        code, detail = status_of(error)
        response = failure(_HTTP_STATUS.get(code, 500), code.name, detail.encode(errors="replace").decode())
    except (ClientDisconnect, asyncio.CancelledError):
        return failure(503, "CANCELLED", "The call was cancelled. Try again.")
    response.headers.update(headers)
    return response


def _timeout(request: Request) -> float | None:
    if TIMEOUT_HEADER not in request.headers:
        return None
    try:
        seconds = float(request.headers[TIMEOUT_HEADER])
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise BadInputError(f"The header {TIMEOUT_HEADER} is not a positive number. Write it like 2.5.")
    return seconds


async def _body(request: Request, seconds: float) -> bytes | None:
    """None if it is too long."""
    if int(request.headers.get("content-length", 0)) > MESSAGE_BYTES:
        return None
    body = bytearray()
    try:
        async with asyncio.timeout(seconds):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MESSAGE_BYTES:
                    return None
    except TimeoutError:
        message = "The body did not arrive in time. Try again, or allow a longer deadline."
        raise CallError(StatusCode.DEADLINE_EXCEEDED, message) from None
    return bytes(body)


def _parse(kind: Any, body: bytes) -> Any:
    return from_json(kind, body or b"{}", "The body")
