"""Puts the graph's answers and the text's on one scale.

Each service's confidence is already a probability, so the fitted weights only correct it for what the
other source says. Every feature is 0 when the other source has nothing to say.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from askmesh.answers import answer_key
from askmesh.v1.common_pb2 import Answer, Refusal
from askmesh.v1.gateway_pb2 import AskResponse

PARAMETERS = Path(__file__).with_name("merging.json")
# An answer that neither source selected is selected once their agreement makes it this likely.
_SELECT_FROM = 0.5
_COMPARED_ANSWERS = 20
_CONTEXT_CHARACTERS = 200


@dataclass
class Pooled:
    """One answer as the graph gave it, as text gave it, or both."""

    graph: Answer | None
    text: Answer | None
    features: dict[str, float]

    @property
    def first(self) -> Answer:
        answer = self.graph or self.text
        assert answer is not None
        return answer

    @property
    def prior(self) -> float:
        return max(answer.confidence for answer in (self.graph, self.text) if answer)


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))


def pool(graph: AskResponse, text: AskResponse) -> list[Pooled]:
    """Pair equal answers up, and describe each by what the other source says of it."""
    in_graph = [(f" {answer_key(answer.text)} ", answer) for answer in graph.answers]
    in_text = [(f" {answer_key(answer.text)} ", answer) for answer in text.answers]
    unpaired = dict(reversed(in_text))
    contexts = [(_context(answer), answer.confidence) for answer in text.answers[:_COMPARED_ANSWERS]]
    pooled = []
    for key, answer in in_graph:
        twin = unpaired.pop(key, None)
        if twin:
            features = {"agreed": 1.0, "agreed_weaker": math.sqrt(min(answer.confidence, twin.confidence))}
        else:
            features = _alone("graph", key, answer, in_text)
        name = answer.text.casefold()
        features["near_text_answer"] = math.sqrt(
            max((weight for words, weight in contexts if name in words), default=0)
        )
        pooled.append(Pooled(answer, twin, features))
    for key, answer in in_text:
        if unpaired.pop(key, None):
            pooled.append(Pooled(None, answer, _alone("text", key, answer, in_graph)))
    return pooled


def _alone(source: str, key: str, answer: Answer, others: list[tuple[str, Answer]]) -> dict[str, float]:
    others = others[:_COMPARED_ANSWERS]
    rival = math.sqrt(others[0][1].confidence) if others else 0.0
    # "Lincoln" supports "Abraham Lincoln" without being the same answer.
    overlap = max((other.confidence for words, other in others if key in words or words in key), default=0.0)
    return {
        f"{source}_rival": rival,
        f"{source}_rival_by_own": rival * log_odds(answer.confidence),
        f"{source}_overlap": math.sqrt(overlap),
    }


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
    weights: dict[str, float]

    @classmethod
    def shipped(cls) -> Self:
        return cls(**json.loads(PARAMETERS.read_bytes()))

    def is_enough(self, graph: AskResponse) -> bool:
        return (
            bool(graph.answers) and graph.answers[0].selected and graph.answers[0].confidence >= self.enough
        )

    def confidence(self, pooled: Pooled) -> float:
        shift = sum(self.weights.get(name, 0.0) * value for name, value in pooled.features.items())
        if pooled.graph and pooled.text:
            # The fit also absorbs the sources' over-confidence on its data, hiding what agreement adds.
            shift = max(shift, min(pooled.graph.confidence, pooled.text.confidence))
        return 1 / (1 + math.exp(-log_odds(pooled.prior) - shift))

    def merge(self, graph: AskResponse, text: AskResponse) -> AskResponse:
        reply = AskResponse(
            readings=graph.readings,
            mentions=graph.mentions,
            attention=graph.attention,
            unreachable=[*graph.unreachable, *text.unreachable],
            timings=[*graph.timings, *text.timings],
        )
        # The graph's refusal names what is missing; only "that is an opinion" says more.
        telling = (
            text if text.refusal.reason == Refusal.REASON_OPINION or not graph.HasField("refusal") else graph
        )
        if telling.HasField("refusal"):
            reply.refusal.CopyFrom(telling.refusal)
        if graph.answers and text.answers:
            self._add_answers(reply, graph, text)
        else:
            reply.answers.extend(graph.answers or text.answers)
        return reply

    def _add_answers(self, reply: AskResponse, graph: AskResponse, text: AskResponse) -> None:
        ranked = sorted(
            ((self.confidence(pooled), pooled) for pooled in pool(graph, text)), key=lambda pair: -pair[0]
        )
        best_confidence, best = ranked[0]
        # Text cannot tell which of two namesakes was meant, or make an unknown name known.
        is_only_unsure = graph.refusal.reason not in (Refusal.REASON_AMBIGUOUS, Refusal.REASON_UNKNOWN_NAME)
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


def _goes_with(pooled: Pooled, best: Pooled, promote: bool) -> bool:
    """The likeliest answer brings along the rest of its source's reply, so that a list stays whole."""
    if best.graph and best.graph.selected:
        return bool(pooled.graph and pooled.graph.selected)
    if best.text and best.text.selected:
        return bool(pooled.text and pooled.text.selected)
    return promote and pooled.graph is not None and pooled.graph.reading == best.first.reading
