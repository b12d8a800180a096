"""Writes a decision out as the ranker's reply, with readings, answers and their facts."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from askmesh.backends.local.evidence import Statement, chains, deciding_facts
from askmesh.backends.local.executor import NOTHING
from askmesh.backends.local.snapshot import Graph, Ids, Kind, distinct
from askmesh.backends.local.times import Numbers
from askmesh.backends.local.wire import Terms, nodes_in
from askmesh.backends.local.wording import answer_text, in_words
from askmesh.v1.memory_ranker_pb2 import RankResponse
from askmesh_ranker.decision import Decision, Interpretation

_MOST_READINGS = 5
_RUNNERS_UP_PER_READING = 5
_CHAINS_PER_COMPUTED_ANSWER = 20

_Ordered = tuple[Ids, Numbers]


class _Found(NamedTuple):
    answer: int | str  # A node, or a computed answer.
    confidence: float
    reading: int
    chains: list[list[Statement]]


def write_reply(graph: Graph, decision: Decision, limit: int) -> RankResponse:
    shown = decision.interpretations[:_MOST_READINGS]
    chosen = None if decision.refusal else decision.answering[0]
    ordered = _ordered(graph, decision.interpretations)
    found: list[_Found] = []
    for number in sorted(range(len(shown)), key=lambda number: shown[number] is not chosen):
        most = limit if shown[number] is chosen else _RUNNERS_UP_PER_READING
        found += _answers(graph, shown[number], number, ordered[number], most, {one.answer for one in found})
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
    return isinstance(answer, int) and graph.kinds.item(answer) == Kind.ENTITY


def _answers(
    graph: Graph,
    interpretation: Interpretation,
    number: int,
    ordered: _Ordered,
    most: int,
    seen: set[int | str],
) -> list[_Found]:
    """Those that were `seen` under an earlier reading have their facts there."""
    query, result = interpretation.query, interpretation.result
    if result.computed is not None:
        facts = deciding_facts(graph, query, result, min(most, _CHAINS_PER_COMPUTED_ANSWER))
        return [_Found(result.computed, interpretation.probability, number, facts)]
    listed, confidences = (column[:most].tolist() for column in ordered)
    new = [node for node in listed if node not in seen]
    chain_to = dict(zip(new, chains(graph, query, result, new), strict=True)) if new else {}
    return [
        _Found(node, confidence, number, [chain] if (chain := chain_to.get(node)) else [])
        for node, confidence in zip(listed, confidences, strict=True)
    ]


def _ordered(graph: Graph, interpretations: list[Interpretation]) -> list[_Ordered]:
    """Each shown reading's nodes, the likeliest first, with the probability of all that give them."""
    given = [one.result.nodes if one.result.computed is None else NOTHING for one in interpretations]
    nodes = np.concatenate([NOTHING, *given])
    readings = np.arange(len(given)).repeat([len(each) for each in given])
    places = distinct(nodes).searchsorted(nodes)
    probabilities = np.array([one.probability for one in interpretations])
    confidences = np.bincount(places, probabilities[readings])[places].astype(np.float64)
    shown = (readings < _MOST_READINGS) & ~graph.are_mediators(nodes)
    nodes, readings, confidences = nodes[shown], readings[shown], confidences[shown]
    # Among equals the best known comes first, being the likeliest to be meant.
    order = np.lexsort((-graph.degrees(nodes), -confidences, readings))
    bounds = readings.searchsorted(np.arange(_MOST_READINGS + 1)).tolist()
    nodes, confidences = nodes[order], confidences[order]
    return [(nodes[start:end], confidences[start:end]) for start, end in pairwise(bounds)]
