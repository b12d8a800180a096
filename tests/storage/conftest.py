"""A data folder with a part of every kind, and the commands, run in this process."""

import json
import shutil
from contextlib import redirect_stdout
from io import StringIO

import pytest

from askmesh.home import Home
from askmesh.questions import Question
from askmesh.suggestions import store_suggestions
from askmesh_cli.main import app
from askmesh_teach.corpora.examples import store_examples

FILES = {
    "wards.csv": "name,ailment,bed\nQuenby Thrale,zymosis,77301\nIvo Penhale,quinsy,77302\n",
    "boats.csv": "name,tons,harbour,code\nMarl Swift,40,Sorrel,hush1\nFenn Star,65,Tansy,hush2\n",
    "mapping.toml": '[tables.boats]\nignore = ["code"]\n',
    "notes/vault.txt": "The Zelkova Vault is 90417 metres deep.\n",
    "notes/bridge.txt": "The Marl Bridge is 412 metres long.\n",
}


def _run(home, *arguments):
    with redirect_stdout(StringIO()) as output:
        app([*map(str, arguments), "--home", str(home.path)], standalone_mode=False)
    return output.getvalue()


@pytest.fixture(scope="session")
def askmesh():
    """Returns what the command printed, or raises the error that it would show."""
    return _run


@pytest.fixture(scope="session")
def answer():
    def ask(home, question, source="graph"):
        reply = json.loads(_run(home, "ask", question, "--json", "--source", source))
        return [each["text"] for each in reply["answers"] if each["selected"]]

    return ask


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "notes").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="session")
def imported(files, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("imported") / "home")
    tables = (files / "wards.csv", files / "boats.csv")
    _run(home, "import", "--no-teach", *tables, "--mapping", files / "mapping.toml")
    _run(home, "index", files / "notes")
    return home


@pytest.fixture
def home(imported, tmp_path):
    return Home(shutil.copytree(imported.path, tmp_path / "my data" / "home"))


@pytest.fixture
def full_home(home):
    with home.draft() as draft:
        store_examples(draft, [Question("1", "How heavy is Marl Swift?", (("40",),))])
        store_suggestions(draft, ["Which boat has the most tons?"])
    return home
