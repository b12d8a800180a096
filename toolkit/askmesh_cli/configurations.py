"""How `eval` asks its questions, and how --versus changes that."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from askmesh.errors import BadInputError
from askmesh_cli import options

if TYPE_CHECKING:
    from askmesh.settings import Settings

_SERVICES = ("linker", "ranker", "web")
_CHANGEABLE = ("source", "given_topics", "reader", "demo", "home", "server", *_SERVICES, "image", "device")


@dataclass(frozen=True)
class Configuration:
    settings: "Settings"
    server: str | None
    # By the name of the service that each replaces.
    images: dict[str, str]
    source: options.SourceOption
    reader: options.ReaderOption
    given_topics: bool


def configured(given: dict[str, Any]) -> Configuration:
    """From the values of `eval`'s options."""
    from askmesh.channels import split_addresses

    # Now, so that a mistake does not wait for the other configuration to finish.
    for address in filter(None, (given[name] for name in ("server", *_SERVICES))):
        split_addresses(address)
    images = _images(given["image"] or ())
    for name in (*images, "server") if images else ():
        if given[name] is not None:
            raise BadInputError(f"--image and --{name} both say what to ask. Leave one out.")
    chosen = {name: given[name] for name in ("home", "device", *_SERVICES)}
    settings = options.settings_from(given["demo"], given["server"], **chosen)
    return Configuration(
        settings, given["server"], images, given["source"], given["reader"], given["given_topics"]
    )


def with_changes(context: typer.Context, changes: str) -> dict[str, Any]:
    """The command's options, less those that an option in `changes` stands in for, and with these."""
    try:
        parsed = context.command.make_context("eval", ["FILE", *shlex.split(changes)], context.parent)
    except ValueError as error:
        raise BadInputError(f"Cannot read --versus ({error}). Pair its quotes.") from None
    changed = {
        name: value
        for name, value in parsed.params.items()
        if name != "file" and (source := parsed.get_parameter_source(name)) and source.name == "COMMANDLINE"
    }
    if not changed or changed.keys() - set(_CHANGEABLE):
        allowed = ", ".join(f"--{name.replace('_', '-')}" for name in _CHANGEABLE)
        raise BadInputError(f"--versus takes one or more of {allowed}, together in quotes.")

    kept = dict(context.params)
    new_images = _images(changed.pop("image", ()))
    replaced = {name for name in _SERVICES if name in changed or name in new_images or "server" in changed}
    kept |= dict.fromkeys(replaced)
    images = {name: image for name, image in _images(kept["image"] or ()).items() if name not in replaced}
    kept["image"] = [f"{name}={image}" for name, image in (images | new_images).items()]
    if "home" in changed:
        # The shell leaves a tilde alone inside quotes.
        changed["home"] = Path(changed["home"]).expanduser()
    if "home" in changed or "server" in changed:
        kept["demo"] = False
    if replaced or changed.keys() & {"home", "demo", "device"}:
        kept["server"] = None
    return kept | changed


def _images(entries: Iterable[str]) -> dict[str, str]:
    images = {}
    for entry in entries:
        name, _, image = entry.partition("=")
        if name not in _SERVICES or not image or name in images:
            raise BadInputError(
                f"Cannot use --image {entry[:100]!r}. Write linker=, ranker= or web=IMAGE, each once."
            )
        images[name] = image
    return images
