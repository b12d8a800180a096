"""Beam search: grows queries a round at a time, with the network as the guide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch

from askmesh.encoder import Vectors
from askmesh.graph.labels import Labels
from askmesh.graph.snapshot import Graph
from askmesh.v1.common_pb2 import Mention
from askmesh_ranker.memory import remember
from askmesh_ranker.network import RankingNetwork
from askmesh_ranker.outlook import Schema
from askmesh_ranker.question import LinkedQuestion, read_question
from askmesh_ranker.slots import Need, Slot, no_reading
from askmesh_ranker.space import Space

MOST_ROUNDS = 7
_KEPT_READINGS = 12
# How much the doubt about a slot's ancestors counts against it.
_TRUST = 0.5


@dataclass(frozen=True)
class Beam:
    width: int
    least_promise: float
    least_need: float
    rounds: int = MOST_ROUNDS


# By whether the schema is compact. In a large one, a wider beam mostly finds accidents.
BEAMS = {True: Beam(5, 0.005, 0.01), False: Beam(2, 0.1, 0.1)}


@dataclass(frozen=True)
class Search:
    space: Space
    rounds: list[list[Slot]]
    ranked: list[tuple[Slot, float]]  # Whole readings with their scores; the empty query stands for none.
    attention: Vectors


class Searcher:
    def __init__(self, graph: Graph, labels: Labels, network: RankingNetwork) -> None:
        self.graph = graph
        self.labels = labels
        self.network = network
        self._schema = Schema(graph)
        self._class_ids = {node_type.id: number for number, node_type in enumerate(graph.types)}

    def read(
        self, text: str, mentions: Sequence[Mention], in_context: Vectors | None = None
    ) -> LinkedQuestion:
        return read_question(self.graph, self._class_ids, text, mentions, in_context)

    def space(self, question: LinkedQuestion, needs: Need) -> Space:
        return Space(self._schema, self.labels.rows, question, needs)

    @torch.inference_mode()
    def search(
        self,
        question: LinkedQuestion,
        beam: Beam | None = None,
        also: Callable[[Space, list[Slot]], list[Slot]] | None = None,
    ) -> Search:
        """Training may name slots of each round to grow `also`, whatever the network thinks of them."""
        beam = beam or BEAMS[self.graph.compact]
        reading = self.network.read([question])
        likely = dict(zip(Need, reading.needs[0].sigmoid().tolist(), strict=True))
        space = self.space(question, Need(sum(need for need in Need if likely[need] > beam.least_need)))
        rounds: list[list[Slot]] = []
        ranked: list[tuple[Slot, float]] = []
        fresh, understanding = [no_reading(), *space.first_slots()], None
        # The log probability that the search was right to grow a slot and its ancestors.
        trust: dict[Slot | None, float] = {}
        while fresh:
            scores = self.network(reading, [remember(self.labels, question, fresh)], understanding)
            understanding = scores.understanding
            inherited = _TRUST * np.array([trust.get(slot.parent, 0.0) for slot in fresh])
            whole, begun = (score[0].cpu().numpy() + inherited for score in (scores.whole, scores.begun))
            if not rounds:
                ranked.append((fresh[0], float(whole[0])))
                fresh, whole, begun = fresh[1:], whole[1:], begun[1:]
            rounds.append(fresh)
            best = ((fresh[place], float(whole[place])) for place in np.argsort(-whole).tolist())
            ranked += islice((pair for pair in best if pair[0].answerable), _KEPT_READINGS)
            promise = begun - np.logaddexp.reduce(begun, initial=0)
            trust.update(zip(fresh, promise.tolist(), strict=True))
            likeliest = np.argsort(-promise)[: beam.width].tolist()
            frontier = [fresh[place] for place in likeliest if promise[place] > np.log(beam.least_promise)]
            frontier += also(space, fresh) if also else []
            if len(rounds) == beam.rounds:
                break
            fresh = [grown for slot in dict.fromkeys(frontier) for grown in space.extensions(slot)]
        assert understanding
        ranked.sort(key=lambda pair: -pair[1])
        return Search(space, rounds, ranked[:_KEPT_READINGS], understanding.attention[0].cpu().numpy())
