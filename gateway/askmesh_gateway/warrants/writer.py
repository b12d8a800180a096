"""Puts a claim, a step and evidence together, in as many words as a warrant has room for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from askmesh.passages import HEADING_JOINT
from askmesh.query.nodes import Query
from askmesh.rounding import without_noise
from askmesh.rows import row_text
from askmesh.v1.common_pb2 import Answer, Column, Fact, Passage
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse
from askmesh_gateway.warrants.claims import Claim, form_claim, question_claim, quoting_claim
from askmesh_gateway.warrants.from_graph import Steps, graph_steps, lead_in, links_of, query_of
from askmesh_gateway.warrants.from_text import Asked, verdict_step
from askmesh_gateway.warrants.passages import Sentence, agreement, origin, sentence_of
from askmesh_gateway.warrants.quoting import chain_words, one_line

_LONGEST = 200
# A quotation with less than this around the answer shows too little.
_LEAST_CONTEXT = 40
# A longer answer from text is a clause and not a name, so it may be cut.
_LONGEST_NAME = 60
# A longer one is a passage, which fits into no claim.
_LONGEST_SENTENCE = 300


class _Parts(NamedTuple):
    claim_keyword: str
    step: str
    evidence_keyword: str


class _Explained(NamedTuple):
    query: Query | None
    claim: Claim
    steps: Steps


def add_warrants(request: AskRequest, reply: AskResponse) -> None:
    selected = [answer for answer in reply.answers if answer.selected]
    writer = _Writer(request, reply, selected)
    for answer in selected:
        # A replacement service may bring its own.
        if not answer.warrant:
            writer.write(answer)


class _Writer:
    """Works out once what all of a reply's answers share."""

    def __init__(self, request: AskRequest, reply: AskResponse, selected: Sequence[Answer]) -> None:
        self._question = request.question
        self._form = request.form if request.HasField("form") else None
        self._reply = reply
        self._is_list = len(selected) > 1
        self._verdict = selected[0].text if len(selected) == 1 and selected[0].text in ("yes", "no") else None
        self._explained: dict[int | None, _Explained] = {}

    def write(self, answer: Answer) -> None:
        number = answer.reading if answer.HasField("reading") else None
        if number not in self._explained:
            self._explained[number] = self._explain(number)
        explained, text = self._explained[number], one_line(answer.text)
        brief = text
        if number is not None and 0 < len(answer.cells) == len(self._reply.columns):
            text, brief = self._row_words(answer)
        claim = explained.claim.of(text)
        facts: Sequence[Fact] = ()
        passages = []
        for evidence in answer.evidence:
            if evidence.HasField("passage"):
                passages.append(evidence.passage)
            elif not facts:
                facts = evidence.facts
        if passages and not facts and ("\n" in answer.text or len(text) > _LONGEST_SENTENCE):
            claim = f"“{one_line(self._question)}” is answered by this passage"
            parts = _from_passage(claim, text, passages[0])
        elif passages and not (facts or explained.steps.in_full):
            parts = self._from_text(claim, text, explained, passages)
        else:
            parts = _from_graph(claim, brief, answer, explained, facts, passages)
        answer.warrant = " ".join(parts).rstrip()
        message = answer.warrant_parts
        message.claim_keyword, message.step, message.evidence_keyword = parts
        message.claim, message.generated = claim, True

    def _row_words(self, answer: Answer) -> tuple[str, str]:
        """The row, and its first cell. Several cells mean little without their headings."""
        columns, cells, named = self._reply.columns, [], []
        for place, (column, cell) in enumerate(zip(columns, answer.cells, strict=True)):
            if words := one_line(without_noise(cell) if column.kind == Column.KIND_NUMBER else cell):
                is_bare = len(columns) == 1 or (place == 0 and column.kind == Column.KIND_THING)
                cells.append(words)
                named.append(words if is_bare else f"{one_line(column.name)}: {words}")
        return row_text(named), row_text(cells[:1])

    def _explain(self, number: int | None) -> _Explained:
        question, reply = self._question, self._reply
        if self._form:
            return _Explained(None, form_claim(self._form), Steps())
        # A replacement ranker may give answers without readings.
        if number is None or number >= len(reply.readings):
            return _Explained(None, question_claim(question, [], self._verdict, self._is_list), Steps())
        reading = reply.readings[number]
        query = query_of(reading)
        links = links_of(query, reply.mentions)
        if len(reply.columns) > 1:
            claim = quoting_claim(question, "includes" if self._is_list else "is")._replace(is_row=True)
        else:
            claim = question_claim(question, [link[:2] for link in links], self._verdict, self._is_list)
        return _Explained(query, claim, graph_steps(question, reply.attention, reading, query, links))

    @cached_property
    def _asked(self) -> Asked:
        return Asked(self._question, self._form)

    def _from_text(self, claim: str, text: str, explained: _Explained, passages: Sequence[Passage]) -> _Parts:
        passage = self._asked.clearest(passages)
        sentence = sentence_of(passage)
        if self._verdict and sentence.answer != self._verdict:
            steps = [verdict_step(passage, self._verdict)]
        else:
            steps = self._asked.steps(text, passage, sentence)
        kept = _cut(sentence.answer)
        sentence = Sentence(sentence.before, kept, sentence.answer[len(kept) :] + sentence.after)
        least = len(kept) + min(len(sentence.before) + len(sentence.after), _LEAST_CONTEXT)
        ending = f"{agreement(passages, with_graph=False)}:"
        openings = [(claim, "because"), explained.claim.phrase(_cut(text))]
        for (keyword, joint), step in product(openings, steps):
            room = _LONGEST - len(f"{keyword} {joint} {step}{ending} ")
            if room >= least:
                break
        return _Parts(keyword, f"{joint} {step}{ending}", sentence.quote(room, self._asked.stems))


