"""`askmesh schema`."""

from pathlib import Path
from typing import Annotated

import typer

from askmesh_cli.account import TeachOption, print_account, progress_bar, teach_graph
from askmesh_cli.options import HomeOption, open_home


def schema(
    in_full: Annotated[bool, typer.Option("--all", help="List every table, type and relation.")] = False,
    write: Annotated[
        Path | None, typer.Option("--write", metavar="FILE", help="Write a mapping file to correct.")
    ] = None,
    apply: Annotated[
        Path | None, typer.Option("--apply", metavar="FILE", help="Apply a corrected mapping file.")
    ] = None,
    teach: TeachOption = True,
    home: HomeOption = None,
) -> None:
    """Show what was understood of the imported data, or correct it."""
    from askmesh.errors import BadInputError
    from askmesh_ingest.account import stored_account
    from askmesh_ingest.mapping import write_mapping
    from askmesh_ingest.sources import apply_mapping

    if write and apply:
        raise BadInputError("--write and --apply do not go together. Write the file, edit it, then apply it.")
    folder = open_home(home)
    if apply:
        with folder.draft() as draft:
            with progress_bar() as progress:
                account = apply_mapping(draft, apply, progress)
            teach_graph(draft, account, teach)
    else:
        account = stored_account(folder.current())
    if write:
        write_mapping(account.mapping, write)
        print(f"Wrote {write}. Edit it, then run `askmesh schema --apply` on it.")
    else:
        print_account(account, in_full)
