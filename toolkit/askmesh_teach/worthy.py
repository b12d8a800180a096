"""`python -m askmesh_teach.worthy LANGUAGE FILE [--held-out]` writes the sentence scorer's weights."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray
from safetensors.numpy import save
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from askmesh_study.sentences.corpus import read_corpus
from askmesh_study.sentences.paragraph import Paragraph
from askmesh_study.sentences.ranksum import auc_line, aucs
from askmesh_web.worthy.features import WORD, Features, Sentence, in_paragraph
from askmesh_web.worthy.language import Language
from askmesh_web.worthy.scorer import BIAS, SentenceScorer, shipped_scorer, weights_file

_FOLDS = 4
# A word that few articles use would only teach their subjects.
_FEWEST_ARTICLES = 8
_DECAY = 10.0
_WORD_DECAY = 100.0

Vector = NDArray[np.float64]


def split(corpus: Sequence[Paragraph], parts: int, part: int) -> tuple[list[Paragraph], list[Paragraph]]:
    """Deal the articles into so many parts. Gives the rest, and that part."""
    articles = set(list(dict.fromkeys(paragraph.article for paragraph in corpus))[part::parts])
    return (
        [paragraph for paragraph in corpus if paragraph.article not in articles],
        [paragraph for paragraph in corpus if paragraph.article in articles],
    )


def held_out_split(corpus: Sequence[Paragraph]) -> tuple[list[Paragraph], list[Paragraph]]:
    return split(corpus, 5, 2)


def fit_scorer(corpus: Sequence[Paragraph]) -> SentenceScorer:
    placed: list[Features] = []
    alone: list[Features] = []
    used: dict[str, set[str]] = defaultdict(set)
    for paragraph in corpus:
        sentences = list(map(Sentence, paragraph.sentences))
        placed += in_paragraph(sentences)
        alone += [sentence.alone() for sentence in sentences]
        used[paragraph.article].update(*alone[-len(sentences) :])
    articles = Counter(name for names in used.values() for name in names if name.startswith(WORD))
    words = sorted(name for name, count in articles.items() if count >= _FEWEST_ARTICLES)
    labels = np.array([label for paragraph in corpus for label in paragraph.labels or ()], dtype=float)
    return SentenceScorer(_regression(placed, words, labels), _regression(alone, words, labels))


def _regression(rows: Sequence[Features], words: Sequence[str], labels: Vector) -> Features:
    names = [name for name in rows[0] if not name.startswith(WORD)]
    dense = np.array([[row[name] for name in names] for row in rows], dtype=float)
    mean, spread = dense.mean(0), dense.std(0) + 1e-3
    columns = {word: column for column, word in enumerate(words)}
    held = [(place, columns[name]) for place, row in enumerate(rows) for name in row if name in columns]
    sparse = csr_array((np.ones(len(held)), np.array(held).reshape(-1, 2).T), shape=(len(rows), len(words)))
    values = hstack([csr_array(np.c_[np.ones(len(rows)), (dense - mean) / spread]), sparse], format="csr")
    decay = np.array([0] + [_DECAY] * len(names) + [_WORD_DECAY] * len(words))

    def loss(weights: Vector) -> tuple[float, Vector]:
        odds = values @ weights
        total = (np.logaddexp(0, odds) - labels * odds).sum() + decay @ weights**2 / 2
        return total, values.T @ (expit(odds) - labels) + decay * weights

    weights = minimize(loss, np.zeros(len(decay)), jac=True, method="L-BFGS-B").x
    weights[1 : 1 + len(names)] /= spread
    weights[0] -= weights[1 : 1 + len(names)] @ mean
    return dict(zip([BIAS, *names, *words], weights.tolist(), strict=True))


def _save(scorer: SentenceScorer, language: Language) -> None:
    names = list(scorer.in_paragraph)
    rows = [[weights.get(name, 0) for name in names] for weights in (scorer.in_paragraph, scorer.alone)]
    tensors = {"weights": np.array(rows, dtype=np.float32)}
    weights_file(language).write_bytes(save(tensors, {"features": json.dumps(names)}))


def _report(title: str, scored: Sequence[tuple[SentenceScorer, Sequence[Paragraph]]]) -> None:
    corpus = [paragraph for _, part in scored for paragraph in part]
    placed = [scorer.scores(each.sentences) for scorer, part in scored for each in part]
    alone = [scorer.scores_alone(each.sentences) for scorer, part in scored for each in part]
    figures = aucs(corpus, placed) | {"without the paragraph": aucs(corpus, alone)["scorer"]}
    size = f"{len({each.article for each in corpus})} articles, {sum(map(len, placed)):,} sentences"
    print(f"{title}, {size}. {auc_line(figures)}")


def main(language: Language, file: Path, held_out: bool = False) -> None:
    """Fit and cross-validate on four fifths of the articles. --held-out scores the others instead."""
    training, rest = held_out_split(read_corpus(file))
    if held_out:
        _report(f"{language}: held out", [(shipped_scorer(language), rest)])
        return
    folds = (split(training, _FOLDS, fold) for fold in range(_FOLDS))
    _report(f"{language}: cross-validated", [(fit_scorer(others), part) for others, part in folds])
    _save(fit_scorer(training), language)


if __name__ == "__main__":
    typer.run(main)
