"""Writes a decision out as the ranker's reply, with readings, answers and their facts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from askmesh.graph.evidence import Statement, chains, deciding_facts
from askmesh.graph.executor import Numbers
from askmesh.graph.snapshot import Graph, Ids, Kind, among
from askmesh.graph.wire import Terms, nodes_in
from askmesh.graph.wording import answer_text, in_words
from askmesh.v1.memory_ranker_pb2 import RankResponse
from askmesh_ranker.decision import Decision, Interpretation

_MOST_READINGS = 5
_RUNNERS_UP_PER_READING = 5
_CHAINS_PER_COMPUTED_ANSWER = 20


class _Found(NamedTuple):
    answer: int | str  # A node, or a computed answer.
    confidence: float
    reading: int
    chains: list[list[Statement]]


def write_reply(graph: Graph, decision: Decision, limit: int) -> RankResponse:
    shown = decision.interpretations[:_MOST_READINGS]
    chosen = None if decision.refusal else decision.answering[0]
    found = [
        answer
        for number, interpretation in enumerate(shown)
        for answer in _answers(
            graph, decision, number, limit if interpretation is chosen else _RUNNERS_UP_PER_READING
        )
    ]
    named = [node for interpretation in shown for node in nodes_in(interpretation.query)]
    named += [one.answer for one in found if isinstance(one.answer, int)]
    named += [node for one in found for chain in one.chains for fact in chain for node in fact.nodes]
    terms = Terms(graph, named)

    reply = RankResponse(refusal=decision.refusal)
    given: set[int | str] = set()  # Nodes and texts.
    left_out = set()
    for one in sorted(found, key=lambda one: (shown[one.reading] is not chosen, -one.confidence)):
        if isinstance(text := one.answer, int):
            text = answer_text(graph, text, terms.nodes[text].id, terms.nodes[text].name)
        selected = shown[one.reading] is chosen
        # Namesakes are all part of a reply, but as a runner-up a text that is already there offers nothing.
        if text in given and not selected:
            if one.answer not in given and _is_thing(graph, one.answer):
                left_out.add(one.reading)
        elif len(reply.answers) == limit:
            left_out.add(one.reading)
        else:
            given.update((one.answer, text))
            answer = reply.answers.add(
                text=text, confidence=min(one.confidence, 1), selected=selected, reading=one.reading
            )
            for chain in one.chains:
                answer.evidence.add(facts=map(terms.fact, chain))
    for number, interpretation in enumerate(shown):
        query, listed = interpretation.query, sum(one.reading == number for one in found)
        reply.readings.add(
            query=terms.query(query),
            words=in_words(terms, query),
            probability=interpretation.probability,
            total=interpretation.result.size,
            truncated=listed < interpretation.result.size or number in left_out,
            unused=interpretation.unused,
            open_domain=not graph.compact,
        )
    return reply


def _is_thing(graph: Graph, answer: int | str) -> bool:
    return isinstance(answer, int) and bool(graph.kinds[answer] == Kind.ENTITY)


def _answers(graph: Graph, decision: Decision, number: int, most: int) -> Iterator[_Found]:
    interpretation = decision.interpretations[number]
    query, result = interpretation.query, interpretation.result
    if result.computed is not None:
        facts = deciding_facts(graph, query, result, min(most, _CHAINS_PER_COMPUTED_ANSWER))
        yield _Found(result.computed, interpretation.probability, number, facts)
        return
    nodes = result.nodes[graph.kinds[result.nodes] != Kind.MEDIATOR]
    confidences = _confidences(nodes, decision.interpretations)
    # Among equals the best known comes first, being the likeliest to be meant.
    order = np.lexsort((-graph.degrees(nodes), -confidences))[:most]
    listed = nodes[order].tolist()
    facts = chains(graph, query, result, listed)
    for node, confidence, chain in zip(listed, confidences[order].tolist(), facts, strict=True):
        yield _Found(node, confidence, number, [chain] if chain else [])


def _confidences(nodes: Ids, interpretations: list[Interpretation]) -> Numbers:
    """For each node, the probability of all the readings that give it."""
    confidences = np.zeros(len(nodes))
    for other in interpretations:
        if other.result.computed is None:
            confidences += other.probability * among(nodes, other.result.nodes)
    return confidences
