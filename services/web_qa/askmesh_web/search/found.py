"""The text that there is to answer a question from."""

from dataclasses import dataclass
from itertools import zip_longest

from askmesh.documents import DocumentIndex
from askmesh.passages import Entry
from askmesh.v1.common_pb2 import Passage


@dataclass(frozen=True)
class Found:
    index: DocumentIndex | None
    indexed: list[Entry]
    # The request's own snippets, or the results of each search service.
    results: list[list[Passage]]

    @property
    def outside(self) -> list[Passage]:
        return _in_turn(self.results)

    @property
    def passages(self) -> list[Passage]:
        return _in_turn([[entry.passage for entry in self.indexed], *self.results])


def _in_turn(lists: list[list[Passage]]) -> list[Passage]:
    """The best of each back end first, since their scores cannot be compared."""
    return [passage for place in zip_longest(*lists) for passage in place if passage is not None]
