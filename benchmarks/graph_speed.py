"""Times graph questions against the floor, one pass of the question encoder.

    OPENBLAS_NUM_THREADS=1 python benchmarks/graph_speed.py HOME QUESTIONS

Each question is asked once, so no cache has seen it. Link and Rank are called in this process, each
with its own encoder pass; Ask goes over gRPC to the four processes of `askmesh serve`.
"""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from askmesh.client import Client
from askmesh.encoder import shared_encoder
from askmesh.home import Home
from askmesh.questions import read_questions
from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh.words import split_words
from askmesh_linker.service import Linker
from askmesh_ranker.service import Ranker


def timed(name: str, call: Callable[[str], object], questions: list[str], floor: float = 0) -> float:
    times = []
    for question in questions:
        started = time.perf_counter()
        call(question)
        times.append(1000 * (time.perf_counter() - started))
    median, slow = np.percentile(times, [50, 99])
    ratios = f"  {median / floor:4.1f}× and {slow / floor:.0f}× the floor" if floor else ""
    print(f"{name:6} median {median:5.1f} ms  99th percentile {slow:6.1f} ms{ratios}")
    return float(median)


@contextmanager
def served(home: Path) -> Iterator[str]:
    command = [
        sys.executable,
        "-m",
        "askmesh_cli",
        "serve",
        "--home",
        str(home),
        "--port",
        "0",
        "--http-port",
        "0",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield next(
                found[0] for line in server.stdout or () if (found := re.search(r"127\.0\.0\.1:\d+", line))
            )
        finally:
            server.terminate()


def main(home: Path, file: Path) -> None:
    questions = [one.question for one in read_questions(file)]
    linker, ranker, encoder = Linker(Home(home)), Ranker(Home(home), "cpu"), shared_encoder()
    linker.warm()
    ranker.warm()
    requests = {}

    def link(question: str) -> None:
        mentions = linker.link(LinkRequest(question=question)).mentions
        requests[question] = RankRequest(question=question, mentions=mentions)

    floor = timed("Floor", lambda text: encoder.in_context(text, tuple(split_words(text))), questions)
    timed("Link", link, questions, floor)
    timed("Rank", lambda question: ranker.rank(requests[question]), questions, floor)
    with served(home) as address, Client(address) as client:
        timed("Ask", lambda question: client.ask(question, source="graph"), questions, floor)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
