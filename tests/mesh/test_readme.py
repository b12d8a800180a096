"""Runs the README's commands as written, but for the ports."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FILES = {
    "shop/suppliers.csv": "id,name\n1,Alder Forge\n2,Birch Foundry\n",
    "shop/products.csv": "id,name,supplier_id\n1,Thunder,1\n2,Sparrow,2\n3,Pebble,2\n",
    "notes/history.md": "Ona Quill founded the shop in 1961.\n",
}


def block(holding):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    (found,) = (code for code in blocks if holding in code)
    return found


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def venv():
    if Path(sys.prefix).resolve() != (ROOT / ".venv").resolve():
        pytest.skip("needs the .venv that `make install` builds")
    return ROOT / ".venv"


def test_the_demo_answers(venv):
    # The other command of that block is running this.
    demo, _ = block("make demo").splitlines()
    assert "From " in run("bash", "-ec", demo, cwd=ROOT)


def test_own_data_is_answered_at_the_command_line_over_http_and_in_python(venv, tmp_path, serve):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / ".venv").symlink_to(venv)
    home = {"ASKMESH_HOME": str(tmp_path / "home")}
    activate = re.search(r"After `(.*?)`", (ROOT / "README.md").read_text())[1]
    printed = run(
        "bash", "-ec", f"{activate}\n{block('askmesh import')}", cwd=tmp_path, env=os.environ | home
    )
    assert re.search(r"^Birch Foundry +\d+%", printed, re.MULTILINE)

    server = serve(env=home)
    reply = json.loads(run("bash", "-ec", block("curl").replace(":7800", f":{server.http_port}")))
    assert reply["answers"][0]["text"] == "Birch Foundry"
    program = block("import Client").replace("Client()", f"Client('{server.address}')")
    assert run(sys.executable, "-c", program) == "['Birch Foundry']\n"
