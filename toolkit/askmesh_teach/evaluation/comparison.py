"""Compares two configurations on the same questions."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from scipy import stats

from askmesh.questions import Question
from askmesh_teach.evaluation.report import Report
from askmesh_teach.evaluation.scoring import Verdict

_RESAMPLES = 10_000


def paired(first: Sequence[float], second: Sequence[float], less_is_better: bool = False) -> dict[str, float]:
    """The mean gain of `second`, with its 95% bootstrap interval, and a sign test of unequal pairs."""
    gains = np.subtract(second, first)
    better, worse = int((gains > 0).sum()), int((gains < 0).sum())
    if less_is_better:
        better, worse = worse, better
    # Scores lie between 0 and 1, and a single pair narrows that no further.
    low, high = -1.0, 1.0
    if len(gains) > 1:
        low, high = stats.bootstrap(
            (gains,), np.mean, n_resamples=_RESAMPLES, batch=100, method="percentile", rng=0
        ).confidence_interval
    means = {"first": fmean(first), "second": fmean(second), "gain": gains.mean(), "low": low, "high": high}
    return {
        "n": len(gains),
        **{name: round(float(value), 3) or 0.0 for name, value in means.items()},
        "better": better,
        "worse": worse,
        "p": round(float(stats.binomtest(better, better + worse).pvalue), 3) if better + worse else 1.0,
    }


def compare(questions: Sequence[Question], first: Report, second: Report) -> dict[str, Any]:
    """Each figure that is a mean over the same questions, and each reply that scored differently."""
    scores: dict[str, list[tuple[float, float]]] = {}
    changes = []
    for index, (before, after) in enumerate(zip(first.verdicts, second.verdicts, strict=True)):
        for name, score in before.scores.items():
            scores.setdefault(name, []).append((score, after.scores[name]))
        if gain := _merit(after) - _merit(before):
            question = questions[index]
            replies = {"first": first.selections[index], "second": second.selections[index]}
            changes.append(
                {"id": question.id, "question": question.question, **replies, "gain": round(gain, 3)}
            )
    figures = {
        name: paired([one for one, _ in pairs], [other for _, other in pairs], less_is_better=name == "wrong")
        for name, pairs in scores.items()
    }
    return {"figures": figures, "changes": changes}


def _merit(verdict: Verdict) -> float:
    return verdict.f1 if verdict.answerable else float(not verdict.replied)
