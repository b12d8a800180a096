"""Throughput, overload and memory of `askmesh serve`, on Linux. Most of its time goes on --calls.

    python benchmarks/load.py HOME QUESTIONS [--calls 50000] [--seconds 10] [--workers 1]

HOME holds a graph and documents. The load generator shares the servers' cores, and its CPU time counts.
"""

import argparse
import asyncio
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice, takewhile
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import grpc
import httpx
import uvloop
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub
from traffic import Outcome, Send, Serving, at_rate, in_turn, serving, verdict

from askmesh.channels import AsyncConnection, open_channel
from askmesh.client import ask_request
from askmesh.endpoints import ASK_BATCH, GATEWAY, INFO
from askmesh.questions import read_questions
from askmesh.v1.gateway_pb2 import AskBatchRequest, AskRequest

_CALLERS = 16
_OVERLOAD = 5
# The queues fill during this time, which is not counted.
_RAMP_SECONDS = 3


class Bench:
    def __init__(self, mesh: Serving, questions: list[str], seconds: float) -> None:
        self._mesh = mesh
        self._questions = questions
        self._seconds = seconds
        self._gateway = AsyncConnection(mesh.ready["gateway"].address, None, 10)

    def asks(self, source: Any) -> Iterator[Send]:
        requests = [ask_request(question, source=source) for question in self._questions]
        return cycle(partial(self._gateway.call, GATEWAY, request) for request in requests)

    async def _for_a_while(self, source: str, callers: int) -> tuple[float, float]:
        """Full replies a second, and the CPU seconds that each one took."""

        def cpu_seconds() -> float:
            return time.process_time() + sum(process.cpu_seconds for process in self._mesh.started)

        sends, started, used = self.asks(source), time.time(), cpu_seconds()
        outcomes = await in_turn(takewhile(lambda _: time.time() < started + self._seconds, sends), callers)
        full = sum(outcome.kind == "full" for outcome in outcomes) or sys.exit(_kinds(outcomes))
        return full / (time.time() - started), (cpu_seconds() - used) / full

    async def throughput(self) -> float:
        cores = len(os.sched_getaffinity(0))
        alone, cost_alone = await self._for_a_while("graph", 1)
        peak, cost = await self._for_a_while("graph", _CALLERS)
        share = peak * cost / cores
        print(f"One caller: {alone:.0f} graph questions a second, at {1000 * cost_alone:.1f} ms of CPU each")
        print(
            f"{_CALLERS} callers: {peak:.0f} a second, at {1000 * cost:.1f} ms; "
            f"{share:.0%} of {cores} cores ÷ CPU seconds (target 75%: {verdict(share >= 0.75)}), "
            f"or {peak * cost_alone / cores:.0%} at one caller's cost"
        )
        return peak

    async def overload(self, source: str, peak: float | None = None) -> None:
        peak = peak or (await self._for_a_while(source, _CALLERS))[0]
        async with open_channel(self._mesh.ready["gateway"].address, None, grpc.aio) as channel:
            check = partial(HealthStub(channel).Check, HealthCheckRequest(), timeout=10)
            started, seconds = time.time() + _RAMP_SECONDS, _RAMP_SECONDS + self._seconds
            outcomes, checks = await asyncio.gather(
                at_rate(self.asks(source), _OVERLOAD * peak, seconds),
                at_rate(cycle([check]), 5, seconds),
            )
        in_time = sum(each.kind == "full" and 0 <= each.ended - started < self._seconds for each in outcomes)
        share = in_time / self._seconds / peak
        refusals = [1000 * each.seconds for each in outcomes if each.kind == "RESOURCE_EXHAUSTED"]
        print(
            f"{_OVERLOAD}× the {peak:.0f} a second of source {source}: {share:.0%} of that peak succeed "
            f"(target 80%: {verdict(share > 0.8)}); {_kinds(outcomes)}"
        )
        if len(refusals) > 1:
            print(
                f"  A refusal takes {median(refusals):.1f} ms, or {quantiles(refusals, n=100)[-1]:.0f} ms "
                f"at the 99th percentile; health took {max(each.seconds for each in checks):.2f} s at most"
            )

    def _mixed(self, http: httpx.AsyncClient) -> Iterator[Send]:
        """Good, invalid, late and batched calls. No question is seen twice, so every cache keeps filling."""
        chance, call = random.Random(6), self._gateway.call
        for question in cycle(self._questions):
            words = question.split()
            words.insert(chance.randrange(len(words)), "".join(chance.choices("aeioubdklmnrst", k=6)))
            asked = ask_request(" ".join(words), source="graph")
            sends: dict[Send, float] = {
                partial(call, GATEWAY, asked): 50,
                partial(call, GATEWAY, AskRequest(question=asked.question, source="SOURCE_BOTH")): 1,
                partial(http.post, "/v1/ask", json={"question": asked.question, "source": "graph"}): 5,
                partial(call, ASK_BATCH, AskBatchRequest(requests=[asked, AskRequest()])): 4,
                partial(call, GATEWAY, asked, 0.004): 10,
                partial(call, GATEWAY, AskRequest(question=question * 200)): 20,
                partial(call, INFO, INFO.request()): 10,
            }
            yield chance.choices(list(sends), list(sends.values()))[0]

    async def memory(self, calls: int) -> None:
        processes = self._mesh.ready
        async with httpx.AsyncClient(base_url=processes["gateway"].url, trust_env=False, timeout=60) as http:
            sends = self._mixed(http)
            await in_turn(islice(sends, calls // 10), _CALLERS)
            before = {name: process.megabytes("RssAnon") for name, process in processes.items()}
            outcomes = await in_turn(islice(sends, calls), _CALLERS)
        growth = {name: process.megabytes("RssAnon") - before[name] for name, process in processes.items()}
        print(f"{calls:,} mixed calls after {calls // 10:,} to warm up: {_kinds(outcomes)}")
        print(
            f"  Growth, mapped files aside: {_sizes(growth)} "
            f"(target 50 MB each: {verdict(max(growth.values()) < 50)}); "
            f"{self._mesh.events['internal error']} internal errors"
        )
        total = sum(process.megabytes() for process in self._mesh.started) / 1000
        sizes = _sizes({name: process.megabytes() for name, process in processes.items()})
        print(f"Resident memory: {sizes}; {total:.2f} GB together (target 2.5 GB: {verdict(total <= 2.5)})")


def _sizes(megabytes: dict[str, float]) -> str:
    return ", ".join(f"{name} {size:.0f} MB" for name, size in megabytes.items())


def _kinds(outcomes: list[Outcome]) -> str:
    return ", ".join(
        f"{count:,} {kind}" for kind, count in Counter(each.kind for each in outcomes).most_common()
    )


async def main(options: argparse.Namespace) -> None:
    questions = [line.question for line in read_questions(options.questions)]
    async with serving("--home", options.home, "--workers", options.workers) as mesh:
        bench = Bench(mesh, questions, options.seconds)
        await in_turn(islice(bench.asks("graph"), 200), _CALLERS)
        await in_turn(islice(bench.asks("text"), 8), 4)
        await bench.overload("graph", await bench.throughput())
        await bench.overload("auto")
        await bench.memory(options.calls)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--calls", type=int, default=50_000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--workers", type=int, default=1)
    uvloop.run(main(parser.parse_args()))
