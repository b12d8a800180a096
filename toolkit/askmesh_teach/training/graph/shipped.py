"""Trains the linker's and the ranker's shipped weights. `make graph-models` imports the graphs and runs it.

Each step's result is kept in the work folder, so that a stopped run goes on where it was.
"""

import pickle
import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TypeVar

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
from askmesh_teach.corpora.generated.generator import Example, generate
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.practice import practice_phrasings
from askmesh_teach.training.graph.discovery import Discovery
from askmesh_teach.training.graph.learner import Learner
from askmesh_teach.training.graph.linker_training import linker_exercise, train_linker
from askmesh_teach.training.graph.ranker_exercises import RankerExercise
from askmesh_teach.training.graph.ranker_training import train_ranker
from askmesh_teach.training.graph.tensors import weights_of, with_weights

Made = TypeVar("Made")


@dataclass
class Pretraining:
    """`data` holds the public data sets, and `work` the imported graphs and each step's result."""

    data: Path
    work: Path

    def __post_init__(self) -> None:
        torch.manual_seed(0)
        self.linker, self.ranker = TopicPredictor().eval(), RankingNetwork().eval()
        self.graphs = sorted(home.name for home in (self.work / "homes").iterdir())

    def learner(self, name: str) -> Learner:
        """The two networks as they now are, on one of the graphs."""
        snapshot, lessons = graph_folders(Home(self.work / "homes" / name).current())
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

    def generated(self, name: str) -> tuple[list[Example], list[Scan]]:
        def write() -> tuple[list[Example], list[Scan]]:
            learner = self.learner(name)
            practice = next((path for path in (self.work / "practice").iterdir() if path.stem == name), None)
            extra = practice_phrasings(practice, learner.graph) if practice else None
            count = learner.graph.profile.pretraining_questions
            examples = generate(learner.graph, Phrasebook(learner.graph), count, seed=1, extra=extra)
            return examples, learner.scan([example.text for example in examples])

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

    @cached_property
    def explained(self) -> list[Discovery]:
        def explain() -> list[Discovery]:
            found = map(self.learner("freebase").discover, *self.asked)
            # A slot refers to its graph, which cannot be pickled.
            return [replace(discovery, best=None) for discovery in found if discovery and discovery.best]

        return self.kept("asked-explained", explain)

    def teach_compact_ranker(self) -> None:
        generated = [exercise for name in self.graphs for exercise in self.generated_exercises(name)]
        train_ranker(self.ranker, generated, epochs=3, rate=3e-3, blur=True)

    def teach_large_ranker(self) -> None:
        """Go on from the compact ranker, which also guides the search that explains the real answers."""
        exercises = 2 * [one.exercise for one in self.explained] + self.generated_exercises("freebase")
        start, runs = deepcopy(self.ranker.state_dict()), []
        for epochs, rate in ((2.5, 1.5e-3), (5, 2e-3)):
            self.ranker.load_state_dict(start)
            train_ranker(self.ranker, exercises, epochs, rate)
            runs.append(deepcopy(self.ranker.state_dict()))
        # With so few real questions, the mean of two runs does better than either.
        self.ranker.load_state_dict({name: (runs[0][name] + runs[1][name]) / 2 for name in start})

    def build(self) -> None:
        self.trained("linker", self.linker, self.teach_linker)
        write_weights(weights_of(self.linker), SHIPPED_WEIGHTS)
        self.trained("compact-ranker", self.ranker, self.teach_compact_ranker)
        write_weights(weights_of(self.ranker), shipped_weights(COMPACT))
        self.trained("large-ranker", self.ranker, self.teach_large_ranker)
        write_weights(weights_of(self.ranker), shipped_weights(LARGE))
        learner = self.learner("freebase")
        learner.keep_precedents(self.explained)
        learner.precedents.save(SHIPPED_PRECEDENTS)
        learner.sync_weights()
        dev = read_questions(self.data / "freebase" / "webqsp-dev.jsonl")
        print(f"F1 on WebQSP dev: {fmean(learner.verdict(one).f1 for one in dev):.3f}")


if __name__ == "__main__":
    Pretraining(*map(Path, sys.argv[1:])).build()
