"""`askmesh serve`."""

from typing import Annotated, Literal

import typer

from askmesh.errors import BadInputError
from askmesh_cli import options


def serve(
    service: Annotated[
        Literal["gateway", "linker", "ranker", "web"] | None, typer.Argument(help="Run this service alone.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="The gRPC port; the gateway's is 7700.")] = None,
    http_port: Annotated[int | None, typer.Option(help="The HTTP port; the gateway's is 7800.")] = None,
    host: Annotated[str | None, typer.Option(help="Listen there and not on 127.0.0.1.")] = None,
    insecure: Annotated[
        bool, typer.Option("--insecure", help="Allow any --host without a token or TLS.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(help="Processes of each inner service, to use more cores; 1 by default.")
    ] = None,
    demo: options.DemoOption = False,
    home: options.HomeOption = None,
    linker: options.LinkerOption = None,
    ranker: options.RankerOption = None,
    web: options.WebOption = None,
    device: options.DeviceOption = None,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> None:
    """Serve the web page and the API, or run one of the services."""
    if service is not None and workers not in (None, 1):
        raise BadInputError(
            f"--workers needs the whole mesh. Start more of the {service} on other ports, and list their "
            "addresses with commas."
        )
    settings = options.settings_from(
        demo,
        # A service that runs alone shares its data folder with others, and only ever reads it.
        upgrade=service is None,
        home=home,
        port=port,
        http_port=http_port,
        host=host,
        insecure=insecure or None,
        workers=workers,
        linker=linker,
        ranker=ranker,
        web=web,
        device=device,
    )
    if service is None:
        from askmesh_cli.supervisor import supervise

        supervise(settings)
    else:
        from askmesh_cli.service_process import run_service

        run_service(service, settings, supervised)
