"""Which section answers a question, and how likely it is that one does."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from askmesh.passages import Role
from askmesh_web.answer_types import CAUSE
from askmesh_web.kinds import Kind
from askmesh_web.manuals.query import Query, context_of, heading_of
from askmesh_web.manuals.sections import Line, Section, lines_of, section_around
from askmesh_web.scorer import Features, Scorer

_JUDGED = 10


class Ranked(NamedTuple):
    section: Section
    features: Features
    # That it is the best of those that were found, whether or not any is right.
    share: float = 0


def key_line(query: Query, lines: Sequence[Line]) -> Line:
    """The one with most of the question's words."""
    return max(
        lines,
        key=lambda line: (query.coverage(line.text) + query.pairs_in(line.text) / 2, line.role != Role.CODE),
    )


def described_sections(query: Query, kind: Kind) -> list[Ranked]:
    entries = [entry for entry in query.entries if entry.is_prose or kind == Kind.LIST][:_JUDGED]
    relevances = query.relevance([(entry, entry.passage.snippet.text) for entry in entries])
    keys = [key_line(query, lines_of(entry)) for entry in entries]
    of_keys = query.relevance([(key.entry, key.text) for key in keys])
    described = []
    for entry, relevance, key, of_key in zip(entries, relevances, keys, of_keys, strict=True):
        own, context = lines_of(entry), context_of(entry)
        section = section_around(query.index, entry)
        heading = heading_of(entry)
        has_steps = any(line.role in (Role.ITEM, Role.CODE) for line in section.lines)
        features = {
            "relevance": relevance,
            "line relevance": of_key,
            "keywords": query.keywords(entry),
            "meaning": query.meaning(entry),
            "coverage": query.coverage(context, section.text),
            "line coverage": query.coverage(heading, key.text),
            "heading coverage": query.coverage(heading),
            "heading asked": query.share_asked(heading),
            "pairs": query.pairs_in(f"{heading} {section.text}"),
            "steps for how": has_steps and kind == Kind.HOW,
            "items for list": kind == Kind.LIST and any(line.role == Role.ITEM for line in own),
            "cause for why": kind == Kind.WHY and bool(CAUSE.search(entry.passage.snippet.text)),
            "links": sum(line.role == Role.LINK for line in own) / len(own),
            "is short": len(section.text) < 100 and not has_steps and not entry.is_row,
        }
        described.append(Ranked(section, features))
    return described


def ranked_sections(described: Sequence[Ranked], ranker: Scorer) -> list[Ranked]:
    """The best first. A section takes over the share of each lesser one whose passage it shows."""
    shares = ranker.shares([each.features for each in described])
    ranked: list[Ranked] = []
    for share, each in sorted(zip(shares, described, strict=True), key=lambda pair: -pair[0]):
        same = (
            place
            for place, better in enumerate(ranked)
            if better.section.holds(each.section) or better.section.text == each.section.text
        )
        if (place := next(same, None)) is None:
            ranked.append(each._replace(share=share))
        else:
            ranked[place] = ranked[place]._replace(share=ranked[place].share + share)
    return sorted(ranked, key=lambda each: -each.share)


def confidence_features(query: Query, best: Ranked) -> Features:
    """Being the best is not enough: it must also say what was asked."""
    entry = best.section.entry
    return (
        {
            name: best.features[name]
            for name in ("relevance", "line relevance", "meaning", "line coverage", "pairs")
        }
        | query.gaps(context_of(entry), best.section.text)
        | {
            "share": math.log(best.share),
        }
    )
