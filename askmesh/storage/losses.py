"""What one version of the data had, and the next no longer has."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from askmesh import documents
from askmesh.storage.damage import SOURCE_PREFIX
from askmesh.storage.manifest import Manifest

# A passage is sought by all its words in order, so few others can match.
_MOST_MATCHES = 100


@dataclass
class Losses:
    before: Manifest
    after: Manifest

    def touch_sources(self, parts: Iterable[str]) -> bool:
        # New corrections may ignore any column.
        return any(map(self._is_changed, ["mapping", *parts]))

    def touch_passage(self, title: str, text: str) -> bool:
        if not self._is_changed(documents.PART):
            return False
        found = self._index.search([text], _MOST_MATCHES) if self._index else []
        snippets = (entry.passage.snippet for entry in found)
        return all((snippet.title, snippet.text) != (title, text) for snippet in snippets)

    @cached_property
    def touch_anything(self) -> bool:
        if not self.before.parts:
            return False
        if self.touch_sources(part for part in self.before.parts if part.startswith(SOURCE_PREFIX)):
            return True
        if documents.PART not in self.before.parts or not self._is_changed(documents.PART):
            return False
        had, has = _indexed_files(self.before), _indexed_files(self.after)
        return not had or not had <= has

    @cached_property
    def _index(self) -> documents.DocumentIndex | None:
        folder = self.after.folder(documents.PART)
        return documents.DocumentIndex(folder) if folder else None

    def _is_changed(self, part: str) -> bool:
        old, new = self.before.parts.get(part), self.after.parts.get(part)
        if old == new or part in self.after.converted:
            return False
        # A file that is imported again as it was gets a new folder, with the same checksum.
        return old is None or new is None or self.before.seals[old] != self.after.seals.get(new)


def _indexed_files(manifest: Manifest) -> set[tuple[str]]:
    """Each one's digest; none if there is no index that can be read."""
    if documents.PART not in manifest.parts or not manifest.is_intact(documents.PART):
        return set()
    file = manifest.store / manifest.parts[documents.PART] / documents.FILE
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as index:
        return set(index.execute("select sha256 from files"))
