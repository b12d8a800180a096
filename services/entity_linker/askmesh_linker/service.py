"""The entity linker's RPC."""

from contextlib import suppress

from askmesh.backends.served import Served
from askmesh.errors import NoDataError
from askmesh.home import Home
from askmesh.today import read_today
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse
from askmesh_linker.linking import DataLinker


class Linker:
    def __init__(self, home: Home) -> None:
        self._served = Served(home, DataLinker)

    def warm(self) -> None:
        with suppress(NoDataError):
            self.link(LinkRequest(question="Is everything loaded?"))

    def link(self, request: LinkRequest) -> LinkResponse:
        snapshot, linker = self._served.get()
        mentions = linker.link(request.question, request.topics, read_today(request.today))
        return LinkResponse(mentions=mentions, snapshot=snapshot)
