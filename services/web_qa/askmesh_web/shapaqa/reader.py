"""Shapaqa: keep the sentences in which the phrases have their roles, and count the answers' head words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from askmesh.v1.common_pb2 import Form
from askmesh_web.candidates import Candidate, Mention, count_sources
from askmesh_web.matching import Matcher
from askmesh_web.scorer import Features
from askmesh_web.shapaqa.clauses import Clause, clauses_of, verb_key
from askmesh_web.shapaqa.forms import answers_in, form_of, given_phrases, main_verb, roles_if_matching
from askmesh_web.terms import stems
from askmesh_web.variants import Scored

_MOST_SENTENCES = 60
_CHECKED_CANDIDATES = 4
# On the training questions, about half of the answers that have one source are right.
_ODDS_OF_A_SOURCE = 1
MISLEADS = "role misleads"
_STAND_INS = frozenset(stems("device thing idea concept invention system method process work one"))


def verbs_in(sentence: Mention) -> set[str]:
    return {
        verb_key(word.key) for word in sentence.window.words if sentence.start <= word.start < sentence.end
    }


def sentences_of(matcher: Matcher) -> Iterator[Mention]:
    for window in matcher.windows:
        for sentence in matcher.sentences(window):
            yield Mention(window, sentence.start, sentence.end)


def sentence_around(matcher: Matcher, mention: Mention) -> Mention:
    sentence = matcher.sentence_at(mention.window, mention.start)
    return Mention(mention.window, sentence.start, sentence.end)


def clauses_in(sentences: Sequence[Mention]) -> Iterator[tuple[Mention, Clause]]:
    sentences = sentences[:_MOST_SENTENCES]
    for sentence, clauses in zip(sentences, clauses_of([each.text for each in sentences]), strict=True):
        yield from ((sentence, clause) for clause in clauses)


def by_votes(candidates: Sequence[Candidate], odds_of_a_source: float) -> list[Scored]:
    odds = [odds_of_a_source * count_sources(candidate.mentions) for candidate in candidates]
    scored = [
        Scored(candidate, own / (1 + sum(odds))) for candidate, own in zip(candidates, odds, strict=True)
    ]
    return sorted(scored, key=lambda each: -each.probability)


def read_form(form: Form, matcher: Matcher) -> list[Scored]:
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
    return by_votes(
        [Candidate(sorted(found, key=_fullness)) for found in by_head.values()], _ODDS_OF_A_SOURCE
    )


def _fullness(mention: Mention) -> tuple[bool, int]:
    """Sorts the fullest wording first, unless it rambles."""
    words = len(mention.text.split())
    return words > 4, words if words > 4 else -words


def with_roles(matcher: Matcher, candidates: Sequence[Candidate], rows: Sequence[Features]) -> list[Features]:
    """Add whether the parse backs each candidate, or shows that its sentence is about something else."""
    form = form_of(matcher.question)
    if form is None or main_verb(form) == "be":
        return list(rows)
    homes = [sentence_around(matcher, candidate.mentions[0]) for candidate in candidates]
    leading = dict.fromkeys(homes[:_CHECKED_CANDIDATES])
    clauses: dict[Mention, list[Clause]] = defaultdict(list)
    for sentence, clause in clauses_in([each for each in leading if main_verb(form) in verbs_in(each)]):
        if clause.verb == main_verb(form):
            clauses[sentence].append(clause)
    described = []
    for row, candidate, home in zip(rows, candidates, homes, strict=True):
        start, end = candidate.mentions[0].start - home.start, candidate.mentions[0].end - home.start
        phrases = [phrase for clause in clauses[home] for phrase in answers_in(form, clause)]
        matches = any(phrase.start < end and start < phrase.end for phrase in phrases)
        is_only_support = all(each.probability < 0.05 for each in candidate.mentions[1:])
        misleads = bool(clauses[home]) and all(_misleads(form, clause) for clause in clauses[home])
        described.append(row | {"role matches": matches, MISLEADS: misleads and is_only_support})
    return described


def _misleads(form: Form, clause: Clause) -> bool:
    """The clause denies what is asked, says it of some other thing, or is only dated by: "a year after"."""
    if roles_if_matching(form, clause) is not None:
        is_undated = form.asked == Form.SLOT_WHEN and not clause.roles["when"]
        return (clause.is_negated and not form.other) or (is_undated and clause.is_time_of_another)
    # Names and titles are too often misparsed, or called "the play" or "the song".
    if not form.object.islower() or form.other or form.subject:
        return False
    given, objects = stems(form.object), clause.roles["object"]
    is_other = [not (each.is_pronoun or each.head in given or each.head in _STAND_INS) for each in objects]
    return 0 < len(given) <= 2 and bool(is_other) and all(is_other)
