"""Rows of cells, from delimited text or a spreadsheet: finds the header, and tells triples from tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter

from askmesh.errors import BadInputError
from askmesh.words import identifier_words
from askmesh_ingest.english import CODE_WORDS
from askmesh_ingest.readers.staging import Row, Staging
from askmesh_ingest.staged import Layout, StagedTable

NumberedRow = tuple[int, list[str]]
_SAMPLE_ROWS = 2_000
_TRIPLE = ["subject", "relation", "object"]
_TRIPLE_HEADINGS = [
    re.compile(
        r"(s|h|subj|subject|head|source|src|from|start|entity|(node|entity) ?1)( entity| node| name)?"
    ),
    re.compile(r"(p|r|pred|predicate|rel|relation|relationship|edge|property|attribute|verb)( type| name)?"),
    re.compile(r"(o|t|obj|object|tail|target|dst|to|end|value|(node|entity) ?2)( entity| node| name)?"),
]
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
    layout = staging.options.layout
    if _triple_columns(first, layout) or not (_usual_width(used) == 3 and _are_triples(used, staging)):
        records = _records(staging, sample[0][1], chain(sample[1:], remaining))
        _check_header(staging, sample[0][0], first)
        stage_records(staging, name, first, records).is_grid = True
    else:
        staging.add_rows(name, Layout.TRIPLES, _TRIPLE, _triples(staging, chain(sample, remaining)))


def stage_records(staging: Staging, name: str, header: list[str], rows: Iterable[Row]) -> StagedTable:
    """Stage rows whose columns have headings."""
    if not (places := _triple_columns(header, staging.options.layout)):
        return staging.add_rows(name, Layout.TABLE, header, rows)
    if others := [heading for index, heading in enumerate(header) if heading and index not in places]:
        staging.source.notes.append(
            f"{staging.path.name} was read as triples, without {', '.join(others)}. "
            "To keep them, import it with --as table."
        )
    # As in any table, an empty cell is a fact that is not known.
    return staging.add_rows(name, Layout.TRIPLES, _TRIPLE, filter(all, map(itemgetter(*places), rows)))


def _triple_columns(header: list[str], layout: Layout | None) -> list[int]:
    """Where the header puts the subject, the relation and the object, if it names them all."""
    headings = [identifier_words(heading) for heading in header]
    places = [
        [i for i, heading in enumerate(headings) if role.fullmatch(heading)] for role in _TRIPLE_HEADINGS
    ]
    if not all(places) or layout == Layout.TABLE:
        return []
    # A booking, too, has a start, a property and an end.
    is_clear = sum(map(bool, header)) == 3 or headings[places[1][0]].startswith(("pred", "rel"))
    return [found[0] for found in places] if is_clear else []


def _check_header(staging: Staging, line: int, header: list[str]) -> None:
    numbers = [cell for cell in header if _NUMERIC.fullmatch(cell)]
    # Years and months are fair headings, but not of the first column.
    if header[0] in numbers or (len(numbers) == 1 and not re.match(r"(19|20)\d\d$", numbers[0])):
        raise BadInputError(
            f'{staging.path}, line {line}: "{numbers[0][:40]}" is a value where a heading should be. '
            "Add a first line that names the columns."
        )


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


def _are_triples(rows: list[list[str]], staging: Staging) -> bool:
    """Whether three columns hold subject, relation and object, or a header and its records."""
    if staging.options.layout:
        return staging.options.layout == Layout.TRIPLES
    first, *body = [[cell.strip() for cell in cells[:3]] for cells in rows if _width(cells) == 3]
    body = [cells for cells in body if cells != first]
    if not body:
        return not _is_heading(first)
    subjects, relations, objects = zip(*body, strict=True)
    if sum(not relation or bool(_NUMERIC.fullmatch(relation)) for relation in relations) * 2 > len(body):
        return False
    if first[1] in relations or {first[0], first[2]} & {*subjects, *objects}:
        return True
    if any(_NUMERIC.fullmatch(cell) for cell in first):
        return True
    if _is_heading(first):
        return False
    # A heading is written unlike the cells below it, and like the other headings.
    if any(_style(first[index]) not in {_style(cells[index]) for cells in body} for index in (0, 1)):
        return False
    return _style(first[0]) != _style(first[1]) or (staging.suffix != ".csv" and _style(first[1]) == "lower")


def _is_heading(cells: list[str]) -> bool:
    ends = [identifier_words(cell).split() for cell in (cells[0], cells[2])]
    return any(0 < len(words) <= 2 and words[-1] in _HEADING_WORDS for words in ends)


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
