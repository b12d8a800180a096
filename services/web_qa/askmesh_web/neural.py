"""The default reader's answers to each kind of question that has them in a text."""

import re
from collections import defaultdict
from collections.abc import Iterator

from askmesh.answers import answer_key
from askmesh_web.answer_types import DATE
from askmesh_web.candidates import Candidate, Mention
from askmesh_web.inquiry import Findings, Inquiry
from askmesh_web.matching import Matcher
from askmesh_web.scorer import Scorer
from askmesh_web.shapaqa.reader import role_features, sentences_of
from askmesh_web.terms import stems
from askmesh_web.variants import Scored, merge_variants

# Outside these confidences a parse changes nothing, and spaCy need not be loaded.
_WORTH_PARSING = (0.2, 0.9)
_WINDOWS_FOR_A_LIST = 8
_JOINER = re.compile(r"[,;]? and |[,;] | [-*•] | \d+\. ")
_DEFINING = re.compile(
    r"(?:\s*\([^()]*\)|, (?:or|also) [^,]*,)?[\"”’*_]*"
    r"(?:,? (?:(?:is|are|was|were) (?:an?|the|any|one|defined|[a-z]+s)|refers? to|means?|denotes?|stands for)\b|, an? |: | [–—] )"
)
# Assumed, for want of labelled questions: a sentence that opens by defining the term is usually its definition.
_DEFINITION_CONFIDENCE = 0.8


class NeuralReader:
    def __init__(self, pruner: Scorer, scorer: Scorer) -> None:
        self._pruner = pruner
        self._scorer = scorer

    def _scored(self, matcher: Matcher, findings: Findings) -> list[Scored]:
        probabilities = self._scorer.probabilities(findings.features, matcher.style)
        scored = list(map(Scored, findings.candidates, probabilities))
        return merge_variants(scored, wants_person=matcher.types["person"] > 0.4)

    def entities(self, matcher: Matcher) -> list[Scored]:
        for step, findings in Inquiry(matcher, self._pruner).rounds():
            scored = self._scored(matcher, findings)
            if scored and scored[0].probability >= step.enough:
                break
        if scored and _WORTH_PARSING[0] < scored[0].probability < _WORTH_PARSING[1]:
            for row, roles in zip(
                findings.features, role_features(matcher, findings.candidates), strict=True
            ):
                row |= roles
            scored = self._scored(matcher, findings)
        return scored

    def reasons(self, matcher: Matcher) -> list[Scored]:
        """Whole sentences, each as likely as the spans that were found in it."""
        sentences: dict[str, Scored] = {}
        for each in self.entities(matcher):
            sentence = _sentence_around(matcher, each.candidate.mentions[0])
            pooled = sentences.setdefault(answer_key(sentence.text), Scored(Candidate([sentence]), 0))
            pooled.probability += each.probability
        return sorted(sentences.values(), key=lambda each: -each.probability)

    def items(self, matcher: Matcher) -> list[Scored]:
        """Each window is judged alone, since the items of a list are no rivals."""
        inquiry = Inquiry(matcher, self._pruner)
        inquiry.judge(len(matcher.windows) if matcher.style == "documents" else 0)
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


def _sentence_around(matcher: Matcher, mention: Mention) -> Mention:
    sentence = matcher.sentence_at(mention.window, mention.start)
    return Mention(mention.window, sentence.start, sentence.end)


def _items_of(mention: Mention) -> Iterator[Mention]:
    """ "Paris, Lyon and Nice" is three items; "Astoria, Oregon" and "May 4, 1990" are one each."""
    joints = list(_JOINER.finditer(mention.text))
    if DATE.fullmatch(mention.text) or [joint[0] for joint in joints] == [", "]:
        joints = []
    edges = [0, *(edge for joint in joints for edge in joint.span()), len(mention.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if start < end:
            yield Mention(mention.window, mention.start + start, mention.start + end)


def definitions(term: str, matcher: Matcher) -> list[Scored]:
    """The sentences that open with the term and go on to say what it is, in the order of the search."""
    wanted = stems(term)
    found: dict[str, list[Mention]] = defaultdict(list)
    for sentence in sentences_of(matcher):
        defining = _DEFINING.search(sentence.text)
        # After any opening such as "In biology,".
        if defining and wanted and stems(sentence.text[: defining.start()].rpartition(", ")[2]) == wanted:
            found[answer_key(sentence.text)].append(sentence)
    return [
        Scored(Candidate(mentions), _DEFINITION_CONFIDENCE * (1 - _DEFINITION_CONFIDENCE) ** place)
        for place, mentions in enumerate(found.values())
    ]
