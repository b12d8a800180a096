"""Trains the linker's and the ranker's shipped weights. `make graph-models` imports the graphs and runs it.

Each stage's result is kept in the work folder, so that a stopped run goes on where it was.
"""

import pickle
import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import torch

from askmesh.graph.labels import Labels
from askmesh.graph.served import graph_folders
from askmesh.graph.snapshot import Graph
from askmesh.home import Home
from askmesh.questions import Question, read_questions
from askmesh.weights import load_weights, save_weights
from askmesh_linker import network as linker
from askmesh_linker.mentions import MentionFinder, Scan
from askmesh_ranker import network as ranker
from askmesh_ranker.search import Searcher
from askmesh_teach.graph.linker_training import linker_exercise, train_linker
from askmesh_teach.graph.pupil import Pupil
from askmesh_teach.graph.ranker_training import RankerExercise, train_ranker
from askmesh_teach.practice import practice_phrasings
from askmesh_teach.questions.generator import Example, generate
from askmesh_teach.questions.phrasebook import Phrasebook

Stage = TypeVar("Stage")
_QUESTIONS_PER_GRAPH = 700
_QUESTIONS_ON_FREEBASE = 1200


@dataclass
class Workshop:
    data: Path
    work: Path

    def __post_init__(self) -> None:
        torch.manual_seed(0)
        self.linker, self.ranker = linker.TopicPredictor().eval(), ranker.RankingNetwork().eval()

    @cached_property
    def pupils(self) -> dict[str, Pupil]:
        """One for each graph, all with the same two networks."""
        pupils = {}
        for home in sorted((self.work / "homes").iterdir()):
            snapshot, lessons = graph_folders(Home(home).current())
            graph, labels = Graph(snapshot), Labels.load(lessons)
            pupils[home.name] = Pupil(
                MentionFinder(graph, labels, self.linker), Searcher(graph, labels, self.ranker)
            )
        return pupils

    def kept(self, name: str, make: Callable[[], Stage]) -> Stage:
        path = self.work / f"{name}.pickle"
        if not path.exists():
            print(f"Making {name}", file=sys.stderr, flush=True)
            made = make()
            path.with_suffix(".partial").write_bytes(pickle.dumps(made))
            path.with_suffix(".partial").replace(path)
            return made
        loaded: Stage = pickle.loads(path.read_bytes())
        return loaded

    def trained(self, name: str, network: torch.nn.Module, train: Callable[[], None]) -> None:
        path = self.work / f"{name}.safetensors"
        if not path.exists():
            print(f"Training {name}", file=sys.stderr, flush=True)
            train()
            save_weights(network, path)
        load_weights(network, path)

    def generated(self, name: str) -> tuple[list[Example], list[Scan]]:
        def write() -> tuple[list[Example], list[Scan]]:
            pupil = self.pupils[name]
            practice = next((path for path in (self.work / "practice").iterdir() if path.stem == name), None)
            extra = practice_phrasings(practice, pupil.graph) if practice else None
            count = _QUESTIONS_PER_GRAPH if pupil.graph.compact else _QUESTIONS_ON_FREEBASE
            examples = generate(pupil.graph, Phrasebook(pupil.graph), count, seed=1, extra=extra)
            return examples, pupil.scan([example.text for example in examples])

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
            "asked", lambda: self.pupils["freebase"].scan([one.question for one in questions])
        )

    def teach_linker(self) -> None:
        generated = [
            linker_exercise(scan, example.mentions)
            for examples, scans in map(self.generated, self.pupils)
            for example, scan in zip(examples, scans, strict=True)
        ]
        asked = list(filter(None, map(self.pupils["freebase"].topic_exercise, *self.asked)))
        train_linker(self.linker, generated + 2 * asked, epochs=3, rate=2e-3)

    def generated_exercises(self, name: str) -> list[RankerExercise]:
        return self.kept(
            f"{name}-exercises", lambda: self.pupils[name].generated_exercises(*self.generated(name))
        )

    def freebase_exercises(self) -> list[RankerExercise]:
        def explain() -> list[RankerExercise]:
            found = map(self.pupils["freebase"].discover, *self.asked)
            return [discovery.exercise for discovery in found if discovery and discovery.best]

        return self.kept("asked-exercises", explain)

    def teach_compact_ranker(self) -> None:
        generated = [exercise for name in self.pupils for exercise in self.generated_exercises(name)]
        train_ranker(self.ranker, generated, epochs=2, rate=3e-3, blur=True)

    def teach_large_ranker(self) -> None:
        """Go on from the compact ranker, which also guides the search that explains the real answers."""
        exercises = 2 * self.freebase_exercises() + self.generated_exercises("freebase")
        start, runs = deepcopy(self.ranker.state_dict()), []
        for epochs, rate in ((2.5, 1.5e-3), (5, 2e-3)):
            self.ranker.load_state_dict(start)
            train_ranker(self.ranker, exercises, epochs, rate)
            runs.append(deepcopy(self.ranker.state_dict()))
        # With so few real questions, the mean of two runs does better than either.
        self.ranker.load_state_dict({name: (runs[0][name] + runs[1][name]) / 2 for name in start})

    def build(self) -> None:
        self.trained("linker", self.linker, self.teach_linker)
        save_weights(self.linker, linker.SHIPPED_WEIGHTS)
        self.trained("compact-ranker", self.ranker, self.teach_compact_ranker)
        save_weights(self.ranker, ranker.shipped_weights(compact=True))
        self.trained("large-ranker", self.ranker, self.teach_large_ranker)
        save_weights(self.ranker, ranker.shipped_weights(compact=False))
        dev = read_questions(self.data / "freebase" / "webqsp-dev.jsonl")
        print(f"F1 on WebQSP dev: {fmean(self.pupils['freebase'].verdict(one).f1 for one in dev):.3f}")


if __name__ == "__main__":
    Workshop(*map(Path, sys.argv[1:])).build()
