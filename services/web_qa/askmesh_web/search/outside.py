"""Asks the configured search services side by side, each behind a cache, a rate limit and a rest."""

import logging
import threading
import time
from collections.abc import Iterator, MutableMapping
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import metadata

from cachetools import TTLCache

from askmesh.calls import remaining_seconds
from askmesh.errors import BadInputError
from askmesh.serving import metrics
from askmesh.settings import Settings
from askmesh_web.search.backend import Backend, Results, SearchError

ENTRY_POINTS = "askmesh.search"
_FAILURES_BEFORE_REST = 3
_LONGEST_REST = 3_600
# Of a call's time; reading needs the rest.
_SHARE_FOR_SEARCH = 0.6
_LATE = "It did not answer in time. Check the service, or raise ASKMESH_SEARCH_SECONDS."
_log = logging.getLogger(__name__)


def _configured(settings: Settings) -> Iterator[tuple[str, Backend]]:
    switches = {
        "Searxng": settings.searxng_url,
        "Brave": settings.brave_key,
        "MediaWiki": settings.mediawiki_url,
        "OpenSearch": settings.opensearch_url,
    }
    for name in filter(switches.get, switches):
        from askmesh_web.search import services

        yield name.lower(), getattr(services, name)(settings)
    for name in settings.search_plugins.replace(",", " ").split():
        plugin = next(iter(metadata.entry_points(group=ENTRY_POINTS, name=name)), None)
        if plugin is None:
            raise BadInputError(
                f"ASKMESH_SEARCH_PLUGINS names {name}, which is not installed. Install or remove it."
            )
        yield name, plugin.load()(settings)


class _Guarded:
    def __init__(self, name: str, backend: Backend, settings: Settings) -> None:
        self._name = name
        self._backend = backend
        self._interval = 1 / (settings.search_rate or backend.calls_per_second)
        self._rest_seconds = settings.search_rest_seconds
        self._cache: MutableMapping[str, Results] = TTLCache(
            settings.search_cache_size, settings.search_cache_seconds
        )
        # Threads of its own, so that one stalled service holds up no other.
        self._threads = ThreadPoolExecutor(settings.threads, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._next_call = self._rests_until = 0.0
        self._failures = 0
        self._last_failure = ""

    def start(self, question: str, deadline: float) -> Future[Results]:
        return self._threads.submit(self._search, question, deadline)

    def _search(self, question: str, deadline: float) -> Results:
        with self._lock:
            now = time.monotonic()
            cached = self._cache.get(question)
            metrics.CACHE_LOOKUPS.labels("search", "hit" if cached else "miss").inc()
            if cached:
                return cached
            if now < self._rests_until:
                return Results(
                    [], f"It is rested for {self._rests_until - now:.0f} s more. {self._last_failure}"
                )
            turn = max(now, self._next_call)
            # A call that is left too little time would fail, and be held against the service.
            if turn - now >= (deadline - now) / 2:
                advice = getattr(self._backend, "how_to_go_faster", "Raise ASKMESH_SEARCH_RATE.")
                return Results([], f"Questions come faster than it may be called. {advice}")
            self._next_call = turn + self._interval
        time.sleep(turn - now)
        try:
            with metrics.SEARCH_SECONDS.labels(self._name).time():
                results = self._backend.search(question, deadline)
        except SearchError as error:
            return self._failed(str(error), error.retry_after)
        except TimeoutError:
            return self._failed(_LATE)
        except Exception as error:
            # Only the class, since the text of someone else's error may hold a key.
            return self._failed(f"Its reply could not be read ({type(error).__name__}). Check its settings.")
        metrics.SEARCH_CALLS.labels(self._name, "ok").inc()
        with self._lock:
            self._failures = 0
            if not results.warning:
                self._cache[question] = results
        return results

    def _failed(self, reason: str, retry_after: float = 0) -> Results:
        _log.info("%s: %s", self._name, reason)
        metrics.SEARCH_CALLS.labels(self._name, "failed").inc()
        with self._lock:
            self._failures += 1
            self._last_failure = reason
            rest = max(retry_after, self._rest_seconds if self._failures >= _FAILURES_BEFORE_REST else 0)
            self._rests_until = max(self._rests_until, time.monotonic() + min(rest, _LONGEST_REST))
        return Results([], reason)


class OutsideSearch:
    def __init__(self, settings: Settings) -> None:
        self.backends = {name: _Guarded(name, backend, settings) for name, backend in _configured(settings)}
        self._seconds = settings.search_seconds

    def search(self, question: str) -> dict[str, Results]:
        remaining = remaining_seconds()
        seconds = self._seconds if remaining is None else min(self._seconds, remaining * _SHARE_FOR_SEARCH)
        deadline = time.monotonic() + seconds
        searches = {name: backend.start(question, deadline) for name, backend in self.backends.items()}
        results = {}
        for name, search in searches.items():
            try:
                results[name] = search.result(max(deadline - time.monotonic(), 0))
            except TimeoutError:
                results[name] = Results([], _LATE)
        return results
