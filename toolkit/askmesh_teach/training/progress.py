"""Progress bars for long work, drawn only on a terminal."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def tracked(items: Sequence[Item], description: str) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, description, console=console, transient=True) if console.is_terminal else items
