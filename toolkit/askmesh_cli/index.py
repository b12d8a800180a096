"""`askmesh index`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from askmesh_cli.options import HomeOption, open_home


def index(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Documents, or folders of them.")],
    forget: Annotated[bool, typer.Option("--forget", help="Take them out of the index instead.")] = False,
    home: HomeOption = None,
) -> None:
    """Add text, Markdown, JSON Lines, HTML, PDF and DOCX documents, or bring them up to date."""
    from rich.console import Console
    from rich.progress import track

    from askmesh_cli.display import one_line
    from askmesh_ingest.documents.formats import FORMATS
    from askmesh_ingest.documents.indexer import forget_documents, index_documents
    from askmesh_ingest.listing import listed

    if forget:
        report = forget_documents(open_home(home), paths)
    else:
        bar = partial(
            track,
            description="Indexing",
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        report = index_documents(open_home(home), paths, bar)
    for line in report.skipped:
        print(f"askmesh: {one_line(line)}", file=sys.stderr)
    if report.added or report.unchanged or report.removed or not report.skipped:
        print(
            f"Files: {report.added:,} indexed ({report.passages:,} passages), "
            f"{report.unchanged:,} unchanged, {report.removed:,} removed, {len(report.skipped):,} skipped."
        )
    if report.passed_over:
        print(f"Not indexed, as they are not {FORMATS}: {one_line(listed(report.passed_over))}.")
    if report.links:
        links = one_line(listed(report.links))
        print(
            f"Not indexed, as they are links that lead out of their folder: {links}. To index one, name it."
        )
    if report.skipped:
        raise typer.Exit(1)
