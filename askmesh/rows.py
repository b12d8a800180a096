"""A reply as a table: its selected answers are the rows."""

from collections.abc import Iterable

from askmesh.backends.base import Heading, Row
from askmesh.errors import BadInputError
from askmesh.query.nodes import Order
from askmesh.query.wire import from_message
from askmesh.v1.common_pb2 import Answer, Column, Reading, Refusal
from askmesh.v1.gateway_pb2 import AskResponse
from askmesh.v1.memory_ranker_pb2 import RankResponse, RunResponse

_NEAREST_READINGS = 3


def row_text(cells: Iterable[str]) -> str:
    """An answer's `text`."""
    return ", ".join(cells)


def add_row(reply: RankResponse | RunResponse, row: Row, confidence: float, is_selected: bool) -> Answer:
    text = row_text(row.cells)
    answer = reply.answers.add(text=text, cells=row.cells, confidence=confidence, selected=is_selected)
    for name, value in row.beside:
        answer.beside.add(name=name, value=value)
    return answer


def column_of(heading: Heading) -> Column:
    return Column(name=heading.name, kind=Column.Kind.Value(f"KIND_{heading.kind.name}"))


def selected_in(reply: AskResponse | RankResponse) -> list[Answer]:
    return [answer for answer in reply.answers if answer.selected]


def reading_of(reply: AskResponse | RankResponse) -> Reading | None:
    """The reading behind the selected answers, if they have one."""
    first = next((answer for answer in reply.answers if answer.selected), Answer())
    # A replacement ranker may point at a reading that it did not send.
    has_reading = first.HasField("reading") and first.reading < len(reply.readings)
    return reply.readings[first.reading] if has_reading else None


def nearest_readings(reply: AskResponse) -> list[Reading]:
    """What to offer in place of a question that was not understood."""
    is_offered = reply.refusal.reason == Refusal.REASON_NOT_UNDERSTOOD
    return [each for each in reply.readings if each.words and is_offered][:_NEAREST_READINGS]


def is_ordered(reply: AskResponse | RankResponse | RunResponse) -> bool:
    """Whether the order of the selected answers is part of the answer, and not just the likeliest first."""
    reading = reply.reading if isinstance(reply, RunResponse) else reading_of(reply) or Reading()
    try:
        return any(isinstance(node, Order) for node in from_message(reading.query).walk())
    except BadInputError:
        # With no tree to tell, the rows of a table are taken to be in order.
        return bool(reply.columns)


def confidence_of(reply: AskResponse) -> float:
    """The reply's own, or else that of its least likely answer, since it is right only if all of them are."""
    confidences = [answer.confidence for answer in reply.answers if answer.selected]
    if confidences and 0 < reply.confidence <= 1:
        return reply.confidence
    return min(max(0.0, min(confidences, default=0.0)), 1.0)


def complete_rows(reply: AskResponse) -> None:
    """Fill in the cells, columns and confidence that a service left out. Web QA sends only text."""
    for answer in reply.answers:
        if not answer.cells:
            answer.cells.append(answer.text)
    width = max((len(answer.cells) for answer in reply.answers if answer.selected), default=0)
    if len(reply.columns) != width:
        del reply.columns[:]
        names = ["answer"] if width == 1 else [f"column {number + 1}" for number in range(width)]
        reply.columns.extend(Column(name=name, kind=Column.KIND_TEXT) for name in names)
    reply.confidence = confidence_of(reply)
