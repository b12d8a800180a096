"""The GPU's code, run on the CPU."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from askmesh_web import gpu
from askmesh_web.inquiry import RELEVANCE
from askmesh_web.network import shared_network
from askmesh_web.reader import READER

QUESTION = "Who built the mill?"
TEXTS = ["Ona Quill built the mill in 1932.", "Tea is served at four.", "The mill was built by Bram Holt."]


@pytest.fixture
def on_torch(monkeypatch):
    monkeypatch.setattr(gpu, "_ROWS", 3)
    monkeypatch.setattr(gpu, "_LENGTH_STEP", 32)

    def move(model):
        network = shared_network(model)
        monkeypatch.setattr(network, "gpu", gpu.GpuNetwork(model, "cpu", torch.float32))
        return network

    return move


def scores(network, texts=TEXTS):
    return [each for _, each in network.run(QUESTION, texts)]


@pytest.mark.parametrize("model", [READER, RELEVANCE])
def test_torch_scores_as_int8_does(on_torch, model):
    rounded = scores(shared_network(model))
    exact = scores(on_torch(model))
    assert [each.shape for each in exact] == [each.shape for each in rounded]
    assert 0 < np.abs(np.concatenate(exact) - np.concatenate(rounded)).mean() < 0.5
    assert np.array_equal(exact[0].argmax(0), rounded[0].argmax(0))


def test_calls_that_wait_share_a_batch_and_score_as_they_would_alone(on_torch, monkeypatch, eventually):
    network = on_torch(RELEVANCE)
    alone = [scores(network, [text]) for text in TEXTS]
    sizes, read, go = [], gpu._Transformer.scores, threading.Event()

    def held(transformer, encodings, length):
        sizes.append(len(encodings))
        go.wait(30)
        return read(transformer, encodings, length)

    monkeypatch.setattr(gpu._Transformer, "scores", held)
    with ThreadPoolExecutor(3) as threads:
        calls = [threads.submit(scores, network, TEXTS[:1])]
        eventually(lambda: sizes)
        calls += [threads.submit(scores, network, [text]) for text in TEXTS[1:]]
        eventually(lambda: len(network.gpu._waiting) == 2)
        go.set()
    assert sizes == [1, 2]
    assert np.allclose([call.result() for call in calls], alone, rtol=0, atol=1e-5)


@pytest.mark.parametrize("failure", [torch.OutOfMemoryError, RuntimeError])
@pytest.mark.parametrize("step", ["__init__", "scores"])
def test_the_cpu_reads_when_the_gpu_fails(on_torch, monkeypatch, capsys, step, failure):
    def fail(*_):
        raise failure

    expected = scores(shared_network(RELEVANCE))
    monkeypatch.setattr(gpu._Transformer, step, fail)
    assert np.array_equal(scores(on_torch(RELEVANCE)), expected)
    assert "on the CPU" in capsys.readouterr().err
