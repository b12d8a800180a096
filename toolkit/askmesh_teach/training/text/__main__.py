"""`python -m askmesh_teach.training.text DATA` writes web QA's weights. It fits on no test split."""

import sys
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from rich.progress import track

from askmesh.documents import PART, DocumentIndex
from askmesh.home import Home
from askmesh.questions import read_questions
from askmesh_ingest.documents.indexer import index_documents
from askmesh_teach.evaluation.scoring import Gold, judge, summarise
from askmesh_teach.training.text.answer_types import fit_answer_types
from askmesh_teach.training.text.cases import Case, document_cases, snippet_cases
from askmesh_teach.training.text.linear import Choice, fit_scorer, save_scorer
from askmesh_teach.training.text.rules import fit_rules
from askmesh_teach.training.text.scorers import ReadCase, read_case, window_choices
from askmesh_web.answering import entity_reply
from askmesh_web.neural import NeuralReader, calibrated, confidence_features
from askmesh_web.scorer import Scorer
from askmesh_web.variants import Scored

_FOLDS = 3
# Each costs about a second of reading, and the scorers have few weights to learn.
_DOCUMENT_QUESTIONS = 670


def _cases(data: Path) -> list[Case]:
    web = [
        each
        for split in ("train", "dev")
        for each in read_questions(data / f"snippets/qacc-{split}.jsonl.gz")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(Path(scratch, "home"))
        index_documents(home, [data / "wikipedia/articles.jsonl.gz"])
        folder = home.current().folder(PART)
        assert folder is not None
        questions = read_questions(data / "wikipedia/dev.jsonl")[:_DOCUMENT_QUESTIONS]
        return [
            *snippet_cases("web snippets", web),
            *snippet_cases("newswire", read_questions(data / "snippets/trec2004-dev.jsonl.gz")),
            *document_cases("articles", questions, DocumentIndex(folder)),
        ]


def _fit_answers(cases: Sequence[ReadCase]) -> Scorer:
    return fit_scorer([choice for each in cases for choice in each.choices], decay=20, style_decay=10)


def _held_out(cases: Sequence[ReadCase], pruner: Scorer) -> Iterator[tuple[ReadCase, list[Scored]]]:
    """Each case's answers, from a scorer that never saw its question."""
    folds = [zlib.crc32(each.case.question.question.encode()) % _FOLDS for each in cases]
    for fold in range(_FOLDS):
        reader = NeuralReader(
            pruner, _fit_answers([each for each, own in zip(cases, folds, strict=True) if own != fold])
        )
        for each in (each for each, own in zip(cases, folds, strict=True) if own == fold):
            yield each, reader.conclude(each.matcher, each.rounds)


def _fit_calibrator(held_out: Sequence[tuple[ReadCase, list[Scored]]]) -> Scorer:
    firsts = [
        Choice(
            each.matcher.style,
            [confidence_features(each.matcher, scored)],
            [Gold(each.case.question).accepts(scored[0].candidate.text)],
            each.case.weight,
        )
        for each, scored in held_out
        if scored
    ]
    return fit_scorer(firsts, 0.1, 1)


def _report(held_out: Sequence[tuple[ReadCase, list[Scored]]], calibrator: Scorer) -> None:
    groups = defaultdict(list)
    for each, scored in held_out:
        reply = entity_reply(calibrated(calibrator, each.matcher, scored), each.matcher)
        groups[each.case.group].append(judge(each.case.question, reply.answers))
    for group, verdicts in groups.items():
        print(f"{group}:", ", ".join(f"{name} {value}" for name, value in summarise(verdicts).items()))


def main(data: Path) -> None:
    # The fits are small, and one thread makes them repeatable.
    torch.set_num_threads(1)
    print(f"answer types: accuracy {fit_answer_types(data / 'question-types'):.3f}")
    cases = _cases(data)
    pruner = fit_scorer([each for case in track(cases, "Pruning") for each in window_choices(case)], 1, 1)
    read = [each for case in track(cases, "Reading") if (each := read_case(case, pruner))]
    held_out = list(_held_out(read, pruner))
    calibrator = _fit_calibrator(held_out)
    _report(held_out, calibrator)
    scorers = {
        "pruner": pruner,
        "answers": _fit_answers(read),
        "confidence": calibrator,
        "rules": fit_rules(cases),
    }
    for name, scorer in scorers.items():
        save_scorer(scorer, name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
