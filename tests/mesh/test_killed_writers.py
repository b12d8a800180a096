"""`kill -9` at seeded points in the commands that write: what was there stays, whole."""

import json
import random
import shutil
import signal
import subprocess
import sys

import pytest

from askmesh.home import Home

# Runs the command, and kills it just before its Nth change to the home. With 0, it lists the changes.
KILLER = """
import os, sys
from askmesh_cli.main import main

point, home, changes = int(sys.argv.pop(1)), sys.argv[-1], []

def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event in ("os.mkdir", "os.rename", "os.rmdir", "shutil.rmtree", "sqlite3.connect"):
        if str(arguments[0]).startswith(home):
            changes.append(event)
            print("change", event, flush=True)
            if len(changes) == point:
                os.kill(os.getpid(), 9)

sys.addaudithook(watch)
main()
"""
NAMES = ["Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hazel"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("killed")
    facts = [f"{name} Works\tzx{code}\t{name}{code}\n" for name in NAMES for code in ("ton", "ford", "by")]
    (folder / "graph.tsv").write_text("".join(facts))
    (folder / "more.tsv").write_text("Brindle Works\tfounder\tOna Quill\n")
    (folder / "old.md").write_text("The Marl Bridge is 412 metres long.")
    (folder / "new.md").write_text("Bram Quill built the Marl Bridge.")
    rows = [{"question": f"what is the glorp of {name} Works?", "answers": [f"{name}ford"]} for name in NAMES]
    (folder / "examples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for command in (["import", "--no-teach", "graph.tsv"], ["index", "old.md"]):
        assert cli(*command, "--home", "home", cwd=folder).returncode == 0
    return folder


def contents(home):
    """Every stored byte of the current version, by part."""
    manifest = Home(home).current()
    return {
        part: {file.name: file.read_bytes() for file in manifest.folder(part).iterdir()}
        for part in manifest.parts
    }


@pytest.mark.parametrize(
    ("command", "kills"),
    [(["import", "--no-teach", "more.tsv"], 3), (["index", "new.md"], 3), (["train", "examples.jsonl"], 1)],
    ids=["import", "index", "train"],
)
def test_a_killed_command_loses_nothing(folder, tmp_path, cli, command, kills):
    def run(point, home):
        arguments = [sys.executable, "-c", KILLER, str(point), *command, "--home", str(home)]
        return subprocess.run(arguments, cwd=folder, capture_output=True, text=True, timeout=600)

    home, rehearsal = (shutil.copytree(folder / "home", tmp_path / name) for name in ("home", "rehearsal"))
    before = contents(home)
    changes = [
        line.split()[1] for line in run(0, rehearsal).stdout.splitlines() if line.startswith("change ")
    ]
    assert contents(rehearsal) != before
    # The last rename publishes the manifest.
    switch = len(changes) - changes[::-1].index("os.rename")
    # On one home, so that each run also starts from what the one before left behind.
    for point in [*random.Random(6).sample(range(1, switch), kills), switch]:
        assert run(point, home).returncode == -signal.SIGKILL
        assert contents(home) == before
    # The next writer finds no lock in its way, and clears up.
    assert cli("index", folder / "new.md", "--home", home).returncode == 0
    used = set(Home(home).current().parts.values())
    assert {path.name for path in (home / "store").iterdir()} == used
