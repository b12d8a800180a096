"""Plain questions in the data's own words, to show a user what can now be asked."""

import re
from collections.abc import Callable
from functools import partial

from askmesh.backends.elements import Kind
from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import Follow, Query, Start
from askmesh_teach.corpora.generated import conditions, extremes
from askmesh_teach.corpora.generated.choosing import Chooser, DeadEnd, PlainChooser
from askmesh_teach.corpora.generated.paths import PathWords
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.generated.spelling import typed
from askmesh_teach.corpora.generated.walking import ANYTHING, ENTITIES, Found, Walker

_DRAFTS = 25
# A heading such as "in stock" makes no noun.
_STILTED = re.compile(r"\b(?:the|an|highest|lowest) (?:in|on|at) ")


def _forwards(walker: Walker, found: Found, kinds: tuple[Kind, ...]) -> Found:
    node = walker.chooser.node(found.nodes)
    step = walker.chooser.pick(
        [s for s in walker.graph.steps(node) if not s & 1 and walker.book.kind(s) in kinds]
    )
    if walker.is_dull(step):
        raise DeadEnd
    reached = walker.follow(found, node, (step,))
    return reached.described(many=len(reached.nodes) > 1)


def _fact(hops: int, walker: Walker) -> tuple[str, Query]:
    found = walker.start(walker.any_source(ENTITIES)[0])
    for left in reversed(range(hops)):
        found = _forwards(walker, found, ENTITIES if left else ANYTHING)
    return walker.grammar.question(found.things), found.query


def _count(walker: Walker) -> tuple[str, Query]:
    node, step = walker.any_source(ENTITIES)
    found = walker.follow(walker.start(node), node, (step,))
    if len(found.nodes) < 2 or found.things.kind is not Kind.ENTITY or not found.things.noun:
        raise DeadEnd
    return walker.grammar.count_question(found.things), found.query


def _superlative(walker: Walker) -> tuple[str, Query]:
    ranked = extremes.rank(walker, walker.members(), placings=False)
    return extremes.ask_ranked(walker, ranked.things), ranked.query


def _filter(walker: Walker) -> tuple[str, Query]:
    found = walker.members()
    found = conditions.restricted(
        walker, found, conditions.compared(walker, found, walker.chooser.node(found.nodes))
    )
    return walker.grammar.question(found.things), found.query


_WRITERS: tuple[Callable[[Walker], tuple[str, Query]], ...] = (
    partial(_fact, 1),
    _count,
    _superlative,
    partial(_fact, 2),
    _filter,
)


def samples(graph: Graph, phrasebook: Phrasebook, count: int) -> list[str]:
    """Up to `count` short questions that the graph answers, no two of them alike but for a name."""
    if not graph.has_facts:
        return []
    walker = Walker(PathWords(phrasebook, {}, literal=True), Chooser(0), PlainChooser())
    chosen: dict[Query, str] = {}
    for turn in range(len(_WRITERS) * count):
        drafts = {}
        for _ in range(_DRAFTS):
            walker.named.clear()
            try:
                text, query = _WRITERS[turn % len(_WRITERS)](walker)
                drafts[query[isinstance(query[0], Start) :]] = typed(walker, text, None)[0]
            except DeadEnd:
                continue
        fresh = [query for query in drafts if query not in chosen and not _STILTED.search(drafts[query])]
        if fresh:
            best = min(fresh, key=lambda query: (len(query), not _is_ordinary(phrasebook, query)))
            chosen[best] = drafts[best]
        if len(chosen) == count:
            break
    return list(chosen.values())


def _is_ordinary(phrasebook: Phrasebook, query: Query) -> bool:
    """Whether the lexicon knows the query's labels, which shows that they are ordinary English."""
    paths = [(move.step,) if isinstance(move, Follow) else getattr(move, "path", ()) for move in query]
    return all(
        len(path) < 2 and len(phrasebook.relation_cues(step >> 1)) > 2 for path in paths for step in path
    )
