"""New versions of the data under a running service, and the format versions of what is stored."""

import json
import time
from types import SimpleNamespace

import pytest

from askmesh.backends.served import graph_folders
from askmesh.calls import Call, current_call
from askmesh.errors import StorageError
from askmesh.home import Home
from askmesh.storage import following
from askmesh.storage.following import Following


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


def publish(home, text, part="notes"):
    with home.draft() as draft:
        (draft.create(part) / "text").write_text(text)
    return draft.id


def read(manifest):
    return int((manifest.folder("notes") / "text").read_text())


@pytest.fixture
def in_a_server():
    token = current_call.set(Call("r-1", time.monotonic() + 600))
    yield
    current_call.reset(token)


def test_the_newest_version_is_used_unless_the_one_before_is_asked_for(home):
    notes = Following(home, ["notes"], read)
    assert notes.get() == ("", None)
    first = publish(home, "1")
    assert notes.get() == (first, 1)
    second = publish(home, "2")
    assert [notes.get(), notes.get(first), notes.get("unknown")] == [(second, 2), (first, 1), (second, 2)]


def test_a_change_to_another_part_loads_nothing(home):
    loaded = []
    notes = Following(home, ["notes"], lambda manifest: loaded.append(manifest.id) or read(manifest))
    publish(home, "1")
    notes.get()
    newest = publish(home, "2", part="other")
    assert (notes.get(), len(loaded)) == ((newest, 1), 1)


def test_a_busy_server_answers_from_the_old_version_while_it_loads(
    home, gate, eventually, monkeypatch, in_a_server
):
    monkeypatch.setattr(following, "_QUIET_SECONDS", 600)
    notes = Following(
        home, ["notes"], lambda manifest: (read(manifest) == 1 or gate.wait()) and read(manifest)
    )
    first = publish(home, "1")
    assert notes.get() == (first, 1)
    second = publish(home, "2")
    assert notes.get() == notes.get(second) == (first, 1)
    gate.set()
    eventually(lambda: notes.get() == (second, 2))


def test_a_quiet_server_answers_from_the_new_version_at_once(home, monkeypatch, in_a_server):
    monkeypatch.setattr(following, "_QUIET_SECONDS", 0)
    notes = Following(home, ["notes"], read)
    for number in range(3):
        assert (publish(home, str(number)), number) == notes.get()


def test_a_bad_version_or_manifest_keeps_the_old(home, capfd):
    notes = Following(home, ["notes"], read)
    good = publish(home, "1")
    notes.get()
    for _ in range(3):
        publish(home, "damaged")
        assert notes.get() == notes.get() == (good, 1)
    assert capfd.readouterr().err.count("load failed") == 3
    with pytest.raises(StorageError, match="Cannot load the stored data"):
        Following(home, ["notes"], read).get()
    mended = publish(home, "2")
    assert notes.get() == (mended, 2)
    for file in home.path.glob("manifest*"):
        file.write_text("{")
    assert notes.get() == (mended, 2)


def test_an_idle_server_loads_between_calls(home, eventually):
    loaded = []
    notes = Following(home, ["notes"], lambda manifest: loaded.append(read(manifest)) or True)
    publish(home, "1")
    notes.refresh()
    eventually(lambda: loaded == [1])


def test_the_version_before_is_kept_only_while_it_is_asked_for(home, monkeypatch):
    clock, loaded = SimpleNamespace(now=1000), []
    monkeypatch.setattr(following, "time", SimpleNamespace(monotonic=lambda: clock.now))
    notes = Following(home, ["notes"], lambda manifest: loaded.append(read(manifest)) or True)
    first = publish(home, "1")
    notes.get()
    second = publish(home, "2")
    notes.get()
    for seconds, version in ((50, first), (50, first), (100, second)):
        clock.now += seconds
        notes.refresh()
        assert notes.get(first)[0] == version
    assert loaded == [1, 2]


@pytest.mark.parametrize("pattern", ["manifest.json", "store/*/format.json"])
def test_a_newer_format_is_refused_and_left_alone(home, cli, pattern):
    publish(home, "1")
    (file,) = home.path.glob(pattern)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 3}))
    before = {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}
    (home.path.parent / "notes.md").write_text("Ona Quill founded Brindle Works.")
    for arguments in (["ask", "Who?"], ["index", home.path.parent / "notes.md"]):
        result = cli(*arguments, "--home", home.path)
        assert result.returncode == 1
        assert result.stderr.endswith("has format 3, and this askmesh reads up to 2. Upgrade askmesh.\n")
    assert before == {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}


def test_newer_lessons_are_refused(home):
    with home.draft() as draft:
        draft.create("graph")
        (draft.create("lessons") / "lessons.json").write_text('{"format_version": 3}')
    with pytest.raises(StorageError, match="Upgrade askmesh"):
        graph_folders(home.current())


def test_parts_from_the_first_release_have_no_format_file_and_still_open(home):
    (folder := home.path / "store" / ("a" * 16)).mkdir(parents=True)
    (folder / "text").write_text("1")
    versions = [{"id": "old", "parts": {"notes": folder.name}}]
    home.manifest_file.write_text(json.dumps({"format_version": 1, "versions": versions}))
    assert read(home.current()) == 1
    publish(home, "2", part="other")
    manifest = home.current()
    assert (read(manifest), manifest.format_of("notes"), manifest.format_of("other")) == (1, 1, 2)
