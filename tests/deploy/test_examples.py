"""The programs in examples/, run as their readers would run them."""

import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_ranker_keeps_the_contract(cli, example_ranker):
    result = cli("check", "ranker", example_ranker, "--demo")
    assert result.returncode == 0, result.stdout
    assert "ok       answers have text, and selected ones evidence" in result.stdout
    assert "ok       a reading's tree" in result.stdout and "absent   Run" in result.stdout
    assert "warning" not in result.stdout


def test_the_ranker_names_a_port_that_is_taken_in_one_line(example_ranker):
    port = example_ranker.rpartition(":")[2]
    command = [sys.executable, EXAMPLES / "ranker.py", "--port", port, "--http-port", "0"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and port in line and "--port" in line


def test_the_client_gets_the_rankers_answers_through_a_gateway(serve, demo, example_ranker, free_port):
    linker = serve("linker", "--home", demo)
    gateway = serve(
        "gateway", "--linker", linker.address, "--ranker", example_ranker, "--web", f"127.0.0.1:{free_port()}"
    )
    questions = ["What is the capital of France?", "", "x" * 2000, "Who invented the telephone?"]
    result = subprocess.run(
        [sys.executable, EXAMPLES / "client.py", gateway.address],
        input="\n".join(questions),
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout.startswith("Paris (") and "I don't know. " in result.stdout
    assert "Without the web: " in result.stdout and "the limit is 1,000" in result.stderr
