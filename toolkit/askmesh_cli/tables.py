"""A reply's rows as a table."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from askmesh.rounding import NUMERAL
from askmesh.v1.common_pb2 import Answer, Column


class Cells(NamedTuple):
    """One column of a table."""

    name: str
    values: Sequence[str]
    is_number: bool
    is_asked: bool = True


def table_of(columns: Sequence[Column], answers: Sequence[Answer], ranked: bool) -> list[Cells]:
    """The asked columns, then what is beside the answers: if they are `ranked`, that is their figures."""
    cells = list(zip_longest(*(answer.cells for answer in answers), fillvalue=""))
    table = [
        Cells(column.name, cells[place] if cells else (), column.kind == Column.KIND_NUMBER)
        for place, column in enumerate(columns)
    ]
    for name in dict.fromkeys(each.name for answer in answers for each in answer.beside):
        values = ["\n".join(each.value for each in one.beside if each.name == name) for one in answers]
        # What tells namesakes apart may be a key or a postcode, which takes no separators.
        is_number = ranked and all(NUMERAL.fullmatch(value) for value in values if value)
        table.append(Cells(name, values, is_number, is_asked=False))
    return table


def csv_rows(table: Sequence[Cells]) -> Iterator[Sequence[object]]:
    """The headings, then the rows, unrounded."""
    yield [column.name for column in table]
    columns = [
        [
            Decimal(value) if column.is_number and NUMERAL.fullmatch(value) else value
            for value in column.values
        ]
        for column in table
    ]
    yield from zip(*columns, strict=True)
