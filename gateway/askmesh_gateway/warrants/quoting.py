"""Evidence as words on one line."""

from collections.abc import Sequence

from askmesh.v1.common_pb2 import Answer, Evidence, Fact, Passage, Term

_QUOTE_MARGIN = 60
_PREMISE_MARGIN = 200
_CHAIN_FACTS = 6
_PREMISE_EVIDENCE = 3
_UNNAMED = "…"


def one_line(text: str) -> str:
    return " ".join(text.split())


def _excerpt(passage: Passage, margin: int) -> str:
    """The answer with the whole words around it."""
    text, start, end = passage.snippet.text, passage.answer.start, passage.answer.end
    before, after = text[max(start - margin, 0) : start], text[end : end + margin]
    if start > margin:
        before = "…" + before.partition(" ")[2]
    if end + margin < len(text):
        after = after.rpartition(" ")[0] + "…"
    return one_line(f"{before}{text[start:end]}{after}")


def chain_words(facts: Sequence[Fact]) -> tuple[str, str]:
    """Facts joined where they meet, as "Ona ← founder ← Brindle → town → Leeds"; and the last one alone."""
    # The first facts say what was tested, and the last ones what was asked.
    half = _CHAIN_FACTS // 2
    kept = facts if len(facts) <= _CHAIN_FACTS else [*facts[:half], *facts[-half:]]
    links = list(
        dict.fromkeys([(_end(each.subject), each.relation.name, _end(each.object)) for each in kept])
    )
    words, last, reached = "", "", None
    for place, (start, relation, end) in enumerate(links):
        following = links[place + 1] if place + 1 < len(links) else ()
        arrow = "→"
        if start != reached and (end == reached or (start in following and end not in following)):
            start, end, arrow = end, start, "←"
        move = f"{relation} {arrow} {end[1]}"
        alone = f"{start[1]} {arrow} {move}"
        words += f" {arrow} {move}" if start == reached else f"; {alone}" if words else alone
        last = last if last and end[1] == _UNNAMED else alone
        reached = end
    return one_line(words), one_line(last)


def _end(term: Term) -> tuple[str, str]:
    return term.id, term.name or _UNNAMED


def evidence_words(evidence: Evidence, margin: int = _QUOTE_MARGIN) -> str:
    if evidence.HasField("passage"):
        return f"“{_excerpt(evidence.passage, margin)}”"
    return chain_words(evidence.facts)[0]


def premise(answer: Answer) -> str:
    """The answer's first few pieces of evidence, beginning with the one that its warrant quotes."""
    pieces = dict.fromkeys(evidence_words(each, _PREMISE_MARGIN) for each in answer.evidence)
    quoted = answer.warrant_parts.evidence_keyword
    return "; ".join(sorted(pieces, key=lambda piece: quoted not in piece)[:_PREMISE_EVIDENCE])
