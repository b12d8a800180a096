"""The client's side of every call: channel options, the token, the deadline and errors."""

import json
import re
from typing import Any

import grpc

from askmesh.calls import REQUEST_ID_HEADER, current_call, remaining_seconds
from askmesh.endpoints import Endpoint, Request, Response
from askmesh.errors import BadInputError
from askmesh.limits import MESSAGE_BYTES
from askmesh.status import error_of

MESSAGE_OPTIONS = [
    ("grpc.max_send_message_length", MESSAGE_BYTES),
    ("grpc.max_receive_message_length", MESSAGE_BYTES),
]
_ADDRESS = re.compile(
    r"(dns:///)?([\w.-]+|\[[\da-fA-F:.]+\]):(?P<port>\d{1,5})|(ipv4|ipv6|unix):\S+", re.ASCII
)
_RETRY_POLICY = {
    "maxAttempts": 3,
    "initialBackoff": "0.01s",
    "maxBackoff": "0.05s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def check_address(address: str) -> None:
    match = _ADDRESS.fullmatch(address)
    if not match or int(match["port"] or 0) > 65535:
        raise BadInputError(f"{address[:100]!r} is not an address. Write HOST:PORT, such as 127.0.0.1:7700.")


def channel_options(retry: bool = False) -> list[tuple[str, Any]]:
    config: dict[str, Any] = {"loadBalancingConfig": [{"round_robin": {}}]}
    if retry:
        config["methodConfig"] = [{"name": [{}], "retryPolicy": _RETRY_POLICY}]
    return [
        *MESSAGE_OPTIONS,
        ("grpc.service_config", json.dumps(config)),
        # By default, a channel waits up to two minutes before it looks for a lost server again.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.dns_min_time_between_resolutions_ms", 1000),
        # Otherwise an http_proxy variable would send even loopback questions off the machine.
        ("grpc.enable_http_proxy", 0),
    ]


class _Peer:
    def __init__(self, address: str, token: str | None, timeout: float) -> None:
        check_address(address)
        self._address = address
        self._credentials = (("authorization", f"Bearer {token}"),) if token else ()
        self._timeout = timeout

    def _call_options(self, timeout: float | None) -> dict[str, Any]:
        if call := current_call.get():
            metadata = (*self._credentials, (REQUEST_ID_HEADER, call.request_id))
            return {"timeout": remaining_seconds(), "metadata": metadata}
        return {"timeout": self._timeout if timeout is None else timeout, "metadata": self._credentials}

    def _error(self, endpoint: Endpoint[Any, Any], failure: Any) -> Exception:
        return error_of(failure.code(), failure.details(), f"The {endpoint.name} at {self._address}")


def _method(channel: Any, endpoint: Endpoint[Any, Any]) -> Any:
    return channel.unary_unary(
        endpoint.path, endpoint.request.SerializeToString, endpoint.response.FromString
    )


class Connection(_Peer):
    """Calls any endpoint at one address. Inside a server, calls inherit its deadline and request id."""

    def __init__(self, address: str, token: str | None, timeout: float) -> None:
        super().__init__(address, token, timeout)
        self._channel = grpc.insecure_channel(address, channel_options())

    def call(
        self, endpoint: Endpoint[Request, Response], request: Request, timeout: float | None = None
    ) -> Response:
        try:
            response: Response = _method(self._channel, endpoint)(request, **self._call_options(timeout))
        except grpc.RpcError as failure:
            raise self._error(endpoint, failure) from None
        return response

    def close(self) -> None:
        self._channel.close()


class AsyncConnection(_Peer):
    """The same for asyncio. Only the gateway sets `retry`, so that retries never multiply."""

    def __init__(self, address: str, token: str | None, timeout: float, retry: bool = False) -> None:
        super().__init__(address, token, timeout)
        self._channel = grpc.aio.insecure_channel(address, channel_options(retry))

    async def call(
        self, endpoint: Endpoint[Request, Response], request: Request, timeout: float | None = None
    ) -> Response:
        try:
            response: Response = await _method(self._channel, endpoint)(
                request, **self._call_options(timeout)
            )
        except grpc.RpcError as failure:
            raise self._error(endpoint, failure) from None
        return response

    async def close(self) -> None:
        await self._channel.close(None)
