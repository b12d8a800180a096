"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from askmesh.errors import BadInputError

if TYPE_CHECKING:
    from askmesh.home import Home
    from askmesh.settings import Settings

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", file_okay=False, help="The data folder; also ASKMESH_HOME.", metavar="FOLDER"),
]
DeviceOption = Annotated[
    str | None, typer.Option("--device", help="Where the networks run and learn.", metavar="auto|cpu|cuda")
]
DemoOption = Annotated[bool, typer.Option("--demo", help="Use the built-in data.")]
SourceOption = Annotated[
    Literal["auto", "graph", "text", "both"],
    typer.Option("--source", help="Where to look; auto reads text unless the graph is confident."),
]
ReaderOption = Annotated[
    Literal["neural", "shapaqa", "snippets", "sentences"] | None,
    typer.Option("--reader", help="How text is read; the last two are baselines."),
]
GivenTopicsOption = Annotated[
    bool, typer.Option("--given-topics", help="Use each line's topics as its topic entities.")
]
SqlOption = Annotated[bool, typer.Option("--sql", help="Show the query's SQL too.")]
ServerOption = Annotated[str | None, typer.Option("--server", help="Ask a running gateway.", metavar="ADDR")]
LinkerOption = Annotated[str | None, typer.Option("--linker", help="Use the linker there.", metavar="ADDR")]
RankerOption = Annotated[str | None, typer.Option("--ranker", help="Use the ranker there.", metavar="ADDR")]
WebOption = Annotated[str | None, typer.Option("--web", help="Use the web QA there.", metavar="ADDR")]

# "sql" is text for people, with the query's SQL.
OutputForm = Literal["text", "sql", "json", "csv"]


def output_form(as_json: bool, as_csv: bool, sql: bool) -> OutputForm:
    if as_csv and (as_json or sql):
        raise BadInputError(
            f"--csv prints only the rows. Leave out --{'json' if as_json else 'sql'}, or --csv."
        )
    return "csv" if as_csv else "json" if as_json else "sql" if sql else "text"


def open_home(path: Path | None, upgrade: bool = True) -> "Home":
    from askmesh.home import Home
    from askmesh.settings import load_settings
    from askmesh_cli.upgrading import upgraded

    home = Home(load_settings(home=path).home)
    return upgraded(home) if upgrade else home


def settings_from(demo: bool, server: str | None = None, upgrade: bool = True, **options: Any) -> "Settings":
    """The settings of a command that answers; with `demo`, their home is the built-in data."""
    from askmesh.settings import load_settings

    given = [name for name in ("linker", "ranker", "web") if options[name] is not None] + ["demo"] * demo
    if server is not None and given:
        raise BadInputError(f"--{given[0]} has no effect on the gateway at --server. Leave one out.")
    settings = load_settings(**options)
    if demo:
        from askmesh_cli.demo_home import demo_home

        return settings.model_copy(update={"home": demo_home()})
    if upgrade and server is None:
        open_home(settings.home)
    return settings
