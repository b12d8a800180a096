"""Puts the graph's answers and the text's on one scale.

Each service's confidence is already a probability, so the two combine as independent witnesses. Only beside
an open-domain graph are both too sure of themselves, and only there do the fitted corrections apply.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from askmesh.answers import answer_key
from askmesh.rows import confidence_of, is_ordered, selected_in
from askmesh.v1.common_pb2 import Answer, Refusal
from askmesh.v1.gateway_pb2 import AskResponse
from askmesh_gateway.refusals import joint_refusal

PARAMETERS = Path(__file__).with_name("merging.json")
# An answer that neither source selected is selected once their agreement makes it this likely.
_SELECT_FROM = 0.5
# Text cannot tell which namesake was meant, make an unknown name known, or make a reading use a word.
_BEYOND_TEXT = (Refusal.REASON_AMBIGUOUS, Refusal.REASON_UNKNOWN_NAME, Refusal.REASON_NOT_UNDERSTOOD)
_COMPARED_ANSWERS = 20
_CONTEXT_CHARACTERS = 200


class Said(NamedTuple):
    # With a space on each side, so that `in` finds whole words.
    key: str
    confidence: float
    answer: Answer


@dataclass
class Pooled:
    """One answer as the graph gave it, as text gave it, or both."""

    graph: Answer | None
    text: Answer | None
    # Its log odds, if the sources are independent and calibrated, and the least that a fit may make of them.
    prior: float
    floor: float
    features: dict[str, float]

    @property
    def first(self) -> Answer:
        answer = self.graph or self.text
        assert answer is not None
        return answer


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))


def _probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def _doubt(confidence: float) -> float:
    """The log of the chance that an answer is wrong."""
    return math.log(max(1 - confidence, 1e-4))


def is_open_domain(graph: AskResponse) -> bool:
    return any(reading.open_domain for reading in graph.readings)


def tempering_features(source: str, confidence: float) -> dict[str, float]:
    return {source: 1.0, f"{source}_log_odds": log_odds(confidence)}


def _pool(graph: Sequence[Said], text: Sequence[Said]) -> list[Pooled]:
    """Pair equal answers up, and describe each by what the other source says of it."""
    unpaired = {each.key: each for each in reversed(text)}
    contexts = [(_context(each.answer), each.confidence) for each in text[:_COMPARED_ANSWERS]]
    against_graph, against_text = _Opposition(graph, text), _Opposition(text, graph)
    pooled = []
    for each in graph:
        name = each.answer.text.casefold()
        near = max((weight for words, weight in contexts if name in words), default=0)
        features = {"near_text_answer": math.sqrt(near)}
        if twin := unpaired.pop(each.key, None):
            weaker, stronger = sorted((each.confidence, twin.confidence))
            prior = log_odds(stronger) - _doubt(weaker)
            pooled.append(Pooled(each.answer, twin.answer, prior, prior, features | {"agreed": weaker**0.5}))
        else:
            prior, own = against_graph.weigh("graph", each)
            pooled.append(Pooled(each.answer, None, prior, -math.inf, features | own))
    for each in text:
        if unpaired.pop(each.key, None):
            prior, own = against_text.weigh("text", each)
            pooled.append(Pooled(None, each.answer, prior, -math.inf, own))
    return pooled


class _Opposition:
    """What one source says against the answers that only the other gave."""

    def __init__(self, own: Sequence[Said], others: Sequence[Said]) -> None:
        self._listed = {each.key for each in own if each.answer.selected}
        self._others = others[:_COMPARED_ANSWERS]

    def weigh(self, source: str, said: Said) -> tuple[float, dict[str, float]]:
        overlap = rival = 0.0
        for other in self._others:
            # "Lincoln" supports "Abraham Lincoln", and the members of one list are no rivals.
            if said.key in other.key or other.key in said.key:
                overlap = max(overlap, other.confidence)
            elif not (said.answer.selected and other.key in self._listed):
                rival = max(rival, other.confidence)
        features = {f"{source}_rival": _doubt(rival), f"{source}_overlap": math.sqrt(overlap)}
        return log_odds(said.confidence) + _doubt(rival), features


def _context(answer: Answer) -> str:
    passages = (evidence.passage for evidence in answer.evidence)
    return "\n".join(
        passage.snippet.text[
            max(passage.answer.start - _CONTEXT_CHARACTERS, 0) : passage.answer.end + _CONTEXT_CHARACTERS
        ]
        for passage in passages
    ).casefold()


@dataclass(frozen=True)
class Merger:
    # A graph answer this likely is returned without reading any text.
    enough: float
    # For open-domain graphs: what corrects each source alone, and then their combination.
    weights: dict[str, float]

    @classmethod
    def shipped(cls) -> Self:
        return cls(**json.loads(PARAMETERS.read_bytes()))

    def _shift(self, features: dict[str, float], graph: AskResponse) -> float:
        if not is_open_domain(graph):
            return 0.0
        return sum(self.weights.get(name, 0.0) * value for name, value in features.items())

    def _tempered(self, source: str, confidence: float, graph: AskResponse) -> float:
        shift = self._shift(tempering_features(source, confidence), graph)
        return _probability(log_odds(confidence) + shift) if shift < 0 else confidence

    def is_enough(self, graph: AskResponse) -> bool:
        # The first answer of a ranking need not be the likeliest.
        best = max((each.confidence for each in selected_in(graph)), default=None)
        return best is not None and self._tempered("graph", best, graph) >= self.enough

    def pool(self, graph: AskResponse, text: AskResponse) -> list[Pooled]:
        return _pool(
            *(
                [
                    Said(f" {answer_key(each.text)} ", self._tempered(source, each.confidence, graph), each)
                    for each in reply.answers
                ]
                for source, reply in (("graph", graph), ("text", text))
            )
        )

    def _confidence(self, pooled: Pooled, graph: AskResponse) -> float:
        return _probability(max(pooled.prior + self._shift(pooled.features, graph), pooled.floor))

    def merge(self, graph: AskResponse, text: AskResponse) -> AskResponse:
        reply = AskResponse(
            readings=graph.readings,
            mentions=graph.mentions,
            attention=graph.attention,
            unreachable=[*graph.unreachable, *text.unreachable],
            timings=[*graph.timings, *text.timings],
        )
        if graph.HasField("refusal") or text.HasField("refusal"):
            reply.refusal.CopyFrom(joint_refusal(graph, text))
        if graph.answers and text.answers:
            self._add_answers(reply, graph, text)
        else:
            only = graph if graph.answers else text
            reply.answers.extend(only.answers)
            reply.columns.extend(only.columns)
            reply.confidence = only.confidence
        return reply

    def _add_answers(self, reply: AskResponse, graph: AskResponse, text: AskResponse) -> None:
        weighed = [(self._confidence(pooled, graph), pooled) for pooled in self.pool(graph, text)]
        ranked = sorted(weighed, key=lambda pair: -pair[0])
        best_confidence, best = ranked[0]
        is_the_graphs = _is_selected_by_graph(best)
        if is_the_graphs and (len(graph.columns) > 1 or is_ordered(graph)):
            rows = [pair for pair in weighed if _is_selected_by_graph(pair[1])]
            ranked = rows + [pair for pair in ranked if not _is_selected_by_graph(pair[1])]
        is_only_unsure = graph.refusal.reason not in _BEYOND_TEXT
        promote = best_confidence >= _SELECT_FROM and is_only_unsure and bool(best.graph and best.text)
        for confidence, pooled in ranked:
            answer = reply.answers.add()
            answer.CopyFrom(pooled.first)
            answer.confidence = confidence
            answer.selected = _goes_with(pooled, best, promote)
            answer.rival = not answer.selected and bool(
                pooled.text and (pooled.text.rival or pooled.text.selected)
            )
            if pooled.graph and pooled.text:
                answer.evidence.extend(pooled.text.evidence)
                answer.beside.extend(pooled.text.beside)
            # The graph's columns come only with the graph's reply.
            if answer.selected and not is_the_graphs:
                answer.ClearField("cells")
        if is_the_graphs:
            reply.columns.extend(graph.columns)
            reply.confidence = _moved_confidence(graph, reply)


def _moved_confidence(graph: AskResponse, merged: AskResponse) -> float:
    """The graph's confidence in its whole reply, moved as far as text moved its least likely answer."""
    before, after = (min(each.confidence for each in selected_in(reply)) for reply in (graph, merged))
    return min(_probability(log_odds(confidence_of(graph)) + log_odds(after) - log_odds(before)), after)


def _is_selected_by_graph(pooled: Pooled) -> bool:
    return bool(pooled.graph and pooled.graph.selected)


def _goes_with(pooled: Pooled, best: Pooled, promote: bool) -> bool:
    """The likeliest answer brings along the rest of its source's reply, so that a list stays whole."""
    if _is_selected_by_graph(best):
        return _is_selected_by_graph(pooled)
    if best.text and best.text.selected:
        return bool(pooled.text and pooled.text.selected)
    return promote and pooled.graph is not None and pooled.graph.reading == best.first.reading
