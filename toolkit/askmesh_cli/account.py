"""What the commands that change the graph share: a progress bar, teaching, and the printed account."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from askmesh.home import Manifest
    from askmesh_ingest.account import Account
    from askmesh_ingest.readers.staging import Progress

TeachOption = Annotated[
    bool,
    typer.Option(
        "--teach/--no-teach",
        help="Adapt the networks to RDF or triples. It does nothing for tables.",
    ),
]
_BRIEF = 20


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    from askmesh_cli.display import one_line

    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1.0)
        # A finished task would stop the clock, and the next one shares it.
        yield lambda doing, done: bar.update(task, description=one_line(doing), completed=min(done, 0.99))


def teach_graph(draft: "Manifest", account: "Account", teach: bool, device: str | None = None) -> None:
    from askmesh.settings import load_settings
    from askmesh_ingest.account import graph_folder
    from askmesh_teach.training.lessons import adapt
    from askmesh_teach.training.samples import sample_questions

    lost = adapt(draft, teach, load_settings(device=device).device)
    account.notes += [f"No query fits the example “{each}” any more. Train it again." for each in lost]
    account.questions = sample_questions(draft)
    account.save(graph_folder(draft))


def print_account(account: "Account", in_full: bool = False) -> None:
    limit = None if in_full else _BRIEF
    print(f"Facts: {account.facts:,}. Named things: {account.entities:,}.")
    _print_lines("Tables", account.tables, limit)
    for title, counted in (("Types", account.types), ("Relations", account.relations)):
        entries = [f"{label} ({count:,})" for label, count in counted]
        _print_lines(title, entries if in_full else [", ".join(_cut(entries, limit))], None)
    _print_lines("Definitions", account.definitions, limit)
    _print_lines("Notes", account.notes, limit)
    _print_lines("Try asking", account.questions, limit)
    print("\nTo correct a name, key, type or synonym: askmesh schema --write mapping.toml")


def _cut(entries: list[str], limit: int | None) -> list[str]:
    left_out = len(entries) - len(entries[:limit])
    return entries[:limit] + ([f"and {left_out:,} more (askmesh schema --all)"] if left_out else [])


def _print_lines(title: str, lines: list[str], limit: int | None) -> None:
    from askmesh_cli.display import one_line

    if lines:
        print(f"\n{title}")
    for line in _cut(lines, limit):
        print(
            textwrap.fill(
                one_line(line), 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
            )
        )
