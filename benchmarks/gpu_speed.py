"""Compares the ranker on a GPU with the ranker on the CPU, and times it.

    python benchmarks/gpu_speed.py HOME QUESTIONS

Without a GPU it does the GPU's arithmetic on the CPU, and prints only how often the answers agree.
"""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from traffic import in_turn, serving

from askmesh.channels import AsyncConnection
from askmesh.devices import wants_gpu
from askmesh.endpoints import RANKER
from askmesh.graph.labels import Labels
from askmesh.graph.served import graph_folders
from askmesh.graph.snapshot import Graph
from askmesh.home import Home
from askmesh.questions import read_questions
from askmesh.stages import Arrays, Runner, Stage
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh_ranker.gpu import CudaRunner, TorchRunner
from askmesh_ranker.scorer import Scorer
from askmesh_ranker.search import Searcher
from askmesh_ranker.service import rank_all
from askmesh_ranker.torch_encoder import TorchEncoder
from askmesh_teach.graph.pupil import Pupil

BATCH = 256
CALLERS = 32


class Timed:
    def __init__(self, runner: Runner, times: list[float]) -> None:
        self._runner = runner
        self._times = times

    def run(self, stage: Stage, batch: Sequence[Arrays]) -> list[Arrays]:
        started = time.perf_counter()
        outputs = self._runner.run(stage, batch)
        self._times.append(time.perf_counter() - started)
        return outputs


def selected(searcher: Searcher, requests: list[RankRequest]) -> list[set[str]]:
    return [{one.text for one in reply.answers if one.selected} for reply in rank_all(searcher, requests)]


def network_seconds(searcher: Searcher, requests: list[RankRequest], size: int, times: list[float]) -> float:
    """The median time that a batch spends in the encoder and the network, copying included."""
    totals = []
    for first in range(0, max(len(requests) - size, 0) + 1, size):
        selected(searcher, requests[first : first + size])  # Captures its shapes.
        times.clear()
        selected(searcher, requests[first : first + size])
        totals.append(sum(times))
    return float(np.median(totals))


async def over_grpc(home: Path, requests: list[RankRequest], device: str) -> None:
    async with serving("ranker", "--home", home, "--device", device, awaited="ranker") as server:
        connection = AsyncConnection(server.ready["ranker"].address, None, 60)
        stages: Counter[str] = Counter()

        async def rank(request: RankRequest) -> None:
            reply = await connection.call(RANKER, request)
            stages.update({timing.stage: timing.milliseconds for timing in reply.timings})

        for _ in ("to capture the shapes", "to time"):
            stages.clear()
            started = time.perf_counter()
            outcomes = await in_turn((partial(rank, request) for request in requests), CALLERS)
        rate = sum(outcome.kind == "full" for outcome in outcomes) / (time.perf_counter() - started)
        means = ", ".join(f"{stage} {total / len(requests):.1f} ms" for stage, total in stages.most_common())
        print(f"Rank over gRPC: {rate:.0f} questions a second. A call's stages: {means}")
        await connection.close()


def main(home: Path, file: Path) -> None:
    snapshot, lessons = graph_folders(Home(home).current())
    pupil = Pupil.load(Graph(snapshot), Labels.load(lessons), lessons)
    searcher, texts = pupil.searcher, [one.question for one in read_questions(file)]
    requests = [RankRequest(question=text, mentions=pupil.finder.link(text)) for text in texts]
    on_cpu = selected(searcher, requests)

    device, runner = ("cuda", CudaRunner) if wants_gpu("auto") else ("cpu", TorchRunner)
    torch.backends.mkldnn.enabled = False  # On most processors it has no LSTM in half precision.
    times: list[float] = []
    searcher.encoder = Timed(runner(TorchEncoder(device)), times)
    searcher.scorer = Scorer(Timed(runner(pupil.ranker.eval(), half=True), times), searcher.labels)
    same = sum(selected(searcher, [one]) == [cpu] for one, cpu in zip(requests, on_cpu, strict=True))
    print(f"The same answers on {device}: {same} of {len(requests)}, {same / len(requests):.1%}")
    if device == "cuda":
        print(f"One question: {1000 * network_seconds(searcher, requests, 1, times):.2f} ms")
        size = min(BATCH, len(requests))
        print(f"In batches of {size}: {size / network_seconds(searcher, requests, size, times):.0f} a second")
        asyncio.run(over_grpc(home, requests, device))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
