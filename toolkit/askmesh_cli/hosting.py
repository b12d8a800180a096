"""Puts the services together: each one in this process, loaded on first use, or at an address."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

from askmesh.calls import statement_seconds
from askmesh.channels import AsyncConnection
from askmesh.endpoints import INNER, LINKER, RANKER, RUN_QUERY, SCORE_SENTENCES, WEB, Endpoint
from askmesh.errors import AskmeshError, NoDataError
from askmesh.home import Home
from askmesh.serving.logs import internal_error
from askmesh.serving.workers import Batched
from askmesh.settings import Settings
from askmesh_gateway.service import Gateway

# Two threads that import torch or spaCy at once can each see the other's half-made modules.
_IMPORTING = threading.Lock()
# A database uses every core for one query. With two at once, a slow one does not hold up the rest.
_QUERIES_SIDE_BY_SIDE = 2
_CALLED: tuple[Endpoint[Any, Any], ...] = (*INNER, RUN_QUERY)


class Service(NamedTuple):
    handlers: Mapping[Endpoint[Any, Any], Callable[[Any], Any]]
    warm: Callable[[], None]


def services_of(name: str, settings: Settings) -> list[Service]:
    """All that an inner process offers."""
    return [create_service(endpoint, settings) for endpoint in _CALLED if endpoint.name == name]


def create_service(endpoint: Endpoint[Any, Any], settings: Settings) -> Service:
    home = Home(settings.home)
    if endpoint is LINKER:
        from askmesh_linker.service import Linker

        linker = Linker(home)
        return Service({LINKER: linker.link}, linker.warm)
    if endpoint is RUN_QUERY:
        from askmesh_ranker.running import QueryRunner

        runner = QueryRunner(home)
        return Service({RUN_QUERY: Batched(partial(map, runner.run), 1, _QUERIES_SIDE_BY_SIDE)}, runner.warm)
    if endpoint is RANKER:
        from askmesh_ranker.service import Ranker

        ranker = Ranker(home, settings.device)
        return Service({RANKER: Batched(ranker.rank_batch)}, ranker.warm)
    from askmesh_web.service import WebQa
    from askmesh_web.worthy.service import score_sentences

    web = WebQa(home, settings)
    return Service({WEB: web.read, SCORE_SENTENCES: score_sentences}, web.warm)


class _Local:
    def __init__(self, endpoint: Endpoint[Any, Any], settings: Settings) -> None:
        self._endpoint = endpoint
        self._settings = settings
        self._handler: Callable[[Any], Any] | None = None

    async def __call__(self, request: Any) -> Any:
        return await asyncio.to_thread(self._handle, request)

    def _handle(self, request: Any) -> Any:
        statement_seconds.set(self._settings.deadline_seconds)
        try:
            return self._handler(request) if self._handler else self._load_and_handle(request)
        except AskmeshError:
            raise
        except Exception as error:
            # As behind a server: one bad question does not cost a file its other replies.
            raise internal_error(self._endpoint.name, error, request, self._settings.log_questions) from None

    def _load_and_handle(self, request: Any) -> Any:
        # The service would say so itself, but only after importing its libraries.
        if self._endpoint is not WEB and "graph" not in Home(self._settings.home).current().parts:
            raise NoDataError("There is no graph. Add one with `askmesh import PATH`, or try --demo.")
        with _IMPORTING:
            handler = self._handler or create_service(self._endpoint, self._settings).handlers[self._endpoint]
            if self._endpoint is not RUN_QUERY:
                try:
                    # A service imports more of its libraries during its first call.
                    return handler(request)
                finally:
                    self._handler = handler
        # A query may be slow, so it runs outside the lock.
        self._handler = handler
        return handler(request)


@asynccontextmanager
async def open_gateway(settings: Settings, host_the_rest: bool) -> AsyncIterator[Gateway]:
    """A service that has no address in `settings` is hosted here, or else sought on its default port."""
    async with AsyncExitStack() as connections:
        calls: list[Callable[[Any], Awaitable[Any]]] = []
        connected: dict[str, AsyncConnection] = {}
        for endpoint in _CALLED:
            address = getattr(settings, endpoint.name)
            if address is None and host_the_rest:
                calls.append(_Local(endpoint, settings))
                continue
            if endpoint.name not in connected:
                connected[endpoint.name] = AsyncConnection(
                    address or endpoint.address, settings.plain_token, settings.deadline_seconds, retry=True
                )
                connections.push_async_callback(connected[endpoint.name].close)
            calls.append(partial(connected[endpoint.name].call, endpoint))
        link, rank, read, run_query = calls
        yield Gateway(link, rank, read, run_query)
