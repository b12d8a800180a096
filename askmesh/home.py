"""The data folder: immutable parts, and one manifest that names the current ones."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from askmesh.errors import StorageError

FORMAT_VERSION = 1
# The files of a part are written and read together, so this one file gives the format of them all.
_FORMAT_FILE = "format.json"
_SCAFFOLDING = {"store", "write.lock", "manifest.pending"}


def check_format(path: Path, stored: int, newest: int = FORMAT_VERSION) -> None:
    if stored > newest:
        raise StorageError(
            f"{path} has format {stored}, and this askmesh reads up to {newest}. Upgrade askmesh."
        )


def check_format_in(file: Path) -> None:
    """Refuse a JSON file whose `format_version` is too new. Parts from the first release lack the file."""
    try:
        check_format(file.parent, json.loads(file.read_bytes())["format_version"])
    except FileNotFoundError:
        return
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StorageError(f"Cannot read {file} ({error}). Restore it, or choose another --home.") from error


@dataclass
class Manifest:
    """One version of the data: a folder in the store for each named part, such as "graph"."""

    store: Path
    id: str = ""
    parts: dict[str, str] = field(default_factory=dict)

    def folder(self, part: str) -> Path | None:
        return self.store / self.parts[part] if part in self.parts else None

    def create(self, part: str) -> Path:
        """Return an empty folder that replaces `part` when this draft is published."""
        self.parts[part] = uuid.uuid4().hex[:16]
        folder = self.store / self.parts[part]
        folder.mkdir(parents=True)
        return folder


@dataclass(frozen=True)
class Home:
    path: Path

    @cached_property
    def manifest_file(self) -> Path:
        return self.path / "manifest.json"

    def manifest_text(self) -> bytes | None:
        """Cheap enough for every call to see whether anything has changed."""
        try:
            return self.manifest_file.read_bytes()
        except OSError:
            return None

    def versions(self) -> list[Manifest]:
        """The current version, then the one before, which calls in flight may still use."""
        store = self.path / "store"
        try:
            stored = json.loads(self.manifest_file.read_bytes())
            check_format(self.path, stored["format_version"])
            versions = [Manifest(store, version["id"], version["parts"]) for version in stored["versions"]]
            for name in versions[0].parts.values():
                check_format_in(store / name / _FORMAT_FILE)
            return versions
        except FileNotFoundError:
            return [Manifest(store)]
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise StorageError(
                f"Cannot read {self.manifest_file} ({error}). Restore it, or choose another --home."
            ) from error

    def current(self) -> Manifest:
        return self.versions()[0]

    @contextmanager
    def draft(self) -> Iterator[Manifest]:
        """Yield a copy of the manifest to change; publish it atomically unless the block fails."""
        is_new = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        # The lock has a folder's lifetime, not a draft's: removing it would let two writers in.
        with FileLock(self.path / "write.lock"):
            before = self.current()
            draft = Manifest(before.store, uuid.uuid4().hex[:16], dict(before.parts))
            try:
                yield draft
                if draft.parts != before.parts:
                    self._publish(draft, before)
            finally:
                self._remove_unused(draft)
                # A running gateway may have stored feedback there in the meantime.
                if is_new and {path.name for path in self.path.iterdir()} <= _SCAFFOLDING:
                    shutil.rmtree(self.path)

    def _publish(self, draft: Manifest, before: Manifest) -> None:
        versions = [{"id": version.id, "parts": version.parts} for version in (draft, before)]
        pending = self.manifest_file.with_suffix(".pending")
        pending.write_text(json.dumps({"format_version": FORMAT_VERSION, "versions": versions}, indent=1))
        for name in set(draft.parts.values()) - set(before.parts.values()):
            (draft.store / name / _FORMAT_FILE).write_text(json.dumps({"format_version": FORMAT_VERSION}))
            _flush(*(draft.store / name).rglob("*"), draft.store / name, draft.store)
        _flush(pending)
        pending.replace(self.manifest_file)
        _flush(self.path)

    def _remove_unused(self, draft: Manifest) -> None:
        used = {name for version in self.versions() for name in version.parts.values()}
        # Only names of our own shape, in case --home points at a folder that already had a "store".
        for folder in draft.store.glob("[0-9a-f]" * 16):
            if folder.name not in used:
                shutil.rmtree(folder, ignore_errors=True)


def _flush(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
