"""`askmesh import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from askmesh_cli.account import TeachOption, print_account, progress_bar, teach_graph
from askmesh_cli.options import DeviceOption, HomeOption, open_home


def import_files(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Graph files, tables, or folders of them.")
    ],
    teach: TeachOption = True,
    skip_broken: Annotated[
        bool, typer.Option("--skip-broken", help="Skip broken lines, and count them.")
    ] = False,
    layout: Annotated[
        Literal["triples", "table"] | None,
        typer.Option("--as", help="What a file of three columns holds, if that was judged wrongly."),
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option("--dates", help="How to read 01/02/2024.")
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None,
        typer.Option("--decimal", help="The decimal mark, for 1,250 or 1.250."),
    ] = None,
    doubtful_rows: Annotated[
        Literal["keep", "drop"] | None,
        typer.Option(
            "--doubtful-rows", help="For a row that could be a record, or a total or a section's name."
        ),
    ] = None,
    all_rows: Annotated[
        bool, typer.Option("--all-rows", help="Take every row below the header as a record, even a total.")
    ] = False,
    tables: Annotated[
        Literal["one", "several"] | None,
        typer.Option("--tables", help="Whether empty rows and columns on a sheet part several tables."),
    ] = None,
    copies: Annotated[
        Literal["replace", "keep"] | None,
        typer.Option("--copies", help="What to do with an earlier file that has many of the same rows."),
    ] = None,
    keep_secrets: Annotated[
        bool, typer.Option("--keep-secrets", help="Also store columns of passwords, hashes and API keys.")
    ] = False,
    mapping: Annotated[
        Path | None,
        typer.Option("--mapping", metavar="FILE", help="Corrections, as `schema --write` lays them out."),
    ] = None,
    home: HomeOption = None,
    device: DeviceOption = None,
) -> None:
    """Add CSV, Excel, Parquet, JSON, SQLite, RDF or triple files, or bring them up to date."""
    from askmesh_ingest.readers.staging import Options
    from askmesh_ingest.sources import add_sources
    from askmesh_ingest.staged import Layout

    options = Options(
        skip_broken=skip_broken,
        copies=copies,
        keep_secrets=keep_secrets,
        layout=Layout(layout) if layout else None,
        day_first=dates == "day-first" if dates else None,
        decimal_comma=decimal == "comma" if decimal else None,
        doubtful_rows=doubtful_rows,
        all_rows=all_rows,
        tables=tables,
    )
    with open_home(home).draft() as draft:
        with progress_bar() as progress:
            account = add_sources(draft, paths, options, progress, mapping)
        if "graph" in draft.parts:
            teach_graph(draft, account, teach, device)
    print_account(account)
