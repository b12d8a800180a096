"""Chooses and opens ports, with errors that name the port and the option that moves it."""

import socket
from typing import Any

from askmesh.endpoints import Endpoint
from askmesh.errors import BadInputError
from askmesh.serving.access import check_exposure
from askmesh.settings import Settings


def listen(host: str, port: int, option: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise cannot_listen(host, port, option, str(error.strerror).partition(" (")[0]) from None


def available_port(host: str, port: int, option: str) -> int:
    """Return `port` if it can be listened on, or any free port for 0."""
    with listen(host, port, option) as probe:
        return int(probe.getsockname()[1])


def cannot_listen(host: str, port: int, option: str, cause: str) -> BadInputError:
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
