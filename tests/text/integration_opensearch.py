"""Against a real OpenSearch, which `make test-integration` installs from conda-forge."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from askmesh.settings import Settings
from askmesh.v1.web_qa_pb2 import ReadRequest
from askmesh_web.service import WebQa

NOTES = [
    {
        "title": "Brindle Works",
        "text": "Ona Quill founded Brindle Works.",
        "url": "https://example.org/works",
    },
    {"title": "Marl Bridge", "text": "The Marl Bridge is 412 metres long."},
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def opensearch():
    prefix = Path(os.environ["OPENSEARCH_PREFIX"]).resolve()
    # The package leaves out this empty folder, which the server would try to make.
    (prefix / "libexec/opensearch/plugins").mkdir(exist_ok=True)
    # OpenSearch refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as scratch:
        config = shutil.copytree(prefix / "libexec/opensearch/config", Path(scratch, "config"))
        (config / "jvm.options").write_text(
            "-Xms512m\n-Xmx512m\n"
            + "\n".join(
                line
                for line in (config / "jvm.options").read_text().splitlines()
                if "logs/" not in line and "-Xm" not in line
            )
        )
        for path in [scratch, *Path(scratch).rglob("*")] if user else []:
            shutil.chown(path, user)
        url = f"http://127.0.0.1:{free_port()}"
        options = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": httpx.URL(url).port,
            "transport.port": free_port(),
            "path.data": f"{scratch}/data",
            "path.logs": f"{scratch}/logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        server = subprocess.Popen(
            [
                prefix / "libexec/opensearch/bin/opensearch",
                *(f"-E{name}={value}" for name, value in options.items()),
            ],
            env={"PATH": os.environ["PATH"], "JAVA_HOME": prefix / "lib/jvm", "OPENSEARCH_PATH_CONF": config},
            user=user,
            cwd=scratch,
            start_new_session=True,
        )
        try:
            wait_until_ready(url, server)
            for note in NOTES:
                httpx.post(f"{url}/notes/_doc?refresh=true", json=note, timeout=120).raise_for_status()
            yield url
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def wait_until_ready(url, server):
    for _ in range(600):
        assert server.poll() is None, "OpenSearch stopped; its output is above."
        with suppress(httpx.HTTPError):
            if httpx.get(f"{url}/_cluster/health").is_success:
                return
        time.sleep(0.5)
    pytest.fail("OpenSearch did not start.")


def ask(home, url, question):
    return WebQa(home, Settings(opensearch_url=url, search_seconds=60)).read(ReadRequest(question=question))


@pytest.mark.parametrize("question", ["Who founded Brindle Works?", 'Who founded "Brindle Works* NEAR( !!g?'])
def test_it_answers_from_an_index(home, opensearch, question):
    reply = ask(home, f"{opensearch}/notes", question)
    assert (reply.answers[0].text, list(reply.unreachable)) == ("Ona Quill", [])
    assert reply.answers[0].evidence[0].passage.snippet.url == NOTES[0]["url"]


def test_a_missing_index_is_named(home, opensearch):
    assert "name of an index" in ask(home, f"{opensearch}/missing", "Who founded it?").unreachable[0].reason
