"""The two baselines of the Shapaqa paper. They select nothing."""

from collections.abc import Sequence
from itertools import islice

from askmesh.v1.common_pb2 import Answer, Evidence, Form, Passage
from askmesh_web.matching import Matcher
from askmesh_web.shapaqa.forms import given_phrases, main_verb
from askmesh_web.shapaqa.reader import sentences_of, verbs_in
from askmesh_web.terms import stems

_RANKS = 5


def first_snippets(passages: Sequence[Passage]) -> list[Answer]:
    answers = []
    for passage in islice((passage for passage in passages if passage.snippet.text.strip()), _RANKS):
        evidence = Evidence(passage=passage)
        evidence.passage.answer.end = len(passage.snippet.text)
        answers.append(Answer(text=passage.snippet.text, evidence=[evidence]))
    return answers


def first_sentences(form: Form | None, matcher: Matcher) -> list[Answer]:
    """Those that hold all the form's phrases in any role; without a form, all the question's terms."""
    wanted = set(stems(" ".join(given_phrases(form))) if form else matcher.stems)
    sentences = (
        sentence
        for sentence in sentences_of(matcher)
        if wanted.issubset(stems(sentence.text)) and (form is None or main_verb(form) in verbs_in(sentence))
    )
    return [
        Answer(text=sentence.text, evidence=[sentence.evidence()]) for sentence in islice(sentences, _RANKS)
    ]
