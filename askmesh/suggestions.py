"""The questions that `askmesh suggest` saved in a home, which the web page shows as its examples."""

import json
from collections.abc import Iterable

from askmesh.errors import StorageError
from askmesh.home import Home, Manifest, check_format

PART = "suggestions"
_FILE = "suggestions.json"
_FORMAT_VERSION = 1


def store_suggestions(draft: Manifest, questions: Iterable[str]) -> None:
    stored = {"format_version": _FORMAT_VERSION, "questions": list(questions)}
    (draft.create(PART) / _FILE).write_text(json.dumps(stored, indent=1))


def stored_suggestions(home: Home) -> list[str]:
    """The best first; none until `askmesh suggest` has run."""
    folder = home.current().folder(PART)
    if folder is None:
        return []
    try:
        stored = json.loads((folder / _FILE).read_bytes())
        check_format(folder / _FILE, stored["format_version"], _FORMAT_VERSION)
        return [str(question) for question in stored["questions"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StorageError(f"Cannot read {folder / _FILE} ({error}). Run `askmesh suggest` again.") from error
