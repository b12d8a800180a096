"""spaCy's small English pipeline: the installed one, or else conda-forge's, fetched once."""

import asyncio
import importlib.util
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from askmesh.errors import StorageError
from askmesh.models.pretrained import model_cache

if TYPE_CHECKING:
    from spacy.language import Language

_NAME = "en_core_web_sm"
_VERSION = "3.8.0"
_SHA256 = bytes.fromhex("27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121")
_loading = threading.Lock()


async def _download(folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway(cache_dir=folder / "index").query(
        ["conda-forge"], ["noarch"], [f"spacy-model-{_NAME} =={_VERSION}"], recursive=False
    )
    record = next(record for records in found for record in records if record.sha256 == _SHA256)
    digest, _ = await download_and_extract(Client(), record.url, folder / "package")
    if digest != _SHA256:
        raise ValueError("the checksum differs")


def fetched() -> Path:
    folder = model_cache() / f"{_NAME}-{_VERSION}"
    if folder.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.exists():
                asyncio.run(_download(Path(scratch)))
                Path(scratch, "package", "site-packages", _NAME, folder.name).rename(folder)
    except Exception as error:
        raise StorageError(
            f"Cannot fetch spaCy's English pipeline from conda-forge ({type(error).__name__}). "
            f"Check the connection, or run `python -m spacy download {_NAME}`."
        ) from error
    return folder


@contextmanager
def _without_torch() -> Iterator[None]:
    """spaCy imports torch if it can, which costs seconds and serves no small pipeline."""
    importer = threading.get_ident()

    class Refusal:
        def find_spec(self, name: str, *_: object, **__: object) -> None:
            if name == "torch" and threading.get_ident() == importer:
                raise ModuleNotFoundError(name)

    refusal = Refusal()
    # New lists, since another thread may be walking the old one.
    sys.meta_path = [refusal, *sys.meta_path]
    try:
        yield
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not refusal]


@cache
def _load(without: tuple[str, ...]) -> "Language":
    with _without_torch():
        import spacy

    return spacy.load(_NAME if importlib.util.find_spec(_NAME) else fetched(), exclude=without)


def english(*without: str) -> "Language":
    """The shared pipeline, less the named components."""
    with _loading:
        return _load(without)
