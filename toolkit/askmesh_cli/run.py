"""`askmesh run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askmesh.errors import BadInputError
from askmesh.limits import MAX_ANSWERS
from askmesh_cli import options

if TYPE_CHECKING:
    from askmesh.settings import Settings
    from askmesh.v1.memory_ranker_pb2 import RunRequest

# Small enough for a page of wide rows to be ready well within a deadline.
_CSV_PAGE_ROWS = 50_000


def run(
    file: Annotated[
        Path, typer.Argument(help="The query's tree in JSON, or - for standard input.", metavar="FILE")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the page as one line of JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the rows of all pages as CSV.")] = False,
    sql: options.SqlOption = False,
    page_size: Annotated[
        int | None, typer.Option(min=1, max=MAX_ANSWERS, help="The most rows of a page; 1,000 by default.")
    ] = None,
    page_token: Annotated[str, typer.Option(help="Start where an earlier page ended.", metavar="TOKEN")] = "",
    demo: options.DemoOption = False,
    home: options.HomeOption = None,
    server: options.ServerOption = None,
    ranker: options.RankerOption = None,
) -> None:
    """Run a query: a reply's tree, an edited one, or your own."""
    import asyncio

    from askmesh.client import run_request
    from askmesh.messages import from_json
    from askmesh.v1.query_pb2 import Node

    form = options.output_form(as_json, as_csv, sql)
    is_piped = str(file) == "-"
    content = sys.stdin.buffer.read() if is_piped else file.read_bytes()
    try:
        tree = from_json(Node, content, "The input" if is_piped else str(file))
    except BadInputError as error:
        raise BadInputError(f"{error} `askmesh run` takes a query's tree in JSON, and never SQL.") from None
    request = run_request(tree, page_size or _CSV_PAGE_ROWS * as_csv, page_token)
    settings = options.settings_from(demo, server, home=home, linker=None, ranker=ranker, web=None)
    asyncio.run(_print_rows(request, settings, server, form))


async def _print_rows(
    request: "RunRequest", settings: "Settings", server: str | None, form: options.OutputForm
) -> None:
    from askmesh_cli import display
    from askmesh_cli.asking import connect

    async with connect(settings, server) as gateway:
        page = await gateway.run(request)
        if form != "csv":
            display.print_page(page, form)
            return
        display.print_page_as_csv(page, with_headings=True)
        while page.next_page_token:
            request.page_token = page.next_page_token
            page = await gateway.run(request)
            display.print_page_as_csv(page, with_headings=False)
