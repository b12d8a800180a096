"""One service as a process: its ports, health, reflection, metrics, loading and shutdown."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from importlib import metadata
from typing import Any

import grpc
from grpc_health.v1.health_pb2_grpc import add_HealthServicer_to_server
from grpc_reflection.v1alpha import reflection

from askmesh import limits
from askmesh.channels import MESSAGE_OPTIONS, join_address
from askmesh.endpoints import INFO, Endpoint
from askmesh.errors import AskmeshError, BadInputError
from askmesh.home import Home
from askmesh.serving import health, metrics
from askmesh.serving.access import TokenCheck, check_exposure
from askmesh.serving.logs import log
from askmesh.serving.method import Method
from askmesh.settings import Settings
from askmesh.status import status_of
from askmesh.v1.common_pb2 import InfoResponse

_OPTIONS = [
    *MESSAGE_OPTIONS,
    # Or a second server would share a used port without a word.
    ("grpc.so_reuseport", 0),
    # Clients look a name up again only when they reconnect, which is how they find new replicas.
    ("grpc.max_connection_age_ms", 300_000),
]


def available_port(host: str, port: int, option: str) -> int:
    """Return `port` if it can be listened on, or any free port for 0."""
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise _cannot_listen(host, port, option, str(error.strerror).partition(" (")[0]) from None


def _cannot_listen(host: str, port: int, option: str, cause: str) -> BadInputError:
    return BadInputError(
        f"Cannot listen on port {port} of {host} ({cause}). Stop what uses it, or choose another {option}."
    )


def ports_of(endpoint: Endpoint[Any, Any], settings: Settings) -> tuple[int, int]:
    """The gRPC port and the HTTP port, once they are known to be allowed and free."""
    check_exposure(settings)
    port = endpoint.port if settings.port is None else settings.port
    http_port = endpoint.http_port if settings.http_port is None else settings.http_port
    if port == http_port != 0:
        raise BadInputError(f"--port and --http-port are both {port}. Give each its own.")
    return available_port(settings.host, port, "--port"), available_port(
        settings.host, http_port, "--http-port"
    )


class Server:
    """Create it inside its event loop. `handler` takes the endpoint's request and returns its response."""

    def __init__(
        self, endpoint: Endpoint[Any, Any], handler: Callable[[Any], Any], settings: Settings
    ) -> None:
        self._endpoint = endpoint
        self._settings = settings
        self._version = metadata.version("askmesh")
        self._health = health.Health(endpoint.service)
        self._stop_requested = asyncio.Event()

        port, http_port = ports_of(endpoint, settings)
        self.address = join_address(settings.host, port)
        self.metrics_url = f"http://{join_address(settings.host, http_port)}/metrics"
        token = settings.plain_token
        self._grpc = grpc.aio.server(options=_OPTIONS, interceptors=[TokenCheck(token)] if token else None)
        self._offer(endpoint, Method(endpoint, handler, settings, self._health).handle)
        self._offer(INFO, self._info)
        add_HealthServicer_to_server(self._health, self._grpc)
        services = [endpoint.service, INFO.service, health.SERVICE, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(services, self._grpc)
        try:
            self._grpc.add_insecure_port(self.address)
        except RuntimeError:
            raise _cannot_listen(settings.host, port, "--port", "it was just taken") from None
        metrics.BUILD.info({"service": endpoint.name, "version": self._version})
        self._metrics = metrics.MetricsServer(settings.host, http_port, token)

    def _offer(self, endpoint: Endpoint[Any, Any], handle: Callable[[bytes, Any], Any]) -> None:
        methods: dict[str, Any] = {endpoint.method: grpc.unary_unary_rpc_method_handler(handle)}
        self._grpc.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(endpoint.service, methods)])

    async def _info(self, _: bytes, context: Any) -> bytes:
        names = ("deadline_seconds", "max_deadline_seconds", "max_calls")
        stated = limits.STATED | {name: getattr(self._settings, name) for name in names}
        info = InfoResponse(service=self._endpoint.name, version=self._version, limits=stated)
        try:
            info.snapshot = Home(self._settings.home).current().id
        except AskmeshError as error:
            await context.abort(*status_of(error))
        return info.SerializeToString()

    def stop_on_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self.stop)

    def stop(self) -> None:
        self._stop_requested.set()

    async def run(self, warm: Callable[[], None] | None = None) -> None:
        """Serve until stopped. Until `warm` returns, the process is alive but not ready."""
        await self._grpc.start()
        stopped = asyncio.create_task(self._stop_requested.wait())
        try:
            if warm:
                loading = asyncio.create_task(asyncio.to_thread(warm))
                await asyncio.wait([loading, stopped], return_when=asyncio.FIRST_COMPLETED)
                if not loading.done():
                    return
                loading.result()
            self._health.become_ready()
            log(self._endpoint.name, "ready", pid=os.getpid(), address=self.address, metrics=self.metrics_url)
            await stopped
        finally:
            # First, since an open watch would use up the whole grace.
            self._health.stop()
            await self._grpc.stop(self._settings.shutdown_seconds)
            self._metrics.stop()
