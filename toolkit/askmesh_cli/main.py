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
    repair,
    review,
    run,
    schema,
    sentences,
    serve,
    sources,
    suggest,
    train,
    warrants,
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

# In the order that --help lists them. A description too long for that list has a short_help.
app.command("import", short_help="Add tables or graph files.")(importing.import_files)
app.command("index", short_help="Add documents.")(index.index)
# It takes stray words, so as to say that they need quotes.
app.command("ask", context_settings={"allow_extra_args": True})(ask.ask)
app.command("run", short_help="Run a query's tree, and print its rows.")(run.run)
app.command("serve")(serve.serve)
app.command("mcp", short_help="Offer asking as a tool to agents, by MCP.")(mcp.mcp)
app.command("schema")(schema.schema)
app.command("sources")(sources.sources)
app.command("repair")(repair.repair)
app.command("suggest", short_help="Generate questions and answers from your data.")(suggest.suggest)
app.command("train")(train.train)
app.command("eval", short_help="Score a question file, or compare two configurations.")(evaluate.evaluate)
app.command("check")(check.check)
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
    # torch's threads would spin while they wait for each other, so beside other work training would crawl.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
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
