"""Trains the ranker from nothing on Freebase's real questions, without each module in turn.

    python benchmarks/ablations.py ../shared/data build/models

It reuses the exercises that `make graph-models` left, and scores WebQSP's test questions with given topics.
The network works alone: no precedents vote, and no steps are shortlisted.
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch

from askmesh.profiles import LARGE
from askmesh.questions import read_questions
from askmesh_ranker.decision import decide
from askmesh_ranker.model.bamnet import Module
from askmesh_ranker.model.gpu import TorchRunner
from askmesh_ranker.model.network import RankingNetwork
from askmesh_ranker.model.scorer import Scorer
from askmesh_teach.evaluation.scoring import Gold
from askmesh_teach.training.graph.ranker_training import train_ranker
from askmesh_teach.training.graph.shipped import Pretraining

TWO_WAY_ATTENTION = [Module.KB_AWARE_ATTENTION, Module.IMPORTANCE, Module.ENHANCING]
EPOCHS = 3
EVERY_STEP = replace(LARGE.beam, steps=None)


def main(data: Path, work: Path) -> None:
    pretraining = Pretraining(data, work)
    pretraining.trained("linker", pretraining.linker, pretraining.teach_linker)
    learner = pretraining.learner("freebase")
    questions = read_questions(data / "freebase" / "webqsp-test.jsonl")
    linked = [learner.read(learner.finder.scan(one.question), one.topics) for one in questions]

    def answers(row: int) -> list[str]:
        decision = decide(learner.searcher.search(linked[row], EVERY_STEP))
        if decision.refusal:
            return []
        result = decision.answering[0].result
        return (
            [result.computed]
            if result.computed
            else [node.name for node in learner.graph.describe(result.nodes).values()]
        )

    variants = {"nothing": [], "two-way attention": TWO_WAY_ATTENTION} | {str(one): [one] for one in Module}
    for name, without in variants.items():
        torch.manual_seed(0)
        network = RankingNetwork(frozenset(without))
        train_ranker(network, [one.exercise for one in pretraining.explained], EPOCHS, 3e-3)
        # The compiled graphs have every module, so these run in torch.
        learner.searcher.scorer = Scorer(TorchRunner(network), learner.searcher.labels)
        f1 = fmean(Gold(one).precision_and_f1(answers(row))[1] for row, one in enumerate(questions))
        print(f"Without {name}: F1 {f1:.3f}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
