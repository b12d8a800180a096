"""Numbers as people read them."""

import re
from collections.abc import Sequence
from decimal import Decimal

# A leading zero makes a code, such as "007". Anything with a sign of its own, such as "$5", is left as it is.
NUMERAL = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d{1,3})?", re.ASCII)
# More decimals than this are rounded away, to two, or to what a small number needs for three digits.
_MOST_DECIMALS = 4
# Below this, a number may be a year.
_SEPARATED_FROM = 10_000
_PLAIN_MAGNITUDES = range(-4, 18)


def rounded(cells: Sequence[str]) -> list[str]:
    """A column's numbers as people read them: rounded alike, and with separators."""
    numbers = {cell: Decimal(cell) for cell in cells if NUMERAL.fullmatch(cell)}
    plain = [number for number in numbers.values() if number.adjusted() in _PLAIN_MAGNITUDES]
    decimals = max((len(f"{number:f}".partition(".")[2]) for number in plain), default=0)
    if decimals > _MOST_DECIMALS:
        decimals = max(2, *(2 - number.adjusted() for number in plain if number))
    separator = "," if any(abs(number) >= _SEPARATED_FROM for number in plain) else ""

    def shown(number: Decimal) -> str:
        is_plain = number.adjusted() in _PLAIN_MAGNITUDES or not number
        return format(number, f"{separator}.{decimals}f" if is_plain else ".2e")

    return [shown(numbers[cell]) if cell in numbers else cell for cell in cells]


def without_noise(cell: str) -> str:
    """A cell that may not be a number: rounded if it has many decimals, and otherwise as it is."""
    return rounded([cell])[0] if len(cell.partition(".")[2]) > _MOST_DECIMALS else cell
