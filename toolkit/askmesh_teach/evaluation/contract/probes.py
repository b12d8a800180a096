"""The requests that a service must reply to, each kind under a name."""

from typing import Any, NamedTuple

import numpy as np

from askmesh import limits
from askmesh.backends.graph import Graph
from askmesh.v1.common_pb2 import Candidate, Mention, Range, Snippet, Span
from askmesh.v1.entity_linker_pb2 import LinkRequest
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh.v1.web_qa_pb2 import ReadRequest

Probes = dict[str, list[Any]]

_SAMPLES = 12
# Offsets counted in bytes or in UTF-16 units go wrong after this.
_WIDE = "🙂" * 12 + " "
_STRANGE = [
    "?",
    _WIDE + "Où est 東京?\r\n\u202e\x00",
    "Who said \"NEAR(* <script> '; -- %s {0}?",
    ("Who is it " * limits.QUESTION_CHARACTERS)[: limits.QUESTION_CHARACTERS],
]
_UNKNOWN_ID = "an id that no graph holds"


class Sample(NamedTuple):
    """A question that the graph answers in one step from its topic."""

    question: str
    topic: Candidate

    def mention(self) -> Mention:
        start = self.question.rindex(self.topic.name)
        span = Span(start=start, end=start + len(self.topic.name))
        return Mention(span=span, text=self.topic.name, kind=Mention.KIND_ENTITY, candidates=[self.topic])


def samples_of(graph: Graph) -> list[Sample]:
    generator = np.random.default_rng(0)
    samples = []
    for node, (key, name) in graph.describe(graph.survey.some_entities(_SAMPLES)).items():
        if steps := graph.steps(node):
            step = generator.choice(steps)
            label = graph.relations[step >> 1].label
            question = f"What has the {label} {name}?" if step & 1 else f"What is the {label} of {name}?"
            if len(_WIDE + question) <= limits.QUESTION_CHARACTERS:
                samples.append(Sample(question, Candidate(id=key, name=name, probability=1)))
    return samples


def for_linker(samples: list[Sample]) -> Probes:
    return {
        "a number and a date": [LinkRequest(question="Which had more than 12 of them in March 1998?")],
        "questions about the data": [
            LinkRequest(question=lead + sample.question) for sample in samples for lead in ("", _WIDE)
        ],
        "given topics": [LinkRequest(question="What is it?", topics=[sample.topic.id]) for sample in samples],
        "an unknown topic": [LinkRequest(question="Who founded it?", topics=[_UNKNOWN_ID])],
        "strange and long text": [LinkRequest(question=question) for question in _STRANGE],
    }


def for_ranker(samples: list[Sample]) -> Probes:
    unknown = Sample("Who founded Qzx Works?", Candidate(id=_UNKNOWN_ID, name="Qzx Works", probability=1))
    others = [
        Mention(
            span=Span(start=4, end=6), text="12", kind=Mention.KIND_NUMBER, number=Range(low=12, high=12)
        ),
        Mention(span=Span(start=7, end=10), text="Qzx", kind=Mention.KIND_UNKNOWN_NAME),
    ]

    def about(chosen: list[Sample], **fields: Any) -> list[RankRequest]:
        return [RankRequest(question=one.question, mentions=[one.mention()], **fields) for one in chosen]

    return {
        "no mentions": [RankRequest(question="How many are there?")],
        "questions about the data": about(samples) + about(samples, max_answers=1),
        "an unknown id": about([unknown]),
        "mentions without candidates": [RankRequest(question="Are 12 Qzx enough?", mentions=others)],
        "a snapshot that has gone": about(samples[:1] or [unknown], snapshot="gone"),
        "strange and long text": [RankRequest(question=question) for question in _STRANGE],
    }


def for_web() -> Probes:
    snippets = [
        Snippet(text=_WIDE + "Brindle Works was founded by Ona Quill.", url="https://example.org/works"),
        Snippet(text=_WIDE + "Ona Quill founded Brindle Works in 1961.\r\nBram Quill joined in 1975."),
    ]
    questions = ["Who founded Brindle Works?", "When was Brindle Works founded?"]
    return {
        "questions about snippets": [
            ReadRequest(question=question, snippets=snippets, max_answers=most)
            for question in questions
            for most in (0, 1)
        ],
        "a blank snippet": [ReadRequest(question=questions[0], snippets=[Snippet()])],
        "strange and long text": [
            ReadRequest(question=question, snippets=[Snippet(text=question)]) for question in _STRANGE
        ],
    }
