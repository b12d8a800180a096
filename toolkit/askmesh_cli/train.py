"""`askmesh train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askmesh.errors import BadInputError
from askmesh_cli.options import DeviceOption, HomeOption, open_home

if TYPE_CHECKING:
    from askmesh.questions import Question
    from askmesh.settings import Settings

_SHOWN_FAILURES = 5


def train(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Question files with answers.", metavar="FILE...")
    ] = None,
    feedback: Annotated[
        bool, typer.Option("--feedback", help="Learn from replies that were marked or corrected.")
    ] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Start again from the shipped weights and the kept examples.")
    ] = False,
    forget: Annotated[
        bool, typer.Option("--forget", help="Start again, and drop the kept examples.")
    ] = False,
    home: HomeOption = None,
    device: DeviceOption = None,
) -> None:
    """Learn from questions with their answers."""
    if bool(files) + feedback + (again or forget) != 1:
        raise BadInputError(
            "Give just one of question files, --feedback, --again and --forget. See `askmesh train --help`."
        )
    from askmesh.home import Home
    from askmesh.settings import load_settings
    from askmesh_cli.display import one_line
    from askmesh_teach.training import user_examples

    settings = load_settings(home=open_home(home).path, device=device)
    if again or forget:
        user_examples.reteach(Home(settings.home), forget, device=settings.device)
        print(
            "Dropped the kept examples and what they taught."
            if forget
            else "Taught again from the shipped weights."
        )
        return
    marked = _from_feedback(settings) if feedback else []
    if not files and not marked:
        return
    outcome = user_examples.train(Home(settings.home), files or [], settings.device, marked)
    if outcome.several_columns:
        print(f"Not learnt, since the ranker gives only one column: {outcome.several_columns:,}.")
    if outcome.failures:
        print(f"Not learnt, since their SQL cannot be used: {len(outcome.failures):,}.")
        for failure in outcome.failures[:_SHOWN_FAILURES]:
            print(f"  {one_line(failure)}")
    if not outcome.examples:
        print("Stored the examples. None of them could be learnt, so the weights are as they were.")
        return
    if not outcome.explained:
        raise BadInputError(
            "No query over the graph gives these answers. Write them as the graph stores them."
        )
    checked = f"{outcome.held_back:,} held-back examples" if outcome.held_back else "these same few examples"
    print(f"Found a query for {outcome.explained:,} of {outcome.examples:,} examples.")
    print(f"F1 on {checked}: {outcome.before:.3f} before, {outcome.after:.3f} after.")
    print("Saved the new weights." if outcome.kept else "Kept the old weights, and stored nothing.")


def _from_feedback(settings: "Settings") -> list["Question"]:
    """Unlearn what has been marked wrong, and return what is still to learn."""
    from askmesh.home import Home
    from askmesh_gateway.review.feedback import stored_feedback
    from askmesh_gateway.review.store import ReviewStore
    from askmesh_teach.corpora.examples import learnable_examples
    from askmesh_teach.corpora.feedback import changes_from
    from askmesh_teach.training.user_examples import reteach

    home, store = Home(settings.home), ReviewStore.of(settings)
    feedback = stored_feedback(store)
    if not feedback:
        raise BadInputError(
            f"There is no feedback in {store.file}. Give some on the page of `askmesh serve`."
        )
    changes = changes_from(feedback, learnable_examples(home.current()))
    print(f"New examples in the feedback: {len(changes.new):,}.")
    if changes.uncorrected:
        print(f"Marked wrong, and still to be corrected: {changes.uncorrected:,}.")
    if changes.withdrawn:
        reteach(home, forget=False, withdrawn=changes.withdrawn, device=settings.device)
        print(f"Taught again without the kept examples that were marked wrong: {len(changes.withdrawn):,}.")
    return changes.new
