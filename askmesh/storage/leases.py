"""A server's hold on the parts that it answers from, which delays their removal until it has moved on.

An open file outlives its removal on a local disk, but not on NFS, where reading it can kill the process.
"""

import fcntl
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from askmesh.storage.checksums import FORMAT_FILE

# A server that is frozen must not keep removed data on the disk for ever.
_LONGEST_WAIT_SECONDS = 60
_POLL_SECONDS = 0.05


def lease(folders: Iterable[Path]) -> ExitStack:
    """Hold the parts until the result is closed, or the process ends."""
    held = ExitStack()
    for folder in folders:
        # A part that cannot be opened fails to load, with a better message.
        with suppress(OSError):
            fcntl.flock(held.enter_context((folder / FORMAT_FILE).open("rb")), fcntl.LOCK_SH | fcntl.LOCK_NB)
    return held


def wait_for_leases(folders: Iterable[Path]) -> None:
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    for folder in folders:
        while _is_leased(folder) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


def _is_leased(folder: Path) -> bool:
    try:
        # NFS gives an exclusive lock only on a file that is open for writing.
        with (folder / FORMAT_FILE).open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
