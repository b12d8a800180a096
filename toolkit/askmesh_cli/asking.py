"""Gets replies for `ask`, `run`, `eval` and `mcp`, from a server or from services hosted in this process."""

import asyncio
import os
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple, Unpack

from askmesh.channels import AsyncConnection
from askmesh.client import AskOptions, ask_request
from askmesh.endpoints import GATEWAY, RUN
from askmesh.errors import NoDataError
from askmesh.questions import Question
from askmesh.settings import Settings
from askmesh.v1.common_pb2 import Refusal
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse
from askmesh.v1.memory_ranker_pb2 import RunRequest, RunResponse

Ask = Callable[[AskRequest], Awaitable[AskResponse]]
OnReply = Callable[[int, AskResponse], None]

# The models release the interpreter's lock, but the code around them does not, so more would not help.
_SIDE_BY_SIDE = min(os.cpu_count() or 1, 4)


class Calls(NamedTuple):
    """A gateway's methods, wherever it runs."""

    ask: Ask
    run: Callable[[RunRequest], Awaitable[RunResponse]]


def requests_for(
    questions: Sequence[Question], given_topics: bool, **options: Unpack[AskOptions]
) -> list[AskRequest]:
    requests, today = [], options.get("today")
    for question in questions:
        options["topics"] = question.topics if given_topics else ()
        options["today"] = question.today or today
        # On the wire, no snippets means "search". One blank snippet means "there is nothing to read".
        options["snippets"] = () if question.snippets is None else question.snippets or [""]
        requests.append(ask_request(question.question, **options))
    return requests


def answer_all(
    requests: Sequence[AskRequest], settings: Settings, server: str | None, on_reply: OnReply
) -> None:
    """Call `on_reply` with each request's index and reply, in order."""
    asyncio.run(_answer_all(requests, settings, server, on_reply))


async def _answer_all(
    requests: Sequence[AskRequest], settings: Settings, server: str | None, on_reply: OnReply
) -> None:
    async with connect(settings, server) as gateway:
        ask = gateway.ask
        if any(request.snippets for request in requests):
            ask = partial(_refusing_without_data, ask)
        pending: deque[asyncio.Future[AskResponse]] = deque()
        try:
            for index in range(len(requests)):
                ahead = requests[index + len(pending) : index + _SIDE_BY_SIDE]
                pending.extend(asyncio.ensure_future(ask(request)) for request in ahead)
                on_reply(index, await pending.popleft())
        finally:
            for future in pending:
                future.cancel()
            await asyncio.gather(*pending, return_exceptions=True)


async def _refusing_without_data(ask: Ask, request: AskRequest) -> AskResponse:
    """Where other lines bring their own snippets, one line without any does not end the run."""
    try:
        return await ask(request)
    except NoDataError as error:
        if request.snippets:
            raise
        return AskResponse(refusal=Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message=str(error)))


@asynccontextmanager
async def connect(settings: Settings, server: str | None) -> AsyncIterator[Calls]:
    if server is None:
        from askmesh_cli.hosting import open_gateway

        async with open_gateway(settings, host_the_rest=True) as gateway:
            yield Calls(gateway.ask, gateway.run)
        return
    connection = AsyncConnection(server, settings.plain_token, settings.deadline_seconds)
    try:
        yield Calls(partial(connection.call, GATEWAY), partial(connection.call, RUN))
    finally:
        await connection.close()
