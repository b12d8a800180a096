"""The default reader's answers to each kind of question that has them in a text."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from askmesh.answers import answer_key
from askmesh_web.answer_types import CAUSE, DATE, can_answer
from askmesh_web.candidates import Candidate, Mention
from askmesh_web.inquiry import ROUNDS, Findings, Inquiry
from askmesh_web.matching import Matcher
from askmesh_web.scorer import Features, Scorer, shipped
from askmesh_web.shapaqa.reader import MISLEADS, sentence_around, sentences_of, with_roles
from askmesh_web.terms import stems
from askmesh_web.variants import Scored, merge_variants

_TINY = 1e-4
_WINDOWS_FOR_A_LIST = 8
_JOINER = re.compile(r"[,;]? and |[,;] | [-*•] | \d+\. ")
_DEFINING = re.compile(
    r"(?:\s*\([^()]*\)|, (?:or|also) [^,]*,)?[\"”’*_]*"
    r"(?: (?:is|are|was|were) (?:an?|the|any|one|defined|[a-z]+s)\b"
    r"| (?:refers? to|means?|denotes?|stands for)\b|, an? |: | [–—] )"
)


@dataclass(frozen=True)
class NeuralReader:
    pruner: Scorer
    scorer: Scorer
    # Corrects the first answer's probability for the pooling of variants and for stopping early.
    calibrator: Scorer | None = None

    def _scored(self, matcher: Matcher, findings: Findings) -> list[Scored]:
        probabilities = self.scorer.probabilities(findings.features, matcher.style)
        pairs = zip(findings.candidates, probabilities, strict=True)
        scored = [Scored(*pair) for pair in pairs if can_answer(matcher.question, pair[0].text)]
        return merge_variants(scored, matcher.wants_person)

    def entities(self, matcher: Matcher) -> list[Scored]:
        return self.conclude(matcher, Inquiry(matcher, self.pruner).rounds())

    def conclude(self, matcher: Matcher, rounds: Iterable[tuple[float, Findings]]) -> list[Scored]:
        """Take rounds of reading until one answer is likely enough, and the parse does not object."""
        for enough, findings in rounds:
            scored = self._scored(matcher, findings)
            if _best(scored) >= enough:
                if _is_worth_parsing(matcher, _best(scored)):
                    scored = self._checked(matcher, findings)
                if _best(scored) >= enough:
                    break
        return calibrated(self.calibrator, matcher, scored) if self.calibrator else scored

    def _checked(self, matcher: Matcher, findings: Findings) -> list[Scored]:
        rows = with_roles(matcher, findings.candidates, findings.features)
        # A rule, for such sentences are too rare to learn a weight from.
        kept = [place for place, row in enumerate(rows) if not row.get(MISLEADS)]
        return self._scored(
            matcher, Findings([findings.candidates[each] for each in kept], [rows[each] for each in kept])
        )

    def reasons(self, matcher: Matcher) -> list[Scored]:
        """Whole sentences, each as likely as the spans that were found in it."""
        sentences: dict[str, Scored] = {}
        for each in self.entities(matcher):
            sentence = _with_its_reason(matcher, sentence_around(matcher, each.candidate.mentions[0]))
            pooled = sentences.setdefault(answer_key(sentence.text), Scored(Candidate([sentence]), 0))
            pooled.probability += each.probability
        return sorted(sentences.values(), key=lambda each: -each.probability)

    def items(self, matcher: Matcher) -> list[Scored]:
        """Each window is judged alone, since the items of a list are no rivals."""
        inquiry = Inquiry(matcher, self.pruner)
        inquiry.judge(ROUNDS[matcher.style][-1].judged)
        inquiry.read(_WINDOWS_FOR_A_LIST)
        found: dict[str, dict[Mention, float]] = defaultdict(lambda: defaultdict(float))
        for window in inquiry.extractions:
            for each in self._scored(matcher, inquiry.findings_in(window)):
                for item in _items_of(each.candidate.mentions[0]):
                    found[answer_key(item.text)][item] += each.probability
        scored = [
            Scored(
                Candidate(sorted(mentions, key=lambda each: -mentions[each])), min(max(mentions.values()), 1)
            )
            for mentions in found.values()
        ]
        return sorted(scored, key=lambda each: -each.probability)


def _with_its_reason(matcher: Matcher, sentence: Mention) -> Mention:
    """A sentence that only says what the question does is explained by the next."""
    terms = stems(sentence.text)
    is_premise = not CAUSE.search(sentence.text) and 2 * sum(term in matcher.stems for term in terms) >= len(
        terms
    )
    later = [each.end for each in matcher.sentences(sentence.window) if each.end > sentence.end]
    return Mention(sentence.window, sentence.start, later[0]) if is_premise and later else sentence


def _best(scored: list[Scored]) -> float:
    return scored[0].probability if scored else 0


def confidence_features(matcher: Matcher, scored: list[Scored]) -> Features:
    odds = max(_best(scored), _TINY) / max(1 - _best(scored), _TINY)
    return {
        "log odds": math.log(odds),
        "windows": math.log(len(matcher.windows)),
        "name unknown": bool(matcher.unknown_name),
    }


def calibrated(calibrator: Scorer, matcher: Matcher, scored: list[Scored]) -> list[Scored]:
    if not scored:
        return []
    (confidence,) = calibrator.probabilities([confidence_features(matcher, scored)], matcher.style)
    # The runners-up stay behind the first, and within what it leaves over.
    share = min(confidence / _best(scored), (1 - confidence) / max(1 - _best(scored), _TINY))
    first, *rest = scored
    return [
        Scored(first.candidate, confidence),
        *(Scored(each.candidate, each.probability * share) for each in rest),
    ]


def _is_worth_parsing(matcher: Matcher, confidence: float) -> bool:
    """A parse seldom changes a verdict that is clear, unless the question names nothing to anchor it."""
    return confidence > 0.1 and (confidence < 0.8 or (not matcher.names and len(matcher.stems) <= 4))


def _items_of(mention: Mention) -> Iterator[Mention]:
    """ "Paris, Lyon and Nice" is three items; "Astoria, Oregon" and "May 4, 1990" are one each."""
    joints = list(_JOINER.finditer(mention.text))
    if DATE.fullmatch(mention.text) or [joint[0] for joint in joints] == [", "]:
        joints = []
    edges = [0, *(edge for joint in joints for edge in joint.span()), len(mention.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if start < end:
            yield Mention(mention.window, mention.start + start, mention.start + end)


def defining_sentences(term: str, matcher: Matcher) -> list[Candidate]:
    """The sentences that open with the term and go on to say what it is, in the order of the search."""
    wanted = stems(term)
    found: dict[str, list[Mention]] = defaultdict(list)
    for sentence in sentences_of(matcher):
        defining = _DEFINING.search(sentence.text)
        # After any opening such as "In biology,".
        if defining and wanted and stems(sentence.text[: defining.start()].rpartition(", ")[2]) == wanted:
            found[answer_key(sentence.text)].append(sentence)
    return list(map(Candidate, found.values()))


def definitions(term: str, matcher: Matcher) -> list[Scored]:
    (right,) = shipped("rules").probabilities([{"definition": 1}])
    return [
        Scored(each, right * (1 - right) ** place)
        for place, each in enumerate(defining_sentences(term, matcher))
    ]
