"""What is removed leaves the data folder with the command, and takes its suggestions along."""

import shutil
import threading

import pytest

from askmesh.home import Home
from askmesh.storage import following, leases
from askmesh.storage.following import Following
from askmesh.suggestions import store_suggestions, stored_suggestions
from askmesh_cli import suggest


def holding(home, *words):
    stored = [file for file in home.path.rglob("*") if file.is_file()]
    return [file for file in stored if any(word.encode() in file.read_bytes().lower() for word in words)]


def asks_about(home, *words):
    return any(word in question for question in stored_suggestions(home) for word in words)


@pytest.fixture(scope="module")
def with_suggestions(imported, askmesh, tmp_path_factory):
    home = Home(shutil.copytree(imported.path, tmp_path_factory.mktemp("suggested") / "home"))
    with pytest.MonkeyPatch.context() as patch:
        # Every one is kept, whether askmesh answers it or not.
        patch.setattr(suggest, "_answered", lambda suggestions, _: suggestions)
        askmesh(home, "suggest")
    return home


@pytest.fixture
def suggested(with_suggestions, tmp_path):
    return Home(shutil.copytree(with_suggestions.path, tmp_path / "home"))


def test_no_byte_of_a_removed_source_stays(suggested, askmesh):
    home, secrets = suggested, ("quenby", "penhale", "zymosis", "ailment", "wards.csv")
    assert asks_about(home, "Quenby", "Penhale") and holding(home, *secrets)
    askmesh(home, "sources", "--no-teach", "--remove", "wards.csv")
    assert holding(home, *secrets) == []
    assert asks_about(home, "Marl Swift", "Fenn Star") and asks_about(home, "Marl Bridge")
    askmesh(home, "sources", "--remove", "boats.csv")
    assert set(home.current().parts) == {"documents", "mapping", "suggestions"}
    assert holding(home, "fenn star", "marl swift") == []


def test_training_examples_can_be_forgotten_after_the_last_source(full_home, askmesh):
    askmesh(full_home, "sources", "--remove", "wards.csv", "--remove", "boats.csv")
    askmesh(full_home, "train", "--forget")
    assert holding(full_home, "marl swift") == []


def test_a_forgotten_document_takes_its_suggestions_along(suggested, askmesh, files):
    home = suggested
    assert asks_about(home, "Zelkova")
    askmesh(home, "index", "--forget", files / "notes/vault.txt")
    assert holding(home, "zelkova", "90417", "vault.txt") == []
    assert asks_about(home, "Marl Bridge") and asks_about(home, "Quenby", "Penhale")


def test_suggestions_outlast_an_import_of_the_same_rows_but_not_new_corrections(suggested, askmesh, files):
    home, before = suggested, stored_suggestions(suggested)
    askmesh(home, "import", "--no-teach", files / "wards.csv")
    assert stored_suggestions(home) == before
    (mapping := home.path.with_name("mapping.toml")).write_text('[tables.wards]\nignore = ["ailment"]\n')
    askmesh(home, "schema", "--no-teach", "--apply", mapping)
    assert not asks_about(home, "ailment", "zymosis", "quinsy") and asks_about(home, "Marl Bridge")


@pytest.mark.parametrize("change", ["add", "convert", "replace", "remove", "index", "rewrite"])
def test_suggestions_of_unknown_origin_go_with_anything_that_goes(home, askmesh, change, tmp_path):
    (note := tmp_path / "note.txt").write_text("The Tansy Mill was built in 1902.")
    askmesh(home, "index", note)
    with home.draft() as draft:
        store_suggestions(draft, ["Who?"])
    if change in ("index", "rewrite"):
        (note := note if change == "rewrite" else tmp_path / "more.txt").write_text("It burnt in 1930.")
        askmesh(home, "index", note)
    else:
        with home.draft() as draft:
            part = next(part for part in draft.parts if part.endswith("wards.csv"))
            if change == "remove":
                del draft.parts[part]
            else:
                create = draft.convert if change == "convert" else draft.create
                (create("source:/new.csv" if change == "add" else part) / "rows").write_text("other")
    assert stored_suggestions(home) == (["Who?"] if change in ("add", "convert", "index") else [])


def publish(home, text):
    with home.draft() as draft:
        (draft.create("notes") / "text").write_text(text)


@pytest.fixture
def in_a_server(monkeypatch):
    monkeypatch.setattr(following, "_is_polling", is_polling := threading.Event())
    monkeypatch.setattr(following, "_LAST_CALLS_SECONDS", 0)
    is_polling.set()


def test_a_part_stays_until_the_servers_have_moved_on(tmp_path, in_a_server, eventually):
    home = Home(tmp_path / "home")
    notes = Following(home, ["notes"], lambda manifest: manifest.folder("notes") / "text")
    publish(home, "old")
    first, old = notes.get()
    writer = threading.Thread(target=publish, args=(home, "new"))
    writer.start()
    eventually(lambda: home.current().id != first)
    writer.join(0.3)
    assert writer.is_alive() and old.read_text() == "old"
    eventually(lambda: notes.refresh() or not writer.is_alive(), 30)
    assert not old.exists() and notes.get()[1].read_text() == "new"


def test_a_frozen_server_does_not_keep_a_part_for_ever(tmp_path, in_a_server, monkeypatch):
    monkeypatch.setattr(leases, "_LONGEST_WAIT_SECONDS", 0.1)
    home = Home(tmp_path / "home")
    notes = Following(home, ["notes"], lambda manifest: manifest.folder("notes"))
    publish(home, "old")
    old = notes.get()[1]
    publish(home, "new")
    assert not old.exists()


def test_a_reader_whose_version_is_removed_takes_the_next(tmp_path):
    home = Home(tmp_path / "home")

    def read(manifest):
        if manifest.id == first:
            publish(home, "new")
        return (manifest.folder("notes") / "text").read_text()

    for reader in (lambda: home.read(read), lambda: Following(home, ["notes"], read).get()[1]):
        publish(home, "old")
        first = home.current().id
        assert reader() == "new"
