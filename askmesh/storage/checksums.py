"""A part's `format.json` lists the checksums of its files, and the manifest holds the checksum of that."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_128, xxh3_128_hexdigest

from askmesh.storage.formats import FORMAT_VERSION

FORMAT_FILE = "format.json"
# A service copies these into memory when it loads them.
_READ_WHOLE = (".json", ".safetensors")

# Each file's inode, size and time of last change, by path.
Stamps = dict[Path, tuple[int, int, int]]
_verified: dict[tuple[Path, str], Stamps] = {}


def checksum(content: bytes) -> str:
    return xxh3_128_hexdigest(content)


def write_checksums(folder: Path) -> str:
    """For a part that will not change again. Returns the checksum that goes into the manifest."""
    listing = folder / FORMAT_FILE
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file != listing)
    checksums = {file.relative_to(folder).as_posix(): _file_checksum(file) for file in files}
    content = json.dumps({"format_version": FORMAT_VERSION, "files": checksums}, indent=1).encode()
    listing.write_bytes(content)
    return checksum(content)


def is_intact(folder: Path, expected: str) -> bool:
    """Whether the part is as it was written. Its files are read again only if one has been touched."""
    try:
        known = _verified.get((folder, expected))
        if known and known == {file: _stamp(file) for file in known}:
            return True
        listing = folder / FORMAT_FILE
        stamps, content = {listing: _stamp(listing)}, listing.read_bytes()
        if checksum(content) != expected:
            return False
        for name, stored in json.loads(content)["files"].items():
            stamps[folder / name] = _stamp(folder / name)
            if _file_checksum(folder / name) != stored:
                return False
    # Other errors, such as a lack of permission, say nothing about the data.
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return False
    _verified[folder, expected] = stamps
    return True


def is_overwritten(folder: Path, expected: str) -> bool:
    """Whether a verified part has since been damaged in a way that shows through its open or mapped files."""
    for file, then in _verified.get((folder, expected), {}).items():
        # A process keeps its hold on a file that is removed, or replaced by another.
        with suppress(OSError):
            if (now := _stamp(file)) != then and now[0] == then[0] and file.suffix not in _READ_WHOLE:
                return not is_intact(folder, expected)
    return False


def _stamp(file: Path) -> tuple[int, int, int]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _file_checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxh3_128).hexdigest()
