"""The entity linker's RPC."""

from contextlib import suppress
from pathlib import Path

import torch

from askmesh.errors import NoDataError
from askmesh.graph.labels import Labels
from askmesh.graph.served import Served
from askmesh.graph.snapshot import Graph
from askmesh.home import Home
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse
from askmesh.weights import load_weights
from askmesh_linker.mentions import MentionFinder
from askmesh_linker.network import SHIPPED_WEIGHTS, TopicPredictor


def load_finder(graph: Graph, labels: Labels, lessons: Path | None) -> MentionFinder:
    network = TopicPredictor()
    load_weights(network, SHIPPED_WEIGHTS, lessons)
    return MentionFinder(graph, labels, network)


class Linker:
    def __init__(self, home: Home) -> None:
        # Calls run side by side, and each is too small to gain from more threads.
        torch.set_num_threads(1)
        self._served = Served(home, load_finder)

    def warm(self) -> None:
        with suppress(NoDataError):
            self.link(LinkRequest(question="Is everything loaded?"))

    def link(self, request: LinkRequest) -> LinkResponse:
        snapshot, finder = self._served.get()
        return LinkResponse(mentions=finder.link(request.question, request.topics), snapshot=snapshot)
