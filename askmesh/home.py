"""The data folder: immutable parts, and one manifest that names the current ones."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from askmesh.errors import StorageError
from askmesh.storage.files import OWNER_ONLY, flush, locked, restrict_like
from askmesh.storage.formats import FORMAT_VERSION, check_format, check_format_in
from askmesh.storage.leases import wait_for_leases
from askmesh.storage.manifest import Manifest, new_name, parse_manifest

__all__ = ["FORMAT_VERSION", "Home", "Manifest", "check_format", "check_format_in"]

Result = TypeVar("Result")


@dataclass(frozen=True)
class Home:
    path: Path

    @cached_property
    def manifest_file(self) -> Path:
        return self.path / "manifest.json"

    @property
    def _copies(self) -> tuple[Path, Path]:
        """The manifest, and a spare that stands in if that is lost or damaged."""
        return self.manifest_file, self.path / "manifest.spare.json"

    @property
    def _store(self) -> Path:
        return self.path / "store"

    def manifest_text(self) -> bytes | None:
        """Cheap enough for every call to see whether anything has changed."""
        try:
            return self.manifest_file.read_bytes()
        except OSError:
            return None

    def current(self) -> Manifest:
        if manifest := self._read():
            return manifest
        if not self._folders() and not any(file.exists() for file in self._copies):
            return Manifest(self._store)
        # A first import may have begun since the first look.
        if manifest := self._read():
            return manifest
        state = "damaged" if self.manifest_file.exists() else "missing"
        raise StorageError(
            f"{self.manifest_file} is {state}, and has no good spare. Nothing was changed. "
            "Restore the data folder from a backup, or add your files again under another --home."
        )

    def read(self, reader: Callable[[Manifest], Result]) -> Result:
        """What `reader` makes of the current version, or of the next if a writer removes that meanwhile."""
        while True:
            manifest = self.current()
            try:
                return reader(manifest)
            except (StorageError, FileNotFoundError):
                if self.current().id == manifest.id:
                    raise

    @contextmanager
    def draft(self) -> Iterator[Manifest]:
        """Yield a copy of the manifest to change; publish it atomically unless the block fails.

        When the block has ended, the store holds the current parts and nothing else.
        """
        lock = self.path / "write.lock"
        with locked(lock) as is_new:
            before = self.current()
            draft = Manifest(self._store, new_name(), dict(before.parts), dict(before.seals))
            # A damaged manifest of format 1 can misname a folder, which must not then count as a leftover.
            spared = set() if _is_complete(before) else self._folders() - set(before.parts.values())
            try:
                self._store.mkdir(OWNER_ONLY, exist_ok=True)
                self._prepare(before)
                yield draft
                if draft.parts != before.parts:
                    self._publish(draft, before)
            finally:
                current = self.current()
                self._remove(self._folders() - set(current.parts.values()) - spared)
                if not current.id:
                    self._undo_first_draft(lock, is_new)

    def _read(self) -> Manifest | None:
        """The first copy whose parts are all there, or else the first that can be read."""
        readable = None
        for file in self._copies:
            try:
                manifest = parse_manifest(self._store, file.read_bytes())
            except FileNotFoundError:
                continue
            except OSError as error:
                raise StorageError(
                    f"Cannot read {file} ({error.strerror}). Run askmesh as the owner of the data folder."
                ) from error
            if manifest and _is_complete(manifest):
                return manifest
            readable = readable or manifest
        return readable

    def _folders(self) -> set[str]:
        # Only names of our own shape, in case --home points at a folder that already had a "store".
        return {folder.name for folder in self._store.glob("[0-9a-f]" * 16)}

    def _prepare(self, current: Manifest) -> None:
        """Make both copies say what is current, before any part is written or removed.

        A new folder so gets an empty manifest, which tells a killed first import from a lost manifest.
        """
        text = current.text()
        is_unchanged = [file.exists() and file.read_bytes() == text for file in self._copies]
        # A manifest of format 1 has no spare, and stays as it is until something changes.
        if not all(is_unchanged) and (self._copies[1].exists() or any(is_unchanged) or not current.id):
            self._write(text)

    def _publish(self, draft: Manifest, before: Manifest) -> None:
        # What was made from removed data goes with it. The checksums show what has really changed.
        if "graph" not in draft.parts:
            draft.parts.pop("lessons", None)
        draft.seal()
        # Imported here, since suggestions are kept in a Home.
        from askmesh.suggestions import drop_lost_suggestions

        drop_lost_suggestions(before, draft)
        draft.seal()
        for name in set(draft.parts.values()) - set(before.parts.values()):
            paths = [*(self._store / name).rglob("*"), self._store / name]
            restrict_like(self._store, *paths)
            flush(*paths)
        flush(self._store)
        self._write(draft.text())

    def _write(self, text: bytes) -> None:
        pending = self.path / "manifest.pending"
        # The spare goes first, so that it is never the older, and falling back on it loses nothing.
        for file in reversed(self._copies):
            with pending.open("wb") as stream:
                restrict_like(self._store, pending)
                stream.write(text)
            flush(pending)
            pending.replace(file)
        flush(self.path)

    def _remove(self, names: set[str]) -> None:
        folders = [self._store / name for name in names]
        wait_for_leases(folders)
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)

    def _undo_first_draft(self, lock: Path, is_new: bool) -> None:
        """Leave nothing behind where nothing was ever stored."""
        if self._folders():
            return
        with suppress(OSError):
            self._store.rmdir()
        # The lock goes last, since the next writer starts as soon as it has gone.
        for file in (*self._copies, self.path / "manifest.pending", lock):
            file.unlink(missing_ok=True)
        if is_new:
            # A running gateway may have stored feedback there in the meantime.
            with suppress(OSError):
                self.path.rmdir()


def _is_complete(manifest: Manifest) -> bool:
    return all((manifest.store / name).is_dir() for name in manifest.parts.values())
