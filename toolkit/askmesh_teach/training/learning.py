"""Learns examples: finds each one's query, and if there are many, fine-tunes the networks on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from askmesh.backends.local.graph import LocalGraph
from askmesh.models.labels import Labels
from askmesh.models.weights import adapting, read_weights, write_weights
from askmesh.query.english import in_english
from askmesh.questions import Question
from askmesh_ranker.tables.model.scorer import SHIPPED_WEIGHTS
from askmesh_ranker.taught.questions import Taught, read_taught, write_taught
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.gold import as_answers, with_golds
from askmesh_teach.evaluation.scoring import Verdict, judge
from askmesh_teach.training.explanations import Explanations
from askmesh_teach.training.progress import tracked

HANDFUL = 20  # So few examples are too few to fine-tune on, or to check the result by.
_HELD_BACK_SHARE = 5
_MOST_HELD_BACK = 300


class Check(NamedTuple):
    """The F1 of a network alone, on examples that it was not fine-tuned on."""

    held_back: int
    before: float
    after: float

    @property
    def is_passed(self) -> bool:
        return self.after >= self.before


@dataclass
class Outcome:
    examples: int = 0
    failures: list[str] = field(default_factory=list)  # Why their SQL cannot be used.
    unexplained: list[str] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)  # Of a handful: each one's query, in English.
    checks: list[Check] = field(default_factory=list)
    lacks_torch: bool = False

    @property
    def learnt(self) -> int:
        return self.examples - len(self.failures) - len(self.unexplained)


def has_torch() -> bool:
    return find_spec("torch") is not None


class Learning:
    """Changes a draft's lessons folder, for the examples that are stored with it."""

    def __init__(self, graph: LocalGraph, lessons: Path, examples: Sequence[Question]) -> None:
        self._graph, self._lessons, self._examples = graph, lessons, examples
        self._explanations = Explanations(graph, lessons)
        self._taught: dict[str, Taught] = {}

    def keep(self, questions: Iterable[Question], is_new_data: bool = False) -> list[str]:
        """Go on with their stored queries, and return the questions whose query no longer fits.

        An example's answers go out of date as the rows change, so its query is not looked for again.
        """
        wanted, lost = {each.question for each in questions}, []
        for each in (one for one in read_taught(self._lessons) if one.question in wanted):
            if is_new_data and (each.program or each.tree) and not self._explanations.query_of(each):
                lost.append(each.question)
            else:
                self._taught[each.question] = each
        return lost

    def left(self, examples: Iterable[Question]) -> list[Question]:
        return [each for each in examples if each.question not in self._taught]

    def learn(self, examples: Sequence[Question], device: str | None) -> Outcome:
        """With no device, nothing is fine-tuned."""
        catalog, explanations = self._graph.backend.catalog, self._explanations
        usable, failures = with_golds(examples, lambda: self._graph.backend)
        outcome = Outcome(len(examples), failures)
        is_many = device is not None and len(usable) > HANDFUL
        outcome.lacks_torch = is_many and not has_torch()
        tunes_on = device if is_many and not outcome.lacks_torch else None
        self._add(filter(None, map(explanations.without_search, self.left(usable))))
        if catalog.has_tables:
            if tunes_on:
                self._add(explanations.on_tables(self.left(usable), widens=False))
                outcome.checks += self._tune_for_tables(usable, tunes_on)
            if not any(each.is_passed for each in outcome.checks):  # Else fine-tuning has searched them.
                self._add(explanations.on_tables(self.left(usable)))
        if not catalog.has_only_tables:
            if tunes_on and len(of_graph := self._not_of_tables(usable)) > HANDFUL:
                outcome.checks.append(self._tune_for_graph(of_graph, tunes_on))
            else:
                self._add(explanations.on_graph(self.left(usable)))
        taught = (self._taught.get(each.question) for each in self._examples)
        write_taught(filter(None, taught), self._lessons)
        outcome.unexplained = [each.question for each in self.left(usable)]
        for each in usable if len(usable) <= HANDFUL else ():
            if one := self._taught.get(each.question):
                query = explanations.query_of(one)
                outcome.readings[each.question] = in_english(query) if query else "no answer"
        return outcome

    def _add(self, taught: Iterable[Taught]) -> None:
        self._taught |= {each.question: each for each in taught}

    def _not_of_tables(self, examples: Iterable[Question]) -> list[Question]:
        return [each for each in examples if not ((one := self._taught.get(each.question)) and one.program)]

    def _tune_for_tables(self, new: Sequence[Question], device: str) -> list[Check]:
        # Imported here, since only fine-tuning needs torch.
        from askmesh_teach.training.tables.fine_tuning import TableTuning

        explanations, held_back = self._explanations, _held_back(new)
        hidden = {each.question for each in held_back}
        if len(new) - len(self._not_of_tables(new)) <= HANDFUL / 2:
            return []

        def score() -> float:
            requests = (explanations.request(e.question, e.today) for e in tracked(held_back, "Checking"))
            replies = map(explanations.ranker.rank, requests)
            return _mean(judge(each, reply.answers) for each, reply in zip(held_back, replies, strict=True))

        def taught() -> list[Taught]:
            return [each for each in self._taught.values() if not each.tree]

        before, old = score(), read_weights(SHIPPED_WEIGHTS, self._lessons)
        tuning = TableTuning(explanations, device)
        weights = tuning.fit(old, [each for each in taught() if each.question not in hidden])
        explanations.use(weights)
        check = Check(len(held_back), before, score())
        if check.is_passed:
            # The better network explains more, and the held-back examples are too precious to leave out.
            self._add(explanations.on_tables(self.left(new)))
            weights = tuning.fit(weights, taught(), share=0.4)
            write_weights(weights, adapting(SHIPPED_WEIGHTS, self._lessons))
        explanations.use(weights if check.is_passed else old)
        return [check]

    def _tune_for_graph(self, new: Sequence[Question], device: str) -> Check:
        from askmesh_teach.training.graph.fine_tuning import FineTuning
        from askmesh_teach.training.graph.learner import Learner

        graph, held_back = self._graph, list(map(as_answers, _held_back(new)))
        hidden = {each.question for each in held_back}
        others = self._not_of_tables(each for each in self._examples if each.question not in hidden)
        shown = list(map(as_answers, with_golds(others, lambda: graph.backend).questions))
        learner = Learner.load(graph, Labels.load(self._lessons), self._lessons, device)
        before = _mean(map(learner.verdict, tracked(held_back, "Checking")))
        tuning = FineTuning(learner, Phrasebook(graph))
        found = tuning.learn(shown)
        check = Check(len(held_back), before, _mean(map(learner.verdict, tracked(held_back, "Checking"))))
        if not check.is_passed:
            self._add(self._explanations.on_graph(self.left(new)))
            return check
        found += tuning.learn(held_back, rounds=1)
        learner.save(self._lessons)
        for each, one in zip([*shown, *held_back], found, strict=True):
            # These get no blanks, since the network has learnt their wordings, and can weigh the name too.
            if one and one.exact and self.left([each]):
                self._add(filter(None, [self._explanations.of_slot(each.question, one.exact)]))
        return check


def _held_back(examples: Sequence[Question]) -> list[Question]:
    return Random(0).sample(examples, min(len(examples) // _HELD_BACK_SHARE, _MOST_HELD_BACK))


def _mean(verdicts: Iterable[Verdict]) -> float:
    return fmean(verdict.f1 if verdict.answerable else not verdict.replied for verdict in verdicts)
