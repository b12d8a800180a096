"""Questions with the passages to answer them from, in each style of text, some made unanswerable."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from askmesh.documents import DocumentIndex
from askmesh.english.sentences import sentence_spans
from askmesh.questions import Question
from askmesh.v1.common_pb2 import Passage, Snippet
from askmesh_teach.evaluation.scoring import Gold
from askmesh_web.matching import Matcher
from askmesh_web.search.local import search_index
from askmesh_web.terms import stems

_NAME = re.compile(r"(?<= )[A-Z][a-z]{3,}\b")


@dataclass(frozen=True)
class Case:
    # What it is reported under.
    group: str
    question: Question
    passages: Sequence[Passage]
    are_indexed: bool = False

    @property
    def weight(self) -> float:
        """Made-up failures count for half, or they would make every real answer look doubtful."""
        return 0.5 if self.question.answers == () else 1.0

    def matcher(self) -> Matcher:
        return Matcher(self.question.question, self.passages, self.are_indexed)


def _unanswerable(question: Question) -> Question:
    return replace(question, answers=(), pattern=None)


def snippet_cases(group: str, questions: Sequence[Question]) -> Iterator[Case]:
    results = [[Passage(snippet=snippet) for snippet in question.snippets or ()] for question in questions]
    for place, question in enumerate(questions):
        yield Case(group, question, results[place])
        if place % 8 == 0:
            yield Case(
                "another question's snippets", _unanswerable(question), results[place - len(results) // 2]
            )


def _few_sentences(question: Question, passages: Sequence[Passage], count: int, url: str) -> list[Passage]:
    """A handful of notes on the subject, as a small collection or a caller's own snippets would be."""
    asked = set(stems(question.question))
    sentences = [
        passage.snippet.text[start:end]
        for passage in passages[:3]
        for start, end in sentence_spans(passage.snippet.text, 350)
    ]
    sentences.sort(key=lambda sentence: -len(asked.intersection(stems(sentence))))
    return [Passage(snippet=Snippet(text=sentence, url=url)) for sentence in sentences[:count]]


def _about_a_namesake(
    question: Question, notes: Sequence[Passage], name: str, is_lower_case: bool
) -> Question | None:
    """The same question about something that the notes do not mention."""
    text = " ".join(note.snippet.text for note in notes)
    known = next((match for match in _NAME.finditer(question.question) if match[0] in text), None)
    if known is None or name in text:
        return None
    swapped = question.question[: known.start()] + name + question.question[known.end() :]
    return replace(_unanswerable(question), question=swapped.lower() if is_lower_case else swapped)


def document_cases(group: str, questions: Sequence[Question], index: DocumentIndex) -> Iterator[Case]:
    chance, chance_of_names = random.Random(0), random.Random(1)
    names = [name for question in questions for name in _NAME.findall(question.question)]
    for place, question in enumerate(questions):
        found = [entry.passage for entry in search_index(index, question.question)]
        answering = [passage for passage in found if Gold(question).occurs_in(passage.snippet.text)]
        without = [passage for passage in found if passage not in answering]
        titles = {passage.snippet.title for passage in answering[:1]}
        elsewhere = [passage for passage in without if passage.snippet.title not in titles]
        yield Case(group, question, found, are_indexed=True)
        if place % 8 == 0:
            yield Case("answer removed", _unanswerable(question), without, are_indexed=True)
        if place % 16 == 1:
            yield Case("article removed", _unanswerable(question), elsewhere, are_indexed=True)
        url, are_indexed = chance.choice([("", False), ("result", False), ("file", True)])
        notes = _few_sentences(question, found if place % 3 else without, chance.randint(1, 4), url)
        is_answerable = any(Gold(question).occurs_in(note.snippet.text) for note in notes)
        if is_answerable:
            yield Case("few sentences", question, notes, are_indexed)
            if swapped := _about_a_namesake(question, notes, chance_of_names.choice(names), place % 2 == 0):
                yield Case("name swapped", swapped, notes, are_indexed)
        else:
            yield Case("few sentences, no answer", _unanswerable(question), notes, are_indexed)
