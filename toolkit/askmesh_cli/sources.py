"""`askmesh sources`."""

import sys
from typing import Annotated

import typer

from askmesh_cli.account import TeachOption, progress_bar, teach_graph
from askmesh_cli.options import HomeOption, open_home


def sources(
    remove: Annotated[
        list[str] | None,
        typer.Option(
            "--remove", metavar="NAME", help="Take out a source, by its name, path or folder. Repeatable."
        ),
    ] = None,
    teach: TeachOption = True,
    home: HomeOption = None,
) -> None:
    """List the stored files, or take some out of the graph."""
    from askmesh import documents
    from askmesh_cli.display import one_line
    from askmesh_ingest.staged import source_names, staged_sources

    folder = open_home(home)
    if remove:
        from askmesh_ingest.sources import remove_sources

        with folder.draft() as draft:
            with progress_bar() as progress:
                account = remove_sources(draft, remove, progress)
            if account:
                teach_graph(draft, account, teach)
    manifest = folder.current()
    staged = staged_sources(manifest)
    names = [one_line(name) for name in source_names(staged)]
    width = max(map(len, names), default=0)
    for name, source in zip(names, staged, strict=True):
        print(
            f"{name:{width}}  {sum(table.rows for table in source.tables):>11,} rows  {one_line(source.path)}"
        )
    if not staged:
        print("Nothing is imported. Add data with `askmesh import PATH`.")
    index = manifest.folder(documents.PART)
    if files := documents.DocumentIndex(index).files() if index else []:
        print("\nDocuments, which `askmesh index --forget PATH` takes out:")
        for path, passages in files:
            print(f"{passages:>9,} passages  {one_line(path)}")
    print(f"The data folder is {one_line(str(folder.path))}.", file=sys.stderr)
