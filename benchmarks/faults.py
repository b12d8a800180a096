"""Kills, restarts and re-imports under load, on the demo's files. It takes a few minutes.

python benchmarks/faults.py [--kills 3]
"""

import argparse
import asyncio
import csv
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from itertools import cycle, takewhile
from pathlib import Path
from typing import Any

import httpx
from measuring import ASKMESH, run_askmesh
from prometheus_client.parser import text_string_to_metric_families
from traffic import Outcome, Serving, in_turn, serving, verdict

from askmesh.client import AsyncClient
from askmesh.home import Home
from askmesh_cli.demo_home import DATA

_DEADLINE = 3
_GRAPH = ("What is the capital of France?", "graph")
_TEXT = ("Who invented the telephone?", "text")


@asynccontextmanager
async def under_load(mesh: Serving, *questions: tuple[str, Any]) -> AsyncIterator[list[Outcome]]:
    """Four callers, from a second before the block until a second after it."""
    outcomes: list[Outcome] = []
    finished = asyncio.Event()
    async with AsyncClient(mesh.ready["gateway"].address, timeout=_DEADLINE) as client:
        sends = cycle(partial(client.ask, question, source=source) for question, source in questions)
        load = asyncio.create_task(in_turn(takewhile(lambda _: not finished.is_set(), sends), 4, outcomes))
        await asyncio.sleep(1)
        try:
            yield outcomes
            await asyncio.sleep(1)
        finally:
            finished.set()
            await load


def _failed(outcomes: list[Outcome]) -> str:
    failed = Counter(outcome.kind for outcome in outcomes if outcome.kind != "full")
    slowest = max(outcome.seconds for outcome in outcomes)
    return (
        f"{failed.total()} of {len(outcomes):,} calls failed (target none: {verdict(not failed)}"
        f"{''.join(f', {kind}' for kind in failed)}), and the slowest took {slowest:.2f} s"
    )


async def kill_each_service(mesh: Serving) -> None:
    for service in ("linker", "ranker", "web"):
        async with under_load(mesh, *[_GRAPH] * 5, _TEXT) as outcomes:
            killed = time.time()
            os.kill(mesh.ready[service].pid, signal.SIGKILL)
            back = (await mesh.until_ready(service, killed)).time
            await asyncio.sleep(2)
        partial_replies = [outcome for outcome in outcomes if outcome.kind != "full"]
        slowest = max(outcome.seconds for outcome in outcomes)
        lag = max([0, *(outcome.ended - back for outcome in partial_replies)])
        is_named = {outcome.kind for outcome in partial_replies} == {f"without {service}"}
        print(
            f"kill -9 of the {service}: {len(partial_replies):,} of {len(outcomes):,} replies are partial "
            f"and name it ({verdict(is_named)}); the slowest took {slowest:.2f} s of its {_DEADLINE} "
            f"({verdict(slowest < _DEADLINE)}); ready after {back - killed:.1f} s, and full answers "
            f"{lag:.2f} s later (target 2 s: {verdict(lag < 2)})"
        )


async def import_again(mesh: Serving, home: Path) -> None:
    added = home.with_name("added.tsv")
    added.write_text("Brindle Works\tfounder\tOna Quill\n")
    async with under_load(mesh, _GRAPH) as outcomes, AsyncClient(mesh.ready["gateway"].address) as client:
        await asyncio.to_thread(run_askmesh, "import", "--no-teach", DATA / "tables", added, "--home", home)
        imported = time.time()
        async with asyncio.timeout(60):
            while "Ona Quill" not in str((await client.ask("Who is the founder of Brindle Works?")).answers):
                await asyncio.sleep(0.05)
        lag = time.time() - imported
    print(f"Re-import: {_failed(outcomes)}; the new fact is answered {lag:.2f} s after the command ends")


def _ranked(replica: Serving) -> float:
    text = httpx.get(f"{replica.ready['ranker'].url}/metrics", trust_env=False).text
    (started,) = (each for each in text_string_to_metric_families(text) if each.name == "grpc_server_started")
    return sum(sample.value for sample in started.samples)


async def restart_replicas(home: Path) -> None:
    async with AsyncExitStack() as servers:

        async def ranker(port: str = "0") -> Serving:
            options = ("ranker", "--home", home, "--port", port)
            return await servers.enter_async_context(serving(*options, awaited="ranker"))

        replicas = [await ranker(), await ranker()]
        addresses = [replica.ready["ranker"].address for replica in replicas]
        mesh = await servers.enter_async_context(serving("--home", home, "--ranker", ",".join(addresses)))
        async with under_load(mesh, _GRAPH) as outcomes:
            shares = [_ranked(replica) for replica in replicas]
            for replica, address in zip(replicas, addresses, strict=True):
                await replica.stop()
                await ranker(address.rpartition(":")[2])
    print(
        f"Two rankers get {shares[0]:.0f} and {shares[1]:.0f} calls. Restarted in turn: {_failed(outcomes)}"
    )


def _stored(home: Path) -> dict[Path, bytes]:
    manifest = Home(home).current()
    return {
        file: file.read_bytes()
        for name in manifest.parts.values()
        for file in (manifest.store / name).iterdir()
    }


def kill_writers(home: Path, kills: int) -> None:
    notes, examples = home.with_name("notes.md"), home.with_name("examples.jsonl")
    notes.write_text("The Marl Bridge is 412 metres long.")
    with (DATA / "tables" / "elements.csv").open() as table:
        rows = list(csv.DictReader(table))[:10]
    lines = [{"question": f"what is the glyph of {row['name']}?", "answers": [row["symbol"]]} for row in rows]
    examples.write_text("\n".join(map(json.dumps, lines)))
    chance, copy = random.Random(6), home.with_name("copy")
    for arguments in (["import", "--no-teach", DATA / "tables"], ["index", notes], ["train", examples]):
        ends: Counter[str] = Counter()
        seconds = run_askmesh(*arguments, "--home", shutil.copytree(home, copy)).seconds
        for _ in range(kills):
            shutil.rmtree(copy)
            before = _stored(shutil.copytree(home, copy))
            command = [sys.executable, *ASKMESH, *map(str, arguments), "--home", str(copy)]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as writer:
                # The first part of a command's time goes on importing libraries.
                time.sleep(chance.uniform(0.3, 1) * seconds)
                writer.kill()
            is_unchanged = _stored(copy) == before
            if not is_unchanged:
                # This ends the script if either source cannot be read.
                run_askmesh("ask", _GRAPH[0], "--source", "graph", "--home", copy)
                run_askmesh("ask", _TEXT[0], "--source", "text", "--home", copy)
            ends["unchanged to the byte" if is_unchanged else "complete and answering"] += 1
        shutil.rmtree(copy)
        summary = ", ".join(f"{end} ×{count}" for end, count in ends.items())
        print(f"kill -9 of {arguments[0]}: the data is {summary}")


async def serve_with_faults(home: Path) -> None:
    async with serving("--home", home) as mesh:
        await kill_each_service(mesh)
        await import_again(mesh, home)
    await restart_replicas(home)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=3, help="of each command that writes")
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        run_askmesh("import", "--no-teach", DATA / "tables", "--home", home)
        run_askmesh("index", DATA / "documents", "--home", home)
        asyncio.run(serve_with_faults(home))
        kill_writers(home, kills)
