"""What a search back end is. A plug-in needs nothing else from askmesh."""

from dataclasses import dataclass
from typing import Protocol

from askmesh.v1.common_pb2 import Snippet


@dataclass(frozen=True)
class Results:
    # Best first.
    snippets: list[Snippet]
    # Why they are incomplete, if they are.
    warning: str = ""


class SearchError(Exception):
    """A search that failed. Its message is shown to callers, so it must hold no key."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Backend(Protocol):
    """Made from the Settings, and called from several threads at once."""

    calls_per_second: float

    def search(self, question: str, deadline: float) -> Results:
        """Return or raise SearchError by the deadline, which is on `time.monotonic`'s clock."""
