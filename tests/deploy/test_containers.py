"""--image on an engine with a bridge, which the real engine of integration_docker.py lacks.

The engine here is a stand-in that speaks Docker's API, and runs the example ranker as a plain process.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from askmesh.errors import BadInputError
from askmesh.settings import Settings
from askmesh_cli.containers import replaced

PROGRAMS = {
    "example": [str(Path(__file__).parents[2] / "examples/ranker.py")],
    "crashing": ["-c", "exit('No weights here.')"],
    "silent": ["-c", "import time; time.sleep(600)"],
}


class Engine(BaseHTTPRequestHandler):
    def do_GET(self):
        engine = self.server
        match self.command, urlsplit(self.path).path.rpartition("/")[2]:
            case "GET", "version":
                self.reply({"ApiVersion": "1.41"})
            case "GET", "info":
                self.reply({"SecurityOptions": engine.features})
            case "GET", "networks":
                self.reply([{"Id": "1", "Name": "bridge"}])
            case "POST", "create":
                engine.created = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                known = engine.created["Image"] in PROGRAMS
                self.reply({"Id": "c", "message": "No such image"}, 201 if known else 404)
            case "POST", "start":
                engine.process = self.start(engine.created)
                self.reply({})
            case "GET", "json":
                status = "running" if engine.process and engine.process.poll() is None else "exited"
                self.reply({"Id": "c", "State": {"Status": status}, "Config": {"Tty": True}})
            case "GET", "logs":
                self.reply(engine.process.stderr.read().strip())
            case "DELETE", "c":
                engine.process.kill()
                engine.process.communicate()
                self.reply({})

    do_POST = do_DELETE = do_GET

    def start(self, container):
        """On loopback, at the places outside the container that its port and its mount stand for."""
        variables = dict(entry.split("=", 1) for entry in container["Env"])
        [binding] = container["HostConfig"]["PortBindings"][f"{variables['ASKMESH_PORT']}/tcp"]
        mounts = {mount["Target"]: mount["Source"] for mount in container["HostConfig"].get("Mounts", [])}
        variables |= {
            "ASKMESH_HOST": "127.0.0.1",
            "ASKMESH_PORT": binding["HostPort"],
            "ASKMESH_HTTP_PORT": "0",
            "ASKMESH_HOME": mounts.get(variables["ASKMESH_HOME"], ""),
        }
        command = [sys.executable, *PROGRAMS[container["Image"]]]
        return subprocess.Popen(command, env=os.environ | variables, stderr=subprocess.PIPE, text=True)

    def reply(self, body, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def engine(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Engine) as server:
        server.process, server.features = None, ["name=seccomp,profile=builtin"]
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()
    if server.process and server.process.poll() is None:
        server.process.kill()
        pytest.fail("The container was left running.")


def test_an_image_is_checked_on_loopback_with_a_token_and_read_only_data(cli, engine):
    result = cli("check", "ranker", "--image", "example", "--demo")
    assert result.returncode == 0 and "ok       max_answers bounds" in result.stdout
    host = engine.created["HostConfig"]
    assert host["PortBindings"]["7702/tcp"][0]["HostIp"] == "127.0.0.1" and host["Mounts"][0]["ReadOnly"]
    assert len(dict(entry.split("=") for entry in engine.created["Env"])["ASKMESH_TOKEN"]) == 32


@pytest.mark.parametrize(
    ("mode", "features", "user", "namespace"),
    [
        (0o700, [], f"{os.getuid()}:{os.getgid()}", None),
        (0o700, ["name=userns"], f"{os.getuid()}:{os.getgid()}", "host"),
        (0o700, ["name=rootless"], "0:0", None),
        (0o755, [], None, None),
    ],
)
def test_an_image_runs_as_a_user_who_can_read_the_data(engine, tmp_path, mode, features, user, namespace):
    tmp_path.chmod(mode)
    engine.features = features
    with pytest.raises(BadInputError), replaced(Settings(home=tmp_path), {"ranker": "missing"}):
        pass
    assert (engine.created.get("User"), engine.created["HostConfig"].get("UsernsMode")) == (user, namespace)


@pytest.mark.parametrize(("image", "cause"), [("crashing", "No weights here."), ("missing", "No such image")])
def test_an_image_that_does_not_serve_is_explained(cli, engine, image, cause):
    result = cli("check", "ranker", "--image", image)
    assert result.returncode == 1 and cause in result.stderr.splitlines()[-1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_removes_its_container(engine, eventually, number):
    command = [sys.executable, "-m", "askmesh_cli", "check", "web", "--image", "silent"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        eventually(lambda: engine.process)
        process.send_signal(number)
    assert process.returncode == 128 + number and engine.process.poll() is not None


def test_no_engine_gets_one_line(cli, tmp_path):
    result = cli("check", "web", "--image", "any", env={"DOCKER_HOST": f"unix://{tmp_path}/none"})
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "DOCKER_HOST" in result.stderr
