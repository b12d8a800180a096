"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from askmesh.home import Home

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", file_okay=False, help="The data folder; also ASKMESH_HOME.", metavar="FOLDER"),
]
DeviceOption = Annotated[
    str | None, typer.Option("--device", help="Where the ranker runs.", metavar="auto|cpu|cuda")
]


def open_home(path: Path | None) -> "Home":
    from askmesh.home import Home
    from askmesh.settings import load_settings

    return Home(load_settings(home=path).home)
