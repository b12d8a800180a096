"""One service as a process: its two ports, health, reflection, loading and shutdown."""

import asyncio
import os
import signal
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from typing import Any

import grpc
from grpc_health.v1.health_pb2_grpc import add_HealthServicer_to_server
from grpc_reflection.v1alpha import reflection
from starlette.routing import BaseRoute

from askmesh import limits
from askmesh.channels import MESSAGE_OPTIONS, join_address
from askmesh.credentials import configured_tls
from askmesh.endpoints import GATEWAY, INFO, Endpoint, endpoints_of
from askmesh.errors import AskmeshError
from askmesh.home import Home
from askmesh.serving import health, metrics, ports
from askmesh.serving.access import TokenCheck
from askmesh.serving.http import HttpServer
from askmesh.serving.http_json import json_route
from askmesh.serving.logs import log
from askmesh.serving.method import Handler, Method, Places
from askmesh.settings import Settings
from askmesh.status import status_of
from askmesh.v1.common_pb2 import InfoResponse

Handlers = Mapping[Endpoint[Any, Any], Handler]

_GOODBYE_SECONDS = 0.05
_OPTIONS = [
    *MESSAGE_OPTIONS,
    # Or a second server would share a used port without a word.
    ("grpc.so_reuseport", 0),
    # Clients look a name up again only when they reconnect, which is how they find new replicas.
    ("grpc.max_connection_age_ms", 300_000),
]


class Server:
    """Offers every endpoint of `main`'s process, and `routes` on its HTTP port. Create it inside its loop."""

    def __init__(
        self, main: Endpoint[Any, Any], settings: Settings, routes: Sequence[BaseRoute] = ()
    ) -> None:
        self._name = main.name
        self._settings = settings
        self._version = metadata.version("askmesh")
        self._stop_requested = asyncio.Event()
        places = Places(main.name, settings.max_calls)
        self._methods = [Method(endpoint, settings, places) for endpoint in endpoints_of(main.name)]
        self._health = health.Health([method.endpoint.service for method in self._methods])
        metrics.BUILD.info({"service": main.name, "version": self._version})
        metrics.READY.set_function(lambda: self._health.is_ready)

        tls, token = configured_tls(), settings.plain_token
        port, http_port = ports.ports_of(main, settings)
        self.address = join_address(settings.host, port)
        self.url = f"{'https' if tls else 'http'}://{join_address(settings.host, http_port)}"
        self._grpc = grpc.aio.server(options=_OPTIONS, interceptors=[TokenCheck(token)] if token else None)
        self._offer_services()
        try:
            if tls:
                signer, key, cert = tls.read()
                credentials = grpc.ssl_server_credentials([(key, cert)], signer, require_client_auth=True)
                self._grpc.add_secure_port(self.address, credentials)
            else:
                self._grpc.add_insecure_port(self.address)
        except RuntimeError:
            raise ports.cannot_listen(settings.host, port, "--port", "it was just taken") from None
        api = [json_route(method) for method in self._methods] if main is GATEWAY else []
        self._http = HttpServer([*api, *routes], settings, tls, self._health)
        self._listener = ports.listen(settings.host, http_port, "--http-port")

    def _offer_services(self) -> None:
        services: dict[str, dict[str, Any]] = defaultdict(dict)
        for endpoint, handle in [(INFO, self._info), *((m.endpoint, m.handle_grpc) for m in self._methods)]:
            services[endpoint.service][endpoint.method] = grpc.unary_unary_rpc_method_handler(handle)
        self._grpc.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(name, methods) for name, methods in services.items()]
        )
        add_HealthServicer_to_server(self._health, self._grpc)
        reflection.enable_server_reflection([*services, health.SERVICE, reflection.SERVICE_NAME], self._grpc)

    async def _info(self, _: bytes, context: Any) -> bytes:
        names = ("deadline_seconds", "max_deadline_seconds", "max_calls")
        stated = limits.STATED | {name: getattr(self._settings, name) for name in names}
        info = InfoResponse(service=self._name, version=self._version, limits=stated)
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

    async def run(self, load: Callable[[], Handlers]) -> None:
        """Serve until stopped. While a thread runs `load`, the process is alive but not ready."""
        await self._grpc.start()
        self._http.start(self._listener)
        stopped = asyncio.create_task(self._stop_requested.wait())
        try:
            loading = asyncio.create_task(asyncio.to_thread(load))
            await asyncio.wait([loading, stopped], return_when=asyncio.FIRST_COMPLETED)
            if not loading.done():
                return
            for method in self._methods:
                method.bind(loading.result().get(method.endpoint))
            self._health.become_ready()
            log(self._name, "ready", pid=os.getpid(), address=self.address, metrics=f"{self.url}/metrics")
            await stopped
            # Calls are still answered, while balancers learn that they should go elsewhere.
            self._health.drain()
            log(self._name, "draining")
            await asyncio.sleep(self._settings.drain_seconds)
        finally:
            # An open watch would use up the whole grace. Ended any sooner, its client would open another.
            asyncio.get_running_loop().call_later(_GOODBYE_SECONDS, self._health.stop)
            await asyncio.gather(self._grpc.stop(self._settings.shutdown_seconds), self._http.stop())
