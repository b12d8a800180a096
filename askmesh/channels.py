"""The client's side of every call: channels, replicas, credentials, the deadline and errors."""

import itertools
import json
import re
import time
from collections.abc import Iterator
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from askmesh.calls import REQUEST_ID_HEADER, current_call
from askmesh.credentials import Tls, configured_tls
from askmesh.endpoints import Endpoint, Request, Response
from askmesh.errors import AskmeshError, BadInputError
from askmesh.limits import MESSAGE_BYTES
from askmesh.status import CallError, error_of

MESSAGE_OPTIONS = [
    ("grpc.max_send_message_length", MESSAGE_BYTES),
    ("grpc.max_receive_message_length", MESSAGE_BYTES),
]
_ADDRESS = re.compile(r"(dns:///)?([\w.-]+|\[[\da-fA-F:.]+\]):(?P<port>\d{1,5})", re.ASCII)
_GRPC_TARGET = re.compile(r"(ipv4|ipv6|unix):\S+")
_ATTEMPTS = 3
_HEALTH = Endpoint("server", "grpc.health.v1.Health", "Check", HealthCheckRequest, HealthCheckResponse)


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def split_addresses(addresses: str) -> list[str]:
    """The replicas in a list with commas."""
    if _GRPC_TARGET.fullmatch(addresses):
        return [addresses]
    replicas = [address.strip() for address in addresses.split(",")]
    for address in replicas:
        match = _ADDRESS.fullmatch(address)
        if not match or int(match["port"]) > 65535:
            raise BadInputError(
                f"{address[:100]!r} is not an address. Write HOST:PORT, such as 127.0.0.1:7700."
            )
    return replicas


def open_channel(target: str, tls: Tls | None, api: Any = grpc) -> Any:
    """A channel of `api`, which is `grpc` or `grpc.aio`."""
    config: dict[str, Any] = {"loadBalancingConfig": [{"round_robin": {}}]}
    if target.startswith(("dns:", "ipv4:", "ipv6:")):
        # Leaves out replicas that are loading or draining. One that has no health service counts as ready.
        config["healthCheckConfig"] = {"serviceName": ""}
    options = [
        *MESSAGE_OPTIONS,
        ("grpc.service_config", json.dumps(config)),
        # By default, a channel waits up to two minutes before it looks for a lost server again.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 500),
        ("grpc.dns_min_time_between_resolutions_ms", 1000),
        # Otherwise an http_proxy variable would send even loopback questions off the machine.
        ("grpc.enable_http_proxy", 0),
    ]
    if tls is None:
        return api.insecure_channel(target, options)
    if tls.name:
        options.append(("grpc.ssl_target_name_override", tls.name))
    return api.secure_channel(target, grpc.ssl_channel_credentials(*tls.read()), options)


class _Peer:
    _api: Any

    def __init__(
        self, address: str, token: str | None, timeout: float, retry: bool = False, tls: Tls | None = None
    ) -> None:
        """Only the gateway sets `retry`, so that retries never multiply. `tls` defaults to the variables."""
        tls = tls or configured_tls()
        self._channels = [open_channel(target, tls, self._api) for target in split_addresses(address)]
        self._address = address
        self._credentials = (("authorization", f"Bearer {token}"),) if token else ()
        self._timeout = timeout
        self._attempts = max(len(self._channels), _ATTEMPTS if retry else 1)
        self._turns = itertools.count()
        self._methods: dict[str, list[Any]] = {}

    def _tries(self, endpoint: Endpoint[Any, Any], timeout: float | None) -> Iterator[tuple[Any, Any]]:
        """The method of each replica in turn, with the options of a call to it."""
        methods = self._methods.get(endpoint.path)
        if methods is None:
            methods = self._methods[endpoint.path] = [
                channel.unary_unary(
                    endpoint.path, endpoint.request.SerializeToString, endpoint.response.FromString, True
                )
                for channel in self._channels
            ]
        metadata: tuple[tuple[str, str], ...] = self._credentials
        if call := current_call.get():
            deadline, metadata = call.deadline, (*metadata, (REQUEST_ID_HEADER, call.request_id))
        else:
            deadline = time.monotonic() + (self._timeout if timeout is None else timeout)
        first = next(self._turns)
        for turn in range(first, first + self._attempts):
            remaining = max(deadline - time.monotonic(), 0)
            yield methods[turn % len(methods)], {"timeout": remaining, "metadata": metadata}

    def _error(self, endpoint: Endpoint[Any, Any], failure: Any) -> Exception:
        peer = f"The {endpoint.name} at {self._address}"
        if endpoint.is_optional and failure.code() == grpc.StatusCode.UNIMPLEMENTED:
            message = (
                f"{peer} does not implement {endpoint.method}. Use askmesh's own {endpoint.name} for that."
            )
            return CallError(failure.code(), message)
        return error_of(failure.code(), failure.details(), peer)


def _is_unavailable(failure: Any) -> bool:
    # A server that is stopping cancels the calls that it has received and not yet begun.
    return failure.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


class Connection(_Peer):
    """Calls any endpoint of one service. Inside a server, calls inherit its deadline and request id."""

    _api = grpc

    def call(
        self, endpoint: Endpoint[Request, Response], request: Request, timeout: float | None = None
    ) -> Response:
        for method, options in self._tries(endpoint, timeout):
            try:
                response: Response = method(request, **options)
                return response
            except grpc.RpcError as failure:
                error = self._error(endpoint, failure)
                if not _is_unavailable(failure):
                    break
        raise error

    def is_ready(self, timeout: float = 1) -> bool:
        """Whether some replica's health service says so."""
        try:
            return bool(
                self.call(_HEALTH, HealthCheckRequest(), timeout).status == HealthCheckResponse.SERVING
            )
        except AskmeshError:
            return False

    def close(self) -> None:
        for channel in self._channels:
            channel.close()


class AsyncConnection(_Peer):
    """The same for asyncio."""

    _api = grpc.aio

    async def call(
        self, endpoint: Endpoint[Request, Response], request: Request, timeout: float | None = None
    ) -> Response:
        for method, options in self._tries(endpoint, timeout):
            try:
                response: Response = await method(request, **options)
                return response
            except grpc.RpcError as failure:
                error = self._error(endpoint, failure)
                if not _is_unavailable(failure):
                    break
        raise error

    async def close(self) -> None:
        for channel in self._channels:
            await channel.close(None)
