"""Keeps a service's view of the graph in step with the manifest."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from askmesh.backends.local.snapshot import Graph
from askmesh.errors import NoDataError
from askmesh.home import Home, Manifest, check_format_in
from askmesh.models.labels import Labels
from askmesh.serving.metrics import report_model
from askmesh.storage.following import Following

View = TypeVar("View")
LESSONS_RECORD = "lessons.json"
_NO_GRAPH = "No graph has been imported. Run `askmesh import PATH`, or try --demo."


def graph_folders(manifest: Manifest) -> tuple[Path, Path]:
    """The snapshot, and the lessons that go with it."""
    graph, lessons = manifest.folder("graph"), manifest.folder("lessons")
    if graph is None or lessons is None:
        raise NoDataError(_NO_GRAPH)
    check_format_in(lessons / LESSONS_RECORD)
    return graph, lessons


class Served(Generic[View]):
    def __init__(self, home: Home, load: Callable[[Graph, Labels, Path], View]) -> None:
        def open_version(manifest: Manifest) -> View:
            graph, lessons = graph_folders(manifest)
            view = load(Graph(graph), Labels.load(lessons), lessons)
            report_model("graph weights", lessons.name)
            return view

        self._following = Following(home, ("graph", "lessons"), open_version)

    def get(self, snapshot: str = "") -> tuple[str, View]:
        """The version asked for if it is still stored, else the newest, with its id."""
        version, view = self._following.get(snapshot)
        if view is None:
            raise NoDataError(_NO_GRAPH)
        return version, view