def _cut(text: str, longest: int = _LONGEST_NAME) -> str:
    return text if len(text) <= longest else text[: longest + 1].rsplit(" ", 1)[0]


def _from_passage(claim: str, text: str, passage: Passage) -> _Parts:
    heading = one_line(passage.snippet.title.rpartition(HEADING_JOINT)[2])
    place = f"under “{_cut(heading)}”" if heading else f"in {origin(passage.snippet)}"
    step = f"because it is what is said on that subject {place}:"
    keyword = claim if len(f"{claim} {step} ") + _LEAST_CONTEXT <= _LONGEST else "answered by this passage"
    return _Parts(keyword, step, _cut(text, _LONGEST - len(f"{keyword} {step} ")))


def _from_graph(
    claim: str,
    text: str,
    answer: Answer,
    explained: _Explained,
    facts: Sequence[Fact],
    passages: Sequence[Passage],
) -> _Parts:
    lead = lead_in(explained.query, answer, bool(facts))
    ending = agreement(passages, with_graph=True) if passages else ""
    ending = (f" ({ending.removeprefix(', ')})" if ending and lead != ":" else ending) + lead
    for (keyword, joint), step, quoted in _choices(claim, text, explained, *chain_words(facts)):
        if len(keyword) + len(joint) + len(step) + len(ending) + len(quoted) + 3 <= _LONGEST:
            break
    return _Parts(keyword, f"{joint} {step}{ending}", quoted)


def _choices(
    claim: str, text: str, explained: _Explained, chain: str, last: str
) -> Iterator[tuple[tuple[str, str], str, str]]:
    """The most telling first. The whole claim or the whole chain is kept if it can be, to name the topic."""
    whole, short = (claim, "because"), explained.claim.phrase(text)
    steps, pointing, briefest = explained.steps
    yield from product([whole], steps, [chain, last])
    yield from product([whole], pointing, [chain])
    yield from product([short], [*steps, *pointing], [chain])
    yield from product([short], steps, [last])
    yield from product([whole, short], [briefest], [chain, last])
