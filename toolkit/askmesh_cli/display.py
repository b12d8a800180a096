"""Replies as JSON for programs, and as styled text for people."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from textwrap import shorten

import typer
from google.protobuf.json_format import MessageToDict

from askmesh.english.words import identifier_words
from askmesh.v1.common_pb2 import Answer, Evidence, Passage, Refusal
from askmesh.v1.gateway_pb2 import AskResponse

_EXPLAINED_ANSWERS = 10
_RUNNERS_UP = 3
_SHOWN_ORIGINS = 3
_LONGEST_PHRASE = 100
# Below this, a runner-up would be shown as 0%.
_WORTH_SHOWING = 0.005
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def json_line(identifier: str | int, reply: AskResponse) -> str:
    fields = MessageToDict(reply, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
    return json.dumps({"id": identifier} | fields)


def one_line(text: str) -> str:
    """Stored text must not move the cursor or restyle the terminal."""
    return _SPACE_OR_CONTROL.sub(" ", text)


def print_reply(reply: AskResponse, question: str | None = None) -> None:
    lines = list(_lines(reply))
    if question is not None:
        lines = [typer.style(one_line(question), underline=True), *lines, ""]
    typer.echo("\n".join(lines))


def _dim(text: str) -> str:
    return typer.style(one_line(text), dim=True)


def _lines(reply: AskResponse) -> Iterator[str]:
    selected = [answer for answer in reply.answers if answer.selected]
    others = [answer for answer in reply.answers if not answer.selected]
    for place, answer in enumerate(selected):
        is_long = _is_stretch(answer)
        shown = "\n".join(typer.style(line, fg="green", bold=not is_long) for line in _own_lines(answer.text))
        yield f"{shown}  {_dim(_percent(answer))}"
        for each in answer.beside:
            yield f"  {_dim(f'{each.name}:')} " + "\n    ".join(_own_lines(each.value))
        # A passage is its own evidence, and a warrant would only repeat it.
        if is_long or (answer.beside and not answer.HasField("reading")):
            continue
        if place == 0 and answer.warrant:
            yield f"  {one_line(answer.warrant)}"
        elif place < _EXPLAINED_ANSWERS and answer.evidence:
            from askmesh_gateway.warrants import evidence_words

            yield f"  {one_line(evidence_words(answer.evidence[0]))}"
    if selected:
        yield from _reading_of(selected[0], reply)
    if places := origins(each for answer in selected for each in answer.evidence):
        more = len(places) - _SHOWN_ORIGINS
        yield _dim("From " + "; ".join(places[:_SHOWN_ORIGINS]) + (f"; and {more} more" if more > 0 else ""))
    if reply.truncated:
        yield _dim(f"The list was cut at {len(reply.answers):,}; raise --max-answers for more.")
    if not selected:
        yield typer.style("I don't know. ", fg="yellow", bold=True) + one_line(reply.refusal.message)
    if reply.refusal.reason == Refusal.REASON_AMBIGUOUS:
        yield from _rival_readings(reply)
    elif shown := [answer for answer in others if answer.rival or not selected][:_RUNNERS_UP]:
        # The baselines give answers without any confidence.
        shown = [answer for answer in shown if not 0 < answer.confidence < _WORTH_SHOWING]
        if shown:
            heading = "Other sources say" if selected else "Not likely enough"
            guesses = (
                f"{shorten(answer.text, _LONGEST_PHRASE, placeholder='…')} ({_percent(answer)})"
                for answer in shown
            )
            yield _dim(f"{heading}: " + "; ".join(guesses))
    for passage in reply.refusal.nearest:
        yield _dim(f"Nearest, from {cited(passage)}:")
        yield f"  {one_line(nearest_words(passage))}"
    for failure in reply.unreachable:
        yield typer.style(one_line(f"Without {failure.source}: {failure.reason}"), fg="red")


def _is_stretch(answer: Answer) -> bool:
    """Whether it is steps or sentences from a text, and not a name or a figure."""
    return not answer.HasField("reading") and ("\n" in answer.text or len(answer.text) > _LONGEST_PHRASE)


def _own_lines(text: str) -> list[str]:
    """Steps and code keep their lines and their indents."""
    lines = text.expandtabs().split("\n")
    return [" " * (len(line) - len(line.lstrip(" "))) + one_line(line).strip() for line in lines]


def nearest_words(passage: Passage) -> str:
    """The part of a refusal's passage that is nearest to the question."""
    return passage.snippet.text[passage.answer.start : passage.answer.end] or passage.snippet.text


def _percent(answer: Answer) -> str:
    # Rounding must not promise certainty.
    return f"{min(answer.confidence, 0.99):.0%}"


def _reading_of(answer: Answer, reply: AskResponse) -> Iterator[str]:
    """A misread question is easier to spot in its reading than in a warrant that argues for it."""
    # A replacement ranker may point at a reading that it did not send.
    reading = dict(enumerate(reply.readings)).get(answer.reading) if answer.HasField("reading") else None
    if reading and reading.words:
        unused = f" (not used: {', '.join(reading.unused)})" if reading.unused else ""
        yield _dim(f"Read as: {reading.words}{unused}")


def _rival_readings(reply: AskResponse) -> Iterator[str]:
    for index, reading in enumerate(reply.readings[:_RUNNERS_UP]):
        answers = [
            answer for answer in reply.answers if answer.HasField("reading") and answer.reading == index
        ]
        if answers:
            texts = ", ".join(answer.text for answer in answers[:_RUNNERS_UP])
            more = ", …" if len(answers) > _RUNNERS_UP else ""
            yield f"  {one_line(f'{reading.words}: {texts}{more}')}  {_dim(_percent(answers[0]))}"


def origins(evidence: Iterable[Evidence]) -> list[str]:
    """Each file or address once."""
    return list(dict.fromkeys(origin for each in evidence for origin in _origins(each) if origin))


def _origins(evidence: Evidence) -> list[str]:
    return [*(fact.source for fact in evidence.facts), cited(evidence.passage)]


def cited(passage: Passage) -> str:
    """A page's address, or a document's file, page and heading."""
    url, title = passage.snippet.url, passage.snippet.title
    within = f", page {passage.page}" if passage.page else f", line {passage.line}" if passage.line else ""
    # A document without headings has its file's name for a title.
    is_heading = url and title and "://" not in url and title != identifier_words(PurePath(url).stem)
    return (url or title) + within + (f", “{title}”" if is_heading else "")
