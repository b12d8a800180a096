"""The `askmesh` command. Its subcommands import heavy libraries only once they run."""

import os
import sys
from typing import Annotated, NoReturn

import typer

from askmesh.errors import AskmeshError
from askmesh_cli import (
    ask,
    check,
    evaluate,
    importing,
    index,
    mcp,
    models,
    review,
    schema,
    sentences,
    serve,
    sources,
    suggest,
    train,
    warrants,
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

# One line for each command, in the order that --help lists them.
app.command("ask")(ask.ask)
app.command("serve")(serve.serve)
app.command("mcp")(mcp.mcp)
app.command("eval")(evaluate.evaluate)
app.command("check")(check.check)
app.command("import")(importing.import_files)
app.command("index")(index.index)
app.command("schema")(schema.schema)
app.command("sources")(sources.sources)
app.command("train")(train.train)
app.command("suggest")(suggest.suggest)
app.add_typer(models.app, name="models")
app.add_typer(review.app, name="review")
app.add_typer(sentences.app, name="sentences")
app.add_typer(warrants.app, name="warrants")


@app.callback(invoke_without_command=True)
def _before_any_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Answer questions from your own graph, tables and documents, with evidence."""
    if version:
        from importlib import metadata

        print("askmesh", metadata.version("askmesh"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def _fail(message: str, status: int = 1) -> NoReturn:
    # Messages quote file names and users' text, which may hold line breaks or terminal codes.
    line = "".join(character if character.isprintable() else " " for character in message)
    print(f"askmesh: {line}", file=sys.stderr)
    sys.exit(status)


def main() -> NoReturn:
    # numpy's products here are tiny, and its idle threads spin on cores that other services need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        sys.exit(app(prog_name="askmesh", standalone_mode=False))
    except AskmeshError as error:
        _fail(str(error))
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "askmesh"
        _fail(f"{error.format_message().rstrip('.')}. See `{command} --help`.", error.exit_code)
    except typer.Abort:
        _fail("Stopped.", 130)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")
