"""Finds the column that gives the currency of another's amounts."""

import re

from askmesh_ingest.english import holds_money
from askmesh_ingest.tables.model import Column

_CURRENCY = re.compile(r"\b(currency|ccy|curr?)( (code|id|name|symbol|iso))?$")
# "Amount in EUR" and "amount base" have been converted already.
_CONVERTED = re.compile(
    r"(?i)[$€£¥]|(\b|_)(usd|eur|gbp|jpy|chf|cad|aud|inr|cny|dollars?|euros?|base|converted)\b"
)


def currency_column(column: Column) -> Column | None:
    """For `price`, a column such as `price_currency`, or else the table's `currency`."""
    if column.is_text or column.target or column.has_code_heading:
        return None
    if _CONVERTED.search(column.heading) or _CONVERTED.search(column.words):
        return None
    found = {
        each: each.words[: match.start()].strip()
        for each in column.table.used
        if each is not column
        and (match := _CURRENCY.search(each.words))
        and (each.is_text or each.has_code_heading)
    }
    own = [
        each for each, subject in found.items() if subject and f"{column.words} ".startswith(f"{subject} ")
    ]
    if own or not holds_money(column.words):
        return next(iter(own), None)
    # One that is named after another column belongs to that column alone.
    others = {each.words for each in column.table.used}
    return next((each for each, subject in found.items() if subject not in others), None)
