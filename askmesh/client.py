"""Clients of a running gateway. A failed call raises an `askmesh.errors.AskmeshError`."""

from collections.abc import Iterable
from typing import Literal, Self, TypedDict, Unpack

from askmesh.channels import AsyncConnection, Connection
from askmesh.credentials import Tls, secret
from askmesh.endpoints import ASK_BATCH, GATEWAY, INFO, SEND_FEEDBACK
from askmesh.errors import AskmeshError, BadInputError
from askmesh.limits import check_request
from askmesh.status import error_in
from askmesh.v1.common_pb2 import Form, InfoRequest, InfoResponse, Snippet
from askmesh.v1.gateway_pb2 import (
    AskBatchRequest,
    AskBatchResponse,
    AskRequest,
    AskResponse,
    SendFeedbackRequest,
)


class AskOptions(TypedDict, total=False):
    source: Literal["auto", "graph", "text", "both"]
    topics: Iterable[str]
    snippets: Iterable[Snippet | str]
    max_answers: int
    reader: Literal["neural", "shapaqa", "snippets", "sentences"] | None
    form: Form | None


def ask_request(question: str, **options: Unpack[AskOptions]) -> AskRequest:
    request = _unchecked(question, options)
    check_request(request)
    return request


def _unchecked(question: str, options: AskOptions) -> AskRequest:
    if unknown := options.keys() - AskOptions.__optional_keys__:
        raise TypeError(f"unexpected option {min(unknown)!r}")
    snippets = options.get("snippets", ())
    try:
        return AskRequest(
            question=question,
            source=f"SOURCE_{options.get('source', 'auto').upper()}",  # type: ignore[arg-type]
            topics=options.get("topics"),
            snippets=[Snippet(text=snippet) if isinstance(snippet, str) else snippet for snippet in snippets],
            max_answers=options.get("max_answers", 0),
            reader=f"READER_{(options.get('reader') or 'unspecified').upper()}",  # type: ignore[arg-type]
            form=options.get("form"),
        )
    except UnicodeError:
        raise BadInputError("The question is not valid Unicode. Give it as UTF-8.") from None
    except ValueError as error:
        raise BadInputError(f"The request cannot be sent ({error}). Correct that option.") from None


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
