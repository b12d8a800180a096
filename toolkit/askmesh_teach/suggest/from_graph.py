"""Plain questions about a graph's best-connected things, in the words of the teaching generator."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import cycle
from typing import NamedTuple

import numpy as np

from askmesh.backends.elements import Kind
from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import (
    Compare,
    Extreme,
    Follow,
    Measure,
    Members,
    Query,
    Result,
    Start,
    Total,
    nodes_in,
)
from askmesh.catalog.checking import resolve
from askmesh.english.nouns import plural
from askmesh.english.words import name_key
from askmesh.query.english import in_english
from askmesh_teach.corpora.generated.choosing import Chooser, DeadEnd, PlainChooser
from askmesh_teach.corpora.generated.generator import KINDS
from askmesh_teach.corpora.generated.paths import PathWords
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.generated.spelling import typed
from askmesh_teach.corpora.generated.walking import Walker
from askmesh_teach.suggest.suggestion import Suggestion

_TURNS = ("1 hop", "superlative", "count", "1 hop", "2 hops", "1 hop", "filter")
_DRAFTS = 60
_COMMON_STEPS = 200
_MOST_ANSWERS = 10
_LONGEST_ANSWER = 60
_LONGEST_QUESTION = 14


class _CommonWalker(Walker):
    """Teaching dwells on rare relations. A suggestion is about what the graph says most."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(PathWords(Phrasebook(graph), {}, literal=True), Chooser(0), PlainChooser())
        sizes = self.survey.step_sizes
        self.common: list[int] = np.argsort(-sizes, kind="stable")[
            : min(np.count_nonzero(sizes), _COMMON_STEPS)
        ].tolist()

    def any_step(self) -> int:
        return self.chooser.pick(self.common)

    def is_awkward(self, step: int) -> bool:
        """The lexicon knows ordinary labels. Going back with no verb gives "which films have the genre …"."""
        wording = self.wording((step,))
        has_words = not step & 1 or bool(wording.verbs or wording.inverse_verbs)
        return len(self.book.relation_cues(step >> 1)) <= 2 or not has_words


class _Draft(NamedTuple):
    query: Query
    suggestion: Suggestion

    @property
    def topic(self) -> int | None:
        return self.query[0].nodes[0] if isinstance(self.query[0], Start) else None

    @property
    def steps(self) -> tuple[int, ...]:
        return tuple(
            step
            for move in self.query
            for step in ((move.step,) if isinstance(move, Follow) else getattr(move, "path", ()))
        )


def graph_suggestions(graph: Graph) -> Iterator[Suggestion]:
    """The kinds take turns, until none has anything new to ask."""
    if not graph.has_facts:
        return
    walker = _CommonWalker(graph)
    asked: set[Query | str] = set()
    uses: Counter[object] = Counter()
    sources_of_step = cache(graph.sources_using)

    def dullness(draft: _Draft) -> tuple[int, ...]:
        is_odd = any(map(walker.is_awkward, draft.steps))
        links = 0 if draft.topic is None else int(graph.degrees(np.array([draft.topic]))[0])
        is_numbered = any(map(str.isdigit, draft.suggestion.question))
        is_backwards = any(step & 1 for step in draft.steps)
        repeats = uses[draft.steps] + (uses[draft.topic] if draft.topic is not None else 0)
        return 2 * repeats + 3 * is_odd + is_numbered + (not draft.steps), is_backwards, -links

    misses = 0
    for kind in cycle(_TURNS):
        drafts = [draft for _ in range(_DRAFTS) if (draft := _draft(walker, kind))]
        fresh = [draft for draft in drafts if asked.isdisjoint((draft.query, draft.suggestion.question))]
        misses = 0 if fresh else misses + 1
        if misses == len(_TURNS):
            return
        if fresh:
            best = min(fresh, key=dullness)
            asked.update((best.query, best.suggestion.question))
            uses.update((best.steps, best.topic))
            basis = in_english(resolve(graph.as_tree(best.query), graph.backend.catalog))
            yield replace(best.suggestion, basis=basis, sources=_sources(graph, best, sources_of_step))


