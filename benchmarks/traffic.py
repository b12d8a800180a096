"""What load.py and faults.py share: servers whose processes can be watched, and a load generator."""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from measuring import ASKMESH

from askmesh.errors import AskmeshError
from askmesh.status import status_of

Send = Callable[[], Awaitable[Any]]


class Ready(NamedTuple):
    """A process's `ready` log line."""

    pid: int
    address: str
    url: str
    time: float

    @property
    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, kind: str = "VmRSS") -> float:
        """Resident memory: VmRSS is all of it, and RssAnon leaves out the pages of mapped files."""
        return (
            int(Path(f"/proc/{self.pid}/status").read_text().partition(f"{kind}:")[2].split()[0]) * 1024 / 1e6
        )


class Serving:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        # The latest process of each service, and every one.
        self.ready: dict[str, Ready] = {}
        self.started: list[Ready] = []
        self.events: Counter[str] = Counter()
        self._reading = asyncio.create_task(self._read_log())

    async def _read_log(self) -> None:
        assert self.process.stderr
        async for line in self.process.stderr:
            record = json.loads(line) if line.startswith(b"{") else {}
            self.events[record.get("event", "")] += 1
            if record.get("event") == "ready":
                url, when = record["metrics"].removesuffix("/metrics"), datetime.fromisoformat(record["time"])
                self.started.append(Ready(record["pid"], record["address"], url, when.timestamp()))
                self.ready[record["service"]] = self.started[-1]
            elif line.startswith(b"askmesh:"):
                print(line.decode(), end="", file=sys.stderr)

    async def until_ready(self, service: str, after: float = 0) -> Ready:
        async with asyncio.timeout(600):
            while service not in self.ready or self.ready[service].time < after:
                if self.process.returncode is not None:
                    sys.exit("askmesh serve failed")
                await asyncio.sleep(0.02)
        return self.ready[service]

    async def stop(self) -> None:
        if self.process.returncode is None:
            self.process.terminate()
        await self.process.wait()


@asynccontextmanager
async def serving(*options: object, awaited: str = "gateway") -> AsyncIterator[Serving]:
    command = [sys.executable, *ASKMESH, "serve", "--port=0", "--http-port=0", *map(str, options)]
    server = Serving(
        await asyncio.create_subprocess_exec(*command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    )
    try:
        await server.until_ready(awaited)
        yield server
    finally:
        await server.stop()


class Outcome(NamedTuple):
    ended: float
    seconds: float
    # "full", "without" the sources that were unreachable, or a status code.
    kind: str


async def outcome_of(send: Send) -> Outcome:
    started = time.time()
    try:
        missing = [failure.source for failure in getattr(await send(), "unreachable", ())]
        kind = f"without {' and '.join(missing)}" if missing else "full"
    except AskmeshError as error:
        kind = status_of(error)[0].name
    ended = time.time()
    return Outcome(ended, ended - started, kind)


async def in_turn(
    sends: Iterator[Send], callers: int, outcomes: list[Outcome] | None = None
) -> list[Outcome]:
    """Each caller makes its next call when its last has ended."""
    outcomes = [] if outcomes is None else outcomes

    async def call() -> None:
        for send in sends:
            outcomes.append(await outcome_of(send))

    await asyncio.gather(*(call() for _ in range(callers)))
    return outcomes


async def at_rate(sends: Iterator[Send], per_second: float, seconds: float) -> list[Outcome]:
    """Calls arrive on time, whether or not the earlier ones have ended."""
    started = time.monotonic()
    calls: list[asyncio.Task[Outcome]] = []
    while (elapsed := time.monotonic() - started) < seconds:
        while len(calls) < elapsed * per_second:
            calls.append(asyncio.create_task(outcome_of(next(sends))))
        await asyncio.sleep(0.01)
    return await asyncio.gather(*calls)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"
