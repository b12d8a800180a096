"""The memory ranker's RPC."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import torch

from askmesh.errors import BadInputError, NoDataError
from askmesh.graph.labels import Labels
from askmesh.graph.served import Served
from askmesh.graph.snapshot import Graph
from askmesh.home import Home
from askmesh.limits import answer_limit
from askmesh.v1.common_pb2 import Refusal, Span
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse
from askmesh.weights import load_weights
from askmesh.words import split_words
from askmesh_ranker.decision import decide
from askmesh_ranker.network import RankingNetwork, shipped_weights
from askmesh_ranker.reply import write_reply
from askmesh_ranker.search import Searcher


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise BadInputError("--device cuda was asked for, but torch sees no GPU. Use --device auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def load_searcher(graph: Graph, labels: Labels, lessons: Path | None, device: str = "cpu") -> Searcher:
    network = RankingNetwork()
    load_weights(network, shipped_weights(graph.compact), lessons)
    return Searcher(graph, labels, network.to(choose_device(device)))


def rank(searcher: Searcher, request: RankRequest) -> RankResponse:
    if not split_words(request.question):
        return RankResponse(
            refusal=Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="The question has no words.")
        )
    started = time.perf_counter()
    question = searcher.read(request.question, request.mentions)
    encoded = time.perf_counter()
    search = searcher.search(question)
    searched = time.perf_counter()
    reply = write_reply(searcher.graph, decide(question, search), answer_limit(request.max_answers))
    for word, weight in zip(question.words, search.attention.tolist(), strict=True):
        reply.attention.add(span=Span(start=word.start, end=word.end), weight=weight)
    reply.timings.add(stage="encode", milliseconds=1000 * (encoded - started))
    reply.timings.add(stage="beam", milliseconds=1000 * (searched - encoded))
    reply.timings.add(stage="execute", milliseconds=1000 * (time.perf_counter() - searched))
    return reply


class Ranker:
    def __init__(self, home: Home, device: str = "auto") -> None:
        choose_device(device)
        # Calls run side by side, and each is too small to gain from more threads.
        torch.set_num_threads(1)
        self._served = Served(home, partial(load_searcher, device=device))

    def warm(self) -> None:
        with suppress(NoDataError):
            self.rank(RankRequest(question="Is everything loaded?"))

    def rank(self, request: RankRequest) -> RankResponse:
        return rank(self._served.get(request.snapshot)[1], request)
