"""Who can read the data folder, what replies say of the server, and what leaves the machine."""

import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import pytest

from askmesh.errors import BadInputError, StorageError
from askmesh.home import Home
from askmesh.models.pretrained import model_cache
from askmesh.status import status_of
from askmesh.storage import files as file_system
from askmesh_gateway.review.store import ReviewStore


def open_to_others(folder):
    return [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


def publish(home):
    with home.draft() as draft:
        (draft.create("notes") / "text").write_text("secret")
    return home.current().folder("notes") / "text"


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_a_new_data_folder_is_private(imported):
    assert open_to_others(imported.path) == []


@pytest.mark.parametrize("first", ["user", "gateway"])
def test_it_is_private_whoever_makes_the_folder(tmp_path, first):
    home = Home(tmp_path / "home")
    if first == "user":
        home.path.mkdir()
        publish(home)
    with ReviewStore(home.path / "review.sqlite").writing():
        pass
    publish(home)
    assert open_to_others(home.path) == []


def test_a_folder_with_other_files_stays_open_but_the_data_does_not(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "mine.txt").touch()
    publish(Home(tmp_path))
    assert open_to_others(tmp_path) == [tmp_path, tmp_path / "mine.txt"]


def test_new_parts_are_shared_as_the_owner_has_shared_the_store(tmp_path):
    home = Home(tmp_path / "home")
    publish(home)
    subprocess.run(["chmod", "-R", "g+rX", home.path], check=True)
    assert {file.stat().st_mode & 0o777 for file in (publish(home), home.manifest_file)} == {0o640}


def test_a_first_import_that_fails_does_not_fail_the_one_that_waits(tmp_path, monkeypatch):
    home, is_waiting, lock = Home(tmp_path / "home"), threading.Event(), file_system.fcntl.flock
    second = threading.Thread(target=publish, args=(home,))
    with pytest.raises(BadInputError), home.draft() as draft:
        draft.create("notes")
        monkeypatch.setattr(file_system.fcntl, "flock", lambda *given: is_waiting.set() or lock(*given))
        second.start()
        is_waiting.wait()
        raise BadInputError
    second.join()
    assert (home.current().folder("notes") / "text").read_text() == "secret"
    assert open_to_others(home.path) == []


def test_an_error_crosses_to_a_caller_without_the_servers_folders(tmp_path):
    (folder := tmp_path / "Ona Quill" / "my data").mkdir(parents=True)
    error = StorageError(f"Cannot use {folder}/a.npy (No such file: '{folder}/b.npy'), and/or {folder}.")
    assert status_of(error)[1] == "Cannot use a.npy (No such file: 'b.npy'), and/or my data."
    assert status_of(BadInputError(f"Not {folder}/a."))[1] == f"Not {folder}/a."


def test_the_gateway_names_no_folder(serve, inner, home):
    (home.path / "review.sqlite").write_text("This is no database, and long enough to show it." * 9)
    for file in home.path.glob("manifest*"):
        file.write_text("{")
    served = serve("gateway", *inner.options, "--home", home.path)
    with httpx.Client(base_url=f"http://127.0.0.1:{served.http_port}", trust_env=False) as client:
        for method, name in (("list_examples", "manifest.json is damaged"), ("report", "use review.sqlite")):
            text = client.post(f"/v1/{method}", json={}).text
            assert name in text and "my data" not in text and "/" not in text


@pytest.mark.skipif(
    not (shutil.which("strace") and shutil.which("unshare")), reason="needs Linux's strace and unshare"
)
def test_nothing_leaves_the_machine(imported, answer, files, tmp_path):
    # This caches the models.
    assert answer(imported, "How long is the Marl Bridge?", "text") == ["412 metres"]
    trace, user = tmp_path / "trace", tmp_path / "user"
    user.mkdir()
    # In a network namespace of its own, no attempt can succeed. strace sees them all, native code's too.
    watched = ["unshare", "--map-root-user", "--net", "strace", "--follow-forks", "--seccomp-bpf", "-qq"]
    watched += ["--trace=connect,sendto,sendmsg,sendmmsg", f"--output={trace}"]
    if subprocess.run([*watched, "true"]).returncode:
        pytest.skip("needs permission to make a network namespace and to trace")
    # Not this process's environment, in which askmesh has already turned telemetry off.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment |= {"HOME": user, "TMPDIR": user, "ASKMESH_MODELS": model_cache()}
    environment |= {"ASKMESH_HOME": tmp_path / "home", "ASKMESH_DEADLINE_SECONDS": "60"}
    script = [sys.executable, Path(__file__).with_name("offline.py"), files]
    result = subprocess.run([*watched, *script], env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("412 metres\n") == result.stdout.count("65\n") == 2

    addresses = re.findall(r'sin6?_port=htons\((\d+)\),[^"]*"([^"]+)"', trace.read_text())
    peers = {(host.removeprefix("::ffff:"), port) for port, host in addresses}
    outside = {peer for peer in peers if peer[0] not in ("127.0.0.1", "::1") or peer[1] == "53"}
    # The script's own call from gRPC's native code, to a listener that stands for an outside host.
    assert outside == {("127.0.0.9", "4430")}
    # No device id, and no queue of events to send later.
    assert [path for path in user.rglob("*") if path.is_file()] == []
