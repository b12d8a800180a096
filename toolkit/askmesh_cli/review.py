"""`askmesh review`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from askmesh.errors import BadInputError
from askmesh_cli.account import progress_bar
from askmesh_cli.options import DemoOption, HomeOption, settings_from

if TYPE_CHECKING:
    from askmesh_gateway.review.store import ReviewStore

app = typer.Typer(help="Set up the review of warrants, and see its results.", rich_markup_mode=None)


def _store(home: Path | None, demo: bool) -> "ReviewStore":
    from askmesh_gateway.review.store import ReviewStore

    return ReviewStore.of(settings_from(demo, upgrade=False, home=home, linker=None, ranker=None, web=None))


def _select_keywords(store: "ReviewStore") -> None:
    from askmesh_study.review.keywords import select_keywords

    with progress_bar() as progress:
        count = select_keywords(store, progress)
    print(f"Arguments given keywords: {count:,}.")


@app.command()
def add(
    file: Annotated[Path, typer.Argument(help="A CSV with the columns claim and premise.", metavar="FILE")],
    home: HomeOption = None,
    demo: DemoOption = False,
) -> None:
    """Add arguments to review."""
    from askmesh_gateway.review.arguments import add_argument
    from askmesh_study.review.intake import read_arguments

    arguments, incomplete, opposing = read_arguments(file)
    store = _store(home, demo)
    with store.writing() as database:
        added = [add_argument(database, argument, "imported") for argument in arguments]
    print(f"New arguments: {sum(new for new, _ in added):,}. New warrants: {sum(new for _, new in added):,}.")
    if incomplete:
        print(f"Rows left out for lacking a claim or a premise: {incomplete:,}.")
    if opposing:
        print(f"Premises left out for opposing their claim: {opposing:,}.")
    _select_keywords(store)
    print("Review them under Write and Score, on the page of `askmesh serve`.")


@app.command()
def keywords(home: HomeOption = None, demo: DemoOption = False) -> None:
    """Pre-select keywords for the answers logged since the last time."""
    _select_keywords(_store(home, demo))


@app.command()
def test(
    file: Annotated[
        Path | None,
        typer.Argument(help="Your own test: claim, premise, warrant and distractor.", metavar="[FILE]"),
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Require no test.")] = False,
    home: HomeOption = None,
    demo: DemoOption = False,
) -> None:
    """Make reviewers pass a qualifying test first."""
    if file and off:
        raise BadInputError("--off takes no file. Leave one out.")
    from askmesh_gateway.review.qualifying import set_test
    from askmesh_study.review.intake import BUILT_IN_TEST, read_test

    questions = [] if off else read_test(file or BUILT_IN_TEST)
    set_test(_store(home, demo), questions)
    print(
        "No test is required." if off else f"Reviewers must now pass the test. Questions: {len(questions)}."
    )


@app.command()
def report(
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    home: HomeOption = None,
    demo: DemoOption = False,
) -> None:
    """Show mean scores and agreement, by method and topic."""
    from google.protobuf.json_format import MessageToJson

    from askmesh_cli.display import one_line
    from askmesh_gateway.review.report import make_report

    with _store(home, demo).reading() as database:
        results = make_report(database)
    if as_json:
        print(MessageToJson(results, always_print_fields_with_no_presence=True))
        return
    print(
        f"Arguments: {results.arguments:,}. Judgements: {results.judgements:,}, "
        f"of which a warrant was needed in {results.needed:,}."
    )
    if not results.rows:
        print(
            "There are no warrants yet. Add arguments with `askmesh review add FILE`, and write on the page."
        )
        return
    print(f"\n{'Method':21}  Warrants  Scores  Mean  Alpha  Topic")
    for row in results.rows:
        mean = f"{row.mean:.2f}" if row.HasField("mean") else "-"
        alpha = f"{row.alpha:.2f}" if row.HasField("alpha") else "-"
        topic = one_line(row.topic) or "(all)"
        print(f"{row.method:21}  {row.warrants:8,}  {row.scores:6,}  {mean:>4}  {alpha:>5}  {topic}")


@app.command()
def export(
    table: Annotated[
        Literal["warrants", "scores", "judgements", "feedback", "questions"],
        typer.Argument(help="What to print."),
    ] = "warrants",
    home: HomeOption = None,
    demo: DemoOption = False,
) -> None:
    """Print stored work as CSV."""
    from askmesh_study.review.export import export_table

    # Excel takes CSV for UTF-8 only after a byte-order mark.
    with open(sys.stdout.fileno(), "w", encoding="utf-8-sig", newline="", closefd=False) as output:
        export_table(_store(home, demo), table, output)
