"""What can be known of deploy/ without Docker, Prometheus or Kubernetes."""

import json
import os
import re
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from prometheus_client import REGISTRY

import askmesh_gateway.metrics  # noqa: F401 (registers its metrics)
from askmesh.channels import Connection
from askmesh.client import ask_request
from askmesh.endpoints import GATEWAY
from askmesh.serving import metrics  # noqa: F401

ROOT = Path(__file__).parents[2]
GATEWAY_PACKAGES = ROOT / "deploy/gateway-requirements.txt"
SERVICE_PACKAGES = ROOT / "deploy/service-requirements.txt"
ASKMESH = [sys.executable, Path(__file__).with_name("only_packages.py")]


def only(*files):
    return os.environ | {"REQUIREMENT_FILES": os.pathsep.join(map(str, files))}


@pytest.mark.parametrize("path", [GATEWAY_PACKAGES, SERVICE_PACKAGES])
def test_the_images_ask_for_the_projects_own_versions(path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [line for line in path.read_text().splitlines() if line[0] != "#" and line not in declared] == []


def test_the_gateway_runs_on_its_images_packages(daemon, inner, free_port):
    port = free_port()
    command = [*ASKMESH, "serve", "gateway", f"--port={port}", "--http-port=0", *inner.options]
    with (
        closing(Connection(f"127.0.0.1:{port}", None, 60)) as connection,
        daemon(command, connection.is_ready, env=only(GATEWAY_PACKAGES)),
    ):
        reply = connection.call(GATEWAY, ask_request("Who founded Brindle Works?", source="both"))
    assert reply.answers[0].text == "Ona Quill" and reply.answers[0].warrant


def test_the_inner_services_run_on_their_images_packages(run, demo):
    command = [*ASKMESH, "ask", f"--home={demo}", "--json", "--questions=examples/demo-questions.jsonl"]
    output = run(*command, env=only(GATEWAY_PACKAGES, SERVICE_PACKAGES))
    replies = {reply["id"]: reply for reply in map(json.loads, output.splitlines())}
    assert [failure for reply in replies.values() for failure in reply["unreachable"]] == []
    assert replies["capital"]["answers"][0]["text"] == "Paris" and replies["document"]["answers"]


def test_a_pull_fetches_every_model_that_the_source_names(run):
    environment = only(GATEWAY_PACKAGES, SERVICE_PACKAGES)
    output = run(*ASKMESH, "models", "pull", env=environment)
    source = "".join(
        path.read_text() for top in ("askmesh", "services", "toolkit") for path in (ROOT / top).rglob("*.py")
    )
    models = re.findall(r'= HubModel\(\s*"(.+?)"', source)
    assert models and [model for model in models if model not in output] == []


def test_a_pull_that_cannot_download_says_what_to_do(cli, tmp_path):
    result = cli("models", "pull", env={"ASKMESH_MODELS": str(tmp_path), "HF_HUB_OFFLINE": "1"})
    assert (
        result.returncode == 1 and result.stderr.count("\n") == 1 and "Check the connection" in result.stderr
    )


def test_compose_publishes_only_loopback_ports_that_ask_for_the_token():
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
    assert {name for name, service in services.items() if "ports" in service} == {"gateway", "grafana"}
    for service in services.values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        if "build" in service:
            assert service["environment"]["ASKMESH_TOKEN"].startswith("${ASKMESH_TOKEN:?")


def test_whatever_reads_the_private_data_runs_as_the_user_who_writes_it():
    def load(name):
        return yaml.safe_load((ROOT / "deploy" / name).read_text())

    services = load("compose.yaml")["services"].values()
    assert {service["user"] for service in services if "build" in service} == {"10001:10001"}
    job = load("kubernetes/base/publish.yaml")["spec"]["jobTemplate"]
    for owner in (job, load("kubernetes/base/every-deployment.yaml")):
        assert owner["spec"]["template"]["spec"]["securityContext"]["runAsUser"] == 10001
    assert "install -d -o 10001 -g 10001 /data /feedback" in (ROOT / "deploy/Dockerfile").read_text()


def test_queries_name_only_metrics_that_are_declared(queries, metrics_in):
    endings = {"counter": ["_total"], "histogram": ["_bucket", "_sum", "_count"], "info": ["_info"]}
    declared = {each.name + ending for each in REGISTRY.collect() for ending in endings.get(each.type, [""])}
    named = metrics_in(queries[0] + queries[1])
    # The process's own metrics exist on Linux alone.
    assert {name for name in named - declared if not name.startswith("process_")} == set()
    assert {"askmesh_ready", "grpc_server_handling_seconds_bucket"} <= named
