"""What the scorers learn from: which windows to read, and which answer to believe."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from askmesh_teach.evaluation.scoring import Gold
from askmesh_teach.training.text.cases import Case
from askmesh_teach.training.text.linear import Choice
from askmesh_web.inquiry import ROUNDS, Findings, Inquiry
from askmesh_web.matching import Matcher
from askmesh_web.scorer import STYLES, Scorer
from askmesh_web.shapaqa.reader import with_roles

# Chooses what to read while the pruner itself is being fitted.
_FIRST_PRUNER = Scorer(
    ["rank", "sentence coverage", "type missing", "relevance"],
    np.tile(np.array([-0.7, 1, -1, 0.5, 0], dtype=np.float32), (len(STYLES), 1)),
)


def window_choices(case: Case) -> Iterator[Choice]:
    """A window is right if it holds the answer."""
    matcher, gold = case.matcher(), Gold(case.question)
    rights = [gold.occurs_in(window.text) for window in matcher.windows]
    if not any(rights) or all(rights):
        return
    Inquiry(matcher, _FIRST_PRUNER).judge(ROUNDS[matcher.style][-1].judged)
    rows = list(matcher.features.values())
    # One paragraph is enough, but among snippets every vote counts.
    if matcher.style == "documents":
        yield Choice(matcher.style, rows, rights)
    else:
        for place in np.flatnonzero(rights):
            yield Choice(matcher.style, rows, [each == place for each in range(len(rows))], 1 / sum(rights))


@dataclass(frozen=True)
class ReadCase:
    case: Case
    matcher: Matcher
    rounds: list[tuple[float, Findings]]
    # One for each round, so that a confidence means the same whenever the reading stops.
    choices: list[Choice]


def read_case(case: Case, pruner: Scorer) -> ReadCase | None:
    matcher, gold = case.matcher(), Gold(case.question)
    if not matcher.windows:
        return None
    rounds = list(Inquiry(matcher, pruner).rounds())
    choices = [
        Choice(
            matcher.style,
            with_roles(matcher, findings.candidates, findings.features),
            [gold.accepts(candidate.text) for candidate in findings.candidates],
            case.weight / len(rounds),
        )
        for _, findings in rounds
    ]
    return ReadCase(case, matcher, rounds, choices)
