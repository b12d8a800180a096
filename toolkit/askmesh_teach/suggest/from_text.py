"""Questions on the most question-worthy sentences of the documents."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from spacy.tokens import Doc, Token

from askmesh.answers import answer_key
from askmesh.documents import DocumentIndex
from askmesh.english.pipeline import english
from askmesh.v1.common_pb2 import Snippet
from askmesh_teach.suggest.clause import Clause, main_clause, phrase, written
from askmesh_teach.suggest.rewriting import Rewrite, Rewriter, Words, is_name, is_person
from askmesh_teach.suggest.suggestion import Suggestion
from askmesh_web.terms import stems
from askmesh_web.worthy.language import language_of
from askmesh_web.worthy.scorer import sentences_of, shipped_scorer

_MOST_PASSAGES = 3_000
_LONGEST_SENTENCE = 300
_BATCH = 64
_PATIENCE = 4  # Batches in a row that give nothing, before sentences are skipped.
_QUESTION_WORDS = range(4, 19)
# Each further question on one subject costs so much score, which spreads them over the documents.
_REPEAT_COST = 0.05
# Of one kind among the questions, until the sentences run out: dates would crowd out the rest.
_LARGEST_SHARE = 0.35
_MOST_TITLES = 2
_DEFINITE = re.compile(r"\bthe\s+(\w+)")
_ASIDE = re.compile(r" ?\([^()]*\)|\[[^\[\]]*\]|\*\*|`|^\s*[-*+•] ")
_CUT = re.compile(r"\.\.|[…·]|\bvs?\.$")
_UNREADABLE = re.compile(r"[()\[\]{}<>|=;:—/\\_*#]|\s[–-]\s")
# They lean on something that the question does not say.
_POINTING = frozenset(
    """he him his she her hers it its they them their theirs i me my we us our you your this these those such
    there here then other others another same latter former both each either following above below further
    again too also similar next previous additional instead later earlier several some many most more
    one nearby soon afterwards different""".split()  # noqa: SIM905
)


class _Worthy(NamedTuple):
    score: float
    sentence: str
    before: str
    snippet: Snippet


def text_suggestions(index: DocumentIndex) -> Iterator[Suggestion]:
    """At most one for each sentence, the worthiest first. Most sentences give none."""
    snippets = [passage.snippet for passage in index.spread(_MOST_PASSAGES)]
    vague = _vague_nouns(snippets)
    kinds: Counter[str] = Counter()
    asked: set[str] = set()
    surplus = []
    for worthy, found in _rewritten(_by_worth(snippets), vague):
        rewrites = [each for each in found if _worded(each) not in asked]
        if not rewrites:
            continue
        best = min(rewrites, key=lambda rewrite: kinds[rewrite.kind])
        asked.add(question := _worded(best))
        spellings = tuple(dict.fromkeys(map(written, best.spellings)))
        sentence = " ".join(worthy.sentence.split())
        passage = worthy.snippet.title, worthy.snippet.text
        suggestion = Suggestion(
            question, (spellings,), best.kind, sentence, worthy.snippet.url, passage=passage
        )
        if kinds[best.kind] > 1 + _LARGEST_SHARE * kinds.total():
            surplus.append(suggestion)
        else:
            kinds[best.kind] += 1
            yield suggestion
    yield from surplus


def _vague_nouns(snippets: Sequence[Snippet]) -> set[str]:
    """Those that follow "the" under several titles, as "the city" may: a question must say which."""
    uses = {(noun, snippet.title) for snippet in snippets for noun in _DEFINITE.findall(snippet.text.lower())}
    return {noun for noun, titles in Counter(noun for noun, _ in uses).items() if titles > _MOST_TITLES}


def _rewritten(sentences: list[_Worthy], vague: set[str]) -> Iterator[tuple[_Worthy, list[Rewrite]]]:
    """Parsing is the cost. So a long run of sentences that give nothing is sampled, ever more thinly."""
    barren = 0

    def read(batch: list[_Worthy]) -> list[tuple[_Worthy, list[Rewrite]]]:
        parsed = english().pipe(_plain(each.sentence) for each in batch)
        pairs = zip(batch, parsed, strict=True)
        return [(each, found) for each, sentence in pairs if (found := _rewrites(each, sentence, vague))]

    while sentences:
        stride = 2 ** max(barren - _PATIENCE, 0)
        stretch, sentences = sentences[: stride * _BATCH], sentences[stride * _BATCH :]
        found = read(stretch[::stride])
        barren = 0 if found else barren + 1
        if found and stride > 1:
            batches = (stretch[first : first + _BATCH] for first in range(0, len(stretch), _BATCH))
            yield from chain.from_iterable(map(read, batches))
        else:
            yield from found


def _rewrites(worthy: _Worthy, sentence: Doc, vague: set[str]) -> list[Rewrite]:
    clause = main_clause(sentence)
    if not clause or not (subject := _subject(clause, worthy.before)) or _has_heading(subject):
        return []
    return [
        rewrite
        for rewrite in Rewriter(clause, subject).rewrites()
        if _reads_well(rewrite) and _stands_alone(rewrite, clause, worthy.snippet.title, vague)
    ]


def _by_worth(snippets: Sequence[Snippet]) -> list[_Worthy]:
    found = []
    for snippet in snippets:
        sentences = sentences_of(snippet.text)
        # Questions are asked in English, whatever else the scorer knows.
        if language_of(sentences) == "en":
            scores = shipped_scorer("en").scores(sentences)
            found += [
                _Worthy(score, sentence, before, snippet)
                for score, sentence, before in zip(scores, sentences, ["", *sentences], strict=False)
                if len(sentence) <= _LONGEST_SENTENCE
            ]
    found.sort(key=lambda each: -each.score)
    repeats: Counter[tuple[str, str]] = Counter()
    for place, each in enumerate(found):
        subject = each.snippet.url, each.snippet.title
        found[place] = each._replace(score=each.score - _REPEAT_COST * repeats[subject] ** 0.5)
        repeats[subject] += 1
    return sorted((each for each in found if _is_whole(_plain(each.sentence))), key=lambda each: -each.score)


def _is_whole(sentence: str) -> bool:
    return not sentence[:1].islower() and not _CUT.search(sentence) and sentence.rstrip('"”').endswith(".")


def _plain(sentence: str) -> str:
    return " ".join(_ASIDE.sub("", sentence).split())


def _subject(clause: Clause, before: str) -> Words:
    """A pronoun is taken for the subject of the sentence before, if that names nothing else like it."""
    pronoun = clause.subject.lower_
    if pronoun not in ("he", "she", "it"):
        return phrase(clause.subject)
    earlier: Doc = english()(_plain(before))
    named = phrase(other.subject) if (other := main_clause(earlier)) else []
    if pronoun == "it":
        # "It took years to build" has no subject at all.
        is_empty = any(child.dep_ in ("xcomp", "advcl") for child in clause.verb.rights)
        return named if is_name(named) and not is_person(named) and not is_empty else []
    return named if is_person(named) and sum(each.label_ == "PERSON" for each in earlier.ents) == 1 else []


def _has_heading(subject: Words) -> bool:
    """A heading that has run into its first sentence repeats a name, or puts "The" in the middle."""
    names = [word.text for word in subject if word.is_title]
    return len(set(names)) < len(names) or any(word.text == "The" and word.i for word in subject)


def _worded(rewrite: Rewrite) -> str:
    text = written(rewrite.words)
    return f"{text[0].upper()}{text[1:]}?"


def _tokens(rewrite: Rewrite) -> Words:
    return [word for word in rewrite.words if isinstance(word, Token)]


def _reads_well(rewrite: Rewrite) -> bool:
    question, answer = _worded(rewrite), written(rewrite.spellings[0])
    words = _tokens(rewrite)
    has_loose_comma = any(word.text == "," and word.nbor() not in words for word in words)
    has_open_quote = question.count('"') % 2 or question.count("“") != question.count("”")
    return (
        len(question.split()) in _QUESTION_WORDS
        and not (has_loose_comma or has_open_quote or _UNREADABLE.search(question + answer))
        and answer_key(answer) not in answer_key(question)
    )


def _stands_alone(rewrite: Rewrite, clause: Clause, title: str, vague: set[str]) -> bool:
    """Whether someone who has not just read the sentence would know what is asked."""
    words = _tokens(rewrite)
    if any(word.lower_ in _POINTING or (word.lower_ == "that" and word.pos_ == "DET") for word in words):
        return False
    nouns = [word for word in words if word.pos_ in ("NOUN", "PROPN") and word.ent_type_ != "DATE"]
    # "The Moon" needs no more words, and "the Museum" does.
    common = [noun for noun in nouns if noun.pos_ == "NOUN" or noun == clause.subject]
    if any(noun.lower_ in vague and _is_unqualified(noun, words) for noun in common):
        return False
    in_title = set(stems(title))
    if any(noun.pos_ == "PROPN" or in_title.intersection(stems(noun.text)) for noun in nouns):
        return True
    # With no name in it, a question can be about what always holds, but not about one past event.
    is_past = any(word.tag_ == "VBD" for word in [*clause.helpers, clause.verb])
    about = [clause.subject] if clause.subject in nouns else nouns
    return not is_past and any(not _is_definite(noun) or noun.lower_ not in vague for noun in about)


def _is_definite(noun: Token) -> bool:
    return noun.left_edge.lower_ == "the"


def _is_unqualified(noun: Token, words: Words) -> bool:
    return [child.lower_ for child in noun.children if child in words and child.dep_ != "case"] == ["the"]
