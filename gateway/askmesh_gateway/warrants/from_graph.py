"""The step from a question to its facts: which words were read as which part of the query."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askmesh.english.nouns import singular
from askmesh.english.words import FUNCTION_WORDS, name_key
from askmesh.v1.common_pb2 import MEASURE_COUNT, Mention, Operator, Query, Reading, Term
from askmesh.v1.memory_ranker_pb2 import WordAttention
from askmesh_gateway.warrants.queries import query_phrase, relation_names
from askmesh_gateway.warrants.quoting import one_line

_TELLING = {"most", "more", "many", "much", "before", "after", "over", "under", "not", "no"}
_SILENT = (FUNCTION_WORDS - _TELLING) | {"whats", "else", "ever"}
# "Where is Leeds?" has no other word to go by.
_LAST_RESORT = frozenset({"where", "when", "from", "do", "who"})
_PAIRS = {"many": "how", "much": "how", "least": "at", "most": "at"}
_MORE_DIGITS = re.compile(r"(?:[.,]\d+)+")
_CUE_WORDS = 3
_WIDEST_GAP = 2


class Link(NamedTuple):
    """Words of the question, and the name of the node that they were taken for."""

    start: int
    end: int
    name: str


class Steps(NamedTuple):
    in_full: Sequence[str] = ()  # With and without what a name was taken for.
    pointing: Sequence[str] = ()  # For a plain path, whose relations the whole chain of facts shows.


def links_of(query: Query, mentions: Sequence[Mention]) -> list[Link]:
    names = {node.id: node.name for node in _nodes(query)}
    best: dict[str, tuple[float, Mention]] = {}
    for mention in mentions:
        for candidate in mention.candidates:
            if (key := candidate.id) in names and (key not in best or candidate.probability > best[key][0]):
                best[key] = candidate.probability, mention
    return [Link(mention.span.start, mention.span.end, names[key]) for key, (_, mention) in best.items()]


def _nodes(query: Query) -> Iterator[Term]:
    yield from query.nodes
    for stage in query.stages:
        if not stage.HasField("follow"):
            constraint = stage.constraint if stage.HasField("constraint") else stage.operator.where
            yield from constraint.reaches.nodes or constraint.comparison.rival.nodes


def graph_steps(
    question: str,
    attention: Sequence[WordAttention],
    mentions: Sequence[Mention],
    reading: Reading,
    links: Sequence[Link],
) -> Steps:
    if not reading.query.stages and not reading.query.HasField("members_of"):
        if links and (spelt := question[links[0].start : links[0].end]):
            return Steps([one_line(f"“{spelt}” is taken for {links[0].name}")])
        return Steps([f"the question is read as “{one_line(reading.words)}”"] * bool(reading.words))
    left_out = reading.unused[0] if reading.unused else ""
    place = max(question.find(left_out), 0)
    cue = _cue(question, attention, [*(link[:2] for link in links), (place, place + len(left_out))])
    phrase = query_phrase(reading.query, mentions)
    if phrase.lower() == f"the “{cue.lower()}”":
        values = "this as its one value" if reading.total == 1 else f"this among its {reading.total:,} values"
        step = f"“{cue}” is a relation in the data, with {values}"
    else:
        step = f"“{cue}” is read as {phrase}" if cue else f"the question is read as {phrase}"
    caveat = f", leaving out “{left_out}”" if left_out else ""
    step = one_line(step + caveat)
    is_path = cue and all(stage.HasField("follow") for stage in reading.query.stages)
    pointing = [one_line(f"“{cue}” is read as this path{caveat}")] if is_path else []
    for start, end, name in links:
        if (spelt := question[start:end]) and not _is_same(spelt, name):
            return Steps([one_line(f"“{spelt}” is taken for {name} and {step}"), step], pointing)
    return Steps([step], pointing)


def briefest_step(reading: Reading) -> str:
    names = relation_names(reading.query)
    return (
        one_line(f"the question is read by way of “{'”, “'.join(names)}”") if names else "the graph gives it"
    )


def lead_in(reading: Reading, answer: str, has_facts: bool) -> str:
    """How the facts bear on the answer: those of a total are examples, and those of a "no" miss."""
    operator = reading.query.stages[-1].operator if reading.query.stages else Operator()
    is_total = operator.kind == Operator.KIND_TOTAL
    if operator.kind == Operator.KIND_EXISTS and answer == "no":
        return ", which the data does not state" + "; it has" * has_facts
    if is_total and operator.measure == MEASURE_COUNT and answer == "0":
        return ", and the data holds none" + "; it has" * has_facts
    if not has_facts:
        return " in the data"
    return ", such as" if is_total and answer != "1" else ":"


def _is_same(spelt: str, name: str) -> bool:
    return spelt == name or singular(name_key(spelt)) == singular(name_key(name))


def _cue(question: str, attention: Sequence[WordAttention], names: Sequence[tuple[int, int]]) -> str:
    """The words outside names that the ranker weighed most, in the question's order."""
    spans = [((span := each.span).start, span.end) for each in attention]
    keys = [question[start:end].lower().replace("’", "'").partition("'")[0] for start, end in spans]
    named = {
        place for low, high in names for place, span in enumerate(spans) if low < span[1] and span[0] < high
    }
    free = [place for place in range(len(spans)) if place not in named]
    telling = [place for place in free if keys[place] not in _SILENT]
    telling = telling or [place for place in free if keys[place] in _LAST_RESORT]
    if len(telling) > _CUE_WORDS:
        telling = sorted(sorted(telling, key=lambda place: -attention[place].weight)[:_CUE_WORDS])
    runs: list[list[int]] = []
    for place in telling:
        if runs and place - runs[-1][1] <= _WIDEST_GAP + 1 and named.isdisjoint(range(runs[-1][1], place)):
            runs[-1][1] = place
        else:
            runs.append([place - (place > 0 and _PAIRS.get(keys[place]) == keys[place - 1]), place])
    # The ranker's words split a number such as 3.5.
    return " … ".join(
        [
            question[spans[first][0] : spans[last][1]] + _digits_at(question, spans[last][1])
            for first, last in runs
        ]
    )


def _digits_at(text: str, place: int) -> str:
    match = _MORE_DIGITS.match(text, place)
    return match[0] if match else ""
