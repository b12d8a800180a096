"""Yes or no, from clauses that state or deny exactly what is asked."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from askmesh.v1.common_pb2 import Answer, Form, NamedValue
from askmesh_web.candidates import Candidate, Mention
from askmesh_web.matching import Matcher
from askmesh_web.scorer import shipped
from askmesh_web.shapaqa.clauses import verb_key
from askmesh_web.shapaqa.forms import roles_if_matching
from askmesh_web.shapaqa.reader import by_votes, clauses_in, sentences_of
from askmesh_web.terms import stems

_EMPHASIS = frozenset({"not", "ever", "really", "actually"})
_OPENS_WITH_PREPOSITION = re.compile(r"(?:in|on|at|for|from|to|with|by|of|before|after|during|near)\b")


def _forms(question: str) -> Iterator[Form]:
    """Every way to split the question round a verb, since parsers misread inverted sentences."""
    auxiliary, *words = (word for word in question.rstrip("?. ").split() if word not in _EMPHASIS)
    is_be = verb_key(re.sub("n['’]?t$", "", auxiliary)) == "be"
    for place in range(1, len(words)):
        before, verb, after = " ".join(words[:place]), words[place], " ".join(words[place + 1 :])
        if not stems(before) or not re.search(r"\w", verb):
            continue
        if is_be:
            yield _form(before, "be", f"{verb} {after}".strip())
        if is_be and not verb.endswith("ing"):
            rest, _, agent = f" {after}".partition(" by ")
            yield Form(object=before, verb=verb, subject=agent, other=[rest])
        else:
            yield _form(before, verb, after)


def _form(subject: str, verb: str, rest: str) -> Form:
    if _OPENS_WITH_PREPOSITION.match(rest):
        return Form(subject=subject, verb=verb, other=[rest])
    return Form(subject=subject, verb=verb, object=rest)


def votes_on(matcher: Matcher) -> dict[str, list[Mention]]:
    """The sentences that say yes, and those that say no."""
    forms = list(_forms(matcher.question))
    sentences = [(matcher.coverage(stems(sentence.text)), sentence) for sentence in sentences_of(matcher)]
    sentences.sort(key=lambda pair: -pair[0])
    votes: dict[str, list[Mention]] = defaultdict(list)
    for sentence, clause in clauses_in([sentence for coverage, sentence in sentences if coverage > 0.3]):
        if not clause.is_asserted or not any(roles_if_matching(form, clause) for form in forms):
            continue
        # "Bell did not invent the telephone in Paris" does not deny that he invented it.
        circumstances = clause.roles["when"] + clause.roles["where"]
        if not clause.is_negated or all(phrase.head in matcher.stems for phrase in circumstances):
            votes["no" if clause.is_negated else "yes"].append(sentence)
    return votes


def read_yes_no(matcher: Matcher) -> list[Answer]:
    verdicts = {
        Candidate(list(dict.fromkeys(found))): verdict for verdict, found in votes_on(matcher).items()
    }
    odds_of_a_source = math.exp(shipped("rules").scores([{"yes or no": 1}])[0])
    return [
        Answer(
            text=verdicts[each.candidate],
            confidence=each.probability,
            evidence=[sentence.evidence() for sentence in each.candidate.mentions],
            beside=[NamedValue(name="because", value=each.candidate.text)],
        )
        for each in by_votes(list(verdicts), odds_of_a_source)
    ]
