"""Keeps a service's loaded data in step with the manifest, without holding up its calls."""

import gc
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from askmesh.calls import remaining_seconds
from askmesh.errors import AskmeshError, StorageError
from askmesh.home import Home, Manifest
from askmesh.serving import metrics
from askmesh.serving.logs import log

View = TypeVar("View")
# The folders that a view was loaded from.
_Key = tuple[str | None, ...]

_POLL_SECONDS = 0.5
# Shorter than any command that changes the data, so that whoever changes it and then asks sees the change.
_QUIET_SECONDS = 0.2
# An older version is kept for this long after it was last asked for: a linker may still be on it.
_OVERLAP_SECONDS = 60
_RETRY_SECONDS = 30
_followers: WeakSet["Following[Any]"] = WeakSet()


@dataclass
class _Load(Generic[View]):
    version: str
    done: threading.Event = field(default_factory=threading.Event)
    ended: float = 0
    asked_for: float = 0
    view: View | None = None
    error: Exception | None = None


class Following(Generic[View]):
    """What `load` makes of a version's `parts`. A version that cannot be loaded leaves the old one in use."""

    def __init__(self, home: Home, parts: Sequence[str], load: Callable[[Manifest], View]) -> None:
        self._home = home
        self._parts = parts
        self._load = load
        self._lock = threading.Lock()
        self._loads: dict[_Key, _Load[View]] = {}
        self._in_use: _Load[View] | None = None
        self._stored: tuple[bytes | None, list[Manifest]] = (None, [])
        self._last_call = 0.0
        _followers.add(self)

    def get(self, snapshot: str = "") -> tuple[str, View | None]:
        """The id and the view, if any, of the version asked for if it is still stored, else of the newest."""
        now = time.monotonic()
        is_busy, self._last_call = now - self._last_call < _QUIET_SECONDS, now
        versions = self._versions()
        wanted = next((version for version in versions if snapshot and version.id == snapshot), versions[0])
        if None in self._key(wanted):
            return wanted.id, None
        load = self._start(wanted)
        if not load.done.is_set():
            remaining = remaining_seconds()
            if self._in_use is None or remaining is None:
                load.done.wait()
            elif not is_busy:
                load.done.wait(remaining / 3)
        if load.view is not None:
            return wanted.id, load.view
        if in_use := self._in_use:
            return in_use.version, in_use.view
        assert load.error
        raise load.error

    def refresh(self) -> None:
        """Load a new version before any call asks for it, and let go of old ones."""
        newest = self._versions()[0]
        # With nothing in use, a failed load would be repeated at every poll.
        if None in self._key(newest) or (self._in_use is None and self._key(newest) in self._loads):
            return
        self._start(newest)
        with self._lock:
            count, since = len(self._loads), time.monotonic() - _OVERLAP_SECONDS
            self._loads = {key: load for key, load in self._loads.items() if load.asked_for > since}
        if len(self._loads) < count:
            # A view's caches refer back to it, so counting references would not free it.
            gc.collect()

    def _key(self, version: Manifest) -> _Key:
        return tuple(map(version.parts.get, self._parts))

    def _versions(self) -> list[Manifest]:
        text = self._home.manifest_text()
        seen, versions = self._stored
        if text != seen or not versions:
            try:
                versions = self._home.versions()
            except StorageError as error:
                if self._in_use is None:
                    raise
                _report_failure("", error)
            self._stored = text, versions
            self._report_version()
        return versions

    def _report_version(self) -> None:
        newest = self._stored[1][0]
        key = self._key(newest)
        load = self._loads.get(key)
        if None in key or (load and load.view is not None):
            metrics.DATA.info({"snapshot": newest.id})

    def _start(self, version: Manifest) -> _Load[View]:
        key = self._key(version)
        with self._lock:
            load = self._loads.get(key)
            if load is None or (load.error and time.monotonic() > load.ended + self._rest()):
                stored = {self._key(each) for each in self._stored[1]}
                self._loads = {each: kept for each, kept in self._loads.items() if each in stored}
                load = self._loads[key] = _Load(version.id)
                threading.Thread(target=self._run, args=(load, version), daemon=True).start()
            load.asked_for = time.monotonic()
        return load

    def _rest(self) -> float:
        """How long a failed load is left alone. With nothing else to answer from, each call tries again."""
        return _RETRY_SECONDS if self._in_use else 0

    def _run(self, load: _Load[View], version: Manifest) -> None:
        try:
            view = self._load(version)
        except Exception as error:
            load.ended = time.monotonic()
            load.error = error if isinstance(error, AskmeshError) else _unreadable(self._home, error)
            if self._in_use:
                _report_failure(version.id, load.error)
        else:
            load.ended, load.view = time.monotonic(), view
            if self._in_use is None or self._key(self._stored[1][0]) == self._key(version):
                self._in_use = load
            self._report_version()
            metrics.LOADS.labels("ok").inc()
        finally:
            load.done.set()


def _unreadable(home: Home, error: Exception) -> StorageError:
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:250]
    unreadable = StorageError(f"Cannot load the data in {home.path} ({cause}). Restore it, or add it again.")
    unreadable.__cause__ = error
    return unreadable


def _report_failure(version: str, error: Exception) -> None:
    metrics.LOADS.labels("failed").inc()
    log("data", "load failed", snapshot=version, message=f"{error} The version before stays in use.")


def follow_in_background() -> None:
    """For a server: everything that follows a manifest in this process then does so between calls too."""

    def poll() -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            for follower in list(_followers):
                with suppress(StorageError):
                    follower.refresh()

    threading.Thread(target=poll, daemon=True).start()
