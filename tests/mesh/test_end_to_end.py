"""The real services on the built-in data, hosted in one process and under `askmesh serve`."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from askmesh.client import Client
from askmesh.v1.common_pb2 import Refusal

DEMO_QUESTIONS = Path(__file__).parents[2] / "examples" / "demo-questions.jsonl"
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
    result = cli("ask", "--demo", CAPITAL, env={"PYTHONVERBOSE": "1"})
    assert result.stdout.startswith("Paris  ")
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
    assert len(set(processes(mesh).values())) == 4
    for event in mesh.events("ready"):
        assert scrape(event["metrics"])("grpc_server_handled_total", grpc_code="OK") >= 1
    assert "France" not in mesh.log_file.read_text()


def test_a_killed_ranker_is_restarted(mesh, eventually):
    killed = processes(mesh)["ranker"]
    os.kill(killed, signal.SIGKILL)
    with Client(mesh.address, timeout=60) as client:
        assert [failure.source for failure in client.ask(CAPITAL).unreachable] == ["ranker"]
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
