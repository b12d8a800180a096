"""Writes questions about a graph, each with the query that answers it."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from askmesh.backends.elements import Kind
from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import Compare, Extreme, Follow, Linked, Query, Start
from askmesh_teach.corpora.generated import chains, conditions, extremes, groups, totals, unanswerable, yesno
from askmesh_teach.corpora.generated.choosing import Chooser, DeadEnd
from askmesh_teach.corpora.generated.description import placeholder
from askmesh_teach.corpora.generated.naming import Namer
from askmesh_teach.corpora.generated.paths import PathWords
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.generated.sampling import samples
from askmesh_teach.corpora.generated.spelling import Mention, typed
from askmesh_teach.corpora.generated.walking import ENTITIES, Walker
from askmesh_teach.corpora.generated.wording import Wording

__all__ = ["KINDS", "TRAPS", "Example", "generate", "samples"]

Writer = Callable[[Walker], tuple[str, Query | None]]
Kinds = dict[str, tuple[float, Writer]]  # Each with its weight.

ATTEMPTS = 25
_UNKNOWN_NAMES = {"absent name": Namer.absent, "off topic": Namer.absent, "near miss": Namer.near_miss}


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    query: Query | None  # None if the graph cannot answer.
    kind: str
    mentions: tuple[Mention, ...]  # Character spans, each with its node, or None for an unknown name.


def _path(hops: int, walker: Walker) -> tuple[str, Query]:
    found = chains.chain(walker, hops)
    return walker.grammar.question(found.things), found.query


def _filter(walker: Walker) -> tuple[str, Query]:
    chooser = walker.chooser
    if chooser.chance(0.04):
        found = chains.shared_values(walker)
        return walker.grammar.question(found.things), found.query
    found = chains.several(walker, narrowed=0.2)
    if isinstance(found.query[0], Start) or chooser.chance(0.95):
        found = conditions.narrow(walker, found)
    if not len(found.nodes):
        raise DeadEnd
    found = found.described(many=len(found.nodes) > 3 or walker.style.chance(0.7))
    if len(found.query) > 1 and chooser.chance(0.15):
        found = chains.onward(walker, found)
    return walker.grammar.question(found.things), found.query


def _naming(walker: Walker) -> tuple[str, Query]:
    """What a code or alias stands for."""
    node = walker.any_source(ENTITIES)[0]
    if node not in walker.namer.other_names:
        raise DeadEnd
    walker.named.append((node, "code"))
    noun = walker.book.type_noun(walker.graph.type_of(node))
    return walker.style.say("naming", noun=noun, x=placeholder(0)), (Start((node,)),)


def _any_named(walker: Walker) -> tuple[str, None]:
    """An ordinary question, one of whose names will be replaced."""
    writers: dict[Writer, float] = {
        partial(_path, 1): 6,
        partial(_path, 2): 1.5,
        yesno.yes_no: 1.5,
        totals.count: 1.5,
        _filter: 0.5,
    }
    text, _ = walker.chooser.weighted(writers)(walker)
    if not walker.named:
        raise DeadEnd
    return text, None


KINDS: Kinds = {
    "1 hop": (25, partial(_path, 1)),
    "2 hops": (20, partial(_path, 2)),
    "3 hops": (14, partial(_path, 3)),
    "count": (9, totals.count),
    "superlative": (11, extremes.superlative),
    "filter": (17, _filter),
    "yesno": (8, yesno.yes_no),
    "total": (3, totals.total),
    "overall": (2.5, totals.overall),
    "naming": (2, _naming),
    "absent name": (2.5, _any_named),
    "near miss": (2.5, _any_named),
    "missing property": (6, unanswerable.missing_property),
    "missing condition": (2.5, unanswerable.missing_condition),
    "missing figure": (2, unanswerable.missing_figure),
    "off topic": (1, unanswerable.off_topic),
}
# Questions in which one small word decides whether there is an answer.
TRAPS: Kinds = {
    "figure for each": (4, groups.figure_for_each),
    "mean per member": (1.5, groups.mean_per_member),
    "missing condition": (3, unanswerable.missing_condition),
}


def generate(
    graph: Graph,
    phrasebook: Phrasebook,
    count: int,
    seed: int,
    extra: Mapping[int, Wording] | None = None,
    kinds: Kinds = KINDS,
) -> list[Example]:
    """Write `count` questions, or fewer if the graph names nothing. `extra` adds phrasings, by relation."""
    if not graph.has_facts:
        return []
    chooser = Chooser(seed)
    walker = Walker(PathWords(phrasebook, extra or {}), chooser, chooser)
    weights = {kind: weight for kind, (weight, _) in kinds.items()}
    failures: Counter[str] = Counter()
    examples: list[Example] = []
    while len(examples) < count and weights:
        kind = chooser.weighted(weights)
        if example := _write(walker, kind, kinds[kind][1]):
            examples.append(example)
            failures[kind] = 0
        else:
            failures[kind] += 1
            if failures[kind] == 8:  # The graph has nothing to ask in this way.
                del weights[kind]
    return examples


def _intricacy(walker: Walker, query: Query) -> int:
    """The hops and conditions in a query. People seldom put more than three in one question."""
    hops = sum(
        isinstance(move, Follow) and walker.book.kind(move.step) is not Kind.MEDIATOR for move in query
    )
    return hops + sum(isinstance(move, Linked | Compare | Extreme) for move in query)


def _write(walker: Walker, kind: str, writer: Writer) -> Example | None:
    for _ in range(ATTEMPTS):
        walker.named.clear()
        try:
            text, query = writer(walker)
            if query and not walker.chooser.chance(0.4 ** max(0, _intricacy(walker, query) - 3)):
                continue
            text, mentions = typed(walker, text, _UNKNOWN_NAMES.get(kind))
            return Example(text, query, kind, mentions)
        except DeadEnd:
            continue
    return None
