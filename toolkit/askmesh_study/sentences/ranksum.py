"""The Wilcoxon rank-sum test, and the AUC that its statistic amounts to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from askmesh_study.sentences.paragraph import Paragraph


class RankSum(NamedTuple):
    # The chance that a question-worthy sentence has a higher value than another; ties count half.
    auc: float
    p: float


def rank_sum(values: ArrayLike, labels: ArrayLike) -> RankSum:
    """Two-sided, and corrected for ties, which most features are full of."""
    # Imported here, so that scoring a document does not wait for it.
    from scipy.stats import mannwhitneyu

    values, labels = np.asarray(values, dtype=float), np.asarray(labels, dtype=bool)
    if values.min() == values.max():
        return RankSum(0.5, 1.0)
    worthy, others = values[labels], values[~labels]
    statistic, p = mannwhitneyu(worthy, others)
    return RankSum(float(statistic) / len(worthy) / len(others), float(p))


def aucs(corpus: Sequence[Paragraph], scores: Sequence[Sequence[float]]) -> dict[str, float]:
    """The scores' AUC over the labelled paragraphs, beside two baselines. Empty without both classes."""
    rows = [
        (label, score, -place, len(sentence.split()))
        for paragraph, own in zip(corpus, scores, strict=True)
        if paragraph.labels
        for place, (sentence, label, score) in enumerate(
            zip(paragraph.sentences, paragraph.labels, own, strict=True)
        )
    ]
    if len({row[0] for row in rows}) < 2:
        return {}
    labels, *columns = zip(*rows, strict=True)
    return {
        name: rank_sum(column, labels).auc
        for name, column in zip(("scorer", "position alone", "length alone"), columns, strict=True)
    }


def auc_line(figures: dict[str, float]) -> str:
    return "AUC: " + ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
