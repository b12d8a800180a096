"""A document's table becomes rows that can be read alone: "Bridge is Marl, Length is 412 m."."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, zip_longest

from askmesh.passages import Piece, Role
from askmesh_ingest.documents.blocks import Block, heading, tidy

# Under any heading: a table's title, and a row that titles the rows after it.
_TITLE, _GROUP = 100, 101
_LONGEST_TITLE = 120
_MOST_HEADER_ROWS = 3
FIGURE = re.compile(r"[\d\s.,%$€£()+-]+")

Row = Sequence[str]


def row_block(header: Row, row: Row, joint: str = " is ", ending: str = ".") -> Block:
    text = ""
    pieces = []
    for name, cell in zip_longest(header, row, fillvalue=""):
        if not cell:
            continue
        text += ", " if text else ""
        if name:
            pieces.append(Piece(Role.COLUMN, len(text), len(text) + len(name)))
            text += name + joint
        pieces.append(Piece(Role.CELL, len(text), len(text) + len(cell)))
        text += cell
    return Block(text and text.removesuffix(ending) + ending, Role.CELL, cells=tuple(pieces))


def labelled_block(row: Row) -> Block:
    """A row of a table that has labels down its side, and no header."""
    label, *values = dict.fromkeys(cell for cell in row if cell)
    return row_block([label.strip(" :")], values, ": ", "") if values else Block(label)


def _only_cell(row: Row) -> str:
    """The words of a row that fills only its first cell, or is merged across them all."""
    return row[0] if len(row) > 1 and (not any(row[1:]) or (len(set(row)) == 1)) else ""


def _header_rows(rows: Sequence[Row]) -> int:
    """A heading that is merged across columns has more headings under it."""
    count = 1
    while count < min(_MOST_HEADER_ROWS, len(rows) - 1):
        pairs = zip(pairwise(rows[count - 1]), pairwise(rows[count]), strict=False)
        is_split = any(left == right != "" and below[0] != below[1] for (left, right), below in pairs)
        # Years may head columns, but then the first column's heading goes on, or is blank.
        is_data = any(map(FIGURE.fullmatch, rows[count])) and rows[count][0] not in ("", rows[0][0])
        if is_data or not is_split:
            break
        count += 1
    return count


def table_blocks(
    table: Iterable[Row], title: str = "", header_rows: int | None = None
) -> Iterator[tuple[int, Block]]:
    """Each block with the number of its row. A merged cell is given in every place that it covers.

    `header_rows` is for formats that mark them. With 0, the first column holds labels.
    """
    rows = [(number, [tidy(cell) for cell in row]) for number, row in enumerate(table)]
    if header_rows and not any(cell for _, row in rows[:header_rows] for cell in row):
        header_rows = 0 if len(rows[0][1]) == 2 else None
    rows = [(number, row) for number, row in rows if any(row)]
    titles = [title] if title.strip() else []
    while rows and header_rows != 1 and len(words := set(rows[0][1]) - {""}) == 1:
        titles.append(words.pop())
        del rows[0]
        header_rows = header_rows and header_rows - 1
    is_titled = bool(rows) and 0 < len(" ".join(titles)) <= _LONGEST_TITLE
    if is_titled:
        yield 0, heading(" ".join(titles), _TITLE)
    else:
        yield from ((0, Block(tidy(each))) for each in titles)
    cells = [row for _, row in rows]
    if header_rows == 0 or (cells and len(cells[0]) == 2 and cells[0][0].endswith(":")):
        yield from ((number, labelled_block(row)) for number, row in rows)
    elif len(rows) <= (count := header_rows or _header_rows(cells)):
        yield from ((number, Block(" ".join(filter(None, row)))) for number, row in rows)
    else:
        columns = zip_longest(*cells[:count], fillvalue="")
        header = [" ".join(dict.fromkeys(filter(None, names))) for names in columns]
        for number, row in rows[count:]:
            if len(header) > 2 and 0 < len(_only_cell(row)) <= _LONGEST_TITLE:
                yield number, heading(row[0], _GROUP)
            elif row not in cells[:count]:
                yield number, row_block(header, row)
    yield rows[-1][0] if rows else 0, heading("", _TITLE)
