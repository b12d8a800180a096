"""A reply's rows as a table, with numbers rounded for people or kept whole for programs."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from askmesh.v1.common_pb2 import Answer, Column

# A leading zero makes a code, such as "007". Anything with a sign of its own, such as "$5", is left as it is.
_NUMERAL = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d{1,3})?", re.ASCII)
# More decimals than this are rounded away, to two, or to what a small number needs for three digits.
_MOST_DECIMALS = 4
# Below this, a number may be a year.
_SEPARATED_FROM = 10_000
_PLAIN_MAGNITUDES = range(-4, 18)


def rounded(cells: Sequence[str]) -> list[str]:
    """A column's numbers as people read them: rounded alike, and with separators."""
    numbers = {cell: Decimal(cell) for cell in cells if _NUMERAL.fullmatch(cell)}
    plain = [number for number in numbers.values() if number.adjusted() in _PLAIN_MAGNITUDES]
    decimals = max((len(f"{number:f}".partition(".")[2]) for number in plain), default=0)
    if decimals > _MOST_DECIMALS:
        decimals = max(2, *(2 - number.adjusted() for number in plain if number))
    separator = "," if any(abs(number) >= _SEPARATED_FROM for number in plain) else ""

    def shown(number: Decimal) -> str:
        is_plain = number.adjusted() in _PLAIN_MAGNITUDES or not number
        return format(number, f"{separator}.{decimals}f" if is_plain else ".2e")

    return [shown(numbers[cell]) if cell in numbers else cell for cell in cells]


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
        is_number = ranked and all(_NUMERAL.fullmatch(value) for value in values if value)
        table.append(Cells(name, values, is_number, is_asked=False))
    return table


def csv_rows(table: Sequence[Cells]) -> Iterator[Sequence[object]]:
    """The headings, then the rows, unrounded."""
    yield [column.name for column in table]
    columns = [
        [
            Decimal(value) if column.is_number and _NUMERAL.fullmatch(value) else value
            for value in column.values
        ]
        for column in table
    ]
    yield from zip(*columns, strict=True)
