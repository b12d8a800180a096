"""Trains the shipped network for tables, and fits its confidence. `make table-models` runs it.

Each step's result is kept in the work folder, so that a stopped run goes on where it was.
"""

import json
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch

from askmesh.models.weights import read_weights, write_weights
from askmesh_ranker.tables.confidence import SHIPPED_CONFIDENCE
from askmesh_ranker.tables.model.network import TableNetwork
from askmesh_ranker.tables.model.scorer import SHIPPED_WEIGHTS, compiled
from askmesh_teach.corpora.tables.example import TableExample, read_examples, write_examples
from askmesh_teach.corpora.tables.expansion import Corpus
from askmesh_teach.corpora.tables.generated_corpus import generated_corpus
from askmesh_teach.corpora.tables.sheets import sheet_questions, sheets_corpus
from askmesh_teach.corpora.tables.spider import spider_corpus, spider_files, spider_questions
from askmesh_teach.corpora.tables.written_corpus import written_corpus
from askmesh_teach.training.graph.tensors import weights_of
from askmesh_teach.training.tables.calibration import Case, case_of, cases_of, fit_confidence, outcome_of
from askmesh_teach.training.tables.exercises import Exercise, exercises
from askmesh_teach.training.tables.fitting import Fitting, with_pretrained_layers

# Each corpus's share of the batches.
SHARES = {"spider-train": 0.27, "written-train": 0.65, "generated-train": 0.02, "sheets-train": 0.06}
CHECKS = ("spider-dev", "written-dev")
STEPS = 9500


@dataclass
class TablePretraining:
    """`data` holds the public data sets, and `work` the imported tables and each step's result."""

    data: Path
    work: Path

    def examples(self, corpus: str) -> list[TableExample]:
        data, work = self.data, self.work
        makers: dict[str, Callable[[], Corpus]] = {
            "spider-train": lambda: spider_corpus(data, work, "train"),
            "spider-dev": lambda: spider_corpus(data, work, "dev"),
            "written-train": lambda: written_corpus(work),
            "written-dev": lambda: written_corpus(work, is_held_out=True),
            "sheets-train": lambda: sheets_corpus(data, work, "train"),
            "generated-train": lambda: generated_corpus(spider_files(data, work, "train"), work / "spider"),
        }
        if not (path := work / "examples" / f"{corpus}.jsonl").exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            made = makers[corpus]()
            _report(f"{corpus}: {len(made.examples):,} examples", made.dropped)
            write_examples(made.examples, path)
        return read_examples(path)

    def exercises(self, corpus: str) -> list[Exercise]:
        if not (path := self.work / "examples" / f"{corpus}.pickle").exists():
            dropped: Counter[str] = Counter()
            made = list(exercises(self.examples(corpus), dropped))
            _report(f"{corpus}: {len(made):,} exercises", dropped)
            with path.with_suffix(".pickling").open("wb") as file:
                pickle.dump(made, file)
            path.with_suffix(".pickling").replace(path)
            return made
        with path.open("rb") as file:
            loaded: list[Exercise] = pickle.load(file)
        return loaded

    def trained(
        self, fitting: Fitting, shares: Mapping[str, float], start: TableNetwork | None = None
    ) -> TableNetwork:
        torch.manual_seed(0)
        mixture = [(self.exercises(corpus), share) for corpus, share in shares.items()]
        checks = {corpus: self.exercises(corpus)[::3] for corpus in CHECKS}
        return fitting.fit(with_pretrained_layers(start or TableNetwork()), mixture, checks)

    def held_out(self) -> Iterator[Case]:
        """Questions to schemas that no training corpus has."""
        for questions_of in (spider_questions, sheet_questions):
            for tables, questions in questions_of(self.data, self.work, "dev"):
                yield from cases_of(tables.home, questions)
        for corpus in CHECKS:
            # Spider's answerable questions have come already, with their own rows.
            wanted = (each for each in self.examples(corpus) if corpus != "spider-dev" or not each.program)
            yield from filter(None, map(case_of, sorted(wanted, key=lambda each: each.home)))

    def calibrate(self) -> None:
        runner = compiled(read_weights(SHIPPED_WEIGHTS))
        outcomes = (outcome_of(case, runner) for case in self.held_out())
        labelled = [
            (c.signals, right) for o in outcomes for c, right in zip(o.candidates, o.rights, strict=True)
        ]
        SHIPPED_CONFIDENCE.write_text(json.dumps(fit_confidence(labelled), indent=2) + "\n")

    def build(self) -> None:
        network = self.trained(Fitting(STEPS, checkpoint=self.work / "checkpoint.pt"), SHARES)
        write_weights(weights_of(network), SHIPPED_WEIGHTS)
        self.calibrate()


def _report(made: str, dropped: Counter[str]) -> None:
    causes = "; ".join(f"{count:,} {cause}" for cause, count in dropped.most_common())
    print(f"{made}. Dropped: {causes or 'none'}.", file=sys.stderr, flush=True)


if __name__ == "__main__":
    TablePretraining(*(Path(each).absolute() for each in sys.argv[1:])).build()
