"""Brings a data folder that an earlier release wrote to today's format, before a command uses it."""

import shutil
import sys
from contextlib import suppress

from askmesh.errors import AskmeshError, StorageError
from askmesh.home import FORMAT_VERSION, Home, Manifest


def upgraded(home: Home) -> Home:
    """A folder that cannot be upgraded, as on a read-only volume, is left as it is and still answers."""
    with suppress(StorageError):  # The command itself will say what is wrong.
        if _old_parts(home.current()):
            _tell(f"Upgrading {home.path} to this release's format. This happens once.")
            try:
                with home.draft() as draft:
                    advice = _upgrade(draft)
            except (AskmeshError, OSError) as error:
                advice = [f"It was not upgraded, so some counts and sums may be wrong. {error}"]
            for line in advice:
                _tell(line)
    return home


def _old_parts(manifest: Manifest) -> list[str]:
    return [part for part in manifest.parts if manifest.format_of(part) < FORMAT_VERSION]


def _upgrade(draft: Manifest) -> list[str]:
    from askmesh_cli.account import progress_bar
    from askmesh_ingest.account import graph_folder
    from askmesh_ingest.compiler import compile_graph
    from askmesh_ingest.documents.writer import upgrade_index
    from askmesh_ingest.migration import convert_sources
    from askmesh_teach.training.lessons import learn_again
    from askmesh_teach.training.samples import sample_questions

    advice = convert_sources(draft)
    if "graph" in _old_parts(draft):
        with progress_bar() as progress:
            account = compile_graph(draft, progress)
        if "lessons" in draft.parts:
            advice += learn_again(draft)
            account.questions = sample_questions(draft)
            account.save(graph_folder(draft))
    upgrade_index(draft)
    # The other parts are the same in both formats. A copy gains its checksums.
    for part in _old_parts(draft):
        if old := draft.folder(part):
            shutil.copytree(old, draft.convert(part), dirs_exist_ok=True)
    return advice


def _tell(line: str) -> None:
    from askmesh_cli.display import one_line

    print(f"askmesh: {one_line(line)}", file=sys.stderr)
