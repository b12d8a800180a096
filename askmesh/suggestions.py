"""The questions that `askmesh suggest` saved in a home, which the web page shows as its examples.

They quote the data, so each one goes when what it was made from does.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from askmesh.home import Home
from askmesh.storage.damage import damage_in
from askmesh.storage.formats import check_format
from askmesh.storage.losses import Losses
from askmesh.storage.manifest import Manifest

PART = "suggestions"
_FILE = "suggestions.json"
_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Example:
    """A question, and what it was made from. With neither sources nor a passage, that is not known."""

    question: str
    sources: list[str] = field(default_factory=list)  # The parts that hold the facts.
    title: str = ""
    passage: str = ""

    def is_lost(self, losses: Losses) -> bool:
        if self.sources:
            return losses.touch_sources(self.sources)
        return losses.touch_passage(self.title, self.passage) if self.passage else losses.touch_anything


def store_suggestions(draft: Manifest, questions: Iterable[str | Example]) -> None:
    origins = [asdict(Example(each) if isinstance(each, str) else each) for each in questions]
    texts = [origin.pop("question") for origin in origins]
    stored = {"format_version": _FORMAT_VERSION, "questions": texts, "origins": origins}
    (draft.create(PART) / _FILE).write_text(json.dumps(stored, indent=1))


def stored_suggestions(home: Home) -> list[str]:
    """The best first; none until `askmesh suggest` has run."""
    return [example.question for example in home.read(_examples)]


def drop_lost_suggestions(before: Manifest, draft: Manifest) -> None:
    """Take from the draft those that were made from something which it no longer has."""
    if PART not in draft.parts:
        return
    examples = _examples(draft) if draft.is_intact(PART) else []
    losses = Losses(before, draft)
    kept = [example for example in examples if not example.is_lost(losses)]
    if not kept:
        del draft.parts[PART]
    elif kept != examples:
        store_suggestions(draft, kept)


def _examples(manifest: Manifest) -> list[Example]:
    folder = manifest.folder(PART)
    if folder is None:
        return []
    try:
        stored = json.loads((folder / _FILE).read_bytes())
        check_format(folder / _FILE, stored["format_version"], _FORMAT_VERSION)
        origins = stored.get("origins") or [{}] * len(stored["questions"])
        return [Example(text, **origin) for text, origin in zip(stored["questions"], origins, strict=True)]
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise damage_in(PART) from error
