"""What can be tested of the GPU's code without one. `make gpu-check` does the rest."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY

from askmesh.backends.served import graph_folders
from askmesh.home import Home
from askmesh.models import devices, fallback
from askmesh.models.signatures import Signature, padded
from askmesh.models.weights import read_weights
from askmesh.profiles import COMPACT
from askmesh_cli.main import app
from askmesh_ranker.model.gpu import FallingBack, TorchRunner
from askmesh_ranker.model.network import RankingNetwork
from askmesh_ranker.model.packing import Batch, unpacked
from askmesh_ranker.model.scorer import shipped_weights
from askmesh_teach.training.graph import fine_tuning

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
FACTS = "Brindle Works|founder|Ona Quill\nTansy Works|founder|Bram Oake\n"
AXES = {"whole": "", "mask": "a", "pairs": "ab", "square": "aa", "rows": "b"}
ECHO = Signature("echo", AXES, AXES)
LENGTHS = st.lists(st.tuples(st.integers(1, 20), st.integers(0, 20)), min_size=1, max_size=80)


def random_items(lengths):
    random = np.random.default_rng(0)
    return [
        (
            random.random(5, np.float32),
            random.random(a) < 0.5,
            random.random((b, a, 3), np.float32).swapaxes(0, 1),
            random.integers(1, 9, (a, a)),
            random.integers(1, 9, (b, 7)),
        )
        for a, b in lengths
    ]


@given(LENGTHS)
def test_a_packed_batch_unpacks_to_the_padded_one(lengths):
    items = random_items(lengths)
    batch = Batch(ECHO, items)
    tensors = unpacked(batch.packed(pinned=False), batch.layout)
    for tensor, column in zip(tensors, zip(*items, strict=True), strict=True):
        np.testing.assert_array_equal(tensor.numpy(), padded(column, tensor.shape), strict=True)


def test_each_item_of_a_large_batch_gets_its_own_outputs():
    items = random_items(np.random.default_rng(0).integers(1, 40, (300, 2)))
    outputs = TorchRunner(SimpleNamespace(echo=lambda *inputs: inputs)).run(ECHO, items)
    np.testing.assert_equal(outputs, items)


@pytest.mark.parametrize("failure", [torch.OutOfMemoryError, RuntimeError])
def test_the_cpu_stands_in_until_the_gpu_works_again(monkeypatch, capsys, failure):
    clock, tries = SimpleNamespace(now=0), []
    monkeypatch.setattr(fallback, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def run_on_gpu(*_):
        tries.append(clock.now)
        if clock.now < 5:
            raise failure("no room")
        return "gpu"

    name = failure.__name__
    runner = FallingBack(name, lambda: SimpleNamespace(run=run_on_gpu), SimpleNamespace(run=lambda *_: "cpu"))
    places = []
    for clock.now in range(9):
        places.append(runner.run(ECHO, []))
    assert places == ["cpu"] * 7 + ["gpu"] * 2
    assert tries == [0, 1, 3, 7, 8]
    assert capsys.readouterr().err.count("no room") == 3
    for device in ("cpu", "gpu"):
        counted = REGISTRY.get_sample_value("askmesh_gpu_batches_total", {"model": name, "device": device})
        assert counted == places.count(device)


@pytest.mark.parametrize(
    ("setting", "option", "tries"), [("auto", [], 1), ("cpu", [], 0), ("auto", ["--device=cpu"], 0)]
)
def test_import_teaches_on_the_device_asked_for_or_else_on_the_cpu(
    tmp_path, monkeypatch, capsys, setting, option, tries
):
    def broken(_):
        raise RuntimeError("no kernel image")

    monkeypatch.setenv("ASKMESH_DEVICE", setting)
    monkeypatch.setattr(devices, "_has_gpu", lambda: True)
    monkeypatch.setattr(RankingNetwork, "cuda", broken)
    monkeypatch.setattr(fine_tuning, "_MOST_QUESTIONS", 8)
    (tmp_path / "facts.txt").write_text(FACTS)
    app(
        ["import", str(tmp_path / "facts.txt"), f"--home={tmp_path / 'home'}", *option], standalone_mode=False
    )
    assert capsys.readouterr().err.count("goes on with the CPU. no kernel image") == tries
    lessons = graph_folders(Home(tmp_path / "home").current())[1]
    learnt, shipped = (read_weights(shipped_weights(COMPACT), folder) for folder in (lessons, None))
    assert not np.array_equal(learnt["word.weight"], shipped["word.weight"])


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the settings of GNU's OpenMP.")
def test_training_threads_sleep_while_they_wait(monkeypatch):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    monkeypatch.setenv("OMP_DISPLAY_ENV", "VERBOSE")
    # A command loads torch only when it comes to train, so this one is followed by the import.
    script = "from askmesh_cli.main import main\ntry: main()\nfinally: import torch"
    result = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True)
    assert "GOMP_SPINCOUNT = '0'" in result.stderr


def test_the_gpu_check_runs_on_a_cpu(imported, tmp_path, monkeypatch, capsys):
    questions = tmp_path / "questions.jsonl"
    texts = ["who founded Tansy Works", "what did Ona Quill found"]
    questions.write_text("\n".join(json.dumps({"question": text}) for text in texts))
    monkeypatch.setenv("ASKMESH_DEVICE", "cpu")
    monkeypatch.syspath_prepend(BENCHMARKS)
    check = runpy.run_path(str(BENCHMARKS / "gpu_check.py"))["check"]
    files = {"facts.tsv": FACTS.replace("|", "\t"), "mills.csv": "name,founder\nTansy Mill,Ida Fenn\n"}
    assert check(imported(files).home.path, questions)
    output = capsys.readouterr().out
    assert "no figure is a GPU's" in output and output.count("2 of 2") == 4
    assert "Tables, torch, singly" in output and "Graph, torch, singly" in output
