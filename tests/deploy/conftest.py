import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import yaml

from askmesh.channels import Connection
from askmesh_cli.demo_home import demo_home

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def run():
    """Runs a program in the checkout, and returns its output. It must succeed."""

    def succeed(*command, **options):
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=ROOT, **options)
        assert result.returncode == 0, result.stdout[-5000:] + result.stderr[-5000:]
        return result.stdout

    return succeed


@pytest.fixture(scope="session")
def daemon(eventually, tmp_path_factory):
    """`with daemon(command, is_ready)` keeps a program running for the block."""

    @contextmanager
    def running(command, is_ready, **options):
        log = tmp_path_factory.mktemp("daemon") / "log"
        with (
            log.open("w") as output,
            subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options) as process,
        ):
            try:
                eventually(lambda: time.sleep(0.2) or process.poll() is not None or is_ready(), 300)
                assert process.poll() is None, log.read_text()[-5000:]
                yield
            finally:
                process.terminate()

    return running


@pytest.fixture(scope="session")
def queries():
    """The dashboard's queries, and the alerts'."""
    panels = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())["panels"]
    groups = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"]
    return (
        [target["expr"] for panel in panels for target in panel.get("targets", [])],
        [rule["expr"] for group in groups for rule in group["rules"]],
    )


@pytest.fixture(scope="session")
def metrics_in():
    """The names in some queries that are neither functions nor keywords, labels or strings."""

    def names(queries):
        bare = re.sub(r'"[^"]*"|\[.*?\]|\b(?:by|on|ignoring) \(.*?\)', "", " ".join(queries))
        return set(re.findall(r"\b\w+_\w+\b(?!\()", re.sub(r"\{.*?\}", " ", bare))) - {"group_left"}

    return names


@pytest.fixture(scope="session")
def demo():
    return demo_home()


@pytest.fixture(scope="module")
def example_ranker(demo, free_port, daemon):
    """The address of examples/ranker.py, serving the demo data."""
    port = free_port()
    variables = {"ASKMESH_HOME": str(demo), "ASKMESH_PORT": str(port), "ASKMESH_HTTP_PORT": "0"}
    with (
        closing(Connection(f"127.0.0.1:{port}", None, 10)) as connection,
        daemon(
            [sys.executable, ROOT / "examples/ranker.py"], connection.is_ready, env=os.environ | variables
        ),
    ):
        yield f"127.0.0.1:{port}"
