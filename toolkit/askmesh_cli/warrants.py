"""`askmesh warrants`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from askmesh.errors import BadInputError
from askmesh_cli.account import progress_bar

app = typer.Typer(help="Study arguments before collecting warrants for them.", rich_markup_mode=None)


@app.command()
def diversity(
    file: Annotated[Path, typer.Argument(help="A table with the columns topic and premise.", metavar="CSV")],
    as_json: Annotated[bool, typer.Option("--json", help="Print each row as one line of JSON.")] = False,
) -> None:
    """Rank topics by how many new words each further premise brings."""
    from askmesh_cli.display import one_line
    from askmesh_study import diversity as study
    from askmesh_study.review.intake import read_arguments

    arguments = read_arguments(file).arguments
    if not arguments:
        raise BadInputError(f"{file} has no premise that supports its topic. Add some, with the stance 1.")
    with progress_bar() as progress:
        topics = study.lemmas_by_topic(arguments, progress)
    rows = [(topic, study.growth(premises), study.published(topic)) for topic, premises in topics.items()]
    rows.sort(key=lambda row: -row[1].rate)
    is_compared = any(theirs for _, _, theirs in rows)
    overall = study.growth([each for premises in topics.values() for each in premises], study.OVERALL_SAMPLE)
    rows.append(("(a sample of all)", overall, study.PUBLISHED_OVERALL if is_compared else None))
    if not as_json:
        print(f" Rate  Premises{'  Paper: rate  premises' * is_compared}  Topic")
    for topic, ours, theirs in rows:
        if as_json:
            print(json.dumps({"topic": topic, **ours._asdict(), "paper": theirs and theirs._asdict()}))
        else:
            beside = f"  {theirs.rate:11.2f}  {theirs.premises:8}" if theirs else " " * 23 * is_compared
            print(f"{ours.rate:5.2f}  {ours.premises:8,}{beside}  {one_line(topic)}")
