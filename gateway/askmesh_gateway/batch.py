"""Answers a batch of questions, some at a time."""

import asyncio
from collections.abc import Awaitable, Callable

from grpc import StatusCode

from askmesh import limits
from askmesh.calls import remaining_seconds
from askmesh.errors import AskmeshError
from askmesh.serving.metrics import BATCH_SIZE
from askmesh.status import CallError, status_of
from askmesh.v1.gateway_pb2 import AskBatchRequest, AskBatchResponse, AskError, AskRequest, AskResponse
from askmesh_gateway.service import keeping_time_to_merge


async def ask_batch(
    ask: Callable[[AskRequest], Awaitable[AskResponse]], batch: AskBatchRequest
) -> AskBatchResponse:
    response = AskBatchResponse()
    waiting = iter([(request, response.results.add()) for request in batch.requests])

    async def work() -> None:
        for request, result in waiting:
            try:
                limits.check_request(request)
                if remaining_seconds() == 0:
                    message = "The batch ran out of time. Send fewer questions, or allow a longer deadline."
                    raise CallError(StatusCode.DEADLINE_EXCEEDED, message)
                result.reply.CopyFrom(await ask(request))
            except AskmeshError as error:
                code, detail = status_of(error)
                result.error.CopyFrom(AskError(code=code.name, message=detail))

    BATCH_SIZE.observe(len(batch.requests))
    with keeping_time_to_merge():
        async with asyncio.TaskGroup() as tasks:
            for _ in range(limits.places_for(batch)):
                tasks.create_task(work())
    return response
