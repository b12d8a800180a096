"""`python -m askmesh_teach.text DATA` writes the web QA service's weights. It fits on no test split."""

import sys
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import torch
from rich.progress import track

from askmesh.documents import PART, DocumentIndex
from askmesh.home import Home
from askmesh.questions import read_questions
from askmesh_ingest.documents.indexer import index_documents
from askmesh_teach.scoring import Gold, calibration_error, reciprocal_rank
from askmesh_teach.text.answer_types import fit_answer_types
from askmesh_teach.text.cases import Case, document_cases, snippet_cases
from askmesh_teach.text.linear import Choice, fit_scorer, save_scorer
from askmesh_teach.text.scorers import ReadCase, read_case, window_choices
from askmesh_web.answering import SELECTED_FROM
from askmesh_web.neural import NeuralReader, confidence_features
from askmesh_web.scorer import Scorer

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


def _held_out(cases: Sequence[ReadCase], pruner: Scorer) -> Iterator[tuple[str, float, Choice]]:
    """Each case's group, reciprocal rank and first answer, from a scorer that never saw its question."""
    folds = [zlib.crc32(each.case.question.question.encode()) % _FOLDS for each in cases]
    for fold in range(_FOLDS):
        reader = NeuralReader(
            pruner, _fit_answers([each for each, own in zip(cases, folds, strict=True) if own != fold])
        )
        for each in (each for each, own in zip(cases, folds, strict=True) if own == fold):
            if scored := reader.conclude(each.matcher, each.rounds):
                rights = [Gold(each.case.question).accepts(answer.candidate.text) for answer in scored[:5]]
                first = Choice(
                    each.matcher.style,
                    [confidence_features(each.matcher, scored)],
                    rights[:1],
                    each.case.weight,
                )
                yield each.case.group, reciprocal_rank(rights), first


def _report(held_out: Sequence[tuple[str, float, Choice]], calibrator: Scorer) -> None:
    groups = defaultdict(list)
    for group, rank, first in held_out:
        groups[group].append((calibrator.probabilities(first.rows, first.style)[0], rank))
    for group, results in groups.items():
        firsts = [(confidence, rank == 1) for confidence, rank in results]
        figures = {
            "hits1": fmean(right for _, right in firsts),
            "mrr5": fmean(rank for _, rank in results),
            "calibration_error": calibration_error(firsts),
            "selected": fmean(confidence >= SELECTED_FROM for confidence, _ in firsts),
        }
        print(
            f"{group} ({len(results)}):", ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
        )


def main(data: Path) -> None:
    # The fits are small, and one thread makes them repeatable.
    torch.set_num_threads(1)
    print(f"answer types: accuracy {fit_answer_types(data / 'question-types'):.3f}")
    cases = _cases(data)
    pruner = fit_scorer([each for case in track(cases, "Pruning") for each in window_choices(case)], 1, 1)
    read = [each for case in track(cases, "Reading") if (each := read_case(case, pruner))]
    held_out = list(_held_out(read, pruner))
    calibrator = fit_scorer([first for _, _, first in held_out], 0.1, 1)
    _report(held_out, calibrator)
    scorers = {"pruner": pruner, "answers": _fit_answers(read), "confidence": calibrator}
    for name, scorer in scorers.items():
        save_scorer(scorer, name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
