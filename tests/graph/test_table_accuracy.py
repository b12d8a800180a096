"""A floor under the shipped weights for tables, on written schemas that they never saw."""

from statistics import fmean

from askmesh.models.weights import read_weights
from askmesh_ranker.tables.confidence import shipped_confidence
from askmesh_ranker.tables.decision import decide
from askmesh_ranker.tables.model.scorer import SHIPPED_WEIGHTS, compiled
from askmesh_teach.corpora.tables.written_corpus import written_corpus
from askmesh_teach.training.tables.calibration import case_of, outcome_of


def test_most_questions_are_answered_rightly_and_most_unanswerable_ones_refused(tmp_path):
    examples = written_corpus(tmp_path, is_held_out=True).examples[:200]
    runner, answerable, unanswerable, replies = compiled(read_weights(SHIPPED_WEIGHTS)), [], [], []
    for case in filter(None, map(case_of, sorted(examples, key=lambda each: each.home))):
        _, found, candidates, rights = outcome_of(case, runner)
        ranked, refusal = decide(found, candidates, shipped_confidence())
        is_right = not refusal and next(r for c, r in zip(candidates, rights, strict=True) if c is ranked[0])
        replies += [] if refusal else [is_right]
        if not case.example.program:
            unanswerable.append(bool(refusal))
        elif case.gold:
            answerable.append(is_right)
    assert len(answerable) > 100 and len(unanswerable) > 20
    assert fmean(answerable) > 0.62
    assert fmean(replies) > 0.8
    assert fmean(unanswerable) > 0.8
