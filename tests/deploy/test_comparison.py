"""`askmesh eval --versus`."""

import json
from pathlib import Path

import numpy as np
import pytest
import typer
from grpc import StatusCode

from askmesh.errors import BadInputError
from askmesh_cli.configurations import configured, with_changes
from askmesh_cli.main import app
from askmesh_teach.evaluation.comparison import paired


def test_the_interval_covers_the_true_gain_about_95_times_in_100():
    generator = np.random.default_rng(0)
    covered = 0
    for _ in range(100):
        first = generator.random(80) < 0.5
        # A fifth of the misses are put right, and a tenth of the hits are lost.
        second = np.where(first, generator.random(80) > 0.1, generator.random(80) < 0.2)
        figures = paired(first * 1.0, second * 1.0)
        covered += figures["low"] <= 0.05 <= figures["high"]
    assert 88 <= covered < 100


def test_few_or_equal_pairs_prove_nothing():
    assert {"gain": 1, "low": -1, "high": 1, "p": 1}.items() <= paired([0], [1]).items()
    assert paired([0, 0, 0], [1, 1, 1])["p"] == 0.25
    assert {"gain": 0, "better": 0, "worse": 0, "p": 1}.items() <= paired([0, 1], [0, 1]).items()


@pytest.fixture
def questions(tmp_path):
    rows = [{"id": f"q{n}", "question": "Who?", "answers": ["Bram Quill"]} for n in range(7)]
    rows += [{"id": "ona", "question": "Who?", "answers": ["Ona Quill"]}, {"question": "Why?", "answers": []}]
    path = tmp_path / "questions.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_two_configurations_are_compared_question_by_question(cli, inner, questions):
    command = ["eval", questions, "--source=graph", *inner.options, "--versus", "--source text"]
    report = json.loads(cli(*command, "--json").stdout)
    assert (report["f1"], report["versus"]["f1"]) == (0.125, 0.875)
    f1, refused = (report["comparison"]["figures"][name] for name in ("f1", "refused"))
    assert (f1["n"], f1["gain"], f1["better"], f1["worse"], f1["p"]) == (8, 0.75, 7, 1, 0.07)
    assert -1 < f1["low"] < f1["gain"] < f1["high"] == 1 and (refused["n"], refused["gain"]) == (1, 0)
    assert [change["gain"] for change in report["comparison"]["changes"]] == [1] * 7 + [-1]
    output = cli(*command).stdout
    assert "ona: Who?\n+ first   Ona Quill\n  second  Bram Quill\n8 of 9 replies" in output


def test_a_failing_second_configuration_fails_the_command(cli, inner, questions):
    inner.web.reply = StatusCode.INTERNAL
    result = cli("eval", questions, "--source=graph", *inner.options, "--versus=--source=text")
    assert result.returncode == 1 and "A source failed on 9" in result.stderr


def second(first, changes):
    context = typer.main.get_command(app).commands["eval"].make_context("eval", ["FILE", *first.split()])
    return configured(with_changes(context, changes))


def test_the_second_configuration_keeps_what_it_does_not_change(tmp_path):
    how = second("--demo --given-topics --ranker a:1 --image web=w", f"--image ranker=r --home '{tmp_path}'")
    assert (how.given_topics, how.images) == (True, {"web": "w", "ranker": "r"})
    assert (how.settings.ranker, how.settings.home) == (None, tmp_path)
    how = second("--image ranker=r --web b:1", "--ranker a:1")
    assert (how.images, how.settings.ranker, how.settings.web) == ({}, "a:1", "b:1")
    how = second("--demo --image ranker=r --web b:1", "--server c:1")
    assert (how.images, how.settings.web, how.server) == ({}, None, "c:1")
    assert second("", "--home ~/other").settings.home == Path.home() / "other"
    assert second("--server c:1", "--reader shapaqa").server == "c:1"
    assert second("--server c:1", "--ranker a:1").server is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ("", "one or more of"),
        ("--json", "one or more of"),
        ("--home 'a", "quotes"),
        ("--image mine", "web=IMAGE"),
        ("--image web=a --web b:1", "--image and --web"),
        ("--image web=a --server b:1", "--image and --server"),
        ("--ranker nowhere", "HOST:PORT"),
    ],
)
def test_changes_that_cannot_be_used_are_refused(changes, cause):
    with pytest.raises(BadInputError, match=cause):
        second("", changes)
