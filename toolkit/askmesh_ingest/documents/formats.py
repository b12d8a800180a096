"""Finds documents, and picks each one's reader by its name."""

import gzip
import os
import pkgutil
import zlib
from collections.abc import Iterator
from pathlib import Path

from askmesh.english.words import identifier_words
from askmesh.passages import Entry
from askmesh_ingest.documents.blocks import UnreadableError

# By name, so that only the libraries of the formats at hand are imported.
_READERS = {
    **dict.fromkeys([".txt", ".text", ".rst"], "plain:read_text"),
    **dict.fromkeys([".md", ".markdown"], "markdown:read_markdown"),
    **dict.fromkeys([".jsonl", ".ndjson"], "plain:read_json_lines"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "web_page:read_html"),
    ".pdf": "pdf:read_pdf",
    ".docx": "word:read_docx",
}
FORMATS = "text, Markdown, JSON Lines, HTML, PDF or DOCX"
# Hidden files, and the lock files that Word leaves beside an open document.
_NOT_DOCUMENTS = (".", "~$")


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def unzipped(path: Path, content: bytes) -> tuple[Path, bytes]:
    name = _unzipped(path)
    try:
        return name, content if name == path else gzip.decompress(content)
    except (OSError, EOFError, zlib.error):
        raise UnreadableError("is not a whole gzip file. Compress it again.") from None


def is_document(path: Path) -> bool:
    return _unzipped(path).suffix.lower() in _READERS


def files_in(folder: Path) -> Iterator[Path]:
    """Its files, and its links to files and to folders. A link to a folder is not entered."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(_NOT_DOCUMENTS))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith(_NOT_DOCUMENTS))
        yield from filter(Path.is_file, paths)
        yield from filter(Path.is_symlink, (Path(parent, name) for name in folders))


def read_entries(path: Path, content: bytes) -> list[Entry]:
    if not is_document(path):
        raise UnreadableError(f"is not named as {FORMATS}. Convert it, or use `askmesh import` for data.")
    name, content = unzipped(path, content)
    read = pkgutil.resolve_name(f"{__package__}.{_READERS[name.suffix.lower()]}")
    entries = [entry for document in read(content) for entry in document.entries()]
    for passage in (entry.passage for entry in entries):
        if not passage.snippet.title and not passage.line:
            passage.snippet.title = identifier_words(name.stem)
    return entries
