"""How often the two kinds of answer that prose gives by rule are right: definitions, and yes or no."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from askmesh.english.verbs import known_verbs
from askmesh_teach.evaluation.scoring import Gold
from askmesh_teach.training.text.cases import Case
from askmesh_web.kinds import defined_term
from askmesh_web.matching import Matcher
from askmesh_web.neural import defining_sentences
from askmesh_web.scorer import STYLES, Scorer
from askmesh_web.shapaqa.yes_no import votes_on

_WHO_DID = re.compile(r"Who (\w+) (.*)")


def _definitions(cases: Sequence[Case]) -> Iterator[bool]:
    """A sentence is right if it holds the answer that people gave."""
    for case in cases:
        if term := defined_term(case.question.question):
            found = defining_sentences(term, case.matcher())
            yield from (Gold(case.question).occurs_in(each.text) for each in found[:1])


def _verdicts(cases: Sequence[Case]) -> Iterator[bool]:
    """Asks "Who built it?" as "Did Ona build it?", of the right name and of others in its texts."""
    for case in cases:
        asked = _WHO_DID.fullmatch(case.question.question)
        verb = asked and known_verbs().get(asked[1])
        if not (asked and verb and asked[1] == verb.past and case.question.answers):
            continue
        gold = Gold(case.question)
        text = " ".join(passage.snippet.text for passage in case.passages[:3])
        names = [
            case.question.answers[0][0],
            *dict.fromkeys(re.findall(r"\b[A-Z][a-z]+ [A-Z][a-z]+\b", text)),
        ]
        for name in names[:4]:
            matcher = Matcher(f"Did {name} {verb.base} {asked[2]}", case.passages, case.are_indexed)
            is_so = gold.occurs_in(name) or name in names[0]
            yield from ((verdict == "yes") == is_so for verdict in votes_on(matcher))


def fit_rules(cases: Sequence[Case]) -> Scorer:
    """The log odds that each rule is right. One right and one wrong are added, since the cases are few."""
    outcomes = {"definition": list(_definitions(cases)), "yes or no": list(_verdicts(cases))}
    for name, rights in outcomes.items():
        print(f"{name}: right {sum(rights)} of {len(rights)}")
    odds = [(sum(rights) + 1) / (rights.count(False) + 1) for rights in outcomes.values()]
    return Scorer(list(outcomes), np.tile(np.log([*odds, 1], dtype=np.float32), (len(STYLES), 1)))
