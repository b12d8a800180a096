"""`python -m askmesh_teach.training.text.manuals FOLDER` fits the weights that answer from manuals.

FOLDER has a file of questions for each manual, such as `pino.txt`, beside a file or folder of the same name.
"""

import re
import sys
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import torch
from rich.progress import track

from askmesh.answers import answer_key
from askmesh.documents import PART, DocumentIndex
from askmesh.home import Home
from askmesh.v1.common_pb2 import Answer
from askmesh_ingest.documents.indexer import index_documents
from askmesh_teach.evaluation.scoring import calibration_error
from askmesh_teach.training.text.linear import Choice, fit_scorer, save_scorer
from askmesh_web.answering import read_spans
from askmesh_web.kinds import Kind, kind_of
from askmesh_web.manuals.cells import Lookup, described_cells
from askmesh_web.manuals.query import Query
from askmesh_web.manuals.ranking import confidence_features, described_sections
from askmesh_web.manuals.reply import ManualReader, Scorers, asks_for_value
from askmesh_web.manuals.verdicts import described_verdicts
from askmesh_web.scorer import STYLES, Scorer

_FOLDS = 5
_STYLE = "documents"
_NONE_FITTED = Scorers(*[Scorer([], torch.zeros(len(STYLES), 1).numpy())] * len(Scorers._fields))


@dataclass
class ManualCase:
    query: Query
    # "yes", "no", "=" and the values that are right, "~" and words that a right passage has, or "-" for none.
    gold: str

    @cached_property
    def kind(self) -> Kind:
        return self.reader(_NONE_FITTED).kind

    @property
    def values(self) -> list[str]:
        return (
            []
            if self.gold == "-"
            else self.gold.lstrip("=~").split(" ; ")
            if self.gold[0] in "=~"
            else [self.gold]
        )

    def reader(self, scorers: Scorers) -> ManualReader:
        return ManualReader(self.query, kind_of(self.query.question), scorers)

    def is_in(self, text: str) -> bool:
        spaced = " ".join(text.casefold().split())
        edge = r"(?<!\w){}(?!\w)" if self.gold[0] == "=" else "{}"
        return any(re.search(edge.format(re.escape(value.casefold())), spaced) for value in self.values)

    def accepts(self, texts: Sequence[str]) -> bool:
        if self.gold[0] == "~" or (self.gold[0] == "=" and not asks_for_value(self.query.question)):
            return self.is_in("\n".join(texts))
        return len(texts) == 1 and answer_key(texts[0]) in map(answer_key, self.values)

    @cached_property
    def section_choice(self) -> Choice:
        described = described_sections(self.query, self.kind)
        rights = [self.is_in(each.section.text) for each in described]
        return Choice(_STYLE, [each.features for each in described], rights)

    @cached_property
    def lookups(self) -> list[Lookup]:
        return (
            described_cells(self.query, self.kind)
            if self.kind in (Kind.ENTITY, Kind.LIST, Kind.YES_NO)
            else []
        )

    @cached_property
    def span_choice(self) -> Choice:
        """A span is right here if it has the value, however it is cut. The reader's own fit judges that."""
        reader = self.reader(_NONE_FITTED)
        firsts = reader.spans(read_spans).answers[:1]
        return Choice(
            _STYLE, list(map(reader.span_features, firsts)), [self.is_in(each.text) for each in firsts]
        )

    @property
    def takes_section(self) -> bool:
        is_value = self.kind == Kind.ENTITY and asks_for_value(self.query.question)
        return self.kind != Kind.YES_NO and not is_value and self.gold not in ("yes", "no")


def manual_cases(folder: Path, scratch: Path) -> Iterator[ManualCase]:
    for questions in sorted(folder.glob("*.txt")):
        home = Home(scratch / questions.stem)
        index_documents(home, [each for each in folder.glob(f"{questions.stem}*") if each != questions])
        stored = home.current().folder(PART)
        assert stored is not None
        index = DocumentIndex(stored)
        for line in questions.read_text(encoding="utf-8").splitlines():
            question, _, gold = line.partition(" | ")
            yield ManualCase(Query(question, index), gold)


def _fit(choices: Sequence[Choice], decay: float) -> Scorer:
    return fit_scorer([choice for choice in choices if choice.rows], decay, style_decay=1_000)


def fit_scorers(cases: Sequence[ManualCase]) -> Scorers:
    """The ranker comes first, since the others see what it chose. Its few weights hardly overfit."""
    taking = [case for case in cases if case.takes_section]
    ranker = _fit([case.section_choice for case in taking if any(case.section_choice.rights)], decay=10)
    firsts, cells, verdicts = [], [], []
    spans = [case.span_choice for case in cases if case.kind == Kind.ENTITY]
    for case in cases:
        reader = case.reader(_NONE_FITTED._replace(sections=ranker))
        rights = [case.gold[0] != "~" and case.accepts([each.text]) for each in case.lookups]
        cells.append(Choice(_STYLE, [each.features for each in case.lookups], rights))
        if case.takes_section and reader.has_section:
            is_right = case.is_in("\n".join(answer.text for answer in reader.sized(reader.ranked[0].section)))
            firsts.append(Choice(_STYLE, [confidence_features(case.query, reader.ranked[0])], [is_right]))
        # A cell that says yes or no is taken before any sentence is looked at.
        elif case.kind == Kind.YES_NO and not any(rights):
            found = described_verdicts(case.query, reader.ranked)
            verdicts.append(
                Choice(_STYLE, [each.features for each in found], [each.text == case.gold for each in found])
            )
    return Scorers(
        ranker, _fit(firsts, decay=1), _fit(cells, decay=0.5), _fit(spans, decay=1), _fit(verdicts, decay=1)
    )


def held_out(cases: Sequence[ManualCase]) -> Iterator[tuple[ManualCase, Sequence[Answer]]]:
    """Each case's answers, from scorers that never saw its question."""
    folds = [zlib.crc32(case.query.question.encode()) % _FOLDS for case in cases]
    for fold in track(range(_FOLDS), "Checking"):
        scorers = fit_scorers([case for case, own in zip(cases, folds, strict=True) if own != fold])
        for case in (case for case, own in zip(cases, folds, strict=True) if own == fold):
            yield case, case.reader(scorers).reply(read_spans).answers


def report(replies: Sequence[tuple[ManualCase, Sequence[Answer]]]) -> None:
    groups = defaultdict(list)
    names = {"~": "passage", "=": "value", "y": "yes or no", "n": "yes or no", "-": "unanswerable"}
    for case, answers in replies:
        selected = [answer.text for answer in answers if answer.selected]
        is_right = bool(answers) and case.accepts(selected or [answers[0].text])
        for name in (names[case.gold[0]], "all"):
            groups[name].append((bool(selected), is_right, answers[0].confidence if answers else 0))
    for name, rows in sorted(groups.items()):
        replied = [is_right for is_selected, is_right, _ in rows if is_selected]
        error = calibration_error([(confidence, is_right) for _, is_right, confidence in rows])
        print(
            f"{name}: n {len(rows)}, exact {sum(replied) / len(rows):.3f}, "
            f"replied {len(replied) / len(rows):.3f}, "
            f"right_when_replied {fmean(replied or [0]):.3f}, calibration_error {error:.3f}"
        )


def main(folder: Path) -> None:
    # The fits are small, and one thread makes them repeatable.
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        cases = list(manual_cases(folder, Path(scratch)))
        report(list(held_out(cases)))
        for name, scorer in fit_scorers(cases)._asdict().items():
            save_scorer(scorer, f"manual-{name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
