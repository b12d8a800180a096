"""Keeps a service answering when its GPU fails or is full."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from askmesh.serving import metrics
from askmesh.serving.logs import log

Model = TypeVar("Model")
Result = TypeVar("Result")

_FIRST_PAUSE_SECONDS = 1
_LONGEST_PAUSE_SECONDS = 300


class OnGpu(Generic[Model]):
    """A model that is loaded on first use. After a failure it is dropped, and loaded again after a pause.

    Every failure is treated alike, since CUDA's libraries report a lack of memory in many ways. The pause
    doubles while the failures go on, so that a broken card costs little.
    """

    def __init__(self, service: str, name: str, load: Callable[[], Model]) -> None:
        self._service = service
        self._name = name
        self._load = load
        self._model: Model | None = None
        self._lock = threading.Lock()
        self._pause = 0
        self._paused_until = 0.0
        self._on_gpu, self._on_cpu = (metrics.GPU_BATCHES.labels(name, device) for device in ("gpu", "cpu"))

    def attempt(self, work: Callable[[Model], Result]) -> Result | None:
        """The result, or None if the caller must do the work on the CPU."""
        try:
            if (model := self._loaded()) is not None:
                result = work(model)
                self._on_gpu.inc()
                self._note_success()
                return result
        except RuntimeError as error:
            self._note_failure(error)
        self._on_cpu.inc()
        return None

    def _loaded(self) -> Model | None:
        with self._lock:
            if self._model is None and time.monotonic() >= self._paused_until:
                self._model = self._load()
            return self._model

    def _note_success(self) -> None:
        # Small batches may fit where large ones do not, so one success does not yet end the trouble.
        if time.monotonic() > self._paused_until + _LONGEST_PAUSE_SECONDS:
            self._pause = 0

    def _note_failure(self, error: RuntimeError) -> None:
        with self._lock:
            self._model = None
            if time.monotonic() < self._paused_until:
                return  # Another thread has met the same failure.
            self._pause = min(2 * self._pause or _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
            self._paused_until = time.monotonic() + self._pause
        message = f"{self._name} runs on the CPU, and tries the GPU again in {self._pause} s."
        log(self._service, "gpu fallback", message=message, cause=str(error).partition("\n")[0])
