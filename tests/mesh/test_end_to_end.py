"""The real services on the built-in data, hosted in one process and under `askmesh serve`."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from grpc import StatusCode

from askmesh.client import Client
from askmesh.errors import BadInputError
from askmesh.status import CallError
from askmesh.v1.common_pb2 import Mention, Refusal
from askmesh.v1.query_pb2 import Node

DEMO_QUESTIONS = Path(__file__).parents[2] / "examples" / "demo-questions.jsonl"
QUERY_FILE = DEMO_QUESTIONS.with_name("query.json")
CITIES = {"select": {"source": {"members": {"of": "cities"}}}}
CAPITAL = "What is the capital of France?"


def selected(reply):
    return [answer.text for answer in reply.answers if answer.selected]


def processes(served):
    """Each service's latest process id."""
    return {event["service"]: event["pid"] for event in served.events("ready")}


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.fixture(scope="module")
def mesh(serve):
    return serve("--demo")


def test_the_demos_questions_are_all_answered_rightly(cli):
    result = cli("eval", DEMO_QUESTIONS, "--demo", "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["misses"] == []


def test_a_graph_answer_loads_nothing_for_text(cli):
    # Only an answer that is sure enough spares the text.
    result = cli("ask", "--demo", "What is the currency of Spain?", env={"PYTHONVERBOSE": "1"})
    assert result.stdout.startswith("Euro  ")
    assert "import 'askmesh_ranker'" in result.stderr and "import 'askmesh_web'" not in result.stderr


def test_snippets_need_no_data_and_may_be_missing(cli, tmp_path):
    rows = [{"snippets": []}, {"snippets": [{"text": "Brindle Works was founded by Ona Quill in 1988."}]}, {}]
    path = tmp_path / "questions.jsonl"
    path.write_text("\n".join(json.dumps({"question": "Who founded Brindle Works?"} | row) for row in rows))
    result = cli("ask", "--questions", path, "--json", "--home", tmp_path / "home")
    replies = [json.loads(line) for line in result.stdout.splitlines()]
    chosen = [[answer["text"] for answer in reply["answers"] if answer["selected"]] for reply in replies]
    assert (result.returncode, chosen) == (0, [[], ["Ona Quill"], []])
    assert not (tmp_path / "home").exists()


def test_four_processes_answer_from_the_graph_and_from_text(mesh, scrape):
    with Client(mesh.address, timeout=60) as client:
        capital = client.ask(CAPITAL)
        inventor = client.ask("Who invented the telephone?")
        unknown = client.ask("What is the capital of Atlantis?")
    assert selected(capital) == ["Paris"] and "Paris" in capital.answers[0].warrant
    assert capital.answers[0].evidence[0].facts[0].source.endswith("countries.csv")
    assert "Bell" in selected(inventor)[0]
    assert (selected(unknown), unknown.refusal.reason) == ([], Refusal.REASON_UNKNOWN_NAME)
    assert [each.text for each in unknown.mentions if each.kind == Mention.KIND_UNKNOWN_NAME] == ["Atlantis"]
    assert len(set(processes(mesh).values())) == 4
    for event in mesh.events("ready"):
        assert scrape(event["metrics"])("grpc_server_handled_total", grpc_code="OK") >= 1
    assert "France" not in mesh.log_file.read_text()


def test_a_readings_tree_runs_again_and_rows_come_in_pages(mesh, scrape):
    with Client(mesh.address, timeout=60) as client:
        reply = client.ask(CAPITAL)
        again = client.run(reply.readings[reply.answers[0].reading].query)
        whole, paged = client.run(CITIES), list(client.rows(CITIES, page_size=200))
    assert (selected(again), again.columns) == (["Paris"], reply.columns)
    assert again.reading.words == reply.readings[0].words and "SELECT" in again.reading.sql
    assert paged == list(whole.answers) and len(paged) == whole.total > 200
    for event in mesh.events("ready"):
        handled = scrape(event["metrics"])("grpc_server_handled_total", grpc_method="Run", grpc_code="OK")
        assert handled == (4 if event["service"] in ("gateway", "ranker") else 0)


def test_a_tree_gives_the_same_rows_over_http_and_at_the_command_line(mesh, cli):
    body = {"query": json.loads(QUERY_FILE.read_text())}
    page = httpx.post(f"http://127.0.0.1:{mesh.http_port}/v1/run", json=body, trust_env=False).json()
    assert [row["cells"][0] for row in page["answers"]] == ["Africa", "Asia", "Europe"]
    rows = [f'"{row["cells"][0]}",{row["cells"][1]},{row["beside"][0]["value"]}' for row in page["answers"]]
    piped = cli("run", "-", "--csv", "--page-size=2", "--server", mesh.address, input=QUERY_FILE.read_text())
    assert piped.stdout.splitlines()[1:] == rows
    hosted = cli("run", QUERY_FILE, "--demo", "--sql").stdout
    assert "\n3 rows\nRead as: " in hosted and "SELECT" in hosted and "countries.csv" in hosted


def column(*relations):
    """A relation that starts with "-" is followed backward."""
    return {
        "column": {"path": [{"relation": one.lstrip("-"), "backward": one[0] == "-"} for one in relations]}
    }


def nested(levels):
    tree = node = Node()
    for _ in range(levels):
        node = node.exists
    node.select.source.members.of = "cities"
    return tree


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT 1", "never text or SQL"),
        ({"text": "SELECT 1"}, "which is a value"),
        ({"select": {"source": {"members": {"of": "citys"}}}}, "'cities'"),
        ({"select": CITIES["select"] | {"columns": [column("elements.symbol")]}}, "symbol"),
        ({"select": CITIES["select"] | {"columns": [column(*["cities.name", "-cities.name"] * 40)]}}, "too"),
        ({"select": CITIES["select"] | {"columns": [{"text": "x" * 300_000}]}}, "limit is 200,000"),
        *((nested(levels), "deep") for levels in (40, 60, 150)),
    ],
)
def test_a_query_that_cannot_be_run_is_refused_with_its_cause(mesh, query, cause):
    with Client(mesh.address, timeout=60) as client, pytest.raises(BadInputError, match=cause):
        client.run(query)


