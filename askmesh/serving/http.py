"""The HTTP port of every process: probes, metrics, and whatever routes it is given."""

import asyncio
import logging
import socket
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from askmesh.credentials import Tls
from askmesh.serving import http_guard, metrics
from askmesh.serving.health import Health
from askmesh.settings import Settings


class _Protocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # uvicorn does not tell the app whether the caller showed a certificate.
        self.app_state = {"certified": bool(transport.get_extra_info("peercert"))}


class HttpServer(uvicorn.Server):
    def __init__(
        self, routes: Sequence[BaseRoute], settings: Settings, tls: Tls | None, health: Health
    ) -> None:
        async def readiness(_: Request) -> Response:
            return PlainTextResponse("ready\n") if health.is_ready else PlainTextResponse("not ready\n", 503)

        own = [
            Route(http_guard.LIVENESS_PATH, _liveness),
            Route(http_guard.READINESS_PATH, readiness),
            Route(http_guard.METRICS_PATH, _metrics),
        ]
        app = Starlette(routes=[*own, *routes], exception_handlers={404: _no_route, 405: _no_route})
        config = uvicorn.Config(
            http_guard.Guard(app, settings),
            http=_Protocol,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level=logging.ERROR,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            headers=http_guard.SAFETY_HEADERS,
            timeout_graceful_shutdown=settings.shutdown_seconds,  # type: ignore[arg-type]
            ssl_context_factory=(lambda *_: tls.server_context()) if tls else None,
        )
        super().__init__(config)
        self._running: asyncio.Task[None] | None = None

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """The process stops both of its ports itself."""
        return nullcontext()

    def start(self, listener: socket.socket) -> None:
        self._running = asyncio.create_task(self.serve([listener]))

    async def stop(self) -> None:
        self.should_exit = True
        if self._running:
            await self._running


async def _liveness(_: Request) -> Response:
    return PlainTextResponse("alive\n")


async def _metrics(_: Request) -> Response:
    return Response(metrics.exposition(), media_type="text/plain; version=0.0.4")


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = f"Nothing here answers {request.method} at that path. The gateway answers POST /v1/ask."
    response = http_guard.failure(error.status_code, "NOT_FOUND", message)
    response.headers.update(error.headers or {})
    return response
