"""`askmesh train`."""

from pathlib import Path
from typing import Annotated

import typer

from askmesh.errors import BadInputError
from askmesh_cli.options import DeviceOption, HomeOption


def train(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Question files with answers.", metavar="FILE...")
    ] = None,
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
    if bool(files) == (again or forget):
        raise BadInputError("Give either question files, or --again or --forget. See `askmesh train --help`.")
    from askmesh.home import Home
    from askmesh.settings import load_settings
    from askmesh_teach import training

    settings = load_settings(home=home, device=device)
    if not files:
        training.reteach(Home(settings.home), forget)
        print("Taught again from the shipped weights.")
        return
    outcome = training.train(Home(settings.home), files, settings.device)
    if not outcome.explained:
        raise BadInputError(
            "No query over the graph gives these answers. Write them as the graph stores them."
        )
    checked = f"{outcome.held_back:,} held-back examples" if outcome.held_back else "these same few examples"
    print(f"Found a query for {outcome.explained:,} of {outcome.examples:,} examples.")
    print(f"F1 on {checked}: {outcome.before:.3f} before, {outcome.after:.3f} after.")
    print("Saved the new weights." if outcome.kept else "Kept the old weights, and stored nothing.")