def test_a_slow_query_stops_at_its_deadline_and_holds_up_no_question(mesh, scrape, eventually):
    # Elements of the same period as elements of the same period, and so on: billions of rows.
    total = {"number": 0}
    for hops in range(6):
        weight = column(*["elements.period", "-elements.period"] * hops, "elements.atomic_weight")
        total = {"arithmetic": {"operation": "plus", "left": total, "right": weight}}
    where = {"compare": {"comparator": "below", "left": total, "right": {"number": 0}}}
    slow = {"select": {"source": {"members": {"of": "elements"}}, "where": where}}
    (metrics,) = (event["metrics"] for event in mesh.events("ready") if event["service"] == "ranker")
    with Client(mesh.address, timeout=60) as client, ThreadPoolExecutor() as threads:
        running = threads.submit(client.run, slow, timeout=2)
        eventually(lambda: scrape(metrics)("askmesh_calls_in_progress") or running.done())
        assert selected(client.ask(CAPITAL, source="graph")) == ["Paris"]
        assert isinstance(running.exception(), CallError)
    assert running.exception().code == StatusCode.DEADLINE_EXCEEDED
    # A place is given back only when its thread has stopped working.
    eventually(lambda: not scrape(metrics)("askmesh_calls_in_progress"), 10)


def test_a_killed_ranker_is_restarted(mesh, eventually):
    killed = processes(mesh)["ranker"]
    os.kill(killed, signal.SIGKILL)
    with Client(mesh.address, timeout=60) as client:
        assert [failure.source for failure in client.ask(CAPITAL).unreachable] == ["ranker"]
        with pytest.raises(CallError, match=r"^The ranker at \S+ is unavailable"):
            client.run(CITIES)
        eventually(lambda: processes(mesh)["ranker"] != killed)
        eventually(lambda: selected(client.ask(CAPITAL, source="graph")) == ["Paris"])


def test_ctrl_c_leaves_nothing_behind(mesh):
    os.killpg(mesh.process.pid, signal.SIGINT)
    assert mesh.process.wait(60) == 0
    assert not any(map(is_running, processes(mesh).values()))
    assert "Traceback" not in mesh.log_file.read_text()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_children_end_with_their_supervisor(serve, inner, eventually, ending):
    served = serve(*inner.options)
    gateway = eventually(lambda: processes(served).get("gateway"))
    assert is_running(gateway)
    served.process.send_signal(ending)
    eventually(lambda: not is_running(gateway), 30)
