"""The metrics of the runtime, and those that any service may report."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

from prometheus_client import Counter, Gauge, Histogram, Info, disable_created_metrics, generate_latest

# Or each counter would bring a second series, of the time at which it began.
disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_METHOD = ("grpc_service", "grpc_method")

STARTED = Counter("grpc_server_started_total", "Calls received.", _METHOD)
HANDLED = Counter("grpc_server_handled_total", "Calls ended, by status code.", (*_METHOD, "grpc_code"))
HANDLING = Histogram("grpc_server_handling_seconds", "Time from call to reply.", _METHOD, buckets=_SECONDS)
IN_PROGRESS = Gauge("askmesh_calls_in_progress", "Calls admitted, whether queued or running.")
CALL_LIMIT = Gauge("askmesh_call_limit", "The most calls that are admitted at once.")
READY = Gauge("askmesh_ready", "1 while the process is ready, and 0 while it loads or drains.")
QUEUE = Histogram("askmesh_queue_seconds", "Time spent waiting for a worker thread.", buckets=_SECONDS)
COMPUTE = Histogram("askmesh_compute_seconds", "A worker's time on one call or batch.", buckets=_SECONDS)
STAGES = Histogram("askmesh_stage_seconds", "Time spent in each stage.", ("stage",), buckets=_SECONDS)
BATCH_SIZE = Histogram(
    "askmesh_batch_size", "Requests handled together.", buckets=(1, 2, 4, 8, 16, 32, 64, 128)
)

BUILD = Info("askmesh_build", "The service and its release.")
DATA = Info("askmesh_data", "The version of the data that was loaded last.")
MODELS = Gauge("askmesh_model_info", "1 for each model that is loaded.", ("model", "version"))
LOADS = Counter("askmesh_loads_total", "Loads of a data version: ok or failed.", ("outcome",))

CACHE_LOOKUPS = Counter("askmesh_cache_lookups_total", "Cache lookups: hit or miss.", ("cache", "result"))
SEARCH_CALLS = Counter("askmesh_search_calls_total", "Calls to search services.", ("backend", "outcome"))
SEARCH_SECONDS = Histogram("askmesh_search_seconds", "Time of those calls.", ("backend",), buckets=_SECONDS)
GPU_MEMORY = Gauge("askmesh_gpu_memory_bytes", "GPU memory: allocated, reserved or total.", ("kind",))
GPU_BATCHES = Counter(
    "askmesh_gpu_batches_total",
    "Batches meant for a GPU, by where they ran: gpu or cpu.",
    ("model", "device"),
)


def report_model(model: str, version: str) -> None:
    MODELS.remove_by_labels({"model": model})
    MODELS.labels(model, version).set(1)


# Counting a call on the spot, with the processor's caches cold, takes several times as long as in bulk.
_BULK = 64
_postponed: deque[tuple[Callable[..., None], tuple[Any, ...]]] = deque()


def later(count: Callable[..., None], *arguments: Any) -> None:
    """Call `count` before the next scrape. Only the event loop may call this."""
    _postponed.append((count, arguments))
    if len(_postponed) >= _BULK:
        asyncio.get_running_loop().call_soon(_catch_up)


def _catch_up() -> None:
    while _postponed:
        count, arguments = _postponed.popleft()
        count(*arguments)


def exposition() -> bytes:
    _catch_up()
    return generate_latest()
