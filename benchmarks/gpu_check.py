"""Compares the ranker on a GPU with the ranker on the CPU, and times both.

    python benchmarks/gpu_check.py HOME QUESTIONS

Without a GPU, or with ASKMESH_DEVICE=cpu, torch does the GPU's arithmetic on the CPU.
It exits with 1 if under 99% of the answers agree, or if the service fails a call or falls back to the CPU.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from traffic import in_turn, serving

from askmesh.backends.graph import Graph
from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import graph_folders
from askmesh.channels import AsyncConnection
from askmesh.endpoints import RANKER
from askmesh.home import Home
from askmesh.models.devices import wants_gpu
from askmesh.models.encoder import Encoder
from askmesh.models.labels import Labels
from askmesh.models.signatures import Arrays, Runner, Signature
from askmesh.models.weights import read_weights
from askmesh.questions import read_questions
from askmesh.settings import load_settings
from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse
from askmesh_linker.service import Linker
from askmesh_ranker.model.gpu import CudaRunner, TorchRunner, frozen
from askmesh_ranker.model.network import RankingNetwork
from askmesh_ranker.model.precedents import load_precedents
from askmesh_ranker.model.scorer import compiled, shipped_weights
from askmesh_ranker.model.torch_encoder import TorchEncoder
from askmesh_ranker.search import Searcher
from askmesh_ranker.service import rank_all
from askmesh_ranker.tables.confidence import shipped_confidence
from askmesh_ranker.tables.model import scorer as table_scorer
from askmesh_ranker.tables.model.gpu import PaddedRunner
from askmesh_ranker.tables.ranking import TableRanker

BATCH = 256
CALLERS = 32
LEAST_AGREEMENT = 0.99

Rank = Callable[[Sequence[RankRequest]], Iterable[RankResponse]]


class Timed:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.seconds = 0.0

    def run(self, signature: Signature, batch: Sequence[Arrays]) -> list[Arrays]:
        started = time.perf_counter()
        outputs = self._runner.run(signature, batch)
        self.seconds += time.perf_counter() - started
        return outputs


class Ranking:
    """One search, with a clock on its networks. Their time includes copying to and from a GPU."""

    def __init__(self, create: Callable[..., Rank], *runners: Runner) -> None:
        self._runners = list(map(Timed, runners))
        self._rank = create(*self._runners)

    def ask(self, label: str, requests: list[RankRequest], size: int) -> list[list[str]]:
        """Print the timings of batches of this size, and return each question's selected answers."""
        selections, in_networks, in_all = [], [], []
        for first in range(0, len(requests), size):
            started, before = time.perf_counter(), self._seconds()
            replies = list(self._rank(requests[first : first + size]))
            in_all.append(time.perf_counter() - started)
            in_networks.append(self._seconds() - before)
            selections += [sorted(one.text for one in reply.answers if one.selected) for reply in replies]
        networks, whole = (
            latency(seconds) if size == 1 else f"{len(requests) / sum(seconds):,.0f} a second"
            for seconds in (in_networks, in_all)
        )
        print(f"{label}: networks {networks}; the whole ranker {whole}", flush=True)
        return selections

    def _seconds(self) -> float:
        return sum(runner.seconds for runner in self._runners)


def latency(seconds: Sequence[float]) -> str:
    median, slowest = 1000 * np.percentile(seconds, [50, 99])
    return f"{median:.2f} ms (99th percentile {slowest:.1f})"


async def over_grpc(home: Path, requests: list[RankRequest], device: str) -> bool:
    """Whether the service answered every call on that device."""
    async with serving("ranker", "--home", home, "--device", device, awaited="ranker") as server:
        connection = AsyncConnection(server.ready["ranker"].address, None, 60)
        failed = 0
        for callers, label in ((CALLERS, "after start-up"), (CALLERS, "again"), (1, "again")):
            started = time.perf_counter()
            outcomes = await in_turn((partial(connection.call, RANKER, one) for one in requests), callers)
            rate = len(outcomes) / (time.perf_counter() - started)
            failed += sum(outcome.kind != "full" for outcome in outcomes)
            waits = latency([outcome.seconds for outcome in outcomes])
            print(f"Rank over gRPC on {device}, {callers} at a time, {label}: {rate:,.0f} a second, {waits}")
        await connection.close()
        print(f"Failed calls: {failed}. Falls back to the CPU: {server.events['gpu fallback']}.", flush=True)
        return not failed and not server.events["gpu fallback"]


def searches(
    graph: Graph, lessons: Path, runner: type[TorchRunner], device: str
) -> Iterator[tuple[str, Ranking, Ranking]]:
    """Each search that serves this data: its name, and its ranking in ONNX Runtime and in torch."""

    def of_tables(network: Runner) -> Rank:
        return partial(map, TableRanker(graph.backend, network, shipped_confidence()).rank)

    def of_graph(encoder: Runner, network: Runner) -> Rank:
        precedents = load_precedents(graph, lessons)
        return partial(rank_all, Searcher(graph, Labels.load(lessons), encoder, network, precedents))

    if graph.backend.catalog.has_tables:
        weights = read_weights(table_scorer.SHIPPED_WEIGHTS, lessons)
        in_torch = Ranking(of_tables, PaddedRunner(runner, weights, device))
        yield "Tables", Ranking(of_tables, table_scorer.compiled(weights)), in_torch
    if graph.backend.catalog.has_graph:
        weights = read_weights(shipped_weights(graph.profile), lessons)
        network = frozen(RankingNetwork(), weights, device)
        in_torch = Ranking(of_graph, runner(TorchEncoder(device)), runner(network))
        yield "Graph", Ranking(of_graph, Encoder(), compiled(weights)), in_torch


def check(home: Path, file: Path) -> bool:
    snapshot, lessons = graph_folders(Home(home).current())
    linker = Linker(Home(home))
    texts = [one.question for one in read_questions(file, labels=False)]
    requests = [
        RankRequest(question=text, mentions=linker.link(LinkRequest(question=text)).mentions)
        for text in texts
    ]

    device, runner = ("cuda", CudaRunner) if wants_gpu(load_settings().device) else ("cpu", TorchRunner)
    hardware = torch.cuda.get_device_name() if device == "cuda" else "the CPU, so no figure is a GPU's"
    print(f"{len(requests):,} questions. torch {torch.__version__} runs on {hardware}.")
    agreements = []
    for name, in_onnx, in_torch in searches(LocalGraph(snapshot), lessons, runner, device):
        expected = in_onnx.ask(f"{name}, ONNX Runtime, singly", requests, 1)
        for size, manner in ((1, "singly"), (BATCH, f"in batches of {BATCH}")):
            if device == "cuda":
                in_torch.ask(f"{name}, torch, {manner}, capturing graphs", requests, size)
            selections = in_torch.ask(f"{name}, torch, {manner}", requests, size)
            same = sum(ours == theirs for ours, theirs in zip(selections, expected, strict=True))
            agreements.append(same / len(requests))
            print(f"The same answers {manner}: {same:,} of {len(requests):,}, {agreements[-1]:.1%}")
    served = [asyncio.run(over_grpc(home, requests, each)) for each in sorted({"cpu", device})]
    return min(agreements) >= LEAST_AGREEMENT and all(served)


if __name__ == "__main__":
    sys.exit(0 if check(*map(Path, sys.argv[1:])) else 1)
