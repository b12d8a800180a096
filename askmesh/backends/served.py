"""Keeps a service's view of the graph in step with the manifest."""

import threading
from collections.abc import Callable, Hashable
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from askmesh.backends.base import Backend
from askmesh.backends.graph import Graph
from askmesh.backends.local.graph import LocalGraph
from askmesh.errors import NoDataError
from askmesh.home import Home, Manifest, check_format_in
from askmesh.serving.metrics import report_model
from askmesh.storage.following import Following

View = TypeVar("View")
LESSONS_RECORD = "lessons.json"
_NO_GRAPH = "No graph has been imported. Run `askmesh import PATH`, or try --demo."
_OPEN: WeakValueDictionary[Hashable, Graph] = WeakValueDictionary()
_OPENING = threading.Lock()


def graph_folders(manifest: Manifest) -> tuple[Path, Path]:
    """The snapshot, and the lessons that go with it."""
    graph, lessons = manifest.folder("graph"), manifest.folder("lessons")
    if graph is None or lessons is None:
        raise NoDataError(_NO_GRAPH)
    check_format_in(lessons / LESSONS_RECORD)
    return graph, lessons


def _shared_graph(folder: Path | None) -> Graph:
    """The services of one process share its catalog, its database and that database's memory."""
    if folder is None:
        raise NoDataError(_NO_GRAPH)
    # Files that were overwritten or repaired are opened afresh.
    key = folder, frozenset((file.name, file.stat().st_ctime_ns) for file in folder.iterdir())
    with _OPENING:
        return _OPEN.get(key) or _OPEN.setdefault(key, LocalGraph(folder))


def backend_of(manifest: Manifest) -> Callable[[], Backend]:
    """The back end of one version of the data, which is opened when it is first asked for."""
    return cache(lambda: _shared_graph(manifest.folder("graph")).backend)


class ServedBackend:
    """The back end of a data folder, which follows each new import. Threads may share it."""

    def __init__(self, home: Home) -> None:
        def open_version(manifest: Manifest) -> tuple[str, Backend, Graph]:
            graph = _shared_graph(manifest.folder("graph"))
            return manifest.parts["graph"], graph.backend, graph  # It is shared only while it is held.

        self._following = Following(home, ("graph",), open_version)

    def get(self, snapshot: str = "") -> Backend:
        """That of the version asked for if it is still loaded, else of the newest."""
        return self.versioned(snapshot)[1]

    def versioned(self, snapshot: str = "") -> tuple[str, Backend]:
        """The same, after a name that changes only when its data does, and not with training or indexing."""
        view = self._following.get(snapshot)[1]
        if view is None:
            raise NoDataError(_NO_GRAPH)
        return view[:2]


class Served(Generic[View]):
    def __init__(self, home: Home, load: Callable[[Graph, Path], View]) -> None:
        def open_version(manifest: Manifest) -> View:
            graph, lessons = graph_folders(manifest)
            view = load(_shared_graph(graph), lessons)
            report_model("graph weights", lessons.name)
            return view

        self._following = Following(home, ("graph", "lessons"), open_version)

    def get(self, snapshot: str = "") -> tuple[str, View]:
        """The version asked for if it is still stored, else the newest, with its id."""
        version, view = self._following.get(snapshot)
        if view is None:
            raise NoDataError(_NO_GRAPH)
        return version, view
