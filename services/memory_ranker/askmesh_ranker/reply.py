"""Writes a decision out as the ranker's reply, with readings, answers and their facts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from askmesh.backends.elements import Kind
from askmesh.backends.evidence import Statement
from askmesh.backends.graph import Graph
from askmesh.backends.ids import NOTHING, Ids, distinct
from askmesh.backends.local.times import Numbers
from askmesh.v1.common_pb2 import Coverage
from askmesh.v1.memory_ranker_pb2 import RankResponse
from askmesh_ranker.decision import Decision, Interpretation
from askmesh_ranker.readings import Explained, Explainer
from askmesh_ranker.terms import Terms

_MOST_READINGS = 5
_RUNNERS_UP_PER_READING = 5
_CHAINS_PER_COMPUTED_ANSWER = 20

_Ordered = tuple[Ids, Numbers]
_Pairs = Sequence[tuple[str, str]]


class _Found(NamedTuple):
    answer: int | str  # A node, or a computed answer.
    confidence: float
    reading: int
    chains: list[list[Statement]]
    beside: _Pairs = ()
    coverage: Coverage | None = None


def write_reply(graph: Graph, decision: Decision, limit: int, explainer: Explainer | None) -> RankResponse:
    """With no explainer, the readings have no query, words or SQL. Training needs none."""
    shown = decision.interpretations[:_MOST_READINGS]
    chosen = None if decision.refusal else decision.answering[0]
    queries = [interpretation.query for interpretation in shown]
    explained = explainer.explain(queries) if explainer else [Explained()] * len(shown)
    ordered = _ordered(graph, decision.interpretations)
    found: list[_Found] = []
    for number in sorted(range(len(shown)), key=lambda number: shown[number] is not chosen):
        if shown[number] is chosen and explained[number].ranked_by:
            found += _ranking(
                graph, shown[number], number, ordered[number], limit, explained[number].ranked_by
            )
        else:
            most = limit if shown[number] is chosen else _RUNNERS_UP_PER_READING
            found += _answers(
                graph, shown[number], number, ordered[number], most, {one.answer for one in found}
            )

    reply = RankResponse(refusal=decision.refusal)
    selected = next((number for number, each in enumerate(shown) if each is chosen), None)
    left_out = _add_answers(reply, graph, found, selected, limit, explained)
    for number, interpretation in enumerate(shown):
        listed = sum(one.reading == number for one in found)
        reading = reply.readings.add(
            probability=interpretation.probability,
            total=interpretation.result.size,
            truncated=listed < interpretation.result.size or number in left_out,
            unused=interpretation.unused.conditions
            + (interpretation.unused.others if decision.refusal else []),
            open_domain=graph.profile.is_open_domain,
        )
        reading.MergeFrom(explained[number].reading)
    if selected is not None:
        reply.columns.extend(explained[selected].columns)
        # Readings with the same answers were pooled, so this is the probability of exactly these.
        reply.confidence = min(shown[selected].probability, 1)
    return reply


def _add_answers(
    reply: RankResponse,
    graph: Graph,
    found: list[_Found],
    selected: int | None,
    limit: int,
    explained: Sequence[Explained],
) -> set[int]:
    """Returns the readings of which an answer was left out."""
    nodes = [one.answer for one in found if isinstance(one.answer, int)]
    in_facts = [node for one in found for chain in one.chains for fact in chain for node in fact.nodes]
    terms = Terms(graph, nodes + in_facts)
    texts = {node: terms.answer_text(node) for node in nodes}
    own = (one.answer for one in found if one.reading == selected)
    marks = graph.evidence.telling_apart({node: texts[node] for node in own if isinstance(node, int)})
    given: set[int | str] = set()  # Nodes and texts.
    left_out = set()
    for one in sorted(found, key=lambda one: -2 if one.reading == selected else -one.confidence):
        text = texts[one.answer] if isinstance(one.answer, int) else one.answer
        is_selected = one.reading == selected
        # Namesakes are all part of a reply, but as a runner-up a text that is already there offers nothing.
        if text in given and not is_selected:
            if one.answer not in given and _is_thing(graph, one.answer):
                left_out.add(one.reading)
        elif len(reply.answers) == limit:
            left_out.add(one.reading)
        else:
            given.update((one.answer, text))
            answer = reply.answers.add(
                text=text,
                cells=[text],
                confidence=min(one.confidence, 1),
                selected=is_selected,
                reading=one.reading,
                coverage=one.coverage,
            )
            mark = marks.get(one.answer) if isinstance(one.answer, int) else None
            for name, value in filter(None, (*one.beside, mark, *explained[one.reading].namesakes)):
                if value != text or (name, value) in one.beside:
                    answer.beside.add(name=name, value=value)
            for chain in one.chains:
                answer.evidence.add(facts=map(terms.fact, chain))
    return left_out


def _is_thing(graph: Graph, answer: int | str) -> bool:
    return isinstance(answer, int) and graph.kind(answer) == Kind.ENTITY


def _ranking(
    graph: Graph, interpretation: Interpretation, number: int, ordered: _Ordered, most: int, heading: str
) -> list[_Found]:
    """The answers in the order of the figure that they were ranked by, each with that figure."""
    ranked = graph.evidence.in_rank_order(interpretation.query, interpretation.result, most)
    nodes, confidences = ordered
    by_node = nodes.argsort()
    places = by_node[nodes.searchsorted([each.node for each in ranked], sorter=by_node)]
    found = _answers(graph, interpretation, number, (nodes[places], confidences[places]), most, set())
    return [
        one._replace(beside=[(f"{each.owner}'s {heading}" if each.owner else heading, each.figure)])
        if each.figure
        else one
        for one, each in zip(found, ranked, strict=True)
    ]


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
        facts = graph.evidence.deciding_facts(query, result, min(most, _CHAINS_PER_COMPUTED_ANSWER))
        covered = graph.evidence.coverage(query, result, facts)
        return [_Found(result.computed, interpretation.probability, number, facts, coverage=covered)]
    listed, confidences = (column[:most].tolist() for column in ordered)
    new = [node for node in listed if node not in seen]
    chain_to = dict(zip(new, graph.evidence.chains(query, result, new), strict=True)) if new else {}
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