def _sources(graph: Graph, draft: _Draft, of_step: Callable[[int], set[int]]) -> tuple[int, ...]:
    """Those with facts of its relations, or on the things that it names: any may have supplied a word."""
    nodes = np.array(nodes_in(draft.query), np.int64)
    if not len(nodes) and not draft.steps:
        nodes = graph.execute(draft.query[:1]).nodes[:_MOST_ANSWERS]
    return tuple(graph.sources_about(nodes).union(*map(of_step, draft.steps)))


def _draft(walker: _CommonWalker, kind: str) -> _Draft | None:
    graph = walker.graph
    walker.named.clear()
    try:
        text, query = KINDS[kind][1](walker)
        if query is None or not _is_plain(walker, query, text) or len(text.split()) > _LONGEST_QUESTION:
            return None
        question = typed(walker, _polished(graph, query, text), None)[0]
    except DeadEnd:
        return None
    answers = _answers(graph, query, graph.execute(query))
    if not answers or any(f" {name_key(answer)} " in f" {name_key(question)} " for answer in answers):
        return None
    draft = _Draft(query, Suggestion(question, tuple((answer,) for answer in answers), kind, basis=""))
    is_common = all(step in walker.common and not walker.is_dull(step) for step in draft.steps)
    return draft if is_common and _is_unmistakable(walker, draft.topic) else None


def _polished(graph: Graph, query: Query, text: str) -> str:
    """Teaching wants loose wordings too, such as "the continent in Peru" and "are a part of"."""
    for move in query:
        if isinstance(move, Follow) and not move.step & 1:
            label = graph.relations[move.step >> 1].label
            text = text.replace(f"the {label} in ", f"the {label} of ")
    text = re.sub(r"\bare an? (\w+) of\b", lambda match: f"are {plural(match[1])} of", text)
    return re.sub(r"\byear in (?=\d)", "year of ", text)


def _is_plain(walker: Walker, query: Query, text: str) -> bool:
    """The shapes whose wording has one meaning, whatever the labels are."""
    kind = walker.book.kind
    match query:
        case (Start(nodes=(topic,)), Follow(step)) | (Start(nodes=(topic,)), Follow(step), Total(path=())):
            return walker.graph.kind(topic) == Kind.ENTITY or walker.survey.far_end(step).many
        case (Start(nodes=(_,)), Follow(first), Follow(second)):
            # The generator may leave the first hop unsaid, as people do, but then it has to be guessed.
            is_said = walker.graph.relations[first >> 1].label in text and not (first | second) & 1
            return is_said if kind(first) is Kind.ENTITY else kind(second) is Kind.ENTITY and not first & 1
        case (Members(), Extreme(path=(_,), rank=1, places=1, where=None)):
            return True
        case (Members(), Compare(path=(_,), rival=None, measure=Measure.VALUE, negated=False)):
            return True
        case (Members(), Total(path=())):
            return True
    return False


def _is_unmistakable(walker: Walker, topic: int | None) -> bool:
    if topic is None or walker.graph.kind(topic) != Kind.ENTITY:
        return True
    nodes = walker.graph.names.nodes_called([name_key(walker.namer.stored(topic))])
    return all(node == topic or walker.graph.kind(node) != Kind.ENTITY for node in nodes)


def _answers(graph: Graph, query: Query, result: Result) -> list[str]:
    """None, unless they are few and short enough to check by eye."""
    if graph.mixed_currencies(query, result):
        return []
    if result.computed is not None:
        return [] if result.computed in ("0", "1") else [result.computed]
    if result.size > (1 if isinstance(query[-1], Extreme) else _MOST_ANSWERS):
        return []
    names = sorted({graph.answer_text(node, named) for node, named in graph.describe(result.nodes).items()})
    return names if all(0 < len(name) <= _LONGEST_ANSWER for name in names) else []
