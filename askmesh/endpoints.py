"""The four services: their names, their methods, and their default ports."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from askmesh.v1.common_pb2 import InfoRequest, InfoResponse
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse
from askmesh.v1.gateway_pb2 import (
    AskBatchRequest,
    AskBatchResponse,
    AskRequest,
    AskResponse,
    ListExamplesRequest,
    ListExamplesResponse,
    SendFeedbackRequest,
    SendFeedbackResponse,
)
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse, RunRequest, RunResponse
from askmesh.v1.review_pb2 import (
    NextTaskRequest,
    NextTaskResponse,
    ReportRequest,
    ReportResponse,
    SubmitWorkRequest,
    SubmitWorkResponse,
)
from askmesh.v1.web_qa_pb2 import ReadRequest, ReadResponse, ScoreSentencesRequest, ScoreSentencesResponse

Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response", bound=Message)


@dataclass(frozen=True)
class Endpoint(Generic[Request, Response]):
    # Of the process that offers it.
    name: str
    service: str
    method: str
    request: type[Request]
    response: type[Response]
    port: int = 0
    # Whether a replacement for its process may leave it out.
    is_optional: bool = False

    @property
    def path(self) -> str:
        return f"/{self.service}/{self.method}"

    @property
    def http_port(self) -> int:
        return self.port + 100

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"


GATEWAY = Endpoint("gateway", "askmesh.v1.Gateway", "Ask", AskRequest, AskResponse, 7700)
LINKER = Endpoint("linker", "askmesh.v1.EntityLinker", "Link", LinkRequest, LinkResponse, 7701)
RANKER = Endpoint("ranker", "askmesh.v1.MemoryRanker", "Rank", RankRequest, RankResponse, 7702)
WEB = Endpoint("web", "askmesh.v1.WebQa", "Read", ReadRequest, ReadResponse, 7703)
INFO = Endpoint("server", "askmesh.v1.About", "Info", InfoRequest, InfoResponse)
ASK_BATCH = Endpoint("gateway", "askmesh.v1.Gateway", "AskBatch", AskBatchRequest, AskBatchResponse)
RUN = Endpoint("gateway", "askmesh.v1.Gateway", "Run", RunRequest, RunResponse)
RUN_QUERY = Endpoint("ranker", "askmesh.v1.QueryRunner", "Run", RunRequest, RunResponse, is_optional=True)
SCORE_SENTENCES = Endpoint(
    "web", "askmesh.v1.SentenceScorer", "ScoreSentences", ScoreSentencesRequest, ScoreSentencesResponse
)
SEND_FEEDBACK = Endpoint(
    "gateway", "askmesh.v1.Gateway", "SendFeedback", SendFeedbackRequest, SendFeedbackResponse
)
LIST_EXAMPLES = Endpoint(
    "gateway", "askmesh.v1.Gateway", "ListExamples", ListExamplesRequest, ListExamplesResponse
)
NEXT_TASK = Endpoint("gateway", "askmesh.v1.Review", "NextTask", NextTaskRequest, NextTaskResponse)
SUBMIT_WORK = Endpoint("gateway", "askmesh.v1.Review", "SubmitWork", SubmitWorkRequest, SubmitWorkResponse)
REPORT = Endpoint("gateway", "askmesh.v1.Review", "Report", ReportRequest, ReportResponse)

# What the processes offer beside their main endpoints.
FURTHER: tuple[Endpoint[Any, Any], ...] = (
    ASK_BATCH,
    RUN,
    RUN_QUERY,
    SCORE_SENTENCES,
    SEND_FEEDBACK,
    LIST_EXAMPLES,
    NEXT_TASK,
    SUBMIT_WORK,
    REPORT,
)

INNER: tuple[Endpoint[Any, Any], ...] = (LINKER, RANKER, WEB)
ENDPOINTS: dict[str, Endpoint[Any, Any]] = {endpoint.name: endpoint for endpoint in (GATEWAY, *INNER)}


def endpoints_of(name: str) -> list[Endpoint[Any, Any]]:
    return [ENDPOINTS[name], *(endpoint for endpoint in FURTHER if endpoint.name == name)]
