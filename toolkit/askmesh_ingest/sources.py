"""Adds files to a draft of the data folder, or takes them out, and compiles the graph again."""

from collections.abc import Iterable
from pathlib import Path

from askmesh.home import Manifest
from askmesh_ingest.compiler import compile_graph
from askmesh_ingest.readers.formats import find_files, read_file
from askmesh_ingest.readers.staging import Options, Progress, Staging, no_progress
from askmesh_ingest.staged import PART_PREFIX, Source


def add_sources(
    draft: Manifest, paths: Iterable[Path], options: Options | None = None, progress: Progress = no_progress
) -> None:
    options = options or Options()
    for path in [f for p in paths for f in find_files(p)[0]]:
        source = Source(str(path.resolve()), draft.create(PART_PREFIX + str(path.resolve())))
        read_file(Staging(path, source, options, progress))
        source.save()
    compile_graph(draft, progress)
