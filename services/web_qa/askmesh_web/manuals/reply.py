"""A manual's answer to each kind of question, in the size that the question asks for."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

from askmesh.passages import Entry
from askmesh.v1.common_pb2 import Answer, Passage, Refusal
from askmesh.v1.web_qa_pb2 import ReadResponse
from askmesh_web.answer_types import expected_types
from askmesh_web.kinds import Kind, asks_for_several
from askmesh_web.manuals.cells import cell_answers, described_cells
from askmesh_web.manuals.narrowing import list_items, listing_sentence, lone_command
from askmesh_web.manuals.query import Query, context_of
from askmesh_web.manuals.ranking import (
    Ranked,
    confidence_features,
    described_sections,
    key_line,
    ranked_sections,
)
from askmesh_web.manuals.sections import Section, evidence_of, lines_of, section_around
from askmesh_web.manuals.verdicts import described_verdicts, verdict_answers
from askmesh_web.replies import selecting
from askmesh_web.scorer import Features, Scorer, shipped

SELECTED_FROM = 0.5
_RUNNERS_UP = 3
_LONGEST_REASON = 500
_READ_PASSAGES = 20
_VALUE = re.compile(
    r"(?i)\b(?:default|max(?:imum)?|min(?:imum)?|limit|number|size|version|price|cost|fee|name|date|period|length|width|height|weight)\b"
)

SpanReader = Callable[[str, Sequence[Entry]], ReadResponse]


class Scorers(NamedTuple):
    sections: Scorer
    confidence: Scorer
    cells: Scorer
    spans: Scorer
    verdicts: Scorer

    @classmethod
    def shipped(cls) -> Self:
        return cls(*(shipped(f"manual-{name}") for name in cls._fields))


def asks_for_value(question: str) -> bool:
    """Whether only a name, a date or a figure will do, and not a passage."""
    wants = expected_types(question)
    return wants["thing"] + wants["description"] < 0.5 or bool(_VALUE.search(question))


@dataclass
class ManualReader:
    query: Query
    kind: Kind
    scorers: Scorers

    def __post_init__(self) -> None:
        if self.kind == Kind.ENTITY and asks_for_several(self.query.question):
            self.kind = Kind.LIST

    @cached_property
    def ranked(self) -> list[Ranked]:
        return ranked_sections(described_sections(self.query, self.kind), self.scorers.sections)

    @property
    def has_section(self) -> bool:
        """A passage stands in for a fact only if it has every word of the question."""
        if not self.ranked or self.kind != Kind.ENTITY:
            return bool(self.ranked)
        return self.ranked[0].features["coverage"] > 0.999

    def reply(self, read_spans: SpanReader) -> ReadResponse:
        if self.kind == Kind.YES_NO:
            attempts = [self._cell, self._verdict]
        elif self.kind not in (Kind.ENTITY, Kind.LIST):
            attempts = [self._section]
        elif self.kind == Kind.ENTITY and asks_for_value(self.query.question):
            attempts = [self._cell, lambda: self._span(read_spans)]
        elif self.kind == Kind.LIST:
            attempts = [self._cell, self._section, lambda: self._span(read_spans)]
        else:
            attempts = [self._cell, lambda: self._span(read_spans), self._section]
        refusals = []
        for attempt in attempts:
            if not (reply := attempt()).HasField("refusal"):
                return reply
            refusals.append(reply)
        return max(reversed(refusals), key=lambda each: each.answers[0].confidence if each.answers else 0)

    def nearest(self, count: int) -> list[Passage]:
        is_ranked = "ranked" in vars(self)
        entries = [each.section.entry for each in self.ranked] if is_ranked else self.query.entries
        # Some passage is always nearest in meaning, but one without a word of the question helps nobody.
        near = (each for each in entries if self.query.coverage(context_of(each), each.passage.snippet.text))
        lines = (key_line(self.query, lines_of(entry)) for entry in islice(near, count))
        return [evidence_of(line.entry, line.start, line.end).passage for line in lines]

    def _cell(self) -> ReadResponse:
        answers = cell_answers(described_cells(self.query, self.kind), self.scorers.cells)
        return selecting(answers[: 1 + _RUNNERS_UP], answers[:1], SELECTED_FROM)

    def _verdict(self) -> ReadResponse:
        answers = verdict_answers(described_verdicts(self.query, self.ranked), self.scorers.verdicts)
        return selecting(answers, answers[:1], SELECTED_FROM)

    def _span(self, read_spans: SpanReader) -> ReadResponse:
        """The reader's confidence was fitted to encyclopaedias, so a manual has its say too."""
        reply = self.spans(read_spans)
        if not reply.answers or reply.refusal.reason == Refusal.REASON_UNKNOWN_NAME or self.kind == Kind.LIST:
            return reply
        first, *others = reply.answers
        (checked,) = self.scorers.spans.probabilities([self.span_features(first)])
        for answer in others:
            answer.confidence *= min(checked / first.confidence, 1)
        first.confidence, first.selected = (
            min(checked, first.confidence),
            first.selected and checked >= SELECTED_FROM,
        )
        return selecting([first, *others], [], SELECTED_FROM)

    def spans(self, read_spans: SpanReader) -> ReadResponse:
        """The reader would take a short row's cells for each other, so it reads only prose."""
        entries = [entry for entry in self.query.entries if entry.is_prose][:_READ_PASSAGES]
        return read_spans(self.query.question, entries)

    def span_features(self, answer: Answer) -> Features:
        snippet = answer.evidence[0].passage.snippet
        gaps = self.query.gaps(snippet.url, snippet.title, snippet.text)
        return gaps | {
            "deed missing": self.query.lacks_deed(f"{snippet.title} {snippet.text}"),
            "log odds": math.log(max(answer.confidence, 1e-4) / max(1 - answer.confidence, 1e-4)),
        }

    def _section(self) -> ReadResponse:
        if not self.has_section:
            return selecting([], [], SELECTED_FROM)
        best, *others = self.ranked[: 1 + _RUNNERS_UP]
        (confidence,) = self.scorers.confidence.probabilities([confidence_features(self.query, best)])
        answers = self.sized(best.section)
        for answer in answers:
            answer.confidence = confidence
        # The runners-up stay behind the first, and within what it leaves over.
        scale = min(confidence / best.share, (1 - confidence) / max(1 - best.share, 1e-4))
        runners_up = [_whole(each.section, each.share * scale) for each in others]
        return selecting([*answers, *runners_up], answers, SELECTED_FROM)

    def sized(self, section: Section) -> list[Answer]:
        """The part of the section that was asked for: one answer, or one for each item of a list."""
        narrowed = None
        if self.kind == Kind.LIST:
            if items := list_items(self.query, section):
                return items
            narrowed = listing_sentence(self.query, section)
        elif self.kind == Kind.HOW:
            narrowed = lone_command(self.query, section)
        elif self.kind == Kind.WHY:
            narrowed = section_around(self.query.index, section.entry, _LONGEST_REASON)
        return [_whole(narrowed or section)]


def _whole(section: Section, confidence: float = 0) -> Answer:
    return Answer(text=section.text, confidence=confidence, evidence=section.evidence)
