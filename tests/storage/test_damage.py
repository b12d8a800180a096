"""Damage to what is stored gives one line that names the part and a cure, and the cure works."""

import json
import random
import shutil
import tarfile
from pathlib import Path

import pytest

from askmesh.errors import StorageError
from askmesh.home import Home
from askmesh.status import status_of
from askmesh.storage.damage import DamageError
from askmesh.storage.following import Following
from askmesh.suggestions import stored_suggestions
from askmesh_ingest.account import stored_account

TONS = "How many tons does Fenn Star have?"
NAMED = {
    "graph": "graph is",
    "lessons": "lessons",
    "mapping": "corrections",
    "examples": "training examples",
    "suggestions": "suggestions",
    "documents": "document index",
}


def halved(content):
    return content[: len(content) // 2]


def zeroed(content):
    return halved(content).ljust(len(content), b"\0")


def flipped(content):
    changed = bytearray(content)
    changed[random.Random(len(content)).randrange(len(content))] ^= 0x40
    return bytes(changed)


def folder_of(home, name):
    manifest = home.current()
    (part,) = (part for part in manifest.parts if part.endswith(name))
    return manifest.store / manifest.parts[part]


def damage(home, *names):
    for name in names:
        largest = max(folder_of(home, name).iterdir(), key=lambda file: file.stat().st_size)
        largest.write_bytes(zeroed(largest.read_bytes()))


def contents(home):
    return {file: file.read_bytes() for file in (home.path / "store").rglob("*") if file.is_file()}


@pytest.mark.parametrize("harm", [halved, zeroed, flipped, None])
def test_damage_to_any_file_is_found_and_named(full_home, harm):
    manifest = full_home.current()
    assert len(manifest.parts) == len(NAMED) + 2
    for part, name in manifest.parts.items():
        for file in list((manifest.store / name).iterdir()):
            content = file.read_bytes()
            file.unlink()
            if harm:
                file.write_bytes(harm(content))
            if not harm or harm(content) != content:
                with pytest.raises(DamageError, match=f"{NAMED.get(part, Path(part).name)}.*askmesh repair"):
                    full_home.current().folder(part)
            file.write_bytes(content)
        assert manifest.folder(part)


def test_stray_files_are_no_damage(home):
    (folder_of(home, "graph") / ".DS_Store").write_text("?")
    assert home.current().is_intact("graph")


def test_a_zeroed_graph_gives_no_number_until_it_is_repaired(home, askmesh, answer, cli):
    targets = folder_of(home, "graph") / "targets.npy"
    targets.write_bytes(targets.read_bytes()[:-16] + bytes(16))
    result = cli("ask", TONS, "--source=graph", "--home", home.path)
    assert (result.returncode, result.stdout) == (1, "")
    assert (
        result.stderr
        == "askmesh: The stored graph is damaged. Run `askmesh repair`, which builds it again.\n"
    )
    for command in (["schema"], ["suggest"], ["train", "--again"]):
        with pytest.raises(DamageError, match="graph"):
            askmesh(home, *command)
    shutil.rmtree(folder_of(home, "lessons"))
    assert "is whole" in askmesh(home, "repair", "--no-teach")
    assert answer(home, TONS) == ["65"]


def test_damaged_sources_are_cured_by_importing_or_removing_them(home, askmesh, answer, files):
    damage(home, "boats.csv", "wards.csv")
    with pytest.raises(DamageError, match=r"copies of boats\.csv, wards\.csv"):
        askmesh(home, "sources")
    askmesh(home, "import", "--no-teach", files / "boats.csv", files / "wards.csv")
    damage(home, "wards.csv")
    assert "wards" not in askmesh(home, "sources", "--no-teach", "--remove", "wards.csv")
    assert answer(home, TONS) == ["65"]


def test_what_cannot_be_rebuilt_is_taken_out_only_on_request(full_home, askmesh, answer, files):
    home = full_home
    damage(home, "wards.csv", "documents", "examples", "suggestions")
    with pytest.raises(DamageError, match="document index"):
        askmesh(home, "index", files / "notes")
    parts = set(home.current().parts)
    with pytest.raises(DamageError, match="--discard"):
        askmesh(home, "repair", "--no-teach")
    assert set(home.current().parts) == parts - {"suggestions"}
    assert "wards.csv. Import it again" in askmesh(home, "repair", "--discard", "--no-teach")
    assert "2 indexed" in askmesh(home, "index", files / "notes")
    assert (answer(home, TONS), stored_suggestions(home)) == (["65"], [])


def test_damaged_corrections_never_bring_an_ignored_column_back(home, askmesh, files):
    damage(home, "mapping")
    askmesh(home, "repair", "--no-teach")
    assert stored_account(home.current()).mapping.tables["boats"].ignore == ["code"]
    damage(home, "mapping", "graph")
    with pytest.raises(StorageError, match="--mapping FILE"):
        askmesh(home, "repair", "--discard", "--no-teach")
    askmesh(home, "repair", "--no-teach", "--mapping", files / "mapping.toml")
    assert stored_account(home.current()).mapping.tables["boats"].ignore == ["code"]


@pytest.mark.parametrize("harm", [halved, zeroed, None, lambda text: text.replace(b"graph", b"grapH")])
def test_the_spare_stands_in_for_the_manifest(home, harm):
    before, stored, text = home.current(), contents(home), home.manifest_file.read_bytes()
    home.manifest_file.unlink()
    if harm:
        home.manifest_file.write_bytes(harm(text))
    assert home.current() == before
    with home.draft():
        pass
    assert (home.manifest_file.read_bytes(), contents(home)) == (text, stored)


def test_an_outdated_manifest_that_is_put_back_deletes_nothing(home, askmesh, files):
    outdated = home.manifest_file.read_bytes()
    askmesh(home, "index", "--forget", files / "notes/vault.txt")
    stored = contents(home)
    home.manifest_file.write_bytes(outdated)
    assert "is whole" in askmesh(home, "repair")
    assert contents(home) == stored


def test_with_no_manifest_at_all_nothing_is_deleted(home, askmesh, files):
    stored = contents(home)
    for file in home.path.glob("manifest*"):
        file.unlink()
    for command in (["import", files / "boats.csv"], ["index", files / "notes"], ["repair"], ["sources"]):
        with pytest.raises(StorageError, match=r"manifest\.json is missing.*backup") as refusal:
            askmesh(home, *command)
    assert contents(home) == stored
    assert status_of(refusal.value)[1].startswith("manifest.json is missing")


def test_the_leftovers_of_a_killed_first_import_are_cleared(tmp_path):
    with Home(tmp_path / "first").draft() as draft:
        (draft.create("graph") / "half").write_text("written")
        killed = Home(shutil.copytree(tmp_path / "first", tmp_path / "killed"))
    assert killed.current().parts == {}
    with killed.draft() as draft:
        folder = draft.create("notes")
    assert list(draft.store.iterdir()) == [folder]


def test_a_service_answers_from_what_it_had_unless_that_changes_under_it(home):
    graph = Following(home, ["graph", "lessons"], lambda manifest: "loaded")
    assert graph.get()[1] == "loaded"
    damage(home, "lessons")
    (folder_of(home, "graph") / "kinds.npy").unlink()
    for file in home.path.glob("manifest*"):
        file.rename(file.with_suffix(".away"))
    assert graph.get()[1] == "loaded"
    for file in home.path.glob("manifest*"):
        file.rename(file.with_suffix(".json"))
    (folder_of(home, "graph") / "targets.npy").write_bytes(b"")
    with pytest.raises(DamageError, match="graph"):
        graph.get()


def test_files_of_format_1_that_are_cut_short_are_found_too(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored/home-f7d6deb.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    manifest = Home(tmp_path).current()
    assert json.loads(Home(tmp_path).manifest_file.read_text())["format_version"] == 1
    for part in manifest.parts:
        for file in manifest.folder(part).iterdir():
            content = file.read_bytes()
            file.write_bytes(halved(content))
            assert manifest.is_intact(part) == (file.name == "format.json"), file
            file.write_bytes(content)
