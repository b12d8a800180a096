"""Fits the three scorers: which windows to read, which answer to believe, and how far to trust Shapaqa."""

from collections.abc import Iterator

import numpy as np

from askmesh_teach.scoring import Gold
from askmesh_teach.text.cases import Case
from askmesh_teach.text.linear import Choice
from askmesh_web.inquiry import ROUNDS, Inquiry
from askmesh_web.scorer import STYLES, Scorer
from askmesh_web.shapaqa.forms import form_of
from askmesh_web.shapaqa.reader import read_form, role_features

# Chooses what to read while the pruner itself is being fitted.
FIRST_PRUNER = Scorer(
    ["rank", "sentence coverage", "type missing", "relevance"],
    np.tile(np.array([-0.7, 1, -1, 0.5, 0], dtype=np.float32), (len(STYLES), 1)),
)


def window_choices(case: Case) -> Iterator[Choice]:
    """A window is right if it holds the answer."""
    matcher, gold = case.matcher(), Gold(case.question)
    rights = [gold.occurs_in(window.text) for window in matcher.windows]
    if any(rights) and not all(rights):
        inquiry = Inquiry(matcher, FIRST_PRUNER)
        inquiry.judge(ROUNDS[matcher.style][-1].judged)
        yield Choice(matcher.style, list(matcher.features.values()), rights)


def answer_choices(case: Case, pruner: Scorer) -> Iterator[Choice]:
    """One for each round, so that a confidence means the same whenever the reading stops."""
    matcher, gold = case.matcher(), Gold(case.question)
    rounds = [findings for _, findings in Inquiry(matcher, pruner).rounds() if findings.candidates]
    for findings in rounds:
        roles = role_features(matcher, findings.candidates)
        rows = [row | more for row, more in zip(findings.features, roles, strict=True)]
        yield Choice(
            matcher.style, rows, [gold.accepts(each.text) for each in findings.candidates], 1 / len(rounds)
        )


def shapaqa_choices(case: Case) -> Iterator[Choice]:
    """Shapaqa answers in whole phrases, so one is right if it holds the answer."""
    matcher, gold = case.matcher(), Gold(case.question)
    if form := form_of(matcher.question):
        candidates, rows = read_form(form, matcher)
        if candidates:
            yield Choice(matcher.style, rows, [gold.occurs_in(each.text) for each in candidates])
