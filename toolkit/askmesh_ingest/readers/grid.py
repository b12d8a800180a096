"""Rows of cells, from delimited text or a spreadsheet: finds the header, and tells triples from tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from askmesh.words import identifier_words
from askmesh_ingest.english import CODE_WORDS
from askmesh_ingest.readers.staging import Row, Staging
from askmesh_ingest.staged import Layout, StagedTable

NumberedRow = tuple[int, list[str]]
_SAMPLE_ROWS = 2_000
_TRIPLE = ["subject", "relation", "object"]
_RELATION_HEADINGS = {"predicate", "relation", "relationship", "rel", "p", "r", "edge", "property", "verb"}
_SUBJECT_HEADINGS = {"subject", "head", "source", "from", "entity", "node", "start", "s", "h", "subj", "src"}
_HEADING_WORDS = CODE_WORDS | {"name", "title", "description", "date"}
_NUMERIC = re.compile(r"[-+(]?\d[\d\W]*")


def stage_grid(staging: Staging, name: str, rows: Iterable[NumberedRow]) -> None:
    remaining = iter(rows)
    sample = list(islice((row for row in remaining if "".join(row[1]).strip()), _SAMPLE_ROWS))
    if not sample:
        return
    sample = sample[_title_rows([cells for _, cells in sample]) :]
    first = [cell.strip() for cell in sample[0][1]]
    used = [cells for _, cells in sample]
    layout = staging.options.layout if _usual_width(used) == 3 else Layout.TABLE
    if layout == Layout.TRIPLES or (layout is None and _are_triples(used, staging.suffix)):
        body = chain(sample[_is_triple_header(first) :], remaining)
        staging.add_rows(name, Layout.TRIPLES, _TRIPLE, _triples(staging, body))
    else:
        staging.add_rows(
            name, Layout.TABLE, first, _records(staging, sample[0][1], chain(sample[1:], remaining))
        )


def stage_records(staging: Staging, name: str, header: list[str], rows: Iterable[Row]) -> StagedTable:
    """Stage rows from a format that names its columns."""
    layout = staging.options.layout or (Layout.TRIPLES if _is_triple_header(header) else Layout.TABLE)
    if len(header) == 3 and layout == Layout.TRIPLES:
        numbered = enumerate(([cell or "" for cell in row] for row in rows), 1)
        return staging.add_rows(name, Layout.TRIPLES, _TRIPLE, _triples(staging, numbered))
    return staging.add_rows(name, Layout.TABLE, header, rows)


def _width(cells: list[str]) -> int:
    return max(index for index, cell in enumerate(cells, 1) if cell.strip())


def _usual_width(rows: list[list[str]]) -> int:
    """Three for triples with a broken line among them, but not for a wider table with empty cells."""
    counts = Counter(map(_width, rows))
    return 3 if _width(rows[0]) <= 3 and counts[3] * 2 >= len(rows) else _width(rows[0])


def _title_rows(rows: list[list[str]]) -> int:
    """How many rows come before the first that is about as full as the table."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    usual = sorted(filled)[len(filled) * 3 // 4]
    return next(index for index, count in enumerate(filled) if count * 2 > usual)


def _is_triple_header(cells: list[str]) -> bool:
    words = [set(re.findall("[a-z]+", identifier_words(cell))) for cell in cells]
    return len(cells) > 2 and bool(words[0] & _SUBJECT_HEADINGS and words[1] & _RELATION_HEADINGS)


def _are_triples(rows: list[list[str]], suffix: str) -> bool:
    """Whether three columns hold subject, relation and object, or a header and its records."""
    first, *body = [[cell.strip() for cell in cells[:3]] for cells in rows if _width(cells) == 3]
    body = [cells for cells in body if cells != first]
    if _is_triple_header(first) or not body:
        return True
    subjects, relations, objects = zip(*body, strict=True)
    if sum(not relation or bool(_NUMERIC.fullmatch(relation)) for relation in relations) * 2 > len(body):
        return False
    if first[1] in relations or {first[0], first[2]} & {*subjects, *objects}:
        return True
    if any(_NUMERIC.fullmatch(cell) for cell in first):
        return True
    if _HEADING_WORDS & set(identifier_words(f"{first[0]} {first[2]}").split()):
        return False
    # A heading is written unlike the cells below it, and like the other headings.
    if any(_style(first[index]) not in {_style(cells[index]) for cells in body} for index in (0, 1)):
        return False
    return _style(first[0]) != _style(first[1]) or (suffix != ".csv" and _style(first[1]) == "lower")


def _style(cell: str) -> str:
    return "digit" if cell[:1].isdigit() else "lower" if cell[:1].islower() else "upper"


def _triples(staging: Staging, rows: Iterable[NumberedRow]) -> Iterator[list[str]]:
    for line, cells in rows:
        if len(cells) == 3 and all(cells):
            yield cells
        elif "".join(cells).strip() and not cells[0].startswith("#"):
            if _width(cells) == 3 and all(cells[:3]):
                yield cells
            else:
                found = sum(bool(cell.strip()) for cell in cells)
                staging.broken(line, f"expected subject, relation and object, but found {found} fields")


def _records(staging: Staging, header: list[str], rows: Iterable[NumberedRow]) -> Iterator[list[str]]:
    named = _width(header)
    for line, cells in rows:
        if len(cells) == len(header):
            if cells != header:
                yield cells
        elif len(cells) == named:
            yield cells + [""] * (len(header) - named)
        elif "".join(cells).strip():
            hint = " (a value that holds the separator needs quotes)" if len(cells) > len(header) else ""
            staging.broken(line, f"{len(cells)} fields where the header has {len(header)}{hint}")
