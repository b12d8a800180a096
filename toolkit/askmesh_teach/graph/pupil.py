"""A linker and a ranker on one graph, and the exercises that questions about it make."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from askmesh.graph.labels import Labels
from askmesh.graph.snapshot import Graph
from askmesh.graph.wire import nodes_in
from askmesh.questions import Question
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh.weights import save_weights
from askmesh_linker import network as linker_network
from askmesh_linker.mentions import MentionFinder, Scan
from askmesh_linker.service import load_finder
from askmesh_ranker import network as ranker_network
from askmesh_ranker.question import LinkedQuestion
from askmesh_ranker.search import Searcher
from askmesh_ranker.service import load_searcher, rank
from askmesh_teach.graph.discovery import Discovery, exercise_from_answers
from askmesh_teach.graph.linker_training import LinkerExercise, linker_exercise, places_of
from askmesh_teach.graph.ranker_training import RankerExercise
from askmesh_teach.graph.unfolding import exercise_from_query
from askmesh_teach.progress import tracked
from askmesh_teach.questions.generator import Example
from askmesh_teach.scoring import Verdict, judge


class Pupil:
    def __init__(self, finder: MentionFinder, searcher: Searcher) -> None:
        self.finder = finder
        self.searcher = searcher
        self.graph = searcher.graph

    @classmethod
    def load(cls, graph: Graph, labels: Labels, lessons: Path | None, device: str = "auto") -> "Pupil":
        return cls(load_finder(graph, labels, lessons), load_searcher(graph, labels, lessons, device))

    def save(self, folder: Path) -> None:
        save_weights(self.finder.network, folder / linker_network.SHIPPED_WEIGHTS.name)
        save_weights(self.searcher.network, folder / ranker_network.shipped_weights(self.graph.compact).name)

    def scan(self, texts: Sequence[str]) -> list[Scan]:
        return [self.finder.scan(text) for text in tracked(texts, "Reading questions")]

    def read(self, scan: Scan, topics: Sequence[str] = ()) -> LinkedQuestion:
        return self.searcher.read(scan.question, self.finder.mentions(scan, topics), scan.sighting.words)

    def generated_exercises(self, examples: Sequence[Example], scans: Sequence[Scan]) -> list[RankerExercise]:
        random = Random(0)
        exercises = (
            exercise_from_query(self.searcher, self.read(scan), example.query, random)
            for example, scan in tracked(list(zip(examples, scans, strict=True)), "Setting exercises")
        )
        return [exercise for exercise in exercises if exercise]

    def discover(self, question: Question, scan: Scan) -> Discovery | None:
        """Learn from the raw question where the linker finds its topics, as it will be asked that way."""
        linked = self.read(scan)
        topics = self.graph.find(list(question.topics)).values()
        if topics and not any(name.node in topics and name.probability > 0.1 for name in linked.names):
            linked = self.read(scan, question.topics)
        return exercise_from_answers(self.searcher, linked, question)

    def topic_exercise(
        self, question: Question, scan: Scan, found: Discovery | None = None
    ) -> LinkerExercise | None:
        nodes = list(self.graph.find(list(question.topics)).values())
        if found and found.best and self.graph.compact:
            nodes = list({*nodes, *nodes_in(found.best.query)})
        elif not nodes:
            return None
        places = places_of(scan, nodes)
        return linker_exercise(scan, places, len(places) == 1) if places or not nodes else None

    def verdict(self, question: Question, given_topics: bool = False) -> Verdict:
        mentions = self.finder.link(question.question, question.topics if given_topics else ())
        return judge(
            question, rank(self.searcher, RankRequest(question=question.question, mentions=mentions)).answers
        )
