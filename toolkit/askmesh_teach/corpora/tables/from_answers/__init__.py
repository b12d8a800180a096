"""The program of a question of which only the answer is known.

A program that is right by chance teaches a network the wrong thing, so a doubtful question is left out.
"""

from collections.abc import Sequence
from typing import NamedTuple

from askmesh.answers import NUMERAL
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.program import Program
from askmesh_teach.corpora.tables.asked import Asked, Runner
from askmesh_teach.corpora.tables.from_answers import cues
from askmesh_teach.corpora.tables.from_answers.evidence import Evidence
from askmesh_teach.corpora.tables.from_answers.proposals import Proposer
from askmesh_teach.corpora.tables.from_answers.row_order import words_of_row_order
from askmesh_teach.corpora.tables.from_answers.sheet import Sheet, read_sheets
from askmesh_teach.evaluation.scoring import Gold

__all__ = ["Explanation", "explain", "read_sheets"]

_CLEAR_LEAD = 0.09


class Explanation(NamedTuple):
    program: Program = ()
    blamed: cues.Spans = ()
    cause: str = ""  # If it has neither: why, in words that can be counted.


def explain(asked: Asked, gold: Gold, sheets: Sequence[Sheet], run: Runner) -> Explanation:
    number = next((float(key) for key in gold.keys if NUMERAL.fullmatch(key)), None)
    scores: dict[Program, float] = {}
    cause = "no program gives the answer"
    for sheet in sheets if gold.keys else ():
        evidence = Evidence(asked, sheet)
        for proposal in Proposer(asked, sheet, gold).proposals():
            cause = "each program that gives the answer ignores words"
            if (score := evidence.score(proposal, number)) is not None:
                scores[proposal.program] = max(score, scores.get(proposal.program, score))
    if not scores:
        blamed = words_of_row_order(asked, sheets[0], gold) if len(sheets) == 1 else ()
        return Explanation(blamed=blamed) if blamed else Explanation(cause=cause)
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    if others and scores[best] - scores[others[0]] < _CLEAR_LEAD:
        return Explanation(cause="several programs are as likely")
    try:
        rows = run(asked.tree(best)) or ()
    except DeadEndError:
        return Explanation(cause="the grammar does not allow its program")
    if gold.precision_and_f1(filter(None, (" ".join(row) for row in rows)))[1] < 1:
        return Explanation(cause="its program gives another answer when it is run")
    return Explanation(best)
