"""Times graph questions against the floor, one pass of the question encoder.

    OPENBLAS_NUM_THREADS=1 python benchmarks/graph_speed.py HOME QUESTIONS

Each question is asked once, so no cache has seen it. Link and Rank are called in this process, each
with its own encoder pass; Ask goes over gRPC to the four processes of `askmesh serve`.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import milliseconds, served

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
    median, slow = np.percentile(milliseconds(call, questions), [50, 99])
    ratios = f"  {median / floor:4.1f}× and {slow / floor:.0f}× the floor" if floor else ""
    print(f"{name:6} median {median:5.1f} ms  99th percentile {slow:6.1f} ms{ratios}")
    return float(median)


def main(home: Path, file: Path) -> None:
    questions = [one.question for one in read_questions(file)]
    linker, ranker, encoder = Linker(Home(home)), Ranker(Home(home), "cpu"), shared_encoder()
    linker.warm()
    ranker.warm()
    requests = {}

    def link(question: str) -> None:
        mentions = linker.link(LinkRequest(question=question)).mentions
        requests[question] = RankRequest(question=question, mentions=mentions)

    floor = timed("Floor", lambda text: encoder.in_context(text, split_words(text)), questions)
    timed("Link", link, questions, floor)
    timed("Rank", lambda question: ranker.rank(requests[question]), questions, floor)
    with served("--home", home) as address, Client(address) as client:
        timed("Ask", lambda question: client.ask(question, source="graph"), questions, floor)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
