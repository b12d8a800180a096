"""Runs the four services as child processes, restarts any that dies, and leaves none behind."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from askmesh.channels import Connection, join_address, split_addresses
from askmesh.credentials import configured_tls
from askmesh.endpoints import GATEWAY, INNER, Endpoint
from askmesh.errors import AskmeshError
from askmesh.serving.logs import log
from askmesh.serving.ports import available_port, ports_of
from askmesh.settings import Settings

_LOOPBACK = "127.0.0.1"
_POLL_SECONDS = 0.1
# A child that keeps dying is started no more often than this.
_RESTART_SECONDS = 2
# The first ten workers of a service take ports this far apart: 7702, 7712 and so on.
_PORT_STEP = 10


@dataclass
class _Child:
    endpoint: Endpoint[Any, Any]
    host: str
    port: int
    http_port: int
    arguments: list[str]
    process: subprocess.Popen[bytes] = field(init=False)
    started: float = field(init=False)

    @property
    def address(self) -> str:
        return join_address(self.host, self.port)

    @property
    def local_host(self) -> str:
        return {"0.0.0.0": _LOOPBACK, "::": "::1"}.get(self.host, self.host)

    def start(self) -> None:
        place = [f"--host={self.host}", f"--port={self.port}", f"--http-port={self.http_port}"]
        command = [sys.executable, "-P", "-m", "askmesh_cli", "serve", self.endpoint.name, "--supervised"]
        self.started = time.monotonic()
        # An inner service stops after the gateway has drained, so it has nobody left to warn.
        environment = os.environ | ({} if self.endpoint is GATEWAY else {"ASKMESH_DRAIN_SECONDS": "0"})
        # In its own session, Ctrl-C reaches only the supervisor, which stops the children in order.
        self.process = subprocess.Popen(
            command + place + self.arguments, env=environment, stdin=subprocess.PIPE, start_new_session=True
        )

    def restart_if_dead(self) -> None:
        status = self.process.poll()
        if status is not None and time.monotonic() > self.started + _RESTART_SECONDS:
            log(self.endpoint.name, "restarting", exit_status=status)
            self.process.communicate()
            self.start()

    def is_ready(self) -> bool:
        if self.process.poll() is not None:
            raise AskmeshError(
                f"The {self.endpoint.name} stopped while starting. Put right what it says above."
            )
        with closing(Connection(join_address(self.local_host, self.port), None, 1)) as connection:
            return connection.is_ready()


def supervise(settings: Settings) -> None:
    inner, gateway = _plan(settings)
    if tls := configured_tls():
        for host in {child.local_host for child in (*inner, gateway)}:
            tls.check_valid_for(host)
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    started: list[list[_Child]] = []
    try:
        # The gateway comes last, so that its open port means that questions are answered in full.
        for group in (inner, [gateway]):
            started.append([])
            for child in group:
                child.start()
                started[-1].append(child)
            while not all([child.is_ready() for child in group]):  # noqa: C419 (each check also spots a death)
                if signals:
                    return
                time.sleep(_POLL_SECONDS)
        print(f'Ready. Try: askmesh ask --server {gateway.address} "QUESTION"')
        page = f"{'https' if tls else 'http'}://{join_address(gateway.local_host, gateway.http_port)}"
        print(f"Or open {page}", flush=True)
        while not signals:
            for child in (*inner, gateway):
                child.restart_if_dead()
            time.sleep(_POLL_SECONDS)
    finally:
        # The gateway goes first, so that the calls it is draining can still be answered.
        for group in reversed(started):
            _stop(group, settings.drain_seconds + settings.shutdown_seconds + 1)


def _plan(settings: Settings) -> tuple[list[_Child], _Child]:
    common = [f"--home={settings.home}", f"--device={settings.device}"]
    gateway = _Child(
        GATEWAY, settings.host, *ports_of(GATEWAY, settings), common + ["--insecure"] * settings.insecure
    )
    taken = {gateway.port, gateway.http_port}

    def inner_port(default: int, worker: int) -> int:
        # Whoever moves the gateway may be running a second mesh, whose inner ports must differ too.
        is_usual = gateway.port == GATEWAY.port and worker < _PORT_STEP
        wanted = default + _PORT_STEP * worker if is_usual else 0
        while (port := available_port(_LOOPBACK, 0 if wanted in taken else wanted, "--port")) in taken:
            continue
        taken.add(port)
        return port

    inner = []
    for endpoint in INNER:
        address = getattr(settings, endpoint.name)
        if address is None:
            workers = [
                _Child(
                    endpoint,
                    _LOOPBACK,
                    inner_port(endpoint.port, n),
                    inner_port(endpoint.http_port, n),
                    common,
                )
                for n in range(settings.workers)
            ]
            inner += workers
            address = ",".join(worker.address for worker in workers)
        split_addresses(address)
        gateway.arguments.append(f"--{endpoint.name}={address}")
    return inner, gateway


def _stop(children: list[_Child], seconds: float) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + seconds
    for child in children:
        try:
            child.process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            child.process.kill()
            child.process.wait()
