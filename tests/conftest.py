"""Fixtures for every area: the command, real servers, and replacement services on plain grpcio."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import grpc
import pytest
from hypothesis import settings
from prometheus_client.parser import text_string_to_metric_families

from askmesh.channels import Connection
from askmesh.v1 import entity_linker_pb2_grpc, memory_ranker_pb2_grpc, web_qa_pb2_grpc
from askmesh.v1.common_pb2 import Mention, Reading
from askmesh.v1.entity_linker_pb2 import LinkResponse
from askmesh.v1.memory_ranker_pb2 import RankResponse
from askmesh.v1.web_qa_pb2 import ReadResponse

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The public data beside the checkout; `shared / "data"` holds the data sets."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data in ../shared")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test sees the developer's settings or data. Downloaded models are reused."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("ASKMESH_") and name != "ASKMESH_MODELS":
                patch.delenv(name)
        patch.setenv("ASKMESH_HOME", str(tmp_path_factory.mktemp("default") / "home"))
        yield


@pytest.fixture(scope="session")
def cli():
    """Runs the real command: `cli("ask", "who?", env={...})` gives a CompletedProcess."""

    def run(*arguments, env=None, **options):
        command = [sys.executable, "-m", "askmesh_cli", *map(str, arguments)]
        environment = os.environ | (env or {})
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=600, **options
        )

    return run


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


@pytest.fixture(scope="session")
def free_port():
    return _free_port


@pytest.fixture(scope="session")
def eventually():
    return _eventually


class Replacement:
    """Replies with `reply`: a message, a status code, or a function of the request that gives either."""

    def __init__(self, register):
        self._register = register
        self.address = f"127.0.0.1:{_free_port()}"
        self.server = None
        self.reply = None
        self.calls = []

    def start(self):
        self.server = grpc.server(ThreadPoolExecutor(16))
        self._register(self, self.server)
        self.server.add_insecure_port(self.address)
        self.server.start()

    def stop(self):
        self.server.stop(0).wait()

    def _handle(self, request, context):
        self.calls.append((request, context.time_remaining(), dict(context.invocation_metadata())))
        reply = self.reply(request) if callable(self.reply) else self.reply
        if isinstance(reply, grpc.StatusCode):
            context.abort(reply, "as arranged")
        return reply

    Link = Rank = Read = _handle


class Replacements:
    def __init__(self):
        self.linker = Replacement(entity_linker_pb2_grpc.add_EntityLinkerServicer_to_server)
        self.ranker = Replacement(memory_ranker_pb2_grpc.add_MemoryRankerServicer_to_server)
        self.web = Replacement(web_qa_pb2_grpc.add_WebQaServicer_to_server)
        self.all = (self.linker, self.ranker, self.web)
        self.options = [f"--{name}={getattr(self, name).address}" for name in ("linker", "ranker", "web")]

    def graph_says(self, *answers, **fields):
        """Each answer is (text, confidence, selected)."""
        self.ranker.reply = RankResponse(readings=[Reading(words="founder of Brindle Works")], **fields)
        for text, confidence, selected in answers:
            answer = self.ranker.reply.answers.add(
                text=text, confidence=confidence, selected=selected, reading=0
            )
            terms = {"subject": "Brindle Works", "relation": "founder", "object": text}
            answer.evidence.add().facts.add(
                source="firms.tsv", **{role: {"name": name} for role, name in terms.items()}
            )

    def text_says(self, *answers, **fields):
        self.web.reply = ReadResponse(**fields)
        for text, confidence, selected in answers:
            passage = {
                "snippet": {"text": f"It was {text} who began it.", "url": "/notes/history.md"},
                "answer": {"start": 7, "end": 7 + len(text)},
            }
            self.web.reply.answers.add(
                text=text, confidence=confidence, selected=selected, evidence=[{"passage": passage}]
            )


@pytest.fixture(scope="session")
def running_replacements():
    services = Replacements()
    for service in services.all:
        service.start()
    yield services
    for service in services.all:
        service.stop()


@pytest.fixture
def inner(running_replacements):
    services = running_replacements
    services.linker.reply = LinkResponse(mentions=[Mention(text="Brindle Works")], snapshot="v1")
    services.graph_says(("Ona Quill", 0.999, True))
    services.text_says(("Bram Quill", 0.8, True))
    for service in services.all:
        service.calls.clear()
    return services


class Served:
    """A real `askmesh serve` process."""

    def __init__(self, log_file, arguments, env):
        self.port, self.http_port = _free_port(), _free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.log_file = log_file
        command = [sys.executable, "-m", "askmesh_cli", "serve", *map(str, arguments)]
        with log_file.open("w") as log:
            self.process = subprocess.Popen(
                [*command, f"--port={self.port}", f"--http-port={self.http_port}"],
                env=os.environ | env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def is_ready(self):
        assert self.process.poll() is None, self.log_file.read_text()
        with closing(Connection(self.address, None, 5)) as connection:
            return connection.is_ready(5)

    def events(self, name):
        records = [
            json.loads(line) for line in self.log_file.read_text().splitlines() if line.startswith("{")
        ]
        return [record for record in records if record["event"] == name]


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    started = []

    def start(*arguments, env=None):
        started.append(Served(tmp_path_factory.mktemp("serve") / "log", arguments, env or {}))
        _eventually(started[-1].is_ready, 600)
        return started[-1]

    yield start
    for served in started:
        served.process.terminate()
        served.process.wait(60)


@pytest.fixture(scope="session")
def scrape():
    """Returns a function of a metric's name and some labels, which sums the samples that match."""

    def fetch(url, headers=None):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(url, headers=headers or {})) as response:
            families = text_string_to_metric_families(response.read().decode())
        samples = [sample for family in families for sample in family.samples]
        return lambda name, **labels: sum(
            sample.value
            for sample in samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    return fetch
