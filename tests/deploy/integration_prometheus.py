"""A real Prometheus scrapes a real mesh, and runs every query of the dashboard and the alerts."""

import json
import shutil
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
import yaml

from askmesh.client import Client
from askmesh.errors import BadInputError

FOLDER = Path(__file__).parents[2] / "deploy/prometheus"
TOKEN = "a-token-for-this-test"
# Between them they take every route, miss a name, repeat a search and make one fail.
QUESTIONS = ["What is the capital of France?", "What is the capital of Atlantis?", "Who broke it?"]


class Search(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(500 if "broke" in self.path else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"results": []}).encode())


@pytest.fixture(scope="module")
def mesh(serve):
    with HTTPServer(("127.0.0.1", 0), Search) as search:
        threading.Thread(target=search.serve_forever).start()
        try:
            url = f"http://127.0.0.1:{search.server_port}"
            yield serve("--demo", env={"ASKMESH_TOKEN": TOKEN, "ASKMESH_SEARXNG_URL": url})
        finally:
            search.shutdown()


@pytest.fixture(scope="module")
def prometheus(mesh, daemon, free_port, tmp_path_factory):
    """Our configuration, but with the addresses that DNS would give."""
    folder = shutil.copytree(FOLDER, tmp_path_factory.mktemp("prometheus"), dirs_exist_ok=True)
    config = yaml.safe_load((folder / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "2s", "evaluation_interval": "2s"}
    [job] = config["scrape_configs"]
    (folder / "token").write_text(TOKEN)
    job["authorization"]["credentials_file"] = "token"
    places = {event["service"]: urlsplit(event["metrics"]).netloc for event in mesh.events("ready")}
    job["static_configs"] = [
        {"targets": [places[name]], "labels": {"__meta_dns_name": name}}
        for lookup in job.pop("dns_sd_configs")
        for name in lookup["names"]
    ]
    (folder / "prometheus.yml").write_text(yaml.dump(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        *("prometheus", f"--config.file={folder}/prometheus.yml"),
        *(f"--storage.tsdb.path={folder}/data", f"--web.listen-address={address}"),
    ]

    def api(path, **parameters):
        reply = httpx.get(f"http://{address}/api/v1/{path}", params=parameters, timeout=60, trust_env=False)
        return reply.raise_for_status().json()["data"]

    def has_scraped():
        with suppress(httpx.HTTPError):
            return len(api("query", query="askmesh_ready == 1")["result"]) == 4

    with daemon(command, has_scraped):
        yield api


def test_promtool_accepts_the_configuration_and_the_alerts_pass_their_tests(run):
    run("promtool", "check", "config", "--syntax-only", FOLDER / "prometheus.yml")
    assert "SUCCESS" in run("promtool", "test", "rules", FOLDER / "alerts_test.yml")


def test_every_query_finds_its_metrics(mesh, prometheus, queries, metrics_in):
    dashboard, alerts = queries
    # Without a GPU, these metrics are declared and have no value.
    gpu = {"askmesh_gpu_memory_bytes", "askmesh_gpu_batches_total"}
    empty = [query.replace("$__rate_interval", "5m") for query in dashboard if "askmesh_gpu" not in query]
    with Client(mesh.address, TOKEN, timeout=60) as client:
        for _ in range(10):
            for question in QUESTIONS:
                client.ask(question)
            with pytest.raises(BadInputError):
                client.ask("Who?", source="graph", reader="shapaqa")
            time.sleep(3)
            if not (empty := [query for query in empty if not prometheus("query", query=query)["result"]]):
                break
    assert empty == []
    stored = set(prometheus("label/__name__/values"))
    assert metrics_in(dashboard + alerts) - stored <= gpu <= set(prometheus("metadata"))


def test_the_alerts_run_and_see_every_service(prometheus, queries, eventually):
    def rules():
        return {rule["name"]: rule for group in prometheus("rules")["groups"] for rule in group["rules"]}

    eventually(lambda: {rule["health"] for rule in rules().values()} == {"ok"})
    eventually(lambda: rules()["AskmeshServiceDown"]["state"] == "inactive")
    assert len(rules()) == len(queries[1])
