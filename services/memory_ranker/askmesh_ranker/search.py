"""Beam search: grows queries a round at a time, with the network as the guide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Beam:
    width: int = 3
    least_promise: float = 0.03
    least_need: float = 0.03
    rounds: int = MOST_ROUNDS


@dataclass(frozen=True)
class Search:
    space: Space
    rounds: list[list[Slot]]
    ranked: list[tuple[Slot, float]]  # Whole readings with their scores, the empty query among them.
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
        beam: Beam = Beam(),
        also: Callable[[Space, list[Slot]], list[Slot]] | None = None,
    ) -> Search:
        """Training may name slots of each round to grow `also`, whatever the network thinks of them."""
        reading = self.network.read([question])
        likely = (reading.needs[0].sigmoid() > beam.least_need).tolist()
        space = self.space(
            question, Need(sum(need for need, wanted in zip(Need, likely, strict=True) if wanted))
        )
        nothing = no_reading()
        kept, fresh, rounds = [nothing], space.first_slots(), []
        # The log probability that the search was right to grow a slot's ancestors.
        trust: dict[Slot | None, float] = {}
        while True:
            rounds.append(fresh)
            slots = kept + fresh
            scores = self.network(reading, [remember(self.labels, question, slots)])
            inherited = np.array([trust.get(slot.parent, 0.0) for slot in slots])
            whole = scores.whole[0].cpu().numpy() + TRUST * inherited
            best = (place for place in np.argsort(-whole).tolist() if place and slots[place].answerable)
            places = [0, *(place for place, _ in zip(best, range(_KEPT_READINGS), strict=False))]
            begun = scores.begun[0, len(kept) :].cpu().numpy() + TRUST * inherited[len(kept) :]
            promise = begun - np.logaddexp.reduce(begun, initial=0)
            frontier = [
                fresh[place]
                for place in np.argsort(-promise)[: beam.width].tolist()
                if promise[place] > np.log(beam.least_promise)
            ]
            trust.update(zip(fresh, promise.tolist(), strict=True))
            kept = [slots[place] for place in places]
            frontier += also(space, fresh) if also else []
            last = len(rounds) == beam.rounds
            fresh = (
                []
                if last
                else [grown for slot in dict.fromkeys(frontier) for grown in space.extensions(slot)]
            )
            if not fresh:
                ranked = sorted(zip(kept, whole[places].tolist(), strict=True), key=lambda pair: -pair[1])
                return Search(space, rounds, ranked, scores.attention[0].cpu().numpy())


TRUST = 0.3
