"""`askmesh check`."""

from collections import Counter
from contextlib import closing
from typing import Annotated, Literal

import typer

from askmesh.errors import AskmeshError, BadInputError
from askmesh_cli import options


def check(
    service: Annotated[
        Literal["linker", "ranker", "web"], typer.Argument(help="The service that it replaces.")
    ],
    address: Annotated[str | None, typer.Argument(help="Where it listens.", metavar="ADDR")] = None,
    image: Annotated[
        str | None, typer.Option(help="Start it from this Docker image, in place of ADDR.", metavar="IMAGE")
    ] = None,
    demo: options.DemoOption = False,
    home: options.HomeOption = None,
    device: options.DeviceOption = None,
) -> None:
    """Test a replacement service against the contract."""
    if (address is None) == (image is None):
        raise BadInputError(f"Give either an address or an image: `askmesh check {service} ADDR` or --image.")

    from askmesh.channels import Connection
    from askmesh.endpoints import ENDPOINTS
    from askmesh.home import Home
    from askmesh_cli.containers import replaced, replies_within
    from askmesh_cli.display import one_line
    from askmesh_teach.evaluation.contract.checking import check_service

    addresses = {"linker": None, "ranker": None, "web": None, service: address}
    settings = options.settings_from(demo, None, upgrade=True, home=home, device=device, **addresses)
    counts: Counter[str] = Counter()
    with (
        replaced(settings, {} if image is None else {service: image}) as settings,
        closing(
            Connection(getattr(settings, service), settings.plain_token, settings.deadline_seconds)
        ) as connection,
    ):
        if address is not None:
            # It is often started on the line before. If it never comes, the first check says so.
            replies_within(settings.deadline_seconds, ENDPOINTS[service], address, settings)
        for status, name, detail in check_service(ENDPOINTS[service], connection, Home(settings.home)):
            counts[status] += 1
            print(f"{status:9}{name}" + (f"\n{'':11}{one_line(detail)}" if detail else ""), flush=True)
    del counts["absent"]
    if counts["failed"]:
        raise AskmeshError(
            f"The {service} service failed {counts['failed']} of {counts.total()} checks. "
            "The comments in protos/askmesh/v1 say what each field must hold."
        )
    print(f"\nThe {service} service passed {counts['ok']} of {counts.total()} checks, and failed none.")
    if counts["untested"]:
        advice = "" if service == "web" else " If it has other data, name that with --home or --demo."
        print(f"Its replies held nothing for the untested ones to look at.{advice}")
