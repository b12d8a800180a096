"""CSV that is safe to open in a spreadsheet: no cell becomes a formula."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

# Where a spreadsheet expects semicolons or tabs, it starts new cells inside ours.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\n]))(?=[\s"]*[=+\-@＝＋－＠])""")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NEGATIVE_AMOUNT = re.compile(r"-[$€£]?\.?\d[\d.,]* ?[%€]?")


def inert(cell: object) -> object:
    if not isinstance(cell, str) or _NEGATIVE_AMOUNT.fullmatch(cell):
        return cell
    return _FORMULA_START.sub("'", _CONTROL.sub(" ", cell))


def write_csv(rows: Iterable[Iterable[object]], output: TextIO) -> None:
    """Text is always in quotes, and numbers never."""
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
