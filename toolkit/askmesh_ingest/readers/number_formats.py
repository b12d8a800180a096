"""Writes a spreadsheet's number as its format shows it, but never rounded."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial

Writer = Callable[[float], str]
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.')
_CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|\b(?:[A-Z]{3}|kr|zł|Kč|Ft)\b")


def plain_number(number: float) -> str:
    """A spreadsheet shows 15 digits; the rest is the noise of its arithmetic."""
    return str(int(number)) if number.is_integer() and abs(number) < 1e15 else f"{number:.15g}"


@cache
def writer_for(code: str) -> Writer | None:
    """None for a format that changes nothing of a number's meaning."""
    tokens = _TOKEN.findall(code)
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    if "%" in tokens:
        return lambda number: f"{Decimal(plain_number(number)).scaleb(2):f}%"
    literals = "".join(_literal(token) for token in tokens if len(token) > 1 or not token.isalpha())
    if "%" in literals:
        return lambda number: f"{plain_number(number)}%"
    if tokens.count("0") > 1 and all(token[0] in '0"\\-/() ' for token in tokens):
        return partial(_padded, tokens)
    if currency := _CURRENCY.search(literals):
        sign = currency[0] + " " * currency[0][-1].isalpha()
        return lambda number: f"{'-' * (number < 0)}{sign}{plain_number(abs(number))}"
    return None


def _literal(token: str) -> str:
    if token.startswith("["):  # A currency with its locale, or else a colour or a condition.
        return f" {token[2:-1].partition('-')[0]} " if token.startswith("[$") else ""
    if token.startswith('"'):
        return f" {token[1:-1]} "
    return "" if token[0] in "_*" else token[-1]


def _padded(tokens: list[str], number: float) -> str:
    """A code such as 01234 or 012-345."""
    if number < 0 or not number.is_integer():
        return plain_number(number)
    digits = str(int(number)).zfill(tokens.count("0"))
    extra = len(digits) - tokens.count("0") + 1
    places = iter([digits[:extra], *digits[extra:]])
    return "".join(next(places) if token == "0" else token.strip('"').removeprefix("\\") for token in tokens)
