"""Keeps a service's loaded data in step with the manifest, without holding up its calls."""

import gc
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from askmesh.calls import remaining_seconds
from askmesh.errors import AskmeshError, NoDataError, StorageError
from askmesh.home import Home, Manifest
from askmesh.serving import metrics
from askmesh.serving.logs import log
from askmesh.storage.leases import lease

View = TypeVar("View")
# The folders that a view was loaded from.
_Key = tuple[str | None, ...]

_POLL_SECONDS = 0.5
# Shorter than any command that changes the data, so that whoever changes it and then asks sees the change.
_QUIET_SECONDS = 0.2
# An older version is kept for this long after it was last asked for: a linker may still be on it.
_OVERLAP_SECONDS = 60
# For the calls that began on the version before, to open its files before they are removed.
_LAST_CALLS_SECONDS = 0.3
_RETRY_SECONDS = 30
_is_polling = threading.Event()
_followers: WeakSet["Following[Any]"] = WeakSet()


@dataclass(eq=False)
class _Load(Generic[View]):
    version: Manifest
    lease: ExitStack
    # Of every version that has these parts.
    ids: set[str] = field(default_factory=set)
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
        self._stored: tuple[bytes | None, Manifest] | None = None
        self._last_call = 0.0
        _followers.add(self)

    def get(self, snapshot: str = "") -> tuple[str, View | None]:
        """The id and the view, if any, of the version asked for if it is still loaded, else of the newest."""
        now = time.monotonic()
        is_busy, self._last_call = now - self._last_call < _QUIET_SECONDS, now
        newest = self._newest()
        if None in self._key(newest):
            return newest.id, None
        self._drop_overwritten()
        for kept in self._loads.values():
            if snapshot in kept.ids and kept.view is not None:
                kept.asked_for = now
                return snapshot, kept.view
        load = self._start(newest)
        if not load.done.is_set():
            remaining = remaining_seconds()
            if self._in_use is None or remaining is None:
                load.done.wait()
            elif not is_busy:
                load.done.wait(remaining / 3)
        if load.view is not None:
            return newest.id, load.view
        if load.error and self._key(self._newest()) != self._key(newest):
            # A writer replaced the parts, and removed them, while they were being opened.
            return self.get()
        if in_use := self._in_use:
            return in_use.version.id, in_use.view
        raise load.error or NoDataError("The data has just been removed.")

    def refresh(self) -> None:
        """Load a new version before any call asks for it, and let go of old ones."""
        newest = self._newest()
        key = self._key(newest)
        # With nothing in use, a failed load would be repeated at every poll.
        if None in key or (self._in_use is None and key in self._loads):
            return
        load, now = self._start(newest), time.monotonic()
        if load.done.is_set() and now > load.ended + _LAST_CALLS_SECONDS:
            with self._lock:
                for older in set(self._loads.values()) - {load}:
                    older.lease.close()
        if self._keep(lambda each: each is self._in_use or each.asked_for > now - _OVERLAP_SECONDS):
            # A view's caches refer back to it, so counting references would not free it.
            gc.collect()

    def _key(self, version: Manifest) -> _Key:
        return tuple(map(version.parts.get, self._parts))

    def _newest(self) -> Manifest:
        text = self._home.manifest_text()
        if self._stored and self._stored[0] == text:
            return self._stored[1]
        try:
            newest = self._home.current()
        except StorageError as error:
            if self._in_use is None or self._stored is None:
                raise
            _report_failure("", error)
            newest = self._stored[1]
        self._stored = text, newest
        if None in self._key(newest):
            self._keep(lambda _: False)
        self._report_version()
        return newest

    def _keep(self, is_wanted: Callable[[_Load[View]], bool]) -> bool:
        """Let go of every other load. True if there was one."""
        with self._lock:
            unwanted = {key: load for key, load in self._loads.items() if not is_wanted(load)}
            # A new dictionary, since other threads read the old one without the lock.
            self._loads = {key: load for key, load in self._loads.items() if key not in unwanted}
            for load in unwanted.values():
                load.lease.close()
                if load is self._in_use:
                    self._in_use = None
        return bool(unwanted)

    def _drop_overwritten(self) -> None:
        """Mapped files change with the disk, so such a view would give wrong answers."""
        if spoilt := [
            load
            for load in self._loads.values()
            if load.view is not None and any(map(load.version.is_overwritten, self._parts))
        ]:
            self._keep(lambda load: load not in spoilt)

    def _report_version(self) -> None:
        assert self._stored
        newest = self._stored[1]
        key = self._key(newest)
        load = self._loads.get(key)
        if None in key or (load and load.view is not None):
            metrics.DATA.info({"snapshot": newest.id})

    def _start(self, version: Manifest) -> _Load[View]:
        key = self._key(version)
        started, load = time.monotonic(), self._loads.get(key)
        if load is None or (load.error and started > load.ended + self._rest()):
            self._keep(lambda each: each is self._in_use or each.ended == 0 or each.ended > started)
        with self._lock:
            if (load := self._loads.get(key)) is None:
                # Only a server would notice that it can let go.
                folders = [version.store / name for name in key if name and _is_polling.is_set()]
                load = _Load(version, lease(folders))
                self._loads = self._loads | {key: load}
                threading.Thread(target=self._run, args=(load,), daemon=True).start()
            load.ids.add(version.id)
            load.asked_for = time.monotonic()
        return load

    def _rest(self) -> float:
        """How long a failed load is left alone. With nothing else to answer from, each call tries again."""
        return _RETRY_SECONDS if self._in_use else 0

    def _run(self, load: _Load[View]) -> None:
        try:
            for part in self._parts:
                load.version.folder(part)
            view = self._load(load.version)
        except Exception as error:
            with self._lock:
                load.lease.close()
            load.ended = time.monotonic()
            load.error = error if isinstance(error, AskmeshError) else _unreadable(error)
            if self._in_use:
                _report_failure(load.version.id, load.error)
        else:
            load.ended, load.view = time.monotonic(), view
            with self._lock:
                assert self._stored
                is_newest = self._key(self._stored[1]) == self._key(load.version)
                if load in self._loads.values() and (self._in_use is None or is_newest):
                    self._in_use = load
            self._report_version()
            metrics.LOADS.labels("ok").inc()
        finally:
            load.done.set()


def _unreadable(error: Exception) -> StorageError:
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:250]
    unreadable = StorageError(f"Cannot load the stored data ({cause}). Run `askmesh repair`.")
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

    _is_polling.set()
    threading.Thread(target=poll, daemon=True).start()
