"""What must hold of every reply.

A rule yields one finding for each thing that it looked at, so one that yields nothing was not exercised.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from askmesh.answers import answer_key
from askmesh.backends.graph import Graph
from askmesh.errors import BadInputError
from askmesh.limits import answer_limit
from askmesh.query.wire import from_message
from askmesh.rows import is_ordered, selected_in
from askmesh.v1.common_pb2 import Mention, Span
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse
from askmesh.v1.web_qa_pb2 import ReadRequest, ReadResponse

# Whether it holds, and what was seen.
Findings = Iterable[tuple[bool, str]]
Rules = dict[str, Callable[[Any, Any], Findings]]
_Request = RankRequest | ReadRequest
_Reply = RankResponse | ReadResponse

_ROUNDING = 1e-4
_YES_NO = ("yes", "no")


def _ranked(what: str, probabilities: Sequence[float]) -> Findings:
    for probability in probabilities:
        yield 0 <= probability <= 1 + _ROUNDING, f"{what} has the probability {probability:.4g}"
    for before, after in pairwise(probabilities):
        yield after <= before + _ROUNDING, f"{what} at {after:.4g} follows one at {before:.4g}"


def _sliced(span: Span, text: str) -> str | None:
    return text[span.start : span.end] if span.start <= span.end <= len(text) else None


def _answers_are_ranked(_: _Request, reply: _Reply) -> Findings:
    # The selected answers stand together, so a runner-up may be likelier than the last of them.
    for selected in (True, False):
        confidences = [one.confidence for one in reply.answers if one.selected == selected]
        if selected and isinstance(reply, RankResponse) and is_ordered(reply):
            confidences.sort(reverse=True)
        yield from _ranked("an answer", confidences)


def _answers_are_bounded(request: _Request, reply: _Reply) -> Findings:
    if reply.answers:
        limit = answer_limit(request.max_answers)
        yield len(reply.answers) <= limit, f"{len(reply.answers)} answers came where {limit} is the most"


def _answers_are_supported(_: _Request, reply: _Reply) -> Findings:
    for answer in reply.answers:
        yield bool(answer.text.strip()), "an answer has no text"
        # No fact stands behind a "no", or behind the size of a class.
        may_be_computed = isinstance(reply, RankResponse) and (
            answer.text.isdigit() or answer.text in _YES_NO or answer.HasField("coverage")
        )
        if answer.selected and not may_be_computed:
            supported = any(evidence.facts or evidence.HasField("passage") for evidence in answer.evidence)
            yield supported, f"{answer.text!r} has no evidence"


def _refusal_says_why(_: _Request, reply: _Reply) -> Findings:
    if any(answer.selected for answer in reply.answers):
        yield not reply.HasField("refusal"), "a refusal came with a selected answer"
    else:
        yield bool(reply.refusal.reason), "nothing is selected, and the refusal has no reason"


def _readings_are_ranked(_: RankRequest, reply: RankResponse) -> Findings:
    return _ranked("a reading", [reading.probability for reading in reply.readings])


def _readings_exist(_: RankRequest, reply: RankResponse) -> Findings:
    for answer in reply.answers:
        if answer.HasField("reading"):
            seen = f"{answer.text!r} has reading {answer.reading}, and there are {len(reply.readings)}"
            yield answer.reading < len(reply.readings), seen


def _cells_fill_the_columns(_: RankRequest, reply: RankResponse) -> Findings:
    selected = selected_in(reply)
    if reply.columns or any(answer.cells for answer in selected):
        for answer in selected:
            seen = f"{answer.text!r} has {len(answer.cells)} cells for {len(reply.columns)} columns"
            yield len(answer.cells) == len(reply.columns), seen
        for name in (*(one.name for one in reply.columns), *(e.name for one in selected for e in one.beside)):
            yield bool(name), "a column, or a value beside an answer, has no name"


def _confidence_is_the_whole_replys(_: RankRequest, reply: RankResponse) -> Findings:
    if reply.confidence:
        least = min((answer.confidence for answer in selected_in(reply)), default=1.0)
        seen = f"the reply has the probability {reply.confidence:.4g}, and one of its answers {least:.4g}"
        yield 0 < reply.confidence <= min(least, 1) + _ROUNDING, seen


def _trees_are_whole(_: RankRequest, reply: RankResponse) -> Findings:
    for reading in reply.readings:
        if reading.query.ByteSize():
            try:
                from_message(reading.query)
            except BadInputError as error:
                yield False, str(error)
            else:
                yield True, ""


def _attention_is_on_the_question(request: RankRequest, reply: RankResponse) -> Findings:
    for word in reply.attention:
        yield bool(_sliced(word.span, request.question)), f"a word runs {word.span.start}-{word.span.end}"


def _passages_hold_their_answers(_: ReadRequest, reply: ReadResponse) -> Findings:
    for answer in reply.answers:
        for passage in (evidence.passage for evidence in answer.evidence if evidence.HasField("passage")):
            sliced = _sliced(passage.answer, passage.snippet.text)
            # An answer may pool several spellings, and a "yes" is not in its passage.
            holds = sliced is not None and (
                answer.text in _YES_NO
                or not set(answer_key(sliced).split()).isdisjoint(answer_key(answer.text).split())
            )
            yield holds, f"the span of {answer.text!r} covers {sliced!r}"


def _spans_hold_their_mentions(request: LinkRequest, reply: LinkResponse) -> Findings:
    for mention in reply.mentions:
        if mention.span.end or not request.topics:
            sliced = _sliced(mention.span, request.question)
            yield sliced == mention.text, f"the span of {mention.text!r} covers {sliced!r}"


def _candidates_are_ranked(_: LinkRequest, reply: LinkResponse) -> Findings:
    for mention in reply.mentions:
        yield from _ranked("a candidate", [candidate.probability for candidate in mention.candidates])


def _quantities_have_values(_: LinkRequest, reply: LinkResponse) -> Findings:
    for mention in reply.mentions:
        if mention.kind == Mention.KIND_NUMBER:
            yield mention.HasField("number"), f"the number {mention.text!r} has no value"
        elif mention.kind == Mention.KIND_DATE:
            yield mention.HasField("date") or bool(mention.parts), f"the date {mention.text!r} has no value"


def _ids_are_the_graphs(graph: Graph, _: LinkRequest, reply: LinkResponse) -> Findings:
    for mention in reply.mentions:
        if mention.kind in (Mention.KIND_UNSPECIFIED, Mention.KIND_ENTITY, Mention.KIND_VALUE):
            for candidate in mention.candidates:
                if candidate.relation:
                    is_known = candidate.relation in graph.backend.catalog.relations
                    yield is_known, f"the catalog has no column {candidate.relation!r}"
                else:
                    yield bool(graph.find([candidate.id])), f"the graph has no id {candidate.id!r}"


def _topics_come_first(graph: Graph, request: LinkRequest, reply: LinkResponse) -> Findings:
    for topic in graph.find(list(request.topics)):
        first = [
            (one.id, one.probability) for mention in reply.mentions[:1] for one in mention.candidates[:1]
        ]
        yield first == [(topic, 1)], f"the topic is {topic!r}, and the first candidate is {first}"


def for_linker(graph: Graph | None, snapshot: str) -> Rules:
    def on_our_data(
        rule: Callable[[Graph, LinkRequest, LinkResponse], Findings],
        request: LinkRequest,
        reply: LinkResponse,
    ) -> Findings:
        return rule(graph, request, reply) if graph and reply.snapshot in ("", snapshot) else ()

    return {
        "spans slice to their text, in code points": _spans_hold_their_mentions,
        "candidates have probabilities, likeliest first": _candidates_are_ranked,
        "numbers and dates have their values": _quantities_have_values,
        "ids are the graph's own": partial(on_our_data, _ids_are_the_graphs),
        "a given topic comes first, with probability 1": partial(on_our_data, _topics_come_first),
    }


_OF_ANSWERS: Rules = {
    "answers have probabilities, likeliest first": _answers_are_ranked,
    "max_answers bounds the answers": _answers_are_bounded,
    "answers have text, and selected ones evidence": _answers_are_supported,
    "there is a refusal just when nothing is selected": _refusal_says_why,
}
FOR_RANKER: Rules = _OF_ANSWERS | {
    "readings have probabilities, likeliest first": _readings_are_ranked,
    "an answer's reading is in the reply": _readings_exist,
    "attention lies on words of the question": _attention_is_on_the_question,
}
# A ranker may leave these fields out.
OPTIONAL_FOR_RANKER: Rules = {
    "selected answers have a cell for each column": _cells_fill_the_columns,
    "the reply is no likelier than any of its answers": _confidence_is_the_whole_replys,
    "a reading's tree is a whole query": _trees_are_whole,
}
FOR_WEB: Rules = _OF_ANSWERS | {"spans slice to their answers, in code points": _passages_hold_their_answers}
