"""Runs replacement services from Docker images while a command needs them, and waits for their start."""

import secrets
import signal
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grpc import StatusCode
from pydantic import SecretStr

from askmesh.channels import Connection, join_address
from askmesh.credentials import configured_tls
from askmesh.endpoints import ENDPOINTS, Endpoint
from askmesh.errors import AskmeshError, BadInputError
from askmesh.serving.ports import available_port
from askmesh.settings import Settings
from askmesh.status import status_of

if TYPE_CHECKING:
    from docker import DockerClient
    from docker.models.containers import Container

LABEL = "askmesh.replacement"
_LOOPBACK = "127.0.0.1"
_START_SECONDS = 300
_NOT_READY = (StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED)


@contextmanager
def replaced(settings: Settings, images: Mapping[str, str]) -> Iterator[Settings]:
    """Start an image for each named service, and yield the settings that reach them."""
    if not images:
        yield settings
        return
    if configured_tls():
        raise BadInputError(
            "--image reaches its container with a token, not TLS. Unset the ASKMESH_TLS_ variables."
        )
    import docker
    from docker.errors import APIError, DockerException, NotFound

    try:
        engine = docker.from_env()
    except DockerException:
        raise AskmeshError(
            "--image needs Docker, and no engine answers. Start one, or set DOCKER_HOST."
        ) from None
    # Other containers can reach one on the bridge, so it always gets a token.
    settings = settings.model_copy(update={"token": settings.token or SecretStr(secrets.token_hex(16))})
    with closing(engine), ExitStack() as cleanup:
        # By default SIGTERM ends Python at once, which would leave the containers running.
        before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        cleanup.callback(signal.signal, signal.SIGTERM, before)
        addresses = {}
        for name, image in images.items():
            print(f"Starting {image} as the {name}.", file=sys.stderr)
            try:
                container, addresses[name] = _create(engine, ENDPOINTS[name], image, settings)
                cleanup.callback(_remove, container)
                container.start()
                _wait(container, ENDPOINTS[name], addresses[name], settings)
            except APIError as error:
                advice = (
                    "Build or pull it first" if isinstance(error, NotFound) else "Try it with `docker run`"
                )
                raise BadInputError(f"Docker cannot run {image} ({error.explanation}). {advice}.") from None
        yield settings.model_copy(update=addresses)


def _create(
    engine: "DockerClient", endpoint: Endpoint[Any, Any], image: str, settings: Settings
) -> tuple["Container", str]:
    from docker.types import DeviceRequest, Mount

    port = available_port(_LOOPBACK, 0, "--image")
    options: dict[str, Any] = {}
    if engine.networks.list(filters={"driver": "bridge", "type": "builtin"}):
        # Its usual port, so that an image which reads no variable works too.
        inside = {"ASKMESH_HOST": "0.0.0.0", "ASKMESH_PORT": str(endpoint.port)}
        options["ports"] = {f"{endpoint.port}/tcp": (_LOOPBACK, port)}
    else:
        inside = {"ASKMESH_HOST": _LOOPBACK, "ASKMESH_PORT": str(port), "ASKMESH_HTTP_PORT": "0"}
        options["network_mode"] = "host"
    if settings.home.is_dir():
        options["mounts"] = [Mount("/data", str(settings.home.resolve()), type="bind", read_only=True)]
        options |= _as_reader_of(settings.home, engine)
    if settings.device == "cuda" and endpoint.name != "linker":
        options["device_requests"] = [DeviceRequest(count=-1, capabilities=[["gpu"]])]
    container = engine.containers.create(
        image,
        environment=inside | {"ASKMESH_HOME": "/data", "ASKMESH_TOKEN": settings.plain_token or ""},
        labels={LABEL: endpoint.name},
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        **options,
    )
    return container, join_address(_LOOPBACK, port)


def _as_reader_of(home: Path, engine: "DockerClient") -> dict[str, str]:
    """An image's own user cannot read a private data folder, so there it runs as the folder's owner."""
    if all(folder.stat().st_mode & stat.S_IXOTH for folder in (home, home / "store") if folder.exists()):
        return {}
    features = engine.info().get("SecurityOptions") or []
    # A rootless engine's root is the user who runs it.
    if "name=rootless" in features:
        return {"user": "0:0"}
    owner = {"user": f"{home.stat().st_uid}:{home.stat().st_gid}"}
    # Otherwise such an engine would map that number to some other user.
    return owner | {"userns_mode": "host"} if "name=userns" in features else owner


def replies_within(
    seconds: float,
    endpoint: Endpoint[Any, Any],
    address: str,
    settings: Settings,
    is_running: Callable[[], bool] = lambda: True,
) -> bool:
    """Wait for a service to start. It is asked something, since it need not have the health service."""
    deadline = time.monotonic() + seconds
    with closing(Connection(address, settings.plain_token, settings.deadline_seconds)) as connection:
        while True:
            try:
                connection.call(endpoint, endpoint.request(question="Is everything loaded?"))
                return True
            except AskmeshError as error:
                if status_of(error)[0] not in _NOT_READY:
                    return True
            if not is_running() or time.monotonic() > deadline:
                return False
            time.sleep(0.2)


def _wait(container: "Container", endpoint: Endpoint[Any, Any], address: str, settings: Settings) -> None:

    def is_running() -> bool:
        container.reload()
        return bool(container.status == "running")

    if replies_within(_START_SECONDS, endpoint, address, settings, is_running):
        return
    state = f"did not reply in {_START_SECONDS} s" if container.status == "running" else "stopped"
    last_words = container.logs(tail=2).decode(errors="replace").strip()[-300:]
    raise AskmeshError(
        f"The {endpoint.name}'s container {state}, having written {last_words!r}. "
        "Its command must serve on ASKMESH_HOST and ASKMESH_PORT."
    )


def _remove(container: "Container") -> None:
    from docker.errors import NotFound

    with suppress(NotFound):
        container.remove(force=True, v=True)
