"""Trains the linker's and the ranker's shipped weights. `make graph-models` imports the graphs and runs it.

Each step's result is kept in the work folder, so that a stopped run goes on where it was.
"""

import pickle
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import torch

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import graph_folders
from askmesh.home import Home
from askmesh.models.labels import Labels
from askmesh.models.weights import read_weights, write_weights
from askmesh.profiles import COMPACT, LARGE
from askmesh.questions import Question, read_questions
from askmesh_linker.mentions import Scan
from askmesh_linker.network import TopicPredictor
from askmesh_linker.predictor import SHIPPED_WEIGHTS
from askmesh_ranker.model.network import RankingNetwork
from askmesh_ranker.model.precedents import SHIPPED_PRECEDENTS, Precedents
from askmesh_ranker.model.scorer import shipped_weights
from askmesh_teach.corpora.generated.generator import KINDS, TRAPS, Example, Kinds, generate
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.practice import practice_phrasebook, practice_phrasings
from askmesh_teach.training.graph.confidence_fitting import (
    Case,
    answered_cases,
    fit_confidence,
    generated_case,
    save_confidence,
)
from askmesh_teach.training.graph.discovery import Discovery
from askmesh_teach.training.graph.learner import Learner
from askmesh_teach.training.graph.linker_training import linker_exercise, train_linker
from askmesh_teach.training.graph.ranker_exercises import RankerExercise
from askmesh_teach.training.graph.ranker_training import train_ranker
from askmesh_teach.training.graph.tensors import weights_of, with_weights

Made = TypeVar("Made")
Written = tuple[list[Example], list[Scan]]
_TRAPS_PER_GRAPH = 45
_GENERATED_CASES = 200
_GENERATED_CASE_WEIGHT = 0.3
_FOLDS = 3


