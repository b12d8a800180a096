"""Beam search: grows queries a round at a time, with the network as the guide."""

import math
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import Path
from askmesh.models.encoder import ENCODE
from askmesh.models.labels import Labels
from askmesh.models.signatures import Array, Arrays, Runner
from askmesh.profiles import Beam
from askmesh.v1.common_pb2 import Mention
from askmesh.vectors import Vectors
from askmesh_ranker.candidates.context import Context
from askmesh_ranker.candidates.shortlist import Shortlist
from askmesh_ranker.candidates.space import Space
from askmesh_ranker.model.memory import build_memory
from askmesh_ranker.model.precedents import PrecedentIndex, Precedents
from askmesh_ranker.model.scorer import FIRST_ROUND, LATER_ROUND, Scorer
from askmesh_ranker.model.slots import Need, Slot, no_reading
from askmesh_ranker.question import LinkedQuestion, read_question

_KEPT_READINGS = 12
# How much of the log probability of a slot's ancestors is added to its own score.
_TRUST = 0.5

# Training may name slots of each round to grow, whatever the network thinks of them.
Guide = Callable[[Space, list[Slot]], list[Slot]]


class Search:
    """One question's search, from its first slots to its ranked readings."""

    attention: Vectors

    def __init__(
        self,
        question: LinkedQuestion,
        labels: Labels,
        space: Space,
        encoding: Arrays,
        bonuses: dict[Path, float],
        beam: Beam,
        guide: Guide | None,
    ) -> None:
        self.question = question
        self.labels = labels
        self.space = space
        self.encoding = encoding
        self.rounds: list[list[Slot]] = []
        # Whole readings with their scores, the best first. The empty query stands for none.
        self.ranked: list[tuple[Slot, float]] = []
        self.fresh = [no_reading(), *space.first_slots()]
        # For each slot that has been ranked: what each word costs it, for being left unexplained.
        self.left_over: dict[Slot, Vectors] = {}
        self.bonuses = bonuses
        self._beam = beam
        self._guide = guide
        # The log probability that the search was right to grow a slot and its ancestors.
        self._trust: dict[Slot | None, float] = {}

    def advance(self, whole: Array, begun: Array, left_over: Array) -> None:
        """Take the scores of the fresh slots, and grow the most promising into the next."""
        fresh, beam = self.fresh, self._beam
        if self.rounds:
            inherited = _TRUST * np.array([self._trust[slot.parent] for slot in fresh])
            whole, begun = whole + inherited, begun + inherited
        else:
            self.ranked.append((fresh[0], float(whole[0])))
            fresh, whole, begun, left_over = fresh[1:], whole[1:], begun[1:], left_over[1:]
        if self.bonuses:
            whole = whole + np.array([self.bonuses.get(slot.path, 0) for slot in fresh])
        self.rounds.append(fresh)
        best = (place for place in np.argsort(-whole).tolist() if fresh[place].answerable)
        for place in islice(best, _KEPT_READINGS):
            self.ranked.append((fresh[place], float(whole[place])))
            self.left_over[fresh[place]] = left_over[place]
        self.ranked = sorted(self.ranked, key=lambda pair: -pair[1])[:_KEPT_READINGS]

        promise = begun - np.logaddexp.reduce(begun, initial=0)
        self._trust.update(zip(fresh, promise.tolist(), strict=True))
        likeliest = [fresh[place] for place in (-promise).argsort()[: beam.width].tolist()]
        frontier = [slot for slot in likeliest if math.exp(self._trust[slot]) > beam.least_promise]
        if len(self.rounds) == 1 and not self.question.sure_names and not self.question.classes:
            # "The total revenue" names no class, and the network sees nothing in a class that points to it.
            frontier += filter(self.space.has_named_amount, fresh)
        frontier += self._guide(self.space, fresh) if self._guide else []
        self.fresh = [
            grown
            for slot in (dict.fromkeys(frontier) if len(self.rounds) < beam.rounds else ())
            for grown in self.space.extensions(slot, math.exp(self._trust[slot]) >= beam.least_unprompted)
        ]


class Searcher:
    def __init__(
        self, graph: Graph, labels: Labels, encoder: Runner, runner: Runner, precedents: Precedents
    ) -> None:
        self.graph = graph
        self.labels = labels
        self.encoder = encoder
        self.scorer = Scorer(runner, labels)
        self.precedent_index = PrecedentIndex(graph, precedents)
        self._class_ids = {node_type.id: number for number, node_type in enumerate(graph.types)}

    def read(self, text: str, mentions: Sequence[Mention]) -> LinkedQuestion:
        return self.read_all([(text, mentions)])[0]

    def read_all(self, asked: Sequence[tuple[str, Sequence[Mention]]]) -> list[LinkedQuestion]:
        read = [read_question(self.graph, self._class_ids, text, mentions) for text, mentions in asked]
        encoded = self.encoder.run(ENCODE, [inputs for _, inputs in read])
        for (question, _), (in_context,) in zip(read, encoded, strict=True):
            question.in_context = in_context
        return [question for question, _ in read]

    def space(self, question: LinkedQuestion, needs: Need, shortlist: Shortlist | None = None) -> Space:
        return Space(Context(self.graph, self.labels.rows, question, needs), shortlist)

    def search(
        self, question: LinkedQuestion, beam: Beam | None = None, guide: Guide | None = None
    ) -> Search:
        return self.search_all([question], beam, guide)[0]

    def search_all(
        self, questions: Sequence[LinkedQuestion], beam: Beam | None = None, guide: Guide | None = None
    ) -> list[Search]:
        """The searches keep in step, so that the network scores each round as one batch."""
        beam = beam or self.graph.profile.beam
        least_logit = np.log(beam.least_need / (1 - beam.least_need))
        searches = []
        for question, (logits, encoding) in zip(questions, self.scorer.read(questions), strict=True):
            needs = Need(sum(1 << bit for bit in np.flatnonzero(logits > least_logit).tolist()))
            bonuses = self.precedent_index.bonuses(question)
            shortlist = (
                Shortlist(self.labels, question, self.precedent_index.step_priors, bonuses, beam.steps)
                if beam.steps
                else None
            )
            space = self.space(question, needs, shortlist)
            searches.append(Search(question, self.labels, space, encoding, bonuses, beam, guide))
        signature, going = FIRST_ROUND, searches
        while going:
            memories = [build_memory(self.labels, search.question, search.fresh) for search in going]
            scores = self.scorer.score(signature, [search.encoding for search in going], memories)
            for search, (whole, begun, left_over, *understood) in zip(going, scores, strict=True):
                if understood:
                    meaning, search.attention = understood
                    search.encoding = (meaning, *search.encoding)
                search.advance(whole, begun, left_over)
            signature, going = LATER_ROUND, [search for search in going if search.fresh]
        return searches
