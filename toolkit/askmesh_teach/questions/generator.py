"""Writes questions about a graph, each with the query that answers it."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from askmesh.graph.query import Query, Start
from askmesh.graph.snapshot import Graph
from askmesh_teach.questions import chains, conditions, extremes, totals, unanswerable, yesno
from askmesh_teach.questions.dice import DeadEnd, Dice, PlainDice
from askmesh_teach.questions.phrasebook import Phrasebook
from askmesh_teach.questions.walking import FIRST_SLOT, Walker
from askmesh_teach.questions.wording import Wording

Mention = tuple[int, int, int | None]
Writer = Callable[[Walker], tuple[str, Query | None]]

_SLOT = re.compile(f"([{chr(FIRST_SLOT)}-{chr(FIRST_SLOT + 255)}])")
_QUESTION_WORD = re.compile(r"(?:\w+ )?(?:wh|how)|(?:is|are|was|were|do|does|did|has|have|can|could)\b")
LONGEST_QUESTION = 26  # Words, counting a name as one.
ATTEMPTS = 25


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
    found = chains.several(walker, narrowed=0.1)
    is_named = isinstance(found.query[0], Start)
    if is_named or walker.dice.chance(0.95):
        found = conditions.narrow(walker, found, may_name=is_named)
    if not len(found.nodes):
        raise DeadEnd
    found = found.described(many=walker.style.chance(0.95 if len(found.nodes) > 1 else 0.5))
    if len(found.query) > 1 and walker.dice.chance(0.15):
        found = chains.onward(walker, found)
    return walker.grammar.question(found.things), found.query


def _any_named(walker: Walker) -> tuple[str, None]:
    """An ordinary question, one of whose names will be replaced."""
    writers: dict[Writer, float] = {
        partial(_path, 1): 6,
        partial(_path, 2): 1.5,
        yesno.yes_no: 1.5,
        totals.count: 1.5,
        _filter: 0.5,
    }
    return walker.dice.weighted(writers)(walker)[0], None


KINDS: dict[str, tuple[float, Writer]] = {
    "1 hop": (25, partial(_path, 1)),
    "2 hops": (16, partial(_path, 2)),
    "3 hops": (7, partial(_path, 3)),
    "count": (9, totals.count),
    "superlative": (9.5, extremes.superlative),
    "filter": (10.5, _filter),
    "yesno": (8, yesno.yes_no),
    "total": (3, totals.total),
    "absent name": (2.5, _any_named),
    "near miss": (2.5, _any_named),
    "missing property": (6, unanswerable.missing_property),
    "off topic": (1, unanswerable.off_topic),
}


def generate(
    graph: Graph, phrasebook: Phrasebook, count: int, seed: int, extra: Mapping[int, Wording] | None = None
) -> list[Example]:
    """Write `count` questions, or fewer if the graph names nothing. `extra` adds phrasings, by relation."""
    if not len(graph.targets):
        return []
    dice = Dice(seed)
    walker = Walker(phrasebook, dice, dice, extra or {})
    weights = {kind: weight for kind, (weight, _) in KINDS.items()}
    failures: Counter[str] = Counter()
    examples: list[Example] = []
    while len(examples) < count and weights:
        kind = dice.weighted(weights)
        if example := _write(walker, kind):
            examples.append(example)
            failures[kind] = 0
        else:
            failures[kind] += 1
            if failures[kind] == 8:  # The graph has nothing to ask in this way.
                del weights[kind]
    return examples


def samples(graph: Graph, phrasebook: Phrasebook, count: int) -> list[str]:
    """A few short, plainly worded questions of different kinds that the graph answers."""
    if not len(graph.targets):
        return []
    walker = Walker(phrasebook, Dice(0), PlainDice(), {})
    kinds = ("1 hop", "count", "superlative", "2 hops", "1 hop", "filter")
    chosen: dict[object, str] = {}
    for turn in range(3 * count):
        drafts = [_write(walker, kinds[turn % len(kinds)]) for _ in range(5)]
        fresh = [draft for draft in drafts if draft and draft.query and draft.query[1:] not in chosen]
        if best := min(fresh, key=lambda draft: (not draft.mentions, len(draft.text.split())), default=None):
            chosen[best.query and best.query[1:]] = best.text
        if len(chosen) == count:
            break
    return list(chosen.values())


def _write(walker: Walker, kind: str) -> Example | None:
    for _ in range(ATTEMPTS):
        walker.named.clear()
        try:
            text, query = KINDS[kind][1](walker)
            return _finish(walker, text, query, kind)
        except DeadEnd:
            continue
    return None


def _finish(walker: Walker, text: str, query: Query | None, kind: str) -> Example:
    """Punctuate, and write out the names."""
    style, namer, words = walker.style, walker.namer, text.split()
    if len(words) > LONGEST_QUESTION:
        raise DeadEnd
    text = " ".join(words).replace(" ,", ",")
    is_question = bool(_QUESTION_WORD.match(text)) or " wh" in text[-25:]
    if style.chance(0.04) and text.startswith("wh"):
        text = style.say("preamble", question=text)
    if style.chance(0.12):
        text = re.sub(r"^(what|who|where) is\b", r"\1's", text)
    is_lower = style.chance(0.25)
    if not style.chance(0.75 if is_lower and style.chance(0.9) else 0.1):
        text += "?" if is_question else style.pick((".", ""))
    pieces = _SLOT.split(text[0].upper() + text[1:])
    unknown = -1
    if kind in ("absent name", "near miss") or (kind == "off topic" and len(pieces) > 1):
        unknown = walker.dice.pick(range(1, len(pieces), 2))
    written, mentions = "", []
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            written += piece.lower() if is_lower else piece
            continue
        node, sort = walker.named[ord(piece) - FIRST_SLOT]
        write = (
            namer.written if index != unknown else namer.near_miss if kind == "near miss" else namer.absent
        )
        name = write(node, sort).lower() if is_lower else write(node, sort)
        quote = style.pick("\"'") if sort != "person" and style.chance(0.04) else ""
        written += quote
        mentions.append((len(written), len(written) + len(name), None if index == unknown else node))
        written += name + quote
    return Example(written, query, kind, tuple(mentions))
