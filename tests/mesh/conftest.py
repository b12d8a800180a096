"""The serving runtime in a thread of the tests' own process, and a real gateway in front of replacements."""

import asyncio
import threading
from concurrent.futures import Future
from types import SimpleNamespace

import httpx
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from askmesh.channels import open_channel
from askmesh.credentials import configured_tls
from askmesh.endpoints import LINKER
from askmesh.serving.server import Server
from askmesh.settings import load_settings
from askmesh.v1.entity_linker_pb2 import LinkResponse
from askmesh.v1.entity_linker_pb2_grpc import EntityLinkerStub


@pytest.fixture(scope="module")
def gateway(serve, running_replacements):
    return serve("gateway", *running_replacements.options)


@pytest.fixture
def gate():
    """Handlers wait on it, and it opens when the test ends."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def host():
    """Serves a linker's handler. With `warm`, it is not ready until that returns."""
    hosted = []

    def start(handler=lambda _: LinkResponse(), warm=None, port=0, **settings):
        created = Future()

        def load():
            if warm:
                warm()
            return {LINKER: handler}

        async def run():
            server = Server(LINKER, load_settings(port=port, http_port=0, **settings))
            created.set_result((server, asyncio.get_running_loop()))
            await server.run(load)

        thread = threading.Thread(target=asyncio.run, args=(run(),), daemon=True)
        thread.start()
        server, loop = created.result(30)
        channel = open_channel(server.address, configured_tls())
        health = HealthStub(channel)
        updates = health.Watch(HealthCheckRequest(), timeout=30, wait_for_ready=True)
        next(update for update in updates if warm or update.status == HealthCheckResponse.SERVING)
        updates.cancel()
        hosted.append(
            SimpleNamespace(
                address=server.address,
                url=server.url,
                channel=channel,
                http=httpx.Client(base_url=server.url, trust_env=False, verify=False),
                link=EntityLinkerStub(channel).Link,
                health=lambda name="": health.Check(HealthCheckRequest(service=name)).status,
                metrics=f"{server.url}/metrics",
                thread=thread,
                stop=lambda: loop.call_soon_threadsafe(server.stop),
            )
        )
        return hosted[-1]

    yield start
    for server in hosted:
        server.channel.close()
        server.http.close()
        if server.thread.is_alive():
            server.stop()
            server.thread.join(30)
