"""Adapts the shipped weights to one graph, with generated questions and its user's own examples."""

from collections.abc import Sequence
from functools import cached_property

from askmesh.questions import Question
from askmesh_teach.corpora.generated.generator import generate
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.training.graph.discovery import Discovery
from askmesh_teach.training.graph.learner import Learner
from askmesh_teach.training.graph.linker_training import LinkerExercise, linker_exercise, train_linker
from askmesh_teach.training.graph.ranker_exercises import RankerExercise
from askmesh_teach.training.progress import tracked

_QUESTIONS_PER_RELATION = 100
_FEWEST_QUESTIONS = 300
_MOST_QUESTIONS = 2400
_REHEARSED_QUESTIONS = 1000
_FIRST_ROUND_EXAMPLES = 1000
_FEWEST_SHOWINGS = 300  # A few examples are repeated until they count beside the generated ones.


class FineTuning:
    def __init__(self, learner: Learner, book: Phrasebook) -> None:
        self._learner = learner
        self._book = book

    def self_teach(self) -> None:
        graph = self._learner.graph
        wanted = _QUESTIONS_PER_RELATION * len(graph.relations) + graph.node_count // 10
        count = min(max(wanted, _FEWEST_QUESTIONS), _MOST_QUESTIONS)
        linking, ranking = self._generated(count, teach_linker=True)
        self._learner.teach_ranker(ranking, epochs=2, rate=1e-3)
        self._learner.sync_weights()
        self._rehearsal = linking[:_REHEARSED_QUESTIONS], ranking[:_REHEARSED_QUESTIONS]

    def learn(self, questions: Sequence[Question], rounds: int = 3) -> list[Discovery | None]:
        """Return what explained each question. Each round explains more."""
        learner = self._learner
        scans = learner.scan([question.question for question in questions])
        found: list[Discovery | None] = [None] * len(questions)
        many = len(questions) > 2 * _FIRST_ROUND_EXAMPLES
        strides = [1] * rounds
        if many:
            # A first round on a sample improves the network, which then finds the other queries sooner.
            strides = (
                [len(questions) // _FIRST_ROUND_EXAMPLES, *strides[1:]]
                if learner.graph.profile.trusts_long_paths
                else [1]
            )
        for stride in strides:
            rows = range(0, len(questions), stride)
            for row in tracked([row for row in rows if not (many and found[row])], "Explaining examples"):
                found[row] = learner.discover(questions[row], scans[row]) or found[row]
            ranking = [discovery.exercise for discovery in found if discovery]
            if not ranking:
                break
            linking = list(filter(None, map(learner.topic_exercise, questions, scans, found)))
            repeats = max(_FEWEST_SHOWINGS // len(ranking), 1) if len(ranking) > 10 else 10
            old_linking, old_ranking = self._rehearsal
            train_linker(learner.linker, linking * repeats + old_linking, epochs=1, rate=5e-4)
            learner.teach_ranker(ranking * repeats + old_ranking, epochs=1 if many else 2, rate=8e-4)
            learner.keep_precedents(list(filter(None, found)))
            learner.sync_weights()
        return found

    @cached_property
    def _rehearsal(self) -> tuple[list[LinkerExercise], list[RankerExercise]]:
        """Generated questions, mixed in so that a few examples do not crowd out everything else."""
        count = min(_REHEARSED_QUESTIONS, _QUESTIONS_PER_RELATION * len(self._learner.graph.relations))
        return self._generated(count, teach_linker=False)

    def _generated(self, count: int, teach_linker: bool) -> tuple[list[LinkerExercise], list[RankerExercise]]:
        learner = self._learner
        examples = generate(learner.graph, self._book, count, seed=0)
        scans = learner.scan([example.text for example in examples])
        linking = [
            linker_exercise(scan, example.mentions) for example, scan in zip(examples, scans, strict=True)
        ]
        if teach_linker:
            train_linker(learner.linker, linking, epochs=2, rate=5e-4)
            learner.sync_weights()
        return linking, learner.generated_exercises(examples, scans)
