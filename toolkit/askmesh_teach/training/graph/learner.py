"""A linker and a ranker on one graph, and the exercises that questions about it make."""

import sys
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from random import Random

from askmesh.backends.graph import Graph
from askmesh.backends.local.moves import nodes_in
from askmesh.models.devices import wants_gpu
from askmesh.models.encoder import shared_encoder
from askmesh.models.labels import Labels
from askmesh.models.weights import adapting, read_weights, write_weights
from askmesh.questions import Question
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh_linker import predictor
from askmesh_linker.mentions import MentionFinder, Scan
from askmesh_linker.network import TopicPredictor
from askmesh_ranker.model import scorer
from askmesh_ranker.model.network import RankingNetwork
from askmesh_ranker.model.precedents import SHIPPED_PRECEDENTS, PrecedentIndex, Precedents, load_precedents
from askmesh_ranker.question import LinkedQuestion
from askmesh_ranker.search import Searcher
from askmesh_ranker.service import rank_all
from askmesh_teach.corpora.generated.generator import Example
from askmesh_teach.evaluation.scoring import Verdict, judge
from askmesh_teach.training.graph.discovery import Discovery, exercise_from_answers
from askmesh_teach.training.graph.linker_training import LinkerExercise, linker_exercise, places_of
from askmesh_teach.training.graph.ranker_exercises import RankerExercise
from askmesh_teach.training.graph.ranker_training import train_ranker
from askmesh_teach.training.graph.teacher_forcing import exercise_from_query
from askmesh_teach.training.graph.tensors import weights_of, with_weights
from askmesh_teach.training.progress import tracked


class Learner:
    """It trains in torch and answers as the services do. `sync_weights` carries the weights over."""

    def __init__(
        self,
        graph: Graph,
        labels: Labels,
        linker: TopicPredictor,
        ranker: RankingNetwork,
        precedents: Precedents,
        on_gpu: bool = False,
    ) -> None:
        self._on_gpu = on_gpu
        self.graph = graph
        self.linker, self.ranker, self.precedents = linker, ranker, precedents
        self.finder = MentionFinder(graph, labels, predictor.compiled(weights_of(linker)))
        self.searcher = Searcher(
            graph, labels, shared_encoder(), scorer.compiled(weights_of(ranker)), precedents
        )

    @classmethod
    def load(cls, graph: Graph, labels: Labels, lessons: Path | None, device: str = "cpu") -> "Learner":
        linker = with_weights(TopicPredictor(), read_weights(predictor.SHIPPED_WEIGHTS, lessons))
        ranker = with_weights(RankingNetwork(), read_weights(scorer.shipped_weights(graph.profile), lessons))
        return cls(graph, labels, linker, ranker, load_precedents(graph, lessons), wants_gpu(device))

    def teach_ranker(self, exercises: Sequence[RankerExercise], epochs: float, rate: float) -> None:
        if self._on_gpu:
            try:
                # A copy is trained, since weights cannot be read back from a GPU that has failed.
                copy = deepcopy(self.ranker).cuda()
                train_ranker(copy, exercises, epochs, rate)
                with_weights(self.ranker, weights_of(copy))
                return
            except RuntimeError as error:
                cause = str(error).partition("\n")[0]
                print(f"The GPU failed, so training goes on with the CPU. {cause}", file=sys.stderr)
                self._on_gpu = False
        train_ranker(self.ranker, exercises, epochs, rate)

    def sync_weights(self) -> None:
        """Answer with what has been learnt so far."""
        self.finder.runner = predictor.compiled(weights_of(self.linker))
        self.searcher.scorer = scorer.Scorer(scorer.compiled(weights_of(self.ranker)), self.searcher.labels)
        self.searcher.precedent_index = PrecedentIndex(self.graph, self.precedents)

    def keep_precedents(self, found: Sequence[Discovery]) -> None:
        if self.graph.profile.uses_precedents:
            answered = [(one.exercise.question, one.paths) for one in found if one.paths]
            self.precedents = self.precedents.with_more(self.graph, answered)

    def save(self, lessons: Path) -> None:
        write_weights(weights_of(self.linker), adapting(predictor.SHIPPED_WEIGHTS, lessons))
        write_weights(weights_of(self.ranker), adapting(scorer.shipped_weights(self.graph.profile), lessons))
        if self.precedents.votes:
            self.precedents.save(adapting(SHIPPED_PRECEDENTS, lessons))

    def scan(self, texts: Sequence[str]) -> list[Scan]:
        return [self.finder.scan(text) for text in tracked(texts, "Reading questions")]

    def read(self, scan: Scan, topics: Sequence[str] = ()) -> LinkedQuestion:
        return self.searcher.read(scan.question, self.finder.mentions(scan, topics))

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
        if found and found.best and self.graph.profile.trusts_long_paths:
            nodes = list({*nodes, *nodes_in(found.best.query)})
        elif not nodes:
            return None
        places = places_of(scan, nodes)
        return linker_exercise(scan, places, len(places) == 1) if places or not nodes else None

    def verdict(self, question: Question) -> Verdict:
        mentions = self.finder.link(question.question)
        (reply,) = rank_all(self.searcher, [RankRequest(question=question.question, mentions=mentions)])
        return judge(question, reply.answers)
