"""The step from a question to its facts: which words were read as which query."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from askmesh.attention import uses_of
from askmesh.english.nouns import singular
from askmesh.english.words import FUNCTION_WORDS, name_key
from askmesh.errors import BadInputError
from askmesh.query import nodes
from askmesh.query.keys import width
from askmesh.query.wire import from_message
from askmesh.v1.common_pb2 import Answer, Mention, Reading
from askmesh.v1.memory_ranker_pb2 import WordAttention
from askmesh_gateway.warrants.quoting import one_line

_TELLING = {"most", "more", "many", "much", "before", "after", "over", "under", "not", "no"}
_SILENT = (FUNCTION_WORDS - _TELLING) | {"whats", "else", "ever"}
# "Where is Leeds?" has no other word to go by.
_LAST_RESORT = frozenset({"where", "when", "from", "do", "who"})
_PAIRS = {"many": "how", "much": "how", "least": "at", "most": "at"}
_MORE_DIGITS = re.compile(r"(?:[.,]\d+)+")
_CUE_WORDS = 3
_WIDEST_GAP = 2
# A query of these alone only follows relations, so a chain of facts shows all of it.
_PATH_NODES = nodes.Select | nodes.Source | nodes.Column | nodes.Step | nodes.Term


class Link(NamedTuple):
    """Words of the question, and the name of the node that they were taken for."""

    start: int
    end: int
    name: str


class Steps(NamedTuple):
    in_full: Sequence[str] = ()  # With and without what a name was taken for.
    pointing: Sequence[str] = ()  # For a plain path, whose relations the whole chain of facts shows.
    briefest: str = "the graph gives it"


def query_of(reading: Reading) -> nodes.Query | None:
    """A replacement ranker may send no query, or one that is not well formed."""
    try:
        return from_message(reading.query)
    except BadInputError:
        return None


def links_of(query: nodes.Query | None, mentions: Sequence[Mention]) -> list[Link]:
    things: dict[str, str] = {}
    texts: set[str] = set()  # A query holds a stored value by its text, and not by its id.
    for node in query.walk() if query else ():
        if isinstance(node, nodes.Things):
            things |= {thing.id: thing.name for thing in node.things}
        elif isinstance(node, nodes.Stored | nodes.Text):
            texts.update(node.texts if isinstance(node, nodes.Stored) else (node.text,))
    best: dict[str, tuple[float, Link]] = {}
    for mention in mentions:
        for candidate in mention.candidates:
            if candidate.id in things or candidate.name in texts:
                name = things.get(candidate.id) or candidate.name
                if name not in best or candidate.probability > best[name][0]:
                    best[name] = candidate.probability, Link(mention.span.start, mention.span.end, name)
    return [link for _, link in best.values()]


def graph_steps(
    question: str,
    attention: Sequence[WordAttention],
    reading: Reading,
    query: nodes.Query | None,
    links: Sequence[Link],
) -> Steps:
    """A reading's words are its query in English, so the step says the same as the reading does."""
    words = one_line(reading.words)
    if not query or not words:
        return Steps([f"the question is read as “{words}”"] * bool(words))
    left_out = reading.unused[0] if reading.unused else ""
    place = max(question.find(left_out), 0)
    cue = _cue(question, attention, [*(link[:2] for link in links), (place, place + len(left_out))])
    caveat = f", leaving out “{left_out}”" if left_out else ""
    parts = list(query.walk())
    relations = list(dict.fromkeys(part.relation.name for part in parts if isinstance(part, nodes.Step)))
    is_path = bool(cue and relations) and width(query) == 1
    is_path = is_path and all(isinstance(part, _PATH_NODES) for part in parts)
    if is_path and [name.lower() for name in relations] == [cue.lower()]:
        values = "this as its one value" if reading.total == 1 else f"this among its {reading.total:,} values"
        step = f"“{cue}” is a relation in the data, with {values}"
    else:
        step = f"“{cue}” is read as {words}" if cue else f"the question is read as {words}"
    worded = [step, *_by_parts(question, attention)]
    in_full = [one_line(each + caveat) for each in worded]
    steps = Steps(in_full, [one_line(f"“{cue}” is read as this path{caveat}")] * is_path)
    if relations:
        steps = steps._replace(
            briefest=one_line(f"the question is read by way of “{'”, “'.join(relations)}”")
        )
    for start, end, name in links:
        if (spelt := question[start:end]) and not _is_same(spelt, name):
            taken = one_line(f"“{spelt}” is taken for {name} and {steps.in_full[0]}")
            return steps._replace(in_full=[taken, *steps.in_full])
    return steps


def _by_parts(question: str, attention: Sequence[WordAttention]) -> list[str]:
    """For a reading that is too long to quote: what its weightiest words led to, for two and then for one."""
    # Words that spell their own part leave no step to state.
    uses = [use for use in uses_of(question, attention) if use.words.casefold() not in use.part.casefold()]
    said = [f"“{use.words}” is read as “{use.part}”" for use in sorted(uses, key=lambda use: -use.weight)]
    return [" and ".join(said[:count]) for count in (2, 1) if count <= len(said)]


def lead_in(query: nodes.Query | None, answer: Answer, has_facts: bool) -> str:
    """How the facts bear on the answer: those of a figure are some of its rows, and those of a "no" miss."""
    if isinstance(query, nodes.Exists) and answer.text == "no":
        return ", which the data does not state" + "; it has" * has_facts
    if not answer.HasField("coverage"):
        return ":" if has_facts else " in the data"
    if not answer.coverage.rows:
        return ", and the data holds none" + "; it has" * has_facts
    if answer.coverage.rows == 1:
        return ":" if has_facts else " in the data"
    return f", from {answer.coverage.rows:,} rows" + " such as" * has_facts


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
