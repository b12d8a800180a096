"""Fits the gateway's routing and merging: `python -m askmesh_teach.training.merging QUESTIONS GRAPH TEXT`.

GRAPH and TEXT hold the JSON replies to QUESTIONS from each source alone. `make merging` runs it all.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from google.protobuf.json_format import Parse

from askmesh.questions import Question, read_questions
from askmesh.v1.gateway_pb2 import AskResponse
from askmesh_gateway.merging import PARAMETERS, Merger, is_open_domain, log_odds, tempering_features
from askmesh_teach.evaluation.scoring import Gold, Verdict, judge, summarise

_FOLDS = 5
# Only the first few answers of a source can come first, and a long list must not outweigh other questions.
_FITTED_ANSWERS = 3
# Pulls each weight towards 0, which trusts the services' own confidences.
_RIDGE = 2.0
_THRESHOLDS = (0.9, 0.95, 0.98)
# Reading text costs many graph answers' time, so it has to gain at least this much in merit.
_WORTHWHILE_GAIN = 0.005


class Case(NamedTuple):
    question: Question
    graph: AskResponse
    text: AskResponse


class _Row(NamedTuple):
    prior: float
    features: dict[str, float]
    is_right: bool


def fit_weights(cases: Sequence[Case]) -> dict[str, float]:
    """Each source's first answer is calibrated alone, and then what the other source adds."""
    answered = [
        (Gold(question), graph, text) for question, graph, text in cases if graph.answers and text.answers
    ]
    tempering = _regress(
        [
            _Row(
                log_odds(first.confidence),
                tempering_features(source, first.confidence),
                gold.accepts(first.text),
            )
            for gold, graph, text in answered
            for source, first in (("graph", graph.answers[0]), ("text", text.answers[0]))
        ]
    )
    rows = []
    for gold, graph, text in answered:
        leading = [*graph.answers[:_FITTED_ANSWERS], *text.answers[:_FITTED_ANSWERS]]
        rows += [
            _Row(each.prior, each.features, gold.accepts(each.first.text))
            for each in Merger(1.0, tempering).pool(graph, text)
            if any(answer in leading for answer in (each.graph, each.text) if answer)
        ]
    return tempering | _regress(rows)


def _regress(rows: Sequence[_Row]) -> dict[str, float]:
    """Logistic regression on top of each row's own log odds, by Newton's method."""
    names = sorted({name for row in rows for name in row.features})
    features = np.array([[row.features.get(name, 0.0) for name in names] for row in rows])
    priors = np.array([row.prior for row in rows])
    rights = np.array([row.is_right for row in rows], dtype=float)
    weights = np.zeros(len(names))
    for _ in range(100):
        predicted = 1 / (1 + np.exp(-priors - features @ weights))
        gradient = features.T @ (predicted - rights) + _RIDGE * weights
        curvature = (features.T * (predicted * (1 - predicted))) @ features + _RIDGE * np.eye(len(names))
        step = np.linalg.solve(curvature, gradient)
        # A full step overshoots when a service is sure and wrong.
        weights -= step / max(1.0, float(np.abs(step).max()) * 2)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def held_out_verdicts(cases: Sequence[Case]) -> list[Verdict]:
    """Each case merged with weights that were fitted without it."""
    mergers = [
        Merger(1.0, fit_weights([case for index, case in enumerate(cases) if index % _FOLDS != fold]))
        for fold in range(_FOLDS)
    ]
    return [
        judge(case.question, mergers[index % _FOLDS].merge(case.graph, case.text).answers)
        for index, case in enumerate(cases)
    ]


def fit(cases: Sequence[Case]) -> tuple[Merger, dict[str, dict[str, float]]]:
    """The merger, and the figures of each route, cross-validated."""
    graph = [judge(case.question, case.graph.answers) for case in cases]
    both = held_out_verdicts(cases)
    weights = fit_weights(cases)
    routed = {}
    for threshold in _THRESHOLDS:
        enough = [Merger(threshold, weights).is_enough(case.graph) for case in cases]
        verdicts = [graph[index] if skip else both[index] for index, skip in enumerate(enough)]
        routed[threshold] = summarise(verdicts) | {"text_read": round(enough.count(False) / len(cases), 3)}
    # Text can also temper a graph that is sure and wrong, so calibration counts.
    merit = {
        threshold: figures["hits1"] - figures["calibration_error"] / 2
        for threshold, figures in routed.items()
    }
    chosen = min(
        threshold for threshold in merit if max(merit.values()) - merit[threshold] < _WORTHWHILE_GAIN
    )
    figures = {
        "graph": summarise(graph),
        "text": summarise([judge(case.question, case.text.answers) for case in cases]),
        "both": summarise(both),
        "auto": routed[chosen],
    }
    return Merger(chosen, weights), figures


def _read_replies(path: Path) -> list[AskResponse]:
    replies = [
        Parse(line, AskResponse(), ignore_unknown_fields=True) for line in path.read_text().splitlines()
    ]
    if failed := [reply.unreachable[0].reason for reply in replies if reply.unreachable]:
        sys.exit(f"{path} has {len(failed)} partial replies, so nothing was fitted. {failed[0]}")
    return replies


def main(questions: Path, graph: Path, text: Path) -> None:
    rows = zip(read_questions(questions), _read_replies(graph), _read_replies(text), strict=True)
    cases = [Case(*row) for row in rows]
    if not any(is_open_domain(case.graph) for case in cases):
        sys.exit(f"{graph} is not from an open-domain graph, and the weights apply to no other.")
    merger, figures = fit(cases)
    PARAMETERS.write_text(json.dumps(vars(merger), indent=1) + "\n")
    for route, row in figures.items():
        print(route.ljust(5), json.dumps(row))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
