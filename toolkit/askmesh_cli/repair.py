"""`askmesh repair`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askmesh.errors import BadInputError, NoDataError, StorageError
from askmesh_cli.account import TeachOption, progress_bar, teach_graph
from askmesh_cli.options import HomeOption, open_home

if TYPE_CHECKING:
    from askmesh.home import Manifest

_MADE_FROM_SOURCES = {"graph", "lessons"}
_DISCARDED = {
    "suggestions": "Took out the suggestions. `askmesh suggest` writes new ones.",
    "examples": "Took out the kept training examples. Run `askmesh train` on them again.",
    "documents": "Took out the document index. Run `askmesh index` on your documents again.",
}


def repair(
    discard: Annotated[
        bool, typer.Option("--discard", help="Also take out damaged parts that cannot be rebuilt.")
    ] = False,
    mapping: Annotated[
        Path | None,
        typer.Option("--mapping", metavar="FILE", help="Corrections to use in place of damaged ones."),
    ] = None,
    teach: TeachOption = True,
    home: HomeOption = None,
) -> None:
    """Check the data folder, and rebuild what is damaged."""
    from askmesh.storage.damage import SOURCE_PREFIX
    from askmesh_cli.display import one_line

    folder = open_home(home, upgrade=False)
    report = []
    with folder.draft() as draft:
        if not draft.parts:
            raise NoDataError(f"Nothing is stored in {folder.path}. Check --home.")
        damaged = {part for part in draft.parts if not draft.is_intact(part)}
        # Parts with no checksums cannot be shown to be whole.
        stale = {part for part in _MADE_FROM_SOURCES if part in damaged or draft.format_of(part) == 1}
        if "mapping" in damaged:
            _replace_corrections(draft, mapping)
            report.append("Replaced the corrections.")
            stale.add("graph")
        elif mapping:
            raise BadInputError("The stored corrections are not damaged. Use `askmesh schema --apply FILE`.")
        for part in sorted(damaged - {"mapping", *_MADE_FROM_SOURCES}):
            if discard or part == "suggestions":
                del draft.parts[part]
                path = part.removeprefix(SOURCE_PREFIX)
                report.append(_DISCARDED.get(part, f"Took out {path}. Import it again."))
                if part.startswith(SOURCE_PREFIX):
                    stale.add("graph")
        if stale and _rebuild(draft, stale, teach):
            report.append("Rebuilt the graph or its lessons from the stored copies of your files.")
    for line in report:
        print(one_line(line))
    # This raises the error of a part that is still damaged, which says how to cure it.
    current = folder.current()
    for part in current.parts:
        current.folder(part)
    print("The data folder is whole.")


def _replace_corrections(draft: "Manifest", file: Path | None) -> None:
    """Never with none, which would bring back the columns that they ignore."""
    from askmesh_ingest.account import stored_account
    from askmesh_ingest.mapping import Mapping, read_mapping, store_corrections

    if file is None and not ("graph" in draft.parts and draft.is_intact("graph")):
        raise StorageError(
            "The stored corrections are damaged, and no graph holds a copy. "
            "Add `--mapping FILE`, with your mapping file, or an empty one to do without them."
        )
    corrections = read_mapping(file) if file else stored_account(draft).mapping
    del draft.parts["mapping"]
    store_corrections(draft, corrections, Mapping())


def _rebuild(draft: "Manifest", stale: set[str], teach: bool) -> bool:
    """False if no source is left to build from."""
    from askmesh_ingest.sources import remove_sources
    from askmesh_teach.training.lessons import adapt

    if "lessons" in stale:
        draft.parts.pop("lessons", None)
    if "graph" in draft.parts and "graph" not in stale:
        adapt(draft, teach)
        return True
    if "graph" in draft.parts and not draft.is_intact("graph"):
        del draft.parts["graph"]
    with progress_bar() as progress:
        account = remove_sources(draft, [], progress)
    if account:
        teach_graph(draft, account, teach)
    return account is not None