@dataclass
class Pretraining:
    """`data` holds the public data sets, and `work` the imported graphs and each step's result."""

    data: Path
    work: Path

    def __post_init__(self) -> None:
        torch.manual_seed(0)
        self.linker, self.ranker = TopicPredictor().eval(), RankingNetwork().eval()
        self.graphs = sorted(home.name for home in (self.work / "homes").iterdir())

    def learner(self, name: str, folder: str = "homes") -> Learner:
        """The two networks as they now are, on one of the graphs."""
        snapshot, lessons = graph_folders(Home(self.work / folder / name).current())
        return Learner(
            LocalGraph(snapshot), Labels.load(lessons), self.linker, self.ranker, Precedents.none()
        )

    def kept(self, name: str, make: Callable[[], Made]) -> Made:
        path = self.work / f"{name}.pickle"
        if not path.exists():
            print(f"Making {name}", file=sys.stderr, flush=True)
            made = make()
            path.with_suffix(".partial").write_bytes(pickle.dumps(made))
            path.with_suffix(".partial").replace(path)
            return made
        loaded: Made = pickle.loads(path.read_bytes())
        return loaded

    def trained(self, name: str, network: torch.nn.Module, train: Callable[[], None]) -> None:
        path = self.work / f"{name}.safetensors"
        if not path.exists():
            print(f"Training {name}", file=sys.stderr, flush=True)
            train()
            write_weights(weights_of(network), path)
        with_weights(network, read_weights(path))

    def written(self, name: str, learner: Learner, kinds: Kinds, count: int) -> Written:
        practice = next((path for path in (self.work / "practice").iterdir() if path.stem == name), None)
        extra = practice_phrasings(practice, learner.graph) if practice else None
        book = practice_phrasebook(practice, learner.graph) if practice else Phrasebook(learner.graph)
        examples = generate(learner.graph, book, count, 1, extra, kinds)
        return examples, learner.scan([example.text for example in examples])

    def generated(self, name: str) -> Written:
        def write() -> Written:
            learner = self.learner(name)
            return self.written(name, learner, KINDS, learner.graph.profile.pretraining_questions)

        return self.kept(f"{name}-generated", write)

    @cached_property
    def asked(self) -> tuple[list[Question], list[Scan]]:
        """WebQSP, and the WebQuestions that it did not relabel."""
        folder = self.data / "freebase"
        questions = read_questions(folder / "webqsp-train.jsonl")
        seen = {one.question for one in questions + read_questions(folder / "webqsp-dev.jsonl")}
        questions += [
            one for one in read_questions(folder / "webquestions-train.jsonl") if one.question not in seen
        ]
        return questions, self.kept(
            "asked", lambda: self.learner("freebase").scan([one.question for one in questions])
        )

    def teach_linker(self) -> None:
        generated = [
            linker_exercise(scan, example.mentions)
            for examples, scans in map(self.generated, self.graphs)
            for example, scan in zip(examples, scans, strict=True)
        ]
        asked = list(filter(None, map(self.learner("freebase").topic_exercise, *self.asked)))
        train_linker(self.linker, generated + 4 * asked, epochs=2, rate=2e-3)

    def generated_exercises(self, name: str) -> list[RankerExercise]:
        return self.kept(
            f"{name}-exercises", lambda: self.learner(name).generated_exercises(*self.generated(name))
        )

    def trap_exercises(self, name: str) -> list[RankerExercise]:
        def write() -> list[RankerExercise]:
            learner = self.learner(name)
            return learner.generated_exercises(*self.written(name, learner, TRAPS, _TRAPS_PER_GRAPH))

        return self.kept(f"{name}-traps", write)

    @cached_property
    def discoveries(self) -> list[Discovery | None]:
        """For each real question, the queries that give its answers, if any do. The compact ranker guides."""

        def explain() -> list[Discovery | None]:
            found = map(self.learner("freebase").discover, *self.asked)
            # A slot refers to its graph, which cannot be pickled.
            return [replace(one, best=None) if one and one.best else None for one in found]

        return self.kept("asked-explained", explain)

    @property
    def explained(self) -> list[Discovery]:
        return list(filter(None, self.discoveries))

    def teach_compact_ranker(self) -> None:
        generated = [exercise for name in self.graphs for exercise in self.generated_exercises(name)]
        generated += [one for name in self.graphs if name != "freebase" for one in self.trap_exercises(name)]
        train_ranker(self.ranker, generated, epochs=2.5, rate=3e-3, blur=True)

    def large_run(self, held_out: int | None) -> list[Discovery]:
        """Go on from the compact ranker, with the real questions but for one fold. Returns them."""
        learnt = [one for row, one in enumerate(self.discoveries) if one and row % _FOLDS != held_out]
        epochs, rate = (5, 2e-3) if held_out is None else (2.5, 1.5e-3)

        def train() -> None:
            with_weights(self.ranker, read_weights(self.work / "compact-ranker.safetensors"))
            exercises = 2 * [one.exercise for one in learnt] + self.generated_exercises("freebase")
            train_ranker(self.ranker, exercises, epochs, rate)

        self.trained("large-run" if held_out is None else f"large-run-{held_out}", self.ranker, train)
        return learnt

    def teach_large_ranker(self) -> None:
        """With so few real questions, the mean of several runs does better than any of them."""
        mean: defaultdict[str, Any] = defaultdict(float)
        for held_out, share in ({None: 0.5} | dict.fromkeys(range(_FOLDS), 0.5 / _FOLDS)).items():
            self.large_run(held_out)
            for name, weight in weights_of(self.ranker).items():
                mean[name] = mean[name] + share * weight
        with_weights(self.ranker, mean)

    def development_cases(self, name: str) -> list[Case]:
        """A development graph's own questions, and generated ones for the rarer kinds of mistake."""
        learner = self.learner(name, "dev-homes")
        searcher, questions = learner.searcher, read_questions(self.work / "dev" / name / "questions.jsonl")
        scans = learner.scan([one.question for one in questions])
        examples = self.written(name, learner, KINDS | TRAPS, _GENERATED_CASES)
        cases = []
        for question, scan in zip(questions, scans, strict=True):
            cases += answered_cases(searcher, learner.read(scan), [question])
        for example, scan in zip(*examples, strict=True):
            cases.append(generated_case(searcher, learner.read(scan), example, _GENERATED_CASE_WEIGHT))
        return cases

    def fold_cases(self, fold: int) -> list[Case]:
        """One fold of the real questions, as put to the run that did not learn from them."""
        learnt = self.large_run(fold)
        learner = self.learner("freebase")
        learner.keep_precedents(learnt)
        learner.sync_weights()
        originals = read_questions(self.data / "freebase" / "webquestions-train.jsonl")
        original, cases = {one.question: one for one in originals}, []
        for question, scan in list(zip(*self.asked, strict=True))[fold::_FOLDS]:
            labellings = [question, original.get(question.question, question)]
            cases += answered_cases(learner.searcher, learner.read(scan), labellings)
        return cases

    def fit_compact_confidence(self) -> None:
        names = sorted(home.name for home in (self.work / "dev-homes").iterdir())
        cases = [self.kept(f"{name}-cases", partial(self.development_cases, name)) for name in names]
        save_confidence(fit_confidence(list(chain(*cases))), COMPACT)

    def fit_large_confidence(self) -> None:
        cases = [self.kept(f"fold-{fold}-cases", partial(self.fold_cases, fold)) for fold in range(_FOLDS)]
        save_confidence(fit_confidence(list(chain(*cases))), LARGE)

    def build(self) -> None:
        self.trained("linker", self.linker, self.teach_linker)
        write_weights(weights_of(self.linker), SHIPPED_WEIGHTS)
        self.trained("compact-ranker", self.ranker, self.teach_compact_ranker)
        write_weights(weights_of(self.ranker), shipped_weights(COMPACT))
        self.fit_compact_confidence()
        self.trained("large-ranker", self.ranker, self.teach_large_ranker)
        write_weights(weights_of(self.ranker), shipped_weights(LARGE))
        self.fit_large_confidence()
        with_weights(self.ranker, read_weights(shipped_weights(LARGE)))
        learner = self.learner("freebase")
        learner.keep_precedents(self.explained)
        learner.precedents.save(SHIPPED_PRECEDENTS)
        learner.sync_weights()
        dev = read_questions(self.data / "freebase" / "webqsp-dev.jsonl")
        print(f"F1 on WebQSP dev: {fmean(learner.verdict(one).f1 for one in dev):.3f}")


if __name__ == "__main__":
    Pretraining(*map(Path, sys.argv[1:])).build()
