"""What the timing scripts share: running the command, serving a home, and timing calls."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

ASKMESH = ("-m", "askmesh_cli")
Item = TypeVar("Item")


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:7.2f} s  {self.cpu_seconds:7.2f} s of CPU  {self.peak_gigabytes:5.2f} GB at most"
        )


def run_python(*arguments: object) -> Usage:
    """What a new interpreter uses. Its peak memory is never below this process's own."""
    command = [sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return Usage(seconds, usage.ru_utime + usage.ru_stime, peak)


def run_askmesh(*arguments: object) -> Usage:
    return run_python(*ASKMESH, *arguments)


@contextmanager
def served(*options: object) -> Iterator[str]:
    """The gateway's gRPC address, while `askmesh serve` runs. Later options override the free ports."""
    command = [sys.executable, *ASKMESH, "serve", "--port", "0", "--http-port", "0", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            found = (re.search(r"--server (\S+)", line) for line in server.stdout or ())
            yield next((match[1] for match in found if match), None) or sys.exit("askmesh serve failed")
        finally:
            server.terminate()


def milliseconds(call: Callable[[Item], object], items: Iterable[Item]) -> list[float]:
    """How long the call takes on each item."""
    times = []
    for item in items:
        started = time.perf_counter()
        call(item)
        times.append(1000 * (time.perf_counter() - started))
    return times


def against(figure: float, target: float) -> str:
    """A ratio beside the most that it may be."""
    return f"{figure:.2f}× (target {target:g}×: {'met' if figure <= target else 'missed'})"
