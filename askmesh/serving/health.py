"""The standard health service. Unlike grpcio's own, its watches end when the server stops."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthServicer

SERVICE = "grpc.health.v1.Health"
LIVENESS = "liveness"


# The base class answers for methods that later releases of grpcio add.
class Health(HealthServicer):  # type: ignore[misc]
    """The empty name and the services' own tell readiness; "liveness" is SERVING from the start."""

    def __init__(self, services: Sequence[str]) -> None:
        self._readiness_names = ("", *services)
        self._changed = asyncio.Event()
        self._stopping = False
        self.is_ready = False

    def become_ready(self) -> None:
        self.is_ready = True
        self._announce()

    def drain(self) -> None:
        self.is_ready = False
        self._announce()

    def stop(self) -> None:
        self._stopping = True
        self.drain()

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _status(self, name: str) -> Any:
        if name == LIVENESS:
            return HealthCheckResponse.SERVING
        if name not in self._readiness_names:
            return HealthCheckResponse.SERVICE_UNKNOWN
        return HealthCheckResponse.SERVING if self.is_ready else HealthCheckResponse.NOT_SERVING

    async def Check(self, request: Any, context: Any) -> Any:
        status = self._status(request.service)
        if status == HealthCheckResponse.SERVICE_UNKNOWN:
            await context.abort(grpc.StatusCode.NOT_FOUND, "This process has no such service.")
        return HealthCheckResponse(status=status)

    async def Watch(self, request: Any, _: Any) -> AsyncIterator[Any]:
        sent = None
        while True:
            changed, stopping, status = self._changed, self._stopping, self._status(request.service)
            if status != sent:
                yield HealthCheckResponse(status=status)
                sent = status
            if stopping:
                return
            await changed.wait()
