"""Builds the images on a Docker engine of the test's own, and asks through them. It needs root.

The engine has no bridge and needs no registry: the base image is made with debootstrap, and containers
share the machine's network, on loopback. INTEGRATION_DIR keeps the layers for the next run.
"""

import json
import os
import shutil
import ssl
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import docker
import httpx
import pytest
import yaml

from askmesh.client import Client
from askmesh.status import CallError
from askmesh_cli.containers import LABEL

ROOT = Path(__file__).parents[2]
BASE = "askmesh-test-base"
SERVICES = ("gateway", "linker", "ranker", "web")
TOKEN = "a-token-for-this-test"


def make_base(run, root):
    """Debian with Python, which downloads as this machine does and has the torch that pip gives here."""
    run(
        "debootstrap", "--variant=minbase", "--include=python3,python3-venv,ca-certificates", "bookworm", root
    )
    certificates = "/etc/ssl/certs/ca-certificates.crt"
    shutil.copyfile(ssl.get_default_verify_paths().cafile or certificates, f"{root}{certificates}")
    index = root / "wheels/torch"
    download = ["download", "--no-deps", "--python-version=3.11", "-c", "constraints.txt", "-d", index]
    run(sys.executable, "-m", "pip", *download, "torch")
    (index / "index.html").write_text(
        "".join(f'<a href="{w.name}">{w.name}</a>' for w in index.glob("*.whl"))
    )
    variables = {name: value for name, value in os.environ.items() if name.startswith("HF_HUB_")}
    variables |= {"PATH": "/usr/sbin:/usr/bin", "SSL_CERT_FILE": certificates, "PIP_CERT": certificates}
    changes = [f"--change=ENV {name}={value}" for name, value in variables.items()]
    with subprocess.Popen(["tar", "-cC", root, "."], stdout=subprocess.PIPE) as archive:
        run("docker", "import", *changes, "-", BASE, stdin=archive.stdout)
    shutil.rmtree(root)


@pytest.fixture(scope="module")
def engine(daemon, run):
    # Not pytest's folder, whose name is too long for a socket.
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        socket = Path(scratch, "docker.sock")
        Path(scratch, "daemon.json").write_text("{}")
        patch.setenv("DOCKER_HOST", f"unix://{socket}")
        patch.setenv("DOCKER_CONFIG", scratch)
        patch.setenv("DOCKER_BUILDKIT", "0")
        command = [
            "dockerd",
            f"--host=unix://{socket}",
            f"--data-root={Path(os.environ.get('INTEGRATION_DIR', scratch)).resolve()}/docker",
            f"--exec-root={scratch}/exec",
            f"--pidfile={scratch}/pid",
            f"--config-file={scratch}/daemon.json",
            *("--iptables=false", "--ip-forward=false", "--ip-masq=false", "--bridge=none"),
        ]
        with daemon(command, socket.exists), closing(docker.from_env(timeout=300)) as client:
            yield client
        # The engine leaves this mounted once a container has used the machine's network.
        if (namespace := Path(scratch, "exec/netns/default")).exists():
            run("umount", namespace)


@pytest.fixture(scope="module")
def images(engine, run, tmp_path_factory):
    if not engine.images.list(BASE):
        make_base(run, tmp_path_factory.mktemp("base") / "root")
    build = ["docker", "build", "--network=host", "--file=deploy/Dockerfile", f"--build-arg=BASE={BASE}"]
    for target in (*SERVICES, "toolkit"):
        run(
            *build,
            "--build-arg=TORCH_INDEX=file:///wheels",
            f"--target={target}",
            f"--tag=askmesh-{target}",
            ".",
        )
    run("docker", "build", "--tag=example-ranker", "examples")
    return {target: engine.images.get(f"askmesh-{target}") for target in (*SERVICES, "toolkit")}


