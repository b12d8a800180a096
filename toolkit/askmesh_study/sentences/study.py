"""Compares the sentences that were asked about with the rest, feature by feature."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import false_discovery_control

from askmesh.errors import BadInputError
from askmesh_study.sentences.features import Profile, profile
from askmesh_study.sentences.paragraph import Paragraph
from askmesh_study.sentences.pipelines import ITALIAN, pipeline_for
from askmesh_study.sentences.ranksum import rank_sum
from askmesh_study.sentences.readability import difficulty
from askmesh_web.worthy.language import Language

SIGNIFICANT = 0.05
_NO_PARSER = (
    f"{ITALIAN[0]} is not installed, so parts of speech, syntax, and syntactic and global readability are "
    f"left out. Run `python -m spacy download {ITALIAN[0]}` to add them."
)


@dataclass(frozen=True)
class Comparison:
    family: str
    name: str
    worthy_mean: float
    worthy_deviation: float
    other_mean: float
    other_deviation: float
    auc: float
    p: float
    # Benjamini and Hochberg's, since of a hundred features five would look significant by chance.
    adjusted_p: float = 1.0


@dataclass(frozen=True)
class Study:
    language: Language
    worthy: int
    others: int
    # Those that tell the classes apart best come first.
    features: list[Comparison]
    readability: list[Comparison]
    notes: list[str]


def study(corpus: Sequence[Paragraph], language: Language) -> Study:
    labels = [label for paragraph in corpus for label in paragraph.labels or ()]
    worthy, others = labels.count(True), labels.count(False)
    if not worthy or not others:
        raise BadInputError(
            f"The corpus has {worthy:,} question-worthy sentences and {others:,} others. "
            "Give a SQuAD file or a DARC-IT table that has both."
        )
    pipeline = pipeline_for(language)
    texts = [sentence for paragraph in corpus if paragraph.labels for sentence in paragraph.sentences]
    frequencies = Counter(token.lower_ for text in texts for token in pipeline.make_doc(text))
    profiles: list[Profile] = [profile(each, frequencies) for each in pipeline.pipe(texts, batch_size=64)]
    features: list[dict[tuple[str, str], float]] = [
        {(family, name): value for family, values in each.items() for name, value in values.items()}
        for each in profiles
    ]
    levels = [
        {("readability", level): value for level, value in difficulty(each).items()} for each in profiles
    ]
    return Study(
        language,
        worthy,
        others,
        sorted(_compare(features, labels), key=lambda each: -abs(each.auc - 0.5)),
        _compare(levels, labels),
        [] if pipeline.has_pipe("parser") else [_NO_PARSER],
    )


def _compare(rows: Sequence[dict[tuple[str, str], float]], labels: Sequence[bool]) -> list[Comparison]:
    is_worthy = np.array(labels)
    compared = []
    for key in dict.fromkeys(key for row in rows for key in row):
        values = np.array([row.get(key, 0) for row in rows], dtype=float)
        worthy, others = values[is_worthy], values[~is_worthy]
        # Such as a mood that this language does not mark.
        if values.any() or key[0] == "readability":
            test = rank_sum(values, is_worthy)
            compared.append(
                Comparison(*key, worthy.mean(), worthy.std(), others.mean(), others.std(), test.auc, test.p)
            )
    adjusted = np.atleast_1d(false_discovery_control([each.p for each in compared])).tolist()
    return [replace(each, adjusted_p=p) for each, p in zip(compared, adjusted, strict=True)]
