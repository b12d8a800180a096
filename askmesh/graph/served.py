"""Keeps a service's view of the graph in step with the manifest."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from askmesh.errors import NoDataError
from askmesh.graph.labels import Labels
from askmesh.graph.snapshot import Graph
from askmesh.home import Home, Manifest

View = TypeVar("View")
_KEPT_VERSIONS = 2
_log = logging.getLogger(__name__)


def graph_folders(manifest: Manifest) -> tuple[Path, Path]:
    """The snapshot, and the lessons that go with it."""
    graph, lessons = manifest.folder("graph"), manifest.folder("lessons")
    if graph is None or lessons is None:
        raise NoDataError("No graph has been imported. Run `askmesh import PATH`, or try --demo.")
    return graph, lessons


class Served(Generic[View]):
    def __init__(self, home: Home, load: Callable[[Graph, Labels, Path], View]) -> None:
        self._home = home
        self._load = load
        self._views: dict[tuple[Path, Path], tuple[str, View]] = {}
        self._broken: set[tuple[Path, Path]] = set()
        self._loading = threading.Lock()

    def get(self, snapshot: str = "") -> tuple[str, View]:
        """The version asked for if it is still stored, else the newest, with its id."""
        versions = self._home.versions()
        manifest = next((version for version in versions if snapshot and version.id == snapshot), versions[0])
        folders = graph_folders(manifest)
        if loaded := self._views.get(folders):
            return manifest.id, loaded[1]
        with self._loading:
            if folders not in self._views and folders not in self._broken:
                self._open(manifest.id, folders)
            return self._views.get(folders) or next(reversed(self._views.values()))

    def _open(self, version: str, folders: tuple[Path, Path]) -> None:
        graph, lessons = folders
        try:
            view = self._load(Graph(graph), Labels.load(lessons), lessons)
        except Exception:
            if not self._views:
                raise
            _log.exception("Cannot load data version %s; keeping the one before.", version)
            self._broken.add(folders)
        else:
            self._views = dict([*self._views.items(), (folders, (version, view))][-_KEPT_VERSIONS:])
