"""The built-in data, compiled once into the cache folder."""

import hashlib
import shutil
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import platformdirs
from filelock import FileLock

from askmesh.errors import StorageError
from askmesh.home import FORMAT_VERSION, Home
from askmesh.suggestions import store_suggestions

DATA = Path(__file__).with_name("demo")
EXAMPLES = DATA / "examples.txt"


def demo_home() -> Path:
    folder = platformdirs.user_cache_path("askmesh") / "demo" / _fingerprint()
    finished = folder / "finished"

    def is_ready() -> bool:
        with suppress(StorageError):
            manifest = Home(folder).current()
            return finished.exists() and bool(manifest.parts) and all(map(manifest.is_intact, manifest.parts))
        return False

    if not is_ready():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not is_ready():
                shutil.rmtree(folder, ignore_errors=True)
                _build(Home(folder))
                finished.touch()
    return folder


def _fingerprint() -> str:
    """Changes with the data, the weights that are adapted to it, and the path that evidence cites."""
    files = [path for name in ("tables", "documents") for path in (DATA / name).rglob("*") if path.is_file()]
    for package in ("askmesh_linker", "askmesh_ranker"):
        spec = find_spec(package)
        assert spec is not None and spec.origin is not None
        files += Path(spec.origin).parent.rglob("*.safetensors")
    digest = hashlib.sha256(f"{FORMAT_VERSION}".encode())
    for path in sorted([*files, EXAMPLES]):
        digest.update(bytes(path))
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _build(home: Home) -> None:
    from askmesh_ingest.documents.indexer import index_documents
    from askmesh_ingest.sources import add_sources
    from askmesh_teach.training.lessons import adapt

    print("Preparing the demo data. This happens once.", file=sys.stderr)
    with home.draft() as draft:
        add_sources(draft, [DATA / "tables"])
        adapt(draft, teach=False)
        store_suggestions(draft, EXAMPLES.read_text(encoding="utf-8").splitlines())
    index_documents(home, [DATA / "documents"])
