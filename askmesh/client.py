"""Clients of a running gateway. A failed call raises an `askmesh.errors.AskmeshError`."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from datetime import date
from typing import Any, Literal, Self, TypedDict, Unpack

from askmesh.channels import AsyncConnection, Connection
from askmesh.credentials import Tls, secret
from askmesh.endpoints import ASK_BATCH, GATEWAY, INFO, RUN, SEND_FEEDBACK
from askmesh.errors import AskmeshError, BadInputError
from askmesh.limits import check_request
from askmesh.messages import from_json
from askmesh.query.nodes import Query
from askmesh.query.wire import to_message
from askmesh.status import error_in
from askmesh.v1.common_pb2 import Answer, Form, InfoRequest, InfoResponse, Snippet
from askmesh.v1.gateway_pb2 import (
    AskBatchRequest,
    AskBatchResponse,
    AskRequest,
    AskResponse,
    SendFeedbackRequest,
)
from askmesh.v1.memory_ranker_pb2 import RunRequest, RunResponse
from askmesh.v1.query_pb2 import Node

# A reading's tree, the same as parsed JSON, or nodes from `askmesh.query.nodes`.
Tree = Node | Mapping[str, Any] | Query


class AskOptions(TypedDict, total=False):
    source: Literal["auto", "graph", "text", "both"]
    topics: Iterable[str]
    snippets: Iterable[Snippet | str]
    max_answers: int
    reader: Literal["neural", "shapaqa", "snippets", "sentences"] | None
    form: Form | None
    today: date | str | None
    min_confidence: float | None


def ask_request(question: str, **options: Unpack[AskOptions]) -> AskRequest:
    request = _unchecked(question, options)
    check_request(request)
    return request


def _unchecked(question: str, options: AskOptions) -> AskRequest:
    if unknown := options.keys() - AskOptions.__optional_keys__:
        raise TypeError(f"unexpected option {min(unknown)!r}")
    snippets, today = options.get("snippets", ()), options.get("today")
    try:
        return AskRequest(
            question=question,
            source=f"SOURCE_{options.get('source', 'auto').upper()}",  # type: ignore[arg-type]
            topics=options.get("topics"),
            snippets=[Snippet(text=snippet) if isinstance(snippet, str) else snippet for snippet in snippets],
            max_answers=options.get("max_answers", 0),
            reader=f"READER_{(options.get('reader') or 'unspecified').upper()}",  # type: ignore[arg-type]
            form=options.get("form"),
            today=f"{today:%Y-%m-%d}" if isinstance(today, date) else today or "",
            min_confidence=options.get("min_confidence"),
        )
    except UnicodeError:
        raise BadInputError("The question is not valid Unicode. Give it as UTF-8.") from None
    except ValueError as error:
        raise BadInputError(f"The request cannot be sent ({error}). Correct that option.") from None


def run_request(query: Tree, page_size: int = 0, page_token: str = "") -> RunRequest:
    if isinstance(query, str | bytes):
        raise BadInputError("Run takes a query's tree, and never text or SQL. Give a reading's tree.")
    if isinstance(query, Query):
        query = to_message(query)
    elif not isinstance(query, Node):
        query = from_json(Node, query, "The query")
    try:
        request = RunRequest(page_size=page_size, page_token=page_token)
    except ValueError as error:
        raise BadInputError(f"The request cannot be sent ({error}). Correct that option.") from None
    request.query.CopyFrom(query)
    check_request(request)
    return request


def _batch(questions: Iterable[str | AskRequest], options: AskOptions) -> AskBatchRequest:
    if isinstance(questions, str):
        raise TypeError("questions must be a list, not one string")
    shared = _unchecked("", options)
    batch = AskBatchRequest()
    for question in questions:
        if isinstance(question, str):
            batch.requests.add().CopyFrom(shared)
            batch.requests[-1].MergeFrom(_unchecked(question, {}))
        else:
            batch.requests.append(question)
    check_request(batch)
    return batch


def _replies(response: AskBatchResponse) -> list[AskResponse | AskmeshError]:
    return [
        error_in(result.error.code, result.error.message) if result.HasField("error") else result.reply
        for result in response.results
    ]


class Client:
    def __init__(
        self,
        address: str = GATEWAY.address,
        token: str | None = None,
        timeout: float = 10,
        tls: Tls | None = None,
    ) -> None:
        self._connection = Connection(address, token or secret("ASKMESH_TOKEN"), timeout, tls=tls)

    def ask(self, question: str, timeout: float | None = None, **options: Unpack[AskOptions]) -> AskResponse:
        return self._connection.call(GATEWAY, ask_request(question, **options), timeout)

    def ask_batch(
        self,
        questions: Iterable[str | AskRequest],
        timeout: float | None = None,
        **options: Unpack[AskOptions],
    ) -> list[AskResponse | AskmeshError]:
        """A reply or an error for each question, in order. `options` apply to those given as strings."""
        return _replies(self._connection.call(ASK_BATCH, _batch(questions, options), timeout))

    def run(
        self, query: Tree, page_size: int = 0, page_token: str = "", timeout: float | None = None
    ) -> RunResponse:
        """One page of a query's rows."""
        return self._connection.call(RUN, run_request(query, page_size, page_token), timeout)

    def rows(self, query: Tree, page_size: int = 0, timeout: float | None = None) -> Iterator[Answer]:
        """All of a query's rows, fetched a page at a time. Each page has its own `timeout`."""
        page = None
        while page is None or page.next_page_token:
            page = self.run(query, page_size, page.next_page_token if page else "", timeout)
            yield from page.answers

    def send_feedback(self, feedback: SendFeedbackRequest) -> None:
        self._connection.call(SEND_FEEDBACK, feedback)

    def info(self) -> InfoResponse:
        return self._connection.call(INFO, InfoRequest())

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """Create it inside the event loop that will use it."""

    def __init__(
        self,
        address: str = GATEWAY.address,
        token: str | None = None,
        timeout: float = 10,
        tls: Tls | None = None,
    ) -> None:
        self._connection = AsyncConnection(address, token or secret("ASKMESH_TOKEN"), timeout, tls=tls)

    async def ask(
        self, question: str, timeout: float | None = None, **options: Unpack[AskOptions]
    ) -> AskResponse:
        return await self._connection.call(GATEWAY, ask_request(question, **options), timeout)

    async def ask_batch(
        self,
        questions: Iterable[str | AskRequest],
        timeout: float | None = None,
        **options: Unpack[AskOptions],
    ) -> list[AskResponse | AskmeshError]:
        return _replies(await self._connection.call(ASK_BATCH, _batch(questions, options), timeout))

    async def run(
        self, query: Tree, page_size: int = 0, page_token: str = "", timeout: float | None = None
    ) -> RunResponse:
        return await self._connection.call(RUN, run_request(query, page_size, page_token), timeout)

    async def rows(
        self, query: Tree, page_size: int = 0, timeout: float | None = None
    ) -> AsyncIterator[Answer]:
        page = None
        while page is None or page.next_page_token:
            page = await self.run(query, page_size, page.next_page_token if page else "", timeout)
            for answer in page.answers:
                yield answer

    async def send_feedback(self, feedback: SendFeedbackRequest) -> None:
        await self._connection.call(SEND_FEEDBACK, feedback)

    async def info(self) -> InfoResponse:
        return await self._connection.call(INFO, InfoRequest())

    async def close(self) -> None:
        await self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
