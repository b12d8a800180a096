"""The entity linker's RPC."""

from contextlib import suppress
from pathlib import Path

from askmesh.backends.graph import Graph
from askmesh.backends.served import Served
from askmesh.errors import NoDataError
from askmesh.home import Home
from askmesh.models.labels import Labels
from askmesh.models.weights import read_weights
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse
from askmesh_linker.mentions import MentionFinder
from askmesh_linker.predictor import SHIPPED_WEIGHTS, compiled


def _load_finder(graph: Graph, labels: Labels, lessons: Path) -> MentionFinder:
    return MentionFinder(graph, labels, compiled(read_weights(SHIPPED_WEIGHTS, lessons)))


class Linker:
    def __init__(self, home: Home) -> None:
        self._served = Served(home, _load_finder)

    def warm(self) -> None:
        with suppress(NoDataError):
            self.link(LinkRequest(question="Is everything loaded?"))

    def link(self, request: LinkRequest) -> LinkResponse:
        snapshot, finder = self._served.get()
        return LinkResponse(mentions=finder.link(request.question, request.topics), snapshot=snapshot)
