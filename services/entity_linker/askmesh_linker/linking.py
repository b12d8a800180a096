"""Links a question to whatever one version of the data holds: tables, a graph, or both."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from askmesh.backends.graph import Graph
from askmesh.english.words import name_key, split_words
from askmesh.models.labels import Labels
from askmesh.models.weights import read_weights
from askmesh.v1.common_pb2 import Mention
from askmesh_linker.labelled import mention_at
from askmesh_linker.mentions import MentionFinder
from askmesh_linker.predictor import SHIPPED_WEIGHTS, compiled
from askmesh_linker.tables import TableLinker


class DataLinker:
    def __init__(self, graph: Graph, lessons: Path) -> None:
        self._backend = graph.backend
        self._tables = TableLinker(graph) if self._backend.catalog.has_tables else None
        self._finder = (
            None
            if self._backend.catalog.has_only_tables
            else MentionFinder(graph, Labels.load(lessons), compiled(read_weights(SHIPPED_WEIGHTS, lessons)))
        )

    def link(self, question: str, topics: Sequence[str], today: date) -> list[Mention]:
        """The given topics come first, then the graph's mentions, then the tables'."""
        found = self._finder.link(question, topics) if self._finder else list(self._given(question, topics))
        if self._tables:
            given = [each for each in found if any(one.id in topics for one in each.candidates)]
            # Both find most numbers and classes.
            found += [
                each
                for each in self._tables.link(question, today)
                if each not in found and not any(_is_rival(each, topic) for topic in given)
            ]
        return found

    def _given(self, question: str, topics: Sequence[str]) -> Iterator[Mention]:
        things = self._backend.things(list(topics)) if topics else {}
        for key in topics:
            if thing := things.get(key):
                mention = mention_at(question, *_span_of(thing.name, question), Mention.KIND_ENTITY)
                mention.candidates.add(id=key, name=thing.name, type=thing.of, probability=1)
                yield mention
            else:
                yield Mention(kind=Mention.KIND_UNKNOWN_NAME, text=key)


def _is_rival(mention: Mention, topic: Mention) -> bool:
    """Whether it takes a given topic's words for some other value, such as the name that namesakes share."""
    is_inside = topic.span.start <= mention.span.start and mention.span.end <= topic.span.end
    return is_inside and mention.kind in (Mention.KIND_VALUE, Mention.KIND_ENTITY)


def _span_of(name: str, question: str) -> tuple[int, int]:
    """Empty if the question does not spell the name."""
    words, parts = split_words(question), name_key(name).split()
    for first in range(len(words) if parts else 0):
        if [word.key for word in words[first : first + len(parts)]] == parts:
            return words[first].start, words[first + len(parts) - 1].end
    return 0, 0
