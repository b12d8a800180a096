"""Shapaqa: keep the sentences in which the phrases have their roles, and count the answers' head words."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from askmesh.v1.common_pb2 import Form
from askmesh_web.candidates import Candidate, Mention, count_sources
from askmesh_web.matching import Matcher
from askmesh_web.scorer import Features
from askmesh_web.shapaqa.clauses import Clause, clauses_of, verb_key
from askmesh_web.shapaqa.forms import ROLES, answers_in, form_of, given_phrases, main_verb, roles_if_matching
from askmesh_web.terms import stems

_MOST_SENTENCES = 60
_CHECKED_CANDIDATES = 3
_CHECKED_SENTENCES = 2


def verbs_in(sentence: Mention) -> set[str]:
    return {
        verb_key(word.key) for word in sentence.window.words if sentence.start <= word.start < sentence.end
    }


def sentences_of(matcher: Matcher) -> Iterator[Mention]:
    for window in matcher.windows:
        for sentence in matcher.sentences(window):
            yield Mention(window, sentence.start, sentence.end)


def clauses_in(sentences: Sequence[Mention]) -> Iterator[tuple[Mention, Clause]]:
    sentences = sentences[:_MOST_SENTENCES]
    for sentence, clauses in zip(sentences, clauses_of([each.text for each in sentences]), strict=True):
        yield from ((sentence, clause) for clause in clauses)


def read_form(form: Form, matcher: Matcher) -> tuple[list[Candidate], list[Features]]:
    """The answers, the most frequent first, with what their confidence is made from."""
    wanted = [set(terms) for phrase in given_phrases(form) if (terms := stems(phrase))]
    sentences = [
        sentence
        for sentence in sentences_of(matcher)
        if main_verb(form) in verbs_in(sentence)
        and all(terms.intersection(stems(sentence.text)) for terms in wanted)
    ]
    by_head: dict[str, list[Mention]] = defaultdict(list)
    for sentence, clause in clauses_in(sentences):
        for phrase in answers_in(form, clause):
            mention = Mention(sentence.window, sentence.start + phrase.start, sentence.start + phrase.end)
            # A date's head is its month, which says least about it.
            years = [
                term
                for term in phrase.stems
                if form.asked == Form.SLOT_WHEN and len(term) == 4 and term.isdigit()
            ]
            by_head[min(years, default=phrase.head)].append(mention)
    candidates = [Candidate(sorted(mentions, key=_fullness)) for mentions in by_head.values()]
    candidates.sort(key=lambda candidate: -count_sources(candidate.mentions))
    return candidates, [{"votes": math.log(count_sources(each.mentions))} for each in candidates]


def _fullness(mention: Mention) -> tuple[bool, int]:
    """Sorts the fullest wording first, unless it rambles."""
    words = len(mention.text.split())
    return words > 4, words if words > 4 else -words


def role_features(matcher: Matcher, candidates: Sequence[Candidate]) -> list[Features]:
    """Whether the parse backs each leading candidate, or shows that its sentence is about something else."""
    rows = [{"role matches": 0.0, "role misleads": 0.0} for _ in candidates]
    form = form_of(matcher.question)
    if form is None or main_verb(form) == "be":
        return rows
    homes = {}
    for place, candidate in enumerate(candidates[:_CHECKED_CANDIDATES]):
        window = candidate.mentions[0].window
        sentence = matcher.sentence_at(window, candidate.mentions[0].start)
        homes[place] = Mention(window, sentence.start, sentence.end)
    sentences = [
        sentence for sentence in dict.fromkeys(homes.values()) if main_verb(form) in verbs_in(sentence)
    ]
    parses = list(clauses_in(sentences[:_CHECKED_SENTENCES]))
    for row, candidate in zip(rows, candidates, strict=True):
        mention = candidate.mentions[0]
        found = [
            (mention.start - sentence.start, mention.end - sentence.start, clause)
            for sentence, clause in parses
            if sentence.window is mention.window
            and sentence.start <= mention.start < sentence.end
            and clause.verb == main_verb(form)
        ]
        row["role matches"] = any(
            phrase.start < end and start < phrase.end
            for start, end, clause in found
            for phrase in answers_in(form, clause)
        )
        row["role misleads"] = bool(found) and all(_misleads(form, clause) for _, _, clause in found)
    return rows


def _misleads(form: Form, clause: Clause) -> bool:
    """The clause denies what is asked, or says it of some other thing."""
    if roles_if_matching(form, clause) is not None:
        return clause.is_negated or not clause.roles[ROLES[form.asked]]
    role = "object" if form.object else "subject"
    given = stems(getattr(form, role))
    phrases = clause.roles[role]
    return bool(given and phrases) and not any(
        each.is_pronoun or each.is_name or each.head in given for each in phrases
    )
