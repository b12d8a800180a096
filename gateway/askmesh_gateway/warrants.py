"""Says why each selected answer follows from its evidence, in words taken from the reply itself."""

from collections.abc import Sequence
from pathlib import PurePath

from askmesh.v1 import common_pb2
from askmesh.v1.common_pb2 import Answer, Fact, Operator, Passage, Reading, Term
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse

_QUOTED_FACTS = 3
_QUOTE_MARGIN = 60
_TOTALS = {
    common_pb2.MEASURE_COUNT: "counting",
    common_pb2.MEASURE_SUM: "adding up",
    common_pb2.MEASURE_MEAN: "averaging",
}


def add_warrants(request: AskRequest, reply: AskResponse) -> None:
    for answer in reply.answers:
        if answer.selected and not answer.warrant:
            # A replacement ranker may give answers without readings.
            has_reading = answer.HasField("reading") and answer.reading < len(reply.readings)
            reading = reply.readings[answer.reading] if has_reading else Reading()
            answer.warrant = " ".join(filter(None, [_from_graph(answer, reading), _from_text(answer)]))


def fact_words(fact: Fact) -> str:
    return f"{_name(fact.subject)} → {_name(fact.relation)} → {_name(fact.object)}"


def excerpt(passage: Passage) -> str:
    """The answer with the whole words around it, on one line."""
    text, start, end = passage.snippet.text, passage.answer.start, passage.answer.end
    before, after = text[max(start - _QUOTE_MARGIN, 0) : start], text[end : end + _QUOTE_MARGIN]
    if start > _QUOTE_MARGIN:
        before = "…" + before.partition(" ")[2]
    if end + _QUOTE_MARGIN < len(text):
        after = after.rpartition(" ")[0] + "…"
    return " ".join(f"{before}{text[start:end]}{after}".split())


def _name(term: Term) -> str:
    return term.name or f"[{term.id}]"


def _from_graph(answer: Answer, reading: Reading) -> str:
    support = _computation(answer, reading) or _statement(answer)
    if not reading.words:
        return support and f"{support[0].upper()}{support[1:]}."
    return f"The question was read as “{reading.words}”, and {support or f'that gives {answer.text}'}."


def _computation(answer: Answer, reading: Reading) -> str:
    """Facts alone would not explain a count, a total or a "no"."""
    operator = reading.query.stages[-1].operator if reading.query.stages else Operator()
    if operator.kind == Operator.KIND_TOTAL:
        return f"{_TOTALS.get(operator.measure, 'totalling')} what matches in the data gives {answer.text}"
    if operator.kind == Operator.KIND_EXISTS and answer.text == "no":
        return "nothing in the data matches that"
    return ""


def _statement(answer: Answer) -> str:
    facts: Sequence[Fact] = next((evidence.facts for evidence in answer.evidence if evidence.facts), ())
    if not facts:
        return ""
    quoted = "; ".join(map(fact_words, facts[:_QUOTED_FACTS]))
    rest = len(facts) - _QUOTED_FACTS
    return f"the data states: {quoted}" + (f"; and {rest} more" if rest > 0 else "")


def _from_text(answer: Answer) -> str:
    passages = [evidence.passage for evidence in answer.evidence if evidence.HasField("passage")]
    if not passages:
        return ""
    snippet = passages[0].snippet
    origin = snippet.title or (snippet.url if "://" in snippet.url else PurePath(snippet.url).name)
    where = f"“{origin}”" if origin else "a passage"
    others = len(passages) - 1
    agreement = (
        f", and {others} more {'passage agrees' if others == 1 else 'passages agree'}" if others else ""
    )
    return f"The answer was read in {where}, which says “{excerpt(passages[0])}”{agreement}."
