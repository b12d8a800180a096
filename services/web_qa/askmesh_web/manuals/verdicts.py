"""Yes or no, from the sentence of a manual that decides it."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from askmesh.english.verbs import is_participle, known_verbs
from askmesh.passages import Role
from askmesh.v1.common_pb2 import Answer, NamedValue
from askmesh_web.kinds import without_lead_in
from askmesh_web.manuals.inference import infer
from askmesh_web.manuals.query import Query, context_of, heading_of
from askmesh_web.manuals.ranking import Ranked
from askmesh_web.manuals.sections import Line, Section, blocks_of, evidence_of
from askmesh_web.scorer import Features, Scorer

_SENTENCES = 4
_LONGEST_MEMBER = 4
_ABLE = re.compile(r"(?i)(?:(?:can|could|may) (?:i|we|you|one)|is it possible to|am i (?:able|allowed) to) ")
_PRONOUNS = {"i": "you", "we": "you", "my": "your", "our": "your", "me": "you", "myself": "yourself"}
_SUBJECTS = {"you", "it", "they", "there", "this", "that", "he", "she"}
_DENIAL = re.compile(
    r"(?i)\b(?:not|never|no|cannot|unable|impossible|unsupported|unavailable|disabled|ignored)\b|n['’]t\b"
    r"|\b(?:throws?|fails?|rejected|prohibited|forbidden)\b"
)
_CLAUSE_END = re.compile(r"[,;:] |\b(?=if|unless|when|but|because|however)")
_NAMES = {Role.ITEM: "step", Role.CODE: "code", Role.CELL: "row"}


class Verdict(NamedTuple):
    text: str
    line: Line
    section: Section
    features: Features


def statement_of(question: str) -> str:
    """What a yes would mean: "Can I stop it?" gives "You can stop it."."""
    asked = _ABLE.sub("can you ", without_lead_in(question), count=1)
    auxiliary, *words = (_PRONOUNS.get(word.lower(), word) for word in asked.rstrip("?. ").split())
    auxiliary = re.sub(r"(?<!ca)n['’]?t$|['’]t$", "", auxiliary.lower())

    def ends_subject(word: str) -> bool:
        if auxiliary in ("is", "are", "was", "were"):
            return word in ("a", "an", "the", "available", "on") or is_participle(word)
        return word in ("be", "have", "been") or (word in known_verbs() and known_verbs()[word].base == word)

    ends = (
        place
        for place in range(1, len(words))
        if ends_subject(words[place]) and words[place - 1] not in ("a", "the")
    )
    place = 1 if words and words[0] in _SUBJECTS else next(ends, len(words) - 1)
    if auxiliary not in ("do", "does"):
        words.insert(place, auxiliary)
    statement = " ".join(words)
    return f"{statement[:1].upper()}{statement[1:]}."


def _is_member(query: Query, line: Line) -> bool:
    """A bare item of a list, which the question names."""
    is_bare = line.role in (Role.ITEM, Role.LINK) and len(line.text.split()) <= 1 + _LONGEST_MEMBER
    return is_bare and query.share_asked(line.text) == 1


def _is_denied(query: Query, text: str) -> bool:
    """Whether the clause that is nearest to the question is negative, where the question is not."""
    clause = max(_CLAUSE_END.split(text), key=query.coverage)
    asked = {word.lower() for word in _DENIAL.findall(query.question)}
    return any(word.lower() not in asked for word in _DENIAL.findall(clause))


def described_verdicts(query: Query, ranked: Sequence[Ranked]) -> list[Verdict]:
    """A yes and a no for each of the likeliest sentences."""

    def promise(pair: tuple[Line, Ranked]) -> float:
        line, owner = pair
        near = (
            query.coverage(line.text)
            + query.coverage(context_of(line.entry), line.text)
            + query.pairs_in(line.text)
        )
        return near + _is_member(query, line) + 0.15 * math.log(owner.share + 0.001)

    found = [(line, each) for each in ranked for line in each.section.lines if line.role != Role.CODE]
    distinct: dict[str, tuple[Line, Ranked]] = {}
    for pair in sorted(found, key=promise, reverse=True):
        distinct.setdefault(pair[0].text, pair)
    chosen = list(distinct.values())[:_SENTENCES]
    relevances = query.relevance([(line.entry, line.text) for line, _ in chosen])
    texts = [line.text.removeprefix("- ") for line, _ in chosen]
    asks_if_able = bool(_ABLE.match(without_lead_in(query.question)))
    verdicts = []
    for (line, owner), relevance, inference in zip(
        chosen, relevances, infer(texts, statement_of(query.question)), strict=True
    ):
        is_member = _is_member(query, line)
        is_denied = _is_denied(query, line.text)
        shared = query.gaps(context_of(line.entry), owner.section.text) | {
            "relevance": relevance,
            "section's share": math.log(owner.share + 0.001),
            "section's relevance": owner.features["relevance"],
            "coverage": query.coverage(heading_of(line.entry), line.text),
        }
        # A bare name is no sentence to draw an inference from.
        implies, denies = (0.5, 0) if is_member else (inference.implies, inference.denies)
        for text, backing, against in (("yes", implies, denies), ("no", denies, implies)):
            features = shared | {
                "backing": backing,
                "log backing": math.log(backing + 0.01),
                "against": against,
                "is no": text == "no",
                "wording agrees": is_denied == (text == "no"),
                "is member": is_member and text == "yes",
                # A manual that says how to do a thing says that it can be done.
                "tells how": asks_if_able and text == "yes" and not is_denied,
            }
            verdicts.append(Verdict(text, line, owner.section, features))
    return verdicts


def _beside(verdict: Verdict) -> list[NamedValue]:
    """The section in its own order, with the sentence that decides set apart."""
    pairs = []
    for block in blocks_of(verdict.section.lines):
        name = _NAMES.get(block[0].role, "context")
        place = block.index(verdict.line) if verdict.line in block else len(block)
        for own, lines in (
            (name, block[:place]),
            ("because", block[place : place + 1]),
            (name, block[place + 1 :]),
        ):
            if lines:
                pairs.append(NamedValue(name=own, value=" ".join(line.text for line in lines)))
    return pairs


def verdict_answers(verdicts: Sequence[Verdict], scorer: Scorer) -> list[Answer]:
    """The likelier first."""
    probabilities = scorer.probabilities([each.features for each in verdicts])
    answers: dict[str, Answer] = {}
    pairs = zip(probabilities, verdicts, strict=True)
    # Of the sentences that agree, the one to show is in the section that best fits the question.
    for probability, verdict in sorted(
        pairs, key=lambda pair: -pair[0] * math.exp(pair[1].features["section's share"])
    ):
        if verdict.text not in answers:
            evidence = evidence_of(verdict.line.entry, verdict.line.start, verdict.line.end)
            answers[verdict.text] = Answer(text=verdict.text, evidence=[evidence], beside=_beside(verdict))
        answers[verdict.text].confidence = min(answers[verdict.text].confidence + probability, 1)
    return sorted(answers.values(), key=lambda answer: -answer.confidence)
