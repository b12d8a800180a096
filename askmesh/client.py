"""Clients of a running gateway. A failed call raises an `askmesh.errors.AskmeshError`."""

import os
from collections.abc import Iterable
from typing import Literal, Self, TypedDict, Unpack

from askmesh.channels import AsyncConnection, Connection
from askmesh.endpoints import GATEWAY, INFO
from askmesh.errors import BadInputError
from askmesh.limits import check_request
from askmesh.v1.common_pb2 import Form, InfoRequest, InfoResponse, Snippet
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse


class AskOptions(TypedDict, total=False):
    source: Literal["auto", "graph", "text", "both"]
    topics: Iterable[str]
    snippets: Iterable[Snippet | str]
    max_answers: int
    reader: Literal["neural", "shapaqa", "snippets", "sentences"] | None
    form: Form | None


def ask_request(question: str, **options: Unpack[AskOptions]) -> AskRequest:
    if unknown := options.keys() - AskOptions.__optional_keys__:
        raise TypeError(f"unexpected option {min(unknown)!r}")
    snippets = options.get("snippets", ())
    try:
        request = AskRequest(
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
    check_request(request)
    return request


class Client:
    def __init__(self, address: str = GATEWAY.address, token: str | None = None, timeout: float = 10) -> None:
        self._connection = Connection(address, token or os.environ.get("ASKMESH_TOKEN"), timeout)

    def ask(self, question: str, timeout: float | None = None, **options: Unpack[AskOptions]) -> AskResponse:
        return self._connection.call(GATEWAY, ask_request(question, **options), timeout)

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

    def __init__(self, address: str = GATEWAY.address, token: str | None = None, timeout: float = 10) -> None:
        self._connection = AsyncConnection(address, token or os.environ.get("ASKMESH_TOKEN"), timeout)

    async def ask(
        self, question: str, timeout: float | None = None, **options: Unpack[AskOptions]
    ) -> AskResponse:
        return await self._connection.call(GATEWAY, ask_request(question, **options), timeout)

    async def info(self) -> InfoResponse:
        return await self._connection.call(INFO, InfoRequest())

    async def close(self) -> None:
        await self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
