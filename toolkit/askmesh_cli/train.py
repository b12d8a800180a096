"""`askmesh train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askmesh.errors import BadInputError
from askmesh_cli.options import DeviceOption, HomeOption, open_home

if TYPE_CHECKING:
    from askmesh.questions import Question
    from askmesh.settings import Settings
    from askmesh_teach.training.learning import Outcome

_MOST_LISTED = 20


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
    from askmesh_teach.training import user_examples

    settings = load_settings(home=open_home(home).path, device=device)
    if again or forget:
        outcome = user_examples.reteach(Home(settings.home), forget, device=settings.device)
        print(
            "Dropped the kept examples and what they taught."
            if forget
            else "Taught again from the shipped weights."
        )
        if outcome.examples:
            _report(outcome)
        return
    marked = _from_feedback(settings) if feedback else []
    if not files and not marked:
        return
    outcome = user_examples.train(Home(settings.home), files or [], settings.device, marked)
    _report(outcome)
    if not outcome.learnt:
        raise BadInputError("No query gives these answers. Write them as the data stores them.")


def _report(outcome: "Outcome") -> None:
    from askmesh_cli.display import one_line

    print(f"Learnt {outcome.learnt:,} of {outcome.examples:,} examples.")
    for question, words in outcome.readings.items():
        print(f"  {one_line(question)} -> {one_line(words)}")
    _list("Not learnt, since their SQL cannot be used", outcome.failures)
    _list('Not learnt, since no query gives their answers (check those, or add "sql")', outcome.unexplained)
    for check in outcome.checks:
        scores = f"{check.before:.3f} before, {check.after:.3f} after"
        print(f"F1 on {check.held_back:,} held-back examples: {scores}.")
        print("Saved the new weights." if check.is_passed else "Kept the old weights.")
    if outcome.lacks_torch:
        print("Skipped fine-tuning, which helps with other wordings, since torch is not installed.")


def _list(title: str, lines: list[str]) -> None:
    from askmesh_cli.display import one_line

    if lines:
        print(f"{title}: {len(lines):,}.")
    for line in lines[:_MOST_LISTED]:
        print(f"  {one_line(line)}")
    if len(lines) > _MOST_LISTED:
        print(f"  and {len(lines) - _MOST_LISTED:,} more")


def _from_feedback(settings: "Settings") -> list["Question"]:
    """Unlearn what has been marked wrong, and return what is still to learn."""
    from askmesh.home import Home
    from askmesh_gateway.review.feedback import stored_feedback
    from askmesh_gateway.review.store import ReviewStore
    from askmesh_teach.corpora.examples import answered_examples
    from askmesh_teach.corpora.feedback import changes_from
    from askmesh_teach.training.user_examples import withdraw

    home, store = Home(settings.home), ReviewStore.of(settings)
    feedback = stored_feedback(store)
    if not feedback:
        raise BadInputError(
            f"There is no feedback in {store.file}. Give some on the page of `askmesh serve`."
        )
    changes = changes_from(feedback, answered_examples(home.current()))
    print(f"New examples in the feedback: {len(changes.new):,}.")
    if changes.uncorrected:
        print(f"Marked wrong, and still to be corrected: {changes.uncorrected:,}.")
    if changes.withdrawn:
        withdraw(home, changes.withdrawn, settings.device)
        print(f"Unlearnt the kept examples that were marked wrong: {len(changes.withdrawn):,}.")
    return changes.new
