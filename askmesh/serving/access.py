"""Who may call: loopback alone by default, and elsewhere only with the token or a certificate."""

import hmac
import ipaddress
from collections.abc import Awaitable, Callable
from typing import Any

import grpc

from askmesh.credentials import configured_tls
from askmesh.errors import BadInputError
from askmesh.settings import Settings


def check_exposure(settings: Settings) -> None:
    if not (configured_tls() or is_loopback(settings.host) or settings.token or settings.insecure):
        raise BadInputError(
            f"Listening on {settings.host} would let other machines ask your data. "
            "Set ASKMESH_TOKEN or the ASKMESH_TLS_* files, or pass --insecure to allow that."
        )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_authorised(header: str | bytes, token: str | None) -> bool:
    given = header.encode() if isinstance(header, str) else header
    return token is None or hmac.compare_digest(given, f"Bearer {token}".encode())


class TokenCheck(grpc.aio.ServerInterceptor):
    """Guards everything but health, which probes call without credentials."""

    def __init__(self, token: str) -> None:
        self._token = token

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: Any
    ) -> Any:
        header = dict(details.invocation_metadata).get("authorization", "")
        if details.method.startswith("/grpc.health.v1.Health/") or is_authorised(header, self._token):
            return await continuation(details)
        # A streaming handler answers any kind of call, and does so without reading its messages.
        return grpc.stream_stream_rpc_method_handler(_refuse)


async def _refuse(_: object, context: Any) -> None:
    await context.abort(grpc.StatusCode.UNAUTHENTICATED, "Send the header `authorization: Bearer TOKEN`.")
