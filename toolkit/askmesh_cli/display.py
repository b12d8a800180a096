"""Replies as JSON or CSV for programs, and as styled text for people."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from textwrap import shorten

import typer
from rich.cells import cell_len

from askmesh.attention import uses_of
from askmesh.english.words import identifier_words
from askmesh.messages import as_fields
from askmesh.rounding import rounded, without_noise
from askmesh.rows import confidence_of, is_ordered, nearest_readings, reading_of, row_text, selected_in
from askmesh.spreadsheets import write_csv
from askmesh.v1.common_pb2 import Answer, Column, Coverage, Evidence, Passage, Reading, Refusal
from askmesh.v1.gateway_pb2 import AskResponse
from askmesh.v1.memory_ranker_pb2 import RunResponse
from askmesh_cli.options import OutputForm
from askmesh_cli.tables import Cells, csv_rows, table_of

_EXPLAINED_ANSWERS = 10
_RUNNERS_UP = 3
_SHOWN_ORIGINS = 3
_LONGEST_PHRASE = 100
# Below this, a runner-up would be shown as 0%.
_WORTH_SHOWING = 0.005
_SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def json_line(identifier: str | int, reply: AskResponse) -> str:
    return json.dumps({"id": identifier} | as_fields(reply))


def one_line(text: str) -> str:
    """Stored text must not move the cursor or restyle the terminal."""
    return _SPACE_OR_CONTROL.sub(" ", text)


def print_reply(
    reply: AskResponse,
    question: str = "",
    with_question: bool = False,
    with_sql: bool = False,
    with_details: bool = False,
) -> None:
    lines = [*_answer_lines(reply), *_origin_lines(reply, with_sql or with_details), *_caveats(reply)]
    if with_details:
        lines += _detail_lines(reply, question)
    if with_question:
        lines = [typer.style(one_line(question), underline=True), *lines, ""]
    typer.echo("\n".join(lines))


def print_reply_as_csv(reply: AskResponse) -> None:
    """What is not a row goes to standard error."""
    lines = [*_origin_lines(reply, with_sql=False), *_caveats(reply)]
    if selected := selected_in(reply):
        write_csv(csv_rows(table_of(reply.columns, selected, is_ordered(reply))), sys.stdout)
        lines.insert(0, _headline(reply, "row"))
    typer.echo("\n".join(lines), err=True)


def print_page(page: RunResponse, form: OutputForm) -> None:
    if form == "json":
        print(json.dumps(as_fields(page)))
        return
    lines = list(_aligned(table_of(page.columns, page.answers, is_ordered(page))))
    count = _counted(page.total, "row")
    if len(page.answers) < page.total:
        count = f"{len(page.answers):,} of {count}"
    if page.next_page_token:
        count += f"; for the next page, add --page-token={page.next_page_token}"
    lines += [_dim(count), *_reading_lines(page.reading, form == "sql")]
    lines += _source_lines(page.sources, page.coverage if page.HasField("coverage") else None)
    typer.echo("\n".join(lines))


def print_page_as_csv(page: RunResponse, with_headings: bool) -> None:
    rows = csv_rows(table_of(page.columns, page.answers, is_ordered(page)))
    if not with_headings:
        next(rows)
    write_csv(rows, sys.stdout)


def _dim(text: str) -> str:
    return typer.style(one_line(text), dim=True)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _headline(reply: AskResponse, noun: str) -> str:
    count = typer.style(_counted(len(selected_in(reply)), noun), bold=True)
    return f"{count}  {_dim(_percent(confidence_of(reply)))}"


def _aligned(table: Sequence[Cells]) -> Iterator[str]:
    """The headings, then a line for each row."""
    columns = []
    for column in table:
        values = rounded(column.values) if column.is_number else column.values
        texts = [one_line(text) for text in (column.name, *values)]
        width = max(map(cell_len, texts))
        padded = []
        for place, text in enumerate(texts):
            gap = " " * (width - cell_len(text))
            styled = text and typer.style(text, bold=place == 0, dim=not column.is_asked)
            padded.append(gap + styled if column.is_number else styled + gap)
        columns.append(padded)
    for line in zip(*columns, strict=True):
        yield "  ".join(line).rstrip()


def _answer_lines(reply: AskResponse) -> Iterator[str]:
    selected = selected_in(reply)
    is_list = len(selected) > 1
    has_figures = is_list and any(one.beside and one.HasField("reading") for one in selected)
    if len(reply.columns) > 1 or (reply.columns and has_figures):
        yield _headline(reply, "row")
        yield from _aligned(table_of(reply.columns, selected, is_ordered(reply)))
        if selected and selected[0].warrant:
            yield one_line(selected[0].warrant)
        return
    if is_list:
        yield _headline(reply, "answer")
    texts = [answer.text for answer in selected]
    if [column.kind for column in reply.columns] == [Column.KIND_NUMBER]:
        texts = rounded(texts)
    for place, (answer, text) in enumerate(zip(selected, texts, strict=True)):
        is_long = _is_stretch(answer)
        shown = "\n".join(typer.style(line, fg="green", bold=not is_long) for line in _own_lines(text))
        yield f"{shown}  {_dim(_percent(answer.confidence if is_list else confidence_of(reply)))}"
        for each in answer.beside:
            value = rounded([each.value])[0] if is_ordered(reply) else each.value
            yield f"  {_dim(f'{each.name}:')} " + "\n    ".join(_own_lines(value))
        # A passage is its own evidence, and a warrant would only repeat it.
        if is_long or (answer.beside and not answer.HasField("reading")):
            continue
        if place == 0 and answer.warrant:
            yield f"  {one_line(answer.warrant)}"
        elif place < _EXPLAINED_ANSWERS and answer.evidence:
            from askmesh_gateway.warrants import evidence_words

            yield f"  {one_line(evidence_words(answer.evidence[0]))}"


def _origin_lines(reply: AskResponse, with_sql: bool) -> Iterator[str]:
    selected = selected_in(reply)
    if reading := reading_of(reply):
        yield from _reading_lines(reading, with_sql)
    places = origins(each for answer in selected for each in answer.evidence)
    is_figure = len(selected) == 1 and selected[0].HasField("coverage")
    yield from _source_lines(places, selected[0].coverage if is_figure else None)


def _detail_lines(reply: AskResponse, question: str) -> Iterator[str]:
    """Which words led to which part of the best reading, and the readings that were not chosen."""
    if uses := uses_of(question, reply.attention):
        words, parts, _ = zip(*uses, strict=True)
        yield from _aligned([Cells("Words", words, False), Cells("Led to", parts, False)])
    chosen = reading_of(reply)
    for reading in reply.readings[:_RUNNERS_UP]:
        if reading.words and reading != chosen:
            yield _dim(f"Not chosen: {reading.words} ({_percent(reading.probability)})")


def _reading_lines(reading: Reading, with_sql: bool) -> Iterator[str]:
    """A misread question is easier to spot in its reading than in a warrant that argues for it."""
    if reading.words:
        unused = f" (not used: {', '.join(reading.unused)})" if reading.unused else ""
        yield _dim(f"Read as: {reading.words}{unused}")
    if with_sql and reading.sql:
        # Not through `one_line`, since spaces in a quoted value are part of the query.
        for line in reading.sql.split("\n"):
            yield "  " + "".join(each if each.isprintable() else " " for each in line)


def _source_lines(places: Sequence[str], coverage: Coverage | None) -> Iterator[str]:
    more = len(places) - _SHOWN_ORIGINS
    listed = "; ".join(places[:_SHOWN_ORIGINS]) + (f"; and {more} more" if more > 0 else "")
    covered = "" if coverage is None else _counted(coverage.rows, "row")
    if listed or covered:
        yield _dim("From " + " of ".join(filter(None, (covered, listed))))


def _caveats(reply: AskResponse) -> Iterator[str]:
    """What the reply lacks, and what else was considered."""
    selected = selected_in(reply)
    others = [answer for answer in reply.answers if not answer.selected]
    if reply.truncated:
        yield _dim(f"The list was cut at {len(reply.answers):,}; raise --max-answers for more.")
    if not selected:
        yield typer.style("I don't know. ", fg="yellow", bold=True) + one_line(reply.refusal.message)
    if reply.refusal.reason == Refusal.REASON_AMBIGUOUS:
        yield from _rival_readings(reply)
    elif reply.refusal.reason == Refusal.REASON_NOT_UNDERSTOOD:
        yield from _not_understood(reply)
    elif shown := [answer for answer in others if answer.rival or not selected][:_RUNNERS_UP]:
        # The baselines give answers without any confidence.
        shown = [answer for answer in shown if not 0 < answer.confidence < _WORTH_SHOWING]
        if shown:
            heading = "Other sources say" if selected else "Not likely enough"
            guesses = (
                f"{shorten(_guess(one), _LONGEST_PHRASE, placeholder='…')} ({_percent(one.confidence)})"
                for one in shown
            )
            yield _dim(f"{heading}: " + "; ".join(guesses))
    for passage in reply.refusal.nearest:
        yield _dim(f"Nearest, from {cited(passage)}:")
        yield f"  {one_line(nearest_words(passage))}"
    for failure in reply.unreachable:
        yield typer.style(one_line(f"Without {failure.source}: {failure.reason}"), fg="red")


def _guess(answer: Answer) -> str:
    """A runner-up, whose columns are not known."""
    return row_text(map(without_noise, filter(None, answer.cells))) or answer.text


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


def _percent(confidence: float) -> str:
    # Rounding must not promise certainty.
    return f"{min(confidence, 0.99):.0%}"


def _not_understood(reply: AskResponse) -> Iterator[str]:
    """The readings are shown without their answers, which belong to other questions."""
    if any(word not in reply.refusal.message for word in reply.refusal.words):
        yield _dim(f"Not understood: {', '.join(reply.refusal.words)}")
    if readings := nearest_readings(reply):
        yield _dim("The nearest that I can answer:")
        yield from (f"  {one_line(reading.words)}" for reading in readings)


def _rival_readings(reply: AskResponse) -> Iterator[str]:
    for index, reading in enumerate(reply.readings[:_RUNNERS_UP]):
        answers = [
            answer for answer in reply.answers if answer.HasField("reading") and answer.reading == index
        ]
        if answers:
            joint = "; " if len(answers[0].cells) > 1 else ", "
            texts = joint.join(map(_guess, answers[:_RUNNERS_UP]))
            more = f"{joint}…" if len(answers) > _RUNNERS_UP else ""
            yield f"  {one_line(f'{reading.words}: {texts}{more}')}  {_dim(_percent(answers[0].confidence))}"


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
