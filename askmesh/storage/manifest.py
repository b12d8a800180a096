"""One version of the data, and the text that it is stored as."""

import json
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from askmesh.storage.checksums import FORMAT_FILE, checksum, is_intact, is_overwritten, write_checksums
from askmesh.storage.damage import SOURCE_PREFIX, damage_in, damage_in_sources
from askmesh.storage.format_1 import looks_whole
from askmesh.storage.formats import FORMAT_VERSION, check_format, check_format_in


class Seal(NamedTuple):
    """What the manifest knows of a published part."""

    format: int
    checksum: str  # Empty in format 1.


@dataclass
class Manifest:
    """One version of the data: a folder in the store for each named part, such as "graph"."""

    store: Path
    id: str = ""
    parts: dict[str, str] = field(default_factory=dict)
    # By the folder's name. A draft's new parts have none, and may change until it is published.
    seals: dict[str, Seal] = field(default_factory=dict)
    # The parts of a draft that hold the same data as before, in a newer format.
    converted: set[str] = field(default_factory=set)

    def folder(self, part: str) -> Path | None:
        """Where to read the part, if there is one. Raises DamageError if it is not as it was written."""
        if part not in self.parts:
            return None
        if self.is_intact(part):
            return self.store / self.parts[part]
        if part.startswith(SOURCE_PREFIX):
            sources = (each for each in sorted(self.parts) if each.startswith(SOURCE_PREFIX))
            raise damage_in_sources([each for each in sources if not self.is_intact(each)])
        raise damage_in(part)

    def is_intact(self, part: str) -> bool:
        folder, seal = self.store / self.parts[part], self.seals.get(self.parts[part])
        if seal is None:
            return True
        return looks_whole(folder) if seal.format == 1 else is_intact(folder, seal.checksum)

    def is_overwritten(self, part: str) -> bool:
        """Whether the part has been damaged under the eyes of a process that has it open."""
        seal = self.seals.get(self.parts[part])
        return seal is not None and is_overwritten(self.store / self.parts[part], seal.checksum)

    def format_of(self, part: str) -> int:
        """The format that the part was written in; the newest if it is new or absent. Reads no file."""
        seal = self.seals.get(self.parts.get(part, ""))
        return seal.format if seal else FORMAT_VERSION

    def create(self, part: str) -> Path:
        """Return an empty folder that replaces `part` when this draft is published."""
        self.parts[part] = new_name()
        self.converted.discard(part)
        folder = self.store / self.parts[part]
        folder.mkdir(parents=True)
        return folder

    def convert(self, part: str) -> Path:
        """As `create`, for a migration: nothing is removed, so what was made from the part stays."""
        folder = self.create(part)
        self.converted.add(part)
        return folder

    def seal(self) -> None:
        """Write the checksums of the new parts, which must not change afterwards."""
        for name in set(self.parts.values()) - self.seals.keys():
            self.seals[name] = Seal(FORMAT_VERSION, write_checksums(self.store / name))

    def text(self) -> bytes:
        seals = {name: self.seals[name]._asdict() for name in self.parts.values()}
        version = {"id": self.id, "parts": self.parts, "seals": seals}
        stored = {"format_version": FORMAT_VERSION, "checksum": _checksum_of(version), "version": version}
        return json.dumps(stored, indent=1).encode()


def new_name() -> str:
    return uuid.uuid4().hex[:16]


def parse_manifest(store: Path, text: bytes) -> Manifest | None:
    """None if the text is damaged."""
    try:
        stored = json.loads(text)
        check_format(store.parent, stored["format_version"])
        if stored["format_version"] == 1:
            version = _from_format_1(stored)
        elif _checksum_of(version := stored["version"]) != stored["checksum"]:
            return None
        seals = {name: Seal(**seal) for name, seal in version["seals"].items()}
        for name in seals:
            check_format_in(store / name / FORMAT_FILE)
        return Manifest(store, version["id"], version["parts"], seals)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    current: dict[str, Any] = stored["versions"][0]
    return current | {"seals": {name: Seal(1, "")._asdict() for name in current["parts"].values()}}


def _checksum_of(version: dict[str, Any]) -> str:
    return checksum(json.dumps(version, sort_keys=True).encode())
