"""Times graph questions against the floor, one pass of the question encoder.

    OPENBLAS_NUM_THREADS=1 python benchmarks/graph_speed.py HOME QUESTIONS

Each question is asked once, with the default settings. Link and Rank are called in this process; Ask goes
over gRPC to the four processes of `askmesh serve`. They take turns of 50 questions, so that a slow minute
of the machine falls on the floor as on the rest.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import milliseconds, served

from askmesh.client import Client
from askmesh.english.words import split_words
from askmesh.home import Home
from askmesh.models.encoder import shared_encoder
from askmesh.questions import read_questions
from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh_linker.service import Linker
from askmesh_ranker.service import Ranker

TURN = 50


def main(home: Path, file: Path) -> None:
    questions = [one.question for one in read_questions(file)]
    linker, ranker, encoder = Linker(Home(home)), Ranker(Home(home), "cpu"), shared_encoder()
    linker.warm()
    ranker.warm()
    requests = {}

    def link(question: str) -> None:
        mentions = linker.link(LinkRequest(question=question)).mentions
        requests[question] = RankRequest(question=question, mentions=mentions)

    with served("--home", home) as address, Client(address) as client:
        calls: dict[str, Callable[[str], object]] = {
            "Floor": lambda question: encoder.in_context(question, split_words(question)),
            "Link": link,
            "Rank": lambda question: ranker.rank(requests[question]),
            "Ask": lambda question: client.ask(question, source="graph"),
        }
        times: dict[str, list[float]] = {name: [] for name in calls}
        for first in range(0, len(questions), TURN):
            for name, call in calls.items():
                times[name] += milliseconds(call, questions[first : first + TURN])
    floor = np.median(times["Floor"])
    for name, taken in times.items():
        median, slow = np.percentile(taken, [50, 99])
        ratios = f"{median / floor:5.2f}× and {slow / floor:.0f}× the floor"
        print(f"{name:6} median {median:5.2f} ms  99th percentile {slow:5.1f} ms  {ratios}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
