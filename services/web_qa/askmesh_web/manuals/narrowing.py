"""Cuts a section down to what was asked for: a list's items, a command, or a reason."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from askmesh.passages import Entry, Role
from askmesh.v1.common_pb2 import Answer
from askmesh_web.manuals.query import Query, context_of, terms_of
from askmesh_web.manuals.ranking import key_line
from askmesh_web.manuals.sections import (
    Line,
    Section,
    blocks_of,
    cells_of,
    evidence_of,
    lines_of,
    surroundings,
)

_MOST_ITEMS = 100
_LONGEST_COMMAND = 200
# Of the question, what the sentence before a command must have for the command to be the whole answer.
_COMMAND_COVERAGE = 0.8
_ITEM = re.compile(
    r"(?:- |\d+\. )(?P<all>(?:(?P<label>[^:–—]{1,60}?)(?::| [–—-]) +(?P<rest>\S.*))|.*)", re.DOTALL
)
_SERIES = re.compile(r"(?:, [^,]+,?|[,:] \S+(?: \S+){0,2}) (?:and|or) ")


def _item_answer(block: Sequence[Line], are_labelled: bool) -> Answer:
    entry, piece = block[0].entry, block[0].piece
    match = _ITEM.fullmatch(entry.text_of(piece))
    assert match
    start, end = match.span("label" if are_labelled else "all")
    answer = Answer(text=" ".join(match.string[start:end].split()))
    answer.evidence.append(evidence_of(entry, piece.start + start, piece.start + end))
    if are_labelled:
        answer.beside.add(name="described as", value=match["rest"])
    return answer


def _listed_items(query: Query, entry: Entry) -> list[Answer]:
    """Of the lists that the passage has or leads to, the one whose opening is nearest to the question."""
    before, after = surroundings(query.index, entry)
    after = [line for line in after if line.entry.passage.snippet.title == entry.passage.snippet.title]
    blocks = blocks_of([*before, *lines_of(entry), *after])
    runs = [list(run) for _, run in groupby(blocks, lambda block: block[0].role in (Role.ITEM, Role.LINK))]
    lists = [
        (query.coverage(lead[-1][-1].text) if lead else 0, run)
        for lead, run in pairwise([[], *runs])
        if any(block[0].entry.id == entry.id for block in [*lead[-1:], *run])
    ]
    for _, run in sorted(lists, key=lambda pair: -pair[0]):
        items = [
            (block, match)
            for block in run
            if (match := _ITEM.fullmatch(block[0].entry.text_of(block[0].piece)))
        ]
        if len(items) > 1:
            are_labelled = all(match["label"] for _, match in items)
            return [_item_answer(block, are_labelled) for block, _ in items]
    return []


def _listed_cells(query: Query, row: Entry) -> list[Answer]:
    """A whole column, if the question names it and picks out no row."""
    cells = list(cells_of(row))
    column = max((name for name, *_ in cells), key=query.coverage)
    is_picked = query.coverage(context_of(row), column) < query.coverage(
        context_of(row), row.passage.snippet.text
    )
    if is_picked or not query.coverage(column) or not query.index:
        return []
    table = (
        each
        for each in query.index.around(row, _MOST_ITEMS)
        if each.passage.snippet.title == row.passage.snippet.title
    )
    answers = {
        value: Answer(text=value, evidence=[evidence_of(each, piece.start, piece.end)])
        for each in table
        for name, value, piece in cells_of(each)
        if name == column
    }
    return list(answers.values())


def list_items(query: Query, section: Section) -> list[Answer]:
    """Each item of the list or column that was asked for, or nothing if the section has none."""
    return (_listed_cells if section.entry.is_row else _listed_items)(query, section.entry)


def listing_sentence(query: Query, section: Section) -> Section | None:
    """The one sentence that has the whole question, and goes on to name several things."""
    line = key_line(query, lines_of(section.entry))
    is_whole = query.coverage(context_of(line.entry), line.text) >= _COMMAND_COVERAGE
    return (
        Section(section.entry, [line])
        if is_whole and _SERIES.search(line.text) and line.text.endswith(".")
        else None
    )


def lone_command(query: Query, section: Section) -> Section | None:
    """A short command, with the sentence that says that it does just what was asked."""
    if any(line.role == Role.ITEM and line.text[0].isdigit() for line in section.lines):
        return None
    pairs = [
        (lead, command)
        for lead, command in pairwise(section.lines)
        if command.role == Role.CODE != lead.role
        and len(lead.text) + len(command.text) < _LONGEST_COMMAND
        and "\n" not in command.text
        and not set(query.terms[:1]).isdisjoint(terms_of(lead.text))
        and query.coverage(context_of(lead.entry), lead.text, command.text) >= _COMMAND_COVERAGE
    ]
    # Several that fit are alternatives, or steps.
    return Section(section.entry, list(pairs[0])) if len(pairs) == 1 else None