def test_no_image_runs_as_root_and_the_gateways_is_small(engine, images):
    assert {image.attrs["Config"]["User"] for image in images.values()} == {"10001:10001"}
    base = engine.images.get(BASE).attrs["Size"]
    megabytes = {target: (image.attrs["Size"] - base) // 10**6 for target, image in images.items()}
    print("Megabytes above the base image:", megabytes)
    assert megabytes["gateway"] < 150


def test_an_image_does_not_listen_without_a_token(engine, images):
    with pytest.raises(docker.errors.ContainerError, match="ASKMESH_TOKEN"):
        engine.containers.run("askmesh-gateway", network_mode="none", remove=True)


@pytest.fixture
def compose(images, run, free_port, tmp_path):
    """deploy/compose.yaml, changed only to use loopback in place of a bridge."""
    ports = {name: {"ASKMESH_PORT": free_port(), "ASKMESH_HTTP_PORT": free_port()} for name in SERVICES}
    addresses = {name: f"127.0.0.1:{ports[name]['ASKMESH_PORT']}" for name in SERVICES}
    common = {f"ASKMESH_{name.upper()}": f"dns:///{addresses[name]}" for name in SERVICES[1:]}
    common |= {"ASKMESH_HOST": "127.0.0.1", "ASKMESH_DEADLINE_SECONDS": 60, "HF_HUB_OFFLINE": 1}
    services = {name: {"network_mode": "host", "environment": common | ports[name]} for name in SERVICES}
    services["gateway"]["ports"] = "NONE"
    # As confined as the Kubernetes job, and with no network at all.
    services["toolkit"] = {"network_mode": "none", "read_only": True, "tmpfs": ["/tmp"]}
    changes = tmp_path / "loopback.yaml"
    changes.write_text(yaml.dump({"services": services}).replace("NONE", "!reset []"))

    def command(*arguments):
        files = ["--file=deploy/compose.yaml", f"--file={changes}"]
        return run("docker-compose", *files, *arguments, env=os.environ | {"ASKMESH_TOKEN": TOKEN})

    yield command, addresses["gateway"], f"http://127.0.0.1:{ports['gateway']['ASKMESH_HTTP_PORT']}"
    print(command("logs"))
    command("down", "--volumes")


def test_running_services_answer_from_what_the_job_publishes(compose, tmp_path):
    command, address, url = compose
    command("up", "--wait", "--no-build", "--pull=never", *SERVICES)

    sources = tmp_path / "sources"
    for name, text in [
        ("graph/firms.tsv", "Brindle Works\tfounder\tOna Quill\n"),
        ("documents/bridge.md", "The Marl Bridge is 412 metres long."),
    ]:
        (sources / name).parent.mkdir(parents=True)
        (sources / name).write_text(text)
    job = yaml.safe_load((ROOT / "deploy/kubernetes/base/publish.yaml").read_text())["spec"]["jobTemplate"]
    shell, *script = job["spec"]["template"]["spec"]["containers"][0]["command"]
    command("run", "--rm", f"--volume={sources}:/sources:ro", f"--entrypoint={shell}", "toolkit", *script)

    with Client(address, TOKEN, timeout=60) as client:
        for question, answer in [
            ("Who founded Brindle Works?", "Ona Quill"),
            ("How long is the Marl Bridge?", "412 metres"),
        ]:
            reply = client.ask(question)
            assert ([one.text for one in reply.answers if one.selected], reply.unreachable) == ([answer], [])
    with Client(address) as client, pytest.raises(CallError, match="ASKMESH_TOKEN"):
        client.ask("Who founded Brindle Works?")

    with httpx.Client(base_url=url, timeout=60, trust_env=False) as browser:
        assert "<html" in browser.get("/").text and browser.get("/metrics").status_code == 401
        browser.headers["authorization"] = f"Bearer {TOKEN}"
        feedback = {"question": "Who owns it?", "verdict": "VERDICT_UNANSWERABLE"}
        browser.post("/v1/send_feedback", json=feedback).raise_for_status()
    assert "review.sqlite" in command("run", "--rm", "--entrypoint=ls", "toolkit", "/feedback")


def test_check_and_eval_start_an_image_and_remove_it(engine, images, cli):
    def left():
        return engine.containers.list(all=True, filters={"label": LABEL})

    slow = {"ASKMESH_DEADLINE_SECONDS": "60"}
    for service, image in [("ranker", "example-ranker"), ("linker", "askmesh-linker")]:
        result = cli("check", service, "--image", image, "--demo", env=slow)
        assert result.returncode == 0 and "failed none" in result.stdout, result.stdout + result.stderr

    versus = ["--versus", "--image ranker=example-ranker"]
    questions = ROOT / "examples/demo-questions.jsonl"
    result = cli("eval", questions, "--demo", "--source=graph", "--json", *versus, env=slow)
    assert result.returncode == 0, result.stderr
    changed = [change["id"] for change in json.loads(result.stdout)["comparison"]["changes"]]
    assert "neighbours" in changed and "capital" not in changed

    for image, cause in [("askmesh-toolkit", "container stopped"), ("no-such-image", "Build or pull")]:
        result = cli("check", "ranker", "--image", image)
        assert result.returncode == 1 and cause in result.stderr.splitlines()[-1]
    assert left() == []
