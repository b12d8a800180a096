"""Trains the shipped network for tables. Each step's result is kept, so that a stopped run goes on."""

import pickle
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import torch

from askmesh_ranker.tables.model.network import TableNetwork
from askmesh_teach.corpora.tables.example import read_examples
from askmesh_teach.training.tables.exercises import Exercise, exercises
from askmesh_teach.training.tables.fitting import Fitting, with_pretrained_layers

# Each corpus's share of the batches.
SHARES = {
    "spider-train": 0.42,
    "spider-train-absent": 0.015,
    "written-train": 0.42,
    "generated-train": 0.07,
    "sheets-train": 0.075,
}
CHECKS = ("spider-dev", "written-dev", "sheets-dev")
STEPS = 9000


@dataclass
class TablePretraining:
    work: Path

    def exercises(self, corpus: str) -> list[Exercise]:
        source = self.work / "examples" / f"{corpus}.jsonl"
        kept = source.with_suffix(".pickle")
        if not kept.exists():
            dropped: Counter[str] = Counter()
            made = list(exercises(read_examples(source), dropped))
            print(f"{corpus}: {len(made):,} exercises. Dropped: {dropped.most_common()}", file=sys.stderr)
            with kept.with_suffix(".pickling").open("wb") as file:
                pickle.dump(made, file)
            kept.with_suffix(".pickling").replace(kept)
        with kept.open("rb") as file:
            loaded: list[Exercise] = pickle.load(file)
        return loaded

    def trained(self, fitting: Fitting, shares: dict[str, float]) -> TableNetwork:
        torch.manual_seed(0)
        mixture = [(self.exercises(corpus), share) for corpus, share in shares.items()]
        checks = {corpus: self.exercises(corpus)[::3] for corpus in CHECKS}
        return fitting.fit(with_pretrained_layers(TableNetwork()), mixture, checks)
