"""What the data folder needs of the file system: privacy, a lock, and writes that survive a crash."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

OWNER_ONLY = 0o700
OWNER_ONLY_FILE = 0o600


def make_private_folder(folder: Path) -> bool:
    """Create the folder for its owner alone, or make it so if it is empty. True if it was created."""
    try:
        folder.mkdir(OWNER_ONLY, parents=True)
    except FileExistsError:
        # A folder that holds other files is not ours to close, and a volume's root may be another user's.
        with suppress(PermissionError, FileNotFoundError):
            is_for_everyone = folder.stat().st_mode & stat.S_ISVTX  # As /tmp is.
            if not is_for_everyone and not any(folder.iterdir()):
                folder.chmod(OWNER_ONLY)
        return False
    return True


def restrict_like(model: Path, *paths: Path) -> None:
    """Take from the paths each permission of group and others that `model` does not give."""
    allowed = model.stat().st_mode | OWNER_ONLY | stat.S_ISGID
    for path in paths:
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & ~allowed:
            # Some file systems, such as FAT and SMB, have no permissions to set.
            with suppress(PermissionError):
                path.chmod(mode & allowed)


@contextmanager
def locked(file: Path) -> Iterator[bool]:
    """Hold the lock of the folder that `file` is in. Yields whether that folder had to be created."""
    created = False
    while True:
        created |= make_private_folder(file.parent)
        try:
            descriptor = os.open(file, os.O_RDWR | os.O_CREAT, OWNER_ONLY_FILE)
        except FileNotFoundError:
            # A link to nowhere would fail for ever.
            if file.is_symlink() or file.parent.is_symlink():
                raise
            continue
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # A first import that fails removes the folder, lock and all, while others may be waiting.
            if _is_at(descriptor, file):
                yield created
                return
        finally:
            os.close(descriptor)


def _is_at(descriptor: int, file: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), file.stat())
    except FileNotFoundError:
        return False


def flush(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
