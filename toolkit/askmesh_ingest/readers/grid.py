"""Rows of cells, from delimited text or a spreadsheet: tells triples from tables."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter

from askmesh.english.words import identifier_words
from askmesh.errors import BadInputError
from askmesh_ingest.layout.cells import letter_style
from askmesh_ingest.layout.header import first_full_row
from askmesh_ingest.layout.lines import Lines, NumberedRow
from askmesh_ingest.layout.places import Places
from askmesh_ingest.layout.splitting import is_heading_word
from askmesh_ingest.readers.sheet import NUMERIC, SAMPLE_ROWS, Sheet
from askmesh_ingest.readers.staging import Row, Staging
from askmesh_ingest.staged import Layout, StagedTable

_TRIPLE = ["subject", "relation", "object"]
_TRIPLE_HEADINGS = [
    re.compile(
        r"(s|h|subj|subject|head|source|src|from|start|entity|(node|entity) ?1)( entity| node| name)?"
    ),
    re.compile(r"(p|r|pred|predicate|rel|relation|relationship|edge|property|attribute|verb)( type| name)?"),
    re.compile(r"(o|t|obj|object|tail|target|dst|to|end|value|(node|entity) ?2)( entity| node| name)?"),
]


def stage_grid(
    staging: Staging, name: str, rows: Iterable[NumberedRow], sheet: str = "", left: int = 0
) -> None:
    """Stage the rows of a file of text, or those of a sheet from the column `left` on."""
    lines = Lines(rows)
    if not (sample := lines.peek(SAMPLE_ROWS)):
        return
    places = Places(staging.path.name, sheet)
    start = first_full_row(sample)
    used = [line.cells for line in sample[start:]]
    if not sheet and _lack_objects(used, staging):
        raise BadInputError(
            f"{staging.path} looks like triples, but its third column is empty. "
            "Fill in the objects, or import it with --as table if its first line is a header."
        )
    if _triple_columns(used[0], staging.options.layout) or not (
        _usual_width(used) == 3 and _are_triples(used, staging)
    ):
        Sheet(staging, places, lambda header, rows: stage_records(staging, name, header, rows)).read(
            name, lines, left
        )
    else:
        for line in sample[:start]:
            places.leave_out_line("a title", line, left)
        lines.take(start)
        staging.add_rows(name, Layout.TRIPLES, _TRIPLE, _triples(staging, lines))
    staging.source.notes += places.notes()
    staging.source.doubtful_rows = staging.options.doubtful_rows
    staging.source.all_rows = staging.options.all_rows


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


def _width(cells: list[str]) -> int:
    return max(index for index, cell in enumerate(cells, 1) if cell.strip())


def _usual_width(rows: list[list[str]]) -> int:
    """Three for triples with a broken line among them, but not for a wider table with empty cells."""
    counts = Counter(map(_width, rows))
    return 3 if _width(rows[0]) <= 3 and counts[3] * 2 >= len(rows) else _width(rows[0])


def _lack_objects(rows: list[list[str]], staging: Staging) -> bool:
    """Whether these would be triples, were their third fields not all empty."""
    is_empty = all(len(cells) == 3 and _width(cells) == 2 for cells in rows)
    return is_empty and _are_triples(rows, staging, width=2)


def _are_triples(rows: list[list[str]], staging: Staging, width: int = 3) -> bool:
    """Whether three columns hold subject, relation and object, or a header and its records."""
    if staging.options.layout:
        return staging.options.layout == Layout.TRIPLES
    first, *body = [[cell.strip() for cell in cells[:3]] for cells in rows if _width(cells) == width]
    body = [cells for cells in body if cells != first]
    if not body:
        is_alone = not _is_heading(first) and all(_width(cells) != width - 1 for cells in rows)
        return is_alone and (any(map(NUMERIC.fullmatch, first)) or _is_written_as_a_fact(first, staging))
    subjects, relations, objects = zip(*body, strict=True)
    if sum(not relation or bool(NUMERIC.fullmatch(relation)) for relation in relations) * 2 > len(body):
        return False
    if first[1] in relations or ({first[0], first[2]} - {""}) & {*subjects, *objects}:
        return True
    if any(NUMERIC.fullmatch(cell) for cell in first):
        return True
    if _is_heading(first):
        return False
    # A heading is written unlike the cells below it, and like the other headings.
    if any(
        letter_style(first[index]) not in {letter_style(cells[index]) for cells in body} for index in (0, 1)
    ):
        return False
    return _is_written_as_a_fact(first, staging)


def _is_written_as_a_fact(cells: list[str], staging: Staging) -> bool:
    return letter_style(cells[0]) != letter_style(cells[1]) or (
        staging.suffix != ".csv" and letter_style(cells[1]) == "lower"
    )


def _is_heading(cells: list[str]) -> bool:
    return is_heading_word(cells[0]) or is_heading_word(cells[2])


def _triples(staging: Staging, lines: Lines) -> Iterator[list[str]]:
    for line, cells, _ in lines:
        if len(cells) == 3 and all(cells):
            yield cells
        elif not cells[0].lstrip().startswith("#"):
            if _width(cells) == 3 and all(cells[:3]):
                yield cells
            else:
                found = sum(bool(cell.strip()) for cell in cells)
                staging.broken(line, f"expected subject, relation and object, but found {found} fields")
