"""Runs one service as this process."""

import asyncio
import os
import sys
from functools import partial
from typing import Any

import uvloop

from askmesh.endpoints import ASK_BATCH, ENDPOINTS, GATEWAY, RUN, Endpoint
from askmesh.home import Home
from askmesh.serving.server import Handlers, Server
from askmesh.settings import Settings
from askmesh.storage.following import follow_in_background
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse
from askmesh_cli.hosting import open_gateway, services_of


def run_service(name: str, settings: Settings, supervised: bool) -> None:
    endpoint = ENDPOINTS[name]
    uvloop.run(
        _run_gateway(settings, supervised)
        if endpoint is GATEWAY
        else _run_inner(endpoint, settings, supervised)
    )


async def _run_gateway(settings: Settings, supervised: bool) -> None:
    from askmesh_gateway import metrics
    from askmesh_gateway.batch import ask_batch
    from askmesh_gateway.page_routes import page_routes
    from askmesh_gateway.review.reply_log import ReplyLog
    from askmesh_gateway.review.service import Review
    from askmesh_gateway.review.store import ReviewStore

    review = Review(Home(settings.home), ReviewStore.of(settings))
    reply_log = ReplyLog(review.store)
    async with open_gateway(settings, host_the_rest=False) as gateway:

        async def ask(request: AskRequest) -> AskResponse:
            reply = await gateway.ask(request)
            metrics.count(reply)
            if settings.log_for_review and request.question:
                reply_log.add(request.question, reply)
            return reply

        handlers: Handlers = {
            GATEWAY: ask,
            ASK_BATCH: partial(ask_batch, ask),
            RUN: gateway.run,
            **review.handlers,
        }
        await _stoppable(Server(GATEWAY, settings, page_routes()), supervised).run(lambda: handlers)
        await reply_log.flush()


async def _run_inner(endpoint: Endpoint[Any, Any], settings: Settings, supervised: bool) -> None:
    def load() -> Handlers:
        services = services_of(endpoint.name, settings)
        # First, so that the version which warming loads is leased too.
        follow_in_background()
        for service in services:
            service.warm()
        return {method: handler for service in services for method, handler in service.handlers.items()}

    await _stoppable(Server(endpoint, settings), supervised).run(load)
    # A normal exit would wait for threads that are still loading, or working for callers who have gone.
    sys.stderr.flush()
    os._exit(0)


def _stoppable(server: Server, supervised: bool) -> Server:
    server.stop_on_signals()
    if supervised:
        # The supervisor never writes to this pipe, so it turns readable only when the supervisor dies.
        loop = asyncio.get_running_loop()

        def on_orphaned() -> None:
            loop.remove_reader(sys.stdin)
            server.stop()

        loop.add_reader(sys.stdin, on_orphaned)
    return server
