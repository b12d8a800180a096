"""Finds the queries that explain a question's known answers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from askmesh.backends.elements import Kind
from askmesh.backends.graph import Graph
from askmesh.backends.ids import Ids, among
from askmesh.backends.local.moves import Follow, Path
from askmesh.english.words import name_key
from askmesh.questions import Question
from askmesh_ranker.candidates.space import Space
from askmesh_ranker.model.slots import Slot
from askmesh_ranker.question import LinkedQuestion
from askmesh_ranker.search import Searcher
from askmesh_teach.evaluation.scoring import Gold
from askmesh_teach.training.graph.ranker_exercises import RankerExercise, ranker_exercise

_GUIDED_WIDTH = 4
_GOOD_F1 = 0.9
_NAMED_BY_TEXT_UP_TO = 12


@dataclass(frozen=True)
class Discovery:
    exercise: RankerExercise
    best: Slot | None
    paths: dict[Path, float]  # Of the queries that explain it, each with its share of the credit.
    exact: Slot | None = None  # The likeliest that gives just the answers, if one does.


def exercise_from_answers(
    searcher: Searcher, question: LinkedQuestion, labelled: Question
) -> Discovery | None:
    """None if no query comes close to the answers."""
    judge = Judge(searcher.graph, labelled)
    if not judge.gold.answerable:
        slots = [slot for fresh in searcher.search(question).rounds for slot in fresh]
        return Discovery(ranker_exercise(searcher.labels, question, slots, {}), None, {})
    # The network's own beam explains most questions, so the answers guide only a second, wider try.
    profile = searcher.graph.profile
    for is_guided in (False, True) if profile.trusts_long_paths else (True,):
        search = (
            searcher.search(question, profile.guided_beam, judge.leads)
            if is_guided
            else searcher.search(question)
        )
        slots = [slot for fresh in search.rounds for slot in fresh]
        judged = slots if is_guided else [slot for slot, _ in search.ranked if slot.query]
        scores = {slot: judge.f1(search.space, slot) for slot in judged if slot.answerable}
        if not profile.trusts_long_paths:
            # Among thousands of relations, two hops fit part of any answer by accident.
            scores = {slot: f1 for slot, f1 in scores.items() if slot.hops < 2 or f1 >= _GOOD_F1}
        best = max(scores.values(), default=0)
        if best >= _GOOD_F1:
            break
    if best < profile.least_f1:
        return None
    # Among queries that fit equally, a longer one is more likely to fit by accident.
    merits = {
        slot: (f1 / best) ** 4 * 0.4 ** (slot.depth - 1) for slot, f1 in scores.items() if f1 > 0.6 * best
    }
    top = max(merits, key=merits.__getitem__)
    credits = {slot: merit / merits[top] for slot, merit in merits.items() if merit > 0.1 * merits[top]}
    paths: dict[Path, float] = {}
    for slot, credit in credits.items():
        paths[slot.path] = paths.get(slot.path, 0) + credit / sum(credits.values())
    ranks = {slot: place for place, (slot, _) in enumerate(search.ranked)}
    exact = [slot for slot, f1 in scores.items() if f1 >= 1]
    likeliest = min(exact, key=lambda slot: (ranks.get(slot, len(ranks)), slot.depth), default=None)
    return Discovery(ranker_exercise(searcher.labels, question, slots, credits), top, paths, likeliest)


class Judge:
    """Scores slots against one question's known answers."""

    def __init__(self, graph: Graph, labelled: Question) -> None:
        self._graph = graph
        self._solved = False
        self.gold = Gold(labelled)
        spellings = [spelling for answer in labelled.answers or () for spelling in answer]
        named = graph.names.nodes_called([name_key(text) for text in spellings])
        texts = self._texts([*graph.find(spellings).values(), *named])
        self._nodes: Ids = np.array(
            sorted(node for node in texts if self.gold.accepts(texts[node])), np.int64
        )
        self._scores: dict[bytes | str, float] = {}
        self._arrivals = set((graph.steps_of_each(self._nodes)[0] ^ 1).tolist())
        self._near = graph.adjacent(self._nodes)

    def _texts(self, nodes: Iterable[int]) -> dict[int, str]:
        """An example may give a row by its name or by its key."""
        return {
            node: one.name if self.gold.accepts(one.name) else self._graph.answer_text(node, one)
            for node, one in self._graph.describe(nodes).items()
        }

    def _cannot_arrive(self, slot: Slot) -> bool:
        """Most slots end with a step that leads to no answer, and need not be executed."""
        last = next((move for move in reversed(slot.query) if isinstance(move, Follow)), None)
        return slot.kind == Kind.ENTITY and last is not None and last.step not in self._arrivals

    def f1(self, space: Space, slot: Slot) -> float:
        if self._cannot_arrive(slot):
            return 0.0
        result = space.result(slot)
        key = result.computed or result.nodes.tobytes()
        if key not in self._scores:
            self._scores[key] = (
                self._score(result.nodes) if result.computed is None else self.gold.accepts(result.computed)
            )
        return self._scores[key]

    def _score(self, nodes: Ids) -> float:
        wanted = max(len(self.gold.answers), 1)
        if not len(nodes):
            return 0.0
        # Numbers, dates and long texts are not among the names, so they are read and compared as text.
        is_value = self._graph.kind(nodes[0]) >= Kind.TEXT and len(nodes) <= _NAMED_BY_TEXT_UP_TO + 2 * wanted
        hits = int(among(nodes, self._nodes).sum())
        if is_value or (hits and len(nodes) <= 3 * hits):
            return self.gold.precision_and_f1(self._texts(nodes).values())[1]
        return 2 * min(hits, wanted) / (len(nodes) + wanted)

    def leads(self, space: Space, fresh: list[Slot]) -> list[Slot]:
        """The slots whose nodes hold the answers, or lie next to them."""
        if self._solved:
            return []
        if right := [slot for slot in fresh if slot.answerable and self.f1(space, slot) >= 1]:
            # One more round gives wrong slots that go past the right one, for the network to learn from.
            self._solved = True
            return right[:1]
        holding, near = [], []
        for slot in fresh:
            # Two hops through named nodes reach almost anything in a large schema, so they prove nothing.
            may_go_on = self._graph.profile.trusts_long_paths or slot.kind == Kind.MEDIATOR
            if slot.closed or (not may_go_on and (slot.depth > 1 or self._cannot_arrive(slot))):
                continue
            nodes = space.result(slot).nodes
            if hits := among(nodes, self._nodes).sum():
                holding.append((-hits, len(nodes), slot))
            elif may_go_on and (close := among(nodes, self._near).sum()):
                near.append((-close / len(nodes) ** 0.5, len(nodes), slot))
        ranked = (sorted(leads, key=lambda lead: lead[:2])[:_GUIDED_WIDTH] for leads in (holding, near))
        return [lead[2] for leads in ranked for lead in leads]
