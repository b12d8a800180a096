"""`ask` and `eval`, run as users run them, against replacement services."""

import gzip
import json
import subprocess
import sys
import time

import pytest
from grpc import StatusCode

from askmesh.v1.common_pb2 import Answer, Refusal
from askmesh.v1.memory_ranker_pb2 import RankResponse


def question_file(folder, *rows):
    path = folder / "questions.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_reply_for_people_shows_evidence_and_no_control_codes(cli, inner):
    inner.graph_says(("[bold]Ona\x1b[2J Quill", 0.999, True))
    output = cli("ask", "Who founded it?", *inner.options).stdout
    assert output.startswith("[bold]Ona [2J Quill  99%\n")
    assert "firms.tsv" in output and "\x1b" not in output


def test_a_graph_answer_shows_its_reading_and_what_that_left_out(cli, inner):
    inner.ranker.reply.readings[0].unused.append("2011")
    output = cli("ask", "Who founded it in 2011?", *inner.options).stdout
    assert "\nRead as: founder of Brindle Works (not used: 2011)\n" in output
    assert "Read as" not in cli("ask", "Who founded it?", "--source=text", *inner.options).stdout


def test_sources_lists_the_documents_and_names_the_data_folder(cli, tmp_path):
    (tmp_path / "history.md").write_text("Ona Quill founded it.")
    home = ("--home", tmp_path / "home")
    cli("index", tmp_path / "history.md", *home)
    result = cli("sources", *home)
    assert f" 1 passages  {tmp_path / 'history.md'}\n" in result.stdout
    assert str(tmp_path / "home") in result.stderr


def test_json_always_has_selected_confidence_and_lists(cli, inner):
    inner.graph_says(("Ona Quill", 0.0, False))
    reply = json.loads(cli("ask", "Who?", "--json", "--source=graph", *inner.options).stdout)
    assert {"selected": False, "confidence": 0.0, "reading": 0}.items() <= reply["answers"][0].items()
    assert reply["unreachable"] == [] and reply["refusal"]["message"] and reply["id"]


def test_a_file_gets_one_reply_a_line_in_order(cli, inner, tmp_path):
    def echo(request):
        time.sleep(0.02 * (int(request.question) % 2))
        return RankResponse(answers=[Answer(text=request.question, confidence=1, selected=True)])

    inner.ranker.reply = echo
    rows = [{"id": f"q{n}", "question": str(n), "topics": ["t"], "answers": 5} for n in range(20)]
    path = tmp_path / "questions.jsonl.gz"
    path.write_bytes(gzip.compress("\r\n\r\n".join(map(json.dumps, rows)).encode("utf-8-sig")))
    for option, topics in (([], []), (["--given-topics"], ["t"])):
        output = cli("ask", "--questions", path, "--json", *option, *inner.options).stdout
        replies = [json.loads(line) for line in output.splitlines()]
        assert [(reply["id"], reply["answers"][0]["text"]) for reply in replies] == [
            (f"q{n}", str(n)) for n in range(20)
        ]
        assert list(inner.linker.calls[-1][0].topics) == topics


def test_a_form_reaches_web_qa(cli, inner):
    cli("ask", "--form", "subject=?", "--form", "verb=founded", "--form", "other=in a=b", *inner.options)
    form = inner.web.calls[0][0].form
    assert (form.asked, form.verb, list(form.other)) == (form.SLOT_SUBJECT, "founded", ["in a=b"])


def test_an_outage_is_a_reply_and_a_failure(cli, inner):
    inner.ranker.reply = StatusCode.INTERNAL
    result = cli("ask", "Who?", "--json", "--source=graph", *inner.options)
    assert result.returncode == 1 and "ranker" in result.stderr
    assert json.loads(result.stdout)["unreachable"][0]["source"] == "ranker"


def test_eval_scores_and_lists_the_misses(cli, inner, tmp_path):
    path = question_file(
        tmp_path,
        {"id": "right", "question": "Who?", "answers": [["O. Quill", "ona quill"]], "kind": "one"},
        {"id": "wrong", "question": "Who else?", "answers": ["Bram Quill"], "kind": "one"},
        {"id": "none", "question": "Why?", "answers": []},
    )
    report = json.loads(cli("eval", path, "--json", *inner.options).stdout)
    assert (report["n"], report["f1"], report["refused"], report["kinds"]["one"]["n"]) == (3, 0.5, 0.0, 2)
    assert [miss["id"] for miss in report["misses"]] == ["wrong", "none"]
    assert (
        "wrong: Who else?\n  expected  Bram Quill\n  got       Ona Quill"
        in cli("eval", path, *inner.options).stdout
    )


def test_eval_gives_trec_figures_beside_the_baselines(cli, inner, tmp_path):
    inner.text_says(("x" * 60 + " Quill", 0.0, False), refusal=Refusal())
    path = question_file(tmp_path, {"question": "Who?", "pattern": "quill"})
    trec = json.loads(cli("eval", path, "--json", "--source=text", *inner.options).stdout)["trec"]
    assert trec == {
        "askmesh": {"mrr_50_bytes": 0.0, "mrr_250_bytes": 0.5},
        "first five snippets": {"mrr_50_bytes": 0.0, "mrr_250_bytes": 1.0},
        "first five sentences": {"mrr_50_bytes": 0.0, "mrr_250_bytes": 1.0},
    }
    assert [call[0].reader for call in inner.web.calls] == [0, 3, 4]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask"], "one question or a file"),
        (["ask", "  "], "empty"),
        (["ask", "Who", "founded", "it"], "in quotes"),
        (["sentences", "score", "."], "is a directory"),
        (["ask", "x" * 5000], "5,000 characters"),
        (["ask", "caf\udce9"], "Unicode"),
        (["ask", "Who?"], "askmesh import"),
        (["ask", "Who?", "--source", "moon"], "--source"),
        (["ask", "Who?", "--device", "tpu"], "--device"),
        (["ask", "Who?", "--server", "no port"], "HOST:PORT"),
        (["ask", "--form", "colour=red"], "ROLE=PHRASE"),
        (["ask", "--questions", "missing.jsonl"], "missing.jsonl"),
        (["serve", "--port", "70000"], "--port"),
        (["frobnicate"], "--help"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, tmp_path, arguments, cause):
    result = cli(*arguments, env={"ASKMESH_HOME": str(tmp_path / "home")}, cwd=tmp_path)
    assert result.returncode != 0 and result.stdout == ""
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import askmesh_cli.main", {"torch", "spacy", "onnxruntime", "numpy", "grpc", "duckdb"}),
        ("import askmesh.client, askmesh_cli.service_process", {"torch", "spacy", "onnxruntime", "numpy"}),
        ("import askmesh_cli.asking, askmesh_cli.display", {"askmesh_gateway", "prometheus_client", "numpy"}),
    ],
)
def test_light_parts_import_no_model_library(code, unwanted):
    modules = subprocess.check_output([sys.executable, "-c", f"{code}, sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(modules.split())
